//! Bounds what an Object makes hawser compute. A few bytes of spec can ask for a large value many times over.

use hawser_engine::bounds::{DEPTH, Exceeded, MANIFEST_BYTES, MAPS_AND_LISTS};
use serde_json::Value;

use crate::size::{Size, measure};

/// The levels above a target's copy in the status: the Object, `status` and `atProvider`.
pub const LEVELS_ABOVE_COPY: usize = 3;
/// `managedFields` repeats a manifest's shape four levels down, and ends each field with a map.
const MANAGED_FIELDS_LEVELS: usize = 5;
const ADDED_LEVELS: usize = LEVELS_ABOVE_COPY + MANAGED_FIELDS_LEVELS;

/// What has been spent on one manifest or one connection Secret. Once past a bound, it refuses everything.
///
/// Each error completes a sentence such as "the manifest ...".
#[derive(Debug, Default)]
pub struct Budget {
    spent: Size,
}

impl Budget {
    /// To be called before the memory is taken.
    pub fn spend(&mut self, more: Size) -> Result<(), String> {
        self.spent.bytes += more.bytes;
        self.spent.maps_and_lists += more.maps_and_lists;
        self.spent.depth = self.spent.depth.max(more.depth + ADDED_LEVELS);
        self.check()
    }

    /// Spends a copy of `value` that goes `levels` deep into a manifest.
    pub fn spend_on_copy(&mut self, value: &Value, levels: usize) -> Result<(), String> {
        // Measuring takes time too.
        self.check()?;
        let size = measure(value);
        self.spend(Size { depth: size.depth + levels, ..size })
    }

    fn check(&self) -> Result<(), String> {
        if self.spent.bytes > MANIFEST_BYTES {
            return Err(Exceeded::Bytes(MANIFEST_BYTES).to_string());
        }
        if self.spent.depth > DEPTH {
            return Err(format!("{}, counting the {ADDED_LEVELS} that its copy in the status adds", Exceeded::Depth));
        }
        if self.spent.maps_and_lists > MAPS_AND_LISTS { Err(Exceeded::MapsAndLists.to_string()) } else { Ok(()) }
    }
}

#[cfg(test)]
mod tests {
    use hawser_engine::bounds::MIB;
    use serde_json::json;

    use super::*;

    #[test]
    fn copies_add_up_and_the_bound_that_they_pass_is_named() {
        for (value, expected) in [
            (json!("x".repeat(MIB + 1)), "limit of 3 MiB"),
            (json!(vec![json!({}); MAPS_AND_LISTS / 3 + 1]), "limit of 50000 maps and lists"),
        ] {
            let mut budget = Budget::default();
            let [first, second, third] = [(); 3].map(|()| budget.spend_on_copy(&value, 1));
            assert_eq!((first, second), (Ok(()), Ok(())));
            assert!(third.unwrap_err().contains(expected));
            assert!(budget.spend_on_copy(&json!(1), 1).is_err());
        }
    }

    #[test]
    fn depth_counts_where_a_value_lands_and_what_the_status_adds() {
        let landing = |levels| Budget::default().spend_on_copy(&json!([[]]), levels);
        assert_eq!(landing(DEPTH - ADDED_LEVELS - 2), Ok(()));
        assert!(landing(DEPTH - ADDED_LEVELS - 1).unwrap_err().contains("limit of 100 levels"));
    }
}
