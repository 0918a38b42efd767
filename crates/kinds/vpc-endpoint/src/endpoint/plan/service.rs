//! The ExternalName Service.

use hawser_engine::{Change, Notice, Shown, Verb};
use k8s_openapi::api::core::v1::{Service, ServiceSpec};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::OwnerReference;
use kube::api::ObjectMeta;
use kube::{Resource, ResourceExt};

use super::draft::{Chain, Draft, Part, step};
use super::{ServiceAction, omitted};
use crate::endpoint::check::SERVICE_TARGET_RULE;
use crate::endpoint::world::Dns;
use crate::model::DnsName;
use crate::problem::{Problem, Reason};

pub const EXTERNAL_NAME: &str = "ExternalName";

pub fn plan(draft: &mut Draft) {
    let world = draft.world;
    if world.dns.is_none() {
        return;
    }
    let wanted = draft.spec.kubernetes_service();
    let in_place = wanted.is_none_or(|name| keep(draft, name));
    let old = world.services.iter().filter(|(name, service)| wanted != Some(name) && world.owns_service(service));
    draft.memo.services = wanted.map(str::to_owned).into_iter().collect();
    for (name, service) in old {
        draft.memo.services.insert(name.clone());
        if omitted::keeps_service(draft, name) {
            // It follows the record, for as long as there is one.
            if target(draft).0.is_some() {
                keep(draft, name);
            }
            continue;
        }
        let step = step(Verb::Delete, format!("Service {name}"), "the spec no longer asks for it")
            .losing(format!("the name {name} no longer resolves in the cluster"));
        let action = ServiceAction::Delete { name: name.clone(), uid: service.uid().unwrap_or_default() };
        draft.add(&mut Chain::of(Part::Service).open_if(in_place), step, Some(action));
    }
}

/// In a deletion, frees the Service that a successor wants. The garbage collector then spares it, and the successor
/// adopts it.
pub fn pass_on(draft: &mut Draft, chain: &mut Chain, dns: &Dns) {
    let world = draft.world;
    for (name, service) in world.services.iter().filter(|(_, it)| world.owns_service(it) && is_unmarked(it)) {
        let mut ready = dns.successors.values().filter(|successor| successor.target.is_some());
        if let Some(successor) = ready.find(|successor| successor.service.as_ref() == Some(name)) {
            let step = step(Verb::Update, format!("Service {name}"), format!("it passes to {}", successor.object))
                .announcing(Notice::handed_over(&format!("the Service {name}"), &successor.object));
            draft.add(chain, step, Some(set_owner(service, None)));
        }
    }
}

/// hawser puts no label or annotation on a Service, and `kubectl apply`, Helm and the like all do.
fn is_unmarked(service: &Service) -> bool {
    service.labels().is_empty() && service.annotations().is_empty()
}

fn set_owner(service: &Service, owner: Option<OwnerReference>) -> ServiceAction {
    ServiceAction::SetOwner { name: service.name_any(), version: service.resource_version().unwrap_or_default(), owner }
}

/// Takes back a Service that hawser made and let go, as when the CRD was deleted. It has no owner and no mark, and
/// points to this object's own record.
fn adopt(draft: &mut Draft, name: &str, service: &Service) {
    let site = draft.world.dns().and_then(|dns| dns.sites.first());
    let record = site.filter(|site| draft.own_record(site).is_some()).and_then(|site| site.record.clone());
    let is_free = service.owner_references().is_empty() && is_unmarked(service);
    if is_free && record.is_some() && external_name(service) == record {
        let step = step(Verb::Update, format!("Service {name}"), "it points to the record and has no owner")
            .announcing(Notice::adopted(&format!("the Service {name}")));
        let action = set_owner(service, owner(draft));
        return draft.add(&mut Chain::of(Part::Service), step, Some(action));
    }
    let message = match service.owner_references().first() {
        Some(owner) => {
            format!("the Service {name} exists and is not this object's: it belongs to {} {}", owner.kind, owner.name)
        }
        None => format!("the Service {name} exists and is not this object's"),
    };
    draft.flag(Part::Service, Problem::retry(Reason::Conflict, message));
}

fn external_name(service: &Service) -> Option<DnsName> {
    let spec = service.spec.as_ref().filter(|spec| spec.type_.as_deref() == Some(EXTERNAL_NAME))?;
    spec.external_name.as_deref().map(DnsName::new)
}

/// The name to point to and whether it resolves yet. Until a new record exists, the one in status stands.
fn target(draft: &Draft) -> (Option<DnsName>, bool) {
    let site = draft.world.dns().and_then(|dns| dns.sites.first());
    let wanted = site.and_then(|site| site.record.clone());
    // A resolver that asks too early remembers that the name does not exist.
    let is_in_sync = draft.world.dns().is_some_and(|dns| dns.pending_changes.is_empty());
    match DnsName::unless_empty(&draft.status.resource_record_set) {
        _ if site.is_some_and(|site| draft.own_record(site).is_some()) => (wanted, is_in_sync),
        Some(published) => (Some(published), true),
        None => (wanted, false),
    }
}

/// Returns whether the Service is in place.
fn keep(draft: &mut Draft, name: &str) -> bool {
    let ((target, resolves), existing) = (target(draft), draft.world.services.get(name));
    if let Some(service) = existing.filter(|service| !draft.world.owns_service(service)) {
        adopt(draft, name, service);
        return false;
    }
    if let Some(target) = target.as_ref().filter(|target| !target.suits_a_service()) {
        let message = format!("the Service {name} cannot point to {target}: {SERVICE_TARGET_RULE}");
        draft.flag(Part::Service, Problem::stuck(Reason::InvalidSpec, message));
        return false;
    }
    let current = existing.and_then(external_name);
    if let Some(target) = target.as_ref().filter(|_| current == target) {
        draft.confirm(Part::Service, "Reconciled", format!("the Service {name} points to {target}"));
        foresee_new_record(draft, name, target);
        return true;
    }
    let (verb, reason) = match existing {
        Some(_) => (Verb::Update, "it did not point to the record"),
        None => (Verb::Create, "it points to the record"),
    };
    let is_of_another_type = existing.is_some() && current.is_none();
    let loss = is_of_another_type.then(|| "the Service's cluster IP and ports are removed".to_owned());
    let change = Change::new("spec.externalName", Shown::of(current), Shown::once_known(target.as_ref()));
    let step =
        step(verb, format!("Service {name}"), reason).changing([change]).losing_if(loss).repairing(draft.was_ready());
    let action = target.filter(|_| resolves).map(|target| match existing {
        Some(service) => ServiceAction::Point {
            name: name.to_owned(),
            version: service.resource_version().unwrap_or_default(),
            target,
        },
        None => ServiceAction::Create(Box::new(new_service(draft, name, &target))),
    });
    draft.add(&mut Chain::of(Part::Service), step, action);
    false
}

/// Shows that a Service which is in place will follow a record that has yet to be made.
fn foresee_new_record(draft: &mut Draft, name: &str, current: &DnsName) {
    let wanted = draft.world.dns().and_then(|dns| dns.sites.first()?.record.as_ref());
    if let Some(wanted) = wanted.filter(|wanted| *wanted != current) {
        let change = Change::new("spec.externalName", Shown::of(current), Shown::of(wanted));
        draft.steps.push(step(Verb::Update, format!("Service {name}"), "it follows the new record").changing([change]));
    }
}

fn owner(draft: &Draft) -> Option<OwnerReference> {
    // Blocking would take the right to update this kind's finalizers, and gain nothing.
    draft.object.controller_owner_ref(&()).map(|owner| OwnerReference { block_owner_deletion: None, ..owner })
}

fn new_service(draft: &Draft, name: &str, target: &DnsName) -> Service {
    let metadata = ObjectMeta {
        name: Some(name.to_owned()),
        namespace: draft.object.namespace(),
        owner_references: owner(draft).map(|owner| vec![owner]),
        ..ObjectMeta::default()
    };
    let (type_, external_name) = (Some(EXTERNAL_NAME.to_owned()), Some(target.to_string()));
    Service { metadata, spec: Some(ServiceSpec { type_, external_name, ..ServiceSpec::default() }), status: None }
}
