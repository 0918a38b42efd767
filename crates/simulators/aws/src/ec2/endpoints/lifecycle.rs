use std::fmt;
use std::time::Instant;

use crate::pace::Pace;

/// The state of an endpoint. It displays as EC2 sends it, such as `pendingAcceptance`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EndpointState {
    PendingAcceptance,
    Pending,
    Available,
    Deleting,
    Deleted,
    Rejected,
    Failed,
    Expired,
    Partial,
}

impl fmt::Display for EndpointState {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::PendingAcceptance => "pendingAcceptance",
            Self::Pending => "pending",
            Self::Available => "available",
            Self::Deleting => "deleting",
            Self::Deleted => "deleted",
            Self::Rejected => "rejected",
            Self::Failed => "failed",
            Self::Expired => "expired",
            Self::Partial => "partial",
        })
    }
}

#[derive(Clone, Copy)]
pub(crate) enum Lifecycle {
    /// In a state that ends by itself.
    Passing { state: EndpointState, since: Instant },
    /// In a state until somebody acts.
    Resting(EndpointState),
    /// Deleted, and no longer listed.
    Gone,
}

impl Lifecycle {
    pub fn new(state: EndpointState) -> Self {
        Self::entered(state, Instant::now())
    }

    fn entered(state: EndpointState, since: Instant) -> Self {
        match state {
            EndpointState::Pending | EndpointState::Deleting | EndpointState::Deleted => Self::Passing { state, since },
            _ => Self::Resting(state),
        }
    }

    pub fn enter(&mut self, state: EndpointState) {
        *self = Self::new(state);
    }

    /// Enters `state` and stays there, even if it is one that passes.
    pub fn force(&mut self, state: EndpointState) {
        *self = Self::Resting(state);
    }

    pub fn state(self) -> EndpointState {
        match self {
            Self::Passing { state, .. } | Self::Resting(state) => state,
            Self::Gone => EndpointState::Deleted,
        }
    }

    pub fn exists(self) -> bool {
        self.state() != EndpointState::Deleted
    }

    pub fn is_listed(self) -> bool {
        !matches!(self, Self::Gone)
    }

    pub fn catch_up(&mut self, pace: &Pace) {
        while let Self::Passing { since, .. } = *self
            && let Some(end) = pace.ended(since)
        {
            self.step_at(end);
        }
    }

    pub fn step(&mut self) {
        self.step_at(Instant::now());
    }

    fn step_at(&mut self, time: Instant) {
        if let Self::Passing { state, .. } = *self {
            *self = match state {
                EndpointState::Pending => Self::entered(EndpointState::Available, time),
                EndpointState::Deleting => Self::entered(EndpointState::Deleted, time),
                _ => Self::Gone,
            };
        }
    }
}
