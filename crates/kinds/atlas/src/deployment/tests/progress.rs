//! The order of steps, waiting, lost replies, and changes that Atlas does not make.

use hawser_engine::Effect;

use super::backups::{daily, nightly};
use super::*;
use crate::deployment::{Action, Deployment, State, plan};
use crate::lifecycle::{Managed, Part};

fn with_everything() -> Value {
    let cluster = json!({
        "backupEnabled": true, "paused": true, "customZoneMapping": [{"location": "DE", "zone": "EU"}],
        "managedNamespaces": [{"db": "shop", "collection": "orders", "customShardKey": "customer"}],
    });
    merged(with(global(), cluster), json!({"backupRef": {"name": "nightly"}, "processArgs": {"noTableScan": true}}))
}

#[tokio::test]
async fn the_steps_are_foreseen_before_the_project_exists_and_then_taken_in_order() {
    let foreseen = plan::plan(&Case::new(with_everything()).view(), &State::default()).steps;
    let foreseen: Vec<_> = foreseen.iter().map(|step| step.intent.to_string()).collect();
    let expected = [
        "create Atlas cluster main",
        "update backup schedule of Atlas cluster main",
        "update process arguments of Atlas cluster main",
        "update zone mappings",
        "create managed namespace shop.orders",
        "update Atlas cluster main",
    ];
    assert_eq!(foreseen, expected);

    let mut rig = Rig::new().await;
    rig.backup = nightly(json!({}), &[daily(7)]);
    rig.apply(with_everything()).await;
    assert_eq!(rig.taken.iter().map(ToString::to_string).collect::<Vec<_>>(), expected);
}

#[tokio::test]
async fn nothing_is_written_unless_the_cluster_is_idle() {
    let mut rig = Rig::running(replica_set()).await;
    rig.set(merged(with(replica_set(), json!({"backupEnabled": true})), json!({"processArgs": {"noTableScan": true}})));
    for state in ["CREATING", "UPDATING", "REPAIRING", "DELETING", "NOVEL"] {
        rig.atlas.set_cluster_state(rig.project(), "main", Some(state)).unwrap();
        let reason = if state == "CREATING" { Reason::DeploymentCreating } else { Reason::DeploymentUpdating };
        // A state that the API description lacks cannot pass through the simulator.
        let plan = rig.case.plan_for(rig.cluster());
        assert!(matches!(&plan.outcome, Outcome::Waiting(cause) if cause.reason == reason), "{state}");
        assert_eq!(plan.steps[0].effect, Effect::Foreseen);
    }
    rig.atlas.set_cluster_state(rig.project(), "main", None).unwrap();
    for writes in [1, 2] {
        for _ in 0..2 {
            assert_held(&rig.pass().await, Reason::DeploymentUpdating, "updating");
            assert_eq!((rig.writes().len(), rig.cluster()["stateName"].take()), (writes, json!("UPDATING")));
        }
        rig.atlas.advance().await;
    }
    assert_eq!(rig.pass().await, Outcome::Ready);
}

#[tokio::test]
async fn the_status_is_the_clusters() {
    let rig = Rig::running(replica_set()).await;
    let (cluster, status) = (rig.cluster(), json!(rig.status()));
    let expected = json!({
        "stateName": "IDLE", "mongoDBVersion": cluster["mongoDBVersion"], "connectionStrings": cluster["connectionStrings"],
        "replicaSets": [{"id": cluster["replicationSpecs"][0]["id"], "zoneName": "Zone 1"}],
    });
    assert_eq!(status, expected);
}

#[test]
fn private_addresses_reach_the_status() {
    let route = json!({
        "connectionString": "mongodb://pl", "srvConnectionString": "mongodb+srv://pl", "type": "MONGOS",
        "srvShardOptimizedConnectionString": "mongodb+srv://pl-lb", "endpoints": [{"endpointId": "vpce-1"}],
    });
    let strings = json!({"private": "mongodb://pri", "privateSrv": "mongodb+srv://pri", "privateEndpoint": [route]});
    let cluster = from(json!({"name": "main", "stateName": "IDLE", "connectionStrings": strings}));
    let state = State { cluster: Some(cluster), ..State::default() };
    let status = Deployment::status(&Case::new(replica_set()).view(), &state, &Outcome::Ready);
    assert_eq!(json!(status.connection_strings), strings);
}

#[tokio::test]
async fn no_lost_reply_repeats_a_write() {
    let mut rig = Rig::new().await;
    rig.backup = nightly(json!({}), &[daily(7)]);
    for method in ["POST", "PATCH"] {
        rig.atlas.inject(Fault::lost_reply().method(method).always());
    }
    let mut outcome = rig.attempt(with_everything()).await;
    for _ in 0..6 {
        assert!(matches!(outcome, Outcome::Retry(_)), "{outcome:?}");
        outcome = rig.settle().await;
    }
    assert_eq!((outcome, rig.writes().len()), (Outcome::Ready, 6));
}

#[tokio::test]
async fn a_cluster_that_appears_meanwhile_is_adopted_and_a_mere_clash_is_reported() {
    let mut rig = Rig::new().await;
    rig.atlas.inject(Fault::error(400, "DUPLICATE_CLUSTER_NAME").method("POST"));
    assert_held(&rig.attempt(replica_set()).await, Reason::DeploymentNotCreatedInAtlas, "DUPLICATE_CLUSTER_NAME");

    let mut state = rig.observe().await.unwrap();
    let Effect::Act(create @ Action::Create(..)) = plan::plan(&rig.case.view(), &state).steps.remove(0).effect else {
        panic!("no creation is planned");
    };
    rig.atlas.seed_cluster(rig.project(), "main", "M10").unwrap();
    assert_eq!(state.apply(create, &rig.api).await, Ok(hawser_engine::Applied::Conflicted));
    assert_eq!(rig.apply(replica_set()).await, []);
}

#[tokio::test]
async fn a_change_that_atlas_accepts_and_does_not_make_is_sent_ever_more_rarely() {
    let mut rig = Rig::running(replica_set()).await;
    rig.atlas.inject(Fault::bare(200).method("PATCH").always());
    rig.set(merged(replica_set(), json!({"processArgs": {"noTableScan": true}})));
    let mut sent = Vec::new();
    for _ in 0..8 {
        assert_held(&rig.settle().await, Reason::DeploymentNotUpdatedInAtlas, "a change to noTableScan");
        sent.push(rig.writes().len());
        rig.wait_minutes(1);
    }
    assert_eq!(sent, [1, 2, 2, 3, 3, 3, 3, 4]);
}

/// A stored digest must still match after hawser is upgraded, or the change would be sent again at once.
#[tokio::test]
async fn the_digest_of_an_accepted_change_is_stable() {
    let mut rig = Rig::running(replica_set()).await;
    rig.set(merged(replica_set(), json!({"processArgs": {"noTableScan": true}})));
    rig.pass().await;
    assert_eq!(rig.case.view().memo.accepted.unwrap().digest, "28aef50df1536e20");
}

#[tokio::test]
async fn a_spec_that_never_became_ready_is_undone_too() {
    let mut rig = Rig::running(sharded(1)).await;
    rig.set(with(sharded(2), json!({"tags": pairs(&[("a", "1")])})));
    rig.pass().await;
    rig.apply(sharded(1)).await;
    assert_eq!((rig.tiers().len(), rig.cluster()["tags"].take()), (1, json!([])));
}

#[tokio::test]
async fn what_an_unfinished_spec_added_is_undone_after_many_more() {
    let mut rig = Rig::running(replica_set()).await;
    rig.set(with(replica_set(), json!({"tags": pairs(&[("a", "1")])})));
    rig.pass().await;
    rig.atlas.advance().await;
    rig.atlas.inject(Fault::error(400, "INVALID_ATTRIBUTE").method("PATCH").always());
    for gigabytes in 20..40 {
        assert_ne!(rig.attempt(with(replica_set(), json!({"diskSizeGB": gigabytes}))).await, Outcome::Ready);
    }
    rig.atlas.clear_faults();
    assert_eq!(rig.apply(replica_set()).await, [patch(json!({"tags": []}))]);
}

#[test]
fn the_deletion_of_a_cluster_that_is_still_being_made_has_the_key_of_its_create() {
    use hawser_engine::Verb;

    use crate::lifecycle::fixture::keys;

    let creation = plan::plan(&Case::new(replica_set()).view(), &Default::default());
    let cluster = Some(from(json!({"name": "main", "stateName": "CREATING"})));
    let deletion = plan::plan_deletion(&crate::deployment::State { cluster, ..Default::default() });
    assert_eq!(deletion.steps[0].effect, Effect::Act(Action::Delete));
    assert_eq!(keys(&creation, Verb::Create), keys(&deletion, Verb::Delete));
}
