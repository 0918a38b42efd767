//! Why an object is not ready, in the words that existing dashboards and health checks look for.

use std::fmt;

use hawser_engine::{Advice, Condition, KindReason, Unread};
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::{Outcome, Problem};
use crate::client::AtlasError;

pub const VERSION_CONDITION: &str = "ResourceVersionIsValid";
pub(super) const VALIDATION_CONDITION: &str = "ValidationSucceeded";

/// The advice for a failure whose message says all that hawser knows.
pub const CORRECT: Advice = Advice::Act("Correct what the message names, in the spec or in Atlas.");

/// A variant's name is its reason in a condition, except for `Declared`, `AwaitsUser`, `Unread` and `LookAgain`.
#[derive(Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Reason {
    /// A reason that a kind or part declares as a constant, and lists in [`Managed::REASONS`](super::Managed::REASONS).
    #[serde(skip)]
    Declared {
        name: &'static str,
        condition: &'static str,
        advice: Advice,
    },
    /// As `Declared`, for a wait that only a person can end, and that so can last for ever. Its plan lists all that is
    /// left to do.
    #[serde(skip)]
    AwaitsUser {
        name: &'static str,
        condition: &'static str,
        advice: Advice,
    },
    /// Stands in `Ready` for the reason of this name, while a part could not be read and its steps are out of sight.
    #[serde(skip)]
    Unread(&'static str),
    /// A part has a step still to take.
    Pending,
    /// Shown as ready. Atlas has yet to publish something, so the object keeps looking.
    Settling,
    /// Not shown. Bookkeeping needs a fresh pass.
    LookAgain,

    AwaitingApproval,
    InvalidSpec,
    /// Another object owns the resource, or wants it otherwise.
    Conflict,
    /// The object's AtlasProject has yet to be made or found in Atlas.
    ProjectNotReady,
    /// Atlas has no project with the id that the object leads to.
    ProjectNotFoundInAtlas,
    #[default]
    InternalError,
    AtlasAPIAccessNotConfigured,
    AtlasGovUnsupported,
    AtlasResourceVersionIsInvalid,
    AtlasResourceVersionMismatch,

    ProjectNotCreatedInAtlas,
    ProjectNotUpdatedInAtlas,
    ProjectBeingConfiguredInAtlas,

    DeploymentCreating,
    DeploymentUpdating,
    DeploymentNotCreatedInAtlas,
    DeploymentNotUpdatedInAtlas,
    DeploymentNotDeletedInAtlas,
    DeploymentAdvancedOptionsReady,
    /// The schedule or its policy is missing, does not suit the cluster, or is refused by Atlas.
    BackupScheduleNotApplied,
    DedicatedMigrationProgressing,
    DedicatedMigrationFailed,
    CustomZoneMappingReady,
    ManagedNamespacesReady,

    DeploymentAppliedDatabaseUsersChanges,
    DatabaseUserNotCreatedInAtlas,
    DatabaseUserNotUpdatedInAtlas,
    DatabaseUserNotDeletedInAtlas,
    DatabaseUserInvalidSpec,
    DatabaseUserExpired,
    DatabaseUserConnectionSecretsNotCreated,

    PrivateEndpointServiceInitializing,
    PrivateEndpointServiceFailedToCreate,
    PrivateEndpointServiceFailedToConfigure,
    PrivateEndpointServiceDeleting,
    PrivateEndpointConfigurationPending,
    PrivateEndpointUpdating,
    PrivateEndpointFailedToCreate,
    PrivateEndpointFailedToConfigure,
    PrivateEndpointFailedToDelete,
}

impl KindReason for Reason {
    fn awaiting_approval() -> Self {
        Self::AwaitingApproval
    }

    fn unread(&self) -> Unread {
        if self.is_idle() || *self == Self::ProjectBeingConfiguredInAtlas {
            Unread::Nothing
        } else {
            Unread::WhatFollows
        }
    }

    fn may_hide_steps(&self) -> bool {
        !self.is_idle()
    }

    /// A planner gives a retry only for what the spec or Atlas keeps it from doing, which a person has to mend.
    fn is_lasting_failure(&self) -> bool {
        !matches!(self, Self::Unread(_))
    }
}

/// Whether the pass ended at a step that waits for a person. Its spec may yet be refused, so the status must not then
/// take on anything that a later pass would count as the object's own.
pub fn awaits_approval(outcome: &Outcome) -> bool {
    outcome.cause().is_some_and(|cause| cause.reason == Reason::AwaitingApproval)
}

/// The engine logs a reason in this form.
impl fmt::Debug for Reason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.name())
    }
}

impl Reason {
    pub fn name(self) -> String {
        match self {
            Self::Declared { name, .. } | Self::AwaitsUser { name, .. } | Self::Unread(name) => name.to_owned(),
            variant => json!(variant).as_str().unwrap_or_default().to_owned(),
        }
    }

    /// Whether Atlas is not at work on any write of hawser's while an object waits for this reason.
    pub fn is_idle(self) -> bool {
        matches!(self, Self::Settling | Self::PrivateEndpointConfigurationPending | Self::AwaitsUser { .. })
    }

    /// The same name, for a failure that hides steps. An approval of those steps then stays open.
    pub fn hiding_steps(self) -> Self {
        match self {
            Self::Declared { name, .. } => Self::Unread(name),
            Self::AtlasAPIAccessNotConfigured => Self::Unread("AtlasAPIAccessNotConfigured"),
            Self::InternalError => Self::Unread("InternalError"),
            other => other,
        }
    }

    /// `None` for the kind's main condition.
    pub fn condition(self) -> Option<&'static str> {
        use Reason::*;
        Some(match self {
            AtlasResourceVersionIsInvalid | AtlasResourceVersionMismatch => VERSION_CONDITION,
            InvalidSpec => VALIDATION_CONDITION,
            Declared { condition, .. } | AwaitsUser { condition, .. } => condition,
            CustomZoneMappingReady => "CustomZoneMappingReady",
            ManagedNamespacesReady => "ManagedNamespacesReady",
            PrivateEndpointConfigurationPending
            | PrivateEndpointUpdating
            | PrivateEndpointFailedToCreate
            | PrivateEndpointFailedToConfigure
            | PrivateEndpointFailedToDelete => "PrivateEndpointReady",
            _ => return None,
        })
    }
}

pub fn advice(condition: &Condition, declared: &[Reason]) -> Option<Advice> {
    use Reason::*;
    let declared = declared.iter().copied().find(|reason| reason.name() == condition.reason);
    Some(Advice::Act(match declared.or_else(|| Reason::deserialize(json!(condition.reason)).ok())? {
        Declared { advice, .. } | AwaitsUser { advice, .. } => return Some(advice),
        Settling
        | LookAgain
        | ProjectNotReady
        | Pending
        | DeploymentCreating
        | DeploymentUpdating
        | DedicatedMigrationProgressing
        | DeploymentAppliedDatabaseUsersChanges
        | PrivateEndpointServiceInitializing
        | PrivateEndpointServiceDeleting
        | PrivateEndpointUpdating => return Some(Advice::Wait),
        AtlasAPIAccessNotConfigured => "Create or correct the project or Secret that the message names.",
        ProjectBeingConfiguredInAtlas => "Delete the objects that the message names, unless they are going already.",
        ProjectNotFoundInAtlas => "Correct externalProjectRef.id, or check the AtlasProject that projectRef names.",
        InvalidSpec => "Correct the field that the message names.",
        Conflict => "Delete one of the two objects, or make them agree.",
        BackupScheduleNotApplied => "Create or correct the backup schedule, policy or field that the message names.",
        AtlasGovUnsupported => "Describe a dedicated cluster in deploymentSpec, without search nodes.",
        AtlasResourceVersionIsInvalid | AtlasResourceVersionMismatch => "Correct or remove the version label.",
        DatabaseUserInvalidSpec => "Create the Secret or cluster that the message names, or correct the spec.",
        DatabaseUserExpired => "Set deleteAfterDate to a later date or to never, or delete the object.",
        DatabaseUserConnectionSecretsNotCreated => "Free the Secret's name, or let hawser write Secrets there.",
        PrivateEndpointConfigurationPending => {
            "Create an endpoint to the service in the status and add it to the spec."
        }
        _ => return Some(CORRECT),
    }))
}

/// Files a failed Atlas call under a reason.
pub trait Because<T> {
    fn because(self, reason: Reason) -> Result<T, Problem>;
}

impl<T> Because<T> for Result<T, AtlasError> {
    fn because(self, reason: Reason) -> Result<T, Problem> {
        self.map_err(|error| {
            let after = error.wait();
            let reason = match reason {
                _ if error.is_about_credentials() => Reason::AtlasAPIAccessNotConfigured,
                Reason::InternalError if error.project_is_gone() => Reason::ProjectNotFoundInAtlas,
                reason => reason,
            };
            Problem { after, ..Problem::retry(reason, error) }
        })
    }
}
