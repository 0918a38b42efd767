//! One kind's loop. It holds the objects, turns changes into passes, and never waits on one.

use std::collections::{HashMap, HashSet};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use kube::{CustomResourceExt, Resource};
use tokio::sync::mpsc;
use tokio::task::JoinSet;
use tokio::time::{Instant, sleep_until, timeout};
use tracing::Instrument;

use super::Engine;
use super::history::History;
use super::object::OwnObject;
use super::pass::{Pass, Verdict};
use super::queue::{Due, Lane, Queue, Trigger, WORKERS};
use crate::access::Trail;
use crate::canary::Role;
use crate::cluster::subscription::{Subscriber, Subscription};
use crate::metrics::{KindMetrics, Standing};
use crate::own::claims::ClaimIndex;
use crate::own::follow::{Filter, Update, Updates};
use crate::own::installed::Installed;
use crate::own::ownership::claims_and_stakes;
use crate::own::status::is_behind;
use crate::own::stored::{ObjectKey, Stored};
use crate::{Kind, concerns_canary};

/// How long running passes get at shutdown. Cutting one short is as safe as a crash.
pub const DRAIN: Duration = Duration::from_millis(1500);

struct Entry {
    stored: Arc<Stored>,
    lane: Lane,
    /// The fingerprint that the last pass acted on.
    handled: Option<u64>,
    /// The version that the last pass left.
    left_at: u64,
    subscriber: Arc<Subscriber>,
    subscriptions: Vec<Subscription>,
    history: History,
    standing: Option<Standing>,
    /// A pass has seen the object go. The watch has yet to say so, and its older news starts no pass.
    gone: bool,
}

pub struct Driver<K: Kind> {
    kind: Arc<K>,
    engine: Arc<Engine>,
    metrics: Arc<KindMetrics>,
    claims: Option<Arc<ClaimIndex>>,
    installed: Option<Arc<Installed>>,
    started: bool,
    /// The last failure to watch that was logged.
    trouble: Option<String>,
    entries: HashMap<ObjectKey, Entry>,
    not_yet_relisted: HashSet<ObjectKey>,
    queue: Queue<ObjectKey>,
    passes: JoinSet<(Pass<K>, Verdict)>,
    wakes: (mpsc::UnboundedSender<ObjectKey>, mpsc::UnboundedReceiver<ObjectKey>),
}

impl<K: Kind> Driver<K> {
    pub fn new(kind: Arc<K>, engine: Arc<Engine>) -> Self {
        engine.starting.fetch_add(1, Ordering::Relaxed);
        Self {
            kind,
            metrics: Arc::new(engine.metrics.of(K::Object::crd_name(), WORKERS)),
            claims: engine.claims_to_fill::<K>(),
            engine,
            installed: None,
            started: false,
            trouble: None,
            entries: HashMap::new(),
            not_yet_relisted: HashSet::new(),
            queue: Queue::new(),
            passes: JoinSet::new(),
            wakes: mpsc::unbounded_channel(),
        }
    }

    pub async fn run(mut self) {
        let settings = &self.engine.settings;
        let filter =
            Filter { namespace: settings.watch_namespace.clone(), labels: settings.watch_label_selector.clone() };
        let mut updates = Updates::follow(self.engine.home.clone(), K::Object::crd_name(), filter);
        loop {
            self.start_due_passes();
            let timer = self.queue.next_timer();
            tokio::select! {
                () = self.engine.stop.cancelled() => break,
                Some(update) = updates.next() => self.absorb(update),
                Some(key) = self.wakes.1.recv() => self.wake(key),
                Some(Ok((pass, verdict))) = self.passes.join_next() => self.finish(pass, verdict),
                () = sleep_until(timer.unwrap_or_else(Instant::now)), if timer.is_some() => {}
            }
        }
        timeout(DRAIN, self.passes.join_all()).await.ok();
    }

    fn absorb(&mut self, update: Update) {
        let update = match update {
            Update::Listed(stored) => Update::Listed(slimmed::<K>(stored)),
            Update::Changed(stored) => Update::Changed(slimmed::<K>(stored)),
            other => other,
        };
        let described = match &update {
            Update::Listed(stored) | Update::Changed(stored) => describe::<K>(stored),
            _ => None,
        };
        let (lane, claims) = described.unzip();
        if let Some(index) = &self.claims {
            index.absorb(&update, |_| claims);
        }
        let crd = K::Object::crd_name();
        match update {
            Update::Crd(Some(installed)) => {
                tracing::info!(crd, version = installed.served.resource.version, "serving");
                self.installed = Some(installed);
                // The status may now go elsewhere, or keep other fields.
                for (key, entry) in &self.entries {
                    self.queue.push(key.clone(), entry.lane.clone(), Trigger::Periodic, Instant::now());
                }
            }
            Update::Crd(None) => {
                tracing::info!(crd, "waiting for the CRD to be installed");
                self.not_yet_relisted = self.entries.keys().cloned().collect();
                self.end_list();
            }
            Update::Listing => self.not_yet_relisted = self.entries.keys().cloned().collect(),
            Update::Listed(stored) => {
                self.not_yet_relisted.remove(&stored.key);
                self.store(stored, lane, true);
            }
            Update::ListEnded => self.end_list(),
            Update::Changed(stored) => self.store(stored, lane, false),
            Update::Deleted(stored) => self.remove(&stored.key),
            Update::Failed(error) if error.code() == Some(410) => tracing::debug!(crd, "listing again"),
            Update::Failed(error) => {
                if self.trouble.replace(error.to_string()) != self.trouble {
                    tracing::warn!(crd, "cannot watch: {error}");
                }
            }
        }
    }

    fn end_list(&mut self) {
        self.trouble = None;
        std::mem::take(&mut self.not_yet_relisted).iter().for_each(|gone| self.remove(gone));
        if !std::mem::replace(&mut self.started, true) {
            self.engine.starting.fetch_sub(1, Ordering::Relaxed);
        }
    }

    /// A watch can be behind a pass's own writes. A list is believed regardless, as after a restored backup.
    fn store(&mut self, stored: Arc<Stored>, lane: Option<Lane>, listed: bool) {
        let key = stored.key.clone();
        if self.engine.settings.canary && !stored.metadata().is_ok_and(|metadata| concerns_canary(&metadata)) {
            return self.remove(&key);
        }
        let lane = lane.unwrap_or_default();
        // What is there at start is mostly settled, and must not hold up edits, even those made before the start.
        let is_edit =
            self.started || stored.deleting || stored.status().is_ok_and(|it| is_behind(&it, stored.generation));
        match self.entries.get_mut(&key).filter(|entry| entry.stored.uid == stored.uid) {
            Some(entry) if !listed && stored.version < entry.stored.version => return,
            Some(entry) => (entry.stored, entry.lane, entry.gone) = (stored, lane, entry.gone && !listed),
            None => {
                let (waker, woken) = (self.wakes.0.clone(), key.clone());
                let subscriber = Subscriber::new(move || _ = waker.send(woken.clone()));
                let (handled, left_at, subscriptions, history, standing, gone) = Default::default();
                let entry =
                    Entry { stored, lane, handled, left_at, subscriber, subscriptions, history, standing, gone };
                self.entries.insert(key.clone(), entry);
            }
        }
        self.queue_if_edited(key, if is_edit { Trigger::Change } else { Trigger::Periodic });
    }

    fn queue_if_edited(&mut self, key: ObjectKey, trigger: Trigger) {
        // A peer may answer each edit of a canary by writing "paused" over hawser's status.
        let is_overwritten = |it: &Entry| self.engine.settings.canary && it.stored.version > it.left_at;
        let is_edited = |it: &Entry| it.handled != Some(it.stored.fingerprint) || is_overwritten(it);
        let edited = self.entries.get(&key).filter(|it| !it.gone && is_edited(it));
        if let Some(entry) = edited.filter(|_| !self.queue.is_running(&key)) {
            self.queue.push(key, entry.lane.clone(), trigger, Instant::now());
        }
    }

    fn remove(&mut self, key: &ObjectKey) {
        if self.entries.remove(key).is_some() {
            self.kind.forget(key.namespace.as_deref(), &key.name);
        }
        self.queue.forget(key);
    }

    fn wake(&mut self, key: ObjectKey) {
        if let Some(entry) = self.entries.get(&key) {
            let at = entry.history.held_until.unwrap_or_else(Instant::now);
            self.queue.push_at(key, entry.lane.clone(), Trigger::Change, at);
        }
    }

    fn start_due_passes(&mut self) {
        let now = Instant::now();
        while let Some(Due { key, trigger, since }) = self.queue.pop(now) {
            let (Some(entry), Some(installed)) = (self.entries.get(&key).filter(|it| !it.gone), &self.installed) else {
                self.queue.finish(&key);
                continue;
            };
            entry.subscriber.begin_pass();
            let settings = &self.engine.settings;
            let mut pass = Pass {
                kind: self.kind.clone(),
                object: OwnObject::new(self.engine.home.clone(), installed.clone(), entry.stored.clone()),
                trail: Trail::new(self.engine.clone(), entry.subscriber.clone(), entry.history.recent(now)),
                history: entry.history.clone(),
                metrics: self.metrics.clone(),
                timing: K::TIMING.with_flags(settings.resync_interval, settings.retry_interval),
                trigger,
                role: Role::Ordinary,
            };
            // At this level it names the object whatever is logged.
            let span = tracing::error_span!("pass", kind = %K::Object::kind(&()), object = %key);
            let work = async move {
                let verdict = pass.run().await;
                (pass, verdict)
            };
            self.passes.spawn(settings.fence.clone().guard(Box::pin(work.instrument(span))));
            self.metrics.queue_time.observe((now - since).as_secs_f64());
            self.metrics.running.begin(key);
        }
        self.metrics.adds.inc_by(self.queue.take_arrivals());
        self.metrics.depth.set(self.queue.depth() as i64);
    }

    fn finish(&mut self, pass: Pass<K>, verdict: Verdict) {
        let key = pass.object.stored.key.clone();
        self.queue.finish(&key);
        self.metrics.running.end(&key);
        if !self.entries.contains_key(&key) {
            // The pass may have been measured after the object went.
            self.kind.forget(key.namespace.as_deref(), &key.name);
        }
        if let Some(entry) = self.entries.get_mut(&key).filter(|entry| entry.stored.uid == pass.object.stored.uid) {
            entry.left_at = pass.object.stored.version;
            if pass.object.stored.version > entry.stored.version {
                entry.stored = slimmed::<K>(pass.object.stored);
            }
            entry.handled = Some(pass.object.handled);
            entry.history = pass.history;
            let (next, completed) = match verdict {
                Verdict::Reported { next, completed, standing } => {
                    entry.standing = Some(standing);
                    (next, completed)
                }
                Verdict::Overtaken => (Some((Duration::ZERO, Trigger::Change)), false),
                Verdict::Gone => {
                    entry.gone = true;
                    (None, true)
                }
            };
            entry.resubscribe(pass.trail.take_subscriptions(), completed);
            entry.subscriber.end_pass();
            if let Some((delay, trigger)) = next {
                self.queue.push_at(key.clone(), entry.lane.clone(), trigger, Instant::now() + delay);
            }
        }
        self.queue_if_edited(key, Trigger::Change);
    }
}

impl Entry {
    /// A pass that stopped early did not get to read everything, so it only adds.
    fn resubscribe(&mut self, new: Vec<Subscription>, completed: bool) {
        self.subscriptions.retain(|old| !completed && !new.iter().any(|new| new.duplicates(old)));
        self.subscriptions.extend(new);
        self.subscriptions.shrink_to_fit();
    }
}

fn slimmed<K: Kind>(stored: Arc<Stored>) -> Arc<Stored> {
    if K::READS_MANAGED_FIELDS { stored } else { stored.without_managed_fields() }
}

/// An object's lane and claims. This runs in the loop itself, which a kind's bug must not take down.
pub fn describe<K: Kind>(stored: &Stored) -> Option<(Lane, Vec<String>)> {
    let object = stored.decode::<K::Object>().ok()?.object;
    catch_unwind(AssertUnwindSafe(|| (K::lane(&object).into(), claims_and_stakes::<K>(&object)))).ok()
}
