//! Reads everything that a plan needs.

mod dns;
mod facts;
mod heirs;
mod home;
mod lookups;
mod network;
mod own;
mod placement;
pub mod subnets;
mod successors;

use std::collections::BTreeMap;
use std::sync::Arc;

use hawser_engine::{Address, Ownership, Phase, Reader, Subject};
use k8s_openapi::api::core::v1::Service;
use kube::ResourceExt;

use self::home::Located;
use self::lookups::{Lookups, Shared};
use self::placement::Placements;
use super::check::{check, check_deletion_policy};
use super::memo::{Home, Memo, last_served_by_go};
use super::naming::{Naming, OPERATOR_TAG};
use super::world::{Observed, Sessions, World, is_controlled_by};
use super::{Endpoints, FINALIZER};
use crate::api::{VpcEndpoint, VpcEndpointSpec, VpcEndpointStatus};
use crate::aws::{Filters, Session};
use crate::credentials::Gateway;
use crate::problem::Problem;
use crate::settings::Settings;

pub struct Observer {
    settings: Arc<Settings>,
    gateway: Arc<Gateway>,
    shared: Shared,
    placements: Placements,
}

/// One observation of one object.
struct Survey<'a> {
    observer: &'a Observer,
    reader: &'a Reader,
    object: &'a VpcEndpoint,
    spec: &'a VpcEndpointSpec,
    status: VpcEndpointStatus,
    memo: Memo,
    namespace: String,
    deleting: bool,
}

impl Observer {
    pub fn new(settings: Arc<Settings>, gateway: Arc<Gateway>) -> Self {
        Self { settings, gateway, shared: Shared::default(), placements: Placements::default() }
    }

    pub fn forget(&self, namespace: &str, name: &str) {
        self.placements.forget(namespace, name);
    }

    pub async fn observe(&self, subject: &Subject<VpcEndpoint>, reader: &Reader) -> Result<Observed, Problem> {
        let object = &subject.object;
        let survey = Survey::new(self, reader, object, subject.phase != Phase::Live);
        let faults = if survey.deleting { Vec::from_iter(check_deletion_policy(object)) } else { check(object) };
        let is_held = object.finalizers().iter().any(|name| name == FINALIZER);
        match (subject.phase, Problem::invalid(&faults)) {
            (Phase::Released, _) => survey.own_services().await.map(Observed::Parting),
            _ if object.is_paused() => Ok(Observed::Paused),
            (Phase::Deleting, _) if !is_held || object.keeps_resources() == Some(true) => {
                Ok(Observed::Parting(Vec::new()))
            }
            (_, Some(problem)) => Ok(Observed::Refused(problem)),
            (_, None) => Box::pin(survey.run()).await,
        }
    }
}

impl<'a> Survey<'a> {
    fn new(observer: &'a Observer, reader: &'a Reader, object: &'a VpcEndpoint, deleting: bool) -> Self {
        Self {
            observer,
            reader,
            object,
            spec: &object.spec,
            status: object.status.clone().unwrap_or_default(),
            memo: Memo::of(object),
            namespace: object.namespace().unwrap_or_default(),
            deleting,
        }
    }

    async fn run(&self) -> Result<Observed, Problem> {
        let facts = self.facts().await?;
        let naming = |infra_id| Naming::new(self.object, infra_id, &self.settings().aws_tags);
        let naming = match (facts.infra_id, &self.memo.home) {
            (Ok(infra_id), _) => naming(infra_id),
            (Err(problem), _) if !self.deleting => return Err(problem),
            (Err(_), Some(home)) => naming(home.infra_id.clone()).on_hearsay(),
            // Nothing can have been made without a name for the cluster.
            (Err(_), None) => return Ok(Observed::Parting(Vec::new())),
        };
        let located = self.locate(&facts.region?, &naming).await?;
        let (session, mut world) = self.first_sight(located, naming);
        let lookups = self.lookups(&session, &world.naming);
        self.read_network(&lookups, &mut world).await?;
        if self.deleting {
            if let Some(doubt) = Box::pin(self.read_heir(&lookups, &mut world)).await? {
                return Ok(Observed::Refused(doubt));
            }
        } else {
            self.read_service_name(&mut world).await?;
            world.services = self.services().await?;
        }
        if !self.deleting && world.misfit.is_none() {
            self.read_attachments(&lookups, &mut world).await?;
        }
        let vpc_owners = Box::pin(self.read_dns(&lookups, &mut world)).await;
        if world.dns().is_some_and(|dns| !dns.successors.is_empty()) {
            world.services = self.services().await?;
        }
        Ok(Observed::Seen(Box::new(world), Sessions { own: session, vpc_owners }))
    }

    fn first_sight(&self, located: Located, naming: Naming) -> (Arc<Session>, World) {
        let Located { session, access, group, endpoint, misfit, deferred } = located;
        // hawser writes the memo before it makes anything, and a status afterwards.
        let is_strange = self.memo == Memo::default() && last_served_by_go(self.object).is_none();
        let home =
            Home { access, account: session.account.clone(), infra_id: naming.infra_id.clone(), ..Home::default() };
        let world = World {
            home,
            naming,
            read_lag: self.settings().aws_read_lag,
            inherited: endpoint.get().is_some() && (is_strange || self.memo.is_inherited(self.object)),
            deferred: Vec::from_iter(deferred),
            misfit,
            service_name: None,
            vpc: Err(subnets::none_named()),
            subnets: Err(subnets::none_named()),
            node_groups: Ok(Default::default()),
            group,
            rules: Vec::new(),
            endpoint,
            heir: None,
            token_spent: false,
            dns: None,
            services: BTreeMap::new(),
            setbacks: Vec::new(),
        };
        (session, world)
    }

    async fn read_service_name(&self, world: &mut World) -> Result<(), Problem> {
        world.service_name = self.service_name().await?;
        let Some(endpoint) = world.endpoint.get().filter(|endpoint| endpoint.is_live()) else { return Ok(()) };
        let asked = world.service_name.replace(endpoint.service.clone()).filter(|asked| *asked != endpoint.service);
        if let Some(asked) = asked {
            let difference =
                format!("the spec asks for the service {asked}, and the endpoint has {}", endpoint.service);
            note_misfit(world, difference);
        }
        Ok(())
    }

    async fn services(&self) -> Result<BTreeMap<String, Service>, Problem> {
        let mut names = self.memo.services.clone();
        names.extend(self.spec.kubernetes_service().map(str::to_owned));
        let mut services = BTreeMap::new();
        for name in names {
            let service = self.reader.get(&Address::namespaced::<Service>(&self.namespace, &name)).await?;
            services.extend(service.into_option().map(|service| (name, service)));
        }
        Ok(services)
    }

    async fn own_services(&self) -> Result<Vec<String>, Problem> {
        let (uid, mut services) = (self.object.uid().unwrap_or_default(), self.services().await?);
        services.retain(|_, service| is_controlled_by(service, &uid));
        Ok(services.into_keys().collect())
    }

    fn settings(&self) -> &'a Settings {
        &self.observer.settings
    }

    /// Who else has a stake in `resource`.
    async fn ownership(&self, resource: &str) -> Result<Ownership, Problem> {
        Ok(self.reader.ownership::<Endpoints>(self.object, &[resource.to_owned()]).await?)
    }

    /// Another object that has a stake in something shared, and is not being deleted.
    async fn other_user(&self, resource: &str) -> Result<Option<Address>, Problem> {
        Ok(self.ownership(resource).await?.heirs.into_iter().next())
    }

    fn lookups<'s>(&'s self, session: &'s Session, naming: &Naming) -> Lookups<'s> {
        let mut managed = Filters::of(format!("tag:{}", OPERATOR_TAG.0), OPERATOR_TAG.1);
        // Each hosted control plane has a cluster tag of its own, which would leave its objects nothing to share.
        if !self.spec.is_for_control_plane() {
            managed = managed.and("tag-key", &naming.cluster_key());
        }
        Lookups { session, shared: &self.observer.shared, reader: self.reader, managed }
    }
}

/// The Go operator let such a difference pass, so in a spec that it left behind it is no fault yet.
fn note_misfit(world: &mut World, difference: String) {
    if world.inherited {
        world.deferred.push(difference);
    } else {
        world.misfit.get_or_insert(difference);
    }
}

fn first_set(texts: impl IntoIterator<Item = Option<String>>) -> Option<String> {
    texts.into_iter().flatten().find(|text| !text.is_empty())
}
