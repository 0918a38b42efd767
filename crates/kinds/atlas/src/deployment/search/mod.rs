//! A cluster's search nodes and search indexes. Each is a part of its own, which comes after the cluster's other work.

mod check;
mod config;
mod definition;
mod fields;
mod index;
mod indexes;
mod nodes;
#[cfg(test)]
mod tests;

pub use definition::Definition;
pub use fields::{FieldAction, Fields};
use hawser_engine::{Phase, Shown, Step};
use indexes::Indexes;
use nodes::Nodes;

use super::{Action, Comparison, Deployment};
use crate::api::DeploymentSpec;
use crate::client::Api;
use crate::client::clusters::{Activity, Cluster, Tier};
use crate::lifecycle::{Decoded, Managed, Outcome, Plan, Problem, Reason, Surroundings};
use crate::parts::field::Field;
use crate::parts::independent::{self, Independent, Parts};

/// Whether the cluster takes a change to its search.
#[derive(Clone, Copy, Default, PartialEq)]
enum ClusterState {
    Idle,
    /// It has yet to be made or resumed, or Atlas is at work on it.
    #[default]
    Busy,
    /// It is paused, and is to stay so.
    Paused,
}

impl ClusterState {
    fn of(view: &Decoded<Deployment>, cluster: &Cluster) -> Self {
        let Some(spec) = &view.spec.deployment_spec else { return Self::Busy };
        let is_to_run = Comparison::new(view, spec, cluster).history.owned(&spec, |spec| spec.paused) == Some(false);
        match (cluster.activity(), cluster.settings.paused == Some(true)) {
            (Activity::Idle, false) => Self::Idle,
            (Activity::Idle, true) if !is_to_run => Self::Paused,
            _ => Self::Busy,
        }
    }

    /// Only shows the writes of a part's plan, unless the cluster takes them. `refused` is the part's reason for that.
    fn admit<A>(self, plan: Plan<A>, refused: Reason) -> Plan<A> {
        let first_write = plan.steps.iter().map(|step| &step.intent).find(|intent| intent.is_change());
        let outcome = match (self, first_write) {
            (Self::Idle, _) | (_, None) => return plan,
            (Self::Busy, _) => plan.outcome,
            (Self::Paused, Some(write)) => {
                Outcome::retry(refused, format!("cannot {write} while the cluster is paused; set paused to false"))
            }
        };
        let steps = plan.steps.into_iter().map(|step| if step.intent.is_change() { step.foreseen() } else { step });
        Plan { steps: steps.collect(), outcome }
    }
}

/// Reads the parts that are in use. A busy cluster is read too, so that their conditions stay as they are meanwhile.
pub async fn observe(
    view: &Decoded<'_, Deployment>,
    api: &Api,
    cluster: Option<&Cluster>,
    around: &Surroundings,
) -> Fields {
    let cluster = cluster.filter(|it| matches!(it.activity(), Activity::Idle | Activity::Busy));
    let can_have_nodes = cluster.is_some_and(|it| it.tier() == Tier::Dedicated) && !api.is_government();
    let mut nodes: Independent<Nodes> = independent::observe(view, can_have_nodes.then_some(api), around).await;
    if api.is_government() && Nodes::is_set(view.spec) {
        nodes.failure = Some(Problem::stuck(Reason::AtlasGovUnsupported, "Atlas for Government has no search nodes"));
    }
    let mut indexes: Independent<Indexes> = independent::observe(view, cluster.map(|_| api), around).await;
    if let Some(failure) = &mut indexes.failure
        && check::repeated_name(Indexes::listed(view.spec)).is_some()
    {
        failure.reason = indexes::NAMES_NOT_UNIQUE;
    }
    let mut fields = Fields { nodes, indexes };
    fields.set_cluster_state(cluster.map(|cluster| ClusterState::of(view, cluster)).unwrap_or_default());
    fields
}

impl Fields {
    /// Holds back the parts' writes for the rest of a pass in which the cluster has been changed.
    pub fn await_cluster(&mut self) {
        self.set_cluster_state(ClusterState::Busy);
    }

    fn set_cluster_state(&mut self, state: ClusterState) {
        self.nodes.part.cluster_state = state;
        self.indexes.part.cluster_state = state;
    }

    pub fn parts<'a>(&self, view: &'a Decoded<Deployment>) -> Parts<'a, Deployment> {
        let mut parts = Parts::of(view, Phase::Live);
        self.add_to(&mut parts, Action::Search);
        parts
    }

    /// Adds the parts' steps to the plan for the cluster, in such a way that their troubles hold up nothing of it.
    pub fn plan_after(&self, view: &Decoded<Deployment>, mut of_cluster: Plan<Action>) -> Plan<Action> {
        if !Self::any_in_use(view) {
            return of_cluster;
        }
        let parts = self.parts(view);
        // A paused cluster takes no change, so the pause waits for the parts.
        if parts.are_at_work() {
            let pause = of_cluster.steps.pop_if(|step| is_pausing(step));
            of_cluster.steps.extend(pause.map(Step::foreseen));
        }
        let has_writes = of_cluster.steps.iter().any(|step| step.intent.is_change());
        if !has_writes {
            // The cluster's bookkeeping would otherwise wait for the approval of a part's write.
            of_cluster.steps.iter_mut().for_each(|step| step.intent.prepares_next_write = false);
        }
        let mut plan = parts.plan(of_cluster);
        plan.steps.sort_by_key(|step| is_pausing(step) && !step.can_be_taken());
        plan
    }
}

fn is_pausing(step: &Step<Action>) -> bool {
    matches!(&step.intent.changes[..], [change] if change.path == "paused" && change.to == Shown::of(true))
}

/// The earlier specs that named the present project. What another project's had gives no rights in this one.
fn earlier_specs<'a>(view: &'a Decoded<Deployment>) -> impl Iterator<Item = &'a DeploymentSpec> {
    let (project, namespace) = (view.project_refs().project_key(), view.namespace());
    view.history.all().filter(move |spec| Deployment::project_refs(spec, namespace).project_key() == project)
}

fn cluster_name(view: &Decoded<Deployment>) -> String {
    super::cluster_name(view.spec).unwrap_or_default().to_owned()
}
