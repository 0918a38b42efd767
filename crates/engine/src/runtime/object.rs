//! Reads and writes of the object that a pass is about.

use std::sync::Arc;

use jiff::Timestamp;
use kube::api::Patch;
use serde_json::{Value, json};

use crate::access::patch_params;
use crate::cluster::Oversize;
use crate::own::installed::Installed;
use crate::own::status::StatusEdit;
use crate::own::stored::Stored;
use crate::{Cluster, ClusterError, MetadataEdit};

const CONFLICT_RETRIES: usize = 5;

/// Why a pass cannot go on with the object it began with.
#[derive(Debug)]
pub enum Interruption {
    Edited,
    Gone,
    Failed(ClusterError),
}

impl From<ClusterError> for Interruption {
    fn from(error: ClusterError) -> Self {
        Self::Failed(error)
    }
}

pub struct OwnObject {
    pub cluster: Arc<Cluster>,
    pub installed: Arc<Installed>,
    /// The latest version seen.
    pub stored: Arc<Stored>,
    /// The fingerprint that the pass has acted on, its own writes included.
    pub handled: u64,
    /// Whether `stored` came from the server during this pass, and not from a watch that may be behind.
    pub is_fresh: bool,
    /// The object has vanished, and this is the copy on which an undo runs. Writes to it stay in memory.
    pub is_undo_copy: bool,
}

impl OwnObject {
    pub fn new(cluster: Arc<Cluster>, installed: Arc<Installed>, stored: Arc<Stored>, is_undo_copy: bool) -> Self {
        Self { cluster, installed, handled: stored.fingerprint, is_fresh: false, is_undo_copy, stored }
    }

    /// Fails unless the server still holds what the pass planned on.
    pub async fn confirm(&mut self) -> Result<(), Interruption> {
        self.refresh().await?;
        if self.stored.fingerprint == self.handled { Ok(()) } else { Err(Interruption::Edited) }
    }

    pub async fn edit_metadata(&mut self, edit: &MetadataEdit) -> Result<(), Interruption> {
        for _ in 0..CONFLICT_RETRIES {
            match self.patch(None, Patch::Merge(edit.patch(&self.stored.metadata()?))).await {
                Err(Interruption::Failed(error)) if error.is_conflict() => self.confirm().await?,
                result => return result,
            }
        }
        Err(Interruption::Edited)
    }

    /// Whether the last finalizer is off, after which the server drops the object.
    pub fn is_finalized(&self) -> bool {
        self.stored.deleting && self.stored.metadata().is_ok_and(|it| it.finalizers.unwrap_or_default().is_empty())
    }

    pub fn would_change(&self, edit: &StatusEdit) -> Result<bool, ClusterError> {
        let stored = self.stored.status()?;
        Ok(edit.applied_to(&stored, &self.installed.status, self.stored.generation, Timestamp::now()).is_some())
    }

    /// Returns whether anything was written. An edit made meanwhile does not stop the write, which may carry
    /// the only record of a new id.
    pub async fn write_status(&mut self, edit: &StatusEdit) -> Result<bool, Interruption> {
        let generation = self.stored.generation;
        for _ in 0..CONFLICT_RETRIES {
            let Some(status) = self.status_to_write(edit, generation)? else { return Ok(false) };
            let subresource = self.installed.has_status_subresource.then_some("status");
            match self.patch(subresource, replace_status(self.stored.version, status)).await {
                Err(Interruption::Failed(error)) if error.is_conflict() => self.refresh().await?,
                result => return result.map(|()| true),
            }
        }
        Err(Interruption::Edited)
    }

    fn status_to_write(&self, edit: &StatusEdit, generation: i64) -> Result<Option<Value>, ClusterError> {
        let (stored, now) = (self.stored.status()?, Timestamp::now());
        let render = |generation| edit.applied_to(&stored, &self.installed.status, generation, now);
        let Some(status) = render(generation) else { return Ok(None) };
        if self.installed.has_status_subresource || self.stored.generation != generation {
            return Ok(Some(status));
        }
        // With no subresource, this very write raises the generation.
        Ok(render(generation + 1).or(Some(status)))
    }

    async fn refresh(&mut self) -> Result<(), Interruption> {
        let served = &self.installed.served;
        let text = self.cluster.fetch(served, &self.stored.address(served), Oversize::Keep).await?;
        let found = text.map(|text| Stored::parse(text.into())).transpose()?;
        match found.filter(|found| found.uid == self.stored.uid) {
            Some(fresh) if !self.is_undo_copy => self.stored = Arc::new(fresh),
            None if self.is_undo_copy => {}
            // An object that is still there had only left the shard, and there is nothing to undo.
            Some(_) | None => return Err(Interruption::Gone),
        }
        self.is_fresh = true;
        Ok(())
    }

    async fn patch(&mut self, subresource: Option<&str>, patch: Patch<Value>) -> Result<(), Interruption> {
        let written = match self.is_undo_copy {
            true => self.stored.edited(|object| patch_in_memory(object, &patch))?,
            false => self.send_patch(subresource, patch).await?,
        };
        if self.stored.fingerprint == self.handled {
            self.handled = written.fingerprint;
        }
        self.stored = Arc::new(written);
        self.is_fresh = true;
        Ok(())
    }

    async fn send_patch(&mut self, subresource: Option<&str>, patch: Patch<Value>) -> Result<Stored, Interruption> {
        let address = self.stored.address(&self.installed.served);
        let collection = self.installed.served.collection_of(&address)?;
        let request = match subresource {
            Some(subresource) => collection.patch_subresource(subresource, &address.name, &patch_params(), &patch),
            None => collection.patch(&address.name, &patch_params(), &patch),
        };
        // It takes ten times the room of the request, and many passes wait here at once.
        drop(patch);
        let reply = self.cluster.send(request.map_err(ClusterError::from)?, Oversize::Keep).await;
        if reply.as_ref().is_err_and(ClusterError::is_absent) {
            // A subresource that the CRD has lost is answered in the same words as an object that is gone.
            self.refresh().await?;
        }
        Ok(Stored::parse(reply?.into())?)
    }
}

fn patch_in_memory(object: &mut Value, patch: &Patch<Value>) {
    match patch {
        Patch::Json(operations) => _ = json_patch::patch(object, operations),
        Patch::Merge(fields) => json_patch::merge(object, fields),
        _ => {}
    }
}

/// Replaces the status of that version. A merge patch could neither store a null nor replace a map.
fn replace_status(version: u64, status: Value) -> Patch<Value> {
    let add = |path: &[&str], value| {
        let path = json_patch::jsonptr::PointerBuf::from_tokens(path.iter().copied());
        json_patch::PatchOperation::Add(json_patch::AddOperation { path, value })
    };
    let precondition = add(&["metadata", "resourceVersion"], json!(version.to_string()));
    Patch::Json(json_patch::Patch(vec![precondition, add(&["status"], status)]))
}
