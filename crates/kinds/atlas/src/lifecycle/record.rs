//! What an object remembers in its annotations: the specs that it has had, and work in flight.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::OnceLock;

use hawser_engine::{FirstWrites, Invalid, MetadataEdit, Notice, Step, annotation, is_left_alone_approved, recall};
use jiff::Timestamp;
use json_patch::Patch;
use kube::Resource;
use kube::api::ObjectMeta;
use kube::core::object::{HasSpec, HasStatus};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::markers::{self, LAST_APPLIED};
use super::{Managed, ProjectRefs, path_of};
use crate::api::{PolicyItem, ScheduleSpec, SecretName};

const FORGOTTEN: &str = "too many specs were tried without success, so the oldest is forgotten; anything that only it \
    added stays in Atlas, and has to be removed there";

#[serde_with::skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Memo {
    /// The Secret that this object keeps from being deleted.
    pub credentials: Option<SecretName>,
    /// A Secret that it no longer needs, and that may still be waiting for it.
    pub releasing: Option<SecretName>,
    /// Atlas needs nothing more, so the rest of the deletion can do without credentials.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub finished: bool,
    /// The latest specs that led to a write since the last one that was applied in full.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub tried: Vec<Value>,
    /// The tried specs before those, newest first, each as its difference from the next newer one.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub older: Vec<Patch>,
    /// The latest change to a cluster that Atlas agreed to.
    pub accepted: Option<Accepted>,
    /// Fields of a deployment whose edit or removal is left alone, and is still to be named.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub unapplied: BTreeSet<String>,
    pub backups: Option<BackupMemory>,
    /// Other people's zone mappings, from before hawser clears all mappings until they are back.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub zone_mappings: BTreeMap<String, String>,
    /// What single parts [remember](Decoded::note).
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub notes: BTreeMap<String, Value>,
    /// The resource and project that another operator left the object with. See [`Decoded::has_inherited_resource`].
    pub inherited: Option<String>,
    /// A database user that is about to be created, or may have been, with the id of its project.
    pub creating_user: Option<String>,
    /// A database user that matched its spec until `kubectl replace` edited that and dropped the applied one. It is
    /// noted only until Atlas has the edit.
    pub replaced_user: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Accepted {
    pub digest: String,
    pub at: Timestamp,
    /// How often this very change has been accepted.
    pub times: u32,
    pub upgrade: bool,
    /// A disk size that this or an earlier change has set, and that so no longer counts as an edit.
    pub disk: Option<i64>,
}

/// An AtlasBackupSchedule with the items of its AtlasBackupPolicy.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct BackupSpec {
    pub schedule: ScheduleSpec,
    pub items: Vec<PolicyItem>,
}

/// What a deployment remembers of its backups.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum BackupMemory {
    /// This object starts the backups, so Atlas's schedule is only its default and there is nothing to lose.
    Starting,
    /// The schedule and policy that were last applied, then those that were tried since.
    Followed(Vec<BackupSpec>),
}

impl Memo {
    pub fn of(metadata: &ObjectMeta) -> Self {
        recall(metadata)
    }

    pub fn edit(&self) -> MetadataEdit {
        MetadataEdit::default().remember(self)
    }
}

/// The specs that an object has had. Only what one of them had can count as removed, or as edited.
pub struct SpecHistory<S> {
    pub applied: Option<S>,
    pub tried: Vec<S>,
}

impl<S> SpecHistory<S> {
    /// Oldest first.
    pub fn all(&self) -> impl DoubleEndedIterator<Item = &S> + Clone {
        self.applied.iter().chain(&self.tried)
    }

    pub fn is_empty(&self) -> bool {
        self.all().next().is_none()
    }

    pub fn had(&self, test: impl Fn(&S) -> bool) -> bool {
        self.all().any(test)
    }

    /// The history of one part of the spec.
    pub fn of_part<'a, P>(&'a self, part: impl Fn(&'a S) -> Option<P>) -> SpecHistory<P> {
        SpecHistory {
            applied: self.applied.as_ref().and_then(&part),
            tried: self.tried.iter().filter_map(&part).collect(),
        }
    }

    /// What a field is to be set to: its value, or once it has been dropped, the empty one. Otherwise it is Atlas's.
    pub fn owned<T: Default + PartialEq>(&self, spec: &S, field: impl Fn(&S) -> Option<T>) -> Option<T> {
        field(spec).or_else(|| self.had(|earlier| field(earlier).is_some_and(|it| it != T::default())).then(T::default))
    }
}

/// An object with its annotations decoded.
pub struct Decoded<'a, M: Managed> {
    pub object: &'a M::Object,
    pub spec: &'a M::Spec,
    pub history: SpecHistory<M::Spec>,
    /// Earlier specs that named another project or resource, oldest first. What they made stays, and they give no right
    /// to remove anything here. Empty for a kind that [sees to that](Managed::SEES_TO_LEFTOVERS).
    pub former: Vec<M::Spec>,
    /// Whether the latest of all earlier specs is one of those.
    pub has_moved: bool,
    pub memo: Memo,
    /// Whether a person has approved the differences that are otherwise left alone. What is read must not depend on it.
    pub is_left_alone_approved: bool,
    pub now: Timestamp,
    pub worked_out: WorkedOut,
}

/// What several parts ask for, and is worked out once.
#[derive(Clone, Default)]
pub struct WorkedOut {
    pub(super) mistakes: OnceLock<Vec<Invalid>>,
    pub(super) first_writes: OnceLock<FirstWrites>,
}

impl<'a, M: Managed> Decoded<'a, M> {
    pub fn of(object: &'a M::Object, now: Timestamp) -> Self {
        let memo = Memo::of(object.meta());
        let decode = |spec: &Value| M::Spec::deserialize(spec).ok();
        let applied = last_applied(object.meta()).as_ref().and_then(decode);
        let mut history = SpecHistory { applied, tried: memo.tried_specs().iter().filter_map(decode).collect() };
        let namespace = markers::namespace(object.meta());
        let place = |spec: &M::Spec| (M::project_refs(spec, namespace).project_key(), M::resource(spec));
        let is_former = |spec: &M::Spec| !M::SEES_TO_LEFTOVERS && place(spec) != place(object.spec());
        let has_moved = history.all().next_back().is_some_and(is_former);
        let mut former = Vec::from_iter(history.applied.take_if(|spec| is_former(spec)));
        former.extend(history.tried.extract_if(.., |spec| is_former(spec)));
        let is_left_alone_approved = is_left_alone_approved(object.meta());
        let (spec, worked_out) = (object.spec(), WorkedOut::default());
        Self { object, spec, history, former, has_moved, memo, is_left_alone_approved, now, worked_out }
    }

    /// Whether the object has no record of any write.
    pub fn is_new(&self) -> bool {
        self.history.is_empty() && self.former.is_empty()
    }

    pub fn metadata(&self) -> &ObjectMeta {
        self.object.meta()
    }

    pub fn namespace(&self) -> &str {
        markers::namespace(self.metadata())
    }

    pub fn project_refs(&self) -> ProjectRefs {
        M::project_refs(self.spec, self.namespace())
    }

    pub fn status(&self) -> M::Status {
        self.object.status().cloned().unwrap_or_default()
    }

    /// Whether the spec has been applied in full and not edited since, so that a write repairs drift. The fields that
    /// are parts of their own do not count.
    pub fn is_unedited(&self) -> bool {
        let fields = M::independent_fields().concat();
        let rest = |spec: &M::Spec| with_fields_of(json!(spec), None, &fields);
        let own = rest(self.spec);
        let is_tried_for_fields = |tried| !fields.is_empty() && are_alike::<M>(&own, &rest(tried));
        self.history.applied.as_ref().is_some_and(|applied| are_alike::<M>(&own, &rest(applied)))
            && self.history.tried.iter().all(is_tried_for_fields)
    }

    /// How many items the lists of the spec have together.
    pub(super) fn list_items(&self) -> usize {
        list_items(&json!(self.spec))
    }

    fn is_like(&self, other: &M::Spec) -> bool {
        are_alike::<M>(&json!(self.spec), &json!(other))
    }

    /// Records the spec as tried. This comes before a write, so that a later spec can undo the write.
    pub fn record_attempt<A>(&self) -> Option<Step<A>> {
        if !self.has_moved && self.history.all().next_back().is_some_and(|latest| self.is_like(latest)) {
            return None;
        }
        let mut memo = self.memo.clone();
        let keeps_all = memo.add_tried(json!(self.spec));
        let step = Step::edit_metadata(memo.edit(), "this spec is about to be applied").preparing_next_write();
        Some(if keeps_all { step } else { step.announcing(Notice::warning("SpecForgotten", FORGOTTEN).for_plans()) })
    }

    /// Records the spec as applied in full, and forgets the specs and changes that led to it.
    pub fn record_success<A>(&self) -> Option<Step<A>> {
        let mut edit = self.lasting_memo().edit();
        if !self.history.applied.as_ref().is_some_and(|applied| self.is_like(applied)) {
            edit = edit.annotate(LAST_APPLIED, Some(json!(self.spec).to_string()));
        }
        Step::edit_if_needed(edit, self.metadata(), "Atlas matches this spec")
    }

    /// Records the spec as applied, except for the fields at these pointers, which keep their history.
    pub fn record_success_except<A>(&self, pointers: &[&str]) -> Option<Step<A>> {
        let spec = json!(self.spec);
        // What a spec had in another project must not count as the object's own in this one.
        let project_of = |spec: &M::Spec| M::project_refs(spec, self.namespace()).project_key();
        let is_here = |it: &&Value| M::Spec::deserialize(*it).is_ok_and(|it| project_of(&it) == project_of(self.spec));
        let advanced = |earlier: Option<&Value>| with_fields_of(spec.clone(), earlier.filter(is_here), pointers);
        let before = last_applied(self.metadata());
        let applied = advanced(before.as_ref());
        let mut specs = vec![applied.clone()];
        specs.extend(self.memo.tried_specs().iter().map(|tried| advanced(Some(tried))));
        specs.dedup();
        let mut memo = self.lasting_memo();
        memo.set_tried(specs.split_off(1));
        let mut edit = memo.edit();
        if !before.is_some_and(|before| are_alike::<M>(&applied, &before)) {
            edit = edit.annotate(LAST_APPLIED, Some(applied.to_string()));
        }
        Step::edit_if_needed(edit, self.metadata(), "Atlas matches some parts of this spec")
    }

    /// The memo without the work in flight.
    fn lasting_memo(&self) -> Memo {
        let Memo { credentials, unapplied, backups, zone_mappings, notes, .. } = self.memo.clone();
        Memo { credentials, unapplied, backups, zone_mappings, notes, ..Memo::default() }
    }

    /// Records only the fields at these pointers as applied, by giving every earlier spec their present values.
    pub fn record_success_of<A>(&self, pointers: &[&str]) -> Option<Step<A>> {
        let spec = json!(self.spec);
        let advanced = |earlier| with_fields_of(earlier, Some(&spec), pointers);
        let mut tried: Vec<_> = self.memo.tried_specs().into_iter().map(advanced).collect();
        tried.dedup();
        let mut memo = self.memo.clone();
        memo.set_tried(tried);
        let applied = last_applied(self.metadata()).map(|applied| advanced(applied).to_string());
        let edit = memo.edit().annotate(LAST_APPLIED, applied);
        Step::edit_if_needed(edit, self.metadata(), "Atlas matches some parts of this spec")
    }
}

fn last_applied(metadata: &ObjectMeta) -> Option<Value> {
    serde_json::from_str(annotation(metadata, LAST_APPLIED)?).ok()
}

fn are_alike<M: Managed>(spec: &Value, other: &Value) -> bool {
    !adds_a_field(spec, other, M::MEANINGFUL_ZEROS) && without_zeros(spec.clone()) == without_zeros(other.clone())
}

/// `spec` with the fields at these pointers as `other` has them, or without those that it lacks.
fn with_fields_of(mut spec: Value, other: Option<&Value>, pointers: &[&str]) -> Value {
    for pointer in pointers {
        let Some((parent, field)) = pointer.rsplit_once('/') else { continue };
        let Some(Value::Object(parent)) = spec.pointer_mut(parent) else { continue };
        match other.and_then(|other| other.pointer(pointer)) {
            Some(kept) => parent.insert(field.to_owned(), kept.clone()),
            None => parent.remove(field),
        };
    }
    spec
}

fn list_items(value: &Value) -> usize {
    match value {
        Value::Array(items) => items.len() + items.iter().map(list_items).sum::<usize>(),
        Value::Object(fields) => fields.values().map(list_items).sum(),
        _ => 0,
    }
}

/// Whether `spec` sets a field of one of these names, at any depth, where `other` has none.
fn adds_a_field(spec: &Value, other: &Value, names: &[&str]) -> bool {
    match spec {
        Value::Array(items) => items.iter().enumerate().any(|(index, item)| adds_a_field(item, &other[index], names)),
        Value::Object(fields) => fields.iter().any(|(name, value)| {
            (names.contains(&name.as_str()) && other[name].is_null()) || adds_a_field(value, &other[name], names)
        }),
        _ => false,
    }
}

/// The document without its zero values, which Go programs add and drop at will.
pub fn without_zeros(value: Value) -> Value {
    let value = match value {
        Value::Array(items) => items.into_iter().map(without_zeros).collect(),
        Value::Object(fields) => fields
            .into_iter()
            .map(|(name, value)| (name, without_zeros(value)))
            .filter(|(_, it)| !it.is_null())
            .collect(),
        scalar => scalar,
    };
    if [json!(false), json!(0), json!(""), json!([]), json!({})].contains(&value) { Value::Null } else { value }
}

/// Whether a value is more than a zero value. A switch inside a block is a choice even when it is off.
pub fn says_something(value: &Value) -> bool {
    match value {
        Value::Object(fields) => fields.values().any(|field| field.is_boolean() || says_something(field)),
        Value::Array(items) => !items.is_empty(),
        other => !without_zeros(other.clone()).is_null(),
    }
}

/// The paths of those `pointers` at which the spec has more than a zero value.
pub fn fields_in_use(spec: &impl Serialize, pointers: &[&str]) -> Vec<String> {
    let spec = json!(spec);
    let in_use = pointers.iter().filter(|pointer| spec.pointer(pointer).is_some_and(says_something));
    in_use.map(|pointer| path_of(pointer)).collect()
}
