//! Objects that are moved to another namespace, renamed, or applied again after their CRD was deleted.

use simulated_aws::NewService;

use super::associations::{Partner, associating};
use super::scene::*;
use crate::support::*;

const NAMESPACE_TAG: &str = "hawser.dev/namespace";

/// Fails unless the object in `heir` has the only endpoint, and the tags say so.
async fn assert_took_over(s: &Scene, heir: &Cluster, name: &str, before: &Value) -> Result<()> {
    let after = heir.wait_ready(KIND, name).await?["status"].take();
    for field in ["vpcEndpointId", "securityGroupId", "hostedZoneId", "resourceRecordSet"] {
        assert_eq!(after[field], before[field], "{field}");
    }
    assert_eq!(
        [&s.endpoint().await?.tags[NAMESPACE_TAG], &s.group().await?.tags[NAMESPACE_TAG]],
        [heir.namespace(); 2]
    );
    assert_eq!(s.writes(), ["CreateTags"; 2]);
    Ok(())
}

#[tokio::test]
async fn a_moved_object_waits_and_then_takes_over_everything() -> Result<()> {
    let s = Scene::start(setup().all_namespaces()).await?;
    let partner = Partner::seed(&s, "partner").await?;
    let spec = merged(merged(discovering(), named("moved")), associating(&[&partner]));
    let before = s.settle("moved", spec.clone()).await?;
    s.forget_calls();
    let (other, manifest) = (s.in_namespace("$NS-other").await?, s.manifest("moved", spec).to_string());
    other.apply(&manifest).await?;
    let waiting = other.wait_reason(KIND, "moved", "Ready", "Conflict").await?;
    assert!(condition(&waiting, "Ready").message.contains("takes over when that one is deleted"));

    let plan = s.hawser.run(&["plan", "--delete", "--namespace", s.namespace(), "-"], &manifest).await?.stdout;
    assert!(plan.contains("-other/moved names it too") && !plan.contains("[destructive"), "{plan}");
    s.remove("moved").await?;
    s.wait_event(KIND, "moved", "HandedOver").await?;
    assert_took_over(&s, &other, "moved", &before).await?;
    other.wait_event(KIND, "moved", "Adopted").await?;
    assert_eq!(other.get("v1/Service", "moved").await?["spec"]["externalName"], "moved.example.internal");
    s.remove_all(&["$NS-other/moved"]).await
}

#[tokio::test]
async fn an_heir_in_another_shard_needs_no_status() -> Result<()> {
    let s = Scene::start(setup()).await?;
    let before = s.settle("sharded", named("sharded")).await?;
    s.forget_calls();
    let (other, manifest) = (s.in_namespace("$NS-other").await?, s.manifest("sharded", named("sharded")).to_string());
    other.apply(&manifest).await?;
    s.remove("sharded").await?;
    assert!(s.writes().is_empty());

    s.hawser.stop().await?;
    s.hawser.set_env("HAWSER_WATCH_NAMESPACE", other.namespace());
    let plan = s.hawser.run(&["plan", "--namespace", other.namespace(), "-"], &manifest).await?.stdout;
    assert!(
        plan.contains(&format!("({}) exists already, and this object adopts it", text(&before["vpcEndpointId"]))),
        "{plan}"
    );
    s.hawser.start()?;
    assert_took_over(&s, &other, "sharded", &before).await
}

#[tokio::test]
async fn an_heir_that_discovers_its_subnets_in_another_shard_is_known_by_its_report() -> Result<()> {
    let s = Scene::start(setup()).await?;
    let before = s.settle("reported", discovering()).await?;
    s.forget_calls();
    let other = s.in_namespace("$NS-other").await?;
    other.apply(&s.manifest("reported", discovering()).to_string()).await?;
    s.delete(KIND, "reported").await?;
    s.fails("reported", "Conflict", "-other/reported may be meant to take over").await?;
    let serve = async |namespace: &str| {
        s.hawser.stop().await?;
        s.hawser.set_env("HAWSER_WATCH_NAMESPACE", namespace);
        s.hawser.start()
    };
    serve(other.namespace()).await?;
    other.wait_reason(KIND, "reported", "Ready", "Conflict").await?;
    serve(s.namespace()).await?;
    s.wait_gone(KIND, "reported").await?;
    serve(other.namespace()).await?;
    assert_took_over(&s, &other, "reported", &before).await
}

#[tokio::test]
async fn a_namesake_for_another_vpc_account_or_service_inherits_nothing() -> Result<()> {
    let s = Scene::start(setup().all_namespaces().flags(&["--aws-allowed-roles=*"])).await?;
    let (account, network) = (s.aws().add_account(), Network::seed_tagged(s.aws(), &[], &[]).await?);
    Network::seed(&account).await?;
    let role = account.add_role("links", &[s.aws().account_id()]);
    let service = s.provider.publish_service(NewService::default()).name;
    let first = s.settle("twin", json!({})).await?["vpcEndpointId"].take();
    s.hawser.stop().await?;
    let mut others = Vec::new();
    for (namespace, changes) in [
        ("$NS-vpc", json!({"vpc": {"subnetIds": network.subnets}})),
        ("$NS-account", merged(discovering(), json!({"assumeRoleArn": role}))),
        ("$NS-service", json!({"serviceName": service})),
    ] {
        others.push(s.in_namespace(namespace).await?);
        s.in_namespace(namespace).await?.apply(&s.manifest("twin", changes).to_string()).await?;
    }
    s.delete(KIND, "twin").await?;
    s.hawser.start()?;
    s.wait_gone(KIND, "twin").await?;
    for other in &others {
        assert_ne!(other.wait_ready(KIND, "twin").await?["status"]["vpcEndpointId"], first);
    }
    s.remove_all(&["$NS-vpc/twin", "$NS-account/twin", "$NS-service/twin"]).await
}

#[tokio::test]
async fn a_deletion_waits_for_an_heir_whose_secret_has_not_come_yet() -> Result<()> {
    let s = Scene::start(setup().all_namespaces()).await?;
    let spec = json!({"awsCredentialOverrideRef": {"name": "aws"}});
    s.store_key("aws", s.aws()).await?;
    let before = s.settle("keyed", spec.clone()).await?;
    s.forget_calls();
    let other = s.in_namespace("$NS-other").await?;
    other.apply(&s.manifest("keyed", spec).to_string()).await?;
    s.delete(KIND, "keyed").await?;
    s.fails("keyed", "Conflict", "-other/keyed may be meant to take over").await?;
    let data = s.get("v1/Secret", "aws").await?["data"].take();
    other
        .apply_object(json!({"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "aws"}, "data": data}))
        .await?;
    assert_took_over(&s, &other, "keyed", &before).await
}

#[tokio::test]
async fn a_renamed_object_gets_the_record_zone_and_service_in_either_order() -> Result<()> {
    let s = Scene::start(setup()).await?;
    let zone = s.settle("first", named("shop")).await?["hostedZoneId"].take();
    let service = s.get("v1/Service", "shop").await?["metadata"]["uid"].take();
    let is_with = async |name: &str| -> Result<()> {
        assert_eq!(s.ready(name).await?["hostedZoneId"], zone);
        assert_eq!(s.records(text(&zone)).await?, [s.pointing_here("shop.example.internal").await?]);
        let metadata = s.get("v1/Service", "shop").await?["metadata"].take();
        assert_eq!((&metadata["uid"], text(&metadata["ownerReferences"][0]["name"])), (&service, name));
        let deletes =
            |request: &simulated_aws::Request| request.parameter("ChangeBatch.Changes.1.Action") == Some("DELETE");
        assert!(!s.aws().requests().iter().any(deletes), "the name has resolved all the while");
        Ok(())
    };

    s.create("second", named("shop")).await?;
    s.fails("second", "Conflict", "the record shop.example.internal belongs to VpcEndpoint").await?;
    let old = s.manifest("first", named("shop")).to_string();
    let plan = s.hawser.run(&["plan", "--delete", "--namespace", s.namespace(), "-"], &old).await?.stdout;
    assert!(plan.contains("every connection through the endpoint is cut") && !plan.contains("delete record"), "{plan}");
    s.remove("first").await?;
    is_with("second").await?;

    // The prune comes first, and the new object has had no pass.
    s.hawser.stop().await?;
    s.delete(KIND, "second").await?;
    s.create("third", named("shop")).await?;
    s.hawser.start()?;
    s.wait_gone(KIND, "second").await?;
    is_with("third").await?;

    s.remove("third").await?;
    s.settle("fourth", named("shop")).await?;
    assert_eq!(s.records(&s.zone().await?.id).await?, [s.pointing_here("shop.example.internal").await?]);
    s.remove_all(&["fourth"]).await
}

#[tokio::test]
async fn a_service_that_an_uninstall_let_go_is_taken_back() -> Result<()> {
    let s = Scene::start(setup()).await?;
    s.settle("orders", named("orders")).await?;
    // As when the CRD is deleted.
    s.hawser.stop().await?;
    let service = s.patch("v1/Service", "orders", json!({"metadata": {"ownerReferences": null}})).await?;
    s.patch(KIND, "orders", json!({"metadata": {"finalizers": null}})).await?;
    s.remove("orders").await?;
    s.forget_calls();
    s.hawser.start()?;

    s.settle("orders", named("orders")).await?;
    assert!(
        s.writes().is_empty() && s.get("v1/Service", "orders").await?["metadata"]["uid"] == service["metadata"]["uid"]
    );
    s.remove_all(&["orders"]).await?;
    s.wait_gone("v1/Service", "orders").await
}
