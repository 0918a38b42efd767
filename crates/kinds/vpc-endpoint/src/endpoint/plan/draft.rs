//! A plan in the making. Each part of the object adds its own steps, so one that is held up holds up no other.

use std::collections::{BTreeMap, BTreeSet};

use hawser_engine::{Condition, Effect, Notice, Step, Subject, Verb};
use jiff::Timestamp;

use super::Action;
use crate::api::{VpcEndpoint, VpcEndpointSpec, VpcEndpointStatus};
use crate::endpoint::memo::Memo;
use crate::endpoint::world::World;
use crate::model::{RecordKey, ZoneId};
use crate::problem::{Problem, Reason};

/// What has a condition of its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Part {
    Endpoint,
    Group,
    Record,
    ZoneTags,
    Service,
}

impl Part {
    pub const ALL: [Self; 5] = [Self::Endpoint, Self::Group, Self::Record, Self::ZoneTags, Self::Service];

    pub fn condition(self) -> &'static str {
        match self {
            Self::Endpoint => "AWSVpcEndpointReady",
            Self::Group => "AWSSecurityGroupReady",
            Self::Record => "AWSRoute53RecordReady",
            Self::ZoneTags => "AWSRoute53TagsReady",
            Self::Service => "ExternalNameServiceReady",
        }
    }
}

/// Steps that must be taken in order.
#[derive(Clone, Copy)]
pub struct Chain {
    pub part: Part,
    /// Whether nothing holds up its next step.
    pub open: bool,
}

impl Chain {
    pub fn of(part: Part) -> Self {
        Self { part, open: true }
    }

    pub fn open_if(self, condition: bool) -> Self {
        Self { open: self.open && condition, ..self }
    }
}

pub struct Draft<'a> {
    pub object: &'a VpcEndpoint,
    pub spec: &'a VpcEndpointSpec,
    pub status: VpcEndpointStatus,
    pub now: Timestamp,
    pub world: &'a World,
    /// The memo as it must be before any of the steps is taken.
    pub memo: Memo,
    pub steps: Vec<Step<Action>>,
    /// The reason and message of each part that applies, for when it has no problem.
    pub confirmed: BTreeMap<Part, (&'static str, String)>,
    pub problems: BTreeMap<Part, Problem>,
    /// What each part is about to do.
    pending: BTreeMap<Part, Problem>,
    pub notices: Vec<Notice>,
    pub deferred: Vec<String>,
    /// The records and zones that stay although the spec no longer names them. Status goes on naming them.
    pub kept_records: BTreeSet<RecordKey>,
    pub kept_zones: BTreeSet<ZoneId>,
}

impl<'a> Draft<'a> {
    pub fn new(subject: &'a Subject<VpcEndpoint>, world: &'a World) -> Self {
        let object = &subject.object;
        Self {
            object,
            spec: &object.spec,
            status: object.status.clone().unwrap_or_default(),
            now: subject.now,
            world,
            memo: Memo::of(object),
            steps: Vec::new(),
            confirmed: BTreeMap::new(),
            problems: BTreeMap::new(),
            pending: BTreeMap::new(),
            notices: Vec::new(),
            deferred: world.deferred.clone(),
            kept_records: BTreeSet::new(),
            kept_zones: BTreeSet::new(),
        }
    }

    /// Lists a step. It is only foreseen if it has no action yet, or its chain is held up, or it was refused.
    pub fn add(&mut self, chain: &mut Chain, step: Step<Action>, action: Option<impl Into<Action>>) {
        let action = action.map(Into::into);
        if let Some(setback) = action.as_ref().and_then(|action| self.setback(action)) {
            self.flag(chain.part, setback.clone());
            chain.open = false;
        }
        chain.open &= action.is_some();
        let about_to = || Problem::waiting(Reason::Pending, format!("waiting to {}", step.intent));
        self.pending.entry(chain.part).or_insert_with(about_to);
        self.steps.push(step.by_if_known(action.filter(|_| chain.open)));
    }

    pub fn setback(&self, action: &Action) -> Option<&'a Problem> {
        self.world.setbacks.iter().find(|(refused, _)| refused == action).map(|(_, problem)| problem)
    }

    /// A part's first problem stands, unless a later one is more urgent.
    pub fn flag(&mut self, part: Part, problem: Problem) {
        if self.problems.get(&part).is_none_or(|first| first.urgency < problem.urgency) {
            self.problems.insert(part, problem);
        }
    }

    pub fn confirm(&mut self, part: Part, reason: &'static str, message: String) {
        self.confirmed.entry(part).or_insert((reason, message));
    }

    /// Names a difference from the spec that stays, and the edit that would remove it.
    pub fn leave_alone(&mut self, message: String) {
        self.notices.push(Notice::left_alone(message));
    }

    /// Whether this very spec has been ready, so that a step now undoes somebody else's change.
    pub fn was_ready(&self) -> bool {
        let is_current = |ready: &Condition| ready.observed_generation == self.object.metadata.generation;
        self.status.conditions.iter().any(|it| it.type_ == "Ready" && it.is_true() && is_current(it))
    }

    pub fn is_done(&self) -> bool {
        self.main_problem().is_none()
    }

    /// Whether nothing is amiss, and every step so far can be taken now.
    pub fn is_unhindered(&self) -> bool {
        self.problems.is_empty() && self.steps.iter().all(|step| !matches!(step.effect, Effect::Foreseen))
    }

    pub fn problem_of(&self, part: Part) -> Option<&Problem> {
        self.problems.get(&part).or(self.pending.get(&part))
    }

    /// The most urgent problem, and of those the first. A part that merely waits for another never hides the cause.
    pub fn main_problem(&self) -> Option<&Problem> {
        self.problems.values().rev().max_by_key(|problem| problem.urgency).or(self.pending.values().next())
    }

    /// Those that can be taken come first, since a foreseen step holds back all after it.
    pub fn take_steps(&mut self) -> Vec<Step<Action>> {
        self.steps.sort_by_key(|step| matches!(step.effect, Effect::Foreseen));
        std::mem::take(&mut self.steps)
    }
}

/// A step that is announced in an event once it has been taken.
pub fn step(verb: Verb, resource: String, reason: impl Into<String>) -> Step<Action> {
    let (done, reason) = match verb {
        Verb::Create => ("Created", reason.into()),
        Verb::Delete => ("Deleted", reason.into()),
        Verb::Update | Verb::Record => ("Updated", reason.into()),
    };
    let notice = Notice::normal(done, format!("{done} {resource}: {reason}"));
    Step::new(verb, resource, reason).announcing(notice)
}
