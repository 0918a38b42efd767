//! Reads the referents and patches their values into a copy of the manifest.

use std::collections::{BTreeMap, BTreeSet};

use kube::api::ObjectMeta;
use serde::Deserialize;
use serde_json::Value;

use super::sources::{Tally, by_source};
use super::{Observed, Scene};
use crate::connect::Connection;
use crate::object::budget::Budget;
use crate::object::place::Place;
use crate::object::secrets::Secrets;
use crate::object::view::{Link, Patch, is_pin};
use crate::problem::{Problem, Reason};

const UNRESOLVED: &str = "cannot resolve resource references";

pub struct Referent {
    pub place: Place,
    /// Only what [`pin_state`] keeps.
    pub metadata: ObjectMeta,
    /// Whether it should carry this Object's finalizer.
    pub to_pin: bool,
}

/// The part of a referent's metadata that decides whether a finalizer is added or removed. The rest can be large.
pub fn pin_state(metadata: &ObjectMeta) -> ObjectMeta {
    let pins = metadata.finalizers.iter().flatten().filter(|finalizer| is_pin(finalizer));
    ObjectMeta {
        uid: metadata.uid.clone(),
        deletion_timestamp: metadata.deletion_timestamp.clone(),
        finalizers: Some(pins.cloned().collect()),
        ..ObjectMeta::default()
    }
}

/// The manifest with as many patches as could be made.
#[derive(Default)]
pub struct Draft {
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

    fn copy(&mut self, link: &Link, referent: &Value) -> Result<(), Problem> {
        let Ok(Some(Patch { from, to })) = &link.patch else { return Ok(()) };
        let value = from.read(referent).map_err(|error| {
            let address = link.place.referent();
            if error.is_missing() {
                Reason::Observe.waiting(format!("waiting for {address} to have a value at {from} ({error})"))
            } else {
                Reason::Observe.waiting(error).within(&address)
            }
        })?;
        self.budget.spend_on_copy(value, to.depth()).map_err(past_bound)?;
        self.secrets.note_patch(referent, from, to, value);
        self.values.insert(link.index, value.clone());
        Ok(())
    }

    fn write(&mut self, link: &Link, manifest: &mut Value) -> Result<(), Problem> {
        let patch = link.patch.as_ref().map_err(|fault| Reason::Observe.stuck(fault))?;
        let (Some(Patch { to, .. }), Some(value)) = (patch, self.values.remove(&link.index)) else { return Ok(()) };
        self.budget.spend(to.padding(manifest)).map_err(past_bound)?;
        to.write(manifest, value).map_err(|error| {
            Reason::Observe.stuck(error).within(format!("spec.references[{}].toFieldPath", link.index))
        })
    }

    fn finish(mut self, links: &[Link], manifest: Value) -> Draft {
        let mut draft = Draft { manifest, ..Draft::default() };
        for link in links {
            if let Err(problem) = self.write(link, &mut draft.manifest) {
                self.fail([link.index], problem);
            }
            if !self.failed.contains(&link.index) {
                continue;
            }
            draft.lacks_identity |= link.patch.is_err();
            if let Ok(Some(patch)) = &link.patch {
                draft.pending.push(patch.to.to_string());
                draft.lacks_identity |= patch.supplies_identity();
            }
        }
        let unresolved = self.problem.map(|problem| problem.within(UNRESOLVED));
        Draft { secrets: self.secrets, is_complete: unresolved.is_none(), unresolved, ..draft }
    }
}

fn past_bound(excess: String) -> Problem {
    Reason::Observe.stuck(format!("the manifest with its patches {excess}"))
}

impl Scene<'_> {
    pub(super) async fn resolve_references(self, observed: &mut Observed) -> Draft {
        let (manifest, links) = (&self.view.spec.for_provider.manifest, Vec::from_iter(self.view.links()));
        observed.to_unpin = self.view.memo().referents;
        for link in &links {
            observed.to_unpin.remove(&link.place);
        }
        let mut patcher = Patcher::default();
        if let Err(excess) = patcher.budget.spend_on_copy(manifest, 0) {
            return abandoned(Reason::Observe.stuck(format!("the manifest {excess}")));
        }
        let groups = match by_referent(&links) {
            Ok(groups) => groups,
            Err(problem) => return abandoned(problem.within(UNRESOLVED)),
        };

        let mut tally = Tally::default();
        for (place, group) in groups {
            match self.referent(place, &mut tally, observed).await {
                Ok(referent) => {
                    for link in group {
                        if let Err(problem) = patcher.copy(link, &referent) {
                            patcher.fail([link.index], problem);
                        }
                    }
                }
                Err(problem) => patcher.fail(group.iter().map(|link| link.index), problem),
            }
        }
        let mut draft = patcher.finish(&links, manifest.clone());
        observed.to_unpin.iter().for_each(|dropped| draft.secrets.note_dropped(dropped));
        draft
    }

    /// Reads a referent, and records whether it should carry this Object's finalizer.
    async fn referent(self, place: Place, tally: &mut Tally, observed: &mut Observed) -> Result<Value, Problem> {
        let (address, key) = (place.referent(), place.key());
        let resource = self.source(&address, &Connection::Own, tally).await?;
        let metadata = pin_state(&ObjectMeta::deserialize(&resource["metadata"]).unwrap_or_default());
        let loops_back = key == self.view.place().key()
            || observed.cycle.as_ref().is_some_and(|cycle| cycle.members.contains_key(&key));
        let to_pin = !loops_back && self.guard(&Connection::Own).may_pin(&address).await?;
        observed.referents.push(Referent { place, metadata, to_pin });
        Ok(resource)
    }
}

/// A reference whose path does not parse reads nothing.
fn by_referent(links: &[Link]) -> Result<Vec<(Place, Vec<&Link>)>, Problem> {
    by_source(links.iter().filter(|link| link.patch.is_ok()).map(|link| (link.place.clone(), link)))
}

/// The draft of a spec that is past a bound before anything is read. No target is looked for.
fn abandoned(problem: Problem) -> Draft {
    Draft { lacks_identity: true, unresolved: Some(problem), ..Draft::default() }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::size::measure;

    /// Patches the same value to each path. The values are collected last first, as referents may be.
    fn patched(value: Value, paths: impl IntoIterator<Item = String>) -> Draft {
        let link = |(index, to): (usize, String)| {
            let patch = Patch { from: "value".parse().unwrap(), to: to.parse().unwrap() };
            Link { index, place: Place::of_object(None, "source"), patch: Ok(Some(patch)) }
        };
        let links = Vec::from_iter(paths.into_iter().enumerate().map(link));
        let (mut patcher, referent) = (Patcher::default(), json!({"value": value}));
        for link in links.iter().rev() {
            if let Err(problem) = patcher.copy(link, &referent) {
                patcher.fail([link.index], problem);
            }
        }
        patcher.finish(&links, json!({}))
    }

    #[test]
    fn patches_are_written_in_order_and_the_first_problem_is_told() {
        let draft = patched(json!(1), ["a.b", "a", "a.c", "a[0]"].map(str::to_owned));
        assert_eq!(draft.manifest, json!({"a": 1}));
        assert_eq!(draft.pending, ["a.c", "a[0]"]);
        assert!(draft.unresolved.unwrap().message.ends_with("spec.references[2].toFieldPath: a: not an object"));
    }

    #[test]
    fn neither_padding_nor_copies_grow_a_manifest_past_the_bound() {
        let padding = patched(json!(1), (0..250).map(|number| format!("data.k{number}{}", "[1024]".repeat(62))));
        let copies = patched(json!("x".repeat(100_000)), (0..250).map(|number| format!("data.k{number}")));
        for draft in [padding, copies] {
            assert!(measure(&draft.manifest).bytes <= hawser_engine::bounds::MANIFEST_BYTES && !draft.is_complete);
            assert!(draft.unresolved.unwrap().message.ends_with("is larger than hawser's limit of 3 MiB"));
        }
    }
}
