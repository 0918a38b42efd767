use std::time::Duration;

use simulated_aws::{AccessKey, ApiError, Options};

use super::client::{Client, assert_refused, code};
use super::network::Network;
use crate::support::Result;

/// A client that acts in the session which `action` opens.
async fn session(client: &Client, action: &str, role: &str, fields: &str) -> Result<Client, ApiError> {
    let reply = client.sts(format!("{action}&RoleArn={role}&RoleSessionName=test&{fields}")).await?;
    let field = |name| reply.text(&format!("{action}Result/Credentials/{name}")).to_owned();
    let mut session = client.clone();
    session.key = Some(AccessKey { id: field("AccessKeyId"), secret: field("SecretAccessKey") });
    session.session_token = Some(field("SessionToken"));
    Ok(session)
}

async fn assume(client: &Client, role: &str) -> Result<Client, ApiError> {
    session(client, "AssumeRole", role, "").await
}

async fn refusal(client: &Client, role: &str) -> Option<String> {
    assume(client, role).await.err().map(|error| error.code)
}

#[tokio::test]
async fn proxies_on_one_moto_share_nothing() -> Result<()> {
    let (one, mut other) = tokio::try_join!(Network::start(), Network::start())?;
    let zone = one.aws.seed_zone("db.test", &one.vpc).await?;
    assert_eq!(code(other.client.ec2(format!("DescribeVpcs&VpcId.1={}", one.vpc)).await), "InvalidVpcID.NotFound");
    assert_eq!(code(other.client.get(format!("hostedzone/{zone}")).await), "NoSuchHostedZone");
    assert!(other.client.get("hostedzone").await?.all("HostedZones/HostedZone").is_empty());

    other.client.key = Some(one.aws.access_key().clone());
    assert_eq!(code(other.client.ec2("DescribeVpcs").await), "AuthFailure");
    assert_eq!(code(other.client.get("hostedzone").await), "InvalidClientTokenId");
    other.client.key = None;
    assert_eq!(code(other.client.sts("GetCallerIdentity").await), "MissingAuthenticationToken");
    Ok(())
}

#[tokio::test]
async fn a_role_is_open_to_whom_it_trusts() -> Result<()> {
    let n = Network::start().await?;
    let first = n.provider.add_role("first", &[n.aws.account_id()]);
    let second = n.aws.add_role("second", &[&first]);
    for role in [&second, &format!("{first}-unknown")] {
        assert_eq!(refusal(&n.client, role).await.as_deref(), Some("AccessDenied"));
    }

    let mut as_first = assume(&n.client, &first).await?;
    let identity = as_first.sts("GetCallerIdentity").await?;
    let account = n.provider.account_id();
    assert_eq!(identity.text("GetCallerIdentityResult/Arn"), format!("arn:aws:sts::{account}:assumed-role/first/test"));
    let own_vpc = format!("DescribeVpcs&VpcId.1={}", n.vpc);
    assert_eq!(code(as_first.ec2(&own_vpc).await), "InvalidVpcID.NotFound");
    assume(&as_first, &second).await?.ec2(&own_vpc).await?;
    assert_eq!(n.aws.requests().last().unwrap().caller, second);

    let too_long = session(&as_first, "AssumeRole", &second, "DurationSeconds=3601").await;
    assert_eq!(too_long.err().unwrap().code, "ValidationError");
    as_first.session_token = None;
    assert_eq!(code(as_first.ec2("DescribeVpcs").await), "AuthFailure");
    Ok(())
}

#[tokio::test]
async fn a_web_identity_needs_its_token_and_sessions_expire() -> Result<()> {
    let mut n = Network::with_options(Options { session_limit: Some(Duration::ZERO), ..Options::default() }).await?;
    n.client.key = None;
    let role = n.aws.add_web_identity_role("pod", "right");
    let open = async |token| session(&n.client, "AssumeRoleWithWebIdentity", &role, token).await;
    assert_eq!(open("WebIdentityToken=wrong").await.err().unwrap().code, "AccessDenied");
    let expired = open("WebIdentityToken=right").await?;
    assert_eq!(code(expired.ec2("DescribeVpcs").await), "RequestExpired");
    assert_eq!(code(expired.get("hostedzone").await), "ExpiredToken");
    Ok(())
}

#[tokio::test]
async fn an_allow_list_covers_implied_actions() -> Result<()> {
    let n = Network::start().await?;
    let role = n.aws.add_role("dns", &[n.aws.account_id()]);
    n.aws.allow_only(["ec2:CreateVpc*", "sts:AssumeRole"]);
    n.aws.allow_role_only(&role, ["route53:*"]);
    n.create_endpoint("").await?;
    let tagged = "TagSpecification.1.ResourceType=vpc-endpoint&TagSpecification.1.Tag.1.Key=k";
    assert_refused(n.create_endpoint(tagged).await, "UnauthorizedOperation", "ec2:CreateTags");
    assert_refused(n.client.get("hostedzone").await, "AccessDenied", "route53:ListHostedZones");
    assert_eq!(n.aws.endpoints().await?.len(), 1);

    let as_role = assume(&n.client, &role).await?;
    as_role.get("hostedzone").await?;
    assert_refused(as_role.create_zone("db.test", &n.vpc, "ref").await, "AccessDenied", "ec2:DescribeVpcs");
    n.aws.allow_all();
    n.client.get("hostedzone").await?;
    Ok(())
}

#[tokio::test]
async fn govcloud_works() -> Result<()> {
    let n = Network::with_options(Options { region: "us-gov-west-1".into(), ..Options::default() }).await?;
    let role = n.aws.add_role("operator", &[n.aws.account_id()]);
    assert!(role.starts_with("arn:aws-us-gov:iam::"), "{role}");
    assume(&n.client, &role).await?.create_zone("db.test", &n.vpc, "ref").await?;
    n.new_endpoint("").await?;
    assert_eq!(n.aws.zones().await?[0].vpcs[0].region, "us-gov-west-1");
    assert!(n.aws.endpoints().await?[0].dns_entries[0].name.contains(".us-gov-west-1."));
    Ok(())
}
