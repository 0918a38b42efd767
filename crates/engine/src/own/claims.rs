//! Answers "which objects use or own this?" without listing their kind on every pass.
//!
//! A *claim* is a key under which the engine indexes an object. The index follows a watch. When that watch cannot be
//! reopened, questions wait for a new list, and fail after 50 s.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use kube::api::ObjectMeta;
use parking_lot::Mutex;

use super::follow::{Relist, Update};
use super::index::SyncState;
use super::ownership::lane_and_claims;
use super::stored::{ObjectKey, Stored};
use crate::cluster::subscription::{Revision, Subscriber, Subscription, Topic, Topics};
use crate::{Address, Kind, TypeRef};

/// Ordered by age, then namespace and name.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Claimant {
    /// The creation time as the API server writes it, which sorts as text.
    pub created: Arc<str>,
    pub namespace: Option<Arc<str>>,
    pub name: Arc<str>,
    pub uid: Arc<str>,
    pub deleting: bool,
}

/// Stands for the creation time of an object that exists only in a plan, which is younger than any other.
const NOT_YET_CREATED: &str = "9999";

impl Claimant {
    pub(crate) fn of(metadata: &ObjectMeta) -> Self {
        let stored_since = metadata.resource_version.as_ref().and(metadata.creation_timestamp.as_ref());
        Self {
            created: stored_since.map_or(NOT_YET_CREATED.into(), |time| format!("{:.0}", time.0).into()),
            namespace: metadata.namespace.as_deref().map(Arc::from),
            name: metadata.name.as_deref().unwrap_or_default().into(),
            uid: metadata.uid.as_deref().unwrap_or_default().into(),
            deleting: metadata.deletion_timestamp.is_some(),
        }
    }

    pub fn address(&self, type_: TypeRef) -> Address {
        type_.named(self.namespace.as_deref(), &self.name)
    }

    pub(crate) fn is_named_like(&self, other: &Self) -> bool {
        self.namespace == other.namespace && self.name == other.name
    }
}

#[derive(Default)]
pub struct ClaimIndex {
    claims: Mutex<Claims>,
    topics: Arc<Topics>,
    pub sync: SyncState,
}

/// Shared among all the claims on it.
type Key = Arc<str>;

#[derive(Default)]
struct Claims {
    by_object: HashMap<ObjectKey, (Arc<Claimant>, Vec<Key>)>,
    /// One set for all keys, since most have a single claimant.
    by_key: BTreeSet<(Key, Arc<Claimant>)>,
    relist: Relist,
}

impl ClaimIndex {
    pub fn absorb_kind<K: Kind>(&self, update: &Update) {
        self.absorb(update, |stored| lane_and_claims::<K>(stored).map(|(_, claims)| claims));
    }

    /// `claims_of` gives `None` for an object that cannot be decoded, which then keeps the claims it had.
    pub fn absorb(&self, update: &Update, claims_of: impl FnOnce(&Stored) -> Option<Vec<String>>) {
        let mut claims = self.claims.lock();
        let Claims { relist, by_object, .. } = &mut *claims;
        let missing = relist.missing(update, by_object);
        let changed_keys = match update {
            Update::Listed(stored) | Update::Changed(stored) => {
                claims_of(stored).map(|keys| claims.set(stored, keys)).unwrap_or_default()
            }
            Update::Deleted(stored) => claims.remove(&stored.key),
            Update::ListEnded | Update::Crd(None) => missing.iter().flat_map(|gone| claims.remove(gone)).collect(),
            Update::Listing | Update::Crd(Some(_)) | Update::Watching | Update::Failed(_) => Vec::new(),
        };
        drop(claims);
        self.sync.note(update);
        for key in changed_keys {
            let revision = match update {
                Update::Listed(stored) | Update::Changed(stored) => Some(Revision::of_claim(&stored.uid, &key)),
                _ => None,
            };
            self.topics.notify(&Topic::Claim(key.to_string()), revision);
        }
    }

    pub fn subscribe(self: &Arc<Self>, key: &str, subscriber: &Arc<Subscriber>) -> Subscription {
        self.topics.subscribe(Topic::Claim(key.to_owned()), subscriber, self.clone())
    }

    pub fn claimants(&self, key: &str) -> Vec<Claimant> {
        self.claims.lock().on(key).map(|(_, claimant)| Claimant::clone(claimant)).collect()
    }

    pub fn count(&self, key: &str) -> usize {
        self.claims.lock().on(key).count()
    }
}

// Each change returns the keys whose claimants it changed.
impl Claims {
    fn on(&self, key: &str) -> impl Iterator<Item = &(Key, Arc<Claimant>)> {
        let before_the_first = (Key::from(key), Arc::default());
        self.by_key.range(before_the_first..).take_while(move |(other, _)| **other == *key)
    }

    fn set(&mut self, stored: &Stored, keys: Vec<String>) -> Vec<Key> {
        let claimant = Arc::new(Claimant {
            created: Arc::from(if stored.version == 0 { NOT_YET_CREATED } else { &stored.created }),
            namespace: stored.key.namespace.clone(),
            name: stored.key.name.clone(),
            uid: Arc::from(&*stored.uid),
            deleting: stored.deleting,
        });
        let known_keys = self.by_object.get(&stored.key).filter(|(known, _)| *known == claimant).map(|(_, keys)| keys);
        if known_keys.is_some_and(|known| known.iter().map(|key| &**key).eq(&keys)) {
            return Vec::new();
        }
        let same_claimant = known_keys.is_some();
        let shared = |key: &String| self.on(key).next().map_or_else(|| key.as_str().into(), |(key, _)| key.clone());
        let keys: Vec<Key> = keys.iter().map(shared).collect();
        let old_keys = self.remove(&stored.key);
        self.by_key.extend(keys.iter().map(|key| (key.clone(), claimant.clone())));
        let (old, new) = (BTreeSet::from_iter(&old_keys), BTreeSet::from_iter(&keys));
        let changed = if same_claimant { &old ^ &new } else { &old | &new }.into_iter().cloned().collect();
        if !keys.is_empty() {
            self.by_object.insert(stored.key.clone(), (claimant, keys));
        }
        changed
    }

    fn remove(&mut self, object: &ObjectKey) -> Vec<Key> {
        let Some((claimant, keys)) = self.by_object.remove(object) else { return Vec::new() };
        for key in &keys {
            self.by_key.remove(&(key.clone(), claimant.clone()));
        }
        keys
    }
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicBool, Ordering};

    use futures::FutureExt;
    use serde_json::json;

    use super::*;

    fn object(name: &str, created: &str) -> Arc<Stored> {
        let json =
            json!({"metadata": {"name": name, "uid": name, "resourceVersion": "1", "creationTimestamp": created}});
        Arc::new(Stored::parse(json.to_string().into()).unwrap())
    }

    fn names(index: &ClaimIndex, key: &str) -> Vec<String> {
        index.claimants(key).iter().map(|claimant| claimant.name.to_string()).collect()
    }

    #[test]
    fn an_object_can_ignore_its_own_claim_and_still_hear_of_others() {
        let (index, woken) = (Arc::new(ClaimIndex::default()), Arc::new(AtomicBool::new(false)));
        let flag = woken.clone();
        let subscriber = Subscriber::new(move || flag.store(true, Ordering::Relaxed));
        let _subscription = index.subscribe("x", &subscriber);
        subscriber.saw(Revision::of_claim("a", "x"));
        let is_woken_by = |name| {
            index.absorb(&Update::Changed(object(name, "2026")), |_| Some(vec!["x".to_owned()]));
            woken.load(Ordering::Relaxed)
        };
        assert_eq!(["a", "b"].map(is_woken_by), [false, true]);
    }

    #[test]
    fn claims_are_not_believed_between_a_broken_watch_and_the_end_of_the_next_list() {
        let index = ClaimIndex::default();
        let is_believed_after = |update| {
            index.absorb(&update, |_| None);
            index.sync.wait().now_or_never().is_some()
        };
        assert_eq!([Update::ListEnded, Update::Listing, Update::ListEnded].map(is_believed_after), [true, false, true]);
    }

    #[test]
    fn claimants_come_oldest_first_and_follow_edits_and_relists() {
        let index = ClaimIndex::default();
        let claim = |update, key: &str| index.absorb(&update, |_| Some(vec![key.to_owned()]));
        claim(Update::Changed(object("a", "2026")), "x");
        claim(Update::Changed(object("b", "2025")), "x");
        assert_eq!(names(&index, "x"), ["b", "a"]);

        claim(Update::Changed(object("b", "2025")), "y");
        index.absorb(&Update::Changed(object("a", "2026")), |_| None);
        assert_eq!((names(&index, "x"), names(&index, "y")), (vec!["a".to_owned()], vec!["b".to_owned()]));

        for update in [Update::Listing, Update::Listed(object("b", "2025")), Update::ListEnded] {
            claim(update, "y");
        }
        assert_eq!((names(&index, "x").len(), names(&index, "y").len()), (0, 1));
    }
}
