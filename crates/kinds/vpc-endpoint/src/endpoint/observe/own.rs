//! Finds the object's group and endpoint: by the id in status, else by their tags.

use super::Survey;
use super::lookups::Lookups;
use crate::aws::Filters;
use crate::endpoint::naming::{NAME_TAG, NAMESPACE_TAG, Naming, OPERATOR_TAG};
use crate::endpoint::world::Presence;
use crate::model::{Endpoint, Group, Tags, state};
use crate::problem::{Problem, Reason};

trait Tagged {
    const NOUN: &str;
    fn id(&self) -> &str;
    fn tags(&self) -> &Tags;
}

impl Tagged for Group {
    const NOUN: &str = "security group";

    fn id(&self) -> &str {
        &self.id
    }

    fn tags(&self) -> &Tags {
        &self.tags
    }
}

impl Tagged for Endpoint {
    const NOUN: &str = "endpoint";

    fn id(&self) -> &str {
        &self.id
    }

    fn tags(&self) -> &Tags {
        &self.tags
    }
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
        self.judge_matches(lookups.session.groups(&tag_search(naming, &name)).await?, naming, &name).await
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
        Ok(match self.judge_matches(matches, naming, &name).await? {
            Presence::Unseen if was_deleted => Presence::Deleted,
            other => other,
        })
    }

    /// The Go operator lets namesakes share a resource. The oldest keeps it, and the last to go deletes it.
    async fn judge_known<T: Tagged>(&self, resource: T) -> Result<Presence<T>, Problem> {
        let claims = self.claims();
        let rival = if self.deleting {
            claims.other_user(resource.id()).await?
        } else {
            claims.rival(resource.id(), true).await?
        };
        match rival {
            None => Ok(Presence::Seen(resource)),
            Some(_) if self.deleting => Ok(Presence::Foreign),
            Some(rival) => Err(taken(&resource, &rival)),
        }
    }

    async fn judge_matches<T: Tagged>(
        &self,
        mut matches: Vec<T>,
        naming: &Naming,
        name: &str,
    ) -> Result<Presence<T>, Problem> {
        matches.retain(|it| it.tags().get(NAME_TAG).is_some_and(|tag| tag == name));
        matches.retain(|it| !naming.is_hearsay || it.tags().contains_key(NAMESPACE_TAG));
        let mut own = Vec::new();
        for resource in matches {
            let elsewhere = resource.tags().get(NAMESPACE_TAG).filter(|namespace| **namespace != self.namespace);
            let elsewhere = elsewhere.map(|namespace| format!("the VpcEndpoint of this name in {namespace}"));
            match self.claims().rival(resource.id(), false).await?.or(elsewhere) {
                None => own.push(resource),
                Some(_) if self.deleting => {}
                Some(rival) => return Err(taken(&resource, &rival)),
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
}

fn taken<T: Tagged>(resource: &T, rival: &str) -> Problem {
    Problem::retry(Reason::Conflict, format!("the {} {} belongs to {rival}", T::NOUN, resource.id()))
}
