//! An upgrade makes hawser act on parts and kinds that it used to ignore. So that this surprises nobody, the first
//! write for each waits for a person, on every object that is older than the upgrade, whatever approval is required
//! otherwise. An approval ends the wait for good, and so does an edit of that part.

use std::collections::BTreeMap;

use kube::api::ObjectMeta;
use serde::Serialize;
use serde_json::json;

use super::Record;
use super::proposal::hash;
use crate::{MetadataEdit, Step, annotation};

/// Holds, as JSON, the parts that still wait, each with a hash of its value at the upgrade. An object that has this
/// annotation, even an empty one, has been looked at since the upgrade.
pub const FIRST_WRITES: &str = "hawser.dev/first-writes";

const HASH_DIGITS: usize = 12;

/// The parts of one object whose first write waits for approval.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct FirstWrites {
    waiting: BTreeMap<String, String>,
}

impl FirstWrites {
    /// `parts` has the name and the present value of each newly served part; a whole kind is the one part `spec`. It is
    /// not looked at for an object on which nothing waits. `is_older` comes from
    /// [`Reader::is_older_than_upgrade`](crate::Reader::is_older_than_upgrade).
    pub fn of<V: Serialize>(metadata: &ObjectMeta, is_older: bool, parts: impl FnOnce() -> Vec<(String, V)>) -> Self {
        let stored = annotation(metadata, FIRST_WRITES).map(serde_json::from_str::<BTreeMap<String, String>>);
        let is_nothing_waiting = stored.as_ref().map_or(!is_older, |it| it.as_ref().is_ok_and(BTreeMap::is_empty));
        if is_nothing_waiting {
            return Self::default();
        }
        let mut waiting: BTreeMap<_, _> =
            parts().into_iter().map(|(name, value)| (name, hash(&value)[..HASH_DIGITS].to_owned())).collect();
        // With a damaged annotation, every part waits.
        if let Some(Ok(stored)) = stored {
            waiting.retain(|name, hash| stored.get(name) == Some(hash));
        }
        for approved in Record::of(metadata).approved_first_writes() {
            waiting.remove(&approved);
        }
        Self { waiting }
    }

    /// Adds the annotation to an edit. It must be stored before the object's first write and with its first finalizer.
    pub fn stored_by(&self, edit: MetadataEdit) -> MetadataEdit {
        edit.annotate(FIRST_WRITES, Some(json!(self.waiting).to_string()))
    }

    /// The same step, held if it is a change to a part that waits.
    pub fn guard<A>(&self, part: &str, mut step: Step<A>) -> Step<A> {
        if step.intent.is_change() && self.waiting.contains_key(part) {
            step.intent.reason += &format!("; hawser has not written {part} before, so this needs approval");
            step.intent.first_write_of = Some(part.to_owned());
        }
        step
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::approval::proposal::Proposal;
    use crate::{Requirement, Verb};

    fn edited(metadata: &ObjectMeta, edit: MetadataEdit) -> ObjectMeta {
        let mut object = json!({"metadata": metadata});
        json_patch::merge(&mut object, &edit.patch(metadata));
        serde_json::from_value(object["metadata"].take()).unwrap()
    }

    fn seen(metadata: &ObjectMeta, is_older: bool, [a, b]: [u8; 2]) -> FirstWrites {
        FirstWrites::of(metadata, is_older, || vec![("a".to_owned(), a), ("b".to_owned(), b)])
    }

    fn held(first_writes: &FirstWrites) -> Vec<&'static str> {
        let is_held = |part: &&str| {
            Requirement::None.holds(&first_writes.guard(part, Step::<()>::new(Verb::Update, "it", "")).intent)
        };
        ["a", "b"].into_iter().filter(is_held).collect()
    }

    fn marked(is_older: bool) -> ObjectMeta {
        let unmarked = ObjectMeta::default();
        edited(&unmarked, seen(&unmarked, is_older, [1, 1]).stored_by(MetadataEdit::default()))
    }

    #[test]
    fn only_an_older_object_waits_and_an_edit_frees_only_its_own_part() {
        assert_eq!(held(&seen(&marked(false), true, [1, 1])), [""; 0]);
        assert_eq!(held(&seen(&marked(true), false, [1, 1])), ["a", "b"]);
        let after_edit = seen(&marked(true), false, [2, 1]);
        assert_eq!(held(&after_edit), ["b"]);
        let stored = edited(&marked(true), after_edit.stored_by(MetadataEdit::default()));
        assert_eq!(held(&seen(&stored, false, [1, 1])), ["b"], "an edit that is taken back holds nothing again");
    }

    #[test]
    fn an_approval_frees_the_parts_that_it_showed() {
        let step = seen(&marked(true), false, [1, 1]).guard("b", Step::<()>::new(Verb::Update, "it", ""));
        let proposal = Proposal {
            uid: String::new(),
            generation: 1,
            lane: String::new(),
            steps: vec![step.intent],
            estimated_from: 1,
            is_due: true,
            is_complete: false,
        };
        let approved = edited(&marked(true), Record::approving("digest", &proposal, false).edit());
        assert_eq!(held(&seen(&approved, false, [1, 1])), ["a"]);
    }

    #[test]
    fn a_damaged_annotation_holds_everything() {
        let damaged = edited(&marked(false), MetadataEdit::default().annotate(FIRST_WRITES, Some("{".to_owned())));
        assert_eq!(held(&seen(&damaged, false, [1, 1])), ["a", "b"]);
    }
}
