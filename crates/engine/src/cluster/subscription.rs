//! Who is to be woken by what.

use std::any::Any;
use std::collections::BTreeMap;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};
use std::sync::Arc;

use parking_lot::Mutex;

use super::{ClusterId, Served, Stamp};

/// After this many changes during one pass, the object gets another pass whatever they were.
const MOST_DEFERRED: usize = 1024;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Topic {
    Resource {
        namespace: Option<String>,
        name: String,
    },
    /// As [`Resource`](Self::Resource), without hawser's own edits of its finalizers.
    Content {
        namespace: Option<String>,
        name: String,
    },
    /// Every resource of a kind, or every one in a namespace.
    Collection(Option<String>),
    /// The CRDs of an API group.
    Group(String),
    Claim(String),
}

/// One version of one resource.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Revision(u64);

impl Revision {
    pub fn of(cluster: ClusterId, served: &Served, stamp: &Stamp) -> Self {
        let kind = (cluster, &served.resource.group, &served.resource.plural);
        Self(digest((kind, &stamp.namespace, &stamp.name, &stamp.resource_version)))
    }

    /// Stands for every change to one object's claim on `key`.
    pub fn of_claim(uid: &str, key: &str) -> Self {
        Self(digest((uid, key)))
    }
}

pub fn digest(value: impl Hash) -> u64 {
    BuildHasherDefault::<DefaultHasher>::default().hash_one(value)
}

/// One object's end of its subscriptions. It filters out the versions that its last pass read or wrote.
pub struct Subscriber {
    wake: Box<dyn Fn() + Send + Sync>,
    state: Mutex<Inbox>,
}

#[derive(Default)]
struct Inbox {
    seen: Vec<Revision>,
    /// During a pass an event can outrun the reply to the write that caused it, so judging it has to wait.
    during_pass: Option<Vec<Option<Revision>>>,
    woken: bool,
}

impl Subscriber {
    pub fn new(wake: impl Fn() + Send + Sync + 'static) -> Arc<Self> {
        Arc::new(Self { wake: Box::new(wake), state: Mutex::default() })
    }

    pub fn begin_pass(&self) {
        *self.state.lock() = Inbox { during_pass: Some(Vec::new()), ..Inbox::default() };
    }

    pub fn saw(&self, revision: Revision) {
        self.state.lock().seen.push(revision);
    }

    /// Wakes the object if something changed under the pass.
    pub fn end_pass(&self) {
        let deferred = self.state.lock().during_pass.take();
        deferred.into_iter().flatten().for_each(|revision| self.notify(revision));
    }

    /// `None` is a change of unknown version, which always counts.
    pub fn notify(&self, revision: Option<Revision>) {
        let mut inbox = self.state.lock();
        if let Some(deferred) = &mut inbox.during_pass {
            if deferred.len() == MOST_DEFERRED {
                *deferred = vec![None];
            }
            deferred.push(revision);
        } else if !inbox.woken && revision.is_none_or(|revision| !inbox.seen.contains(&revision)) {
            inbox.woken = true;
            (self.wake)();
        }
    }
}

/// The subscribers of one source of changes.
#[derive(Default)]
pub struct Topics(Mutex<Table>);

#[derive(Default)]
struct Table {
    last_ticket: u64,
    subscribers: BTreeMap<TableKey, Arc<Subscriber>>,
}

/// A subscription's place in the table, beside the others on its topic.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct TableKey {
    /// A digest, since every object has several. Two topics that shared one would only cause a needless pass.
    topic: u64,
    ticket: u64,
}

impl Topics {
    /// `source` is kept alive for as long as the subscription.
    pub fn subscribe(self: &Arc<Self>, topic: Topic, subscriber: &Arc<Subscriber>, source: KeptAlive) -> Subscription {
        let mut table = self.0.lock();
        table.last_ticket += 1;
        let table_key = TableKey { topic: digest(topic), ticket: table.last_ticket };
        table.subscribers.insert(table_key, subscriber.clone());
        Subscription { topics: self.clone(), table_key, _source: source }
    }

    pub fn notify(&self, topic: &Topic, revision: Option<Revision>) {
        let topic = digest(topic);
        let on_topic = TableKey { topic, ticket: 0 }..=TableKey { topic, ticket: u64::MAX };
        self.0.lock().subscribers.range(on_topic).for_each(|(_, subscriber)| subscriber.notify(revision));
    }

    pub fn notify_all(&self) {
        self.0.lock().subscribers.values().for_each(|subscriber| subscriber.notify(None));
    }
}

pub type KeptAlive = Arc<dyn Any + Send + Sync>;

/// Ends when dropped; a watch closes with its last subscription.
pub struct Subscription {
    topics: Arc<Topics>,
    table_key: TableKey,
    _source: KeptAlive,
}

impl Subscription {
    /// The same for all subscriptions to one topic of one source.
    pub fn key(&self) -> (usize, u64) {
        (Arc::as_ptr(&self.topics).addr(), self.table_key.topic)
    }
}

impl Drop for Subscription {
    fn drop(&mut self) {
        self.topics.0.lock().subscribers.remove(&self.table_key);
    }
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicUsize, Ordering};

    use super::*;

    const TOPIC: Topic = Topic::Collection(None);

    struct Fixture {
        topics: Arc<Topics>,
        subscriber: Arc<Subscriber>,
        subscription: Subscription,
        wakes: Arc<AtomicUsize>,
    }

    fn subscribed() -> Fixture {
        let (topics, wakes) = (Arc::<Topics>::default(), Arc::<AtomicUsize>::default());
        let counter = wakes.clone();
        let subscriber = Subscriber::new(move || _ = counter.fetch_add(1, Ordering::SeqCst));
        subscriber.begin_pass();
        let subscription = topics.subscribe(TOPIC, &subscriber, Arc::new(()));
        Fixture { topics, subscriber, subscription, wakes }
    }

    #[test]
    fn the_echo_of_a_write_wakes_nobody_even_when_it_outruns_the_reply() {
        let Fixture { topics, subscriber, subscription: _held, wakes } = subscribed();
        topics.notify(&TOPIC, Some(Revision(1)));
        subscriber.saw(Revision(1));
        subscriber.saw(Revision(2));
        subscriber.end_pass();
        topics.notify(&TOPIC, Some(Revision(2)));
        assert_eq!(wakes.load(Ordering::SeqCst), 0);
    }

    #[test]
    fn changes_during_a_pass_wake_once_at_its_end() {
        let Fixture { topics, subscriber, subscription: _held, wakes } = subscribed();
        topics.notify(&TOPIC, Some(Revision(1)));
        topics.notify(&TOPIC, None);
        assert_eq!(wakes.load(Ordering::SeqCst), 0);
        subscriber.end_pass();
        assert_eq!(wakes.load(Ordering::SeqCst), 1);
    }

    #[test]
    fn a_change_wakes_all_on_its_topic_and_nobody_else() {
        let (topics, woken) = (Arc::<Topics>::default(), Arc::new(Mutex::new(Vec::new())));
        let topic = |number: usize| Topic::Claim((number % 10).to_string());
        let subscribe = |number| {
            let woken = woken.clone();
            topics.subscribe(topic(number), &Subscriber::new(move || woken.lock().push(number)), Arc::new(()))
        };
        let _held: Vec<_> = (0..30).map(subscribe).collect();
        topics.notify(&topic(4), None);
        assert_eq!(*woken.lock(), [4, 14, 24]);
    }

    #[test]
    fn the_same_name_and_version_in_another_cluster_is_another_revision() {
        let (served, stamp) = (crate::own::installed::crds(), Stamp::default());
        assert_ne!(Revision::of(ClusterId::HOME, &served, &stamp), Revision::of(ClusterId(1), &served, &stamp));
    }

    #[test]
    fn a_flood_of_changes_during_a_pass_is_not_kept_and_still_wakes() {
        let Fixture { topics, subscriber, subscription: _held, wakes } = subscribed();
        topics.notify(&TOPIC, Some(Revision(2)));
        subscriber.saw(Revision(1));
        (0..5000).for_each(|_| topics.notify(&TOPIC, Some(Revision(1))));
        assert!(subscriber.state.lock().during_pass.as_ref().unwrap().len() <= MOST_DEFERRED);
        subscriber.end_pass();
        assert_eq!(wakes.load(Ordering::SeqCst), 1);
    }

    #[test]
    fn a_dropped_subscription_leaves_nothing_behind() {
        let fixture = subscribed();
        assert_eq!(fixture.topics.0.lock().subscribers.len(), 1);
        drop(fixture.subscription);
        assert!(fixture.topics.0.lock().subscribers.is_empty());
    }
}
