//! Finalizers, annotations and the usage.

use std::collections::HashSet;

use hawser_engine::{Change, MEMO_ANNOTATION, MetadataEdit, Notice, Step, Verb};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::OwnerReference;
use serde_json::json;

use super::Steps;
use crate::api::ConfigReference;
use crate::naming::label_value;
use crate::object::apply::Action;
use crate::object::check::has_patched_identity;
use crate::object::identity::{SecretParts, digest};
use crate::object::memo::Memo;
use crate::object::observe::Observed;
use crate::object::observe::usage::Usage;
use crate::object::place::Place;
use crate::object::report::LEFT_BEHIND;
use crate::object::view::{EXTERNAL_NAME, FINALIZER, View, pin};

pub fn keep_up(view: View, observed: &Observed) -> Steps {
    // Until it has reached its target an Object holds nothing, so deleting it deletes nothing.
    let has_reached_target = observed.target.is_some() && observed.problem.is_none();
    let is_engaged = has_reached_target || view.is_held();

    let mut edit = MetadataEdit::default();
    if view.annotation(EXTERNAL_NAME).is_none_or(str::is_empty) {
        edit = edit.annotate(EXTERNAL_NAME, Some(view.name().to_owned()));
    }
    let memo = memo(view, observed, has_reached_target);
    if is_engaged {
        edit = edit.add_finalizer(FINALIZER).remember(&memo);
    }
    let edit = edit.needed_on(view.metadata).map(|edit| edit_own_metadata(edit, &memo));
    let pins = if is_engaged { pins(view, observed) } else { Steps::new() };
    unpin(view, observed).into_iter().chain(edit).chain(track_usage(view, observed)).chain(pins).collect()
}

fn edit_own_metadata(edit: MetadataEdit, memo: &Memo) -> Step<Action> {
    let mut step = Step::edit_metadata(edit, "so that deletion can clean up");
    // With the digest, whoever reads a plan could test guesses at the target's name.
    if memo.target_digest.is_some() {
        let mask = |change: Change| if change.path.contains(MEMO_ANNOTATION) { change.masked() } else { change };
        step.intent.changes = step.intent.changes.into_iter().map(mask).collect();
    }
    step
}

fn memo(view: View, observed: &Observed, has_reached_target: bool) -> Memo {
    let mut memo = view.memo();
    let listed: HashSet<Place> = view.links().map(|link| link.place).collect();
    memo.referents.retain(|place| listed.contains(place));
    memo.referents.extend(observed.referents.iter().filter(|it| it.to_pin).map(|referent| referent.place.clone()));
    let Some(target) = &observed.target else { return memo };

    memo.secret_parts.include(&target.secrets.identity);
    let is_secret = !target.secrets.identity.is_empty();
    // An earlier version noted a secret identity in the clear.
    let is_exposed = is_secret && memo.target.as_ref().is_some_and(|noted| noted.key() == target.place.key());
    if has_reached_target || is_exposed {
        memo.target = (has_patched_identity(view) && !is_secret).then(|| target.place.clone());
        memo.target_digest = is_secret.then(|| digest(view, &target.place));
    }
    if has_reached_target {
        memo.remote = !observed.connection.is_own();
    }
    memo
}

fn pins(view: View, observed: &Observed) -> Steps {
    let mut steps = Steps::new();
    for referent in &observed.referents {
        let (edit, why) = match referent.to_pin {
            true => (MetadataEdit::default().add_finalizer(pin(view.uid())), "it must outlive this Object"),
            false => (MetadataEdit::default().remove_finalizer(pin(view.uid())), "this Object must not hold it"),
        };
        let step = edit.needed_on(&referent.metadata).map(|edit| edit_referent(&referent.place, edit, why, true));
        steps.extend(step);
    }
    steps
}

pub fn unpin(view: View, observed: &Observed) -> Steps {
    let (edit, remembered) = (MetadataEdit::default().remove_finalizer(pin(view.uid())), view.memo().referents);
    let step = |place| edit_referent(place, edit.clone(), "this Object no longer needs it", remembered.contains(place));
    observed.to_unpin.iter().map(step).collect()
}

fn edit_referent(place: &Place, edit: MetadataEdit, why: &str, is_reachable: bool) -> Step<Action> {
    let step = Step::new(Verb::Record, place.to_string(), format!("{why} ({})", place.api_version));
    step.changing(edit.changes()).by(Action::EditReferent { place: place.clone(), edit, is_reachable })
}

pub fn controller(view: View, observed: &Observed) -> OwnerReference {
    OwnerReference {
        api_version: observed.api_version.clone(),
        kind: "Object".to_owned(),
        name: view.name().to_owned(),
        uid: view.uid().to_owned(),
        controller: Some(true),
        block_owner_deletion: None,
    }
}

fn track_usage(view: View, observed: &Observed) -> Option<Step<Action>> {
    let config = view.config().ok()?.address();
    let wanted = ConfigReference {
        name: config.name.clone(),
        kind: view.tenant.map(|_| config.type_.kind.clone()),
        policy: None,
    };
    let previous = match &observed.usage {
        Usage::Untracked => return None,
        Usage::Present { config, .. } if config.name == wanted.name && config.kind == wanted.kind => return None,
        Usage::Present { config, .. } => Some(&config.name),
        Usage::Missing => None,
    };
    let mut labels = json!({"crossplane.io/provider-config": label_value(&wanted.name)});
    if let Some(kind) = &wanted.kind {
        labels["crossplane.io/provider-config-kind"] = json!(kind);
    }
    let address = Usage::address(view);
    let usage = json!({
        "apiVersion": format!("{}/v1alpha1", view.group()),
        "kind": address.type_.kind,
        "metadata": {"name": address.name, "labels": labels, "ownerReferences": [controller(view, observed)]},
        "providerConfigRef": wanted,
        "resourceRef": {"apiVersion": observed.api_version, "kind": "Object", "name": view.name(), "uid": view.uid()},
    });
    let step = Step::new(Verb::Record, address.to_string(), "it shows who uses the provider config")
        .changing([Change::set("providerConfigRef.name", &wanted.name)])
        .by(Action::TrackUsage { address, usage });
    Some(match previous.zip(view.last_seen().and_then(Place::of)) {
        Some((previous, left)) => {
            let left = SecretParts::of_any_target(view).redact(left);
            let message = format!("the provider config changed; {left} stays in the cluster of {previous}");
            step.announcing(Notice::warning(LEFT_BEHIND, message))
        }
        None => step,
    })
}

pub fn drop_usage(view: View, observed: &Observed) -> Option<Step<Action>> {
    let Usage::Present { uid, .. } = &observed.usage else { return None };
    let address = Usage::address(view);
    let step = Step::new(Verb::Record, address.to_string(), "the provider config is no longer used");
    Some(step.by(Action::DropUsage { address, uid: uid.clone() }))
}
