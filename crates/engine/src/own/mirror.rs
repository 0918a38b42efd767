//! A copy of one of hawser's own kinds, for objects that many others read on every pass.

use std::collections::HashMap;
use std::sync::Arc;

use parking_lot::Mutex;

use super::compression::{Compressed, Compressor};
use super::follow::{Relist, Update};
use super::index::SyncState;
use super::stored::{ObjectKey, Stored};
use crate::cluster::subscription::{Revision, Subscriber, Subscription, Topic, Topics, digest};
use crate::cluster::{ClusterId, Stamp};
use crate::{Address, Found, Served};

#[derive(Default)]
pub struct Mirror {
    copies: Mutex<Copies>,
    topics: Arc<Topics>,
    pub sync: SyncState,
}

#[derive(Default)]
struct Copies {
    served: Option<Served>,
    by_key: HashMap<ObjectKey, Mirrored>,
    relist: Relist,
    compressor: Compressor,
}

struct Mirrored {
    /// Covers what wakes a reader: identity, spec and deletion.
    wake_digest: u64,
    json: Compressed,
}

impl Mirror {
    pub fn absorb(&self, update: &Update) {
        let mut copies = self.copies.lock();
        let Copies { relist, by_key, .. } = &mut *copies;
        for gone in relist.missing(update, by_key) {
            self.remove(&mut copies, &gone);
        }
        match update {
            Update::Crd(installed) => {
                let served = installed.as_ref().map(|installed| installed.served.clone());
                if served != copies.served {
                    copies.served = served;
                    self.topics.notify_all();
                }
            }
            Update::Listed(stored) | Update::Changed(stored) => self.store(&mut copies, stored),
            Update::Deleted(stored) => self.remove(&mut copies, &stored.key),
            Update::Listing | Update::ListEnded | Update::Watching | Update::Failed(_) => {}
        }
        self.sync.note(update);
    }

    /// Subscribes and reads in one step, so no change falls between the two.
    pub fn read(self: &Arc<Self>, address: &Address, subscriber: &Arc<Subscriber>) -> (Found<String>, Subscription) {
        let copies = self.copies.lock();
        let namespaced = copies.served.as_ref().is_some_and(|served| served.namespaced);
        let namespace = address.namespace.as_deref().filter(|_| namespaced).map(Arc::from);
        let key = ObjectKey { namespace, name: address.name.as_str().into() };
        let found = match (&copies.served, copies.by_key.get(&key)) {
            (None, _) => Found::KindNotServed,
            (Some(_), None) => Found::Absent,
            (Some(_), Some(copy)) => Found::Present(copy.json.text()),
        };
        (found, self.topics.subscribe(topic(&key), subscriber, self.clone()))
    }

    fn store(&self, copies: &mut Copies, stored: &Stored) {
        let wake_digest = digest((&stored.uid, stored.generation, stored.deleting));
        let json = copies.compressor.compress(&stored.trimmed());
        let before = copies.by_key.insert(stored.key.clone(), Mirrored { wake_digest, json });
        if before.is_none_or(|before| before.wake_digest != wake_digest) {
            let stamp = Stamp {
                namespace: stored.key.namespace.as_deref().map(str::to_owned),
                name: stored.key.name.to_string(),
                resource_version: stored.version.to_string(),
            };
            let revision = copies.served.as_ref().map(|served| Revision::of(ClusterId::HOME, served, &stamp));
            self.topics.notify(&topic(&stored.key), revision);
        }
    }

    fn remove(&self, copies: &mut Copies, key: &ObjectKey) {
        copies.by_key.remove(key);
        self.topics.notify(&topic(key), None);
    }
}

fn topic(key: &ObjectKey) -> Topic {
    Topic::Resource { namespace: key.namespace.as_deref().map(str::to_owned), name: key.name.to_string() }
}
