//! What AWS holds before the set is applied.

use anyhow::Result;
use simulated_aws::{Account, Aws, NewService};

use crate::peers::VpceOperator;

const CLUSTER_TAG: (&str, &str) = VpceOperator::CLUSTER_TAG;
const PRIVATE_TAG: (&str, &str) = VpceOperator::PRIVATE_TAG;
const DATA_TAG: (&str, &str) = ("tier", "data");
const WORKERS: &str = "sandbox-worker-sg";
const CONTROL_PLANE: &str = "sandbox-controlplane";
const GIVEN_ZONE: &str = "given.example";
pub const FOUND_ZONE: &str = "found.example";

/// What each `$NAME` in the manifests stands for.
pub struct Ids(Vec<(&'static str, String)>);

impl Ids {
    pub fn fill(&self, manifests: &str) -> String {
        self.0.iter().fold(manifests.to_owned(), |text, (name, id)| text.replace(name, id))
    }
}

pub async fn seed(aws: &Aws) -> Result<Ids> {
    let other = aws.add_account();
    let far = other.in_region("eu-west-1");
    let (vpc, _) = network(aws, &[], &["a", "b", "c"], &[CLUSTER_TAG, PRIVATE_TAG]).await?;
    aws.seed_subnet(&vpc, "us-east-1a", &[CLUSTER_TAG]).await?;
    let (links_vpc, _) = network(aws, &[("purpose", "links")], &["a"], &[PRIVATE_TAG, DATA_TAG]).await?;
    let (spare_vpc, _) = network(aws, &[], &["a"], &[PRIVATE_TAG, DATA_TAG]).await?;
    for vpc in [&links_vpc, &spare_vpc] {
        aws.seed_subnet(vpc, "us-east-1b", &[PRIVATE_TAG, ("tier", "web")]).await?;
    }
    let (other_vpc, _) = network(&other, &[], &["a", "b"], &[DATA_TAG]).await?;
    let (_, far_subnets) = network(&far, &[], &["a"], &[]).await?;

    let cluster_api_tag = ("sigs.k8s.io/cluster-api-provider-aws/cluster/sandbox", "owned");
    for (name, tag) in [(WORKERS, CLUSTER_TAG), (CONTROL_PLANE, cluster_api_tag)] {
        aws.seed_security_group(&vpc, name, &[("Name", name), tag], &[]).await?;
    }
    for name in [VpceOperator::BASE_DOMAIN, FOUND_ZONE] {
        aws.seed_zone(name, &vpc).await?;
    }

    let service = |acceptance_required, private_dns_name: Option<&str>| NewService {
        acceptance_required,
        private_dns_name: private_dns_name.map(str::to_owned),
        ..NewService::default()
    };
    let narrow = NewService { zones: vec!["us-east-1a".into(), "us-east-1c".into()], ..NewService::default() };
    let gated = aws.publish_service(service(true, None));
    let private = other.publish_service(service(true, Some("private.provider.example")));
    Ok(Ids(vec![
        ("$ACCOUNT", aws.account_id().to_owned()),
        ("$OWN_ROLE", aws.add_role("own", &[aws.account_id()])),
        ("$OTHER_ROLE", other.add_role("other", &[aws.account_id()])),
        ("$OTHER_KEY_ID", other.access_key().id.clone()),
        ("$OTHER_KEY_SECRET", other.access_key().secret.clone()),
        ("$GIVEN_ZONE", aws.seed_zone(GIVEN_ZONE, &links_vpc).await?),
        ("$LINKS_VPC", links_vpc),
        ("$SPARE_VPC", spare_vpc),
        ("$OTHER_VPC", other_vpc),
        ("$FAR_SUBNET", far_subnets.concat()),
        ("$OPEN_SERVICE", other.publish_service(NewService::default()).name),
        ("$FAR_SERVICE", far.publish_service(NewService::default()).name),
        ("$NARROW_SERVICE", other.publish_service(narrow).name),
        ("$NAMED_SERVICE", other.publish_service(service(false, Some("named.provider.example"))).name),
        ("$GATED_SERVICE", gated.name),
        ("$GATED_ID", gated.id),
        ("$PRIVATE_SERVICE", private.name),
        ("$PRIVATE_ID", private.id),
    ]))
}

/// The names of the seeded zones and security groups that are gone.
pub async fn missing(aws: &Aws) -> Result<Vec<String>> {
    let zones = aws.zones().await?.into_iter().map(|zone| zone.name.trim_end_matches('.').to_owned());
    let present: Vec<_> = zones.chain(aws.security_groups().await?.into_iter().map(|group| group.name)).collect();
    let seeded = [VpceOperator::BASE_DOMAIN, FOUND_ZONE, GIVEN_ZONE, WORKERS, CONTROL_PLANE].map(str::to_owned);
    Ok(seeded.into_iter().filter(|name| !present.contains(name)).collect())
}

/// A VPC and a subnet in each of `zones`.
async fn network(
    account: &Account,
    vpc_tags: &[(&str, &str)],
    zones: &[&str],
    subnet_tags: &[(&str, &str)],
) -> Result<(String, Vec<String>)> {
    let (vpc, mut subnets) = (account.seed_vpc("10.0.0.0/16", vpc_tags).await?, Vec::new());
    for zone in zones {
        subnets.push(account.seed_subnet(&vpc, &format!("{}{zone}", account.region()), subnet_tags).await?);
    }
    Ok((vpc, subnets))
}
