//! What single parts remember in an object's memo, and what the object's status and annotations say about them.

use hawser_engine::{Condition, FIRST_WRITES, FirstWrites, Invalid, Step, annotation, has_finalizer};
use kube::api::ObjectMeta;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{Decoded, Managed, READY, without_zeros};

/// The name of the one part of a kind that is newly served as a whole.
pub const WHOLE_SPEC: &str = "spec";

impl<M: Managed> Decoded<'_, M> {
    /// The note called `name` of the part whose condition has the type `part`. One that is missing, damaged or about
    /// another project is the default.
    pub fn note<T: DeserializeOwned + Default>(&self, part: &str, name: &str) -> T {
        self.memo.notes.get(&self.note_key(part, name)).and_then(|note| T::deserialize(note).ok()).unwrap_or_default()
    }

    pub fn has_note_of(&self, part: &str) -> bool {
        self.memo.notes.keys().any(|key| key.strip_prefix(part).is_some_and(|rest| rest.starts_with(' ')))
    }

    /// The step that stores a note, unless it is stored. The default value removes it.
    pub fn record_note<T, A>(&self, part: &str, name: &str, note: &T, why: impl Into<String>) -> Option<Step<A>>
    where
        T: Serialize + Default + PartialEq,
    {
        let (key, mut memo) = (self.note_key(part, name), self.memo.clone());
        let note = (*note != T::default()).then(|| json!(note));
        if memo.notes.get(&key) == note.as_ref() {
            return None;
        }
        memo.notes.retain(|other, _| *other != key && other.ends_with(&self.place()));
        memo.notes.extend(note.map(|note| (key.clone(), note)));
        Some(Step::edit_metadata(memo.edit(), why).keyed(key))
    }

    fn note_key(&self, part: &str, name: &str) -> String {
        format!("{part} {name}{}", self.place())
    }

    /// Empty for a project, which never moves.
    fn place(&self) -> String {
        self.project_refs().project_key().map(|project| format!(" in {project}")).unwrap_or_default()
    }

    /// The conditions that the object had when the pass began.
    pub fn conditions(&self) -> Vec<Condition> {
        Vec::deserialize(&json!(self.status())["conditions"]).unwrap_or_default()
    }

    /// Whether the object was ready, and has not been edited since.
    pub fn was_ready_as_it_stands(&self) -> bool {
        let observed = json!(self.status())["observedGeneration"].as_i64();
        let is_current = |it: &Condition| it.observed_generation.or(observed) == self.metadata().generation;
        self.conditions().iter().any(|it| it.type_ == READY && it.is_true() && is_current(it))
    }

    /// Whether another operator left the object with the resource that its spec names, and hawser has yet to apply a
    /// spec. Only then may the status stand in for the record of applied specs.
    pub fn has_inherited_resource(&self) -> bool {
        self.inherited() == Some(self.resource_and_place())
    }

    /// What the memo must keep for that. An object that `kubectl replace` has stripped of its annotations has lost the
    /// finalizer too, and may have moved, so it inherits nothing.
    pub(super) fn inherited(&self) -> Option<String> {
        let is_unseen = M::IS_NEWLY_SERVED && annotation(self.metadata(), FIRST_WRITES).is_none();
        let is_left_behind = is_unseen && self.is_new() && has_finalizer(self.metadata(), M::CONVENTION.finalizer());
        self.memo.inherited.clone().or_else(|| is_left_behind.then(|| self.resource_and_place()))
    }

    fn resource_and_place(&self) -> String {
        M::resource(self.spec).unwrap_or_default() + &self.place()
    }

    /// See [`Managed::mistakes`].
    pub fn mistakes(&self) -> &[Invalid] {
        self.worked_out.mistakes.get_or_init(|| M::mistakes(self.spec))
    }

    /// The parts whose first write waits for approval, by the annotation that says so.
    pub fn first_writes(&self) -> &FirstWrites {
        self.worked_out.first_writes.get_or_init(|| first_writes::<M>(self.metadata(), self.spec, false))
    }
}

/// Whether the released hawser ignored the kind, or some of its fields.
pub fn has_newly_served_part<M: Managed>() -> bool {
    M::IS_NEWLY_SERVED || !M::independent_fields().is_empty()
}

pub fn first_writes<M: Managed>(metadata: &ObjectMeta, spec: &M::Spec, is_older: bool) -> FirstWrites {
    FirstWrites::of(metadata, is_older, || {
        let spec = json!(spec);
        let value_of = |pointers: &[&str]| -> Value { pointers.iter().map(|it| json!(spec.pointer(it))).collect() };
        let fields = M::independent_fields().into_iter().map(|pointers| (path_of(pointers[0]), value_of(pointers)));
        let whole = M::IS_NEWLY_SERVED.then(|| (WHOLE_SPEC.to_owned(), spec.clone()));
        fields.chain(whole).map(|(name, value)| (name, without_zeros(value))).collect()
    })
}

/// Like `spec.auditing` for `/auditing`.
pub fn path_of(pointer: &str) -> String {
    format!("spec{}", pointer.replace('/', "."))
}
