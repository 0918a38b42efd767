//! What can be said of an Object with no cluster. A pass meets the same faults through the same functions.

use std::collections::BTreeSet;

use hawser_engine::{
    AWAITING_APPROVAL, Address, Advice, Condition, Describe, Invalid, OnDeletion, PAUSED, Stake, non_empty,
};
use k8s_openapi::api::core::v1::Secret;
use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::CustomResourceDefinition;
use kube::api::ObjectMeta;

use super::budget::Budget;
use super::identity::SecretParts;
use super::manifest::PATH;
use super::observe::{Detail, MOST_SOURCES, is_published_by};
use super::readiness::check_query;
use super::report::{CYCLE, READY, synced};
use super::resource_id::ResourceId;
use super::view::AnyObject;
use super::{Objects, doubts};
use crate::collection::claim_of_member;
use crate::problem::Reason;

impl<O: AnyObject> Describe for Objects<O> {
    type Object = O;

    fn undecodable(problem: &str) -> Vec<Condition> {
        let message = format!("{}{problem}", Reason::Observe.prefix());
        vec![Condition::new(READY, false, "Unavailable", &message), synced(Some(&message))]
    }

    fn crd() -> CustomResourceDefinition {
        (O::DEFINITION)()
    }

    fn on_deletion(object: &O) -> Option<OnDeletion> {
        Some(OnDeletion::deleting_if(object.view().allowed().is_ok_and(|allowed| allowed.delete)))
    }

    fn claims(object: &O) -> Vec<String> {
        let view = object.view();
        let needs_config = view.is_held() || view.metadata.deletion_timestamp.is_none();
        let config = if needs_config { view.named_config().ok().map(|config| config.key()) } else { None };
        let referents: BTreeSet<_> = view.references().map(|reference| reference.id.key()).collect();
        referents.into_iter().take(MOST_SOURCES).chain(config).chain(claim_of_member(view)).collect()
    }

    /// The keys by which a deletion finds the other Objects that name its target. A key leaves out the cluster, which
    /// only a read can tell. None is held, since Objects share a target by design.
    fn stakes(object: &O) -> Vec<Stake> {
        let view = object.view();
        let makes_or_deletes = view.allowed().is_ok_and(|allowed| allowed.create || allowed.delete);
        if !makes_or_deletes {
            return Vec::new();
        }
        // A target that a Secret names is known by its digest, even while the status lacks it.
        let noted_digest = if view.has_patched_identity() { view.memo().target_digest } else { None };
        let mut stakes = Vec::from_iter(noted_digest.map(|digest| Stake::new(digest, false)));
        let Ok(Some(id)) = view.known_target() else { return stakes };
        let key = id.key();
        let was_seen_there = view.last_seen_id().is_some_and(|seen| seen.key() == key);
        stakes.push(Stake::new(key, false));
        // A manifest may have a namespace although its kind has none. Until the target is seen, both spellings count.
        if id.namespace.is_some() && !was_seen_there {
            stakes.push(Stake::new(ResourceId { namespace: None, ..id }.key(), false));
        }
        stakes
    }

    fn unhandled(object: &O) -> Vec<String> {
        let view = object.view();
        let has_query = view.spec.readiness.as_ref().is_some_and(|readiness| non_empty(&readiness.cel_query).is_some());
        let idle_query = has_query && view.readiness_query().is_none();
        let references = view.spec.references.iter().enumerate().filter_map(|(index, reference)| {
            let idle = match reference.patches_from {
                Some(_) => reference.depends_on.as_ref().map(|_| "dependsOn"),
                None => non_empty(&reference.to_field_path).map(|_| "toFieldPath"),
            };
            Some(format!("spec.references[{index}].{}", idle?))
        });
        references.chain(idle_query.then(|| "spec.readiness.celQuery".to_owned())).collect()
    }

    fn check(object: &O) -> Vec<Invalid> {
        let view = object.view();
        let query = view.readiness_query().and_then(|query| check_query(query).err());
        let query = query.map(|problem| Invalid::new("spec.readiness.celQuery", problem));
        // A patch may yet replace what is wrong in the manifest's identity or a Secret's values.
        let mut patches = view.references().filter_map(|reference| reference.patch.ok().flatten());
        let is_patched = view.has_patched_identity()
            || patches.any(|it| it.to.starts_with("stringData") || it.to.starts_with("data"));
        let manifest = if is_patched { None } else { view.unpatched_manifest().err() };
        let excess = Budget::default().spend_on_copy(&view.spec.for_provider.manifest, 0).err();
        let excess = excess.map(|excess| Invalid::new(PATH, excess));
        let single = [view.allowed().err(), view.config().err(), manifest, excess, query];
        let patches = view.references().filter_map(|reference| reference.patch.err());
        single.into_iter().flatten().chain(patches).chain(Detail::all(view).filter_map(Result::err)).collect()
    }

    fn doubts(object: &O) -> Vec<Invalid> {
        doubts::doubts(object.view())
    }

    fn dependencies(object: &O) -> Vec<Address> {
        let view = object.view();
        let is_here = view.is_held() && !view.memo().remote;
        let may_be_named = SecretParts::of_known_target(view).is_empty();
        let target = if is_here && may_be_named { view.known_target().ok().flatten() } else { None };
        let others =
            view.references().map(|reference| reference.id).filter(|id| id.key() != view.id().key()).chain(target);
        let config = view.named_config().map(|config| config.address());
        config.into_iter().chain(others.map(|id| id.referent())).collect()
    }

    fn supplies(object: &O, resource: &Address, live: Option<&ObjectMeta>) -> bool {
        let view = object.view();
        let may_write = view.allowed().is_ok_and(|it| if live.is_some() { it.update } else { it.create });
        let target = if may_write && !view.memo().remote { view.known_target().ok().flatten() } else { None };
        // A tenant's manifest is given a namespace even when its kind has none.
        let is_target = target.is_some_and(|id| {
            let namespace = resource.namespace.as_ref().and(id.namespace);
            ResourceId { namespace, ..id }.target().is(resource)
        });
        // Only the cluster knows a store's namespace, so a Secret that is yet to be published is known by name alone.
        let is_published = view.spec.publish_connection_details_to.as_ref().is_some_and(|publication| {
            let address =
                Address::namespaced::<Secret>(resource.namespace.as_deref().unwrap_or_default(), &publication.name);
            address.is(resource) && live.is_none_or(|live| is_published_by(view, live))
        });
        is_target || is_published || view.connection_secret().is_some_and(|secret| secret.is(resource))
    }

    /// Goes by the message, since provider-kubernetes gives every failure the same reason.
    fn advice(condition: &Condition) -> Option<Advice> {
        let says = |text| condition.message.contains(text);
        let action = match condition.reason.as_str() {
            "Available" | "ReconcileSuccess" | AWAITING_APPROVAL => return None,
            "ReconcilePaused" if says(PAUSED) => "Remove the annotation hawser.dev/paused.",
            "ReconcilePaused" => "Remove the annotation crossplane.io/paused, or fill in managementPolicies.",
            reason if reason == CYCLE || says("form a cycle") => "Remove one of the references that form the cycle.",
            _ if says("server-side apply refuses") => "Correct the manifest as the end of the message says.",
            _ if says("hawser's limit of") => "Bring what the message names within that limit.",
            _ if says("needs a grant") => "Grant the verb that the message names with a Role and a RoleBinding.",
            _ if says(Reason::Connect.prefix()) => "Create or correct the provider config and its credentials.",
            _ if says("does not exist") || says("does not serve") => "Create what is missing, or correct its name.",
            _ if says("no such field") || says("no such element") || !says(" failed: ") => return Some(Advice::Wait),
            _ => "Correct what the message names, in the Object or in hawser's rights.",
        };
        Some(Advice::Act(action))
    }
}
