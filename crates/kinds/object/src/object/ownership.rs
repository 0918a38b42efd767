//! Reads and rewrites `managedFields`: who owns which field of a target.

use std::collections::HashSet;

use hawser_engine::Change;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::{FieldsV1, ManagedFieldsEntry as Entry};
use serde::Deserialize;
use serde_json::{Value, json};

use super::changes::changes;
use super::manifest::is_secret;
use super::view::is_referrer_finalizer;

pub const LAST_APPLIED: &str = "kubectl.kubernetes.io/last-applied-configuration";
/// provider-kubernetes patched under the name of its binary before it learnt server-side apply.
const PATCH_MODE_MANAGER: &str = "crossplane-kubernetes-provider";

#[derive(Clone, Debug, Default)]
pub struct Managers {
    pub own: String,
    pub more_legacy: Vec<String>,
}

impl Managers {
    /// What a real apply would change, given its dry run, or `None` when it is not worth making.
    pub fn difference(&self, live: &Value, dry_run: &Value) -> Option<Vec<Change>> {
        let changes = changes(&content(live), &content(dry_run));
        // A target from the patch mode is left alone for as long as it matches.
        let takes_ownership = self.legacy(live).is_empty() && self.owned(live) != self.owned(dry_run);
        (!changes.is_empty() || takes_ownership).then_some(changes)
    }

    /// The manifest that the patch mode last applied, if it was that mode which recorded it.
    pub fn last_patched(&self, live: &Value) -> Option<Value> {
        let key = format!("f:{LAST_APPLIED}");
        let owns_it = |entry: &Entry| fields(entry)["f:metadata"]["f:annotations"].get(&key).is_some();
        let text = live["metadata"]["annotations"][LAST_APPLIED].as_str()?;
        self.legacy(live).iter().any(owns_it).then(|| serde_json::from_str(text).unwrap_or_default())
    }

    /// The entries with which the next apply can remove all that was ever set for this Object, if they differ
    /// from the present ones.
    pub fn handed_over(&self, live: &Value) -> Option<Vec<Entry>> {
        let all = entries(live);
        let (mut absorbed, mut kept): (Vec<_>, Vec<_>) =
            all.iter().cloned().partition(|entry| self.is_own(entry) || self.is_legacy(entry));
        absorbed.sort_by_key(|entry| !self.is_own(entry));
        let mut merged = json!({});
        for entry in &absorbed {
            let owned = as_stored(fields(entry), live);
            let owned = if self.is_own(entry) { owned } else { without_referrer_finalizers(owned) };
            json_patch::merge(&mut merged, &owned);
        }
        let own = Entry {
            manager: Some(self.own.clone()),
            operation: Some("Apply".to_owned()),
            fields_v1: Some(FieldsV1(merged)),
            ..absorbed.first()?.clone()
        };
        let changes_anything = absorbed != [own.clone()];
        kept.push(own);
        changes_anything.then_some(kept)
    }

    /// The entries in which another Object's manager owns this Object's fields too, and this one owns nothing. `None`
    /// when there is nothing to pass on. Fields that a deleted Object still owned could never be removed.
    pub fn passed_to(&self, heir: &str, live: &Value) -> Option<Vec<Entry>> {
        // The entries of a target that is past a bound were read only in part, and must not be written back.
        if heir == self.own || entries(live).iter().any(|entry| has_gaps(&fields(entry))) {
            return None;
        }
        let heir = Self { own: heir.to_owned(), more_legacy: Vec::new() };
        let mut merged = self.owned(live)?;
        json_patch::merge(&mut merged, &heir.owned(live).unwrap_or_else(|| json!({})));
        let (absorbed, mut kept): (Vec<_>, Vec<_>) =
            entries(live).into_iter().partition(|entry| self.is_own(entry) || heir.is_own(entry));
        let base = absorbed.into_iter().max_by_key(|entry| heir.is_own(entry))?;
        kept.push(Entry { manager: Some(heir.own), fields_v1: Some(FieldsV1(merged)), ..base });
        Some(kept)
    }

    /// The other managers from which an apply would take a field.
    pub fn rivals(&self, live: &Value, dry_run: &Value) -> Vec<String> {
        let holding = |entry: &Entry| (entry.manager.clone(), fields(entry).to_string());
        let after: HashSet<_> = entries(dry_run).iter().map(holding).collect();
        let is_intact = |entry: &Entry| after.contains(&holding(entry));
        let losers = entries(live).into_iter().filter(|entry| !self.is_own(entry) && !is_intact(entry));
        losers.filter_map(|entry| entry.manager).collect()
    }

    /// Whether anybody else has written the resource. The reply to an apply that created it shows nobody else.
    pub fn is_shared(&self, resource: &Value) -> bool {
        entries(resource).iter().any(|entry| !self.is_own(entry))
    }

    /// Whether an apply would leave the same fields owned, so that at most their values change.
    pub fn keeps_fields(&self, live: &Value, dry_run: &Value) -> bool {
        self.owned(live) == self.owned(dry_run)
    }

    fn owned(&self, resource: &Value) -> Option<Value> {
        entries(resource).iter().find(|entry| self.is_own(entry)).map(|entry| as_stored(fields(entry), resource))
    }

    fn legacy(&self, resource: &Value) -> Vec<Entry> {
        entries(resource).into_iter().filter(|entry| self.is_legacy(entry)).collect()
    }

    fn is_own(&self, entry: &Entry) -> bool {
        entry.manager.as_ref() == Some(&self.own) && is_main(entry, "Apply")
    }

    fn is_legacy(&self, entry: &Entry) -> bool {
        let named = |name: &String| name == PATCH_MODE_MANAGER || self.more_legacy.contains(name);
        let owned = fields(entry);
        let only_finalizers = owned == json!({"f:metadata": {"f:finalizers": owned["f:metadata"]["f:finalizers"]}});
        entry.manager.as_ref().is_some_and(named) && is_main(entry, "Update") && !only_finalizers
    }
}

fn is_main(entry: &Entry, operation: &str) -> bool {
    entry.operation.as_deref() == Some(operation) && entry.subresource.as_deref().is_none_or(str::is_empty)
}

fn entries(resource: &Value) -> Vec<Entry> {
    Vec::deserialize(&resource["metadata"]["managedFields"]).unwrap_or_default()
}

fn fields(entry: &Entry) -> Value {
    entry.fields_v1.clone().map_or_else(|| json!({}), |fields| fields.0)
}

/// Whether the engine left parts out. The server itself writes only maps here.
fn has_gaps(fields: &Value) -> bool {
    fields.as_object().is_none_or(|children| children.values().any(has_gaps))
}

/// The resource without what any write changes.
fn content(resource: &Value) -> Value {
    let mut content = resource.clone();
    let noise = json!({"metadata": {"managedFields": null, "resourceVersion": null, "generation": null}});
    json_patch::merge(&mut content, &noise);
    content
}

/// Keys applied as `stringData` are stored under `data`, where nobody owns them.
fn as_stored(mut owned: Value, resource: &Value) -> Value {
    if is_secret(resource) && owned.get("f:stringData").is_some() {
        let moved = json!({"f:data": owned["f:stringData"], "f:stringData": null});
        json_patch::merge(&mut owned, &moved);
    }
    owned
}

/// The same manager added the finalizers of Objects that refer to the target, and those must stay.
fn without_referrer_finalizers(mut owned: Value) -> Value {
    let Some(Value::Object(finalizers)) = owned.pointer_mut("/f:metadata/f:finalizers") else { return owned };
    finalizers.retain(|key, _| !is_referrer_finalizer(key.trim_start_matches("v:\"")));
    if finalizers.keys().all(|key| key == ".") {
        json_patch::merge(&mut owned, &json!({"f:metadata": {"f:finalizers": null}}));
    }
    owned
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn fields_that_were_read_only_in_part_are_not_passed_on() {
        let managers = Managers { own: "old".to_owned(), more_legacy: Vec::new() };
        let passed = [json!({"f:a": {}}), Value::Null].map(|others_fields| {
            let own = json!({"manager": "old", "operation": "Apply", "fieldsV1": {"f:data": {}}});
            let other = json!({"manager": "other", "operation": "Update", "fieldsV1": {"f:spec": others_fields}});
            managers.passed_to("new", &json!({"metadata": {"managedFields": [own, other]}})).is_some()
        });
        assert_eq!(passed, [true, false]);
    }
}
