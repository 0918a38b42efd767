use std::time::Duration;

use simulated_aws::{Direction, EndpointState, Method, Peer, Record, Rule, Service, Tags};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;

use super::client::{Client, code, zone_id};
use super::network::Network;
use crate::support::Result;

#[tokio::test]
async fn what_is_seeded_reads_back_and_is_neither_logged_nor_left_over() -> Result<()> {
    let n = Network::start().await?;
    let tags = &[("team", "a & b"), ("empty", "")];
    let read_tags = Tags::from(tags.map(|(key, value)| (key.into(), value.into())));
    let rule = Rule::tcp_ingress(5432, Peer::Cidr("10.0.0.0/16".into()));
    let group = n.aws.seed_security_group(&n.vpc, "nodes", tags, &[]).await?;
    let rule_id = n.aws.seed_rule(&group, &rule, tags).await?;
    let endpoint = n.aws.seed_endpoint(&n.vpc, &n.service.name, &[&n.subnet], &[&group], tags).await?;
    let zone = n.aws.seed_zone_with("db.test", &n.vpc, Some("by hand"), tags).await?;
    let records = [Record::new("a.db.test.", "CNAME", "x.test")];
    n.aws.seed_records(&zone, &records).await?;

    let [read] = &n.aws.security_groups().await?[..] else { panic!("not one group") };
    assert_eq!((&read.id, read.name.as_str(), &read.tags), (&group, "nodes", &read_tags));
    assert_eq!((&read.rules[0].id, &read.rules[0].rule, &read.rules[0].tags), (&rule_id, &rule, &read_tags));
    assert_eq!(read.rules[1].rule.direction, Direction::Egress);
    let [read] = &n.aws.endpoints().await?[..] else { panic!("not one endpoint") };
    assert_eq!((&read.id, read.state, &read.tags), (&endpoint, EndpointState::Pending, &read_tags));
    let [read] = &n.aws.zones().await?[..] else { panic!("not one zone") };
    assert_eq!((&read.id, read.comment.as_deref(), &read.tags), (&zone, Some("by hand"), &read_tags));
    assert_eq!(n.aws.records(&zone).await?, records);
    assert!(n.aws.requests().is_empty() && n.aws.leftovers().await.is_empty());
    Ok(())
}

#[tokio::test]
async fn leftovers_follow_what_clients_made_whoever_removes_it() -> Result<()> {
    let n = Network::start().await?;
    let far = n.provider.in_region("eu-west-1");
    let create =
        format!("CreateSecurityGroup&GroupName=g&GroupDescription=d&VpcId={}", far.seed_vpc("10.1.0.0/16", &[]).await?);
    let group = Client::new(&n.aws, &far).ec2(create).await?.text("groupId").to_owned();
    let endpoint = n.new_endpoint("").await?;
    let zone = zone_id(&n.client.create_zone("db.test", &n.vpc, "ref").await?);
    n.aws.seed_records(&zone, &[Record::new("seeded.db.test", "A", "10.0.0.1")]).await?;
    n.client.change_records(&zone, &["UPSERT a.db.test A 10.0.0.1", "UPSERT seeded.db.test A 10.0.0.2"]).await?;
    n.delete_endpoint(&endpoint).await?;
    assert_eq!(
        n.aws.leftovers().await,
        [
            format!("endpoint {endpoint} (deleting)"),
            format!("security group {group}"),
            format!("hosted zone {zone}"),
            format!("A record a.db.test. in zone {zone}"),
        ]
    );

    n.aws.step_slow_states();
    far.ec2("DeleteSecurityGroup", &[("GroupId", &group)]).await?;
    n.aws.delete_records(&zone, &n.aws.records(&zone).await?).await?;
    assert_eq!(n.aws.leftovers().await, [format!("hosted zone {zone}")]);
    n.aws.route53(Method::DELETE, &format!("hostedzone/{zone}"), "").await?;
    assert!(n.aws.leftovers().await.is_empty());
    Ok(())
}

#[tokio::test]
async fn the_log_has_each_call_of_a_client_once() -> Result<()> {
    let n = Network::start().await?;
    let tag =
        "TagSpecification.1.ResourceType=vpc-endpoint&TagSpecification.1.Tag.1.Key=k&TagSpecification.1.Tag.1.Value=v";
    n.new_endpoint(tag).await?;
    n.client.ec2("DescribeVpcs").await?;
    assert_eq!(code(n.client.change_records("Z0", &["UPSERT a.db.test A 10.0.0.1"]).await), "NoSuchHostedZone");

    let [create, read, change] = &n.aws.requests()[..] else { panic!("{:#?}", n.aws.requests()) };
    assert_eq!(create.iam_actions, ["ec2:CreateVpcEndpoint", "ec2:CreateTags"]);
    assert_eq!([&create.account, &create.region], [n.aws.account_id(), "us-east-1"]);
    assert_eq!(create.caller, format!("arn:aws:iam::{}:user/admin", n.aws.account_id()));
    assert_eq!(create.parameter("SubnetId.1"), Some(n.subnet.as_str()));
    assert_eq!([create.is_write, read.is_write, change.is_write], [true, false, true]);
    assert_eq!((change.service, change.action.as_str()), (Service::Route53, "ChangeResourceRecordSets"));
    assert_eq!((change.status, change.error_code.as_deref()), (404, Some("NoSuchHostedZone")));
    assert_eq!(change.parameter("ChangeBatch.Changes.1.ResourceRecordSet.Name"), Some("a.db.test"));
    n.aws.clear_requests();
    assert!(n.aws.requests().is_empty());
    Ok(())
}

#[tokio::test]
async fn dropping_the_proxy_closes_its_connections() -> Result<()> {
    let Network { aws, .. } = Network::start().await?;
    let mut connection = TcpStream::connect(aws.url().trim_start_matches("http://")).await?;
    connection.write_all(b"GET / HTTP/1.1\r\nHost: aws\r\n\r\n").await?;
    connection.readable().await?;
    drop(aws);
    let mut answer = String::new();
    tokio::time::timeout(Duration::from_secs(60), connection.read_to_string(&mut answer)).await??;
    assert!(answer.contains("MissingParameter"), "{answer}");
    Ok(())
}
