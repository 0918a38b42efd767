//! `hawser status`, and what `why` says of the same objects.

use crate::support::approval::{annotate, wait_held};
use crate::support::tenant::tenant_with;
use crate::support::*;

const PROJECT: &str = "AtlasProject";

fn project(name: &str, annotations: Value, mut spec: Value) -> Value {
    spec["name"] = json!(name);
    let metadata = json!({"name": name, "annotations": annotations});
    json!({"apiVersion": "atlas.mongodb.com/v1", "kind": PROJECT, "metadata": metadata, "spec": spec})
}

#[tokio::test]
async fn it_lists_the_worst_first_and_passes_only_when_all_is_ready() -> Result<()> {
    let t = hawser("atlas").atlas(Default::default()).start().await?;
    for object in [
        project("a-remark", json!({}), json!({"projectIpAccessList": [{"cidrBlock": "10.1.0.0/16"}]})),
        project("b-skipped", json!({"mongodb.com/atlas-reconciliation-policy": "skip"}), json!({})),
        project("c-flowdock", json!({}), json!({"integrations": [{"type": "FLOWDOCK"}]})),
        project("d-invalid", json!({}), json!({"projectIpAccessList": [{"cidrBlock": "every\nwhere"}]})),
        project("e-held", json!({"hawser.dev/require-approval": "all"}), json!({})),
    ] {
        t.apply_object(object).await?;
    }
    t.wait_ready(PROJECT, "a-remark").await?;
    t.patch(PROJECT, "a-remark", json!({"spec": {"projectIpAccessList": null}})).await?;
    t.wait_message(PROJECT, "a-remark", "Ready", "still admits").await?;
    t.wait_ready(PROJECT, "c-flowdock").await?;
    t.wait_condition(PROJECT, "d-invalid", "Stalled", "True").await?;
    let hold = wait_held(&t, PROJECT, "e-held").await?;

    // The test's environment names the Atlas family, which keeps other tests' cluster-wide objects out.
    let status = ["status", "-n", t.namespace()];
    let table = t.hawser.run(&status, "").await?;
    let rows = table.stdout.lines().filter(|line| line.starts_with(t.namespace()));
    let states: Vec<_> = rows.map(|row| row.split_whitespace().skip(2).take(2).collect::<Vec<_>>().join(" ")).collect();
    let expected = ["e-held held", "d-invalid failing", "c-flowdock incomplete", "b-skipped paused", "a-remark ready"];
    assert_eq!(states, expected, "{table:?}");
    assert_eq!(table.status.code(), Some(1));
    let counts = "5 objects: 1 held, 1 failing, 1 incomplete, 1 paused, 1 ready; 3 need a person.\n";
    for words in [hold.steps[0].as_str(), "not acted on: spec.integrations[0]", "still admits 10.1.0.0/16", counts] {
        assert!(table.stdout.contains(words), "{words} is not in {}", table.stdout);
    }

    let everywhere: Value = serde_json::from_str(&t.hawser.run(&["status", "-A", "-o", "json"], "").await?.stdout)?;
    let ours: Vec<_> =
        everywhere["objects"].as_array().into_iter().flatten().filter(|it| it["namespace"] == t.namespace()).collect();
    assert_eq!(ours[0]["awaitingApproval"]["digest"], hold.digest);
    assert_eq!(ours[2]["fieldsNotActedOn"], json!([{"path": "spec.integrations[0]", "accepted": false}]));
    assert_eq!(ours[3]["pausedBy"], "mongodb.com/atlas-reconciliation-policy");

    for (object, code, words) in [
        ("atlasproject/b-skipped", 1, "To resume, remove the annotation mongodb.com/atlas-reconciliation-policy."),
        (
            "atlasproject/c-flowdock",
            0,
            "sets spec.integrations[0], which hawser does not act on. Remove such a field, or",
        ),
    ] {
        let why = t.hawser.run(&["why", "-n", t.namespace(), object], "").await?;
        assert!(why.status.code() == Some(code) && why.stdout.contains(words), "{why:?}");
    }

    annotate(&t, PROJECT, "c-flowdock", "hawser.dev/accept-unserved", Some("spec.integrations[0]")).await?;
    for name in ["b-skipped", "d-invalid", "e-held"] {
        t.delete(PROJECT, name).await?;
        t.wait_gone(PROJECT, name).await?;
    }
    let well = t.hawser.run(&status, "").await?.success()?;
    assert!(
        well.contains("not acted on (accepted): spec.integrations[0]") && well.ends_with("2 objects: 2 ready.\n"),
        "{well}"
    );

    tenant_with(&t, &["{apiGroups: [atlas.mongodb.com], resources: [atlasprojects], verbs: [list]}"]).await?;
    let tenant = t.hawser.replica(&t.plane.user(&format!("{}-tenant", t.namespace()))?)?;
    let partial = tenant.run(&status, "").await?;
    assert_eq!(partial.status.code(), Some(2), "{partial:?}");
    for words in ["a-remark", "Not listed: AtlasDeployment.atlas.mongodb.com: you may not list it"] {
        assert!(partial.stdout.contains(words), "{partial:?}");
    }
    tenant.run(&[&status[..], &["--controllers=AtlasProject"]].concat(), "").await?.success().map(drop)
}
