//! The simulated AWS, compared with answers that the real one gave.

use anyhow::Context;
use regex::Regex;
use simulated_aws::{ApiError, NewService, Xml};

use super::client::zone_id;
use super::network::Network;
use crate::support::*;

fn file(name: &str) -> Result<Value> {
    let reference = std::env::var("HAWSER_REFERENCE_DIR").context("HAWSER_REFERENCE_DIR is not set")?;
    Ok(serde_json::from_str(&std::fs::read_to_string(format!("{reference}/clouds/aws/{name}.json"))?)?)
}

fn localstack(test: &str) -> Result<Value> {
    let all = file("localstack")?;
    let found = all.as_object().and_then(|all| all.iter().find(|(name, _)| name.ends_with(test)));
    Ok(found.context("no such recording")?.1["recorded-content"].clone())
}

/// Fails unless a Route 53 reply has every field of the recorded one.
#[track_caller]
fn assert_has_fields(reply: &Xml, recorded: &Value) {
    // These two stand for HTTP headers.
    let fields = recorded.as_object().into_iter().flatten();
    for (name, value) in fields.filter(|(name, _)| !["ResponseMetadata", "Location"].contains(&name.as_str())) {
        let element = reply.find(name).unwrap_or_else(|| panic!("{} lacks {name}", reply.name));
        match value {
            Value::Array(items) => assert_has_fields(&element.children[0], &items[0]),
            Value::Bool(flag) => assert_eq!(element.content, flag.to_string(), "{name}"),
            _ if name == "SubmittedAt" => {}
            _ => assert_has_fields(element, value),
        }
    }
}

#[track_caller]
fn assert_same_refusal(error: &ApiError, status: &Value, recorded: &Value) {
    let words = |text: &str| text.split_whitespace().take(5).collect::<Vec<_>>().join(" ");
    assert_eq!(json!([error.status, error.code]), json!([status, recorded["Code"]]));
    assert_eq!(words(&error.message), words(recorded["Message"].as_str().unwrap()));
}

#[tokio::test]
#[ignore = "needs HAWSER_REFERENCE_DIR"]
async fn a_private_zones_life_has_the_recorded_replies_and_refusals() -> Result<()> {
    let (n, private, custodian) =
        (Network::start().await?, localstack("private_hosted_zone")?, file("cloud-custodian")?);
    let of_deletion = |call: &str| &custodian[format!("test_route53_hostedzone_delete/route53.{call}")];
    let fields = format!(
        "<Name>db.test</Name>{}<CallerReference>ref</CallerReference>\
         <HostedZoneConfig><Comment>test</Comment></HostedZoneConfig>",
        n.client.vpc_element(&n.vpc)
    );
    let created = n.client.post("hostedzone", "CreateHostedZone", &fields).await?;
    let (id, by_vpc) = (zone_id(&created), format!("hostedzonesbyvpc?vpcid={}&vpcregion=us-east-1", n.vpc));
    let zone = format!("hostedzone/{id}");
    assert_has_fields(&created, &private["create-hosted-zone-response"]);
    assert_has_fields(&n.client.get(&zone).await?, &private["get_hosted_zone"]);
    assert_has_fields(&n.client.get(by_vpc).await?, &private["list_hosted_zones_by_vpc"]);

    let changed = n.client.change_records(&id, &["CREATE a.db.test A 10.0.0.1"]).await?;
    let recorded = &of_deletion("ChangeResourceRecordSets_1")["data"];
    assert_has_fields(&changed, recorded);
    assert_eq!(recorded["ChangeInfo"]["Status"], changed.text("ChangeInfo/Status"));
    assert_has_fields(&n.client.get(format!("{zone}/rrset")).await?, &of_deletion("ListResourceRecordSets_1")["data"]);
    let not_empty = of_deletion("DeleteHostedZone_1");
    assert_same_refusal(
        &n.client.delete(&zone).await.unwrap_err(),
        &not_empty["status_code"],
        &not_empty["data"]["Error"],
    );
    n.client.change_records(&id, &["DELETE a.db.test A 10.0.0.1"]).await?;
    assert_has_fields(&n.client.delete(&zone).await?, &of_deletion("DeleteHostedZone_2")["data"]);

    for (error, recorded) in [
        (n.client.delete(&zone).await, &localstack("test_delete_hosted_zone")?["no-such-hosted-zone-error"]),
        (n.client.create_zone("db.test", "vpc-0", "other").await, &localstack("non_existent_vpc")?["failure-response"]),
    ] {
        assert_same_refusal(&error.unwrap_err(), &recorded["ResponseMetadata"]["HTTPStatusCode"], &recorded["Error"]);
    }
    Ok(())
}

#[tokio::test]
#[ignore = "needs HAWSER_REFERENCE_DIR"]
async fn an_endpoint_has_the_names_that_aws_gave_one_of_the_same_service() -> Result<()> {
    let (custodian, random) =
        (file("cloud-custodian")?, Regex::new("vpce-[0-9a-f]+-[0-9a-z]{8}|us-(east|west)-[0-9][a-z]?")?);
    let shape = |name: &str| {
        random.replace_all(name, |found: &regex::Captures| found[0].len().min(11).to_string()).into_owned()
    };
    for (test, index, service) in
        [("test_vpc_endpoint_service_details_live", 3, "s3"), ("test_vpce_sg_filter", 0, "ec2")]
    {
        let recorded = &custodian[format!("{test}/ec2.DescribeVpcEndpoints_1")]["data"]["VpcEndpoints"][index];
        let recorded: Vec<_> = recorded["DnsEntries"]
            .as_array()
            .unwrap()
            .iter()
            .map(|it| shape(it["DnsName"].as_str().unwrap()))
            .collect();
        let name = Some(format!("com.amazonaws.us-east-1.{service}"));
        let n = Network::with_service(NewService { name, ..NewService::default() }).await?;
        let id = n.new_endpoint("").await?;
        let names = n.endpoint(&id).await?.texts("dnsEntrySet/item/dnsName");
        // S3's recording has only the regional name.
        for name in names.iter().take(recorded.len()) {
            assert!(recorded.contains(&shape(name)), "{name} is like none of {recorded:?}");
        }
        let deleted = n.delete_endpoint(&id).await?;
        assert_eq!((names.len(), deleted.find("unsuccessful").map(|list| list.children.len())), (2, Some(0)));
    }
    Ok(())
}
