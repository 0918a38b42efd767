//! Tells the objects that were there before this release from those that came after it.

use jiff::Timestamp;
use kube::CustomResourceExt;
use kube::api::ObjectMeta;

use crate::own::installed::Installed;
use crate::{ClusterError, FIRST_WRITES, Kind, Reader, annotation, has_finalizer};

impl Reader {
    /// Whether an object that has yet to get its [`FirstWrites`](crate::FirstWrites) is older than the upgrade.
    ///
    /// It is if another operator or release has put its finalizer on it. Otherwise the upgrade is dated by hawser's
    /// CRD, or by the start of this process if that is earlier or the CRD is another operator's.
    pub async fn is_older_than_upgrade<K: Kind>(&self, metadata: &ObjectMeta) -> Result<bool, ClusterError> {
        let (None, Some(created)) = (annotation(metadata, FIRST_WRITES), &metadata.creation_timestamp) else {
            return Ok(false);
        };
        if K::FINALIZERS.iter().any(|finalizer| has_finalizer(metadata, finalizer)) {
            return Ok(true);
        }
        let is_before = |time: Timestamp| created.0.as_second() < time.as_second();
        let engine = &self.context.engine;
        if !self.is_preview() && !is_before(engine.started) {
            return Ok(false);
        }
        Ok(Installed::ours_since(&engine.home, K::Object::crd_name()).await?.is_none_or(is_before))
    }
}
