//! Atlas objects as canaries.
//!
//! The Atlas Kubernetes Operator stays away from an object that it is told to skip, with one exception: when the
//! object is deleted, it takes off the finalizer that both operators use. So a canary gets a second finalizer, the
//! *guard*, which keeps the object until hawser has deleted its Atlas side.

use hawser_engine::{CANARY_FINALIZER as GUARD, Canary, MetadataEdit, Reader, has_finalizer};
use kube::api::ObjectMeta;

use super::markers::{self, RECONCILIATION_POLICY};

/// What a canary process does with an object whose kind has that finalizer.
pub fn decide(metadata: &ObjectMeta, finalizer: &str) -> Canary {
    let by_annotations = Canary::if_paused_by(metadata, RECONCILIATION_POLICY, "skip");
    let is_deleting = metadata.deletion_timestamp.is_some();
    let has_shared_finalizer = has_finalizer(metadata, finalizer);
    match (by_annotations, has_finalizer(metadata, GUARD)) {
        (Canary::Serve, false) if has_shared_finalizer && !is_deleting => Canary::HoldAndServe,
        (decided @ Canary::Serve, _) | (decided, false) => decided,
        // The other operator would never finish a deletion that it has already let go of.
        (_, true) if is_deleting && !has_shared_finalizer => Canary::Serve,
        (_, true) => Canary::HandBack,
    }
}

/// What an object is to this process.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Role {
    #[default]
    Ordinary,
    Canary,
    /// It was a canary, and goes back to the other operator.
    HandingBack,
}

impl Role {
    pub fn of(metadata: &ObjectMeta, finalizer: &str, reader: &Reader) -> Self {
        match decide(metadata, finalizer) {
            Canary::Serve | Canary::HoldAndServe if reader.is_canary() => Self::Canary,
            Canary::HandBack if reader.is_canary() => Self::HandingBack,
            _ => Self::Ordinary,
        }
    }

    /// On a canary, the annotation that asks for a skip is meant for the other operator alone.
    pub fn skips(self, metadata: &ObjectMeta) -> bool {
        self != Self::Canary && markers::is_skipped(metadata)
    }

    /// Adds the finalizers that make a deletion wait for hawser. An object that is taken over for good needs no guard.
    pub fn holding(self, edit: MetadataEdit, finalizer: &str) -> MetadataEdit {
        let edit = edit.add_finalizer(finalizer);
        if self == Self::Canary { edit.add_finalizer(GUARD) } else { edit.remove_finalizer(GUARD) }
    }

    /// Removes those finalizers. An object that is handed back keeps the one that the other operator needs.
    pub fn releasing(self, edit: MetadataEdit, finalizer: &str) -> MetadataEdit {
        let edit = edit.remove_finalizer(GUARD);
        if self == Self::HandingBack { edit } else { edit.remove_finalizer(finalizer) }
    }
}

/// Whether a deletion of the object waits for hawser.
pub fn is_held(metadata: &ObjectMeta, finalizer: &str) -> bool {
    has_finalizer(metadata, finalizer) || has_finalizer(metadata, GUARD)
}
