//! Which VpcEndpoints a template makes, changes and deletes.

use hawser_engine::{Change, Fate, Kind, MetadataEdit, Notice, Outcome, Phase, Plan, Sequel, Step, Subject, Verb};
use kube::Resource;
use kube::api::ObjectMeta;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{Action, Child, FINALIZER, Fleet, TYPE, Templates};
use crate::api::{VpcEndpoint, VpcEndpointSpec, VpcEndpointTemplate};
use crate::problem::{Problem, Reason};

pub fn plan(subject: &Subject<VpcEndpointTemplate>, fleet: &Fleet) -> Plan<Action, Reason> {
    let template = &subject.object;
    let edit_finalizer =
        |edit: MetadataEdit, reason| edit.needed_on(&template.metadata).map(|edit| Step::edit_metadata(edit, reason));
    let setback = fleet.setbacks.values().next().cloned();
    if subject.phase != Phase::Live {
        let mut steps = removals(template, fleet, |_| true, "the template is being deleted");
        let release = edit_finalizer(MetadataEdit::default().remove_finalizer(FINALIZER), "nothing is left to delete");
        steps.extend(release.filter(|_| setback.is_none()));
        return Plan { steps, outcome: setback.map_or(Outcome::Ready, Into::into) };
    }
    if let Some(problem) = Problem::invalid(&Templates::check(template)).or_else(|| fleet.barred.clone()) {
        return Outcome::from(problem).into();
    }
    let Some(hosting) = &fleet.hosting else {
        let message = format!("the cluster has no kind {TYPE} of hypershift.openshift.io/v1beta1");
        return Outcome::from(Problem::stuck(Reason::MissingClusterInfo, message)).into();
    };
    let hold = edit_finalizer(MetadataEdit::default().add_finalizer(FINALIZER), "its VpcEndpoints go with it");
    let unrefused = hosting.iter().filter(|namespace| !fleet.setbacks.contains_key(*namespace));
    let steps = (hold.into_iter())
        .chain(unrefused.filter_map(|namespace| upkeep(template, fleet, namespace)))
        .chain(removals(template, fleet, |namespace| !hosting.contains(namespace), "its control plane is going"));
    let crowded = hosting.iter().find(|namespace| fleet.children.get(*namespace).is_some_and(|all| all.len() > 1));
    let conflict = crowded.map(|namespace| {
        Problem::stuck(Reason::Conflict, format!("the selector matches several VpcEndpoints in {namespace}"))
    });
    Plan { steps: steps.collect(), outcome: setback.or(conflict).map_or(Outcome::Ready, Into::into) }
}

/// Of what the selector finds in a namespace, the one with the template's name. Beside a control plane, failing
/// that, the only match.
fn own_child<'a>(template: &VpcEndpointTemplate, fleet: &'a Fleet, namespace: &str) -> Option<&'a Child> {
    let children = fleet.children.get(namespace)?;
    let hosted = fleet.leaving.contains(namespace) || fleet.hosting.as_ref().is_some_and(|all| all.contains(namespace));
    let named = children.iter().find(|child| child.metadata.name == template.metadata.name);
    named.or(children.first().filter(|_| hosted && children.len() == 1))
}

fn removals(
    template: &VpcEndpointTemplate,
    fleet: &Fleet,
    is_unwanted: impl Fn(&str) -> bool,
    reason: &str,
) -> Vec<Step<Action>> {
    (fleet.children.keys())
        .filter(|namespace| is_unwanted(namespace) && !fleet.setbacks.contains_key(*namespace))
        .filter_map(|namespace| own_child(template, fleet, namespace))
        .filter(|child| child.metadata.deletion_timestamp.is_none())
        .map(|child| step(Verb::Delete, "Deleted", child, reason).by(Action::Delete(child.clone())))
        .collect()
}

fn upkeep(template: &VpcEndpointTemplate, fleet: &Fleet, namespace: &str) -> Option<Step<Action>> {
    let (labels, spec) = (&template.spec.template.metadata.labels, &template.spec.template.spec);
    if fleet.children.get(namespace).is_none_or(Vec::is_empty) {
        let metadata = ObjectMeta {
            name: template.metadata.name.clone(),
            namespace: Some(namespace.to_owned()),
            labels: Some(labels.clone()),
            ..ObjectMeta::default()
        };
        let (api_version, kind) = (VpcEndpoint::api_version(&()).into(), VpcEndpoint::kind(&()).into());
        let child = Child { api_version, kind, metadata, spec: spec.clone() };
        let step = step(Verb::Create, "Created", &child, "its control plane has none");
        return Some(step.changing(Change::between("spec", &Value::Null, spec)).by(Action::Create(child)));
    }
    let child = own_child(template, fleet, namespace).filter(|child| child.metadata.deletion_timestamp.is_none())?;
    let mut wanted = child.clone();
    wanted.metadata.labels.get_or_insert_default().extend(labels.clone());
    // Compared as types, to which an empty value is an absent one.
    if VpcEndpointSpec::deserialize(&child.spec).ok() != VpcEndpointSpec::deserialize(spec).ok() {
        wanted.spec = spec.clone();
    }
    let shown = |child: &Child| json!({"metadata": {"labels": child.metadata.labels}, "spec": child.spec});
    let changes = Change::between("", &shown(child), &shown(&wanted));
    let step = step(Verb::Update, "Updated", &wanted, "it differs from the template");
    (!changes.is_empty()).then(|| step.changing(changes).by(Action::Update(wanted)))
}

fn step(verb: Verb, done: &str, child: &Child, reason: &str) -> Step<Action> {
    let address = child.address();
    let fate = if verb == Verb::Delete { Fate::Deleted } else { Fate::Replaced(json!(child)) };
    Step::new(verb, address.to_string(), reason)
        .announcing(Notice::normal(done, format!("{done} {address}")))
        .leading_to(Some(Sequel { address, fate }))
}
