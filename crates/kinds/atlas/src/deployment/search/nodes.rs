//! A cluster's `searchNodes`. Only an edit or an approval makes them fewer or smaller, or removes them.

use hawser_engine::{Advice, Applied, Change, Invalid, Notice, Step, Verb};
use serde_json::{Value, json};

use super::{ClusterState, check, cluster_name, earlier_specs};
use crate::api::{DeploymentSpec, Lenient, SearchNodesSpec};
use crate::client::search::{Hardware, SearchNodes};
use crate::client::{self, Api};
use crate::deployment::catalog::size_number;
use crate::deployment::{Deployment, Findings};
use crate::lifecycle::{Because, CORRECT, Decoded, Outcome, Part, Plan, Problem, Reason};
use crate::parts::field::Field;
use crate::parts::owned::Owned;

const CONDITION: &str = "SearchNodesReady";
const CREATING: Reason = Reason::Declared { name: "SearchNodesCreating", condition: CONDITION, advice: Advice::Wait };
const UPDATING: Reason = Reason::Declared { name: "SearchNodesUpdating", condition: CONDITION, advice: Advice::Wait };
const DELETING: Reason = Reason::Declared { name: "SearchNodesDeleting", condition: CONDITION, advice: Advice::Wait };
const NOT_WRITTEN: Reason =
    Reason::Declared { name: "SearchNodesNotUpsertedInAtlas", condition: CONDITION, advice: CORRECT };
const NOT_DELETED: Reason =
    Reason::Declared { name: "SearchNodesNotDeletedInAtlas", condition: CONDITION, advice: CORRECT };

/// A cluster has one set of search nodes, and this is its key among the things that the object owns.
const KEY: &str = "nodes";

#[derive(Default)]
pub struct Nodes {
    pub(super) cluster_state: ClusterState,
    cluster: String,
    present: Option<SearchNodes>,
    /// The work that Atlas has agreed to in this pass. Only the next read shows it.
    accepted: Option<Reason>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Action {
    Create(Hardware),
    Update(Hardware),
    Delete,
}

impl Field<Deployment> for Nodes {
    type Spec = Vec<SearchNodesSpec>;

    const POINTERS: &'static [&'static str] = &["/deploymentSpec/searchNodes"];
    const REASONS: &'static [Reason] = &[CREATING, UPDATING, DELETING, NOT_WRITTEN, NOT_DELETED];

    fn field(spec: &DeploymentSpec) -> Option<&Lenient<Self::Spec>> {
        spec.deployment_spec.as_ref()?.search_nodes.as_ref()
    }
}

impl Part<Deployment> for Nodes {
    type Action = Action;

    const CONDITION: &'static str = CONDITION;
    const UNREAD: Reason = NOT_WRITTEN;

    async fn read(view: &Decoded<'_, Deployment>, api: &Api) -> client::Result<Self> {
        let cluster = cluster_name(view);
        Ok(Self { present: api.search_nodes(&cluster).await?, cluster, ..Self::default() })
    }

    fn plan(&self, view: &Decoded<Deployment>) -> Plan<Action> {
        if let Some(work) = self.accepted {
            return waiting(work).into();
        }
        let (wanted, owned) = (hardware(view.spec), self.owned(view));
        let write = match (&wanted, &self.present) {
            (Some(wanted), None) => Some(create(view, wanted)),
            (Some(wanted), Some(present)) => update(view, wanted, present, &mut Findings::of(view)),
            (None, _) => (!owned.removable.is_empty()).then(|| delete(view)),
        };
        let is_busy = self.present.as_ref().is_some_and(SearchNodes::are_busy);
        let mut plan = match (is_busy && (wanted.is_some() || write.is_some())).then(|| work_in_progress(view)) {
            Some(work) if work == DELETING && wanted.is_none() => waiting(work).into(),
            Some(work) => Plan { steps: Vec::from_iter(write.map(Step::foreseen)), outcome: waiting(work) },
            None => Plan { steps: Vec::from_iter(write), outcome: Outcome::Ready },
        };
        plan.steps.splice(..0, owned.record::<Deployment, Self, _>(view, |_| wanted.is_some()));
        self.cluster_state.admit(plan, if wanted.is_some() { NOT_WRITTEN } else { NOT_DELETED })
    }

    async fn apply(&mut self, action: Action, api: &Api) -> Result<Applied, Problem> {
        let (written, failed, work) = match action {
            Action::Create(new) => (api.create_search_nodes(&self.cluster, &new).await, NOT_WRITTEN, CREATING),
            Action::Update(new) => (api.update_search_nodes(&self.cluster, &new).await, NOT_WRITTEN, UPDATING),
            Action::Delete => (api.delete_search_nodes(&self.cluster).await, NOT_DELETED, DELETING),
        };
        written.because(failed)?;
        self.accepted = Some(work);
        Ok(Applied::Recorded)
    }

    fn check(view: &Decoded<Deployment>) -> Vec<Invalid> {
        check::nodes(view.spec, Self::wanted(view.spec).map_or(&[], Vec::as_slice))
    }

    fn remarks(&self, view: &Decoded<Deployment>) -> Vec<Notice> {
        let Some(present) = &self.present else { return Vec::new() };
        let Some(wanted) = hardware(view.spec) else {
            let name = present.regions().first().map(|it| format!("{} nodes of {}", it.node_count, it.instance_size));
            let kept = name.filter(|_| !self.owned(view).left_alone.is_empty());
            return Vec::from_iter(Owned::remark::<Deployment, Self>(kept));
        };
        let mut findings = Findings::of(view);
        update(view, &wanted, present, &mut findings);
        findings.left_alone.into_iter().map(Notice::left_alone).collect()
    }
}

impl Nodes {
    fn owned(&self, view: &Decoded<Deployment>) -> Owned {
        let claimed = earlier_specs(view).any(Self::is_set).then(|| KEY.to_owned());
        Owned::of::<Deployment, Self>(view, claimed, |_| self.present.is_some())
    }
}

fn hardware(spec: &DeploymentSpec) -> Option<Hardware> {
    let entry = Nodes::wanted(spec)?.first()?;
    Some(Hardware { instance_size: entry.instance_size.clone()?, node_count: entry.node_count? })
}

/// Atlas has one word for all work on the nodes, so the condition has to remember which was begun.
fn work_in_progress(view: &Decoded<Deployment>) -> Reason {
    let reported = view.conditions().into_iter().find(|it| it.type_ == CONDITION).map(|it| it.reason);
    [CREATING, DELETING].into_iter().find(|work| Some(work.name()) == reported).unwrap_or(UPDATING)
}

fn waiting(work: Reason) -> Outcome {
    let verb = [(CREATING, "creating"), (DELETING, "deleting")].into_iter().find(|(reason, _)| *reason == work);
    Outcome::waiting(work, format!("Atlas is {} the search nodes", verb.map_or("updating", |(_, verb)| verb)))
}

fn resource(view: &Decoded<Deployment>) -> String {
    format!("search nodes of Atlas cluster {}", cluster_name(view))
}

fn create(view: &Decoded<Deployment>, wanted: &Hardware) -> Step<Action> {
    Step::new(Verb::Create, resource(view), "the cluster has none")
        .changing(Change::between("", &Value::Null, &json!(wanted)))
        .repairing(Nodes::is_unedited(view))
        .by(Action::Create(wanted.clone()))
}

/// Atlas gets one size and count for all regions. Where a region has more than the spec, and no edit has lowered that,
/// its value stands in for the spec's.
fn update(
    view: &Decoded<Deployment>,
    wanted: &Hardware,
    present: &SearchNodes,
    findings: &mut Findings,
) -> Option<Step<Action>> {
    let earlier: Vec<_> = earlier_specs(view).filter_map(hardware).collect();
    let regions = present.regions();
    let rank = |nodes: &Hardware| size_number(&nodes.instance_size);
    let mut target = wanted.clone();

    let most = regions.iter().map(|it| it.node_count).max()?;
    if most > wanted.node_count {
        let is_edited = earlier.iter().any(|it| it.node_count > wanted.node_count);
        let loss = "fewer search nodes have to answer the same queries";
        target.node_count =
            findings.if_edited(is_edited, "searchNodes[0].nodeCount", most, wanted.node_count, loss).unwrap_or(most);
    }
    let largest = regions.iter().max_by_key(|it| rank(it))?;
    if rank(largest) > rank(wanted) {
        let is_edited = earlier.iter().any(|it| rank(it) > rank(wanted));
        let (field, loss) = ("searchNodes[0].instanceSize", "smaller search nodes have to hold the same indexes");
        let size = findings.if_edited(is_edited, field, &largest.instance_size, &wanted.instance_size, loss);
        target.instance_size = size.unwrap_or(&largest.instance_size).clone();
    }

    let has_count = |it: &Hardware| (wanted.node_count..=target.node_count).contains(&it.node_count);
    let is_kept_larger = |it: &Hardware| rank(it) > rank(wanted) && rank(it) <= rank(&target);
    let has_size = |it: &Hardware| it.instance_size == wanted.instance_size || is_kept_larger(it);
    let differing = regions.iter().find(|it| !has_count(it) || !has_size(it))?;
    let step = Step::new(Verb::Update, resource(view), "they differ from the spec")
        .changing(Change::between("", &json!(differing), &json!(target)))
        .losing_if(findings.loss())
        .repairing(Nodes::is_unedited(view));
    Some(step.by(Action::Update(target)))
}

fn delete(view: &Decoded<Deployment>) -> Step<Action> {
    Step::new(Verb::Delete, resource(view), "they were removed from the spec")
        .losing("search moves onto the database's own nodes, which must build the indexes and bear the queries")
        .by(Action::Delete)
}
