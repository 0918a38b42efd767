//! Lost replies, lagging and failing reads, throttling, and deletions that meet resistance.

use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use simulated_aws::{Fault, Options, Peer, Record, Rule, Service};

use super::scene::*;
use crate::support::*;

const ALWAYS: usize = usize::MAX;

/// What hawser creates stays hidden from it until the test ends the lag.
fn lagging() -> Setup {
    setup_with(Options { read_lag: Duration::from_hours(1), ..Options::default() }).flags(&["--aws-read-lag=1h"])
}

async fn ready_as_reads_catch_up(s: &Scene) -> Result<()> {
    eventually("the object is ready", async || {
        s.aws().end_read_lag();
        Ok(condition(&s.get(KIND, "db").await?, "Ready").status == "True")
    })
    .await
}

fn tokens(s: &Scene) -> BTreeSet<String> {
    s.aws().requests().iter().filter_map(|request| request.parameter("ClientToken")).map(str::to_owned).collect()
}

#[tokio::test]
async fn lost_replies_lagging_reads_and_restarts_leave_one_of_each() -> Result<()> {
    let s = Scene::start(lagging()).await?;
    for action in ["CreateSecurityGroup", "CreateVpcEndpoint", "CreateHostedZone", "ChangeResourceRecordSets"] {
        s.aws().inject(action, 1, Fault::LoseReply);
    }
    s.create("db", named("db")).await?;
    s.fails("db", "Pending", "InvalidGroup.Duplicate").await?;
    s.hawser.restart()?;
    s.aws().end_read_lag();
    s.wait_message(KIND, "db", "AWSVpcEndpointReady", "EC2 does not show vpce-").await?;
    s.hawser.restart()?;
    s.more_calls("DescribeVpcEndpoints", 4).await?;
    ready_as_reads_catch_up(&s).await?;

    assert_eq!(s.records(&s.zone().await?.id).await?, [s.pointing_here("db.example.internal").await?]);
    assert_eq!((s.rules().await?.len(), tokens(&s).len()), (1, 1));
    for action in ["ChangeResourceRecordSets", "DeleteHostedZone", "DeleteVpcEndpoints", "DeleteSecurityGroup"] {
        s.aws().inject(action, 1, Fault::LoseReply);
    }
    s.remove_all(&["db"]).await
}

#[tokio::test]
async fn an_edit_after_a_lost_reply_makes_no_second_endpoint() -> Result<()> {
    let s = Scene::start(lagging()).await?;
    s.create("db", json!({"securityGroup": {"ingressRules": null}})).await?;
    s.wait_message(KIND, "db", "AWSSecurityGroupReady", "EC2 does not show sg-").await?;
    s.aws().inject("CreateVpcEndpoint", ALWAYS, Fault::LoseReply);
    s.aws().end_read_lag();
    eventually("there is an endpoint", async || Ok(s.endpoint().await.is_ok())).await?;
    s.hawser.kill();
    s.aws().clear_faults();
    s.edit("db", json!({"vpc": {"subnetIds": [s.network.subnets[0]]}})).await?;
    s.hawser.start()?;

    s.fails("db", "Pending", "an earlier request may have made an endpoint").await?;
    ready_as_reads_catch_up(&s).await?;
    assert_eq!((s.endpoint().await?.subnets, tokens(&s).len()), (vec![s.network.subnets[0].clone()], 1));
    Ok(())
}

#[tokio::test]
async fn a_failed_read_is_quoted_and_never_taken_for_absence() -> Result<()> {
    let s = Scene::start(setup().resync("200ms")).await?;
    let first = s.settle("db", named("db")).await?;
    s.forget_calls();
    let reads = [
        "DescribeSecurityGroups",
        "DescribeSecurityGroupRules",
        "DescribeVpcEndpoints",
        "DescribeVpcs",
        "DescribeSubnets",
        "ListHostedZonesByVPC",
        "GetHostedZone",
        "ListTagsForResource",
        "ListResourceRecordSets",
    ];
    for action in reads {
        s.aws().clear_faults();
        s.aws().inject(action, ALWAYS, Fault::error("Blocked"));
        let object = s.fails("db", "AWSError", &format!("{action} failed: Blocked: This failure was injected")).await?;
        assert_eq!(object["status"]["resourceRecordSet"], first["resourceRecordSet"]);
        s.aws().clear_faults();
        s.ready("db").await?;
    }
    s.aws().inject("ListResourceRecordSets", ALWAYS, Fault::error("Blocked"));
    s.delete(KIND, "db").await?;
    s.wait_event(KIND, "db", "CleanupFailed").await?;
    assert!(s.writes().is_empty());
    s.aws().clear_faults();
    s.wait_gone(KIND, "db").await?;
    s.remove_all(&[]).await
}

#[tokio::test]
async fn a_change_that_meets_another_in_progress_waits_and_does_not_fail() -> Result<()> {
    let s = Scene::start(setup()).await?;
    s.settle("db", json!({})).await?;
    s.aws().inject("ModifyVpcEndpoint", ALWAYS, Fault::error("OperationInProgress"));
    s.edit("db", json!({"vpc": {"subnetIds": s.network.subnets[..1]}})).await?;
    s.fails("db", "Pending", "OperationInProgress").await?;
    s.aws().clear_faults();
    s.ready("db").await?;
    assert_eq!(s.endpoint().await?.subnets, s.network.subnets[..1]);
    Ok(())
}

#[tokio::test]
async fn every_list_is_read_to_its_end_and_a_wildcard_record_is_found_again() -> Result<()> {
    let s = Scene::start(setup_with(Options { page_size: Some(1), ..Options::default() }).resync("300ms")).await?;
    s.aws().seed_zone("other.internal", &s.network.vpc).await?;
    let zone = s.aws().seed_zone("example.internal", &s.network.vpc).await?;
    let neighbours = ["a", "z"].map(|name| Record::new(&format!("{name}.example.internal."), "A", "10.0.0.1"));
    s.aws().seed_records(&zone, &neighbours).await?;
    let record = zone_spec(json!({"domainName": "example.internal", "record": {"hostname": "*.DB"}}));
    let status = s.settle("db", merged(discovering(), record)).await?;
    assert_eq!((text(&status["hostedZoneId"]), text(&status["resourceRecordSet"])), (&*zone, "*.db.example.internal"));
    assert_eq!(s.endpoint().await?.subnets.len(), 2);
    s.writes_nothing().await?;
    s.remove_all(&["db"]).await?;
    assert_eq!(s.aws().records(&zone).await?, neighbours);
    Ok(())
}

#[tokio::test]
async fn route_53_gets_five_calls_a_second_from_all_objects_and_throttling_is_outlasted() -> Result<()> {
    let s = Scene::start(setup().stopped()).await?;
    s.aws().inject("ListHostedZonesByVPC", 4, Fault::error("Throttling"));
    s.aws().inject("ChangeResourceRecordSets", 1, Fault::error("PriorRequestNotComplete"));
    s.aws().inject("CreateVpcEndpoint", 1, Fault::error("RequestLimitExceeded"));
    s.create("one", named("one")).await?;
    s.create("two", named("two")).await?;
    s.hawser.unset_env("HAWSER_ROUTE53_RATE");
    let started = Instant::now();
    s.hawser.start()?;
    s.ready("one").await?;
    s.ready("two").await?;
    let calls = s.aws().requests().into_iter().filter(|request| request.service == Service::Route53);
    for (earlier, received) in (0..).zip(sorted(calls.map(|request| request.received))) {
        assert!(received - started >= Duration::from_millis(200) * earlier, "call {earlier} came too soon");
    }
    Ok(())
}

#[tokio::test]
async fn a_deletion_finds_by_tag_what_is_not_recorded_and_waits_for_a_group_that_is_in_use() -> Result<()> {
    let s = Scene::start(setup()).await?;
    let group = text(&s.settle("db", named("db")).await?["securityGroupId"]).to_owned();
    let rule = Rule::tcp_ingress(1, Peer::Group(group));
    let user = s.aws().seed_security_group(&s.network.vpc, "user", &[], &[rule]).await?;
    s.hawser.kill();
    s.patch_status(KIND, "db", json!({"status": null})).await?;
    s.annotate("db", MEMO, Value::Null).await?;
    s.delete(KIND, "db").await?;
    s.forget_calls();
    s.hawser.start()?;

    assert!(s.wait_event(KIND, "db", "CleanupBlocked").await?.message.unwrap().contains("DependencyViolation"));
    assert_eq!((s.aws().leftovers().await.len(), s.find(KIND, "db").await?.is_some()), (1, true));
    s.aws().ec2("DeleteSecurityGroup", &[("GroupId", &user)]).await?;
    s.wait_gone(KIND, "db").await?;
    assert!(s.writes().iter().all(|action| !action.starts_with("Create")));
    s.remove_all(&[]).await
}

#[tokio::test]
async fn a_forged_annotation_deletes_nothing_of_another_cluster() -> Result<()> {
    let s = Scene::start(setup()).await?;
    let (vpc, theirs) = (&s.network.vpc, ("kubernetes.io/cluster/other", "owned"));
    s.aws().seed_zone_with("other.internal", vpc, Some(ZONE_COMMENT), &[theirs]).await?;
    s.aws().seed_endpoint(vpc, SERVICE, &[], &[], &[("Name", "other-db-vpce"), theirs, OPERATOR_TAG]).await?;
    s.aws().seed_security_group(vpc, "theirs", &[("Name", "other-db-sg"), theirs, OPERATOR_TAG], &[]).await?;

    let source = json!({"hostedControlPlaneRef": {"namespaceFieldRef": {"fieldPath": ".metadata.namespace"}}});
    let mut object = s.manifest("db", zone_spec(json!({"domainNameRef": {"valueFrom": source}})));
    let home =
        json!({"access": {"region": "us-east-1"}, "account": s.aws().account_id(), "infraId": "other", "vpc": vpc});
    object["metadata"]["annotations"] = json!({MEMO: json!({"home": home, "zones": ["other.internal"]}).to_string()});
    object["metadata"]["finalizers"] = json!([FINALIZER]);
    s.apply(&object.to_string()).await?;
    s.fails("db", "MissingClusterInfo", "needs exactly one HostedControlPlane").await?;
    s.remove("db").await?;
    assert!(s.calls("DescribeVpcEndpoints") > 0 && s.writes().is_empty());
    Ok(())
}

#[tokio::test]
async fn an_endpoint_that_is_available_in_the_reply_to_its_create_causes_no_write_once_it_is_ready() -> Result<()> {
    let s = Scene::start(setup().resync("1s")).await?;
    // The second attempt is answered with the endpoint that the first made, which is available by then.
    s.aws().inject("CreateVpcEndpoint", 1, Fault::LoseReply);
    s.aws().inject("CreateVpcEndpoint", 1, Fault::Delay(Duration::from_millis(200)));
    s.create("db", json!({})).await?;
    let ready = s.wait_ready(KIND, "db").await?;
    s.more_calls("DescribeVpcEndpoints", 2).await?;
    assert_eq!(s.get(KIND, "db").await?["metadata"], ready["metadata"]);
    Ok(())
}
