//! Which items of a list are the object's own, and which of those it may remove.
//!
//! An item that leaves a list is removed. A list that is left out as a whole removes nothing: its items are named and
//! left alone, and remembered in a note, until the list comes back without them or a person approves.

use std::collections::BTreeSet;

use hawser_engine::{Notice, Step};

use super::field::Field;
use crate::lifecycle::{APPROVE, Decoded, Managed, path_of};
use crate::naming::listed;

const NOTE: &str = "omitted";

pub struct Owned {
    /// The keys of the items that may be removed unless the spec lists them.
    pub removable: BTreeSet<String>,
    /// The keys of those that stay only because the list is left out.
    pub left_alone: BTreeSet<String>,
    /// What the note must hold, so that neither set is forgotten when the record of applied specs moves on.
    to_remember: BTreeSet<String>,
}

impl Owned {
    /// `claimed` has the keys that the object's history and status give it. `is_there` says whether Atlas has such an
    /// item and no other object names it.
    pub fn of<M: Managed, P: Field<M>>(
        view: &Decoded<M>,
        claimed: impl IntoIterator<Item = String>,
        is_there: impl Fn(&str) -> bool,
    ) -> Self {
        let noted: BTreeSet<String> = view.note(P::CONDITION, NOTE);
        let mut keys: BTreeSet<_> = claimed.into_iter().chain(noted.clone()).collect();
        keys.retain(|key| is_there(key));
        let is_omitted = P::field(view.spec).is_none();
        let to_remember = if is_omitted { keys.clone() } else { &noted & &keys };
        if is_omitted && !view.is_left_alone_approved {
            return Self { removable: BTreeSet::new(), left_alone: keys, to_remember };
        }
        Self { removable: keys, left_alone: BTreeSet::new(), to_remember }
    }

    /// The step that brings the note up to date. `listed` says whether the spec has a key again. It goes before the
    /// part's other steps.
    pub fn record<M: Managed, P: Field<M>, A>(
        &self,
        view: &Decoded<M>,
        is_listed: impl Fn(&str) -> bool,
    ) -> Option<Step<A>> {
        let keys: BTreeSet<_> = self.to_remember.iter().filter(|key| !is_listed(key)).cloned().collect();
        let why = format!("remember what is left over from {}", path_of(P::POINTERS[0]));
        view.record_note(P::CONDITION, NOTE, &keys, why)
    }

    /// `names` are those of the items that are [left alone](Self::left_alone), as people know them.
    pub fn remark<M: Managed, P: Field<M>>(names: impl IntoIterator<Item = String>) -> Option<Notice> {
        let (names, path) = (Vec::from_iter(names), path_of(P::POINTERS[0]));
        let remedy = format!("to remove them, set it to [] or {APPROVE}");
        let message = format!("{path} is left out, and Atlas keeps {}; {remedy}", listed(&names));
        (!names.is_empty()).then(|| Notice::left_alone(message))
    }
}
