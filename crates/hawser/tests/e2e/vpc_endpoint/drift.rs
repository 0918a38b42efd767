//! Changes that others make behind hawser's back.

use simulated_aws::{Method, Record};

use super::scene::*;
use crate::support::*;

#[tokio::test]
async fn periodic_checks_put_each_part_right() -> Result<()> {
    let s = Scene::start(setup().resync("300ms")).await?;
    s.settle("db", named("db")).await?;
    let (group, endpoint, zone) = (s.group().await?, s.endpoint().await?, s.zone().await?);
    let records = s.aws().records(&zone.id).await?;
    let extra = s.aws().seed_security_group(&s.network.vpc, "extra", &[], &[]).await?;

    let swap = [("AddSecurityGroupId.1", &*extra), ("RemoveSecurityGroupId.1", &*group.id)];
    let drop_subnet = [("VpcEndpointId", &*endpoint.id), ("RemoveSubnetId.1", &*endpoint.subnets[0])];
    s.aws().ec2("ModifyVpcEndpoint", &[swap, drop_subnet].concat()).await?;
    let rule = [("GroupId", &*group.id), ("SecurityGroupRuleId.1", &*group.rules[0].id)];
    s.aws().ec2("RevokeSecurityGroupIngress", &rule).await?;
    s.aws().ec2("DeleteTags", &[("ResourceId.1", &group.id), ("Tag.1.Key", OPERATOR_TAG.0)]).await?;
    s.aws().ec2("CreateTags", &[("ResourceId.1", &group.id), ("Tag.1.Key", "theirs"), ("Tag.1.Value", "x")]).await?;
    s.untag_zone(&zone.id).await?;
    s.aws().seed_records(&zone.id, &[Record::new("db.example.internal", "CNAME", "wrong.example")]).await?;
    let mut tags = group.tags.clone();
    tags.insert("theirs".into(), "x".into());
    eventually("all is as it was, and their tag stays", async || {
        let dns_is_right = s.aws().records(&zone.id).await? == records && s.zone().await? == zone;
        let group_is_right = s.group().await?.tags == tags && s.rules().await? == ["Ingress tcp 443-443 10.0.0.0/16"];
        Ok(dns_is_right && group_is_right && s.endpoint().await? == endpoint)
    })
    .await?;
    s.ready("db").await?;

    // Route 53 never takes the first zone's caller reference again.
    s.hawser.kill();
    s.aws().delete_records(&zone.id, &records).await?;
    s.aws().route53(Method::DELETE, &format!("hostedzone/{}", zone.id), "").await?;
    s.hawser.start()?;
    s.wait_for(KIND, "db", |object| object["status"]["hostedZoneId"] != zone.id).await?;
    assert_eq!(s.aws().records(text(&s.ready("db").await?["hostedZoneId"])).await?, records);
    s.remove_all(&["db"]).await
}

#[tokio::test]
async fn the_service_is_put_right_with_no_periodic_check() -> Result<()> {
    let s = Scene::start(setup()).await?;
    s.settle("db", named("db")).await?;
    let points_to_record = |service: &Value| service["spec"]["externalName"] == "db.example.internal";
    s.patch("v1/Service", "db", json!({"spec": {"externalName": "wrong.example"}})).await?;
    let first = s.wait_for("v1/Service", "db", points_to_record).await?;
    s.delete("v1/Service", "db").await?;
    s.wait_for("v1/Service", "db", |it| points_to_record(it) && it["metadata"]["uid"] != first["metadata"]["uid"])
        .await?;
    Ok(())
}

#[tokio::test]
async fn a_record_that_another_clusters_endpoint_has_taken_is_not_fought_over() -> Result<()> {
    let s = Scene::start(setup().resync("200ms")).await?;
    let zone = text(&s.settle("db", named("db")).await?["hostedZoneId"]).to_owned();
    let rival = s.aws().seed_endpoint(&s.network.vpc, SERVICE, &[], &[], &[OPERATOR_TAG]).await?;
    s.forget_calls();
    s.aws()
        .seed_records(&zone, &[Record::new("db.example.internal", "CNAME", &format!("{rival}-abc.example"))])
        .await?;
    s.fails("db", "Conflict", &rival).await?;
    assert!(s.writes().is_empty());

    s.aws().ec2("DeleteVpcEndpoints", &[("VpcEndpointId.1", &rival)]).await?;
    s.ready("db").await?;
    assert_eq!(s.writes(), ["ChangeResourceRecordSets"]);
    Ok(())
}
