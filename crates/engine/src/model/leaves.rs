//! Splits the change of a whole list into the changes of its items' fields, so that no line holds a page of JSON.

use serde_json::Value;

use crate::{Change, Shown};

/// A list of plain values is easier to read whole, up to this length as text.
const LONGEST_WHOLE_LIST: usize = 80;
/// Finding which item became which takes time that grows with the square of their number.
const MOST_ITEMS_TO_PAIR: usize = 50;
/// Up to this many removed fields of one item are named on a line.
const MOST_REMOVALS_NAMED: usize = 3;

/// The changes' leaves with commas between them. Of an item that loses many fields, only their number is given.
pub(super) fn on_one_line(changes: &[Change]) -> String {
    let leaves: Vec<_> = changes.iter().flat_map(of).collect();
    let mut texts = Vec::new();
    for run in leaves.chunk_by(|one, other| shrinking_item(one) == shrinking_item(other)) {
        match shrinking_item(&run[0]) {
            Some(item) if run.len() > MOST_REMOVALS_NAMED => {
                texts.push(format!("{item}: {} fields removed", run.len()))
            }
            _ => texts.extend(run.iter().map(ToString::to_string)),
        }
    }
    texts.join(", ")
}

/// The path of the list's item from which the change removes a field, if it does.
fn shrinking_item(change: &Change) -> Option<&str> {
    let end = change.path.rfind("].").filter(|_| change.to == Shown::Absent)?;
    Some(&change.path[..=end])
}

/// An item that was changed or removed has its old index in the path, and one that was added has its new index.
pub(super) fn of(change: &Change) -> Vec<Change> {
    let (Some(old), Some(new)) = (items(&change.from), items(&change.to)) else { return vec![change.clone()] };
    if is_readable_whole(old) && is_readable_whole(new) {
        return vec![change.clone()];
    }
    let mut added: Vec<_> = new.iter().enumerate().collect();
    let mut removed = Vec::new();
    for (index, item) in old.iter().enumerate() {
        match added.iter().position(|(_, other)| *other == item) {
            Some(kept) => _ = added.remove(kept),
            None => removed.push((index, item)),
        }
    }
    let mut pairs = Vec::new();
    if removed.len().max(added.len()) <= MOST_ITEMS_TO_PAIR {
        while let Some((from, to)) = closest(&removed, &added) {
            let (index, before) = removed.remove(from);
            pairs.push((index, before, added.remove(to).1));
        }
    }
    pairs.extend(removed.into_iter().map(|(index, item)| (index, item, &Value::Null)));
    pairs.sort_by_key(|(index, ..)| *index);
    pairs.extend(added.into_iter().map(|(index, item)| (index, &Value::Null, item)));
    if pairs.is_empty() {
        return vec![change.clone()];
    }
    let of_item = |(index, before, after)| Change::between(&format!("{}[{index}]", change.path), before, after);
    pairs.into_iter().flat_map(of_item).flat_map(|change| of(&change)).collect()
}

fn items(shown: &Shown) -> Option<&[Value]> {
    match shown {
        Shown::Absent => Some(&[]),
        Shown::Known(value) => value.as_array().map(Vec::as_slice),
        Shown::Secret | Shown::NotYetKnown => None,
    }
}

fn is_readable_whole(items: &[Value]) -> bool {
    let length: usize = items.iter().map(|item| item.to_string().len()).sum();
    length <= LONGEST_WHOLE_LIST && !items.iter().any(Value::is_object)
}

/// The positions of the two items that differ least, if at least half of the old one's fields are unchanged.
fn closest(removed: &[(usize, &Value)], added: &[(usize, &Value)]) -> Option<(usize, usize)> {
    let mut candidates = Vec::new();
    for (from, (_, before)) in removed.iter().enumerate() {
        let fields = Change::between("", before, &Value::Null).len();
        for (to, (_, after)) in added.iter().enumerate() {
            let changes = Change::between("", before, after);
            // A region that takes another's place is not that region with a new name.
            let texts = changes.iter().filter(|change| change.from.known().is_some_and(Value::is_string)).count();
            if changes.len() * 2 <= fields {
                candidates.push(((texts, changes.len()), from, to));
            }
        }
    }
    candidates.into_iter().min().map(|(_, from, to)| (from, to))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_removed_region_shows_as_its_fields_and_the_next_one_as_its_new_priority() {
        let region = |name: &str, priority: u8| json!({"name": name, "priority": priority});
        let before = json!([region("east", 7), region("west", 6), region("north", 5)]);
        let after = json!([region("east", 7), region("north", 6)]);
        assert_eq!(
            of(&Change::new("regions", Shown::of(before), Shown::of(after))),
            [
                Change::new("regions[1].name", Shown::of("west"), Shown::Absent),
                Change::new("regions[1].priority", Shown::of(6), Shown::Absent),
                Change::new("regions[2].priority", Shown::of(5), Shown::of(6)),
            ]
        );
    }

    #[test]
    fn a_short_list_of_plain_values_stays_whole_and_a_long_one_shows_what_was_added() {
        let short = Change::new("ids", Shown::of(["a"]), Shown::of(["a", "b"]));
        assert_eq!(of(&short), std::slice::from_ref(&short));
        let ids = |count: u8| Shown::of((0..count).map(|number| format!("subnet-{number}")).collect::<Vec<_>>());
        assert_eq!(of(&Change::new("ids", ids(20), ids(21))), [Change::set("ids[20]", "subnet-20")]);
    }
}
