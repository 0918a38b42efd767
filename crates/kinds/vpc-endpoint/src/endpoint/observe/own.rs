//! Finds the object's group and endpoint: by the id in status, else by their tags.

use hawser_engine::{Address, Ownership};
use kube::ResourceExt;

use super::Survey;
use super::lookups::Lookups;
use crate::api::VpcEndpoint;
use crate::aws::Filters;
use crate::endpoint::FINALIZER;
use crate::endpoint::naming::{NAME_TAG, NAMESPACE_TAG, Naming, OPERATOR_TAG};
use crate::endpoint::world::Presence;
use crate::model::{Endpoint, Group, Tags, state};
use crate::problem::{Problem, Reason};

trait Tagged {
    const NOUN: &str;
    fn id(&self) -> &str;
    fn vpc(&self) -> &str;
    fn service(&self) -> Option<&str>;
    fn tags(&self) -> &Tags;

    fn describe(&self) -> String {
        format!("the {} {}", Self::NOUN, self.id())
    }
}

impl Tagged for Group {
    const NOUN: &str = "security group";

    fn vpc(&self) -> &str {
        &self.vpc
    }

    fn service(&self) -> Option<&str> {
        None
    }

    fn id(&self) -> &str {
        &self.id
    }

    fn tags(&self) -> &Tags {
        &self.tags
    }
}

impl Tagged for Endpoint {
    const NOUN: &str = "endpoint";

    fn vpc(&self) -> &str {
        &self.vpc
    }

    fn service(&self) -> Option<&str> {
        Some(&self.service)
    }

    fn id(&self) -> &str {
        &self.id
    }

    fn tags(&self) -> &Tags {
        &self.tags
    }
}

/// What a group or an endpoint that bears the object's name is to the object.
enum Standing {
    Own,
    /// A namesake's, in a VPC that this object does not use.
    Apart,
    /// Somebody else's, and in the way. The message says whose.
    Taken(String),
}

fn tag_search(naming: &Naming, name: &str) -> Filters {
    Filters::of(format!("tag:{NAME_TAG}"), name)
        .and("tag-key", &naming.cluster_key())
        .and(format!("tag:{}", OPERATOR_TAG.0), OPERATOR_TAG.1)
}

impl Survey<'_> {
    pub async fn own_group(&self, lookups: &Lookups<'_>, naming: &Naming) -> Result<Presence<Group>, Problem> {
        if let Some(group) = lookups.group(&self.status.security_group_id).await? {
            return self.judge_known(group).await;
        }
        let name = naming.group_name();
        let matches = lookups.session.groups(&tag_search(naming, &name)).await?;
        self.judge_matches(matches, lookups, naming, &name).await
    }

    pub async fn own_endpoint(&self, lookups: &Lookups<'_>, naming: &Naming) -> Result<Presence<Endpoint>, Problem> {
        let known = lookups.endpoint(&self.status.vpc_endpoint_id).await?;
        let was_deleted = known.as_ref().is_some_and(|endpoint| endpoint.is(state::DELETED));
        if let Some(endpoint) = known.filter(|_| !was_deleted) {
            return self.judge_known(endpoint).await;
        }
        let name = naming.endpoint_name();
        let mut matches = lookups.session.endpoints(&tag_search(naming, &name)).await?;
        matches.retain(Endpoint::is_live);
        let found = self.judge_matches(matches, lookups, naming, &name).await?;
        if let Some(endpoint) = found.get()
            && let Some(older) = self.older_heir(endpoint, lookups, naming).await?
        {
            return Err(Problem::retry(Reason::Conflict, belongs_to(older, endpoint)));
        }
        Ok(if found == Presence::Unseen && was_deleted { Presence::Deleted } else { found })
    }

    /// The Go operator lets namesakes share a resource. The oldest keeps it, and the last to go deletes it.
    async fn judge_known<T: Tagged>(&self, resource: T) -> Result<Presence<T>, Problem> {
        let ownership = self.ownership(resource.id()).await?;
        if self.deleting {
            return Ok(ownership.heirs.into_iter().next().map_or(Presence::Seen(resource), Presence::Foreign));
        }
        match ownership.conflict(&resource.describe()) {
            Some(message) => Err(Problem::retry(Reason::Conflict, message)),
            None => Ok(Presence::Seen(resource)),
        }
    }

    async fn judge_matches<T: Tagged>(
        &self,
        mut matches: Vec<T>,
        lookups: &Lookups<'_>,
        naming: &Naming,
        name: &str,
    ) -> Result<Presence<T>, Problem> {
        matches.retain(|it| it.tags().get(NAME_TAG).is_some_and(|tag| tag == name));
        matches.retain(|it| !naming.is_hearsay || it.tags().contains_key(NAMESPACE_TAG));
        let mut own = Vec::new();
        for resource in matches {
            match self.standing(&resource, lookups, naming).await? {
                Standing::Own => own.push(resource),
                Standing::Taken(message) if !self.deleting => return Err(Problem::retry(Reason::Conflict, message)),
                Standing::Taken(_) | Standing::Apart => {}
            }
        }
        if own.len() > 1 {
            let mut ids: Vec<_> = own.iter().map(Tagged::id).collect();
            ids.sort_unstable();
            let message = format!("more than one {} is tagged {name}: {}", T::NOUN, ids.join(", "));
            return Err(Problem::retry(Reason::Conflict, message));
        }
        Ok(own.pop().map_or(Presence::Unseen, Presence::Seen))
    }

    /// What a namesake in another namespace made is adopted once that object has gone, if it is what the spec asks for.
    async fn standing<T: Tagged>(
        &self,
        resource: &T,
        lookups: &Lookups<'_>,
        naming: &Naming,
    ) -> Result<Standing, Problem> {
        let mut owner = self.ownership(resource.id()).await?.owner;
        let origin = naming.other_namespace(resource.tags());
        if owner.is_none() && origin.is_none() {
            return Ok(Standing::Own);
        }
        // A deletion finishes an adoption that has begun, and begins none.
        let may_adopt = !self.deleting || self.memo.home.is_some() && !naming.is_hearsay;
        if !may_adopt || !self.admits_vpc(lookups, naming, resource.vpc()).await? {
            return Ok(Standing::Apart);
        }
        if let (None, Some(namespace)) = (&owner, origin) {
            owner = self.namesake_in(namespace).await?;
        }
        if let Some(service) = resource.service()
            && self.service_name().await?.as_deref() != Some(service)
        {
            let whose = match owner {
                Some(owner) => format!("belongs to {owner}"),
                None => format!("was left by a VpcEndpoint in {}", origin.cloned().unwrap_or_default()),
            };
            return Ok(Standing::Taken(format!(
                "{} has this object's name in {}, is for the service {service}, and {whose}; delete that, or give \
                 this object another name",
                resource.describe(),
                resource.vpc(),
            )));
        }
        Ok(owner.map_or(Standing::Own, |owner| Standing::Taken(belongs_to(owner, resource))))
    }

    /// The object that a namespace tag stands for, unless hawser has let it go. It may not have stored the id yet.
    async fn namesake_in(&self, namespace: &str) -> Result<Option<Address>, Problem> {
        let address = Address::namespaced::<VpcEndpoint>(namespace, &self.object.name_any());
        let is_let_go = |object: &VpcEndpoint| {
            object.metadata.deletion_timestamp.is_some() && !object.finalizers().iter().any(|name| name == FINALIZER)
        };
        let namesake = self.fetch(&address).await?;
        Ok(namesake.is_some_and(|object| !is_let_go(&object)).then_some(address))
    }
}

fn belongs_to(owner: Address, resource: &impl Tagged) -> String {
    Ownership { owner: Some(owner), heirs: Vec::new() }.conflict(&resource.describe()).unwrap_or_default()
}
