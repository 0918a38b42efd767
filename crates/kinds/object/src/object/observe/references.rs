//! Reads the referents and patches their values into a copy of the manifest.

use std::collections::{BTreeMap, BTreeSet};

use kube::api::ObjectMeta;
use serde::Deserialize;
use serde_json::Value;

use super::sources::{Tally, by_source};
use super::{Observed, Observer};
use crate::connect::Connection;
use crate::object::budget::Budget;
use crate::object::resource_id::ResourceId;
use crate::object::secrets::{Secrets, may_supply_secrets};
use crate::object::view::{ParsedReference, Patch, is_referrer_finalizer};
use crate::problem::{Problem, Reason, Result};

const UNRESOLVED: &str = "cannot resolve resource references";

pub struct Referent {
    pub id: ResourceId,
    /// Only what [`finalizer_state`] keeps.
    pub metadata: ObjectMeta,
    /// Whether it should carry this Object's finalizer.
    pub needs_finalizer: bool,
}

/// The part of a referent's metadata that decides whether a finalizer is added or removed. The rest can be large.
pub fn finalizer_state(metadata: &ObjectMeta) -> ObjectMeta {
    let ours = metadata.finalizers.iter().flatten().filter(|finalizer| is_referrer_finalizer(finalizer));
    ObjectMeta {
        uid: metadata.uid.clone(),
        deletion_timestamp: metadata.deletion_timestamp.clone(),
        finalizers: Some(ours.cloned().collect()),
        ..ObjectMeta::default()
    }
}

/// The manifest with as many patches as could be made.
#[derive(Default)]
pub struct PatchedManifest {
    pub manifest: Value,
    pub secrets: Secrets,
    /// Paths in the manifest whose values are not known yet.
    pub pending: Vec<String>,
    pub is_complete: bool,
    pub lacks_identity: bool,
    pub unresolved: Option<Problem>,
}

/// Collects the values of the patches referent by referent, and then writes them in the order of the references.
/// Numbers are indexes in `spec.references`.
#[derive(Default)]
struct Patcher {
    budget: Budget,
    secrets: Secrets,
    values: BTreeMap<usize, Value>,
    failed: BTreeSet<usize>,
    /// The problem of the first in `failed`.
    problem: Option<Problem>,
}

impl Patcher {
    fn fail(&mut self, indexes: impl IntoIterator<Item = usize>, problem: Problem) {
        let first_before = self.failed.first().copied();
        self.failed.extend(indexes);
        if self.failed.first().copied() != first_before {
            self.problem = Some(problem);
        }
    }

    fn copy(&mut self, reference: &ParsedReference, referent: &Value) -> Result<()> {
        let Ok(Some(Patch { from, to })) = &reference.patch else { return Ok(()) };
        let value = from.read(referent).map_err(|error| {
            let address = reference.id.referent();
            if error.is_missing() {
                Problem::waiting(Reason::Observe, format!("waiting for {address} to have a value at {from} ({error})"))
            } else {
                Problem::waiting(Reason::Observe, error).within(&address)
            }
        })?;
        self.budget.spend_on_copy(value, to.depth()).map_err(past_bound)?;
        self.secrets.note_patch(referent, from, to, value);
        self.values.insert(reference.index, value.clone());
        Ok(())
    }

    fn write(&mut self, reference: &ParsedReference, manifest: &mut Value) -> Result<()> {
        let patch = reference.patch.as_ref().map_err(|fault| Problem::stuck(Reason::Observe, fault))?;
        let (Some(Patch { to, .. }), Some(value)) = (patch, self.values.remove(&reference.index)) else {
            return Ok(());
        };
        self.budget.spend(to.padding(manifest)).map_err(past_bound)?;
        let field = || format!("spec.references[{}].toFieldPath", reference.index);
        to.write(manifest, value).map_err(|error| Problem::stuck(Reason::Observe, error).within(field()))
    }

    fn finish(mut self, references: &[ParsedReference], manifest: Value) -> PatchedManifest {
        let mut patched = PatchedManifest { manifest, ..PatchedManifest::default() };
        for reference in references {
            if let Err(problem) = self.write(reference, &mut patched.manifest) {
                self.fail([reference.index], problem);
            }
            if !self.failed.contains(&reference.index) {
                continue;
            }
            patched.lacks_identity |= reference.patch.is_err();
            if let Ok(Some(patch)) = &reference.patch {
                patched.pending.push(patch.to.to_string());
                patched.lacks_identity |= patch.supplies_identity();
            }
        }
        let unresolved = self.problem.map(|problem| problem.within(UNRESOLVED));
        PatchedManifest { secrets: self.secrets, is_complete: unresolved.is_none(), unresolved, ..patched }
    }
}

fn past_bound(excess: String) -> Problem {
    Problem::stuck(Reason::Observe, format!("the manifest with its patches {excess}"))
}

impl Observer<'_> {
    pub(super) async fn resolve_references(self, observed: &mut Observed) -> PatchedManifest {
        let manifest = &self.view.spec.for_provider.manifest;
        let references = Vec::from_iter(self.view.references());
        observed.to_release = self.view.memo().referents;
        for reference in &references {
            observed.to_release.remove(&reference.id);
        }
        let mut patcher = Patcher::default();
        if let Err(excess) = patcher.budget.spend_on_copy(manifest, 0) {
            return abandoned(Problem::stuck(Reason::Observe, format!("the manifest {excess}")));
        }
        // A reference whose path does not parse reads nothing.
        let readable = references.iter().filter(|reference| reference.patch.is_ok());
        let groups = match by_source(readable.map(|reference| (reference.id.clone(), reference))) {
            Ok(groups) => groups,
            Err(problem) => return abandoned(problem.within(UNRESOLVED)),
        };

        let mut tally = Tally::default();
        let of_content = self.reader.ignoring_own_finalizers();
        for (id, group) in groups {
            let mut patches = group.iter().filter_map(|reference| reference.patch.as_ref().ok()?.as_ref());
            let reader = if patches.any(Patch::reads_bookkeeping) { self.reader } else { &of_content };
            match (Observer { reader, ..self }).referent(id, &mut tally, observed).await {
                Ok(referent) => {
                    for reference in group {
                        if let Err(problem) = patcher.copy(reference, &referent) {
                            patcher.fail([reference.index], problem);
                        }
                    }
                }
                Err(problem) => patcher.fail(group.iter().map(|reference| reference.index), problem),
            }
        }
        let mut patched = patcher.finish(&references, manifest.clone());
        patched.secrets.hides_earlier_values =
            self.view.memo().has_leftover_secrets || observed.to_release.iter().any(may_supply_secrets);
        patched
    }

    /// Reads a referent, and records whether it should carry this Object's finalizer.
    async fn referent(self, id: ResourceId, tally: &mut Tally, observed: &mut Observed) -> Result<Value> {
        let address = id.referent();
        let key = id.key();
        let resource = self.source(&address, &Connection::Own, tally).await?;
        let metadata = finalizer_state(&ObjectMeta::deserialize(&resource["metadata"]).unwrap_or_default());
        let loops_back = key == self.view.id().key()
            || observed.cycle.as_ref().is_some_and(|cycle| cycle.members.contains_key(&key));
        let needs_finalizer = !loops_back && self.guard(&Connection::Own).may_add_finalizer(&address).await?;
        observed.referents.push(Referent { id, metadata, needs_finalizer });
        Ok(resource)
    }
}

/// The result for a spec that is past a bound before anything is read. No target is looked for.
fn abandoned(problem: Problem) -> PatchedManifest {
    PatchedManifest { lacks_identity: true, unresolved: Some(problem), ..PatchedManifest::default() }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::size::measure;

    /// Patches the same value to each path. The values are collected last first, as referents may be.
    fn patch_each(value: Value, paths: impl IntoIterator<Item = String>) -> PatchedManifest {
        let parsed = |(index, to): (usize, String)| {
            let patch = Patch { from: "value".parse().unwrap(), to: to.parse().unwrap() };
            ParsedReference { index, id: ResourceId::of_object(None, "source"), patch: Ok(Some(patch)) }
        };
        let references = Vec::from_iter(paths.into_iter().enumerate().map(parsed));
        let (mut patcher, referent) = (Patcher::default(), json!({"value": value}));
        for reference in references.iter().rev() {
            if let Err(problem) = patcher.copy(reference, &referent) {
                patcher.fail([reference.index], problem);
            }
        }
        patcher.finish(&references, json!({}))
    }

    #[test]
    fn patches_are_written_in_order_and_the_first_problem_is_told() {
        let patched = patch_each(json!(1), ["a.b", "a", "a.c", "a[0]"].map(str::to_owned));
        assert_eq!(patched.manifest, json!({"a": 1}));
        assert_eq!(patched.pending, ["a.c", "a[0]"]);
        assert!(patched.unresolved.unwrap().message.ends_with("spec.references[2].toFieldPath: a: not an object"));
    }

    #[test]
    fn neither_padding_nor_copies_grow_a_manifest_past_the_bound() {
        let padding = patch_each(json!(1), (0..250).map(|number| format!("data.k{number}{}", "[1024]".repeat(62))));
        let copies = patch_each(json!("x".repeat(100_000)), (0..250).map(|number| format!("data.k{number}")));
        for patched in [padding, copies] {
            assert!(measure(&patched.manifest).bytes <= hawser_engine::bounds::MANIFEST_BYTES && !patched.is_complete);
            assert!(patched.unresolved.unwrap().message.ends_with("is larger than hawser's limit of 3 MiB"));
        }
    }
}
