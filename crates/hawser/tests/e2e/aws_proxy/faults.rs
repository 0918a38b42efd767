use std::time::{Duration, Instant};

use simulated_aws::{Fault, Options, Rate, Throttling};

use super::client::{Client, NO_REPLY, code};
use super::network::Network;
use crate::support::Result;

const HOUR: Duration = Duration::from_secs(3600);
const TWO_AN_HOUR: Rate = Rate { burst: 2, refill: HOUR };

async fn throttled(throttling: Throttling) -> Result<Network> {
    Network::with_options(Options { throttling: Some(throttling), ..Options::default() }).await
}

#[tokio::test]
async fn injected_faults_come_in_order_and_run_out() -> Result<()> {
    let n = Network::start().await?;
    n.aws.inject("CreateVpcEndpoint", 2, Fault::error("Unavailable"));
    n.aws.inject("CreateVpcEndpoint", 1, Fault::LoseReply);
    for (expected, endpoints) in [("Unavailable", 0), ("Unavailable", 0), (NO_REPLY, 1)] {
        assert_eq!(code(n.create_endpoint("").await), expected);
        assert_eq!(n.aws.endpoints().await?.len(), endpoints);
    }
    n.create_endpoint("").await?;
    let logged: Vec<_> = n.aws.requests().iter().map(|request| (request.status, request.reply_lost)).collect();
    assert_eq!(logged, [(503, false), (503, false), (200, true), (200, false)]);
    Ok(())
}

#[tokio::test]
async fn a_delayed_call_takes_at_least_that_long() -> Result<()> {
    let n = Network::start().await?;
    let (delay, start) = (Duration::from_millis(200), Instant::now());
    n.aws.inject("GetCallerIdentity", 1, Fault::Delay(delay));
    n.client.sts("GetCallerIdentity").await?;
    assert!(start.elapsed() >= delay);
    Ok(())
}

#[tokio::test]
async fn ec2_throttles_per_account_and_action() -> Result<()> {
    let n =
        throttled(Throttling { ec2_reads: TWO_AN_HOUR, endpoint_writes: TWO_AN_HOUR, ..Default::default() }).await?;
    for _ in 0..2 {
        n.client.ec2("DescribeVpcs").await?;
        n.create_endpoint("").await?;
    }
    assert_eq!(code(n.client.ec2("DescribeVpcs").await), "RequestLimitExceeded");
    assert_eq!(code(n.create_endpoint("").await), "RequestLimitExceeded");
    n.client.ec2("DescribeSubnets").await?;
    Client::new(&n.aws, &n.provider).ec2("DescribeVpcs").await?;
    Ok(())
}

#[tokio::test]
async fn route53_throttles_per_account_and_zone() -> Result<()> {
    let n = throttled(Throttling { route53: TWO_AN_HOUR, zone_busy: HOUR, ..Default::default() }).await?;
    let zone = n.aws.seed_zone("db.test", &n.vpc).await?;
    let change = ["UPSERT a.db.test A 10.0.0.1"];
    n.client.change_records(&zone, &change).await?;
    assert_eq!(code(n.client.change_records(&zone, &change).await), "PriorRequestNotComplete");
    assert_eq!(code(n.client.get("hostedzone").await), "Throttling");
    Client::new(&n.aws, &n.provider).get("hostedzone").await?;
    Ok(())
}

#[tokio::test]
async fn new_zones_have_a_lower_limit_and_tagging_has_its_own_code() -> Result<()> {
    let n = throttled(Throttling { zone_creations: TWO_AN_HOUR, ..Default::default() }).await?;
    n.client.create_zone("a.test", &n.vpc, "a").await?;
    n.client.create_zone("b.test", &n.vpc, "b").await?;
    assert_eq!(code(n.client.create_zone("c.test", &n.vpc, "c").await), "Throttling");

    let n = throttled(Throttling { route53: TWO_AN_HOUR, ..Default::default() }).await?;
    let tags = format!("tags/hostedzone/{}", n.aws.seed_zone("db.test", &n.vpc).await?);
    n.client.get(&tags).await?;
    n.client.get(&tags).await?;
    assert_eq!(code(n.client.get(&tags).await), "ThrottlingException");
    Ok(())
}
