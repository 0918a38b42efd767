//! Which steps wait for a person.

use clap::ValueEnum;
use kube::api::ObjectMeta;
use serde::Serialize;

use crate::{Intent, annotation};

/// On an object or its Namespace. The strictest of these two and the operator's flag counts.
pub const REQUIRE_APPROVAL: &str = "hawser.dev/require-approval";

/// From the loosest to the strictest.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, ValueEnum, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Requirement {
    /// No step waits
    #[default]
    None,
    /// Steps that lose data, access or protection, cause an outage, or cannot be undone
    Destructive,
    /// Every create, update and deletion
    All,
}

impl Requirement {
    /// What the annotation asks for. A mistyped word counts as the strictest.
    pub fn of(metadata: &ObjectMeta) -> Self {
        annotation(metadata, REQUIRE_APPROVAL)
            .map_or(Self::None, |word| Self::from_str(word, false).unwrap_or(Self::All))
    }

    pub fn holds(self, step: &Intent) -> bool {
        match self {
            _ if step.first_write_of.is_some() => true,
            Self::None => false,
            Self::Destructive => step.is_destructive(),
            Self::All => step.is_change(),
        }
    }
}
