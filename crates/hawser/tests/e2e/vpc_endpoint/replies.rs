//! Replies with status 200 that are cut, foreign or too large.

use simulated_aws::Fault;

use super::scene::*;
use crate::support::*;

const ALWAYS: usize = usize::MAX;

#[tokio::test]
async fn a_cut_or_foreign_document_is_a_failed_read_and_never_absence() -> Result<()> {
    let s = Scene::start(setup().resync("200ms").env("AWS_MAX_ATTEMPTS", "1")).await?;
    let first = s.settle("db", named("db")).await?;
    s.forget_calls();
    for (action, body, why) in [
        ("DescribeVpcEndpoints", "<DescribeVpcEndpointsResponse>", "is not a whole XML document"),
        ("DescribeSecurityGroups", "<DescribeSecurityGroupsResponse/>", "lacks the list"),
        ("DescribeSecurityGroupRules", "<html></html>", "is not one of AWS's"),
        ("ListHostedZonesByVPC", "<ListHostedZonesByVPCResponse><HostedZoneSummaries>", "is not a whole XML document"),
        ("ListResourceRecordSets", "<ListResourceRecordSetsResponse/>", "is not one of AWS's"),
    ] {
        s.aws().clear_faults();
        s.aws().inject(action, ALWAYS, Fault::Reply(body.to_owned()));
        let object = s.fails("db", "AWSError", &format!("{action} failed: the reply {why}")).await?;
        assert_eq!(object["status"]["vpcEndpointId"], first["vpcEndpointId"]);
        s.aws().clear_faults();
        s.ready("db").await?;
    }
    assert_eq!(s.writes(), Vec::<String>::new());
    Ok(())
}

#[tokio::test]
async fn a_reply_or_a_list_past_its_bound_fails_the_object_which_can_still_be_deleted() -> Result<()> {
    let s = Scene::start(setup()).await?;
    s.aws().inject("DescribeVpcEndpoints", ALWAYS, Fault::Reply(" ".repeat(17 << 20)));
    s.create("db", json!({})).await?;
    s.fails("db", "AWSError", "DescribeVpcEndpoints failed: the reply is larger than hawser's limit of 16 MiB").await?;

    let endless = format!(
        "<DescribeVpcEndpointsResponse><vpcEndpointSet/><nextToken>more</nextToken>{}</DescribeVpcEndpointsResponse>",
        "<item/>".repeat(45_000)
    );
    s.aws().clear_faults();
    s.aws().inject("DescribeVpcEndpoints", ALWAYS, Fault::Reply(endless));
    s.fails("db", "AWSError", "the list has more than hawser's limit of 200000 entries").await?;
    s.remove_all(&["db"]).await
}
