//! Edits that take no step, and change what a later deletion does or which later steps wait for a person.

use clap::ArgMatches;
use hawser_engine::{Change, DELETION_POLICY, Definition, OnDeletion, REQUIRE_APPROVAL, Requirement, Shown};
use serde::Serialize;
use serde_json::Value;

use super::intended::Intended;
use super::metadata_of;
use crate::families;
use crate::resource::address_of;

const ATLAS_POLICY: &str = "mongodb.com/atlas-resource-policy";
const GOOGLE_POLICY: &str = "cnrm.cloud.google.com/deletion-policy";
const OBJECT_POLICIES: [&str; 3] = ["deletionPolicy", "managementPolicy", "managementPolicies"];

#[derive(Serialize)]
pub struct PolicyChange {
    /// The edit, and what follows from it.
    pub message: String,
    /// Whether something is less protected afterwards.
    pub loosens: bool,
}

pub struct Policies {
    definitions: Vec<Definition>,
    /// Whether an Atlas object with no resource policy keeps what it manages.
    atlas_keeps_by_default: bool,
}

impl Policies {
    pub fn new(family_flags: &ArgMatches) -> Self {
        // A build without Atlas has no such flag.
        let protection = family_flags.try_get_one::<bool>("object_deletion_protection").ok().flatten();
        Self { definitions: families::all_definitions(), atlas_keeps_by_default: protection.copied().unwrap_or(true) }
    }

    pub fn changes(&self, intended: &Intended) -> Vec<PolicyChange> {
        let Some((before, after)) = intended.before_and_after() else { return Vec::new() };
        self.deletion_change(&before, &after).into_iter().chain(loosened_approval(&before, &after)).collect()
    }

    fn deletion_change(&self, before: &Value, after: &Value) -> Option<PolicyChange> {
        let (deleted, deletes) = (self.deletes(before)?, self.deletes(after)?);
        let annotations = [DELETION_POLICY, ATLAS_POLICY, GOOGLE_POLICY]
            .map(|key| edit(key, annotation(before, key), annotation(after, key)));
        let fields =
            OBJECT_POLICIES.map(|field| edit(&format!("spec.{field}"), &before["spec"][field], &after["spec"][field]));
        let edits: Vec<_> = annotations.into_iter().chain(fields).flatten().collect();
        let effect = match (deleted, deletes) {
            (false, true) => "will then delete what it manages, which it keeps today",
            (true, false) => "will then keep what it manages, which it deletes today",
            (true, true) => "will still delete what it manages",
            (false, false) => "will still keep what it manages",
        };
        let message = format!("{}. Deleting this object {effect}.", edits.join(", "));
        (!edits.is_empty()).then_some(PolicyChange { message, loosens: deletes && !deleted })
    }

    /// Whether deleting the object deletes what it manages. `None` for a kind that has no say in that.
    fn deletes(&self, object: &Value) -> Option<bool> {
        let type_ = address_of(object).type_;
        let logic = self.definitions.iter().find(|it| it.is(&type_.group, &type_.kind))?.logic?;
        Some(match (logic.inspect)(object).ok()?.on_deletion? {
            OnDeletion::Unstated => !self.atlas_keeps_by_default,
            stated => stated == OnDeletion::Deletes,
        })
    }
}

fn loosened_approval(before: &Value, after: &Value) -> Option<PolicyChange> {
    let [required, requires] = [before, after].map(|object| Requirement::of(&metadata_of(object)));
    let edit = edit(REQUIRE_APPROVAL, annotation(before, REQUIRE_APPROVAL), annotation(after, REQUIRE_APPROVAL))?;
    let freed = if requires == Requirement::None { "Even destructive steps" } else { "Steps that are not destructive" };
    let message = format!("{edit}. {freed} will then go ahead without approval, unless another setting requires it.");
    (requires < required).then_some(PolicyChange { message, loosens: true })
}

fn annotation<'a>(object: &'a Value, key: &str) -> &'a Value {
    &object["metadata"]["annotations"][key]
}

fn edit(name: &str, from: &Value, to: &Value) -> Option<String> {
    (from != to).then(|| Change::new(name, Shown::of(from), Shown::of(to)).to_string())
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn annotated(kind: &str, annotations: Value) -> Value {
        let (api_version, spec) = match kind {
            "AtlasDeployment" => ("atlas.mongodb.com/v1", json!({})),
            "VpcEndpoint" => ("avo.openshift.io/v1alpha2", json!({"securityGroup": {}})),
            "ComputeServiceAttachment" => {
                let spec = json!({
                    "projectRef": {"external": "shop"}, "location": "us-central1", "natSubnets": [],
                    "targetServiceRef": {"external": "balancer"}, "connectionPreference": "ACCEPT_AUTOMATIC",
                });
                ("compute.cnrm.cloud.google.com/v1beta1", spec)
            }
            _ => ("v1", json!({})),
        };
        json!({"apiVersion": api_version, "kind": kind, "metadata": {"annotations": annotations}, "spec": spec})
    }

    fn loosens(before: &Value, after: &Value, atlas_keeps_by_default: bool) -> Option<bool> {
        Policies { definitions: families::all_definitions(), atlas_keeps_by_default }
            .deletion_change(before, after)
            .map(|change| change.loosens)
    }

    #[test]
    fn a_dropped_line_loosens_only_where_the_default_deletes() {
        for (kind, annotations, atlas_keeps_by_default, expected) in [
            ("VpcEndpoint", json!({DELETION_POLICY: "keep"}), true, Some(true)),
            ("ComputeServiceAttachment", json!({GOOGLE_POLICY: "abandon"}), true, Some(true)),
            ("AtlasDeployment", json!({ATLAS_POLICY: "keep"}), true, Some(false)),
            ("AtlasDeployment", json!({ATLAS_POLICY: "keep"}), false, Some(true)),
            ("AtlasDeployment", json!({"other": "keep"}), false, None),
        ] {
            let (before, after) = (annotated(kind, annotations), annotated(kind, json!({})));
            assert_eq!(loosens(&before, &after, atlas_keeps_by_default), expected, "{before}");
        }
    }

    #[test]
    fn a_listed_delete_loosens_an_object_that_orphans() {
        let object = |list: Value| {
            let spec = json!({"deletionPolicy": "Orphan", "managementPolicies": list, "forProvider": {"manifest": {}}});
            json!({"apiVersion": "kubernetes.crossplane.io/v1alpha2", "kind": "Object", "metadata": {}, "spec": spec})
        };
        let before = object(json!(["*"]));
        assert_eq!(loosens(&before, &object(json!(["Observe", "Delete"])), true), Some(true));
        assert_eq!(loosens(&before, &object(json!(["Observe"])), true), Some(false));
    }

    #[test]
    fn only_a_looser_requirement_is_shown() {
        let [all, destructive] = ["all", "destructive"].map(|it| annotated("Namespace", json!({REQUIRE_APPROVAL: it})));
        assert!(loosened_approval(&all, &destructive).is_some() && loosened_approval(&destructive, &all).is_none());
    }
}
