//! The VPC, the subnets and the group's rules.

use simulated_aws::{NewService, Peer, Rule};

use super::scene::*;
use crate::support::*;

#[tokio::test]
async fn discovery_takes_one_private_subnet_in_each_zone_of_the_service_and_never_detaches_all() -> Result<()> {
    let zones = vec!["us-east-1a".to_owned(), "us-east-1c".to_owned()];
    let s = Scene::offering(setup(), NewService { zones, ..NewService::default() }).await?;
    let seed = async |zone, tags: &[(&str, &str)]| s.aws().seed_subnet(&s.network.vpc, zone, tags).await;
    let twin = seed("us-east-1a", &[CLUSTER_TAG, PRIVATE_TAG]).await?;
    let public = seed("us-east-1c", &[CLUSTER_TAG, ("tier", "edge")]).await?;
    seed("us-east-1c", &[PRIVATE_TAG, ("tier", "edge")]).await?;

    s.settle("db", discovering()).await?;
    assert_eq!(s.endpoint().await?.subnets, [twin.min(s.network.subnets[0].clone())]);

    let asking = |value| json!({"vpc": {"subnetTags": [{"key": "tier", "value": value}, {"key": "", "value": "x"}]}});
    s.edit("db", asking("")).await?;
    s.ready("db").await?;
    assert_eq!(s.endpoint().await?.subnets, [public.as_str()]);

    s.forget_calls();
    s.edit("db", asking("e*")).await?;
    s.fails("db", "NoSubnets", "no subnet is tagged kubernetes.io/cluster/sandbox and tier=e*").await?;
    s.edit("db", json!({"vpc": null})).await?;
    s.fails("db", "NoSubnets", "neither subnetIds nor autoDiscoverSubnets").await?;
    assert_eq!((s.writes(), s.endpoint().await?.subnets), (vec![], vec![public]));
    Ok(())
}

#[tokio::test]
async fn a_burst_fills_the_least_used_vpcs_and_subnets_must_share_one() -> Result<()> {
    let s = Scene::start(setup()).await?;
    let pool = async || Network::seed_tagged(s.aws(), &[("pool", "links")], &[PRIVATE_TAG]).await;
    let (busy, idle) = (pool().await?, pool().await?);
    s.aws().seed_endpoint(&busy.vpc, SERVICE, &[], &[], &[]).await?;
    let untagged = Network::seed_tagged(s.aws(), &[], &[]).await?;
    let offering = |choice| merged(discovering(), json!({"vpc": choice}));

    let names = ["a", "b", "c"];
    for name in names {
        s.create(name, offering(json!({"tags": [{"key": "pool", "value": "links"}]}))).await?;
    }
    for name in names {
        s.ready(name).await?;
    }
    let used = sorted(s.aws().endpoints().await?.into_iter().map(|endpoint| endpoint.vpc));
    assert_eq!(used, sorted([&busy, &busy, &idle, &idle].map(|network| network.vpc.clone())));

    let tie = s.settle("tie", offering(json!({"ids": [busy.vpc, idle.vpc]}))).await?;
    assert_eq!(tie["vpcId"], busy.vpc.clone().min(idle.vpc.clone()));

    s.create("bare", offering(json!({"ids": [untagged.vpc]}))).await?;
    s.create("astride", json!({"vpc": {"subnetIds": [busy.subnets[0], idle.subnets[1]]}})).await?;
    s.fails("bare", "NoSubnets", "no subnet is tagged kubernetes.io/role/internal-elb").await?;
    s.fails("astride", "InvalidSpec", "the subnets must be in one VPC").await?;
    assert_eq!(s.calls("CreateVpcEndpoint"), 4);
    Ok(())
}

#[tokio::test]
async fn rules_with_no_cidr_wait_for_the_nodes_groups_and_outlast_them() -> Result<()> {
    let s = Scene::start(setup().resync("200ms")).await?;
    s.create("db", json!({"securityGroup": {"useVpcCidr": false}})).await?;
    s.wait_condition(KIND, "db", "AWSVpcEndpointReady", "True").await?;
    let object = s.fails("db", "NoSourceGroups", "--node-security-groups").await?;
    assert_eq!(condition(&object, "AWSSecurityGroupReady").status, "False");

    let seed = async |name, tags: &[(&str, &str)]| s.aws().seed_security_group(&s.network.vpc, name, tags, &[]).await;
    seed("stranger", &[("Name", "sandbox-node")]).await?;
    let eks = seed("eks", &[("aws:eks:cluster-name", "sandbox")]).await?;
    s.ready("db").await?;
    assert_eq!(s.rules().await?, [format!("Ingress tcp 443-443 {eks}")]);

    s.aws().ec2("DeleteTags", &[("ResourceId.1", &eks), ("Tag.1.Key", "aws:eks:cluster-name")]).await?;
    s.fails("db", "NoSourceGroups", "").await?;
    assert_eq!(s.rules().await?, [format!("Ingress tcp 443-443 {eks}")]);

    let configured = seed("configured", &[]).await?;
    s.hawser.set_env("HAWSER_NODE_SECURITY_GROUPS", &configured);
    s.hawser.restart()?;
    s.ready("db").await?;
    assert_eq!(s.rules().await?, [format!("Ingress tcp 443-443 {configured}")]);
    Ok(())
}

#[tokio::test]
async fn rules_are_compared_as_ec2_stores_them_and_only_hawsers_own_are_revoked() -> Result<()> {
    let s = Scene::start(setup().resync("200ms")).await?;
    let rules = json!([
        {"protocol": "6", "fromPort": 80, "toPort": 80, "cidrIp": "10.9.8.7/16"},
        {"protocol": "TCP", "fromPort": 80, "toPort": 80, "cidrIp": "10.9.0.0/16"},
        {"protocol": "all", "fromPort": 1, "toPort": 2},
    ]);
    s.settle("db", json!({"securityGroup": {"ingressRules": rules}})).await?;
    assert_eq!(s.rules().await?, ["Ingress -1 -1--1 10.0.0.0/16", "Ingress tcp 80-80 10.9.0.0/16"]);
    let by_hand = Rule::tcp_ingress(22, Peer::Cidr("10.5.0.0/16".into()));
    s.aws().seed_rule(&s.group().await?.id, &by_hand, &[]).await?;
    s.writes_nothing().await?;

    // The Go operator's policy does not grant revoking.
    s.aws().allow_only(super::policy::granted().into_iter().filter(|action| !action.contains("Revoke")));
    s.edit("db", merged(named("db"), json!({"securityGroup": {"ingressRules": [tcp(443)]}}))).await?;
    s.wait_condition(KIND, "db", "ExternalNameServiceReady", "True").await?;
    s.fails("db", "AccessDenied", "RevokeSecurityGroupIngress failed: UnauthorizedOperation: User: ").await?;
    s.aws().allow_all();
    s.ready("db").await?;
    assert_eq!(s.rules().await?, ["Ingress tcp 22-22 10.5.0.0/16", "Ingress tcp 443-443 10.0.0.0/16"]);
    assert_eq!(s.group().await?.rules.len(), 3, "AWS's egress rule stays");
    Ok(())
}
