//! What can be said of an Object with no cluster. A pass meets the same faults through the same functions.

use hawser_engine::{Address, Invalid};
use k8s_openapi::api::core::v1::Secret;
use kube::api::ObjectMeta;
use serde_json::{Value, json};

use super::budget::Budget;
use super::identity::SecretParts;
use super::manifest::{PATH, complete};
use super::observe::details::Detail;
use super::observe::outlets::is_published_by;
use super::place::Place;
use super::policy::Allowed;
use super::readiness::{Test, check_query};
use super::view::View;
use crate::api::set;

pub fn faults(view: View) -> Vec<Invalid> {
    let query = match Test::of(view.spec) {
        Test::Query(query) => check_query(&query).err().map(|problem| Invalid::new("spec.readiness.celQuery", problem)),
        _ => None,
    };
    // A patch may yet replace what is wrong in the manifest's identity or a Secret's values.
    let mut patches = view.links().filter_map(|link| link.patch.ok().flatten());
    let is_patched =
        has_patched_identity(view) || patches.any(|it| it.to.starts_with("stringData") || it.to.starts_with("data"));
    let manifest = unpatched_target(view).err().filter(|_| !is_patched);
    let excess = Budget::default().spend_on_copy(&view.spec.for_provider.manifest, 0).err();
    let excess = excess.map(|excess| Invalid::new(PATH, excess));
    let single = [Allowed::by(view.spec).err(), view.config().err(), manifest, excess, query];
    let patches = view.links().filter_map(|link| link.patch.err());
    single.into_iter().flatten().chain(patches).chain(Detail::all(view).filter_map(Result::err)).collect()
}

pub fn unhandled(view: View) -> Vec<String> {
    let has_query = view.spec.readiness.as_ref().is_some_and(|readiness| set(&readiness.cel_query).is_some());
    let idle_query = has_query && !matches!(Test::of(view.spec), Test::Query(_));
    let references = view.spec.references.iter().enumerate().filter_map(|(index, reference)| {
        let idle = match reference.patches_from {
            Some(_) => reference.depends_on.as_ref().map(|_| "dependsOn"),
            None => set(&reference.to_field_path).map(|_| "toFieldPath"),
        };
        Some(format!("spec.references[{index}].{}", idle?))
    });
    references.chain(idle_query.then(|| "spec.readiness.celQuery".to_owned())).collect()
}

pub fn dependencies(view: View) -> Vec<Address> {
    let is_here = view.is_held() && !view.memo().remote;
    let may_be_named = SecretParts::of_known_target(view).is_empty();
    let target = known_target(view).ok().flatten().filter(|_| is_here && may_be_named);
    let others = view.links().map(|link| link.place).filter(|place| place.key() != view.place().key()).chain(target);
    view.named_config().map(|config| config.address()).into_iter().chain(others.map(|place| place.referent())).collect()
}

pub fn supplies(view: View, resource: &Address, live: Option<&ObjectMeta>) -> bool {
    let may_write = Allowed::by(view.spec).is_ok_and(|it| if live.is_some() { it.update } else { it.create });
    let target = known_target(view).ok().flatten().filter(|_| may_write && !view.memo().remote);
    // A tenant's manifest is given a namespace even when its kind has none.
    let target =
        target.map(|place| Place { namespace: place.namespace.filter(|_| resource.namespace.is_some()), ..place });
    // Only the cluster knows a store's namespace, so a Secret that is yet to be published is known by name alone.
    let is_published = view.spec.publish_connection_details_to.as_ref().is_some_and(|publication| {
        let address =
            Address::namespaced::<Secret>(resource.namespace.as_deref().unwrap_or_default(), &publication.name);
        address.is(resource) && live.is_none_or(|live| is_published_by(view, live))
    });
    is_published
        || target.map(|place| place.target()).into_iter().chain(view.connection_secret()).any(|it| it.is(resource))
}

/// A patch that does not parse may be the one that named the target.
pub fn has_patched_identity(view: View) -> bool {
    view.links().any(|link| link.patch.map_or(true, |patch| patch.is_some_and(|patch| patch.supplies_identity())))
}

/// The target, found without evaluating a reference. `None` when a patch names it and never has.
pub fn known_target(view: View) -> Result<Option<Place>, Invalid> {
    if has_patched_identity(view) {
        return Ok(view.memo().target.or_else(|| Place::of(view.last_seen()?)));
    }
    named_by(&view.spec.for_provider.manifest, view).map(Some)
}

/// The resource that a manifest names, whatever is wrong with the rest of it.
pub fn named_by(manifest: &Value, view: View) -> Result<Place, Invalid> {
    let identity = json!({
        "apiVersion": manifest["apiVersion"], "kind": manifest["kind"], "metadata": manifest["metadata"],
    });
    complete(identity, view.name(), view.tenant).map(|(place, _)| place)
}

fn unpatched_target(view: View) -> Result<Place, Invalid> {
    complete(view.spec.for_provider.manifest.clone(), view.name(), view.tenant).map(|(place, _)| place)
}
