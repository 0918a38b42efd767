use simulated_aws::{Direction, Peer, Rule};

use super::client::{Reply, code};
use super::network::Network;
use crate::support::Result;

/// Each rule is a protocol, a port, and a CIDR or group id, separated by spaces.
async fn change_rules(n: &Network, action: &str, group: &str, rules: &[&str]) -> Reply {
    let mut call = format!("{action}&GroupId={group}");
    for (index, rule) in (1..).zip(rules) {
        let [protocol, port, peer] = rule.split(' ').collect::<Vec<_>>()[..] else { panic!("{rule}") };
        let peer_field = if peer.starts_with("sg-") { "Groups.1.GroupId" } else { "IpRanges.1.CidrIp" };
        for (field, value) in [("IpProtocol", protocol), ("FromPort", port), ("ToPort", port), (peer_field, peer)] {
            call += &format!("&IpPermissions.{index}.{field}={value}");
        }
    }
    n.client.ec2(call).await
}

async fn authorize(n: &Network, group: &str, rules: &[&str]) -> Reply {
    change_rules(n, "AuthorizeSecurityGroupIngress", group, rules).await
}

async fn ingress(n: &Network) -> Result<Vec<Rule>> {
    let rules = n.aws.security_groups().await?.into_iter().flat_map(|group| group.rules);
    Ok(rules.map(|it| it.rule).filter(|rule| rule.direction == Direction::Ingress).collect())
}

#[tokio::test]
async fn rules_are_stored_in_normal_form_and_all_reported() -> Result<()> {
    let n = Network::start().await?;
    let group = n.new_group("db").await?;
    let reply = authorize(&n, &group, &["6 443 10.0.0.7/24", "all 80 10.1.0.0/16", "50 80 10.2.0.0/16"]).await?;
    assert_eq!(reply.texts("securityGroupRuleSet/item/ipProtocol"), ["tcp", "-1", "50"]);

    let https = |cidr: &str| Rule::tcp_ingress(443, Peer::Cidr(cidr.into()));
    let portless = |protocol: &str, cidr| Rule { protocol: protocol.into(), from_port: -1, to_port: -1, ..https(cidr) };
    assert_eq!(
        ingress(&n).await?,
        [portless("-1", "10.1.0.0/16"), portless("50", "10.2.0.0/16"), https("10.0.0.0/24")]
    );
    Ok(())
}

#[tokio::test]
async fn a_batch_applies_whole_or_not_at_all() -> Result<()> {
    let n = Network::start().await?;
    let group = n.new_group("db").await?;
    authorize(&n, &group, &["tcp 443 10.0.0.0/24"]).await?;
    let before = ingress(&n).await?;

    for (bad, expected) in [
        ("TCP 443 10.0.0.9/24", "InvalidPermission.Duplicate"),
        ("udp 53 10.0.0.0/8", "InvalidParameterValue"),
        ("carrier-pigeon 1 10.0.0.0/8", "InvalidParameterValue"),
        ("tcp 70000 10.0.0.0/8", "InvalidParameterValue"),
        ("tcp 1 fd00::/8", "InvalidParameterValue"),
        ("tcp 1 sg-0", "InvalidGroup.NotFound"),
    ] {
        assert_eq!(code(authorize(&n, &group, &["udp 53 10.0.0.0/8", bad]).await), expected, "{bad}");
    }
    let revoke = async |rules: &[&str]| change_rules(&n, "RevokeSecurityGroupIngress", &group, rules).await;
    assert_eq!(code(revoke(&["tcp 443 10.0.0.0/24", "tcp 1 10.0.0.0/24"]).await), "InvalidPermission.NotFound");
    assert_eq!(ingress(&n).await?, before);
    revoke(&["6 443 10.0.0.1/24"]).await?;
    assert_eq!(ingress(&n).await?, []);
    Ok(())
}

#[tokio::test]
async fn a_group_needs_a_real_vpc_and_a_name_of_its_own() -> Result<()> {
    let n = Network::start().await?;
    n.new_group("db").await?;
    let create =
        async |vpc| n.client.ec2(format!("CreateSecurityGroup&GroupName=db&GroupDescription=d&VpcId={vpc}")).await;
    assert_eq!(code(create("vpc-0").await), "InvalidVpcID.NotFound");
    assert_eq!(code(create(&n.vpc).await), "InvalidGroup.Duplicate");
    Ok(())
}

#[tokio::test]
async fn a_group_stays_until_its_endpoint_is_deleted() -> Result<()> {
    let n = Network::start().await?;
    let group = n.new_group("db").await?;
    let id = n.new_endpoint(&format!("SecurityGroupId.1={group}")).await?;
    let delete = format!("DeleteSecurityGroup&GroupId={group}");
    assert_eq!(code(n.client.ec2(&delete).await), "DependencyViolation");
    n.delete_endpoint(&id).await?;
    assert_eq!(code(n.client.ec2(&delete).await), "DependencyViolation");
    n.aws.step_slow_states();
    n.client.ec2(&delete).await?;
    assert_eq!(n.state(&id).await?, "deleted");
    Ok(())
}

#[tokio::test]
async fn a_group_stays_while_another_groups_rule_names_it() -> Result<()> {
    let n = Network::start().await?;
    let (group, referrer) = (n.new_group("db").await?, n.new_group("app").await?);
    let (rule, delete) = (format!("tcp 443 {group}"), format!("DeleteSecurityGroup&GroupId={group}"));
    authorize(&n, &group, &[&rule]).await?;
    for direction in ["Ingress", "Egress"] {
        let added = change_rules(&n, &format!("AuthorizeSecurityGroup{direction}"), &referrer, &[&rule]).await?;
        assert_eq!(code(n.client.ec2(&delete).await), "DependencyViolation");
        let id = added.text("securityGroupRuleSet/item/securityGroupRuleId");
        n.client.ec2(format!("RevokeSecurityGroup{direction}&GroupId={referrer}&SecurityGroupRuleId.1={id}")).await?;
    }
    n.client.ec2(&delete).await?;
    Ok(())
}
