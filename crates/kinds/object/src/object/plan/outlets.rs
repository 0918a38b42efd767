//! Writing the connection details to their Secrets.

use hawser_engine::{Change, Shown, Step, Verb};
use k8s_openapi::api::core::v1::Secret;
use kube::ResourceExt;
use serde_json::{Value, json};

use super::Steps;
use super::bookkeeping::controller;
use crate::api::set;
use crate::object::apply::Action;
use crate::object::observe::Observed;
use crate::object::observe::details::Details;
use crate::object::observe::outlets::{CONNECTION_TYPE, Outlet};
use crate::object::view::View;

const WHY: &str = "it holds the connection details";

pub fn publish(view: View, observed: &Observed, target_is_changing: bool) -> Steps {
    let outlets =
        observed.outlets.iter().enumerate().filter_map(|(index, outlet)| Some((index, outlet.as_ref().ok()?)));
    let step = |(index, outlet): (usize, &Outlet)| match &observed.details {
        Some(Ok(details)) => {
            let wanted = wanted(view, observed, outlet, details);
            let changes = Change::between("", &json!(outlet.existing), &json!(wanted));
            let mask = |change: Change| if change.path.starts_with("data") { change.masked() } else { change };
            let step = (!changes.is_empty()).then(|| announce(outlet).changing(changes.into_iter().map(mask)))?;
            Some(step.by(Action::Publish { index, secret: Box::new(wanted) }))
        }
        None if target_is_changing && outlet.existing.is_none() => {
            Some(announce(outlet).changing([Change::new("data", Shown::Absent, Shown::NotYetKnown)]))
        }
        _ => None,
    };
    outlets.filter_map(step).collect()
}

fn announce(outlet: &Outlet) -> Step<Action> {
    Step::new(if outlet.existing.is_some() { Verb::Update } else { Verb::Create }, outlet.address.to_string(), WHY)
}

/// The Secret as it should be. What others added to its metadata stays.
fn wanted(view: View, observed: &Observed, outlet: &Outlet, details: &Details) -> Secret {
    let mut secret = outlet.existing.clone().unwrap_or_default();
    secret.metadata.name = Some(outlet.address.name.clone());
    let held = secret.data.take().unwrap_or_default();
    let data = details.iter().map(|(key, content)| (key.clone(), content.replacing(held.get(key))));
    secret.data = (!details.is_empty()).then(|| data.collect());
    let type_ = outlet.publication.as_ref().and_then(|publication| set(&publication.type_));
    secret.type_.get_or_insert_with(|| type_.unwrap_or(CONNECTION_TYPE).to_owned());
    match &outlet.publication {
        Some(publication) => {
            secret.labels_mut().extend(publication.labels.clone().unwrap_or_default());
            for (key, value) in publication.annotations.iter().flatten() {
                secret.annotations_mut().insert(key.clone(), value.clone());
            }
        }
        None if secret.owner_references().iter().any(|owner| owner.uid == view.uid()) => {}
        None => secret.owner_references_mut().push(controller(view, observed)),
    }
    secret
}

/// A merge patch from one state of a Secret to another, which holds only at the first.
pub fn patch(existing: &Secret, wanted: &Secret) -> Value {
    let mut data: serde_json::Map<_, _> =
        existing.data.iter().flatten().map(|(key, _)| (key.clone(), Value::Null)).collect();
    data.extend(wanted.data.iter().flatten().map(|(key, value)| (key.clone(), json!(value))));
    let metadata = &wanted.metadata;
    json!({"data": data, "metadata": {
        "resourceVersion": existing.metadata.resource_version,
        "labels": metadata.labels,
        "annotations": metadata.annotations,
        "ownerReferences": metadata.owner_references,
    }})
}
