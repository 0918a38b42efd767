//! A VPC, a service and a hawser, and short ways to say what should happen in them.

use std::ops::Deref;
use std::time::Duration;

use anyhow::ensure;
use simulated_aws::{Account, Endpoint, NewService, Options, Peer, SecurityGroup, Zone};

use super::policy;
use crate::support::*;

pub const KIND: &str = "VpcEndpoint";
pub const CLUSTER_TAG: (&str, &str) = ("kubernetes.io/cluster/sandbox", "owned");
pub const PRIVATE_TAG: (&str, &str) = ("kubernetes.io/role/internal-elb", "1");
pub const OPERATOR_TAG: (&str, &str) = ("kubernetes.io/aws-vpce-operator", "managed");
pub const FINALIZER: &str = "vpcendpoint.avo.openshift.io/finalizer";
pub const MEMO: &str = "hawser.dev/state";
pub const ZONE_COMMENT: &str = "Managed by aws-vpce-operator";
/// The scene's service, which is also that of the examples.
pub const SERVICE: &str = "com.amazonaws.vpce.us-east-1.vpce-svc-0123456789abcdef0";
pub const VPC_CIDR: &str = "10.0.0.0/16";

pub fn setup() -> Setup {
    setup_with(Options::default())
}

pub fn setup_with(options: Options) -> Setup {
    let options = Options { slow_states: Duration::from_millis(50), ..options };
    hawser("vpc-endpoint").aws(options).env("HAWSER_ROUTE53_RATE", "1000")
}

/// A VPC with a subnet in each of the zones a and b, tagged for discovery.
#[derive(Clone)]
pub struct Network {
    pub vpc: String,
    pub subnets: Vec<String>,
}

impl Network {
    pub async fn seed(account: &Account) -> Result<Self> {
        Self::seed_tagged(account, &[], &[CLUSTER_TAG, PRIVATE_TAG]).await
    }

    pub async fn seed_tagged(account: &Account, vpc_tags: &[(&str, &str)], tags: &[(&str, &str)]) -> Result<Self> {
        let (vpc, mut subnets) = (account.seed_vpc(VPC_CIDR, vpc_tags).await?, Vec::new());
        for zone in ["a", "b"] {
            subnets.push(account.seed_subnet(&vpc, &format!("{}{zone}", account.region()), tags).await?);
        }
        Ok(Self { vpc, subnets })
    }
}

/// Dropping it fails the test if hawser made a call that the shipped policy does not grant.
pub struct Scene {
    test: Test,
    pub network: Network,
    pub provider: Account,
}

impl Scene {
    pub async fn start(setup: Setup) -> Result<Self> {
        Self::offering(setup, NewService::default()).await
    }

    pub async fn offering(setup: Setup, service: NewService) -> Result<Self> {
        let test = setup.start().await?;
        let (network, provider) = (Network::seed(test.aws()).await?, test.aws().add_account());
        provider.publish_service(NewService { name: Some(SERVICE.to_owned()), ..service });
        Ok(Self { test, network, provider })
    }

    /// A VpcEndpoint on the scene's subnets that lets the VPC in on port 443, with `changes` merged into its spec.
    pub fn manifest(&self, name: &str, changes: Value) -> Value {
        let mut spec = json!({
            "serviceName": SERVICE,
            "vpc": {"subnetIds": self.network.subnets},
            "securityGroup": {"useVpcCidr": true, "ingressRules": [tcp(443)]},
        });
        json_patch::merge(&mut spec, &changes);
        json!({"apiVersion": "avo.openshift.io/v1alpha2", "kind": KIND, "metadata": {"name": name}, "spec": spec})
    }

    pub async fn create(&self, name: &str, changes: Value) -> Result<()> {
        self.apply(&self.manifest(name, changes).to_string()).await
    }

    /// Creates an object, waits until it is ready, and returns its status.
    pub async fn settle(&self, name: &str, changes: Value) -> Result<Value> {
        self.create(name, changes).await?;
        self.ready(name).await
    }

    pub async fn ready(&self, name: &str) -> Result<Value> {
        Ok(self.wait_ready(KIND, name).await?["status"].take())
    }

    pub async fn edit(&self, name: &str, changes: Value) -> Result<()> {
        self.patch(KIND, name, json!({"spec": changes})).await.map(drop)
    }

    pub async fn annotate(&self, name: &str, key: &str, value: impl Into<Value>) -> Result<()> {
        self.patch(KIND, name, json!({"metadata": {"annotations": {key: value.into()}}})).await.map(drop)
    }

    pub async fn store(&self, secret: &str, values: Value) -> Result<()> {
        let secret = json!({"apiVersion": "v1", "kind": "Secret", "metadata": {"name": secret}, "stringData": values});
        self.apply_object(secret).await.map(drop)
    }

    pub async fn store_key(&self, secret: &str, account: &Account) -> Result<()> {
        let key = account.access_key();
        self.store(secret, json!({"aws_access_key_id": key.id, "aws_secret_access_key": key.secret})).await
    }

    /// Waits until the object is not ready for `reason`, with `text` in the message.
    pub async fn fails(&self, name: &str, reason: &str, text: &str) -> Result<Value> {
        self.wait_for(KIND, name, |object| {
            let ready = condition(object, "Ready");
            ready.reason == reason && ready.message.contains(text)
        })
        .await
    }

    pub async fn remove(&self, name: &str) -> Result<()> {
        self.delete(KIND, name).await?;
        self.wait_gone(KIND, name).await
    }

    /// Deletes the objects, and fails if anything that hawser made outlives them.
    pub async fn remove_all(&self, names: &[&str]) -> Result<()> {
        for name in names {
            self.delete(KIND, name).await?;
        }
        for name in names {
            self.wait_gone(KIND, name).await?;
        }
        let leftovers = self.aws().leftovers().await;
        ensure!(leftovers.is_empty(), "left in AWS: {leftovers:?}");
        Ok(())
    }

    pub async fn endpoint(&self) -> Result<Endpoint> {
        only(self.aws().endpoints().await?)
    }

    pub async fn group(&self) -> Result<SecurityGroup> {
        let mut groups = self.aws().security_groups().await?;
        groups.retain(|group| group.description == "Managed by AWS VPCE Operator");
        only(groups)
    }

    pub async fn zone(&self) -> Result<Zone> {
        only(self.aws().zones().await?)
    }

    /// The group's rules, like `Ingress tcp 443-443 10.0.0.0/16`, without the one that AWS gives every group.
    pub async fn rules(&self) -> Result<Vec<String>> {
        let rules = self.group().await?.rules.into_iter().map(|stored| {
            let rule = stored.rule;
            let (Peer::Cidr(peer) | Peer::Ipv6Cidr(peer) | Peer::Group(peer) | Peer::PrefixList(peer)) = rule.peer;
            format!("{:?} {} {}-{} {peer}", rule.direction, rule.protocol, rule.from_port, rule.to_port)
        });
        Ok(rules.filter(|rule| rule != "Egress -1 -1--1 0.0.0.0/0").collect())
    }

    /// A zone's records, like `db.example.internal. -> target`.
    pub async fn records(&self, zone: &str) -> Result<Vec<String>> {
        Ok(self.aws().records(zone).await?.iter().map(|it| format!("{} -> {}", it.name, it.values[0])).collect())
    }

    /// How [`Self::records`] shows a record that points to the only endpoint.
    pub async fn pointing_here(&self, name: &str) -> Result<String> {
        Ok(format!("{name}. -> {}", self.endpoint().await?.dns_entries[0].name))
    }

    /// The writes that hawser has tried in AWS.
    pub fn writes(&self) -> Vec<String> {
        self.aws().requests().into_iter().filter(|request| request.is_write).map(|request| request.action).collect()
    }

    pub fn calls(&self, action: &str) -> usize {
        self.aws().requests().iter().filter(|request| request.action == action).count()
    }

    /// Waits until hawser has made so many more calls of `action`, which shows that passes have gone by.
    pub async fn more_calls(&self, action: &str, more: usize) -> Result<()> {
        let wanted = self.calls(action) + more;
        eventually(&format!("hawser has called {action} again"), async || Ok(self.calls(action) >= wanted)).await
    }

    /// Waits for several periodic checks, and fails if they wrote to AWS or Kubernetes.
    pub async fn writes_nothing(&self) -> Result<()> {
        self.forget_calls();
        self.more_calls("DescribeVpcEndpoints", 3).await?;
        self.stays_quiet().await?;
        ensure!(self.writes().is_empty(), "hawser keeps writing to AWS: {:?}", self.writes());
        Ok(())
    }

    /// Removes one of the tags that hawser keeps on its zones.
    pub async fn untag_zone(&self, id: &str) -> Result<()> {
        let untag = "<ChangeTagsForResourceRequest><RemoveTagKeys><Key>red-hat-managed</Key></RemoveTagKeys>\
                     </ChangeTagsForResourceRequest>";
        self.aws().route53(simulated_aws::Method::POST, &format!("tags/hostedzone/{id}"), untag).await?;
        Ok(())
    }

    /// Starts the log of calls afresh.
    pub fn forget_calls(&self) {
        self.check_policy();
        self.aws().clear_requests();
    }

    fn check_policy(&self) {
        let ungranted = policy::ungranted(&self.aws().requests());
        assert!(ungranted.is_empty() || std::thread::panicking(), "deploy/aws-policy.json lacks {ungranted:?}");
    }
}

impl Deref for Scene {
    type Target = Test;

    fn deref(&self) -> &Test {
        &self.test
    }
}

impl Drop for Scene {
    fn drop(&mut self) {
        self.check_policy();
    }
}

/// The manifests of a page of the manual, with its made-up ids replaced.
pub fn examples(page: &str, ids: &[(&str, &str)]) -> String {
    let blocks: Vec<_> = page.split("```yaml\n").skip(1).filter_map(|rest| rest.split("```").next()).collect();
    ids.iter().fold(blocks.join("---\n"), |text, (made_up, real)| text.replace(made_up, real))
}

/// Joins two sets of changes, and so keeps their nulls.
pub fn merged(mut value: Value, changes: Value) -> Value {
    match changes {
        Value::Object(fields) if value.is_object() => {
            fields.into_iter().for_each(|(key, field)| value[&key] = merged(value[&key].take(), field));
            value
        }
        other => other,
    }
}

pub fn tcp(port: u16) -> Value {
    json!({"protocol": "tcp", "fromPort": port, "toPort": port})
}

pub fn zone_spec(zone: Value) -> Value {
    json!({"customDns": {"route53PrivateHostedZone": zone}})
}

/// The record `hostname` in the zone `example.internal`, with a Service of the same name.
pub fn named(hostname: &str) -> Value {
    let record = json!({"hostname": hostname, "externalNameService": {"name": hostname}});
    zone_spec(json!({"domainName": "example.internal", "record": record}))
}

pub fn discovering() -> Value {
    json!({"vpc": {"autoDiscoverSubnets": true, "subnetIds": null}})
}

pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

pub fn sorted<T: Ord>(items: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut items = Vec::from_iter(items);
    items.sort();
    items
}

pub fn only<T: std::fmt::Debug>(mut items: Vec<T>) -> Result<T> {
    ensure!(items.len() == 1, "expected exactly one: {items:#?}");
    Ok(items.remove(0))
}
