use simulated_aws::{EndpointState, NewService};

use super::client::{Client, code};
use super::network::Network;
use crate::support::Result;

async fn needing_acceptance() -> Result<Network> {
    Network::with_service(NewService { acceptance_required: true, ..NewService::default() }).await
}

#[tokio::test]
async fn a_service_is_visible_to_other_accounts_in_its_region_until_withdrawn() -> Result<()> {
    let name = "com.amazonaws.vpce.us-east-1.vpce-svc-0123456789abcdef0";
    let zones = vec!["us-east-1a".to_owned(), "us-east-1f".to_owned()];
    let n = Network::with_service(NewService { name: Some(name.into()), zones: zones.clone(), ..Default::default() })
        .await?;
    let describe = format!("DescribeVpcEndpointServices&ServiceName.1={name}");
    let listed = n.client.ec2(&describe).await?;
    assert_eq!(listed.texts("serviceNameSet/item"), [name]);
    assert_eq!(listed.text("serviceDetailSet/item/serviceId"), "vpce-svc-0123456789abcdef0");
    assert_eq!(listed.text("serviceDetailSet/item/owner"), n.provider.account_id());
    assert_eq!(listed.texts("serviceDetailSet/item/availabilityZoneSet/item"), zones);
    let elsewhere = Client::new(&n.aws, &n.aws.in_region("eu-west-1"));
    assert_eq!(code(elsewhere.ec2(&describe).await), "InvalidServiceName");

    let id = n.new_endpoint("").await?;
    n.provider.withdraw_service(name)?;
    assert_eq!(code(n.client.ec2(&describe).await), "InvalidServiceName");
    assert_eq!(n.state(&id).await?, "rejected");
    Ok(())
}

#[tokio::test]
async fn services_are_listed_whole_or_by_filter() -> Result<()> {
    let n = Network::start().await?;
    let sts = "com.amazonaws.us-east-1.sts";
    n.provider.publish_service(NewService { name: Some(sts.into()), ..NewService::default() });
    n.provider.in_region("eu-west-1").publish_service(NewService::default());
    let listed = n.client.ec2("DescribeVpcEndpointServices").await?;
    assert_eq!(listed.texts("serviceNameSet/item"), [&n.service.name, sts]);
    let filtered =
        n.client.ec2("DescribeVpcEndpointServices&Filter.1.Name=service-name&Filter.1.Value.1=*.sts").await?;
    assert_eq!(filtered.texts("serviceNameSet/item"), [sts]);
    Ok(())
}

#[tokio::test]
async fn only_the_owner_lists_accepts_and_rejects() -> Result<()> {
    let n = needing_acceptance().await?;
    let owner = Client::new(&n.aws, &n.provider);
    let (wanted, unwanted) = (n.new_endpoint("").await?, n.new_endpoint("").await?);
    n.aws.step_slow_states();
    let waiting = "DescribeVpcEndpointConnections&Filter.1.Name=vpc-endpoint-state&Filter.1.Value.1=pendingAcceptance";
    let owners = "vpcEndpointConnectionSet/item/vpcEndpointOwner";
    assert_eq!(owner.ec2(waiting).await?.texts(owners), [n.aws.account_id(); 2]);
    assert!(n.client.ec2(waiting).await?.texts(owners).is_empty());

    let decide = |verb, id| format!("{verb}VpcEndpointConnections&ServiceId={}&VpcEndpointId.1={id}", n.service.id);
    assert_eq!(code(n.client.ec2(decide("Accept", &wanted)).await), "InvalidVpcEndpointServiceId.NotFound");
    let accepted = owner.ec2(decide("Accept", &wanted) + "&VpcEndpointId.2=vpce-0").await?;
    assert_eq!(accepted.texts("unsuccessful/item/resourceId"), ["vpce-0"]);
    owner.ec2(decide("Reject", &unwanted)).await?;
    assert_eq!([n.state(&wanted).await?, n.state(&unwanted).await?], ["pending", "rejected"]);
    assert!(owner.ec2(waiting).await?.texts(owners).is_empty());
    Ok(())
}

#[tokio::test]
async fn the_helpers_refuse_an_unknown_or_foreign_endpoint() -> Result<()> {
    let n = needing_acceptance().await?;
    let (name, other) = (&n.service.name, n.provider.publish_service(NewService::default()).name);
    let id = n.new_endpoint("").await?;
    assert_eq!(code(n.provider.accept_endpoint(name, "vpce-0")), "InvalidVpcEndpoint.NotFound");
    assert_eq!(code(n.provider.accept_endpoint(&other, &id)), "InvalidVpcEndpoint.NotFound");
    assert_eq!(code(n.provider.reject_endpoint(&other, &id)), "InvalidVpcEndpoint.NotFound");
    assert_eq!(n.aws.endpoint_state(&id), Some(EndpointState::PendingAcceptance));

    n.provider.accept_endpoint(name, &id)?;
    n.aws.step_slow_states();
    n.provider.accept_endpoint(name, &id)?;
    assert_eq!(n.aws.endpoint_state(&id), Some(EndpointState::Available));
    n.provider.reject_endpoint(name, &id)?;
    assert_eq!(code(n.provider.accept_endpoint(name, &id)), "InvalidState");
    Ok(())
}
