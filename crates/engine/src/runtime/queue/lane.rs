//! A lane is the cluster or account that some objects' work goes to. Its past decides which limits its passes count
//! against, so that lanes which hang can never take every worker.

use std::collections::HashMap;
use std::sync::Arc;

use super::Trigger;
use super::line::{Line, Place};
use crate::bounds::quota::Tenant;

/// Passes that may run at once in one lane.
pub const WORKERS: usize = 16;
/// Timed passes leave the other workers free for changes.
pub const WORKERS_FOR_TIMED_PASSES: usize = 8;
/// After so many passes in a row that hung, a lane counts as hanging.
const HANGING_STREAK: u8 = 2;

/// A digest of the kind and the lane's name. The queue remembers a lane for as long as an object holds this.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Lane(pub(super) Arc<u64>);

impl Lane {
    /// The tenant of a cluster-scoped object in this lane, which has no namespace to be its tenant.
    pub fn as_tenant(&self) -> Tenant {
        Tenant(*self.0)
    }
}

/// How a pass ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    Answered,
    /// It failed after a long wait.
    Hung,
    /// It was not needed after all, and says nothing about its lane.
    Skipped,
}

/// A limit on some of the running passes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Limit {
    /// Passes in lanes that are new, or whose last pass hung.
    Unproven,
    /// Passes that started while their lane had another. The rest of the workers are for each lane's first.
    BeyondFirst,
    /// Passes in lanes that only this namespace uses.
    Namespace(Tenant),
    Hanging,
    BeyondFirstUnproven,
}

impl Limit {
    pub const ALL_PASSES: usize = 512;

    pub fn passes(self) -> usize {
        match self {
            Self::Unproven => 384,
            Self::Namespace(_) => 256,
            Self::BeyondFirst => 192,
            Self::Hanging => 128,
            Self::BeyondFirstUnproven => 32,
        }
    }
}

#[derive(Default)]
pub struct LaneState<K> {
    /// The only namespace that has used the lane, if there is one.
    pub tenant: Option<Tenant>,
    /// How many of the last passes hung. `None` until one has ended.
    hung_in_a_row: Option<u8>,
    running: usize,
    running_timed: usize,
    /// Keys that wait, and have no running pass.
    pub keys: Line<K>,
    /// For each trigger, the round of the last key that started.
    current_rounds: [u64; 3],
    /// The round of each namespace's last key in the line.
    last_rounds: HashMap<(Trigger, Option<Tenant>), u64>,
    /// The limit that the lane waits for, if any, and its place in that line.
    pub waits_at: Option<(Option<Limit>, Place)>,
}

impl<K: Default> LaneState<K> {
    pub fn new(tenant: Option<Tenant>) -> Self {
        Self { tenant, ..Self::default() }
    }

    /// The round for a namespace's next key. So namespaces take turns, however many keys one of them has waiting.
    pub fn next_round(&mut self, trigger: Trigger, tenant: Option<Tenant>) -> u64 {
        let last = self.last_rounds.entry((trigger, tenant)).or_default();
        *last = self.current_rounds[trigger as usize].max(*last) + 1;
        *last
    }

    /// The most urgent trigger among the waiting keys for which the lane has a worker.
    pub fn startable(&self) -> Option<Trigger> {
        self.keys.most_urgent().filter(|trigger| has_worker(self.running, self.running_timed, *trigger))
    }

    pub fn last_pass_hung(&self) -> bool {
        self.hung_in_a_row > Some(0)
    }

    /// The limits that the next pass would count against, the widest first.
    pub fn limits(&self) -> Vec<Limit> {
        let (is_unproven, is_beyond_first) = (self.hung_in_a_row != Some(0), self.running > 0);
        let limits = [
            is_unproven.then_some(Limit::Unproven),
            is_beyond_first.then_some(Limit::BeyondFirst),
            self.tenant.map(Limit::Namespace),
            (self.hung_in_a_row >= Some(HANGING_STREAK)).then_some(Limit::Hanging),
            (is_beyond_first && is_unproven).then_some(Limit::BeyondFirstUnproven),
        ];
        limits.into_iter().flatten().collect()
    }

    pub fn start(&mut self) -> Option<K> {
        let (running, running_timed) = (self.running, self.running_timed);
        let ((trigger, ticket), key) = self.keys.pop(|trigger| has_worker(running, running_timed, trigger))?;
        let current = &mut self.current_rounds[trigger as usize];
        *current = ticket.round.max(*current);
        if self.keys.is_empty() {
            self.last_rounds = HashMap::new();
        }
        self.running += 1;
        self.running_timed += usize::from(trigger != Trigger::Change);
        Some(key)
    }

    pub fn finish(&mut self, trigger: Trigger, ending: Ending) {
        self.running -= 1;
        self.running_timed -= usize::from(trigger != Trigger::Change);
        match ending {
            Ending::Answered => self.hung_in_a_row = Some(0),
            Ending::Hung => self.hung_in_a_row = Some(self.hung_in_a_row.unwrap_or(0).saturating_add(1)),
            Ending::Skipped => {}
        }
    }
}

fn has_worker(running: usize, running_timed: usize, trigger: Trigger) -> bool {
    running < WORKERS && (trigger == Trigger::Change || running_timed < WORKERS_FOR_TIMED_PASSES)
}
