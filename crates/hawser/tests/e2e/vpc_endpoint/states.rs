//! The states that an endpoint passes through, and private DNS.

use simulated_aws::NewService;

use super::scene::*;
use crate::support::*;

const PRIVATE_NAME: &str = "api.provider.example";

fn guarded() -> NewService {
    NewService { acceptance_required: true, private_dns_name: Some(PRIVATE_NAME.into()), ..NewService::default() }
}

/// Waits until the object shows an endpoint in `state` that is not `other_than`, and returns its id.
async fn shown(s: &Scene, state: &str, other_than: &str) -> Result<String> {
    let object = s.wait_for(KIND, "db", |object| {
        object["status"]["status"] == state
            && object["status"]["vpcEndpointId"] != other_than
            && condition(object, "AWSVpcEndpointReady").reason == state
    });
    Ok(text(&object.await?["status"]["vpcEndpointId"]).to_owned())
}

#[tokio::test]
async fn the_record_waits_for_acceptance_and_follows_a_rejected_endpoint_to_its_successor() -> Result<()> {
    let s = Scene::offering(setup().resync("200ms"), guarded()).await?;
    s.create("db", named("db")).await?;
    let first = shown(&s, "pendingAcceptance", "").await?;
    assert_eq!((s.calls("ChangeResourceRecordSets"), s.find("v1/Service", "db").await?), (0, None));
    s.provider.accept_endpoint(SERVICE, &first)?;
    let zone = text(&s.ready("db").await?["hostedZoneId"]).to_owned();

    s.provider.reject_endpoint(SERVICE, &first)?;
    let second = shown(&s, "pendingAcceptance", &first).await?;
    s.wait_reason(KIND, "db", "AWSRoute53RecordReady", "VpcEndpointChanged").await?;
    s.provider.accept_endpoint(SERVICE, &second)?;
    s.ready("db").await?;
    assert_eq!(s.records(&zone).await?, [s.pointing_here("db.example.internal").await?]);

    // Deleted while the record still points to an endpoint that is gone.
    s.aws().ec2("DeleteVpcEndpoints", &[("VpcEndpointId.1", &second)]).await?;
    shown(&s, "pendingAcceptance", &second).await?;
    assert_eq!(s.calls("CreateVpcEndpoint"), 3);
    s.remove_all(&["db"]).await
}

#[tokio::test]
async fn a_failed_endpoint_is_only_reported() -> Result<()> {
    let s = Scene::start(setup().resync("200ms")).await?;
    let id = text(&s.settle("db", json!({})).await?["vpcEndpointId"]).to_owned();
    s.forget_calls();
    s.aws().fail_endpoint(&id, "The subnet has no free address")?;
    shown(&s, "failed", "").await?;
    s.fails("db", "failed", "The subnet has no free address").await?;
    s.more_calls("DescribeVpcEndpoints", 2).await?;
    assert!(s.writes().is_empty());
    s.remove_all(&["db"]).await
}

#[tokio::test]
async fn private_dns_is_switched_on_after_acceptance_and_off_by_an_edit() -> Result<()> {
    let s = Scene::offering(setup(), guarded()).await?;
    s.aws().allow_only(super::policy::granted_without("AssociatedVpcs"));
    s.create("db", merged(named("db"), json!({"enablePrivateDns": true}))).await?;
    let id = shown(&s, "pendingAcceptance", "").await?;
    assert_eq!(s.calls("ModifyVpcEndpoint"), 0);
    s.provider.accept_endpoint(SERVICE, &id)?;
    let object = s.wait_ready(KIND, "db").await?;
    assert!(s.endpoint().await?.private_dns_enabled && s.aws().zones().await?.is_empty());
    assert!(condition(&object, "Ready").message.contains("does not act on spec.customDns"));

    s.edit("db", json!({"enablePrivateDns": null})).await?;
    s.wait_message(KIND, "db", "Ready", "private DNS stays on").await?;
    assert!(s.endpoint().await?.private_dns_enabled);
    s.edit("db", json!({"enablePrivateDns": false})).await?;
    assert_eq!(s.ready("db").await?["resourceRecordSet"], "db.example.internal");
    assert!(!s.endpoint().await?.private_dns_enabled);
    s.remove_all(&["db"]).await
}

#[tokio::test]
async fn annotations_pause_an_object_and_keep_its_resources() -> Result<()> {
    let s = Scene::start(setup()).await?;
    let first = s.settle("db", discovering()).await?;
    s.forget_calls();
    s.annotate("db", "hawser.dev/paused", "true").await?;
    s.edit("db", json!({"securityGroup": {"ingressRules": [tcp(1)]}})).await?;
    s.wait_for(KIND, "db", |object| condition(object, "Ready").observed_generation == Some(2)).await?;
    assert_eq!(s.fails("db", "Paused", "").await?["metadata"]["finalizers"], json!([FINALIZER]));

    s.annotate("db", "hawser.dev/deletion-policy", "kep").await?;
    s.delete(KIND, "db").await?;
    s.annotate("db", "hawser.dev/paused", Value::Null).await?;
    s.fails("db", "InvalidSpec", "must be keep or delete").await?;
    s.wait_event(KIND, "db", "CleanupBlocked").await?;
    s.annotate("db", "hawser.dev/deletion-policy", "keep").await?;
    s.wait_gone(KIND, "db").await?;

    assert_eq!(s.settle("db", discovering()).await?["vpcEndpointId"], first["vpcEndpointId"]);
    assert!(s.writes().is_empty());
    s.remove_all(&["db"]).await
}
