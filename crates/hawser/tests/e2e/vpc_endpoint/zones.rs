//! The ways to name a zone, and which zones, records and Services are hawser's to change.

use simulated_aws::{Fault, Method, Record};

use super::scene::*;
use crate::support::*;

fn record_in(zone: Value, hostname: &str) -> Value {
    zone_spec(merged(zone, json!({"record": {"hostname": hostname}})))
}

#[tokio::test]
async fn a_zone_that_is_found_gets_a_record_and_is_never_tagged_or_deleted() -> Result<()> {
    let s = Scene::start(setup().flags(&["--cluster-base-domain=cluster.example"])).await?;
    let (vpc, marked) = (&s.network.vpc, Some(ZONE_COMMENT));
    let of_cluster = s.aws().seed_zone_with("cluster.example", vpc, marked, &[CLUSTER_TAG]).await?;
    let by_id = s.aws().seed_zone_with("id.example", vpc, marked, &[CLUSTER_TAG]).await?;
    let by_name = s.aws().seed_zone_with("name.example", vpc, None, &[CLUSTER_TAG, OPERATOR_TAG]).await?;
    let by_reference = s.aws().seed_zone_with("ref.example", vpc, marked, &[]).await?;
    let before = s.aws().zones().await?;
    let cases = [
        ("auto", json!({"autoDiscoverPrivateHostedZone": true, "id": by_id}), of_cluster, "auto.cluster.example"),
        ("id", json!({"id": format!("/hostedzone/{by_id}")}), by_id, "id.id.example"),
        ("name", json!({"domainName": "Name.Example."}), by_name, "name.name.example"),
        ("ref", json!({"domainNameRef": {"name": "ref.example"}}), by_reference, "ref.ref.example"),
    ];
    for (name, zone, ..) in &cases {
        s.create(name, record_in(zone.clone(), name)).await?;
    }
    for (name, _, zone, record) in &cases {
        let status = s.ready(name).await?;
        assert_eq!((text(&status["hostedZoneId"]), text(&status["resourceRecordSet"])), (&**zone, *record));
        let expected = format!("{record}. -> {}-", text(&status["vpcEndpointId"]));
        assert!(only(s.records(zone).await?)?.starts_with(&expected));
    }
    s.remove_all(&cases.map(|(name, ..)| name)).await?;
    assert_eq!(s.aws().zones().await?, before);
    assert!(s.wait_event(KIND, "name", "ZoneKept").await?.message.unwrap().contains("not made for this cluster"));
    Ok(())
}

#[tokio::test]
async fn a_zone_that_hawser_made_goes_with_its_last_user_unless_it_holds_other_records() -> Result<()> {
    let s = Scene::start(setup()).await?;
    let elsewhere = s.aws().seed_vpc(VPC_CIDR, &[]).await?;
    let namesake = s.aws().seed_zone_with("example.internal", &elsewhere, Some(ZONE_COMMENT), &[CLUSTER_TAG]).await?;
    s.create("one", named("one")).await?;
    let zone = text(&s.settle("two", named("two")).await?["hostedZoneId"]).to_owned();
    assert!(zone != namesake && s.ready("one").await?["hostedZoneId"] == zone);

    s.remove("one").await?;
    assert_eq!(s.records(&zone).await?, [s.pointing_here("two.example.internal").await?]);
    let theirs = [Record::new("theirs.example.internal.", "A", "10.0.0.1")];
    s.aws().seed_records(&zone, &theirs).await?;
    s.edit("two", zone_spec(json!({"domainName": "moved.internal"}))).await?;
    assert_eq!(s.ready("two").await?["resourceRecordSet"], "two.moved.internal");
    assert_eq!(s.aws().records(&zone).await?, theirs);
    assert!(s.wait_event(KIND, "two", "ZoneKept").await?.message.unwrap().ends_with("it holds other records"));

    s.remove("two").await?;
    assert_eq!(s.aws().leftovers().await, [format!("hosted zone {zone}")]);
    Ok(())
}

#[tokio::test]
async fn a_strangers_record_and_service_are_left_alone() -> Result<()> {
    let s = Scene::start(setup()).await?;
    let zone = s.aws().seed_zone("example.internal", &s.network.vpc).await?;
    let theirs = [Record::new("db.example.internal.", "CNAME", "db.elsewhere.example")];
    s.aws().seed_records(&zone, &theirs).await?;
    s.apply("{apiVersion: v1, kind: Service, metadata: {name: db}, spec: {type: ExternalName, externalName: a.b}}")
        .await?;
    let service = s.get("v1/Service", "db").await?;

    s.create("db", named("db")).await?;
    s.wait_condition(KIND, "db", "AWSVpcEndpointReady", "True").await?;
    let object = s.fails("db", "Conflict", "not this object's: CNAME db.elsewhere.example").await?;
    assert_eq!(condition(&object, "ExternalNameServiceReady").reason, "Conflict");
    s.edit("db", named("other")).await?;
    s.ready("db").await?;

    // Once somebody else has repointed it, the object's own record is not deleted either.
    s.hawser.kill();
    let repointed = [Record::new("other.example.internal.", "CNAME", "other.elsewhere.example")];
    s.aws().seed_records(&zone, &repointed).await?;
    s.delete(KIND, "db").await?;
    s.hawser.start()?;
    s.wait_gone(KIND, "db").await?;
    assert_eq!(s.aws().records(&zone).await?, [theirs, repointed].concat());
    assert_eq!(s.get("v1/Service", "db").await?, service);
    Ok(())
}

#[tokio::test]
async fn a_namesake_in_another_namespace_shares_nothing_and_deletes_nothing() -> Result<()> {
    let s = Scene::start(setup().all_namespaces()).await?;
    s.settle("db", named("db")).await?;
    s.forget_calls();
    let other = s.in_namespace("$NS-other").await?;
    let mut namesake = s.manifest("db", named("db"));
    namesake["metadata"]["finalizers"] = json!([FINALIZER]);
    other.apply(&namesake.to_string()).await?;
    other.wait_message(KIND, "db", "Ready", &format!("belongs to VpcEndpoint {}/db", s.namespace())).await?;
    s.remove("$NS-other/db").await?;
    assert!(s.writes().is_empty());

    let twin = [("Name", "sandbox-twin-sg"), CLUSTER_TAG, OPERATOR_TAG];
    for name in ["first", "second"] {
        s.aws().seed_security_group(&s.network.vpc, name, &twin, &[]).await?;
    }
    s.create("twin", json!({})).await?;
    s.fails("twin", "Conflict", "more than one security group is tagged sandbox-twin-sg").await?;
    assert!(s.writes().is_empty());
    Ok(())
}

#[tokio::test]
async fn another_accounts_zone_is_named_as_such_and_blocks_no_deletion() -> Result<()> {
    let s = Scene::start(setup()).await?;
    let zone = s.provider.seed_zone("example.internal", &s.provider.seed_vpc(VPC_CIDR, &[]).await?).await?;
    let vpc = format!("<Request><VPC><VPCRegion>us-east-1</VPCRegion><VPCId>{}</VPCId></VPC></Request>", s.network.vpc);
    s.provider.route53(Method::POST, &format!("hostedzone/{zone}/authorizevpcassociation"), &vpc).await?;
    let vpc = vpc.replace("Request", "AssociateVPCWithHostedZoneRequest");
    s.aws().route53(Method::POST, &format!("hostedzone/{zone}/associatevpc"), &vpc).await?;
    s.create("by-name", named("db")).await?;
    s.create("by-id", record_in(json!({"id": zone}), "db")).await?;
    for (name, reason) in [("by-name", "Conflict"), ("by-id", "InvalidSpec")] {
        s.fails(name, reason, "is another account's").await?;
    }

    // With no memo, as the Go operator leaves its objects.
    s.hawser.kill();
    for name in ["by-name", "by-id"] {
        s.annotate(name, MEMO, Value::Null).await?;
        s.delete(KIND, name).await?;
    }
    s.hawser.start()?;
    s.wait_gone(KIND, "by-name").await?;
    s.wait_gone(KIND, "by-id").await?;
    s.remove_all(&[]).await
}

#[tokio::test]
async fn a_strangers_group_of_the_same_name_is_a_conflict() -> Result<()> {
    let s = Scene::start(setup()).await?;
    let theirs = s.aws().seed_security_group(&s.network.vpc, "sandbox-db-sg", &[], &[]).await?;
    s.create("db", json!({})).await?;
    s.fails("db", "Conflict", &theirs).await.map(drop)
}

#[tokio::test]
async fn the_object_is_ready_once_route_53_has_spread_its_record_or_will_not_say() -> Result<()> {
    let s = Scene::start(setup()).await?;
    s.settle("db", json!({})).await?;
    s.aws().hold_slow_states();
    s.aws().inject("ChangeTagsForResource", 2, Fault::error("ThrottlingException"));
    s.edit("db", named("db")).await?;
    s.fails("db", "Pending", "has not reached all of Route 53's name servers").await?;
    assert_eq!(s.find("v1/Service", "db").await?, None);
    assert!(!s.hawser.log().contains("ThrottlingException"), "throttling is outlasted within the pass");
    s.aws().release_slow_states();
    s.ready("db").await?;

    // Policies written for the Go operator lack the call.
    s.aws().hold_slow_states();
    s.aws().allow_only(super::policy::granted().into_iter().filter(|action| action != "route53:GetChange"));
    s.edit("db", named("other")).await?;
    assert_eq!(s.ready("db").await?["resourceRecordSet"], "other.example.internal");
    Ok(())
}
