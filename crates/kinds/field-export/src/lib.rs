//! FieldExport: one field of a resource into a ConfigMap or Secret.

use hawser_engine::{Controller, Definition, Family, Setup};

#[derive(clap::Args)]
pub struct FieldExportFlags {}

impl Family for FieldExportFlags {
    const NAME: &'static str = "field-export";

    fn definitions() -> Vec<Definition> {
        Vec::new()
    }

    fn controllers(self, _setup: &mut Setup) -> Vec<Controller> {
        Vec::new()
    }
}
