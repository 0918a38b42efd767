//! A cluster's `searchIndexes`. An index that Atlas refuses holds up no other, except that nothing is removed meanwhile.

use std::collections::{BTreeMap, BTreeSet};

use hawser_engine::{Address, Advice, Applied, Invalid, Notice, Step, Urgency};
use reqwest::StatusCode;
use serde_json::Value;

use super::index::{self, Memory, Planner, Standing, key_in_atlas, key_in_spec};
use super::{ClusterState, check, cluster_name, config, earlier_specs};
use crate::api::{DeploymentSpec, DeploymentStatus, Lenient, SearchConfigSpec, SearchIndexSpec, SearchIndexStatus};
use crate::client::search::{NewSearchIndex, SearchIndex};
use crate::client::{self, Api, AtlasError};
use crate::deployment::Deployment;
use crate::lifecycle::{
    Because, CORRECT, Decoded, Outcome, Part, Plan, Problem, Reason, Surroundings, awaits_approval,
};
use crate::parts::field::Field;
use crate::parts::owned::Owned;

const CONDITION: &str = "AtlasSearchIndexesReady";
const WAIT_OR_CORRECT: Advice =
    Advice::Act("Wait if Atlas is building or deleting the index. Otherwise correct what the message names.");
pub const NOT_READY: Reason =
    Reason::Declared { name: "SearchIndexesNotReady", condition: CONDITION, advice: WAIT_OR_CORRECT };
pub const NAMES_NOT_UNIQUE: Reason =
    Reason::Declared { name: "SearchIndexesNamesAreNotUnique", condition: CONDITION, advice: CORRECT };

/// The note with the [`Memory`] of each index.
const NOTE: &str = "definitions";

/// Its maps and sets go by an index's [key](key_in_spec).
#[derive(Default)]
pub struct Indexes {
    pub(super) cluster_state: ClusterState,
    cluster: String,
    pub(super) present: BTreeMap<String, SearchIndex>,
    /// Each configuration that has been looked for, or why it cannot be used.
    pub(super) configs: BTreeMap<Address, Result<SearchConfigSpec, String>>,
    /// The indexes whose definition Atlas has accepted in this pass.
    pub(super) accepted: BTreeSet<String>,
    /// Those for which it has refused a write.
    refusals: BTreeMap<String, Problem>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Action {
    Create { key: String, index: NewSearchIndex },
    Update { key: String, id: String, definition: Value },
    Delete { key: String, id: String },
}

impl Field<Deployment> for Indexes {
    type Spec = Vec<SearchIndexSpec>;

    const POINTERS: &'static [&'static str] = &["/deploymentSpec/searchIndexes"];
    const REASONS: &'static [Reason] = &[NOT_READY, NAMES_NOT_UNIQUE];

    fn field(spec: &DeploymentSpec) -> Option<&Lenient<Self::Spec>> {
        spec.deployment_spec.as_ref()?.search_indexes.as_ref()
    }

    fn is_in_use(view: &Decoded<Deployment>) -> bool {
        Self::is_set(view.spec)
            || view.history.had(Self::is_set)
            || view.has_note_of(CONDITION)
            || !reported_ids(view).is_empty()
    }

    /// Indexes that are left alone are not listed, since the Go operator would delete them.
    fn write_status(&self, view: &Decoded<Deployment>, outcome: &Outcome, status: &mut DeploymentStatus) {
        let claimed = self.claimed(view);
        let report = |standing: Standing| {
            let may_take_id = claimed.contains(&standing.key) || !awaits_approval(outcome);
            let present = self.present.get(&standing.key);
            let (status, message) = match (standing.problem, standing.steps.first()) {
                (Some(problem), _) if problem.urgency == Urgency::Waiting => ("InProgress", problem.message),
                (Some(problem), _) => ("Error", problem.message),
                (None, Some(step)) => ("InProgress", format!("waiting to {}", step.intent)),
                (None, None) => {
                    ("Ready", format!("Atlas search index status: {}", present.map_or("", SearchIndex::state)))
                }
            };
            let id = present.filter(|_| may_take_id).map(|index| index.id.clone()).unwrap_or_default();
            SearchIndexStatus { name: standing.name, id, status: status.to_owned(), message }
        };
        status.search_indexes = self.standings(view).into_iter().map(report).collect();
    }

    fn clear_status(status: &mut DeploymentStatus) {
        status.search_indexes.clear();
    }
}

impl Part<Deployment> for Indexes {
    type Action = Action;

    const CONDITION: &'static str = CONDITION;
    const UNREAD: Reason = NOT_READY;

    async fn read(view: &Decoded<'_, Deployment>, api: &Api) -> client::Result<Self> {
        let cluster = cluster_name(view);
        let mut indexes = api.search_indexes(&cluster).await?;
        // Of two with one key, the one that stays must be the last, which the map keeps.
        indexes.sort_by_key(|index| !index.is_going());
        let present = indexes.into_iter().map(|index| (key_in_atlas(&index), index)).collect();
        Ok(Self { cluster, present, ..Self::default() })
    }

    fn referents(spec: &DeploymentSpec, namespace: &str) -> Vec<Address> {
        let addresses = Self::listed(spec).iter().filter_map(|index| config::address(index, namespace));
        Vec::from_iter(BTreeSet::from_iter(addresses))
    }

    async fn observe(view: &Decoded<'_, Deployment>, api: &Api, around: &Surroundings) -> Result<Self, Problem> {
        let configs = Self::foresee(view, around)?.configs;
        Ok(Self { configs, ..Self::read(view, api).await.because(NOT_READY)? })
    }

    fn foresee(view: &Decoded<Deployment>, around: &Surroundings) -> Result<Self, Problem> {
        let read = |address: Address| (address.clone(), config::read(&address, around));
        let configs = Self::referents(view.spec, view.namespace()).into_iter().map(read).collect();
        Ok(Self { configs, ..Self::default() })
    }

    fn plan(&self, view: &Decoded<Deployment>) -> Plan<Action> {
        let (mut writes, mut problems, mut memories) = (Vec::new(), Vec::new(), BTreeMap::new());
        for standing in self.standings(view) {
            writes.extend(standing.steps);
            problems.extend(standing.problem);
            memories.extend((standing.memory != Memory::default()).then_some((standing.key, standing.memory)));
        }
        writes.sort_by_key(|step| !step.can_be_taken());
        let listed = listed_keys(view.spec);
        let mut steps =
            Vec::from_iter(self.owned(view).record::<Deployment, Self, _>(view, |key| listed.contains(key)));
        steps.extend(view.record_note(CONDITION, NOTE, &memories, "remember what the search indexes were given"));
        steps.extend(writes);
        let first_of_the_worst = problems.into_iter().rev().max_by_key(|problem| problem.urgency);
        let outcome = first_of_the_worst.map_or(Outcome::Ready, Outcome::from);
        self.cluster_state.admit(Plan { steps, outcome }, NOT_READY)
    }

    async fn apply(&mut self, action: Action, api: &Api) -> Result<Applied, Problem> {
        let (key, reply) = match action {
            Action::Create { key, index } => (key, api.create_search_index(&self.cluster, &index).await.map(Some)),
            Action::Update { key, id, definition } => {
                (key, api.update_search_index(&self.cluster, &id, &definition).await.map(Some))
            }
            Action::Delete { key, id } => (key, api.delete_search_index(&self.cluster, &id).await.map(|()| None)),
        };
        if let Some(refusal) = reply.as_ref().err().and_then(|error| refusal(&key, error)) {
            self.refusals.insert(key, refusal);
            return Ok(Applied::NotMade);
        }
        match reply.because(NOT_READY).map_err(|failure| failure.within(index::resource(&key)))? {
            Some(index) => {
                self.accepted.insert(key.clone());
                self.present.insert(key, index);
            }
            None => {
                self.present.entry(key).and_modify(|index| index.status = Some(SearchIndex::DELETING.to_owned()));
            }
        }
        Ok(Applied::Recorded)
    }

    fn check(view: &Decoded<Deployment>) -> Vec<Invalid> {
        check::indexes(Self::listed(view.spec))
    }

    fn remarks(&self, view: &Decoded<Deployment>) -> Vec<Notice> {
        let differences = self.standings(view).into_iter().filter_map(|it| it.left_alone).map(Notice::left_alone);
        differences.chain(Owned::remark::<Deployment, Self>(self.owned(view).left_alone)).collect()
    }
}

impl Indexes {
    pub fn listed(spec: &DeploymentSpec) -> &[SearchIndexSpec] {
        Self::wanted(spec).map_or(&[], Vec::as_slice)
    }

    /// The keys of the indexes that an earlier spec lists, or whose ids the status has.
    fn claimed(&self, view: &Decoded<Deployment>) -> BTreeSet<String> {
        let ids = reported_ids(view);
        let reported = self.present.iter().filter(|(_, index)| ids.contains(&index.id)).map(|(key, _)| key.clone());
        earlier_specs(view).flat_map(listed_keys).chain(reported).collect()
    }

    fn owned(&self, view: &Decoded<Deployment>) -> Owned {
        Owned::of::<Deployment, Self>(view, self.claimed(view), |key| self.present.contains_key(key))
    }

    /// Where each index of the spec stands, and then each that is to be removed.
    fn standings(&self, view: &Decoded<Deployment>) -> Vec<Standing> {
        let planner = Planner::new(view, self, view.note(CONDITION, NOTE));
        let with_refusal = |standing: Standing| match self.refusals.get(&standing.key) {
            Some(refusal) => Standing { problem: Some(refusal.clone()), ..standing.foreseen() },
            None => standing,
        };
        let mut standings: Vec<_> =
            Self::listed(view.spec).iter().map(|index| with_refusal(planner.standing(index))).collect();
        // An index that cannot be made may be meant to take the place of one that would go.
        let is_lacking =
            |it: &Standing| !self.present.contains_key(&it.key) && !it.steps.iter().any(Step::can_be_taken);
        let must_wait = standings.iter().any(is_lacking) || self.configs.values().any(Result::is_err);
        let dropped = &self.owned(view).removable - &listed_keys(view.spec);
        for present in dropped.iter().filter_map(|key| self.present.get(key)) {
            let removal = with_refusal(index::removal(present));
            standings.push(if must_wait { removal.foreseen() } else { removal });
        }
        standings
    }
}

fn listed_keys(spec: &DeploymentSpec) -> BTreeSet<String> {
    Indexes::listed(spec).iter().map(key_in_spec).collect()
}

fn reported_ids(view: &Decoded<Deployment>) -> BTreeSet<String> {
    let reported = view.object.status.iter().flat_map(|status| &status.search_indexes);
    reported.map(|index| index.id.clone()).filter(|id| !id.is_empty()).collect()
}

/// The problem, if Atlas has refused this very index and may well take another.
fn refusal(key: &str, error: &AtlasError) -> Option<Problem> {
    let AtlasError::Refused { status: StatusCode::BAD_REQUEST | StatusCode::CONFLICT, .. } = error else { return None };
    let problem = match error.is(&["ATLAS_SEARCH_COLLECTION_NOT_FOUND"]) {
        true => Problem::retry(NOT_READY, "its collection does not exist yet; create it, and the index will follow"),
        false => Problem::retry(NOT_READY, error),
    };
    Some(problem.within(index::resource(key)))
}
