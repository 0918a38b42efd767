//! What periodic checks over many objects cost, and the metrics that watch them.

use std::collections::BTreeMap;

use futures::{StreamExt, TryStreamExt, stream};
use hawser_sandbox::system::Port;
use simulated_aws::{Peer, Record, Rule};

use super::scene::*;
use crate::support::*;

const FLEET: usize = 200;
const MOST_CALLS: usize = 70;
const PASSES: &str =
    r#"controller_runtime_reconcile_total{controller="vpcendpoints.avo.openshift.io",result="success"}"#;

struct Metrics(Port);

impl Metrics {
    /// The value of a series, if hawser is up and has it.
    async fn read(&self, series: &str) -> Option<f64> {
        let http = reqwest::Client::builder().no_proxy().build().ok()?;
        let page = http.get(format!("{}/metrics", self.0.http_url())).send().await.ok()?.text().await.ok()?;
        page.lines().find_map(|line| line.strip_prefix(series)?.trim().parse().ok())
    }
}

async fn measured(setup: Setup) -> Result<(Scene, Metrics)> {
    let port = Port::reserve()?;
    Ok((Scene::start(setup.env("HAWSER_METRICS_BIND_ADDRESS", &port.address().to_string())).await?, Metrics(port)))
}

/// Copies the settled object `first` and its resources, which is several times cheaper than having hawser make them.
async fn multiply(s: &Scene, first: &Value) -> Result<()> {
    let (aws, vpc, model) = (s.aws(), &s.network.vpc, s.endpoint().await?);
    let subnets: Vec<_> = model.subnets.iter().map(String::as_str).collect();
    let mut groups = BTreeMap::new();
    for name in (1..FLEET).map(|number| format!("copy{number}")) {
        let (group_name, endpoint_name) = (format!("sandbox-{name}-sg"), format!("sandbox-{name}-vpce"));
        let tags = |name| [("Name", name), CLUSTER_TAG, OPERATOR_TAG, ("red-hat-managed", "true")];
        let rule = Rule::tcp_ingress(443, Peer::Cidr(VPC_CIDR.into()));
        let group = aws.seed_security_group(vpc, &group_name, &tags(&*group_name), &[rule]).await?;
        groups.insert(aws.seed_endpoint(vpc, SERVICE, &subnets, &[&group], &tags(&*endpoint_name)).await?, name);
    }
    let (mut records, mut objects) = (Vec::new(), Vec::new());
    for endpoint in aws.endpoints().await?.iter().filter(|endpoint| endpoint.id != model.id) {
        let (name, target) = (&groups[&endpoint.id], &endpoint.dns_entries[0].name);
        records.push(Record::new(&format!("{name}.example.internal"), "CNAME", target));
        let metadata =
            json!({"name": "first", "finalizers": [FINALIZER], "annotations": first["metadata"]["annotations"]});
        let copy = json!({
            "apiVersion": first["apiVersion"], "kind": KIND, "metadata": metadata,
            "spec": first["spec"], "status": first["status"],
        });
        let copy = (copy.to_string().replace(&model.dns_entries[0].name, target))
            .replace(&model.id, &endpoint.id)
            .replace(&model.groups[0], &endpoint.groups[0])
            .replace("first", name);
        objects.push(serde_json::from_str::<Value>(&copy)?);
    }
    aws.seed_records(text(&first["status"]["hostedZoneId"]), &records).await?;
    let store = |object: Value| async move {
        s.apply_object(object.clone()).await?;
        s.patch_status(KIND, text(&object["metadata"]["name"]), json!({"status": object["status"]})).await.map(drop)
    };
    stream::iter(objects).map(store).buffer_unordered(4).try_collect().await
}

/// The passes at start are periodic checks like any other, and they come with no waiting.
async fn one_round(s: &Scene, metrics: &Metrics, objects: usize) -> Result<usize> {
    s.forget_calls();
    s.hawser.start()?;
    eventually("every object has been checked", async || Ok(metrics.read(PASSES).await >= Some(objects as f64)))
        .await?;
    s.hawser.stop().await?;
    Ok(s.aws().requests().len())
}

#[tokio::test]
async fn a_round_over_200_settled_endpoints_shares_its_reads_and_notices_drift() -> Result<()> {
    let (s, metrics) = measured(setup()).await?;
    let record = zone_spec(json!({"domainName": "example.internal", "record": {"hostname": "first"}}));
    s.create("first", merged(discovering(), record)).await?;
    let first = s.wait_ready(KIND, "first").await?;
    s.hawser.stop().await?;
    multiply(&s, &first).await?;

    let audit = s.audit()?;
    let calls = one_round(&s, &metrics, FLEET).await?;
    assert!(calls <= MOST_CALLS && s.writes().is_empty() && audit.writes()?.is_empty(), "{calls} calls");

    let zone = text(&first["status"]["hostedZoneId"]);
    let records = s.aws().records(zone).await?;
    s.aws().seed_records(zone, &[Record::new("copy7.example.internal", "CNAME", "wrong.example")]).await?;
    let group = s.get(KIND, "copy150").await?["status"]["securityGroupId"].take();
    s.aws().ec2("DeleteTags", &[("ResourceId.1", text(&group)), ("Tag.1.Key", CLUSTER_TAG.0)]).await?;
    let calls_with_repairs = one_round(&s, &metrics, FLEET).await?;
    assert_eq!(sorted(s.writes()), ["ChangeResourceRecordSets", "CreateTags"]);
    assert!(calls_with_repairs <= MOST_CALLS && s.aws().records(zone).await? == records, "{calls_with_repairs} calls");
    println!("AWS calls in a round over {FLEET} endpoints: {calls}; with two repairs: {calls_with_repairs}");
    Ok(())
}

#[tokio::test]
async fn the_many_zones_of_a_vpc_are_read_together_where_that_is_granted_and_their_drift_is_noticed() -> Result<()> {
    const OWN_ZONES: usize = 3;
    let (s, metrics) = measured(setup()).await?;
    let mut zones = Vec::new();
    for name in (0..OWN_ZONES).map(|number| format!("db{number}")) {
        let record = zone_spec(json!({"domainName": format!("{name}.internal"), "record": {"hostname": "db"}}));
        s.create(&name, merged(named(&name), record)).await?;
        zones.push(text(&s.wait_ready(KIND, &name).await?["status"]["hostedZoneId"]).to_owned());
    }
    s.hawser.stop().await?;
    for number in 0..10 {
        s.aws().seed_zone(&format!("other{number}.internal"), &s.network.vpc).await?;
    }
    let reads =
        || ["ListHostedZones", "ListTagsForResources", "GetHostedZone", "ListTagsForResource"].map(|it| s.calls(it));
    one_round(&s, &metrics, OWN_ZONES).await?;
    assert_eq!((reads(), s.writes().len()), ([1, 1, 0, 0], 0));

    let tagged = s.aws().zones().await?;
    s.untag_zone(&zones[1]).await?;
    one_round(&s, &metrics, OWN_ZONES).await?;
    assert_eq!(s.writes(), ["ChangeTagsForResource"]);
    assert_eq!(s.aws().zones().await?, tagged);

    s.aws().allow_only(super::policy::granted().into_iter().filter(|action| action != "route53:ListHostedZones"));
    one_round(&s, &metrics, OWN_ZONES).await?;
    assert_eq!((reads(), s.writes().len()), ([1, 0, OWN_ZONES, OWN_ZONES], 0));
    Ok(())
}

#[tokio::test]
async fn a_check_asks_ec2_only_for_what_this_clusters_objects_use() -> Result<()> {
    let s = Scene::start(setup().resync("200ms")).await?;
    let theirs = [OPERATOR_TAG, ("kubernetes.io/cluster/other", "owned")];
    let stranger = s.aws().seed_security_group(&s.network.vpc, "theirs", &theirs, &[]).await?;
    // The service is not in this subnet's zone, so every check asks for its zones.
    s.aws().seed_subnet(&s.network.vpc, "us-east-1d", &[CLUSTER_TAG, PRIVATE_TAG]).await?;
    s.settle("db", discovering()).await?;
    s.forget_calls();
    s.more_calls("DescribeVpcEndpointServices", 2).await?;
    assert!(s.calls("DescribeSecurityGroupRules") > 0 && s.calls("DescribeVpcs") > 0);
    for request in s.aws().requests() {
        let is_narrowed = request.parameters.keys().any(|name| name.ends_with(".1"));
        assert!(is_narrowed && !request.parameters.values().any(|value| *value == stranger), "{request:?}");
    }
    Ok(())
}

#[tokio::test]
async fn the_go_operators_alerts_find_their_metrics() -> Result<()> {
    let (s, metrics) = measured(setup()).await?;
    let not_ready = format!(r#"aws_vpce_operator_vpce_not_ready_seconds{{name="db",namespace="{}"}}"#, s.namespace());
    s.aws().hold_slow_states();
    s.create("db", named("db")).await?;
    s.fails("db", "pending", "").await?;
    assert!(metrics.read(&not_ready).await.is_some());
    s.aws().release_slow_states();
    s.ready("db").await?;
    assert_eq!(metrics.read(&not_ready).await, None);
    for part in ["security_group", "endpoint", "route53"] {
        assert_eq!(
            metrics.read(&format!("aws_vpce_operator_vpce_{part}_ready_duration_seconds_count")).await,
            Some(1.0)
        );
    }
    Ok(())
}
