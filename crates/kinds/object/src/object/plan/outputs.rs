//! Writing the connection details to their Secrets.

use hawser_engine::{Change, Shown, Step, Verb, non_empty};
use k8s_openapi::api::core::v1::Secret;
use kube::ResourceExt;
use serde_json::json;

use super::Steps;
use super::bookkeeping::controller;
use crate::object::apply::Action;
use crate::object::observe::{CONNECTION_TYPE, Details, Observed, OutputSecret};
use crate::object::view::ObjectView;

pub fn publish(view: ObjectView, observed: &Observed, target_is_changing: bool) -> Steps {
    let step = |(index, output): (usize, &OutputSecret)| match &observed.details {
        Some(Ok(details)) => {
            let wanted = wanted(view, observed, output, details);
            let changes = Change::between("", &json!(output.existing), &json!(wanted));
            let mask = |change: Change| if change.path.starts_with("data") { change.masked() } else { change };
            let step = (!changes.is_empty()).then(|| write_step(output).changing(changes.into_iter().map(mask)))?;
            Some(step.by(Action::Publish { index, secret: Box::new(wanted) }))
        }
        None if target_is_changing && output.existing.is_none() => {
            Some(write_step(output).changing([Change::new("data", Shown::Absent, Shown::NotYetKnown)]))
        }
        _ => None,
    };
    observed.readable_outputs().filter_map(step).collect()
}

fn write_step(output: &OutputSecret) -> Step<Action> {
    let verb = if output.existing.is_some() { Verb::Update } else { Verb::Create };
    Step::new(verb, output.address.to_string(), "it holds the connection details")
}

/// The Secret as it should be. What others added to its metadata stays.
fn wanted(view: ObjectView, observed: &Observed, output: &OutputSecret, details: &Details) -> Secret {
    let mut secret = output.existing.clone().unwrap_or_default();
    secret.metadata.name = Some(output.address.name.clone());
    let held = secret.data.take().unwrap_or_default();
    let data = details.iter().map(|(key, content)| (key.clone(), content.replacing(held.get(key))));
    secret.data = (!details.is_empty()).then(|| data.collect());
    let type_ = output.publication.as_ref().and_then(|publication| non_empty(&publication.type_));
    secret.type_.get_or_insert_with(|| type_.unwrap_or(CONNECTION_TYPE).to_owned());
    match &output.publication {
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
