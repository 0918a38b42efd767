use std::time::Duration;

use simulated_aws::{EndpointState, NewService, Options};

use super::client::{assert_refused, code};
use super::network::Network;
use crate::support::Result;

#[tokio::test]
async fn passes_through_each_state_and_then_is_not_found() -> Result<()> {
    let n = Network::start().await?;
    let id = n.new_endpoint("").await?;
    assert_eq!(n.state(&id).await?, "pending");
    n.aws.step_slow_states();
    assert_eq!(n.state(&id).await?, "available");

    n.delete_endpoint(&id).await?;
    for state in ["deleting", "deleted"] {
        assert_eq!(n.state(&id).await?, state);
        n.aws.step_slow_states();
    }
    assert_eq!(code(n.endpoint(&id).await), "InvalidVpcEndpointId.NotFound");
    assert!(n.client.ec2("DescribeVpcEndpoints").await?.all("vpcEndpointSet/item").is_empty());
    assert_eq!(n.delete_endpoint(&id).await?.text("unsuccessful/item/error/code"), "InvalidVpcEndpoint.NotFound");
    Ok(())
}

#[tokio::test]
async fn slow_states_end_by_themselves_unless_held_or_forced() -> Result<()> {
    let slow_states = Duration::from_millis(20);
    let n = Network::with_options(Options { slow_states, ..Options::default() }).await?;
    let (id, forced) = (n.new_endpoint("").await?, n.new_endpoint("").await?);
    n.aws.force_endpoint_state(&forced, EndpointState::Pending)?;
    tokio::time::sleep(slow_states * 2).await;
    assert_eq!(n.state(&id).await?, "pending");

    n.aws.release_slow_states();
    tokio::time::sleep(slow_states * 2).await;
    assert_eq!([n.state(&id).await?, n.state(&forced).await?], ["available", "pending"]);
    n.delete_endpoint(&forced).await?;
    tokio::time::sleep(slow_states * 3).await;
    assert_eq!(n.aws.endpoint_state(&forced), None);
    Ok(())
}

#[tokio::test]
async fn a_token_replays_and_refuses_other_parameters() -> Result<()> {
    let n = Network::start().await?;
    let (first, second) = tokio::try_join!(n.new_endpoint("ClientToken=t"), n.new_endpoint("ClientToken=t"))?;
    assert_eq!(first, second);
    assert_eq!(n.aws.endpoints().await?.len(), 1);
    assert_eq!(code(n.create_endpoint("ClientToken=t").await), "IdempotentParameterMismatch");
    assert_ne!(n.new_endpoint("ClientToken=T").await?, first);
    assert_eq!(code(n.create_endpoint(&format!("ClientToken={}", "t".repeat(65))).await), "InvalidParameterValue");

    n.delete_endpoint(&first).await?;
    n.aws.step_slow_states();
    n.aws.step_slow_states();
    let replayed = n.create_endpoint(&format!("ClientToken=t&SubnetId.1={}", n.subnet)).await?;
    assert_eq!([replayed.text("vpcEndpoint/vpcEndpointId"), replayed.text("vpcEndpoint/state")], [&first, "deleted"]);
    Ok(())
}

#[tokio::test]
async fn creation_refuses_what_cannot_work() -> Result<()> {
    let n = Network::start().await?;
    let same_zone = n.aws.seed_subnet(&n.vpc, "us-east-1a", &[]).await?;
    let unserved = n.aws.seed_subnet(&n.vpc, "us-east-1d", &[]).await?;
    let other_vpc = n.aws.seed_vpc("10.1.0.0/16", &[]).await?;
    let foreign_subnet = n.aws.seed_subnet(&other_vpc, "us-east-1a", &[]).await?;
    let foreign_group = n.aws.seed_security_group(&other_vpc, "foreign", &[], &[]).await?;

    for (fields, code, words) in [
        ("ServiceName=com.amazonaws.vpce.us-east-1.vpce-svc-0".into(), "InvalidServiceName", "vpce-svc-0"),
        ("VpcEndpointType=Gateway".into(), "InvalidParameter", "Gateway"),
        ("VpcId=vpc-0".into(), "InvalidVpcID.NotFound", "vpc-0"),
        ("SubnetId.1=subnet-0".into(), "InvalidSubnetID.NotFound", "subnet-0"),
        ("SecurityGroupId.1=sg-0".into(), "InvalidGroup.NotFound", "sg-0"),
        (format!("SubnetId.1={}&SubnetId.2={same_zone}", n.subnet), "DuplicateSubnetsInSameZone", same_zone.as_str()),
        (format!("SubnetId.1={unserved}"), "InvalidParameter", "availability zone"),
        (format!("SubnetId.1={foreign_subnet}"), "InvalidParameter", "does not belong"),
        (format!("SecurityGroupId.1={foreign_group}"), "InvalidParameter", "does not belong"),
        ("PrivateDnsEnabled=true".into(), "InvalidParameter", "does not provide a private DNS name"),
    ] {
        assert_refused(n.create_endpoint(&fields).await, code, words);
    }
    assert_eq!(n.aws.endpoints().await?, []);
    Ok(())
}

#[tokio::test]
async fn a_bare_endpoint_has_the_default_group_and_no_names() -> Result<()> {
    let n = Network::start().await?;
    let created = n.create_endpoint("").await?;
    assert_eq!(created.texts("vpcEndpoint/groupSet/item/groupName"), ["default"]);
    assert_eq!(created.text("vpcEndpoint/privateDnsEnabled"), "false");
    assert!(created.all("vpcEndpoint/dnsEntrySet/item").is_empty());
    Ok(())
}

fn with_private_name(acceptance_required: bool) -> NewService {
    NewService { acceptance_required, private_dns_name: Some("db.example.com".into()), ..NewService::default() }
}

#[tokio::test]
async fn names_are_regional_then_zonal_then_private() -> Result<()> {
    let n = Network::with_service(with_private_name(false)).await?;
    let id = n.new_endpoint("").await?;
    let names = n.endpoint(&id).await?.texts("dnsEntrySet/item/dnsName");
    let (host, _) = names[0].split_once('.').unwrap();
    let base = format!("{}.us-east-1.vpce.amazonaws.com", n.service.id);
    assert!(host.starts_with(&format!("{id}-")), "{host}");
    assert_eq!(names, [format!("{host}.{base}"), format!("{host}-us-east-1a.{base}"), "db.example.com".into()]);
    assert_refused(n.create_endpoint("PrivateDnsEnabled=true").await, "InvalidParameter", "conflicting DNS domain");
    Ok(())
}

#[tokio::test]
async fn private_dns_needs_acceptance_and_dns_hostnames() -> Result<()> {
    let n = Network::with_service(with_private_name(true)).await?;
    let id = n.new_endpoint("").await?;
    let enable = async || n.modify_endpoint(&id, "PrivateDnsEnabled=true").await;
    let set_hostnames =
        async |value| n.aws.ec2("ModifyVpcAttribute", &[("VpcId", &n.vpc), ("EnableDnsHostnames.Value", value)]).await;
    assert_refused(enable().await, "InvalidParameter", "accepted");
    n.provider.accept_endpoint(&n.service.name, &id)?;
    n.aws.step_slow_states();
    set_hostnames("false").await?;
    assert_refused(enable().await, "InvalidParameter", "enableDnsHostnames");
    set_hostnames("true").await?;

    for value in ["true", "false"] {
        n.modify_endpoint(&id, &format!("PrivateDnsEnabled={value}")).await?;
        assert_eq!(n.endpoint(&id).await?.text("privateDnsEnabled"), value);
        n.aws.step_slow_states();
    }
    Ok(())
}

#[tokio::test]
async fn changes_come_one_at_a_time_and_are_checked() -> Result<()> {
    let n = Network::start().await?;
    let (old_group, new_group) = (n.new_group("old").await?, n.new_group("new").await?);
    let id = n.new_endpoint(&format!("SecurityGroupId.1={old_group}")).await?;
    let same_zone = n.aws.seed_subnet(&n.vpc, "us-east-1a", &[]).await?;
    let (remove, add) = (format!("RemoveSubnetId.1={}", n.subnet), format!("AddSubnetId.1={same_zone}"));
    let ungroup = format!("RemoveSecurityGroupId.1={old_group}");
    n.aws.step_slow_states();
    assert_eq!(code(n.modify_endpoint(&id, &format!("{remove}&{add}")).await), "DuplicateSubnetsInSameZone");
    assert_refused(n.modify_endpoint(&id, &ungroup).await, "InvalidParameter", "at least one");

    for fields in [remove, add, format!("AddSecurityGroupId.1={new_group}&{ungroup}")] {
        n.modify_endpoint(&id, &fields).await?;
        assert_refused(n.modify_endpoint(&id, &fields).await, "OperationInProgress", "in progress");
        n.aws.step_slow_states();
    }
    let endpoint = n.aws.endpoints().await?.remove(0);
    assert_eq!((endpoint.subnets, endpoint.groups), (vec![same_zone], vec![new_group]));
    Ok(())
}
