//! ComputeServiceAttachment: Google Private Service Connect.

use hawser_engine::{Controller, Definition, Family, Setup};

#[derive(clap::Args)]
pub struct ServiceAttachmentFlags {}

impl Family for ServiceAttachmentFlags {
    const NAME: &'static str = "service-attachment";

    fn definitions() -> Vec<Definition> {
        Vec::new()
    }

    fn controllers(self, _setup: &mut Setup) -> Vec<Controller> {
        Vec::new()
    }
}
