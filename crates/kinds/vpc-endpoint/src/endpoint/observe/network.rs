//! The VPC, the subnets, and what the group's rules need.

use std::collections::BTreeSet;

use kube::ResourceExt;

use super::lookups::Lookups;
use super::subnets::{Discovery, common_vpc, none_named, one_per_zone};
use super::{Survey, first_set, note_misfit};
use crate::aws::{FILTER_VALUES, Filters};
use crate::endpoint::naming::{NAME_TAG, Naming};
use crate::endpoint::world::{NodeGroups, Subnets, World};
use crate::model::{Subnet, Tags, Vpc, missing_tags};
use crate::problem::{Problem, Reason};

/// OpenShift renamed its groups in 4.16, from the first two to the last two.
const NODE_GROUP_SUFFIXES: [&str; 4] = ["master-sg", "worker-sg", "controlplane", "node"];

impl Survey<'_> {
    /// The VPC is chosen once. After that, a spec that points to another is a misfit.
    pub async fn read_network(&self, lookups: &Lookups<'_>, world: &mut World) -> Result<(), Problem> {
        let chosen = first_set([
            world.endpoint.get().map(|endpoint| endpoint.vpc.clone()),
            world.group.get().map(|group| group.vpc.clone()),
            self.memo.home.as_ref().map(|home| home.vpc.clone()),
            Some(self.status.vpc_id.clone()),
        ]);
        world.home.vpc_tags = self.spec.vpc_tags();
        let id = match chosen {
            Some(id) => Ok(id),
            None if self.deleting || world.misfit.is_some() => return Ok(()),
            None => self.choose_vpc(lookups, &world.naming).await,
        };
        let id = match id {
            Ok(id) => id,
            Err(problem) => {
                world.vpc = Err(problem);
                return Ok(());
            }
        };
        let vpc = lookups.vpc(&id).await?;
        let difference = vpc.as_ref().map_or(Some(format!("the VPC {id} no longer exists")), |vpc| self.excludes(vpc));
        difference.into_iter().for_each(|difference| note_misfit(world, difference));
        world.vpc = vpc.ok_or_else(|| Problem::retry(Reason::NoSubnets, format!("the VPC {id} does not exist")));
        world.home.vpc = id;
        Ok(())
    }

    /// Tags that come off a VPC only keep new endpoints out of it.
    fn excludes(&self, vpc: &Vpc) -> Option<String> {
        let (ids, tags) = (&self.spec.vpc.ids, self.spec.vpc_tags());
        let tags_were_edited = self.memo.home.as_ref().is_some_and(|home| home.vpc_tags != tags);
        let field = if tags.is_empty() {
            (!ids.is_empty() && !ids.contains(&vpc.id)).then_some("ids")
        } else {
            (tags_were_edited && !has_all(vpc, tags)).then_some("tags")
        };
        field.map(|field| format!("spec.vpc.{field} leaves out {}, where the resources are", vpc.id))
    }

    /// Whether the object is in that VPC, or its spec would let it be.
    pub async fn admits_vpc(&self, lookups: &Lookups<'_>, naming: &Naming, id: &str) -> Result<bool, Problem> {
        let selection = &self.spec.vpc;
        if let Some(home) = self.memo.home.as_ref().filter(|home| !home.vpc.is_empty()) {
            return Ok(home.vpc == id);
        }
        if self.spec.offers_vpcs() {
            return Ok(lookups.vpc(id).await?.is_some_and(|vpc| self.offers(&vpc)));
        }
        let subnets = lookups.subnets(id).await?;
        if self.spec.discovers_subnets() {
            return Ok(Discovery::new(self.spec, naming).select(&subnets).is_ok());
        }
        Ok(subnets.iter().any(|subnet| selection.subnet_ids.contains(&subnet.id)))
    }

    fn offers(&self, vpc: &Vpc) -> bool {
        let ids = &self.spec.vpc.ids;
        (ids.is_empty() || ids.contains(&vpc.id)) && has_all(vpc, self.spec.vpc_tags())
    }

    async fn choose_vpc(&self, lookups: &Lookups<'_>, naming: &Naming) -> Result<String, Problem> {
        let (session, selection) = (lookups.session, &self.spec.vpc);
        if self.spec.offers_vpcs() {
            let mut vpcs = session.vpcs(&Filters::default()).await?;
            vpcs.retain(|vpc| self.offers(vpc));
            let candidates: Vec<_> = vpcs.into_iter().map(|vpc| vpc.id).collect();
            let mut endpoints = Vec::new();
            for batch in candidates.chunks(FILTER_VALUES) {
                endpoints.extend(session.endpoints(&Filters::any_of("vpc-id", batch)).await?);
            }
            let object = (self.namespace.clone(), self.object.name_any());
            let chosen = self.observer.placements.choose(object, naming.endpoint_name(), &candidates, &endpoints);
            let none = || format!("no VPC in {} fits spec.vpc.ids or spec.vpc.tags", session.region);
            chosen.ok_or_else(|| Problem::retry(Reason::NoSubnets, none()))
        } else if self.spec.discovers_subnets() {
            let of_cluster = session.subnets(&Filters::of("tag-key", &naming.cluster_key())).await?;
            common_vpc(Discovery::new(self.spec, naming).select(&of_cluster)?)
        } else if selection.subnet_ids.is_empty() {
            Err(none_named())
        } else {
            common_vpc(&session.subnets_by_id(&selection.subnet_ids).await?)
        }
    }

    /// The group's rules and the endpoint's subnets.
    pub async fn read_attachments(&self, lookups: &Lookups<'_>, world: &mut World) -> Result<(), Problem> {
        if let Some(group) = world.group.get() {
            world.rules = lookups.rules(&group.id).await?;
        }
        if self.spec.needs_node_groups() {
            world.node_groups = self.node_groups(lookups, &world.naming).await;
        }
        world.subnets = self.subnets(lookups, world).await;
        Ok(())
    }

    async fn subnets(&self, lookups: &Lookups<'_>, world: &mut World) -> Result<Subnets, Problem> {
        let vpc = world.vpc.clone()?.id;
        let all = lookups.subnets(&vpc).await?;
        let ids = &self.spec.vpc.subnet_ids;
        let wanted = if self.spec.discovers_subnets() {
            discover(&Discovery::new(self.spec, &world.naming), &all, lookups, world).await?
        } else if ids.is_empty() {
            return Err(none_named());
        } else if ids.iter().all(|id| all.iter().any(|subnet| subnet.id == *id)) {
            ids.iter().cloned().collect()
        } else {
            let other = common_vpc(&lookups.session.subnets_by_id(ids).await?)?;
            if other != vpc {
                world.misfit = Some(format!("spec.vpc.subnetIds are in {other}, and the resources are in {vpc}"));
            }
            ids.iter().cloned().collect()
        };
        Ok(Subnets { wanted, zones: all.into_iter().map(|subnet| (subnet.id, subnet.zone)).collect() })
    }

    async fn node_groups(&self, lookups: &Lookups<'_>, naming: &Naming) -> Result<NodeGroups, Problem> {
        let infra_id = &naming.infra_id;
        let names = NODE_GROUP_SUFFIXES.map(|suffix| format!("{infra_id}-{suffix}"));
        let keys = [naming.cluster_key(), format!("sigs.k8s.io/cluster-api-provider-aws/cluster/{infra_id}")];
        let mut named = lookups.groups(Filters::any_of(&format!("tag:{NAME_TAG}"), &names)).await?;
        named.retain(|group| keys.iter().any(|key| group.tags.contains_key(key)));
        let of_eks = lookups.groups(Filters::of("tag:aws:eks:cluster-name", infra_id)).await?;
        let configured = self.settings().node_security_groups.iter().cloned();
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

async fn discover(
    discovery: &Discovery,
    all: &[Subnet],
    lookups: &Lookups<'_>,
    world: &mut World,
) -> Result<BTreeSet<String>, Problem> {
    let attached = world.endpoint.get().map(|endpoint| endpoint.subnets.clone()).unwrap_or_default();
    let tagged = match discovery.select(all) {
        // With no tag to go by, the Go operator takes every subnet of the VPC.
        Err(problem) if world.inherited && !discovery.asks_for_tags() && !attached.is_empty() => {
            world.deferred.push(format!("the subnets stay although {}", problem.message));
            return Ok(attached);
        }
        selected => selected?,
    };
    let mut chosen = one_per_zone(tagged, &attached);
    // What is attached is in a zone that the service supports.
    if let Some(service) = world.service_name.as_ref().filter(|_| chosen.iter().any(|it| !attached.contains(&it.id))) {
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

fn has_all(vpc: &Vpc, tags: Tags) -> bool {
    missing_tags(tags, &vpc.tags).is_empty()
}
