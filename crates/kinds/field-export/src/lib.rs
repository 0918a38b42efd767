//! FieldExport: one field of a resource into a ConfigMap or Secret.

mod api;
mod check;
mod grants;
mod kind;
mod last_read;
mod observe;
mod plan;
mod query;
mod report;
mod rivals;
mod settings;
mod source;
mod target;

use hawser_engine::confined::Evaluator;
use hawser_engine::{Controller, Definition, Family, Setup};
use kind::Exporter;
pub use settings::FieldExportFlags;

impl Family for FieldExportFlags {
    const NAME: &'static str = "field-export";
    const RETIRES_PEER: bool = false;
    const EVALUATORS: &'static [Evaluator] = &[query::JQ];

    fn definitions() -> Vec<Definition> {
        vec![Definition::of::<Exporter>()]
    }

    fn controllers(self, _setup: &mut Setup) -> Vec<Controller> {
        vec![Controller::new(Exporter { flags: self, last_reads: Default::default() })]
    }
}
