//! MongoDB Atlas projects, clusters and what goes with them.

use hawser_engine::{Controller, Definition, Family, Setup};

#[derive(clap::Args)]
pub struct AtlasFlags {}

impl Family for AtlasFlags {
    const NAME: &'static str = "atlas";

    fn definitions() -> Vec<Definition> {
        Vec::new()
    }

    fn controllers(self, _setup: &mut Setup) -> Vec<Controller> {
        Vec::new()
    }
}
