//! The VPC, the subnets, and what the group's rules need.

use std::collections::{BTreeMap, BTreeSet};

use kube::ResourceExt;

use super::lookups::Lookups;
use super::subnets::{Discovery, common_vpc, none_named, one_per_zone};
use super::{Observer, first_set, note_immutable_change};
use crate::aws::{FILTER_VALUES, Filters};
use crate::endpoint::naming::{NAME_TAG, Naming};
use crate::endpoint::observation::{NodeGroups, Observation, Subnets};
use crate::model::{Subnet, Tags, Vpc, missing_tags};
use crate::problem::{Problem, Reason, Result};

/// OpenShift renamed its groups in 4.16, from the first two to the last two.
const NODE_GROUP_SUFFIXES: [&str; 4] = ["master-sg", "worker-sg", "controlplane", "node"];

impl Observer<'_> {
    /// Reads the VPC. It is chosen once, and a spec that later points to another asks for an immutable change.
    pub async fn read_network(&self, lookups: &Lookups, seen: &mut Observation) -> Result<()> {
        let chosen = first_set([
            seen.endpoint.get().map(|endpoint| endpoint.vpc.clone()),
            seen.group.get().map(|group| group.vpc.clone()),
            self.memo.location.as_ref().map(|location| location.vpc.clone()),
            Some(self.status.vpc_id.clone()),
        ]);
        seen.location.vpc_tags = self.spec.vpc_tags();
        let id = match chosen {
            Some(id) => id,
            None if self.deleting || seen.immutable_change.is_some() => return Ok(()),
            None => match self.choose_vpc(lookups).await {
                Ok(id) => id,
                Err(problem) => {
                    seen.vpc = Err(problem);
                    return Ok(());
                }
            },
        };
        let vpc = lookups.vpc(&id).await?;
        let difference = vpc.as_ref().map_or(Some(format!("the VPC {id} no longer exists")), |vpc| self.excludes(vpc));
        if let Some(difference) = difference {
            note_immutable_change(seen, difference);
        }
        seen.vpc = vpc.ok_or_else(|| Problem::retry(Reason::NoSubnets, format!("the VPC {id} does not exist")));
        seen.location.vpc = id;
        Ok(())
    }

    /// Says how the spec rules out the VPC, if it does. Tags that come off a VPC only keep new endpoints out of it.
    fn excludes(&self, vpc: &Vpc) -> Option<String> {
        let ids = &self.spec.vpc.ids;
        let tags = self.spec.vpc_tags();
        let tags_were_edited = self.memo.location.as_ref().is_some_and(|location| location.vpc_tags != tags);
        let field = if tags.is_empty() {
            (!ids.is_empty() && !ids.contains(&vpc.id)).then_some("ids")
        } else {
            (tags_were_edited && !has_all(vpc, tags)).then_some("tags")
        };
        field.map(|field| format!("spec.vpc.{field} leaves out {}, where the resources are", vpc.id))
    }

    /// Whether the object is in that VPC, or its spec would let it be.
    pub async fn admits_vpc(&self, lookups: &Lookups, naming: &Naming, id: &str) -> Result<bool> {
        if let Some(location) = self.memo.location.as_ref().filter(|location| !location.vpc.is_empty()) {
            return Ok(location.vpc == id);
        }
        if self.spec.offers_vpcs() {
            return Ok(lookups.vpc(id).await?.is_some_and(|vpc| self.offers(&vpc)));
        }
        let subnets = lookups.subnets(id).await?;
        if self.spec.discovers_subnets() {
            return Ok(Discovery::new(self.spec, naming).select(&subnets).is_ok());
        }
        Ok(subnets.iter().any(|subnet| self.spec.vpc.subnet_ids.contains(&subnet.id)))
    }

    fn offers(&self, vpc: &Vpc) -> bool {
        let ids = &self.spec.vpc.ids;
        (ids.is_empty() || ids.contains(&vpc.id)) && has_all(vpc, self.spec.vpc_tags())
    }

    async fn choose_vpc(&self, lookups: &Lookups) -> Result<String> {
        let Lookups { client, naming, .. } = lookups;
        if self.spec.offers_vpcs() {
            let mut vpcs = client.vpcs(&Filters::default()).await?;
            vpcs.retain(|vpc| self.offers(vpc));
            let candidates: Vec<_> = vpcs.into_iter().map(|vpc| vpc.id).collect();
            let mut endpoints = Vec::new();
            for batch in candidates.chunks(FILTER_VALUES) {
                endpoints.extend(client.endpoints(&Filters::any_of("vpc-id", batch)).await?);
            }
            let object = (self.namespace.clone(), self.object.name_any());
            let chosen = self.kind.placements.choose(object, naming.endpoint_name(), &candidates, &endpoints);
            let none = || format!("no VPC in {} fits spec.vpc.ids or spec.vpc.tags", client.region);
            chosen.ok_or_else(|| Problem::retry(Reason::NoSubnets, none()))
        } else if self.spec.discovers_subnets() {
            let of_cluster = client.subnets(&Filters::of("tag-key", &naming.cluster_key())).await?;
            common_vpc(Discovery::new(self.spec, naming).select(&of_cluster)?)
        } else if self.spec.vpc.subnet_ids.is_empty() {
            Err(none_named())
        } else {
            common_vpc(&client.subnets_by_id(&self.spec.vpc.subnet_ids).await?)
        }
    }

    /// The group's rules and the endpoint's subnets.
    pub async fn read_attachments(&self, lookups: &Lookups, seen: &mut Observation) -> Result<()> {
        if let Some(group) = seen.group.get() {
            seen.rules = lookups.rules(&group.id).await?;
        }
        if self.spec.needs_node_groups() {
            seen.node_groups = self.node_groups(lookups).await;
        }
        seen.subnets = self.subnets(lookups, seen).await;
        Ok(())
    }

    async fn subnets(&self, lookups: &Lookups, seen: &mut Observation) -> Result<Subnets> {
        let vpc = seen.vpc.clone()?.id;
        let all = lookups.subnets(&vpc).await?;
        let zones: BTreeMap<_, _> = all.iter().map(|subnet| (subnet.id.clone(), subnet.zone.clone())).collect();
        let ids = &self.spec.vpc.subnet_ids;
        let wanted = if self.spec.discovers_subnets() {
            self.discover(&all, lookups, seen).await?
        } else if ids.is_empty() {
            return Err(none_named());
        } else if ids.iter().all(|id| zones.contains_key(id)) {
            ids.iter().cloned().collect()
        } else {
            let other = common_vpc(&lookups.client.subnets_by_id(ids).await?)?;
            if other != vpc {
                seen.immutable_change =
                    Some(format!("spec.vpc.subnetIds are in {other}, and the resources are in {vpc}"));
            }
            ids.iter().cloned().collect()
        };
        Ok(Subnets { wanted, zones })
    }

    async fn discover(&self, all: &[Subnet], lookups: &Lookups, seen: &mut Observation) -> Result<BTreeSet<String>> {
        let discovery = Discovery::new(self.spec, &seen.naming);
        let attached = seen.endpoint.get().map(|endpoint| endpoint.subnets.clone()).unwrap_or_default();
        let tagged = match discovery.select(all) {
            // With no tag to go by, the Go operator takes every subnet of the VPC.
            Err(problem) if seen.inherited && !discovery.asks_for_tags() && !attached.is_empty() => {
                seen.deferred.push(format!("the subnets stay although {}", problem.message));
                return Ok(attached);
            }
            selected => selected?,
        };
        let mut chosen = one_per_zone(tagged, &attached);
        // What is attached is in a zone that the service supports.
        let attaches_more = chosen.iter().any(|subnet| !attached.contains(&subnet.id));
        if attaches_more && let Some(service) = &seen.service_name {
            let mut zones = lookups.service_zones(service).await?;
            chosen.retain(|subnet| zones.contains(&subnet.zone));
            if chosen.is_empty() {
                zones.sort();
                let message = format!("no discovered subnet is in a zone of {service}: {}", zones.join(", "));
                return Err(Problem::retry(Reason::NoSubnets, message));
            }
        }
        Ok(chosen.into_iter().map(|subnet| subnet.id.clone()).collect())
    }

    async fn node_groups(&self, lookups: &Lookups) -> Result<NodeGroups> {
        let naming = &lookups.naming;
        let infra_id = &naming.infra_id;
        let names = NODE_GROUP_SUFFIXES.map(|suffix| format!("{infra_id}-{suffix}"));
        let keys = [naming.cluster_key(), format!("sigs.k8s.io/cluster-api-provider-aws/cluster/{infra_id}")];
        let mut named = lookups.groups(Filters::any_of(&format!("tag:{NAME_TAG}"), &names)).await?;
        named.retain(|group| keys.iter().any(|key| group.tags.contains_key(key)));
        let of_eks = lookups.groups(Filters::of("tag:aws:eks:cluster-name", infra_id)).await?;
        let configured = self.kind.settings.node_security_groups.iter().cloned();
        let groups = NodeGroups {
            of_openshift: named.into_iter().map(|group| group.id).collect(),
            others: of_eks.into_iter().map(|group| group.id).chain(configured).collect(),
        };
        if groups.of_openshift.is_empty() && groups.others.is_empty() {
            let message = format!(
                "found no security group of the nodes of {infra_id}: give each rule a cidrIp, set useVpcCidr, \
                 or start hawser with --node-security-groups"
            );
            return Err(Problem::retry(Reason::NoSourceGroups, message));
        }
        Ok(groups)
    }
}

fn has_all(vpc: &Vpc, tags: Tags) -> bool {
    missing_tags(tags, &vpc.tags).is_empty()
}
