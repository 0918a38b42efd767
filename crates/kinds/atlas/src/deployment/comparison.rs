//! What a cluster's planners compare, and the difference that comes of it.

use hawser_engine::Change;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{Deployment, Findings};
use crate::api::ClusterSpec;
use crate::client::clusters::Cluster;
use crate::lifecycle::{Decoded, SpecHistory};
use crate::parts::document::Patch;

/// A `deploymentSpec`, the ones that the object had before, and the cluster in Atlas.
pub struct Comparison<'a> {
    pub view: &'a Decoded<'a, Deployment>,
    pub spec: &'a ClusterSpec,
    pub history: SpecHistory<&'a ClusterSpec>,
    pub cluster: &'a Cluster,
}

impl<'a> Comparison<'a> {
    pub fn new(view: &'a Decoded<Deployment>, spec: &'a ClusterSpec, cluster: &'a Cluster) -> Self {
        Self { view, spec, history: view.history.of_part(|earlier| earlier.deployment_spec.as_ref()), cluster }
    }
}

/// What to send so that one of Atlas's documents matches the spec.
#[derive(Default)]
pub struct Difference<T> {
    pub patch: T,
    pub changes: Vec<Change>,
    pub findings: Findings,
}

impl<T: Serialize + DeserializeOwned> Difference<T> {
    /// The top-level fields of `wanted` that `present` does not match. All fields of `T` must be optional.
    pub fn between(present: &T, wanted: &T, findings: Findings) -> Self {
        let Patch { body, changes } = Patch::between(present, wanted);
        Self { patch: T::deserialize(body).expect("a patch can do without any field"), changes, findings }
    }
}
