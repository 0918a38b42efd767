mod safety;

use hawser_engine::Verb;
use hawser_test_kit::{pass, settle};
use serde_json::{Value, json};
use simulated_atlas::Fault;

use crate::lifecycle::{Decoded, Outcome};
use crate::passes::Simulated;
use crate::project::Project;

type Scene = Simulated<Project>;

fn email(address: &str) -> Value {
    json!({"typeName": "EMAIL", "emailAddress": address})
}

fn pager(secret: &str) -> Value {
    json!({"typeName": "PAGER_DUTY", "serviceKeyRef": {"name": secret}, "intervalMin": 5, "smsEnabled": true})
}

fn alert(event: &str, notifications: &[Value]) -> Value {
    json!({"eventTypeName": event, "enabled": true, "notifications": notifications})
}

fn connections(limit: &str) -> Value {
    let mut alert = alert("OUTSIDE_METRIC_THRESHOLD", &[email("ops@example.com")]);
    alert["metricThreshold"] = json!({"metricName": "CONNECTIONS", "operator": "GREATER_THAN", "threshold": limit});
    alert["threshold"] = json!({});
    alert
}

/// A project without alerts, whose spec lists these.
async fn listing(alerts: &[Value]) -> Scene {
    let mut scene = Scene::project(json!({"alertConfigurationSyncEnabled": true, "alertConfigurations": alerts})).await;
    for id in ids(&scene) {
        scene.api.delete_alert(&id).await.unwrap();
    }
    for name in ["one", "two"] {
        scene.around.insert_secret(name, &[("ServiceKey", &format!("hush-{name}"))]);
    }
    scene
}

fn relist(scene: &mut Scene, alerts: &[Value]) {
    scene.edit(json!({"alertConfigurations": alerts}));
}

/// The writes that make the project ready, each with `!` if it is marked as destructive.
async fn writes(scene: &mut Scene) -> Vec<String> {
    let played = settle(scene).await;
    assert_eq!(played.outcome, Outcome::Ready);
    let shown = format!("{:?} {:?}", played.steps, scene.test_object.object::<Project>());
    assert!(!shown.contains("hush"), "{shown}");
    assert!(!format!("{:?}", scene.atlas.writes()).contains("****"), "a masked value was sent back");
    played.writes().map(|step| format!("{step}{}", if step.is_destructive() { "!" } else { "" })).collect()
}

/// In the order in which the alerts were made.
fn ids(scene: &Scene) -> Vec<String> {
    let list = scene.atlas.get(&format!("groups/{}/alertConfigs", scene.api.project_id())).unwrap();
    list["results"].as_array().unwrap().iter().map(|alert| alert["id"].as_str().unwrap().to_owned()).collect()
}

/// One field of each alert in Atlas, secrets included.
fn stored(scene: &Scene, pointer: &str) -> Value {
    let whole = |id: String| scene.atlas.unmasked(scene.api.project_id(), &format!("alertConfigs/{id}")).unwrap();
    ids(scene).into_iter().map(|id| json!(whole(id).pointer(pointer))).collect()
}

fn add_by_hand(scene: &Scene, alert: Value) {
    scene.atlas.post(&format!("groups/{}/alertConfigs", scene.api.project_id()), alert).unwrap();
}

#[tokio::test]
async fn alerts_are_created_edited_in_place_and_removed() {
    let mut oplog = alert("REPLICATION_OPLOG_WINDOW_RUNNING_OUT", &[pager("one")]);
    oplog["threshold"] = json!({"operator": "LESS_THAN", "threshold": "1", "units": "HOURS"});
    oplog["matchers"] = json!([{"fieldName": "CLUSTER_NAME", "operator": "EQUALS", "value": "main"}]);
    let mut scene = listing(&[connections("80.0"), oplog.clone()]).await;
    assert_eq!(writes(&mut scene).await.len(), 2);
    let made = ids(&scene);
    let status = scene.test_object.viewed(|view: &Decoded<Project>| view.status().alert_configurations);
    assert_eq!(Vec::from_iter(status.into_iter().filter_map(|it| it.id)), made);

    relist(&mut scene, &[oplog.clone(), connections("90.5")]);
    assert_eq!(writes(&mut scene).await, ["update alert OUTSIDE_METRIC_THRESHOLD CONNECTIONS"]);
    assert_eq!((stored(&scene, "/metricThreshold/threshold"), ids(&scene)), (json!([90.5, null]), made));

    relist(&mut scene, &[oplog]);
    add_by_hand(&scene, alert("NO_PRIMARY", &[email("other@example.com")]));
    assert_eq!(
        crate::api::sorted(&writes(&mut scene).await),
        ["delete alert NO_PRIMARY!", "delete alert OUTSIDE_METRIC_THRESHOLD CONNECTIONS!"]
    );
}

#[tokio::test]
async fn a_changed_secret_causes_one_update_of_the_alerts_that_use_it() {
    let mut scene = listing(&[alert("NO_PRIMARY", &[pager("one")]), alert("NO_PRIMARY", &[pager("two")])]).await;
    writes(&mut scene).await;
    scene.around.insert_secret("two", &[("ServiceKey", "hush-new")]);
    assert_eq!(writes(&mut scene).await, ["update alert NO_PRIMARY"]);
    assert_eq!(stored(&scene, "/notifications/0/serviceKey"), json!(["hush-one", "hush-new"]));
}

#[tokio::test]
async fn alerts_that_differ_only_in_a_secret_keep_their_entries() {
    let [one, two] = ["one", "two"].map(|secret| alert("NO_PRIMARY", &[pager(secret)]));
    let mut scene = listing(&[one.clone(), two.clone()]).await;
    writes(&mut scene).await;
    scene.api.delete_alert(&ids(&scene)[0]).await.unwrap();
    assert_eq!(writes(&mut scene).await, ["create alert NO_PRIMARY"]);
    assert_eq!(stored(&scene, "/notifications/0/serviceKey"), json!(["hush-two", "hush-one"]));

    relist(&mut scene, &[two, one.clone()]);
    assert_eq!(writes(&mut scene).await, [""; 0]);
    relist(&mut scene, &[one]);
    assert_eq!(writes(&mut scene).await, ["delete alert NO_PRIMARY!"]);
    assert_eq!(stored(&scene, "/notifications/0/serviceKey"), json!(["hush-one"]));
}

#[tokio::test]
async fn no_alert_is_made_twice_when_every_reply_is_lost() {
    let alerts = [alert("NO_PRIMARY", &[pager("one")]), alert("NO_PRIMARY", &[pager("two")]), connections("80")];
    let mut scene = listing(&alerts).await;
    scene.atlas.inject(Fault::lost_reply().method("POST").always());
    let mut creates = 0;
    for _ in 0..5 {
        creates += pass(&mut scene).await.writes().filter(|step| step.verb == Verb::Create).count();
    }
    assert_eq!((creates, writes(&mut scene).await.len()), (3, 0));
    assert_eq!(stored(&scene, "/notifications/0/serviceKey"), json!(["hush-one", "hush-two", null]));
}

#[tokio::test]
async fn a_refused_alert_holds_up_every_removal_and_no_other_alert() {
    let mut scene = listing(&[alert("HOST_DOWN", &[json!({"typeName": "EMAIL"})]), connections("80")]).await;
    add_by_hand(&scene, alert("NO_PRIMARY", &[email("other@example.com")]));
    let message = pass(&mut scene).await.outcome.into_problem().unwrap().message;
    assert!(message.starts_with("alert HOST_DOWN: Atlas answered 400"), "{message}");
    assert_eq!(stored(&scene, "/eventTypeName"), json!(["NO_PRIMARY", "OUTSIDE_METRIC_THRESHOLD"]));
    let status = scene.test_object.viewed(|view: &Decoded<Project>| view.status().alert_configurations);
    assert!(status[0].error_message.is_some() && status[1].id.is_some(), "{status:?}");
}

#[tokio::test]
async fn a_project_that_the_go_operator_left_ready_causes_no_write() {
    let mut written_back = pager("one");
    written_back["apiTokenRef"] = json!({"name": "", "namespace": ""});
    let mut scene = listing(&[alert("NO_PRIMARY", &[written_back, email("ops@example.com")])]).await;
    let with_key = json!({"typeName": "PAGER_DUTY", "serviceKey": "hush-one"});
    add_by_hand(&scene, alert("NO_PRIMARY", &[email("ops@example.com"), with_key]));
    let status = json!({
        "observedGeneration": 1,
        "conditions": [{"type": "Ready", "status": "True"}],
        "alertConfigurations": [{"id": "1", "threshold": {"threshold": "0"}, "notifications": [{"serviceKey": "**e"}]}],
    });
    scene.test_object = scene.test_object.clone().applied().with(json!({"status": status}));
    assert_eq!(writes(&mut scene).await, [""; 0]);
}

#[tokio::test]
async fn alerts_that_differ_only_in_a_key_are_taken_over_by_the_entries_with_those_keys() {
    let names = ["ant", "bee", "cat", "dog", "eel"];
    let mut scene = listing(&names.map(|name| alert("NO_PRIMARY", &[pager(name)]))).await;
    for name in names.iter().rev() {
        let key = format!("hush-{name}");
        scene.around.insert_secret(name, &[("ServiceKey", &key)]);
        add_by_hand(&scene, alert("NO_PRIMARY", &[json!({"typeName": "PAGER_DUTY", "serviceKey": key})]));
    }
    let before = stored(&scene, "/notifications/0/serviceKey");
    writes(&mut scene).await;
    assert_eq!(stored(&scene, "/notifications/0/serviceKey"), before);
}

#[tokio::test]
async fn each_entry_finds_its_own_among_many_alerts_for_one_event() {
    let of_team = |team: usize| alert("NO_PRIMARY", &[email(&format!("team-{team}@example.com"))]);
    let mut scene = listing(&Vec::from_iter((0..100).map(of_team))).await;
    (0..100).rev().for_each(|team| add_by_hand(&scene, of_team(team)));
    assert_eq!(writes(&mut scene).await, [""; 0]);
}

#[tokio::test]
async fn faults_are_named_by_their_paths() {
    let mut fraction = alert("HOST_DOWN", &[json!({})]);
    fraction["threshold"] = json!({"threshold": "1.5"});
    let mut scene = listing(&[connections("80"), connections("80.0"), connections("NaN"), fraction, json!({})]).await;
    let message = pass(&mut scene).await.outcome.into_problem().unwrap().message;
    assert_eq!(
        Vec::from_iter(message.split("; ").map(|it| it.trim_start_matches("spec.alertConfigurations"))),
        [
            "[1]: is the same as spec.alertConfigurations[0]",
            "[2].metricThreshold.threshold: must be a number, in quotes",
            "[3].threshold.threshold: must be a whole number, in quotes",
            "[3].notifications[0].typeName: this field is required",
            "[4].eventTypeName: this field is required",
        ]
    );
}
