//! Updates, and the receipts by which hawser notices one that Atlas accepts and does not make.

use std::time::Duration;

use hawser_engine::{Backoff, Change, Effect, Shown, Step, Verb};
use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::cluster::Difference;
use super::plan::{resource, updating, upgrading};
use super::{Action, Deployment, Part, target};
use crate::lifecycle::{Accepted, Memo, Outcome, Plan, Reason, View};

/// A change that Atlas accepted and did not make is sent again after these waits.
const RESENDS: Backoff = Backoff { first: Duration::from_mins(1), longest: Duration::from_mins(256) };

pub fn set_paused(view: &View<Deployment>, paused: bool) -> Step<Action> {
    let change = Change::new("paused", Shown::of(!paused), Shown::of(paused));
    let outage = paused.then(|| "the cluster stops serving, and takes no snapshots, until it is resumed".to_owned());
    send(view, Part::Cluster, json!({"paused": paused}), vec![change]).losing_if(outage)
}

pub fn update(view: &View<Deployment>, part: Part, difference: Difference) -> Option<Step<Action>> {
    let Difference { patch, changes, findings, .. } = difference;
    (!changes.is_empty()).then(|| send(view, part, patch.into(), changes).losing_if(findings.loss()))
}

fn send(view: &View<Deployment>, part: Part, body: Value, changes: Vec<Change>) -> Step<Action> {
    let cluster = resource(target::cluster_name(view.spec).unwrap_or_default());
    let (resource, why) = match part {
        Part::Cluster => (cluster, "it differs from the spec"),
        Part::Tier => (cluster, "it is to become a dedicated cluster"),
        Part::BackupSchedule => (format!("backup schedule of {cluster}"), "it differs from the AtlasBackupSchedule"),
        Part::ProcessArgs => (format!("process arguments of {cluster}"), "they differ from the spec"),
    };
    let digest = hex::encode(&Sha256::digest(json!([view.metadata().generation, resource, changes]).to_string())[..8]);
    let before = view.memo.accepted.as_ref().filter(|before| before.digest == digest);
    let times = before.map_or(1, |before| before.times.saturating_add(1));
    let at = Timestamp::from_second(view.now.as_second()).unwrap_or(view.now);
    let disk = view.spec.deployment_spec.as_ref().and_then(|spec| spec.disk_size_gb);
    let disk = body.get("replicationSpecs").map_or(view.memo.accepted.as_ref().and_then(|last| last.disk), |_| disk);
    let receipt = Accepted { digest, at, times, upgrade: part == Part::Tier, disk };
    let step = Step::new(Verb::Update, resource, why).changing(changes).by(Action::Update(part, body, receipt));
    step.repairing(view.is_unedited() && part != Part::BackupSchedule)
}

pub fn await_change(view: &View<Deployment>, accepted: &Accepted) -> Plan<Action> {
    let edit = Memo { accepted: Some(accepted.clone()), ..view.memo.clone() }.edit().needed_on(view.metadata());
    Plan {
        steps: Vec::from_iter(edit.map(|edit| Step::edit_metadata(edit, "Atlas accepted the change"))),
        outcome: if accepted.upgrade { upgrading() } else { updating() },
    }
}

/// Sending the same change again and again would keep a cluster updating for ever.
pub fn ignored_change(view: &View<Deployment>, plan: &Plan<Action>) -> Option<Outcome> {
    let Effect::Act(Action::Update(_, _, next)) = &plan.steps.first()?.effect else { return None };
    let last = view.memo.accepted.as_ref().filter(|last| last.digest == next.digest)?;
    if last.upgrade {
        let problem = "Atlas accepted the upgrade and did not make it; edit the spec to try again";
        return Some(Outcome::retry(Reason::DedicatedMigrationFailed, problem));
    }
    let wait = SignedDuration::try_from(RESENDS.after(last.times)).unwrap_or(SignedDuration::MAX);
    let problem = format!("Atlas accepted a change to {} and did not make it", paths(&plan.steps[..1]));
    (view.now.duration_since(last.at) < wait).then(|| Outcome::retry(Reason::DeploymentNotUpdatedInAtlas, problem))
}

pub fn paths(steps: &[Step<Action>]) -> String {
    let paths = steps.iter().flat_map(|step| match &step.intent.changes[..] {
        [] => vec![step.intent.resource.as_str()],
        changes => changes.iter().map(|change| change.path.as_str()).collect(),
    });
    paths.collect::<Vec<_>>().join(", ")
}
