//! Object: any Kubernetes resource, in any cluster, patched from other resources.

mod api;
mod config;
mod connect;
mod field_path;
mod flags;
mod naming;
mod object;
mod problem;
mod size;

use std::sync::Arc;

use api::{
    ClusterObject, ClusterProviderConfig, ClusterUsage, NamespacedObject, NamespacedProviderConfig, NamespacedUsage,
    ProviderConfig, crds,
};
use config::Configs;
pub use field_path::Segment;
pub use flags::ObjectFlags;
use hawser_engine::confined::Evaluator;
use hawser_engine::{Controller, Definition, Family, Setup};
use object::Objects;
pub use object::{Outline, outline};

impl Family for ObjectFlags {
    const NAME: &'static str = "object";
    const EVALUATORS: &'static [Evaluator] = &[object::CEL];

    fn definitions() -> Vec<Definition> {
        vec![
            Definition::of::<Objects<ClusterObject>>(),
            Definition::of::<Configs<ProviderConfig>>(),
            Definition::passive::<ClusterUsage>(crds::cluster_usage),
            Definition::of::<Objects<NamespacedObject>>(),
            Definition::of::<Configs<NamespacedProviderConfig>>(),
            Definition::of::<Configs<ClusterProviderConfig>>(),
            Definition::passive::<NamespacedUsage>(crds::namespaced_usage),
        ]
    }

    fn controllers(self, _setup: &mut Setup) -> Vec<Controller> {
        let flags = Arc::new(self);
        vec![
            Controller::new(Objects::<ClusterObject>::new(flags.clone())),
            Controller::new(Objects::<NamespacedObject>::new(flags)),
            Controller::new(Configs::<ProviderConfig>::new()),
            Controller::new(Configs::<NamespacedProviderConfig>::new()),
            Controller::new(Configs::<ClusterProviderConfig>::new()),
        ]
    }
}
