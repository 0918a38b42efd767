//! The AWS calls that one periodic check of every endpoint takes.
//!
//! The endpoints share an account and a VPC. The contender makes the first, and the others are copies of it,
//! which spares moto thousands of calls.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use hawser_sandbox::patience;
use serde_json::{Value, json};
use simulated_aws::{Aws, EndpointState, NewService, Peer, Record, Rule, Tags};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;
use tokio::time::sleep;

use super::contender::Contender;
use super::workload::concurrently;
use crate::Lineup;
use crate::peers::VpceOperator;
use crate::stage::Stage;

const FLEET: usize = 200;
const ENDPOINT: &str = VpceOperator::ENDPOINT;
const MODEL: &str = "original";
const ZONE: &str = "fleet.example";
/// The peer's, which cannot be changed.
const METRICS: &str = "127.0.0.1:8080";
const COUNTED_PERIODS: u32 = 3;

#[derive(Clone, Copy, PartialEq)]
pub enum Zones {
    One,
    OneEach,
}

impl Zones {
    fn of(self, object: &str) -> String {
        match self {
            Self::One => ZONE.to_owned(),
            Self::OneEach => format!("{object}.{ZONE}"),
        }
    }

    /// Long enough for moto to answer a round. hawser's jitter and the life of its shared reads are both fractions of
    /// the period, so its length does not change the count.
    fn period(self) -> Duration {
        Duration::from_secs(if self == Self::One { 20 } else { 40 })
    }

    /// How many of hawser's checks to move apart, so that every shared read is renewed as often as it can be. Tags
    /// are read for ten zones at a time, so with a zone each that takes all of them.
    fn spread(self) -> u32 {
        if self == Self::One { 25 } else { FLEET as u32 - 1 }
    }
}

pub async fn per_resync(lineup: &Lineup, contender: Contender, zones: Zones) -> Result<f64> {
    let stage = Stage::<VpceOperator>::start(lineup).await?;
    stage.hawser.set_env("HAWSER_METRICS_BIND_ADDRESS", METRICS);
    // The period is shortened, so the pace is raised to match.
    stage.hawser.set_env("HAWSER_ROUTE53_RATE", "1000");
    let aws = stage.aws()?;
    let (manifest, rule) = seed(aws, zones).await?;
    contender.start(&stage)?;
    stage.cluster.apply_object(manifest).await?;
    let model = stage.cluster.wait_for(ENDPOINT, MODEL, VpceOperator::has_ready_parts).await?;
    contender.stop(&stage).await?;
    multiply(&stage, &model, &rule, zones).await?;
    verify(&stage, &rule, zones).await?;

    stage.hawser.set_env("HAWSER_RESYNC_INTERVAL", format!("{}s", zones.period().as_secs()));
    aws.clear_requests();
    contender.start(&stage)?;
    let first_round = first_round(&stage).await?;
    let (from, to) = match contender {
        // At its start it reconciles each object once, as it does every 15 minutes.
        Contender::Peer(_) => (Tally::default(), first_round),
        Contender::Hawser => {
            spread(&stage, zones).await?;
            let from = tally(&stage).await?;
            sleep(zones.period() * COUNTED_PERIODS).await;
            (from, tally(&stage).await?)
        }
    };
    contender.stop(&stage).await?;
    let writes = stage.clouds.writes();
    ensure!(writes.is_empty(), "the endpoints were not settled: {writes:?}");
    verify(&stage, &rule, zones).await?;
    ensure!(to.checks - from.checks >= FLEET, "the checks stopped");
    // Per check that was made and not by the clock, so that a slow machine flatters nobody.
    Ok(((to.calls - from.calls) * FLEET) as f64 / (to.checks - from.checks) as f64)
}

#[derive(Default)]
struct Tally {
    checks: usize,
    calls: usize,
}

async fn first_round(stage: &Stage<VpceOperator>) -> Result<Tally> {
    let (mut last, mut since) = (Tally::default(), Instant::now());
    while last.checks < FLEET {
        sleep(Duration::from_millis(500)).await;
        stage.check()?;
        match tally(stage).await {
            Ok(now) if now.checks > last.checks => (last, since) = (now, Instant::now()),
            _ if since.elapsed() < patience() => {}
            Ok(_) => bail!("the checks stopped after {}", last.checks),
            Err(error) => return Err(error.context("cannot read the metrics")),
        }
    }
    Ok(last)
}

/// hawser's checks start out together, which is cheapest, and jitter takes dozens of periods to spread them. An
/// object's period starts anew when it is annotated.
async fn spread(stage: &Stage<VpceOperator>, zones: Zones) -> Result<()> {
    let mut turns = tokio::time::interval(zones.period() / zones.spread());
    for number in 1..=zones.spread() {
        turns.tick().await;
        let annotation = json!({ "metadata": { "annotations": { "spread": "true" } } });
        stage.cluster.patch(ENDPOINT, &format!("copy{number}"), annotation).await?;
    }
    // The passes that these edits cause are no periodic checks.
    sleep(zones.period() / 2).await;
    Ok(())
}

/// Fails until the contender listens. Both have this metric, and the endpoints are their only objects.
async fn tally(stage: &Stage<VpceOperator>) -> Result<Tally> {
    let (mut connection, mut page) = (TcpStream::connect(METRICS).await?, String::new());
    connection.write_all(b"GET /metrics HTTP/1.0\r\n\r\n").await?;
    connection.read_to_string(&mut page).await?;
    let series = page.lines().filter(|line| line.starts_with("controller_runtime_reconcile_total{"));
    let checks = series.filter_map(|line| line.rsplit(' ').next()?.parse::<usize>().ok()).sum();
    Ok(Tally { checks, calls: stage.aws()?.requests().len() })
}

/// Returns the first object, and the rule that it asks for.
async fn seed(aws: &Aws, zones: Zones) -> Result<(Value, Rule)> {
    let vpc = aws.seed_vpc("10.0.0.0/16", &[]).await?;
    for zone in ["us-east-1a", "us-east-1b"] {
        aws.seed_subnet(&vpc, zone, &[VpceOperator::CLUSTER_TAG, VpceOperator::PRIVATE_TAG]).await?;
    }
    let tags = [("Name", "sandbox-worker-sg"), VpceOperator::CLUSTER_TAG];
    let nodes = aws.seed_security_group(&vpc, "nodes", &tags, &[]).await?;
    let spec = json!({
        "serviceName": aws.add_account().publish_service(NewService::default()).name,
        "vpc": { "autoDiscoverSubnets": true },
        "securityGroup": { "ingressRules": [{ "protocol": "tcp", "fromPort": 443, "toPort": 443 }] },
        "customDns": { "route53PrivateHostedZone": { "domainName": zones.of(MODEL), "record": { "hostname": MODEL } } },
    });
    let manifest = json!({
        "apiVersion": "avo.openshift.io/v1alpha2", "kind": "VpcEndpoint", "metadata": { "name": MODEL }, "spec": spec,
    });
    Ok((manifest, Rule::tcp_ingress(443, Peer::Group(nodes))))
}

async fn multiply(stage: &Stage<VpceOperator>, model: &Value, rule: &Rule, zones: Zones) -> Result<()> {
    let aws = stage.aws()?;
    let first = aws.endpoints().await?.pop().context("the first object has no endpoint")?;
    let group = aws.security_groups().await?.into_iter().find(|group| first.groups == [&*group.id]);
    let group = group.context("the first endpoint lacks its security group")?;
    let subnets: Vec<_> = first.subnets.iter().map(String::as_str).collect();
    let mut names = BTreeMap::new();
    for name in (1..FLEET).map(|number| format!("copy{number}")) {
        let [group_name, endpoint_name] = [&group.tags, &first.tags].map(|tags| tags["Name"].replace(MODEL, &name));
        let (group_tags, endpoint_tags) = (named(&group.tags, &group_name), named(&first.tags, &endpoint_name));
        let id = aws.seed_security_group(&first.vpc, &group_name, &group_tags, std::slice::from_ref(rule)).await?;
        names.insert(aws.seed_endpoint(&first.vpc, &first.service_name, &subnets, &[&id], &endpoint_tags).await?, name);
    }

    let metadata = &model["metadata"];
    let pattern = json!({
        "apiVersion": model["apiVersion"], "kind": model["kind"], "spec": model["spec"], "status": model["status"],
        "metadata": { "name": MODEL, "finalizers": metadata["finalizers"], "annotations": metadata["annotations"] },
    });
    let first_zone = aws.zones().await?.pop().context("the first object has no zone")?;
    let zone_tags: Vec<_> = first_zone.tags.iter().map(|(key, value)| (key.as_str(), value.as_str())).collect();
    let mut objects = Vec::new();
    for endpoint in aws.endpoints().await?.iter().filter(|endpoint| endpoint.id != first.id) {
        let (name, target) = (&names[&endpoint.id], &endpoint.dns_entries[0].name);
        let (zone_name, comment) = (zones.of(name), first_zone.comment.as_deref());
        let zone = match zones {
            Zones::One => first_zone.id.clone(),
            Zones::OneEach => aws.seed_zone_with(&zone_name, &first.vpc, comment, &zone_tags).await?,
        };
        aws.seed_records(&zone, &[Record::new(&format!("{name}.{zone_name}"), "CNAME", target)]).await?;
        let copy = (pattern.to_string().replace(&first.dns_entries[0].name, target))
            .replace(&first.id, &endpoint.id)
            .replace(&group.id, &endpoint.groups[0])
            .replace(&first_zone.id, &zone)
            .replace(MODEL, name);
        objects.push((name, serde_json::from_str::<Value>(&copy)?));
    }
    let store = async |(name, mut object): (&String, Value)| {
        let status = json!({ "status": object["status"].take() });
        stage.cluster.apply_object(object).await?;
        stage.cluster.patch_status(ENDPOINT, name, status).await.map(drop)
    };
    concurrently(objects.into_iter(), store).await
}

fn named<'a>(tags: &'a Tags, name: &'a str) -> Vec<(&'a str, &'a str)> {
    tags.iter().map(|(key, value)| (key.as_str(), if key == "Name" { name } else { value.as_str() })).collect()
}

/// Fails unless every object is ready, and has an endpoint, a group and a record as its spec asks.
async fn verify(stage: &Stage<VpceOperator>, rule: &Rule, zones: Zones) -> Result<()> {
    let aws = stage.aws()?;
    let (endpoints, groups, mut records) = (aws.endpoints().await?, aws.security_groups().await?, Vec::new());
    for zone in aws.zones().await? {
        records.extend(aws.records(&zone.id).await?);
    }
    let objects = stage.cluster.list(ENDPOINT).await?;
    ensure!([objects.len(), endpoints.len(), records.len()] == [FLEET; 3], "there are not {FLEET} of everything");
    for object in &objects {
        let (name, status) = (object["metadata"]["name"].as_str().unwrap_or_default(), &object["status"]);
        let endpoint = endpoints.iter().find(|endpoint| status["vpcEndpointId"] == endpoint.id);
        let group = groups.iter().find(|group| status["securityGroupId"] == group.id);
        let record = records.iter().find(|record| record.name == format!("{name}.{}.", zones.of(name)));
        let is_correct = endpoint.zip(group).zip(record).is_some_and(|((endpoint, group), record)| {
            endpoint.state == EndpointState::Available
                && endpoint.subnets.len() == 2
                && endpoint.groups == [&*group.id]
                && group.rules.iter().any(|stored| stored.rule == *rule)
                && record.values == [&*endpoint.dns_entries[0].name]
        });
        ensure!(is_correct && VpceOperator::has_ready_parts(object), "{name} is not as its spec asks: {status}");
    }
    Ok(())
}
