//! A collection whose ids Atlas assigns, and in which other people's items can look just like the object's.
//!
//! Before each create, the object notes in its [`Journal`] which such items exist. After a crash or a lost reply, the
//! one that has appeared since is the object's. So nothing is made twice, and nothing that was there is adopted. This
//! takes Atlas's lists to show a write at once, as they do in the recordings.

use std::collections::{BTreeMap, BTreeSet};

use hawser_engine::Step;

use super::keyed::Keyed;
use crate::lifecycle::{Creating, Decoded, Journal, Managed, Outcome, Plan, Problem, Reason};

/// Plans the collection called `name` in the memo. `wanted` has the spec's items by a label that can be told from an
/// item's content, and `present` the label of each id in Atlas. `put` gets the id of the item, if it has been made, and
/// `remove` gets a label and an id. `refusal` is given once Atlas has said in this pass that it made no item.
pub fn plan<M: Managed, W, A>(
    view: &Decoded<M>,
    name: &str,
    wanted: &BTreeMap<String, W>,
    present: &BTreeMap<String, String>,
    refusal: Option<&Problem>,
    put: impl Fn(&W, Option<&str>) -> Option<Step<A>>,
    remove: impl Fn(&str, &str) -> Step<A>,
) -> Plan<A> {
    let ids_like = |label: &String| -> BTreeSet<String> {
        present.iter().filter(|(_, other)| *other == label).map(|(id, _)| id.clone()).collect()
    };
    // Ids mean nothing in another project.
    let place = format!("{name} in {}", view.project_refs().project_key().unwrap_or_default());
    let Journal { mut ids, creating } = view.memo.journals.get(&place).cloned().unwrap_or_default();
    ids.retain(|_, id| present.contains_key(id));
    if let (Some(Creating { label, existing }), None) = (creating, refusal) {
        let appeared = Vec::from_iter(&ids_like(&label) - &existing);
        if appeared.len() > 1 {
            let message = format!("hawser made one {label}, and cannot tell which; delete {}", appeared.join(" or "));
            return Outcome::retry(Reason::Conflict, message).into();
        }
        ids.extend(appeared.first().map(|id| (label, id.clone())));
    }

    let items = Keyed::compare(wanted.iter().map(|it| (it.0, it)), ids.iter().map(|it| (it.0, it)), ids.keys());
    let mut journal = Journal { ids: ids.clone(), creating: None };
    let mut steps = Vec::new();
    if refusal.is_none() {
        let next = items.missing().next();
        journal.creating = next.map(|(label, _)| Creating { label: label.clone(), existing: ids_like(label) });
        steps = items.steps(|(_, item), made| put(item, made.map(|it| it.1.as_str())), |it| Some(remove(it.0, it.1)));
    }

    let mut memo = view.memo.clone();
    memo.journals.insert(place, journal);
    memo.journals.retain(|_, journal| *journal != Journal::default());
    steps.splice(..0, Step::edit_if_needed(memo.edit(), view.metadata(), format!("Atlas chooses the ids of {name}")));
    Plan { steps, outcome: refusal.cloned().map_or(Outcome::Ready, Outcome::from) }
}
