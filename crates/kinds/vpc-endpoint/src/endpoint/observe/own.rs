//! Finds the object's group and endpoint: by the id in status, else by their tags.

use hawser_engine::{Address, Ownership, has_finalizer};
use kube::ResourceExt;

use super::Observer;
use super::lookups::Lookups;
use crate::api::VpcEndpoint;
use crate::aws::Filters;
use crate::endpoint::FINALIZER;
use crate::endpoint::naming::{NAME_TAG, NAMESPACE_TAG, Naming, OPERATOR_TAG};
use crate::endpoint::observation::Presence;
use crate::model::{Endpoint, Group, Tags, state};
use crate::problem::{Problem, Reason, Result};

/// What tells whose a group or an endpoint is.
struct Evidence<'a> {
    id: &'a str,
    vpc: &'a str,
    service: Option<&'a str>,
    tags: &'a Tags,
}

trait Tagged {
    const NOUN: &str;

    fn evidence(&self) -> Evidence<'_>;

    fn describe(&self) -> String {
        format!("the {} {}", Self::NOUN, self.evidence().id)
    }
}

impl Tagged for Group {
    const NOUN: &str = "security group";

    fn evidence(&self) -> Evidence<'_> {
        Evidence { id: &self.id, vpc: &self.vpc, service: None, tags: &self.tags }
    }
}

impl Tagged for Endpoint {
    const NOUN: &str = "endpoint";

    fn evidence(&self) -> Evidence<'_> {
        Evidence { id: &self.id, vpc: &self.vpc, service: Some(&self.service), tags: &self.tags }
    }
}

fn tag_search(naming: &Naming, name: &str) -> Filters {
    Filters::of(format!("tag:{NAME_TAG}"), name)
        .and("tag-key", &naming.cluster_key())
        .and(format!("tag:{}", OPERATOR_TAG.0), OPERATOR_TAG.1)
}

impl Observer<'_> {
    pub async fn own_group(&self, lookups: &Lookups) -> Result<Presence<Group>> {
        if let Some(group) = lookups.group(&self.status.security_group_id).await? {
            return self.judge_known(group).await;
        }
        let name = lookups.naming.group_name();
        let matches = lookups.client.groups(&tag_search(&lookups.naming, &name)).await?;
        self.judge_matches(matches, lookups, &name).await
    }

    pub async fn own_endpoint(&self, lookups: &Lookups) -> Result<Presence<Endpoint>> {
        let known = lookups.endpoint(&self.status.vpc_endpoint_id).await?;
        let was_deleted = known.as_ref().is_some_and(|endpoint| endpoint.is(state::DELETED));
        if !was_deleted && let Some(endpoint) = known {
            return self.judge_known(endpoint).await;
        }
        let name = lookups.naming.endpoint_name();
        let mut matches = lookups.client.endpoints(&tag_search(&lookups.naming, &name)).await?;
        matches.retain(Endpoint::is_live);
        let found = self.judge_matches(matches, lookups, &name).await?;
        if let Some(endpoint) = found.get()
            && let Some(older) = self.older_heir(endpoint, lookups).await?
        {
            return Err(Problem::retry(Reason::Conflict, belongs_to(older, endpoint)));
        }
        Ok(if found == Presence::Unseen && was_deleted { Presence::Deleted } else { found })
    }

    /// Decides whose the resource in status is. The Go operator lets namesakes share one: the oldest keeps it, and the
    /// last to go deletes it.
    async fn judge_known<T: Tagged>(&self, resource: T) -> Result<Presence<T>> {
        let ownership = self.ownership(resource.evidence().id).await?;
        if self.deleting {
            return Ok(ownership.heirs.into_iter().next().map_or(Presence::Seen(resource), Presence::Foreign));
        }
        match ownership.conflict(&resource.describe()) {
            Some(message) => Err(Problem::retry(Reason::Conflict, message)),
            None => Ok(Presence::Seen(resource)),
        }
    }

    async fn judge_matches<T: Tagged>(&self, matches: Vec<T>, lookups: &Lookups, name: &str) -> Result<Presence<T>> {
        let is_named = |it: &T| it.evidence().tags.get(NAME_TAG).is_some_and(|tag| tag == name);
        let is_vouched_for = |it: &T| !lookups.naming.is_unverified || it.evidence().tags.contains_key(NAMESPACE_TAG);
        let mut own = Vec::new();
        for resource in matches {
            if is_named(&resource) && is_vouched_for(&resource) && self.is_own(&resource, lookups).await? {
                own.push(resource);
            }
        }
        if own.len() > 1 {
            let mut ids: Vec<_> = own.iter().map(|it| it.evidence().id).collect();
            ids.sort_unstable();
            let message = format!("more than one {} is tagged {name}: {}", T::NOUN, ids.join(", "));
            return Err(Problem::retry(Reason::Conflict, message));
        }
        Ok(own.pop().map_or(Presence::Unseen, Presence::Seen))
    }

    /// Whether a resource with the object's name is its own. What a namesake in another namespace made is adopted once
    /// that object has gone, if it is what the spec asks for. Somebody else's is a conflict if it is in a VPC that this
    /// object uses, except in a deletion.
    async fn is_own<T: Tagged>(&self, resource: &T, lookups: &Lookups) -> Result<bool> {
        let Evidence { id, vpc, service, tags } = resource.evidence();
        let mut owner = self.ownership(id).await?.owner;
        let origin = lookups.naming.other_namespace(tags);
        if owner.is_none() && origin.is_none() {
            return Ok(true);
        }
        // A deletion finishes an adoption that has begun, and begins none.
        let may_adopt = !self.deleting || self.memo.location.is_some() && !lookups.naming.is_unverified;
        if !may_adopt || !self.admits_vpc(lookups, &lookups.naming, vpc).await? {
            return Ok(false);
        }
        if let (None, Some(namespace)) = (&owner, origin) {
            owner = self.namesake_in(namespace).await?;
        }
        let taken = |why: String| if self.deleting { Ok(false) } else { Err(Problem::retry(Reason::Conflict, why)) };
        if let Some(service) = service
            && self.service_name().await?.as_deref() != Some(service)
        {
            let whose = match owner {
                Some(owner) => format!("belongs to {owner}"),
                None => format!("was left by a VpcEndpoint in {}", origin.cloned().unwrap_or_default()),
            };
            return taken(format!(
                "{} has this object's name in {vpc}, is for the service {service}, and {whose}; delete that, or give \
                 this object another name",
                resource.describe(),
            ));
        }
        owner.map_or(Ok(true), |owner| taken(belongs_to(owner, resource)))
    }

    /// The object that a namespace tag stands for, unless hawser has let it go. It may not have stored the id yet.
    async fn namesake_in(&self, namespace: &str) -> Result<Option<Address>> {
        let address = Address::namespaced::<VpcEndpoint>(namespace, &self.object.name_any());
        let is_let_go = |object: &VpcEndpoint| {
            object.metadata.deletion_timestamp.is_some() && !has_finalizer(&object.metadata, FINALIZER)
        };
        let namesake = self.fetch(&address).await?;
        Ok(namesake.is_some_and(|object| !is_let_go(&object)).then_some(address))
    }
}

fn belongs_to(owner: Address, resource: &impl Tagged) -> String {
    Ownership { owner: Some(owner), heirs: Vec::new() }.conflict(&resource.describe()).unwrap_or_default()
}
