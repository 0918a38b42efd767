//! What can be said of a collection with no cluster.

use hawser_engine::{AWAITING_APPROVAL, Address, Advice, Condition, Describe, Invalid, OnDeletion, label};
use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::CustomResourceDefinition;
use kube::api::ObjectMeta;

use super::Collections;
use super::check::faults;
use super::member::MEMBERSHIP_LABEL;
use super::plan::address;
use super::view::AnyCollection;
use crate::problem::Reason;

impl<C: AnyCollection> Describe for Collections<C> {
    type Object = C;

    fn undecodable(problem: &str) -> Vec<Condition> {
        C::Members::undecodable(problem)
    }

    fn crd() -> CustomResourceDefinition {
        (C::DEFINITION)()
    }

    fn on_deletion(_: &C) -> Option<OnDeletion> {
        Some(OnDeletion::Deletes)
    }

    fn check(collection: &C) -> Vec<Invalid> {
        faults(collection.view())
    }

    fn dependencies(collection: &C) -> Vec<Address> {
        collection.view().config().iter().map(|config| config.address()).collect()
    }

    fn supplies(collection: &C, resource: &Address, live: Option<&ObjectMeta>) -> bool {
        let view = collection.view();
        let has_label = live.is_some_and(|live| label(live, MEMBERSHIP_LABEL) == Some(view.name()));
        has_label && address(view, &resource.name).is(resource)
    }

    /// Goes by the message, since provider-kubernetes gives every failure the same reason.
    fn advice(condition: &Condition) -> Option<Advice> {
        let says = |text| condition.message.contains(text);
        let action = match condition.reason.as_str() {
            "Available" | "ReconcileSuccess" | AWAITING_APPROVAL => return None,
            "ReconcilePaused" => "Remove the annotation that the message names.",
            _ if says("hawser's limit of") => "Bring what the message names within that limit.",
            _ if says("needs a grant") => "Grant what the message names, or observe only the collection's namespace.",
            _ if says(Reason::Connect.prefix()) => "Create or correct the provider config and its credentials.",
            _ if says("is being deleted") => return Some(Advice::Wait),
            _ if says("has no Object") => {
                "Delete the Object that is in the way, or leave the resource out of the selector."
            }
            _ => "Correct what the message names, in the collection or in hawser's rights.",
        };
        Some(Advice::Act(action))
    }
}
