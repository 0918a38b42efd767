//! The specs that an object has tried, as its memo stores them: the latest whole, and older ones as differences.
//!
//! Whoever may edit the object may edit its memo, so unpacking one has bounds.

use hawser_engine::bounds::{Extent, KIB, MAPS_AND_LISTS, MIB};
use json_patch::{Patch, PatchOperation};
use serde_json::{Value, json};

use super::Memo;

const MOST_WHOLE_SPECS: usize = 8;
/// A quarter of what all of an object's annotations may take.
const MOST_OLDER_BYTES: usize = 64 * KIB;
const MOST_SPECS: usize = 500;
/// Of all the older specs together.
const MOST_UNPACKED_BYTES: usize = 4 * MIB;
/// No field of a spec is deeper.
const LONGEST_PATH: usize = 16;

impl Memo {
    /// Every tried spec, oldest first.
    pub(super) fn tried_specs(&self) -> Vec<Value> {
        let mut specs: Vec<_> = self.tried.iter().rev().take(MOST_WHOLE_SPECS).cloned().collect();
        let (mut bytes, mut maps_and_lists) = (0, 0);
        for patch in self.older.iter().take(MOST_SPECS - specs.len()) {
            let Some(spec) = specs.last().and_then(|newer| patched(newer, patch)) else { break };
            let extent = Extent::of(spec.to_string().as_bytes());
            bytes += extent.bytes;
            maps_and_lists += extent.maps_and_lists;
            if bytes > MOST_UNPACKED_BYTES || maps_and_lists > MAPS_AND_LISTS {
                break;
            }
            specs.push(spec);
        }
        specs.reverse();
        specs
    }

    /// Adds a tried spec. Returns false if the oldest had to make room.
    pub(super) fn add_tried(&mut self, spec: Value) -> bool {
        let mut specs = self.tried_specs();
        // A spec that comes back is listed once, unless it is the first, which tells what the object began as.
        if let Some(repeated) = specs.iter().rposition(|tried| *tried == spec).filter(|position| *position > 0) {
            specs.remove(repeated);
        }
        specs.push(spec);
        self.set_tried(specs)
    }

    /// Stores these specs, given oldest first. Returns false if not all of them fit.
    pub(super) fn set_tried(&mut self, mut specs: Vec<Value>) -> bool {
        let first_whole = specs.len().saturating_sub(MOST_WHOLE_SPECS);
        let patches = specs.windows(2).take(first_whole).rev().map(|pair| json_patch::diff(&pair[1], &pair[0]));
        let mut bytes = 0;
        let fits = |patch: &Patch| {
            bytes += json!(patch).to_string().len() + 1;
            bytes < MOST_OLDER_BYTES
        };
        self.older = patches.take_while(fits).collect();
        self.tried = specs.split_off(first_whole);
        self.older.truncate(self.tried_specs().len() - self.tried.len());
        self.older.len() == first_whole
    }
}

/// `None` for a patch that is no difference between two specs. One that copies could double the spec at each step.
fn patched(spec: &Value, patch: &Patch) -> Option<Value> {
    let is_plain = |operation: &PatchOperation| {
        matches!(operation, PatchOperation::Add(_) | PatchOperation::Remove(_) | PatchOperation::Replace(_))
            && operation.path().count() <= LONGEST_PATH
    };
    let mut spec = patch.iter().all(is_plain).then(|| spec.clone())?;
    json_patch::patch_unsafe(&mut spec, patch).ok().map(|()| spec)
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;

    use super::*;
    use crate::testing::{any_json, from, fuzz};

    fn admitting(numbers: std::ops::Range<usize>) -> Value {
        let entries: Vec<_> = numbers.map(|number| json!({"comment": format!("entry {number}")})).collect();
        json!({"name": "shop", "projectIpAccessList": entries})
    }

    #[test]
    fn hundreds_of_tried_specs_are_all_remembered_and_a_repeated_one_once() {
        let specs: Vec<_> = (0..200).map(|number| admitting(number..number + 1)).collect();
        let mut memo: Memo = from(json!({"tried": specs[..8]}));
        for spec in specs[8..].iter().chain(&specs[198..]) {
            assert!(memo.add_tried(spec.clone()));
        }
        let stored: Memo = serde_json::from_str(&json!(memo).to_string()).unwrap();
        assert_eq!(stored.tried_specs(), specs);
    }

    #[test]
    fn the_memo_is_bounded_and_says_when_it_forgets() {
        let mut memo = Memo::default();
        let keeps_all: Vec<_> = (0..30).map(|number| memo.add_tried(admitting(number..number + 100))).collect();
        assert!(keeps_all[12] && !keeps_all[29], "{keeps_all:?}");
        assert!(json!(memo).to_string().len() < 2 * MOST_OLDER_BYTES);
    }

    #[test]
    fn a_memo_cannot_double_or_deepen_a_spec_step_by_step() {
        let doubling = vec![json!({"op": "copy", "from": "/a", "path": "/a/-"}); 12];
        let deepening: Vec<_> = (1..200)
            .map(|depth| json!({"op": "add", "path": format!("/a{}", "/0".repeat(depth)), "value": []}))
            .collect();
        for patch in [doubling, deepening] {
            let memo: Memo = from(json!({"tried": [{"a": []}], "older": [patch]}));
            assert_eq!(memo.tried_specs(), memo.tried);
        }
    }

    #[test]
    fn empty_differences_cannot_multiply_a_spec() {
        let count = |spec| from::<Memo>(json!({"tried": [spec], "older": vec![json!([]); 1000]})).tried_specs().len();
        assert_eq!([json!({}), admitting(0..4998), json!("x".repeat(100 * KIB))].map(count), [500, 11, 41]);
    }

    #[test]
    fn fuzz_tried_specs_come_back_as_they_were_stored() {
        fuzz(vec(any_json(), 1..20), |fields| {
            let numbered = |(number, field)| json!({"number": number, "field": field});
            let specs: Vec<_> = fields.into_iter().enumerate().map(numbered).collect();
            let mut memo = Memo::default();
            for spec in &specs {
                assert!(memo.add_tried(spec.clone()));
                memo = serde_json::from_str(&json!(memo).to_string()).unwrap();
            }
            assert_eq!(memo.tried_specs(), specs);
        });
    }

    #[test]
    fn fuzz_no_difference_adds_more_than_its_own_size() {
        let path = || "(/(a|b|0|1|-|~0|~1|)){0,4}";
        let operation = ("add|remove|replace|move|copy|test", path(), path(), any_json())
            .prop_map(|(op, path, source, value)| json!({"op": op, "path": path, "from": source, "value": value}));
        fuzz((vec(any_json(), 0..12), vec(vec(operation, 0..4), 0..6)), |(tried, older)| {
            let stored = json!({"tried": tried, "older": older});
            let (size, mut memo) = (stored.to_string().len(), from::<Memo>(stored));
            assert!(memo.tried_specs().iter().all(|spec| spec.to_string().len() <= size));
            memo.add_tried(json!("latest"));
            assert_eq!(memo.tried_specs().pop(), Some(json!("latest")));
        });
    }
}
