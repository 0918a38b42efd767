//! The canary: with `--canary`, hawser serves the objects that are annotated for it, while the operator that it
//! replaces serves the others. Each kind says how that operator is kept away from one object.

use kube::api::ObjectMeta;

use crate::model::metadata::{annotation, has_finalizer};

const ANNOTATION: &str = "hawser.dev/canary";
/// A kind may put this on its canaries. A canary process then sees the object until the kind takes it off again.
pub const CANARY_FINALIZER: &str = "hawser.dev/canary";

/// What a canary process does with one object.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Canary {
    Serve,
    /// As `Serve`, once the object has been given the [`CANARY_FINALIZER`].
    HoldAndServe,
    /// The object is no longer a canary, and still has the [`CANARY_FINALIZER`]. It gets a pass in the phase
    /// [`Released`](crate::Phase::Released).
    HandBack,
    /// The object is annotated, but the other operator may be at work on it, for this reason.
    Refuse(String),
    /// The object is the other operator's.
    Leave,
}

impl Canary {
    /// For a kind whose other operator is kept away by something that the object does not show.
    pub fn if_annotated(metadata: &ObjectMeta) -> Self {
        if annotation(metadata, ANNOTATION) == Some("true") { Self::Serve } else { Self::Leave }
    }

    /// For a kind whose other operator is kept away by an annotation. The kind must not let that pause a canary.
    pub fn if_paused_by(metadata: &ObjectMeta, key: &str, value: &str) -> Self {
        match Self::if_annotated(metadata) {
            Self::Serve if annotation(metadata, key) != Some(value) => Self::Refuse(format!(
                "a canary also needs the annotation {key}={value}, which keeps the other operator away from it"
            )),
            decided => decided,
        }
    }

    /// For a kind whose other operator cannot be kept away from one object.
    pub fn never(metadata: &ObjectMeta, kind: &str) -> Self {
        match Self::if_annotated(metadata) {
            Self::Serve => Self::Refuse(format!(
                "no {kind} can be a canary, because two operators would work on it or on what it makes"
            )),
            decided => decided,
        }
    }
}

/// Whether a canary process has anything to do with an object.
pub fn concerns_canary(metadata: &ObjectMeta) -> bool {
    Canary::if_annotated(metadata) == Canary::Serve || has_finalizer(metadata, CANARY_FINALIZER)
}
