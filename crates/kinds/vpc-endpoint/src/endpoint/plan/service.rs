//! The ExternalName Service.

use hawser_engine::{Change, Shown, Verb};
use k8s_openapi::api::core::v1::{Service, ServiceSpec};
use kube::api::ObjectMeta;
use kube::{Resource, ResourceExt};

use super::ServiceAction;
use super::draft::{Chain, Draft, Part, step};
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
        let step = step(Verb::Delete, format!("Service {name}"), "the spec no longer asks for it");
        let action = ServiceAction::Delete { name: name.clone(), uid: service.uid().unwrap_or_default() };
        draft.add(&mut Chain::of(Part::Service).open_if(in_place), step, Some(action));
    }
}

/// The name to point to and whether it resolves yet. Until a new record exists, the one in status stands.
fn target(draft: &Draft) -> (Option<DnsName>, bool) {
    let site = draft.world.dns().and_then(|dns| dns.sites.first());
    let wanted = site.and_then(|site| site.record.clone());
    match DnsName::unless_empty(&draft.status.resource_record_set) {
        _ if site.is_some_and(|site| draft.own_record(site).is_some()) => (wanted, true),
        Some(published) => (Some(published), true),
        None => (wanted, false),
    }
}

/// Returns whether the Service is in place.
fn keep(draft: &mut Draft, name: &str) -> bool {
    let ((target, resolves), existing) = (target(draft), draft.world.services.get(name));
    if existing.is_some_and(|service| !draft.world.owns_service(service)) {
        let message = format!("the Service {name} exists and is not this object's");
        draft.flag(Part::Service, Problem::retry(Reason::Conflict, message));
        return false;
    }
    let spec = existing.and_then(|service| service.spec.as_ref());
    let external_name = spec.filter(|spec| spec.type_.as_deref() == Some(EXTERNAL_NAME));
    let current = external_name.and_then(|spec| spec.external_name.as_deref()).map(DnsName::new);
    if let Some(target) = target.as_ref().filter(|_| current == target) {
        draft.confirm(Part::Service, "Reconciled", format!("the Service {name} points to {target}"));
        return true;
    }
    let (verb, reason) = match existing {
        Some(_) => (Verb::Update, "it did not point to the record"),
        None => (Verb::Create, "it points to the record"),
    };
    let change = Change::new("spec.externalName", Shown::of(current), Shown::once_known(target.as_ref()));
    let step = step(verb, format!("Service {name}"), reason).changing([change]).repairing(draft.was_ready());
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

fn new_service(draft: &Draft, name: &str, target: &DnsName) -> Service {
    let mut owner = draft.object.controller_owner_ref(&());
    // Blocking would take the right to update this kind's finalizers, and gain nothing.
    owner.iter_mut().for_each(|owner| owner.block_owner_deletion = None);
    let metadata = ObjectMeta {
        name: Some(name.to_owned()),
        namespace: draft.object.namespace(),
        owner_references: owner.map(|owner| vec![owner]),
        ..ObjectMeta::default()
    };
    let (type_, external_name) = (Some(EXTERNAL_NAME.to_owned()), Some(target.to_string()));
    Service { metadata, spec: Some(ServiceSpec { type_, external_name, ..ServiceSpec::default() }), status: None }
}
