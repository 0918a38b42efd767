//! Object: any Kubernetes resource, patched from other resources.

use hawser_engine::{Controller, Definition, Family, Setup};

#[derive(clap::Args)]
pub struct ObjectFlags {}

impl Family for ObjectFlags {
    const NAME: &'static str = "object";

    fn definitions() -> Vec<Definition> {
        Vec::new()
    }

    fn controllers(self, _setup: &mut Setup) -> Vec<Controller> {
        Vec::new()
    }
}
