//! What a pass has to say: status fields, conditions and events.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Address;

/// One aspect of the object's state.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Condition {
    /// The aspect, such as Ready.
    #[serde(rename = "type", default, skip_serializing_if = "String::is_empty")]
    pub type_: String,
    /// True, False or Unknown.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub status: String,
    /// Why, as one word for programs.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub reason: String,
    /// Why, for people.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub message: String,
    /// When the status last changed.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub last_transition_time: String,
    /// The generation of the object that this describes.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub observed_generation: Option<i64>,
}

impl Condition {
    /// The engine fills in the time and the generation. An empty reason or message is left out.
    pub fn new(type_: &str, holds: bool, reason: impl Into<String>, message: impl Into<String>) -> Self {
        Self {
            type_: type_.to_owned(),
            status: if holds { "True" } else { "False" }.to_owned(),
            reason: reason.into(),
            message: message.into(),
            ..Self::default()
        }
    }

    pub fn is_true(&self) -> bool {
        self.status == "True"
    }
}

/// A Kubernetes event about the object.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Notice {
    pub severity: Severity,
    pub reason: String,
    pub message: String,
    /// Whether `hawser plan` prints it too.
    pub is_for_plans: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Severity {
    Normal,
    Warning,
}

impl Notice {
    pub fn normal(reason: impl Into<String>, message: impl Into<String>) -> Self {
        Self { severity: Severity::Normal, reason: reason.into(), message: message.into(), is_for_plans: false }
    }

    pub fn warning(reason: impl Into<String>, message: impl Into<String>) -> Self {
        Self { severity: Severity::Warning, ..Self::normal(reason, message) }
    }

    /// Names a difference from the spec that hawser does not remove, and says what edit would.
    pub fn left_alone(message: impl Into<String>) -> Self {
        Self::warning("DifferenceLeftAlone", message).for_plans()
    }

    /// Says that the object takes on a resource that it did not make.
    pub fn adopted(resource: &str) -> Self {
        Self::normal("Adopted", format!("{resource} exists already, and this object adopts it")).for_plans()
    }

    /// Says that a deletion spares a resource, because another object names it.
    pub fn handed_over(resource: &str, heir: &Address) -> Self {
        Self::normal("HandedOver", format!("{resource} is kept, because {heir} names it too")).for_plans()
    }

    #[must_use]
    pub fn for_plans(self) -> Self {
        Self { is_for_plans: true, ..self }
    }
}

/// The status is written only if it differs. The default report, which says nothing, writes nothing.
#[derive(Clone, Debug, PartialEq)]
pub struct Report<S> {
    /// Replaces every top-level status field that the type knows; others are kept. `None` keeps all.
    pub status: Option<S>,
    /// Each replaces the condition of its type; other types are kept.
    pub conditions: Vec<Condition>,
    /// Types of conditions to remove, unless `conditions` has them.
    pub retired: Vec<&'static str>,
    /// What holds now. Each is published when it first appears, and not again while it lasts.
    pub notices: Vec<Notice>,
}

impl<S> Default for Report<S> {
    fn default() -> Self {
        Self { status: None, conditions: Vec::new(), retired: Vec::new(), notices: Vec::new() }
    }
}
