//! Atlas objects as canaries.
//!
//! The Atlas Kubernetes Operator stays away from an object that it is told to skip, with one exception: when the
//! object is deleted, it takes off the finalizer that both operators use. So a canary gets a second finalizer, the
//! *guard*, which keeps the object until hawser has deleted its Atlas side.

use hawser_engine::{CANARY_FINALIZER as GUARD, Canary, MetadataEdit, Reader, has_finalizer};
use kube::api::ObjectMeta;

use super::markers::{self, FINALIZER, RECONCILIATION_POLICY};

/// What a canary process does with an object.
pub fn decide(metadata: &ObjectMeta) -> Canary {
    let by_annotations = Canary::if_paused_by(metadata, RECONCILIATION_POLICY, "skip");
    if by_annotations == Canary::Serve || !has_finalizer(metadata, GUARD) {
        return by_annotations;
    }
    // The other operator would never finish a deletion that it has already let go of.
    let is_let_go = metadata.deletion_timestamp.is_some() && !has_finalizer(metadata, FINALIZER);
    if is_let_go { Canary::Serve } else { Canary::HandBack }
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
    pub fn of(metadata: &ObjectMeta, reader: &Reader) -> Self {
        match decide(metadata) {
            Canary::Serve if reader.is_canary() => Self::Canary,
            Canary::HandBack if reader.is_canary() => Self::HandingBack,
            _ => Self::Ordinary,
        }
    }

    /// On a canary, the annotation that asks for a skip is meant for the other operator alone.
    pub fn skips(self, metadata: &ObjectMeta) -> bool {
        self != Self::Canary && markers::is_skipped(metadata)
    }

    /// Adds the finalizers that make a deletion wait for hawser.
    pub fn holding(self, edit: MetadataEdit) -> MetadataEdit {
        let edit = edit.add_finalizer(FINALIZER);
        if self == Self::Canary { edit.add_finalizer(GUARD) } else { edit }
    }

    /// Removes those finalizers. An object that is handed back keeps the one that the other operator needs.
    pub fn releasing(self, edit: MetadataEdit) -> MetadataEdit {
        let edit = edit.remove_finalizer(GUARD);
        if self == Self::HandingBack { edit } else { edit.remove_finalizer(FINALIZER) }
    }

    /// Guards a canary that the other operator already holds, and unguards an object that hawser has taken over
    /// for good.
    pub fn guard_edit(self, metadata: &ObjectMeta) -> Option<MetadataEdit> {
        let edit = match self {
            Self::Canary if has_finalizer(metadata, FINALIZER) => MetadataEdit::default().add_finalizer(GUARD),
            Self::Ordinary if !markers::is_skipped(metadata) => MetadataEdit::default().remove_finalizer(GUARD),
            _ => return None,
        };
        edit.needed_on(metadata)
    }
}

/// Whether a deletion of the object waits for hawser.
pub fn is_held(metadata: &ObjectMeta) -> bool {
    has_finalizer(metadata, FINALIZER) || has_finalizer(metadata, GUARD)
}
