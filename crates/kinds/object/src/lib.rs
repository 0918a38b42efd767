//! Object: any Kubernetes resource, in any cluster, patched from other resources.

mod api;
mod collection;
mod config;
mod connect;
mod field_path;
mod flags;
mod naming;
mod object;
mod problem;
mod size;

use std::marker::PhantomData;
use std::sync::Arc;

use api::{
    ClusterCollection, ClusterObject, ClusterProviderConfig, ClusterUsage, NamespacedCollection, NamespacedObject,
    NamespacedProviderConfig, NamespacedUsage, ProviderConfig, crds,
};
use collection::Collections;
use config::Configs;
pub use flags::ObjectFlags;
use hawser_engine::confined::Evaluator;
use hawser_engine::{Family, Registration, Setup};
use object::Objects;
pub use object::outline;

impl Family for ObjectFlags {
    type Shared = Arc<Self>;

    const NAME: &'static str = "object";
    const EVALUATORS: &'static [Evaluator] = &[object::CEL];

    fn kinds() -> Vec<Registration<Arc<Self>>> {
        vec![
            Registration::served(Objects::<ClusterObject>::new),
            Registration::served(|_| Configs::<ProviderConfig>(PhantomData)),
            Registration::passive::<ClusterUsage>(crds::cluster_usage),
            Registration::served(Collections::<ClusterCollection>::new),
            Registration::served(Objects::<NamespacedObject>::new),
            Registration::served(|_| Configs::<NamespacedProviderConfig>(PhantomData)),
            Registration::served(|_| Configs::<ClusterProviderConfig>(PhantomData)),
            Registration::passive::<NamespacedUsage>(crds::namespaced_usage),
            Registration::served(Collections::<NamespacedCollection>::new),
        ]
    }

    fn into_shared(self, _: &mut Setup) -> Arc<Self> {
        Arc::new(self)
    }
}
