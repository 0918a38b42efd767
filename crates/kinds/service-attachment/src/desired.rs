//! The spec in Google's terms, with its references resolved.

use hawser_engine::{Address, Cause};

use crate::aliases::Aliases;
use crate::api::{ComputeServiceAttachment, Reference};
use crate::google::{Accepted, Settings};
use crate::link::{Link, V1, is_project};
use crate::references::{Referent, Referents, Sort, Target};
use crate::report::Reason;

#[derive(Debug)]
pub struct Desired {
    /// `None` while the project is unresolved.
    pub link: Option<Link>,
    /// A field is left out if it is unmanaged, and also while any reference in it is unresolved.
    pub settings: Settings,
    pub unresolved: Vec<Unresolved>,
    pub aliases: Aliases,
}

#[derive(Debug)]
pub struct Unresolved {
    /// As Google's API names it.
    pub field: &'static str,
    pub cause: Cause<Reason>,
}

impl Desired {
    pub fn of(object: &ComputeServiceAttachment, referents: &Referents) -> Self {
        let (spec, mut unresolved) = (&object.spec, Vec::new());
        let resolver = Resolver { object, referents };
        let project = known("project", resolver.own_project(), &mut unresolved);
        let target = resolver.link(Sort::ForwardingRule, "forwardingRules", &spec.target_service_ref);
        let subnets = spec.nat_subnets.iter().map(|subnet| resolver.link(Sort::Subnetwork, "subnetworks", subnet));
        let accepted = spec.consumer_accept_lists.as_ref().map(|entries| {
            let accepted = entries.iter().map(|entry| {
                let limit = entry.connection_limit.and_then(|limit| limit.try_into().ok());
                Ok(Accepted::project(resolver.project(&entry.project_ref)?, limit))
            });
            accepted.collect()
        });
        let rejected = (spec.consumer_reject_lists.as_ref())
            .map(|projects| projects.iter().map(|project| resolver.project(project)).collect());
        let is_managed = |field| !object.is_copied_from_cloud(field);
        let settings = Settings {
            target_service: known("targetService", target, &mut unresolved),
            nat_subnets: known("natSubnets", subnets.collect(), &mut unresolved),
            connection_preference: Some(spec.connection_preference.clone()),
            consumer_accept_lists: accepted.and_then(|list| known("consumerAcceptLists", list, &mut unresolved)),
            consumer_reject_lists: rejected.and_then(|list| known("consumerRejectLists", list, &mut unresolved)),
            description: spec.description.clone().filter(|_| is_managed("description")),
            enable_proxy_protocol: spec.enable_proxy_protocol.filter(|_| is_managed("enableProxyProtocol")),
        };
        let link = project.and_then(|project| Link::new(&project, object.region(), object.cloud_name()));
        Self { link, settings, unresolved, aliases: referents.aliases() }
    }
}

type Resolved<T> = Result<T, Cause<Reason>>;

fn known<T>(field: &'static str, value: Resolved<T>, unresolved: &mut Vec<Unresolved>) -> Option<T> {
    value.map_err(|cause| unresolved.push(Unresolved { field, cause })).ok()
}

struct Resolver<'a> {
    object: &'a ComputeServiceAttachment,
    referents: &'a Referents,
}

impl Resolver<'_> {
    fn own_project(&self) -> Resolved<String> {
        match self.project(&self.object.spec.project_ref)? {
            project if is_project(&project) => Ok(project),
            other => Err(Cause::new(Reason::Failed, format!("spec.projectRef: {other:?} is not a project id"))),
        }
    }

    fn project(&self, reference: &Reference) -> Resolved<String> {
        match self.target(Sort::Project, reference)? {
            Target::External(project) => Ok(project.to_owned()),
            Target::Named(address) => Ok(self.ready(&address)?.project_id(&address).to_owned()),
        }
    }

    fn link(&self, sort: Sort, collection: &str, reference: &Reference) -> Resolved<String> {
        match self.target(sort, reference)? {
            Target::External(link) if link.contains('/') => Ok(link.to_owned()),
            Target::External(name) => {
                Ok(format!("{V1}projects/{}/regions/{}/{collection}/{name}", self.own_project()?, self.object.region()))
            }
            Target::Named(address) => {
                self.ready(&address)?.self_link().map(str::to_owned).ok_or_else(|| not_ready(&address))
            }
        }
    }

    fn target<'a>(&self, sort: Sort, reference: &'a Reference) -> Resolved<Target<'a>> {
        reference.target(sort, self.object).map_err(|problem| Cause::new(Reason::Failed, problem))
    }

    fn ready(&self, address: &Address) -> Resolved<&Referent> {
        match self.referents.0.get(address) {
            Some(referent) if referent.is_ready() => Ok(referent),
            Some(_) => Err(not_ready(address)),
            None => Err(Cause::new(Reason::DependencyNotFound, format!("reference {address} is not found"))),
        }
    }
}

fn not_ready(address: &Address) -> Cause<Reason> {
    Cause::new(Reason::DependencyNotReady, format!("reference {address} is not ready"))
}
