//! Tells hawser's own edits of a resource's finalizers from all other changes to it.
//!
//! Each object that refers to a resource puts a finalizer on it. If that woke all the others, a resource with a
//! thousand referrers would cause half a million passes. Those that read only its content are therefore woken by
//! [`Topic::Content`], which leaves these edits out.
//!
//! If an admission webhook uses such an edit to change the data of a kind that has no generation, as a ConfigMap has
//! none, those readers find it only at their periodic check.

use std::collections::{HashMap, VecDeque};
use std::sync::Arc;

use parking_lot::Mutex;

use super::Served;
use super::subscription::{Revision, Topic, Topics, digest};

/// An edit whose event comes later than this many others only causes needless passes.
const REMEMBERED_EDITS: usize = 256;
/// Any further change to a resource during one edit is announced at once.
const MOST_POSTPONED: usize = 16;

#[derive(Default)]
pub struct FinalizerEdits(Mutex<State>);

#[derive(Default)]
struct State {
    /// For each resource that is being edited, the changes seen meanwhile. An event can outrun the reply to the write
    /// that caused it, so only that reply tells which of them is the edit.
    under_way: HashMap<u64, Vec<Postponed>>,
    made: VecDeque<Revision>,
}

/// A change, and the subscribers of the watch that showed it.
type Postponed = (Arc<Topics>, Option<Revision>);

/// An edit that is under way. When this is dropped, the other changes that came meanwhile are announced.
pub struct FinalizerEdit<'a> {
    edits: &'a FinalizerEdits,
    resource: u64,
    topic: Topic,
}

impl FinalizerEdits {
    pub fn begin(&self, served: &Served, topic: Topic) -> FinalizerEdit<'_> {
        let resource = resource(served, &topic);
        self.0.lock().under_way.entry(resource).or_default();
        FinalizerEdit { edits: self, resource, topic }
    }

    /// Notifies `topic` of a change, unless that is one of the edits.
    pub fn announce(&self, served: &Served, topics: &Arc<Topics>, topic: &Topic, revision: Option<Revision>) {
        let mut state = self.0.lock();
        if state.has_made(revision) {
            return;
        }
        match state.under_way.get_mut(&resource(served, topic)) {
            Some(postponed) if postponed.len() < MOST_POSTPONED => postponed.push((topics.clone(), revision)),
            _ => topics.notify(topic, revision),
        }
    }
}

impl State {
    fn has_made(&self, revision: Option<Revision>) -> bool {
        revision.is_some_and(|revision| self.made.contains(&revision))
    }
}

impl FinalizerEdit<'_> {
    /// Ends an edit that has made this version of the resource.
    pub fn made(self, revision: Revision) {
        let made = &mut self.edits.0.lock().made;
        made.truncate(REMEMBERED_EDITS - 1);
        made.push_front(revision);
    }
}

impl Drop for FinalizerEdit<'_> {
    fn drop(&mut self) {
        let mut state = self.edits.0.lock();
        for (topics, revision) in state.under_way.remove(&self.resource).unwrap_or_default() {
            if !state.has_made(revision) {
                topics.notify(&self.topic, revision);
            }
        }
    }
}

fn resource(served: &Served, topic: &Topic) -> u64 {
    digest((&served.resource.group, &served.resource.plural, topic))
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicBool, Ordering};

    use super::*;
    use crate::cluster::subscription::Subscriber;
    use crate::cluster::{ClusterId, Stamp};
    use crate::own::installed::crds;

    /// Whether a reader is woken by the versions that a watch shows during an edit and after it. `None` is a deletion.
    fn wakes(during: &[Option<u32>], made: Option<u32>, after: &[Option<u32>]) -> bool {
        let (edits, topics, woken) =
            (FinalizerEdits::default(), Arc::<Topics>::default(), Arc::<AtomicBool>::default());
        let (served, topic, flag) = (crds(), Topic::Content { namespace: None, name: "a".to_owned() }, woken.clone());
        let reader = Subscriber::new(move || flag.store(true, Ordering::Relaxed));
        let _subscription = topics.subscribe(topic.clone(), &reader, Arc::new(()));
        let revision = |version: u32| {
            Revision::of(ClusterId::HOME, &served, &Stamp { resource_version: version.to_string(), ..Stamp::default() })
        };
        let show = |version: &Option<u32>| edits.announce(&served, &topics, &topic, version.map(revision));

        let edit = edits.begin(&served, topic.clone());
        during.iter().for_each(show);
        match made {
            Some(version) => edit.made(revision(version)),
            None => drop(edit),
        }
        after.iter().for_each(show);
        woken.load(Ordering::Relaxed)
    }

    #[test]
    fn an_edit_wakes_nobody_whether_its_event_or_its_reply_comes_first() {
        assert!(!wakes(&[Some(2)], Some(2), &[]));
        assert!(!wakes(&[], Some(2), &[Some(2)]));
    }

    #[test]
    fn every_other_change_wakes() {
        assert!(wakes(&[Some(1), Some(2)], Some(2), &[]));
        assert!(wakes(&[Some(2), Some(3)], Some(2), &[]));
        assert!(wakes(&[], Some(2), &[Some(2), Some(3)]));
        assert!(wakes(&[None], Some(2), &[]), "the edit has let a deletion end");
        assert!(wakes(&[Some(2)], None, &[]), "the reply was lost");
    }
}
