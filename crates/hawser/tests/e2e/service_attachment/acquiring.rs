use simulated_google::ConnectionPreference;

use super::references::{install_referent_kinds, linking, refer};
use super::scene::*;

#[tokio::test]
async fn an_existing_attachment_is_acquired_and_patched_only_if_it_differs() -> Result<()> {
    let t = calm().await?;
    t.google().add_project(t.project(), 100);
    t.seed("same", |_| {})?;
    t.seed("stale", |settings| settings.description = Some("old".into()))?;
    let by_number = json!({
        "projectRef": {"external": "projects/100"}, "location": t.beta_region(), "resourceID": "same",
        "targetServiceRef": {"external": "same-ilb"}, "natSubnets": [{"external": "same-nat"}],
    });
    t.declare("by.number", spec(by_number)).await?;
    t.declare("stale", spec(json!({"description": "new"}))).await?;

    let acquired = t.wait_ready(KIND, "by.number").await?;
    t.wait_ready(KIND, "stale").await?;
    assert_eq!(acquired["metadata"]["finalizers"], json!(FINALIZERS));
    assert_eq!(t.change("by.number", json!({"description": ""})).await?["status"]["id"], t.live("same")?.id);
    assert_eq!(t.writes(), [(Call::Patch, 200)]);
    assert_eq!(t.patches(), [json!({"description": "new"})]);
    Ok(())
}

#[tokio::test]
async fn a_namesake_that_publishes_another_service_is_neither_acquired_nor_deleted() -> Result<()> {
    let t = calm().await?;
    t.seed("a", |_| {})?;
    t.declare("a", spec(json!({"targetServiceRef": {"external": "another-ilb"}}))).await?;
    let refused = t.wait_told("a", "UpdateFailed", "[targetServiceRef]").await?;
    assert_eq!(refused["status"]["selfLink"], Value::Null);
    t.remove("a").await?;
    assert_eq!(t.writes(), []);
    Ok(())
}

#[tokio::test]
async fn an_attachment_that_appears_just_before_the_insert_is_acquired() -> Result<()> {
    let t = calm().await?;
    t.seed("a", |_| {})?;
    t.google().inject(Matching::call(Call::Get), Fault::http(404, "notFound", "The resource was not found"));
    t.declare("a", json!({})).await?;
    assert_eq!(memo(&t.wait_ready(KIND, "a").await?)["write"], Value::Null);
    assert_eq!(t.writes(), [(Call::Insert, 409)]);
    Ok(())
}

#[tokio::test]
async fn deleting_the_loser_of_a_race_for_a_name_keeps_the_winners_attachment() -> Result<()> {
    let t = calm().await?;
    install_referent_kinds(&t).await?;
    refer(&t, "ComputeForwardingRule", "other", linking(&t.network_for("loser").target_service)).await?;
    t.google().hold_operations();
    t.declare("winner", json!({})).await?;
    t.wait_operation().await?;
    t.declare("loser", spec(json!({"resourceID": "winner", "targetServiceRef": {"name": "other"}}))).await?;
    t.wait_told("loser", "Conflict", "belongs to ComputeServiceAttachment $NS/winner").await?;
    t.google().release_operations();
    t.wait_ready(KIND, "winner").await?;

    let refused = t.get(KIND, "loser").await?;
    assert_eq!(refused["status"]["selfLink"], Value::Null);
    t.remove("loser").await?;
    assert_eq!(t.writes(), [(Call::Insert, 200)]);
    t.live("winner").map(drop)
}

#[tokio::test]
async fn what_config_connector_left_in_sync_costs_only_reads() -> Result<()> {
    take_over(&Scene::of(setup().resync("200ms").stopped()).await?).await
}

/// Stores an object as Config Connector leaves it, starts hawser, and checks that only the rounded id changes.
pub async fn take_over(t: &Scene) -> Result<()> {
    t.google().configure(|options| options.beta_links = true);
    let second_subnet = t.google().add_subnetwork(t.project(), REGION, "spare");
    t.seed("kept", |settings| {
        settings.nat_subnets.push(second_subnet.clone());
        settings.connection_preference = ConnectionPreference::AcceptManual;
        settings.consumer_accept_lists = vec![AcceptedConsumer::project("ant", 1), AcceptedConsumer::project("bee", 2)];
        settings.description = Some("changed in the console".into());
    })?;
    let theirs = json!({
        "metadata": {
            "finalizers": [FINALIZERS[1], FINALIZERS[0]],
            "annotations": {
                "cnrm.cloud.google.com/state-into-spec": "merge", "cnrm.cloud.google.com/project-id": "elsewhere",
                "cnrm.cloud.google.com/management-conflict-prevention-policy": "none", "example.com/note": "x",
            },
        },
        "spec": {
            "natSubnets": [{"external": format!("{}/subnetworks/kept-nat", t.beta_region())}, {"external": second_subnet}],
            "connectionPreference": "ACCEPT_MANUAL", "consumerAcceptLists": accepting(&[("ant", 1), ("bee", 2)]),
            "consumerRejectLists": [],
        },
    });
    t.declare("kept", theirs).await?;
    let filled_in = spec(json!({"resourceID": "kept", "description": "copied long ago"})).to_string();
    let as_them = ["patch", KIND, "kept", "--type=merge", "--field-manager=cnrm-controller-manager", "-p", &filled_in];
    t.kubectl(&as_them, "").await?.success()?;
    let (live, since) = (t.live("kept")?, "2020-01-01T00:00:00Z");
    let ready = json!({"type": "Ready", "status": "True", "reason": "UpToDate", "lastTransitionTime": since});
    let status = json!({"status": {
        "selfLink": format!("{}/serviceAttachments/kept", t.beta_region()), "id": live.id as f64 as u64,
        "observedGeneration": 2, "conditions": [ready],
    }});
    let before = match t.patch_status(KIND, "kept", status.clone()).await {
        Ok(stored) => stored,
        Err(_) => t.patch(KIND, "kept", status).await?,
    };
    assert_eq!(before["spec"]["description"], "copied long ago");
    assert_ne!(before["status"]["id"], live.id);

    t.hawser.start()?;
    t.wait_for(KIND, "kept", |object| object["status"]["id"] == live.id).await?;
    t.stays_quiet().await?;
    let after = t.wait_ready(KIND, "kept").await?;
    for part in ["/spec", "/metadata/finalizers", "/metadata/annotations", "/status/conditions/0/lastTransitionTime"] {
        assert_eq!(after.pointer(part), before.pointer(part), "{part}");
    }
    assert_eq!(t.writes(), []);
    Ok(())
}
