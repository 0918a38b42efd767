use std::time::Duration;

use simulated_aws::Options;

use super::client::{Client, code};
use super::network::Network;
use crate::support::Result;

/// The ids on each page of an EC2 list.
async fn pages(n: &Network, call: &str, ids: &str) -> Result<Vec<Vec<String>>> {
    let (mut pages, mut next) = (Vec::new(), String::new());
    loop {
        let page = n.client.ec2(format!("{call}{next}")).await?;
        pages.push(page.texts(ids));
        let Some(token) = page.find("nextToken") else { return Ok(pages) };
        next = format!("&NextToken={}", token.content);
    }
}

#[tokio::test]
async fn a_repeated_read_shows_the_writes_between_and_only_its_own_account_and_region() -> Result<()> {
    let n = Network::start().await?;
    let call = "DescribeVpcs&Filter.1.Name=tag-key&Filter.1.Value.1=counted";
    let accounts = [n.provider.clone(), n.provider.in_region("eu-west-1"), n.aws.add_account()];
    for account in &accounts {
        let client = Client::new(&n.aws, account);
        assert_eq!(client.ec2(call).await?.texts("vpcSet/item/vpcId"), [""; 0]);
        let vpc = account.seed_vpc("10.1.0.0/16", &[("counted", "")]).await?;
        assert_eq!(client.ec2(call).await?.texts("vpcSet/item/vpcId"), [vpc]);
    }
    Ok(())
}

#[tokio::test]
async fn filters_of_one_name_must_all_match() -> Result<()> {
    let n = Network::start().await?;
    let both = n.aws.seed_subnet(&n.vpc, "us-east-1b", &[("cluster", ""), ("internal", "1")]).await?;
    for key in ["cluster", "internal"] {
        n.aws.seed_subnet(&n.vpc, "us-east-1b", &[(key, "")]).await?;
    }
    let call =
        "DescribeSubnets&Filter.1.Name=tag-key&Filter.1.Value.1=clu*&Filter.2.Name=tag-key&Filter.2.Value.1=internal";
    assert_eq!(n.client.ec2(call).await?.texts("subnetSet/item/subnetId"), [both]);
    Ok(())
}

#[tokio::test]
async fn endpoints_are_filtered_by_id_tag_and_true_state() -> Result<()> {
    let n = Network::start().await?;
    let tag =
        "TagSpecification.1.ResourceType=vpc-endpoint&TagSpecification.1.Tag.1.Key=Name&TagSpecification.1.Tag.1.Value";
    let available = n.new_endpoint(&format!("{tag}=a%26%3Cb")).await?;
    n.aws.step_slow_states();
    let pending = n.new_endpoint(&format!("{tag}=c")).await?;
    for (name, value, expected) in [
        ("vpc-endpoint-id", pending.as_str(), &pending),
        ("vpc-endpoint-state", "pending", &pending),
        ("vpc-endpoint-state", "available", &available),
        ("tag:Name", "a%26%3Cb", &available),
    ] {
        let listed =
            n.client.ec2(format!("DescribeVpcEndpoints&Filter.1.Name={name}&Filter.1.Value.1={value}")).await?;
        assert_eq!(listed.texts("vpcEndpointSet/item/vpcEndpointId"), [expected.as_str()], "{name}");
    }
    assert_eq!(n.endpoint(&available).await?.text("tagSet/item/value"), "a&<b");
    Ok(())
}

#[tokio::test]
async fn max_results_pages_and_is_checked() -> Result<()> {
    let n = Network::start().await?;
    let seeding = (0..6).map(|_| n.aws.seed_subnet(&n.vpc, "us-east-1b", &[]));
    let mut subnets = futures::future::try_join_all(seeding).await?;
    subnets.push(n.subnet.clone());
    subnets.sort_by(|a, b| b.cmp(a));
    let call = format!("DescribeSubnets&Filter.1.Name=vpc-id&Filter.1.Value.1={}&MaxResults=5", n.vpc);
    assert_eq!(pages(&n, &call, "subnetSet/item/subnetId").await?, [&subnets[..5], &subnets[5..]]);

    for (fields, expected) in [
        ("MaxResults=4", "InvalidParameterValue"),
        (&format!("MaxResults=5&SubnetId.1={}", n.subnet), "InvalidParameterCombination"),
        ("NextToken=nonsense", "InvalidPaginationToken"),
    ] {
        assert_eq!(code(n.client.ec2(format!("DescribeSubnets&{fields}")).await), expected);
    }
    Ok(())
}

#[tokio::test]
async fn a_page_size_cuts_every_list_of_a_client() -> Result<()> {
    let n = Network::with_options(Options { page_size: Some(1), ..Options::default() }).await?;
    for name in ["a", "b"] {
        n.new_endpoint(&format!("SecurityGroupId.1={}", n.new_group(name).await?)).await?;
    }
    for (call, ids) in [
        ("DescribeVpcs", "vpcSet/item/vpcId"),
        ("DescribeSecurityGroups", "securityGroupInfo/item/groupId"),
        ("DescribeSecurityGroupRules", "securityGroupRuleSet/item/securityGroupRuleId"),
        ("DescribeVpcEndpoints", "vpcEndpointSet/item/vpcEndpointId"),
    ] {
        let whole = n.aws.ec2(call, &[]).await?.texts(ids);
        assert!(whole.len() > 1, "{call}");
        assert_eq!(pages(&n, call, ids).await?, whole.chunks(1).collect::<Vec<_>>(), "{call}");
    }
    Ok(())
}

#[tokio::test]
async fn what_a_client_created_is_unknown_to_it_for_a_while() -> Result<()> {
    let n = Network::with_options(Options { read_lag: Duration::from_secs(3600), ..Options::default() }).await?;
    let (group, id) = (n.new_group("db").await?, n.new_endpoint("ClientToken=t").await?);
    let by_id = format!("DescribeSecurityGroups&GroupId.1={group}");
    let by_name = "DescribeSecurityGroups&Filter.1.Name=group-name&Filter.1.Value.1=db";
    assert_eq!(code(n.client.ec2(&by_id).await), "InvalidGroup.NotFound");
    assert_eq!(code(n.create_endpoint(&format!("SecurityGroupId.1={group}")).await), "InvalidGroup.NotFound");
    assert!(n.client.ec2(by_name).await?.all("securityGroupInfo/item").is_empty());
    assert_eq!(code(n.endpoint(&id).await), "InvalidVpcEndpointId.NotFound");
    assert!(n.client.ec2("DescribeVpcEndpoints").await?.all("vpcEndpointSet/item").is_empty());
    assert_eq!(n.new_endpoint("ClientToken=t").await?, id);
    assert_eq!(n.aws.endpoints().await?.len(), 1);

    n.aws.end_read_lag();
    assert_eq!(n.client.ec2(by_name).await?.text("securityGroupInfo/item/groupId"), group);
    assert_eq!(n.state(&id).await?, "pending");
    Ok(())
}

#[tokio::test]
async fn lag_ends_by_itself() -> Result<()> {
    let read_lag = Duration::from_millis(20);
    let n = Network::with_options(Options { read_lag, ..Options::default() }).await?;
    let id = n.new_endpoint("").await?;
    tokio::time::sleep(read_lag).await;
    assert_eq!(n.state(&id).await?, "pending");
    Ok(())
}
