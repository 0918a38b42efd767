//! What each export last took from its source.
//!
//! A change to one key of a target wakes all the target's exports. This lets the others see that they have nothing to
//! do, without reading their sources or running their programs.

use std::collections::HashMap;
use std::hash::{BuildHasher, RandomState};
use std::sync::LazyLock;

use hawser_engine::{Address, Tripwire};
use kube::ResourceExt;
use parking_lot::Mutex;

use crate::api::FieldExport;
use crate::source::Reading;
use crate::target::{self, Entry, Target};

/// By the export's address.
#[derive(Default)]
pub struct LastReads(Mutex<HashMap<Address, LastRead>>);

pub struct LastRead {
    /// The uid and generation of the export that read.
    spec: (Option<String>, Option<i64>),
    /// Set on the source before it was read.
    pub tripwire: Tripwire,
    result: Found,
}

enum Found {
    /// A digest of the text that belongs under the key. The text itself may be large, and a secret.
    Entry(u64),
    /// Why there was no value.
    Nothing(Reading),
}

impl LastReads {
    /// Removes the export's last read, and returns it if it was made for the present spec.
    pub fn take(&self, export: &FieldExport) -> Option<LastRead> {
        let last = self.0.lock().remove(&Address::of(export));
        last.filter(|last| last.spec == spec(export))
    }

    pub fn keep(&self, export: &FieldExport, last: LastRead) {
        self.0.lock().insert(Address::of(export), last);
    }

    pub fn forget(&self, namespace: &str, name: &str) {
        self.0.lock().remove(&Address::namespaced::<FieldExport>(namespace, name));
    }
}

impl LastRead {
    /// `None` for a value that the target cannot hold.
    pub fn new(export: &FieldExport, tripwire: Tripwire, reading: &Reading) -> Option<Self> {
        let result = match reading {
            Reading::Value(value) => Found::Entry(digest(&target::encode(value, export.spec.to.kind)?)),
            other => Found::Nothing(other.clone()),
        };
        Some(Self { spec: spec(export), tripwire, result })
    }

    /// What stands in for a read of the unchanged source. `None` when the key has to be written.
    pub fn reading_beside(&self, target: Option<&Target>) -> Option<Reading> {
        match &self.result {
            Found::Entry(wanted) => (digest(target?.entry.as_ref()?) == *wanted).then_some(Reading::InPlace),
            Found::Nothing(reading) => Some(reading.clone()),
        }
    }
}

fn spec(export: &FieldExport) -> (Option<String>, Option<i64>) {
    (export.uid(), export.metadata.generation)
}

/// The hash has a random key, so nobody can pick another text with the same digest.
fn digest(entry: &Entry) -> u64 {
    static HASHER: LazyLock<RandomState> = LazyLock::new(RandomState::new);
    HASHER.hash_one(entry)
}
