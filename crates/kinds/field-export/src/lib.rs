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
use hawser_engine::{Family, Registration, Setup};
use kind::Exporter;
pub use settings::FieldExportFlags;

impl Family for FieldExportFlags {
    type Shared = Self;

    const NAME: &'static str = "field-export";
    const RETIRES_OPERATOR: bool = false;
    const EVALUATORS: &'static [Evaluator] = &[query::JQ];

    fn kinds() -> Vec<Registration<Self>> {
        vec![Registration::served(|flags: &Self| Exporter { flags: flags.clone(), last_reads: Default::default() })]
    }

    fn into_shared(self, _: &mut Setup) -> Self {
        self
    }
}
