//! The client, on answers that AWS gave. They were recorded as JSON, and are turned back into XML here.

use std::sync::Arc;
use std::time::Duration;

use aws_config::{BehaviorVersion, Region, SdkConfig};
use aws_sdk_ec2::config::{Credentials, SharedCredentialsProvider};
use axum::Router;
use axum::http::StatusCode;
use serde_json::{Value, json};
use tokio::net::TcpListener;

use super::transport::checked_client;
use super::{AwsClient, ClientCache, Filters, RecordChange};
use crate::model::{DnsName, Endpoint, RecordSet, ZoneId};

/// The account that owns the recorded zones.
const ACCOUNT: &str = "111111111111";

struct Recording {
    status: u16,
    body: Value,
}

fn file(name: &str) -> Value {
    let path = format!("{}/clouds/aws/{name}.json", std::env::var("HAWSER_REFERENCE_DIR").unwrap());
    serde_json::from_str(&std::fs::read_to_string(path).unwrap()).unwrap()
}

fn custodian(key: &str) -> Recording {
    let recorded = &file("cloud-custodian")[key];
    Recording {
        status: serde_json::from_value(recorded["status_code"].clone()).unwrap(),
        body: recorded["data"].clone(),
    }
}

fn localstack(test: &str, key: &str) -> Recording {
    let all = file("localstack");
    let (_, recorded) = all.as_object().unwrap().iter().find(|(name, _)| name.ends_with(test)).unwrap();
    let body = recorded["recorded-content"][key].clone();
    Recording {
        status: serde_json::from_value(body["ResponseMetadata"]["HTTPStatusCode"].clone()).unwrap_or(200),
        body,
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Protocol {
    Ec2,
    Route53,
}

fn singular(name: &str) -> Option<String> {
    name.strip_suffix("ies").map(|stem| format!("{stem}y")).or(name.strip_suffix('s').map(str::to_owned))
}

/// EC2 calls a list of `Groups` a `groupSet` of `item`s. Route 53 keeps the name, and calls each member a `Group`.
fn element(protocol: Protocol, name: &str, value: &Value) -> String {
    let member = match protocol {
        Protocol::Ec2 => "item".to_owned(),
        Protocol::Route53 => singular(name).unwrap_or_default(),
    };
    let content = match value {
        _ if name.ends_with("Timestamp") || name == "SubmittedAt" => "2026-01-01T00:00:00Z".to_owned(),
        // One recorder has parsed this text.
        Value::Object(_) if name == "PolicyDocument" => value.to_string(),
        Value::Array(items) => items.iter().map(|item| element(protocol, &member, item)).collect(),
        Value::Object(_) => fields(protocol, value),
        Value::String(text) => text.replace('&', "&amp;").replace('<', "&lt;"),
        other => other.to_string(),
    };
    let mut tag = name.to_owned();
    if protocol == Protocol::Ec2 {
        if let (true, Some(stem)) = (value.is_array(), singular(name)) {
            tag = format!("{stem}Set");
        }
        tag[..1].make_ascii_lowercase();
    }
    format!("<{tag}>{content}</{tag}>")
}

fn fields(protocol: Protocol, object: &Value) -> String {
    let fields = object.as_object().unwrap().iter().filter(|(name, _)| *name != "ResponseMetadata");
    fields.map(|(name, value)| element(protocol, name, value)).collect()
}

/// A client whose every call gets this answer to `action`.
async fn answering(protocol: Protocol, action: &str, recording: Recording) -> Arc<AwsClient> {
    let root = if recording.status < 400 { action } else { "Error" };
    let document = format!("<{root}Response>{}</{root}Response>", fields(protocol, &recording.body));
    let answer = (StatusCode::from_u16(recording.status).unwrap(), document);
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let config = SdkConfig::builder()
        .behavior_version(BehaviorVersion::latest())
        .http_client(checked_client())
        .region(Region::new("us-east-1"))
        .endpoint_url(format!("http://{}", listener.local_addr().unwrap()))
        .credentials_provider(SharedCredentialsProvider::new(Credentials::new("id", "secret", None, None, "test")))
        .build();
    tokio::spawn(
        axum::serve(listener, Router::new().fallback(move || std::future::ready(answer.clone()))).into_future(),
    );
    ClientCache::new(Duration::from_millis(1), Default::default()).client(&config, ACCOUNT.into(), "us-east-1".into())
}

async fn endpoints(recording: Recording) -> Vec<Endpoint> {
    answering(Protocol::Ec2, "DescribeVpcEndpoints", recording).await.endpoints(&Filters::default()).await.unwrap()
}

#[tokio::test]
#[ignore = "needs HAWSER_REFERENCE_DIR"]
async fn every_recorded_endpoint_is_read_and_known_by_its_regional_name() {
    let mut recordings = Vec::from(
        ["test_vpc_endpoint_service_details_live", "test_vpce_sg_filter", "test_vpc_endpoint_delete"]
            .map(|test| custodian(&format!("{test}/ec2.DescribeVpcEndpoints_1"))),
    );
    let alone = localstack("test_vpc_endpoint_dns_names", "available-endpoint").body.to_string();
    let alone: Value = serde_json::from_str(&alone.replace("<vpc-endpoint-id:1>", "vpce-0123")).unwrap();
    recordings.push(Recording { status: 200, body: json!({"VpcEndpoints": [alone]}) });

    let mut named = 0;
    for recording in recordings {
        let recorded = recording.body["VpcEndpoints"].as_array().unwrap().clone();
        let read = endpoints(recording).await;
        assert_eq!(read.len(), recorded.len());
        for (endpoint, recorded) in read.iter().zip(&recorded) {
            let count = |list: &str| recorded[list].as_array().map_or(0, Vec::len);
            assert_eq!(
                json!([endpoint.id, endpoint.vpc, endpoint.service, endpoint.state, endpoint.private_dns]),
                json!(["VpcEndpointId", "VpcId", "ServiceName", "State", "PrivateDnsEnabled"].map(|it| &recorded[it])),
            );
            let counts = [endpoint.subnets.len(), endpoint.groups.len(), endpoint.tags.len()];
            assert_eq!(counts, ["SubnetIds", "Groups", "Tags"].map(count));
            assert_eq!(endpoint.regional_name.is_some(), count("DnsEntries") > 0);
            if let Some(name) = &endpoint.regional_name {
                assert!(name.is_of_endpoint(&endpoint.id) && !name.to_string().contains("-us-east-1"), "{name}");
                named += 1;
            }
        }
    }
    assert_eq!(named, 3, "S3's, one whose private name comes first, and a plain one");
}

#[tokio::test]
#[ignore = "needs HAWSER_REFERENCE_DIR"]
async fn a_service_that_is_listed_for_each_type_is_one_service_and_a_deletion_succeeds() {
    for (number, names) in [(1, 2), (2, 1)] {
        let recording =
            custodian(&format!("test_vpc_endpoint_service_details_live/ec2.DescribeVpcEndpointServices_{number}"));
        let client = answering(Protocol::Ec2, "DescribeVpcEndpointServices", recording).await;
        assert_eq!(client.zones_of_services(&Filters::default()).await.unwrap().len(), names);
    }
    let recording = custodian("test_vpc_endpoint_delete/ec2.DeleteVpcEndpoints_1");
    answering(Protocol::Ec2, "DeleteVpcEndpoints", recording).await.delete_endpoint("vpce-1").await.unwrap();
}

#[tokio::test]
#[ignore = "needs HAWSER_REFERENCE_DIR"]
async fn a_private_zone_is_made_read_and_listed() {
    let replay = |action, key| answering(Protocol::Route53, action, localstack("test_create_private_hosted_zone", key));
    let client = replay("CreateHostedZone", "create-hosted-zone-response").await;
    let made = client.create_zone(&DnsName::new("zone"), "vpc-1", "reference", "test").await.unwrap();
    let read = replay("GetHostedZone", "get_hosted_zone").await.zone(&made.id).await.unwrap().unwrap();
    assert_eq!((&read.id, &read.name, read.comment.as_str(), read.vpcs.len()), (&made.id, &made.name, "test", 1));
    let listed = replay("ListHostedZonesByVPC", "list_hosted_zones_by_vpc").await.zones_of("vpc-1").await.unwrap();
    assert_eq!(
        Vec::from_iter(listed.iter().map(|it| (&it.id, &it.name, it.is_in_account))),
        [(&made.id, &made.name, true)]
    );

    let refusal = localstack("test_create_hosted_zone_in_non_existent_vpc", "failure-response");
    let client = answering(Protocol::Route53, "CreateHostedZone", refusal).await;
    assert!(client.create_zone(&made.name, "vpc-0", "reference", "").await.unwrap_err().is(&["InvalidVPCId"]));
    let missing = localstack("test_delete_hosted_zone", "no-such-hosted-zone-error");
    let client = answering(Protocol::Route53, "GetHostedZone", missing).await;
    assert_eq!((client.zone(&made.id).await, client.delete_zone(&made.id).await), (Ok(None), Ok(())));
}

#[tokio::test]
#[ignore = "needs HAWSER_REFERENCE_DIR"]
async fn a_zone_is_emptied_and_deleted() {
    let replay = |action, number| {
        answering(
            Protocol::Route53,
            action,
            custodian(&format!("test_route53_hostedzone_delete/route53.{action}_{number}")),
        )
    };
    let id = ZoneId::new("Z1");
    let sets = replay("ListResourceRecordSets", 1).await.records(&id, 1, |_| true).await.unwrap();
    let shape = |set: &RecordSet| (set.type_.clone(), set.values.len(), set.ttl.is_some(), set.target());
    let expected = [("NS", 4), ("SOA", 1), ("A", 1)].map(|(type_, values)| (type_.to_owned(), values, true, None));
    assert_eq!(Vec::from_iter(sets.iter().map(shape)), expected);

    assert!(replay("DeleteHostedZone", 1).await.delete_zone(&id).await.unwrap_err().is(&["HostedZoneNotEmpty"]));
    let pending = replay("ChangeResourceRecordSets", 1).await.change_record(RecordChange::Delete, &id, &sets[2]).await;
    assert!(pending.unwrap().is_some_and(|change| change.starts_with('C')));
    replay("DeleteHostedZone", 2).await.delete_zone(&id).await.unwrap();
}
