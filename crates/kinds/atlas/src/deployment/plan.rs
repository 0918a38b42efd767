//! The order of a deployment's steps: the cluster, its backup schedule, its process arguments, its global writes.
//! Atlas takes one change at a time, only while the cluster is idle, and none while it is paused.

use hawser_engine::{Change, Effect, Notice, Shown, Step, Verb};
use jiff::SignedDuration;
use serde_json::Value;

use super::cluster::{self, Difference, cluster_history};
use super::update::{await_change, ignored_change, paths, set_paused, update};
use super::{
    Action, Deployment, Part, State, Target, backup, global_writes, memory, process_args, schedule_address, target,
    upgrade,
};
use crate::api::ClusterSpec;
use crate::client::clusters::{Activity, Cluster};
use crate::lifecycle::{Managed, Outcome, Plan, Reason, View, foreseen};

const RETENTION_NEEDS_GROWTH: &str = "Atlas keeps disk autoscaling on while the oplog has a least retention; set \
    processArgs.oplogMinRetentionHours to \"0\", or diskGB.enabled to true";
const PROTECTED_IN_ATLAS: &str = "the cluster has termination protection in Atlas; switch that off there to delete \
    the cluster, or annotate this object with mongodb.com/atlas-resource-policy=keep to keep it";

/// Atlas shows the old tier for a while after it has accepted an upgrade.
const UPGRADE_PATIENCE: SignedDuration = SignedDuration::from_hours(1);

pub fn plan(view: &View<Deployment>, state: &State) -> Plan<Action> {
    let Some(target) = Target::of(view.spec) else { return Outcome::Ready.into() };
    if let Some(accepted) = &state.accepted {
        return await_change(view, accepted);
    }
    let mut plan = plan_writes(view, &target, state);
    plan.steps.splice(..0, memory::record(view, &target, state));
    plan
}

fn plan_writes(view: &View<Deployment>, target: &Target, state: &State) -> Plan<Action> {
    let upgrade = view.memo.accepted.as_ref().filter(|accepted| accepted.upgrade);
    let is_upgrading = upgrade.is_some_and(|upgrade| view.now.duration_since(upgrade.at) < UPGRADE_PATIENCE);
    let Some(cluster) = &state.cluster else {
        return if is_upgrading { upgrading().into() } else { create(view, target, state) };
    };
    let is_same_tier = cluster.tier() == target.tier();
    let plan = if is_same_tier { converge(view, target, cluster, state) } else { upgrade::plan(view, target, cluster) };
    let outcome = match cluster.activity() {
        Activity::Creating => creating(),
        Activity::Deleting => Outcome::waiting(Reason::DeploymentUpdating, "Atlas is deleting the cluster"),
        Activity::Busy if upgrade.is_some() || (!is_same_tier && !plan.steps.is_empty()) => upgrading(),
        Activity::Busy => updating(),
        Activity::Idle if is_upgrading && !is_same_tier => upgrading(),
        Activity::Idle => match ignored_change(view, &plan) {
            Some(outcome) => outcome,
            None => return plan,
        },
    };
    Plan { steps: foreseen(plan.steps), outcome }
}

pub fn plan_deletion(state: &State) -> Plan<Action> {
    let Some(cluster) = &state.cluster else { return Outcome::Ready.into() };
    let delete = Step::new(Verb::Delete, resource(&cluster.name), "its object is being deleted");
    let delete =
        delete.losing("all the cluster's data is deleted, and its snapshots unless Atlas was told to keep them");
    let delete = delete.by(Action::Delete);
    if cluster.settings.termination_protection_enabled == Some(true) && cluster.activity() != Activity::Deleting {
        let outcome = Outcome::retry(Reason::DeploymentNotDeletedInAtlas, PROTECTED_IN_ATLAS);
        return Plan { steps: foreseen(vec![delete]), outcome };
    }
    Plan {
        steps: (cluster.activity() != Activity::Deleting).then_some(delete).into_iter().collect(),
        outcome: Outcome::waiting(Reason::DeploymentUpdating, "Atlas is deleting the cluster"),
    }
}

/// Whether the spec names another project than the latest one that was applied or tried.
pub fn has_changed_project(view: &View<Deployment>) -> bool {
    let project = |spec| Deployment::home(spec, view.namespace()).project_key();
    view.history.all().next_back().is_some_and(|latest| project(latest) != project(view.spec))
}

/// A refused creation leaves nothing behind, and so may be tried in another project.
pub fn has_cluster_elsewhere(view: &View<Deployment>) -> bool {
    let has_existed = view.history.applied.is_some() || view.status().state_name.is_some();
    has_existed && has_changed_project(view)
}

fn create(view: &View<Deployment>, target: &Target, state: &State) -> Plan<Action> {
    let name = target::cluster_name(view.spec).unwrap_or_default();
    if has_cluster_elsewhere(view) {
        let problem =
            format!("the project was changed to one without a cluster {name}, and hawser makes no second one");
        return Outcome::retry(Reason::DeploymentNotCreatedInAtlas, problem).into();
    }
    let body = cluster::creation_body(view, target);
    let mut step = Step::new(Verb::Create, resource(name), "the project has no cluster of that name");
    if view.history.applied.is_some() {
        let message = format!("{} is gone from Atlas, and is made again without its data", resource(name));
        step = step.announcing(Notice::warning("Recreated", message).for_plans());
    }
    let mut steps =
        vec![step.changing(Change::between("", &Value::Null, &body)).by(Action::Create(target.tier(), body.clone()))];
    if let (Target::Dedicated(spec), Ok(new)) = (target, serde_json::from_value::<Cluster>(body)) {
        let pause = (spec.paused == Some(true)).then(|| set_paused(view, true));
        let mut parts = plan_parts(view, spec, &new, state).steps;
        // Atlas's defaults for these can be read only once the cluster exists.
        for step in &mut parts {
            if matches!(step.effect, Effect::Act(Action::Update(Part::ProcessArgs | Part::BackupSchedule, ..))) {
                step.intent.reason = "unless the new cluster has these values by default".to_owned();
            }
        }
        steps.extend(foreseen(parts.into_iter().chain(pause).collect()));
    }
    Plan { steps, outcome: creating() }
}

fn converge(view: &View<Deployment>, target: &Target, cluster: &Cluster, state: &State) -> Plan<Action> {
    let mut difference = cluster::difference(view, target, cluster);
    let mut refused = difference.refused.take();
    let arguments = state.process_args.as_ref().map(|present| process_args::difference(view, present));
    // Atlas keeps disk autoscaling on for as long as the oplog has a least retention, so that must end first.
    let retention = state.process_args.as_ref().and_then(|present| present.oplog_min_retention_hours);
    let mut first = None;
    if difference.stops_disk_autoscaling && retention > Some(0.0) {
        match arguments.filter(|it| it.patch.get("oplogMinRetentionHours").is_some_and(|hours| *hours == 0.0)) {
            Some(arguments) => first = update(view, Part::ProcessArgs, arguments),
            None => (difference, refused) = (Difference::default(), Some(RETENTION_NEEDS_GROWTH.to_owned())),
        }
    }
    let mut plan = Plan {
        steps: first.into_iter().chain(update(view, Part::Cluster, difference)).collect(),
        outcome: refused.map_or(Outcome::Ready, |problem| Outcome::retry(Reason::DeploymentNotUpdatedInAtlas, problem)),
    };
    let Target::Dedicated(spec) = target else { return plan };
    // The parts may rely on a change to the cluster, so a refused one holds them back.
    if plan.outcome == Outcome::Ready {
        let mut parts = plan_parts(view, spec, cluster, state);
        parts.steps.retain(|step| !plan.steps.contains(step));
        plan.steps.extend(parts.steps);
        plan.outcome = parts.outcome;
    }

    let is_paused = cluster.settings.paused == Some(true);
    match (is_paused, cluster_history(view).owned(spec, |spec| spec.paused).unwrap_or(is_paused)) {
        (true, false) => plan.steps.insert(0, set_paused(view, false)),
        (false, true) if plan.outcome == Outcome::Ready => plan.steps.push(set_paused(view, true)),
        (true, true) if !plan.steps.is_empty() => {
            let problem =
                format!("the cluster is paused and takes no change to {}; set paused to false", paths(&plan.steps));
            return Plan {
                steps: foreseen(plan.steps),
                outcome: Outcome::retry(Reason::DeploymentNotUpdatedInAtlas, problem),
            };
        }
        _ => {}
    }
    if plan.outcome == Outcome::Ready && state.new_endpoints.have_yet_to_reach(cluster) {
        plan.outcome = Outcome::waiting(Reason::Settling, "waiting for a private connection string");
    }
    plan
}

/// A part that cannot be planned holds back those after it.
fn plan_parts(view: &View<Deployment>, spec: &ClusterSpec, cluster: &Cluster, state: &State) -> Plan<Action> {
    let is_new = state.cluster.is_none();
    let schedule = backup::difference(view, spec, cluster, state);
    let mut steps = match schedule {
        Ok(difference) => Vec::from_iter(update(view, Part::BackupSchedule, difference)),
        Err(problem) => return Outcome::retry(Reason::BackupScheduleNotApplied, problem).into(),
    };
    // With no project yet, the schedule has not been read.
    if is_new && state.backup.is_none() && schedule_address(view.spec, view.namespace()).is_some() {
        let changes = vec![Change::new("policies", Shown::Absent, Shown::NotYetKnown)];
        steps.extend(update(view, Part::BackupSchedule, Difference { changes, ..Difference::default() }));
    }
    let present = state.process_args.clone().or(is_new.then(Default::default));
    if let Some(present) = present {
        steps.extend(update(view, Part::ProcessArgs, process_args::difference(view, &present)));
    }
    let Some(present) = state.global_writes.clone().or(is_new.then(Default::default)) else {
        return Plan { steps, outcome: Outcome::Ready };
    };
    let global = global_writes::plan(view, spec, cluster, &present);
    steps.extend(global.steps);
    Plan { steps, outcome: global.outcome }
}

/// The differences from the spec that no step removes.
pub fn left_alone(view: &View<Deployment>, state: &State) -> Vec<String> {
    let (Some(target), Some(cluster)) = (Target::of(view.spec), &state.cluster) else { return Vec::new() };
    let mut remarks = cluster::difference(view, &target, cluster).findings.left_alone;
    let Target::Dedicated(spec) = target else { return remarks };
    let schedule = backup::difference(view, spec, cluster, state).ok();
    let arguments = state.process_args.as_ref().map(|present| process_args::difference(view, present));
    remarks.extend(schedule.into_iter().chain(arguments).flat_map(|difference| difference.findings.left_alone));
    remarks.extend(state.global_writes.iter().flat_map(|present| global_writes::left_alone(spec, present)));
    remarks
}

pub fn resource(name: &str) -> String {
    format!("Atlas cluster {name}")
}

fn creating() -> Outcome {
    Outcome::waiting(Reason::DeploymentCreating, "Atlas is creating the cluster")
}

pub fn updating() -> Outcome {
    Outcome::waiting(Reason::DeploymentUpdating, "Atlas is updating the cluster")
}

pub fn upgrading() -> Outcome {
    Outcome::waiting(Reason::DedicatedMigrationProgressing, "Atlas is upgrading the cluster")
}
