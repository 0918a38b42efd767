//! Keeps what was built from a set of credentials, such as a token or a client, for as long as they are in use.

use std::collections::HashMap;
use std::hash::Hash;
use std::time::{Duration, Instant};

use parking_lot::Mutex;

pub struct CredentialCache<K, V> {
    idle_limit: Duration,
    /// Each value, and when it was last used.
    entries: Mutex<HashMap<K, (V, Instant)>>,
}

impl<K: Eq + Hash, V: Clone> CredentialCache<K, V> {
    /// A value that goes unused for `idle_limit` is dropped. Make that longer than the period of checks, so that
    /// only the values of replaced credentials go.
    pub fn new(idle_limit: Duration) -> Self {
        Self { idle_limit, entries: Mutex::default() }
    }

    pub fn get_or_build(&self, key: K, build: impl FnOnce() -> V) -> V {
        let now = Instant::now();
        let mut entries = self.entries.lock();
        entries.retain(|_, (_, used)| now.duration_since(*used) < self.idle_limit);
        let (value, used) = entries.entry(key).or_insert_with(|| (build(), now));
        *used = now;
        value.clone()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_value_is_built_once_for_each_key_and_again_after_it_was_idle() {
        let cache = CredentialCache::new(Duration::from_hours(1));
        assert_eq!([("a", 1), ("b", 2), ("a", 3)].map(|(key, value)| cache.get_or_build(key, || value)), [1, 2, 1]);

        let forgetful = CredentialCache::new(Duration::ZERO);
        assert_eq!([1, 2].map(|value| forgetful.get_or_build("a", || value)), [1, 2]);
    }
}
