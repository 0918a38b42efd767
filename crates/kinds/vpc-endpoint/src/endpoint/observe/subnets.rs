//! Which subnets an endpoint should have.

use std::collections::{BTreeMap, BTreeSet};

use crate::api::VpcEndpointSpec;
use crate::endpoint::naming::Naming;
use crate::model::Subnet;
use crate::problem::{Problem, Reason, Result};

const INTERNAL_ELB: &str = "kubernetes.io/role/internal-elb";

/// The tags that discovery asks for. An empty value stands for any.
pub struct Discovery(Vec<(String, String)>);

impl Discovery {
    pub fn new(spec: &VpcEndpointSpec, naming: &Naming) -> Self {
        let cluster = (!spec.offers_vpcs()).then(|| (naming.cluster_key(), String::new()));
        let asked = spec.vpc.subnet_tags.iter().filter(|tag| !tag.key.is_empty());
        Self(cluster.into_iter().chain(asked.map(|tag| (tag.key.clone(), tag.value.clone()))).collect())
    }

    /// The private ones among the subnets with these tags, else all with these tags, but never simply all.
    pub fn select<'a>(&self, subnets: &'a [Subnet]) -> Result<Vec<&'a Subnet>> {
        let has = |subnet: &Subnet, (key, value): &(String, String)| {
            subnet.tags.get(key).is_some_and(|found| value.is_empty() || found == value)
        };
        let tagged = subnets.iter().filter(|subnet| self.0.iter().all(|tag| has(subnet, tag)));
        let (private, others): (Vec<_>, Vec<_>) = tagged.partition(|subnet| subnet.tags.contains_key(INTERNAL_ELB));
        let selected = if private.is_empty() && self.asks_for_tags() { others } else { private };
        if selected.is_empty() {
            return Err(Problem::retry(Reason::NoSubnets, format!("no subnet is tagged {}", self.describe())));
        }
        Ok(selected)
    }

    pub fn asks_for_tags(&self) -> bool {
        !self.0.is_empty()
    }

    fn describe(&self) -> String {
        let tag =
            |(key, value): &(String, String)| if value.is_empty() { key.clone() } else { format!("{key}={value}") };
        let tags: Vec<_> = self.0.iter().map(tag).collect();
        if tags.is_empty() { INTERNAL_ELB.to_owned() } else { tags.join(" and ") }
    }
}

/// One for each availability zone: the one that is attached, else the lowest id.
pub fn one_per_zone<'a>(mut candidates: Vec<&'a Subnet>, attached: &BTreeSet<String>) -> Vec<&'a Subnet> {
    candidates.sort_by_key(|subnet| (!attached.contains(&subnet.id), &subnet.id));
    let mut by_zone = BTreeMap::new();
    for subnet in candidates {
        by_zone.entry(&subnet.zone).or_insert(subnet);
    }
    by_zone.into_values().collect()
}

pub fn common_vpc<'a>(subnets: impl IntoIterator<Item = &'a Subnet>) -> Result<String> {
    match Vec::from_iter(BTreeSet::from_iter(subnets.into_iter().map(|subnet| subnet.vpc.as_str())))[..] {
        [] => Err(none_named()),
        [vpc] => Ok(vpc.to_owned()),
        ref vpcs => {
            let message = format!("spec.vpc: the subnets must be in one VPC, and are in {}", vpcs.join(" and "));
            Err(Problem::retry(Reason::InvalidSpec, message))
        }
    }
}

pub fn none_named() -> Problem {
    Problem::stuck(Reason::NoSubnets, "spec.vpc has neither subnetIds nor autoDiscoverSubnets: true")
}
