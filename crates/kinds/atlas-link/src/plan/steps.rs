//! The steps that write one child or Secret.

use std::time::Duration;

use hawser_engine::{Address, Change, Notice, ResourceWrite, Shown, Step, UNKNOWN_ID, Verb, WriteEffect};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::OwnerReference;
use kube::api::ObjectMeta;
use serde_json::{Value, json};

use super::Planner;
use crate::api::AtlasLink;
use crate::child::{Child, is_owned_by, owner_reference};
use crate::endpoint::{ENDPOINT_MARK, Endpoint, Record};
use crate::inherit::inherit;
use crate::kind::{Action, Write};
use crate::manifests::Manifest;

/// For a cure that no watch would show.
pub const LOOK_AGAIN: Duration = Duration::from_secs(30);

/// A step that patches a resource as it was read. Its key has the version, so that a pass can try again after a conflict.
pub fn patching(verb: Verb, address: &Address, read: &ObjectMeta, reason: &str, mut patch: Value) -> Step<Action> {
    patch["metadata"]["resourceVersion"] = json!(read.resource_version);
    let key = format!("{address} at {}", read.resource_version.as_deref().unwrap_or_default());
    Step::new(verb, address.to_string(), reason)
        .keyed(key)
        .by(Action { address: address.clone(), write: Write::Patch(patch) })
}

pub fn deleting(address: Address, read: &ObjectMeta, reason: &str) -> Step<Action> {
    let uid = read.uid.clone().unwrap_or_default();
    Step::new(Verb::Delete, address.to_string(), reason).by(Action { address, write: Write::Delete(uid) })
}

/// A deletion through which a plan goes on to the child's own steps.
pub fn deleting_child(child: &Child, reason: &str) -> Step<Action> {
    let write = ResourceWrite { address: child.address(), effect: WriteEffect::Deleted };
    deleting(child.address(), &child.metadata, reason).writing(Some(write))
}

/// Takes `leaving` off a resource's owners, and adds `coming` unless it is there.
pub fn change_owners(
    address: &Address,
    read: &ObjectMeta,
    leaving: Option<&AtlasLink>,
    coming: Option<&AtlasLink>,
    reason: &str,
) -> Step<Action> {
    let mut owners: Vec<OwnerReference> = read.owner_references.clone().unwrap_or_default();
    owners.retain(|owner| leaving.is_none_or(|link| owner.uid != link.own_uid()));
    owners.extend(coming.filter(|link| !is_owned_by(read, link)).map(owner_reference));
    let names: Vec<_> = owners.iter().map(|owner| owner.name.as_str()).collect();
    patching(Verb::Record, address, read, reason, json!({"metadata": {"ownerReferences": owners}}))
        .changing([Change::set("metadata.ownerReferences", names)])
}

/// The changes to a spec, without the stand-ins for ids that are not yet known.
fn spec_changes(from: &Value, to: &Value) -> Vec<Change> {
    let is_unknown = |shown: &Shown| matches!(shown, Shown::Known(value) if value.to_string().contains(UNKNOWN_ID));
    let is_blank = |change: &Change| change.from == Shown::Absent && change.to == Shown::of(json!([]));
    let changes = Change::between("spec", from, to).into_iter().filter(|change| !(from.is_null() && is_blank(change)));
    changes.map(|it| if is_unknown(&it.to) { Change { to: Shown::NotYetKnown, ..it } } else { it }).collect()
}

impl<'a> Planner<'a> {
    /// This link, and the others that use the endpoint.
    pub(super) fn links_of(&self, endpoint: Option<&Endpoint>) -> Vec<&'a ObjectMeta> {
        let (link, seen) = (self.link, self.seen);
        let peers = endpoint.into_iter().flat_map(|it| it.owners()).filter_map(|uid| seen.peers.get(uid));
        peers.map(|peer| &peer.link.metadata).chain([&link.metadata]).collect()
    }

    /// It is bookkeeping, so that a pause or a refusal reaches the children without an approval.
    pub(super) fn inheritance(&self, child: &Child, links: &[&ObjectMeta]) -> Option<Step<Action>> {
        let inheritance = inherit(links, &child.metadata, self.seen.refused_loosening.is_none());
        if inheritance.annotations.is_empty() {
            return None;
        }
        let changes =
            inheritance.annotations.iter().map(|(key, it)| Change::set(format!("metadata.annotations[{key}]"), it));
        let patch = json!({"metadata": {"annotations": inheritance.annotations}});
        let step =
            patching(Verb::Record, &child.address(), &child.metadata, "it follows its link's annotations", patch);
        Some(step.changing(changes).map(|action| match action.write {
            Write::Patch(patch) if inheritance.loosens_approval => Action { write: Write::Loosen(patch), ..action },
            _ => action,
        }))
    }

    /// The step that makes a child what the manifest says, if it needs one.
    pub(super) fn upkeep(&self, record: &Record, manifest: &Manifest) -> Option<Step<Action>> {
        let address = self.link.beside(manifest.kind.type_(), &manifest.name);
        let child = self.seen.object(manifest.kind, &manifest.name);
        if child.is_some_and(Child::is_deleting) {
            return None;
        }
        let (key, value) = &manifest.annotation;
        let patch = json!({
            "metadata": {
                "labels": {ENDPOINT_MARK: record.name},
                "annotations": {ENDPOINT_MARK: json!(record).to_string(), *key: value},
            },
            "spec": manifest.spec,
        });
        let before = match child {
            Some(child) => json!({
                "metadata": {"labels": child.metadata.labels, "annotations": child.metadata.annotations},
                "spec": child.spec,
            }),
            None => json!({"metadata": {"labels": self.seen.shard_labels}}),
        };
        let mut after = before.clone();
        json_patch::merge(&mut after, &patch);
        if after == before {
            return None;
        }
        let changes = spec_changes(&before["spec"], &after["spec"]);
        let whole = self.completed(after, record, manifest, child);
        let step = match child {
            Some(child) => {
                patching(Verb::Update, &address, &child.metadata, "it differs from what the link needs", patch)
            }
            None => Step::new(Verb::Create, address.to_string(), format!("the link needs it in {}", record.region))
                .by(Action { address: address.clone(), write: Write::Create(whole.clone()) }),
        };
        Some(step.changing(changes).writing(Some(ResourceWrite { address, effect: WriteEffect::Replaced(whole) })))
    }

    /// Adds what else a new child has. A plan needs the inherited annotations for one that exists too.
    fn completed(&self, mut object: Value, record: &Record, manifest: &Manifest, child: Option<&Child>) -> Value {
        let (links, new) = (self.links_of(self.endpoints.get(record.name.as_str())), ObjectMeta::default());
        let inherited = inherit(&links, child.map_or(&new, |child| &child.metadata), true).annotations;
        let metadata = json!({
            "name": manifest.name,
            "namespace": self.link.namespace_name(),
            "annotations": inherited,
            "ownerReferences": [owner_reference(self.link)],
        });
        let rest =
            json!({"apiVersion": manifest.kind.api_version(), "kind": manifest.kind.name(), "metadata": metadata});
        json_patch::merge(&mut object, &rest);
        object
    }

    /// Makes this link an owner of the children of an endpoint that another link made.
    pub(super) fn join(&mut self, endpoint: &Endpoint) {
        let link = self.link;
        let mut is_news = !endpoint.is_owned_by(link);
        for child in endpoint.children().rev().filter(|it| !it.is_deleting() && !is_owned_by(&it.metadata, link)) {
            let step = change_owners(&child.address(), &child.metadata, None, Some(link), "this link uses it");
            let notice =
                std::mem::take(&mut is_news).then(|| Notice::adopted(&format!("the endpoint of {}", child.address())));
            self.steps.push(Step { notice, ..step });
        }
    }
}
