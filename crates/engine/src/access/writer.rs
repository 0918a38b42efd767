//! Writes to Kubernetes resources. None of them wakes the object that made it.

use std::sync::Arc;

use kube::api::{DeleteParams, ObjectMeta, Patch, PatchParams, PostParams, Preconditions, PropagationPolicy};
use kube::core::Request;
use serde::Serialize;
use serde::de::{DeserializeOwned, IgnoredAny};
use serde_json::{Value, json};

use super::PassContext;
use crate::cluster::subscription::{Revision, Topic, digest};
use crate::cluster::{Oversize, Stamp, WithMetadata, decode, unless_absent};
use crate::{Address, Cluster, ClusterError, MetadataEdit};

const FIELD_MANAGER: &str = "hawser";
const CONFLICT_RETRIES: usize = 8;

type Built = Result<http::Request<Vec<u8>>, kube::core::request::Error>;

pub fn patch_params() -> PatchParams {
    PatchParams { field_manager: Some(FIELD_MANAGER.to_owned()), ..PatchParams::default() }
}

pub fn post_params() -> PostParams {
    PostParams { field_manager: Some(FIELD_MANAGER.to_owned()), dry_run: false }
}

/// Each write returns the resource as the server stored it.
#[derive(Clone)]
pub struct Writer {
    context: Arc<PassContext>,
    cluster: Arc<Cluster>,
}

impl Writer {
    pub(crate) fn new(context: Arc<PassContext>) -> Self {
        Self { cluster: context.engine.home.clone(), context }
    }

    #[must_use]
    pub fn on(&self, cluster: &Arc<Cluster>) -> Self {
        Self { context: self.context.clone(), cluster: cluster.clone() }
    }

    pub async fn create<T: Serialize + DeserializeOwned>(
        &self,
        address: &Address,
        resource: &T,
    ) -> Result<T, ClusterError> {
        let body = json!(resource).to_string().into_bytes();
        self.write(address, |collection| collection.create(&post_params(), body)).await
    }

    /// A forced server-side apply.
    pub async fn apply(&self, address: &Address, manifest: &Value, manager: &str) -> Result<Value, ClusterError> {
        let params = PatchParams::apply(manager).force();
        self.write(address, |collection| collection.patch(&address.name, &params, &Patch::Apply(manifest))).await
    }

    /// A merge or JSON patch. Put `metadata.resourceVersion` in it to make it conditional.
    pub async fn patch<T: DeserializeOwned>(&self, address: &Address, patch: &Patch<Value>) -> Result<T, ClusterError> {
        self.write(address, |collection| collection.patch(&address.name, &patch_params(), patch)).await
    }

    /// Deletes the resource with that uid, and never a successor of the same name. Absent already is success.
    /// Finalizers may keep the resource for a while, so only a new read shows that it is gone.
    pub async fn delete(
        &self,
        address: &Address,
        uid: &str,
        propagation: PropagationPolicy,
    ) -> Result<(), ClusterError> {
        let params = DeleteParams {
            propagation_policy: Some(propagation),
            preconditions: Some(Preconditions { uid: Some(uid.to_owned()), resource_version: None }),
            ..DeleteParams::default()
        };
        let deleted = self.write::<IgnoredAny>(address, |collection| collection.delete(&address.name, &params)).await;
        unless_absent(deleted).map(drop)
    }

    /// Edits another resource's metadata, trying again on conflicts. `None` when it does not exist.
    pub async fn edit_metadata(
        &self,
        address: &Address,
        edit: &MetadataEdit,
    ) -> Result<Option<ObjectMeta>, ClusterError> {
        let Some(served) = self.cluster.resolve(&address.type_).await? else { return Ok(None) };
        let edits = self.cluster.metadata_edits.of(digest(address));
        let _turn = edits.acquire().await;
        let mut attempts = 0;
        loop {
            let read = served.collection_of(address)?.get_metadata(&address.name, &Default::default())?;
            let Some(text) = unless_absent(self.cluster.send(read, Oversize::Clip).await)? else { return Ok(None) };
            let metadata = decode::<WithMetadata<ObjectMeta>>(&text, address)?.metadata;
            let Some(needed) = edit.clone().needed_on(&metadata) else { return Ok(Some(metadata)) };
            let patch = Patch::Merge(needed.patch(&metadata));
            attempts += 1;
            let request = |collection: Request| collection.patch_metadata(&address.name, &patch_params(), &patch);
            let content = Topic::Content { namespace: metadata.namespace.clone(), name: address.name.clone() };
            let under_way =
                needed.is_of_finalizers_only().then(|| self.cluster.finalizer_edits.begin(&served, content));
            let patched = match unless_absent(self.write::<WithMetadata<ObjectMeta>>(address, request).await) {
                Err(error) if error.is_conflict() && attempts < CONFLICT_RETRIES => continue,
                patched => patched?.map(|reply| reply.metadata),
            };
            if let Some((under_way, patched)) = under_way.zip(patched.as_ref())
                // An admission webhook may have changed more.
                && (&patched.labels, &patched.annotations, patched.generation) == (&metadata.labels, &metadata.annotations, metadata.generation)
            {
                under_way.made(Revision::of(self.cluster.id, &served, &Stamp::of(patched)));
            }
            return Ok(patched);
        }
    }

    async fn write<T: DeserializeOwned>(
        &self,
        address: &Address,
        build: impl FnOnce(Request) -> Built,
    ) -> Result<T, ClusterError> {
        let served = self.cluster.resolve(&address.type_).await?;
        let served = served.ok_or_else(|| ClusterError::NotServed(address.type_.clone()))?;
        let reply = self.cluster.send(build(served.collection_of(address)?)?, Oversize::Clip).await?;
        self.context.note_seen(&self.cluster, &served, &reply);
        decode(&reply, address)
    }
}
