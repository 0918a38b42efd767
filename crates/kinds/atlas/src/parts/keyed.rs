//! A collection whose items have a key that both the spec and Atlas know. Others may have items in it too.

use std::collections::{BTreeMap, BTreeSet};

use hawser_engine::Step;

/// The spec's items, of the type `W`, beside Atlas's, of the type `P`. Both are usually references.
pub struct Keyed<W, P> {
    /// Each item of the spec in its order, with Atlas's item of the same key.
    pub wanted: Vec<(W, Option<P>)>,
    /// Atlas's items that the object owns and no longer wants, in Atlas's order.
    pub dropped: Vec<P>,
}

impl<W: Copy, P: Copy> Keyed<W, P> {
    /// `owned` has the keys that the object may remove: those of its earlier specs that no other object names.
    pub fn compare<K: Ord>(
        wanted: impl IntoIterator<Item = (K, W)>,
        present: impl IntoIterator<Item = (K, P)>,
        owned: impl IntoIterator<Item = K>,
    ) -> Self {
        let present = Vec::from_iter(present);
        let by_key: BTreeMap<_, _> = present.iter().map(|(key, item)| (key, *item)).collect();
        let mut unwanted = BTreeSet::from_iter(owned);
        let mut pairs = Vec::new();
        for (key, item) in wanted {
            unwanted.remove(&key);
            pairs.push((item, by_key.get(&key).copied()));
        }
        let dropped = present.iter().filter(|(key, _)| unwanted.contains(key)).map(|(_, item)| *item).collect();
        Self { wanted: pairs, dropped }
    }

    /// The spec's items that Atlas lacks.
    pub fn missing(&self) -> impl Iterator<Item = W> {
        self.wanted.iter().filter(|(_, present)| present.is_none()).map(|(wanted, _)| *wanted)
    }

    /// Creates and updates with `put` before it removes, so that a replacement leaves no gap.
    pub fn steps<A>(
        &self,
        put: impl Fn(W, Option<P>) -> Option<Step<A>>,
        remove: impl Fn(P) -> Option<Step<A>>,
    ) -> Vec<Step<A>> {
        let puts = self.wanted.iter().filter_map(|(wanted, present)| put(*wanted, *present));
        puts.chain(self.dropped.iter().copied().filter_map(remove)).collect()
    }
}
