//! Why an object is not ready, in the words of its conditions.

use std::fmt;
use std::time::Duration;

use hawser_engine::{Advice, Cause, ClusterError, Condition, Invalid, KindReason, Outcome, Problem as Failure};

use crate::aws::AwsError;

/// What only the user can cure may still be cured in AWS, where nothing wakes the object.
const STUCK_RECHECK: Duration = Duration::from_mins(15);

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Reason {
    #[default]
    UnknownError,
    AccessDenied,
    AwsError,
    Conflict,
    Deleting,
    ImmutableField,
    InvalidCredentials,
    InvalidSpec,
    MissingClusterInfo,
    NoSourceGroups,
    NoSubnets,
    NotAllowed,
    Pending,
    VpcEndpointChanged,
    /// The endpoint's state as AWS spells it.
    State(String),
}

impl KindReason for Reason {}

impl fmt::Display for Reason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::AwsError => f.write_str("AWSError"),
            Self::State(state) => f.write_str(state),
            named => write!(f, "{named:?}"),
        }
    }
}

/// Of several problems, the last in this order decides when the object is looked at again.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Urgency {
    Stuck,
    Waiting,
    Retry,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Problem {
    pub urgency: Urgency,
    pub reason: Reason,
    pub message: String,
}

impl Problem {
    pub fn waiting(reason: Reason, message: impl Into<String>) -> Self {
        Self { urgency: Urgency::Waiting, reason, message: message.into() }
    }

    pub fn retry(reason: Reason, message: impl Into<String>) -> Self {
        Self { urgency: Urgency::Retry, reason, message: message.into() }
    }

    pub fn stuck(reason: Reason, message: impl Into<String>) -> Self {
        Self { urgency: Urgency::Stuck, reason, message: message.into() }
    }

    pub fn invalid(faults: &[Invalid]) -> Option<Self> {
        Invalid::summarize(faults).map(|message| Self::stuck(Reason::InvalidSpec, message))
    }

    fn into_cause(self) -> Cause<Reason> {
        let after = (self.urgency == Urgency::Stuck).then_some(STUCK_RECHECK);
        Cause { reason: self.reason, message: self.message, after }
    }
}

impl From<Problem> for Outcome<Reason> {
    fn from(problem: Problem) -> Self {
        match problem.urgency {
            Urgency::Waiting => Self::Waiting(problem.into_cause()),
            Urgency::Stuck | Urgency::Retry => Failure::from(problem).into(),
        }
    }
}

impl From<Problem> for Failure<Reason> {
    fn from(problem: Problem) -> Self {
        match problem.urgency {
            Urgency::Stuck => Self { after: Some(STUCK_RECHECK), ..Self::stuck(problem.reason, problem.message) },
            Urgency::Waiting | Urgency::Retry => Self::retry(problem.reason, problem.message),
        }
    }
}

impl From<AwsError> for Problem {
    fn from(error: AwsError) -> Self {
        Self::retry(if error.is_denial() { Reason::AccessDenied } else { Reason::AwsError }, error.to_string())
    }
}

impl From<ClusterError> for Problem {
    fn from(error: ClusterError) -> Self {
        Self::retry(Reason::UnknownError, error.to_string())
    }
}

/// The condition that sums up a pass. `well` is its message when all is well.
pub fn ready_condition(outcome: &Outcome<Reason>, well: &str) -> Condition {
    match (outcome, outcome.cause()) {
        (_, Some(cause)) => Condition::new("Ready", false, cause.reason.to_string(), &cause.message),
        (Outcome::Paused, _) => Condition::new("Ready", false, "Paused", "an annotation pauses this object"),
        _ => Condition::new("Ready", true, "Reconciled", well),
    }
}

pub fn undecodable(problem: &str) -> Vec<Condition> {
    vec![Condition::new("Ready", false, Reason::InvalidSpec.to_string(), problem)]
}

pub fn advice(condition: &Condition) -> Option<Advice> {
    Some(Advice::Act(match condition.reason.as_str() {
        "Pending" | "Deleting" | "VpcEndpointChanged" | "pending" | "deleting" | "deleted" => {
            return Some(Advice::Wait);
        }
        "AccessDenied" => {
            "Grant the refused action to the AWS identity, as deploy/aws-policy.json does. A role must also allow \
             sts:AssumeRole and sts:TagSession in its trust policy."
        }
        "AWSError" => "Correct what AWS names in its message, or wait if the error is a passing one.",
        "Conflict" => "Choose another name, or remove the object or resource that the message says is in the way.",
        "ImmutableField" => "Undo the edit, or make a new VpcEndpoint and delete this one.",
        "InvalidCredentials" => "Create or complete the Secret that the message names.",
        "InvalidSpec" => "Correct the field that the message names.",
        "MissingClusterInfo" => "Supply the flag or the object that the message names.",
        "NoSourceGroups" => "Give the rules a cidrIp, set useVpcCidr, or start hawser with --node-security-groups.",
        "NoSubnets" => "List subnets in spec.vpc.subnetIds, or tag them for discovery.",
        "NotAllowed" => "Ask whoever runs hawser to extend the flag that the message names.",
        "Paused" => "Remove the annotation hawser.dev/paused.",
        "pendingAcceptance" | "rejected" => "Ask the owner of the service to accept the endpoint.",
        "failed" | "expired" | "partial" => "Delete the endpoint in AWS, and hawser makes a new one.",
        _ => return None,
    }))
}
