//! What an Object remembers in its annotation. Each entry is written before the step it describes.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::place::Place;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Memo {
    /// Referents that may carry this Object's finalizer, so that one can be freed after its entry is removed.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub referents: BTreeSet<Place>,
    /// The target, when a patch supplies its identity: a deletion evaluates no patches.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub target: Option<Place>,
    /// The target is reached through a kubeconfig, so `hawser why` must not look for it here.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub remote: bool,
}
