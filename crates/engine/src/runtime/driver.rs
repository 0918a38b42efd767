//! One kind's loop. It holds the objects, turns changes into passes, and never waits on one.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use kube::{CustomResourceExt, Resource};
use tokio::sync::mpsc;
use tokio::task::{self, JoinError, JoinSet};
use tokio::time::{Instant, timeout};
use tracing::Instrument;

use super::Engine;
use super::entry::{AfterDeparture, Entry};
use super::object::OwnObject;
use super::pass::{Pass, PassResult};
use super::queue::{Due, Ending, Lane, Trigger, WORKERS};
use super::schedule::{Schedule, tenant_of};
use super::undo::UNDO_FAILED;
use crate::access::PassContext;
use crate::bounds::shortened;
use crate::cluster::subscription::Subscriber;
use crate::metrics::KindMetrics;
use crate::own::claims::ClaimIndex;
use crate::own::compression::Compressor;
use crate::own::follow::{Filter, Relist, Update, Updates};
use crate::own::installed::Installed;
use crate::own::ownership::lane_and_claims;
use crate::own::status::is_behind;
use crate::own::stored::{ObjectKey, Stored};
use crate::{ClusterError, Kind, concerns_canary};

/// How long running passes get at shutdown. Cutting one short is as safe as a crash.
pub const DRAIN: Duration = Duration::from_millis(1500);

pub struct Driver<K: Kind> {
    kind: Arc<K>,
    engine: Arc<Engine>,
    metrics: Arc<KindMetrics>,
    claims: Option<Arc<ClaimIndex>>,
    installed: Option<Arc<Installed>>,
    started: bool,
    /// Boxed, because the table has up to twice as many places as objects.
    entries: HashMap<ObjectKey, Box<Entry>>,
    compressor: Compressor,
    relist: Relist,
    schedule: Schedule,
    passes: JoinSet<(Pass<K>, PassResult)>,
    keys_of_passes: HashMap<task::Id, ObjectKey>,
    wakes: (mpsc::UnboundedSender<ObjectKey>, mpsc::UnboundedReceiver<ObjectKey>),
}

impl<K: Kind> Driver<K> {
    pub fn new(kind: Arc<K>, engine: Arc<Engine>) -> Self {
        engine.note_trouble(K::Object::crd_name(), Some("still listing objects".to_owned()));
        Self {
            kind,
            metrics: Arc::new((engine.new_metrics)(K::Object::crd_name(), WORKERS)),
            claims: engine.claims_to_fill::<K>(),
            schedule: Schedule::join(engine.queue.clone()),
            engine,
            installed: None,
            started: false,
            entries: HashMap::new(),
            compressor: Compressor::default(),
            relist: Relist::default(),
            passes: JoinSet::new(),
            keys_of_passes: HashMap::new(),
            wakes: mpsc::unbounded_channel(),
        }
    }

    pub async fn run(mut self) {
        let settings = &self.engine.settings;
        let filter =
            Filter { namespace: settings.watch_namespace.clone(), labels: settings.watch_label_selector.clone() };
        let mut updates = Updates::follow(self.engine.home.clone(), K::Object::crd_name(), filter);
        loop {
            while let Some(due) = self.schedule.pop() {
                self.start(due);
            }
            self.metrics.adds.inc_by(std::mem::take(&mut self.schedule.arrivals));
            self.metrics.depth.set(self.schedule.depth as i64);
            tokio::select! {
                () = self.engine.stop.cancelled() => break,
                Some(update) = updates.next() => self.absorb(update),
                Some(key) = self.wakes.1.recv() => self.wake(key),
                Some(ended) = self.passes.join_next_with_id() => self.finish(ended),
                due = self.schedule.next() => self.start(due),
            }
        }
        timeout(DRAIN, async { while self.passes.join_next().await.is_some() {} }).await.ok();
    }

    fn absorb(&mut self, update: Update) {
        let update = match update {
            Update::Listed(stored) => Update::Listed(slimmed::<K>(stored)),
            Update::Changed(stored) => Update::Changed(slimmed::<K>(stored)),
            other => other,
        };
        let described = match &update {
            Update::Listed(stored) | Update::Changed(stored) => lane_and_claims::<K>(stored),
            _ => None,
        };
        let (lane, claims) = described.unzip();
        if let Some(index) = &self.claims {
            index.absorb(&update, |_| claims);
        }
        for gone in self.relist.missing(&update, &self.entries) {
            self.depart(&gone, None);
        }
        let crd = K::Object::crd_name();
        match update {
            Update::Crd(Some(installed)) => {
                tracing::info!(crd, version = installed.served.resource.version, "serving");
                self.installed = Some(installed);
                // The status may now go elsewhere, or keep other fields.
                for (key, entry) in &mut self.entries {
                    self.schedule.push(key.clone(), entry.lane(&self.schedule), Trigger::Periodic);
                }
            }
            Update::Crd(None) => {
                tracing::info!(crd, "waiting for the CRD to be installed");
                self.started = true;
                self.engine.note_trouble(crd, None);
            }
            Update::Listing => {}
            Update::Listed(stored) => self.store(stored, lane, true),
            Update::ListEnded => self.started = true,
            Update::Watching => _ = self.engine.note_trouble(crd, None),
            Update::Changed(stored) => self.store(stored, lane, false),
            Update::Deleted(stored) => self.depart(&stored.key.clone(), Some(slimmed::<K>(stored))),
            Update::Failed(error) => self.note_failure(&error),
        }
    }

    fn note_failure(&self, error: &ClusterError) {
        let crd = K::Object::crd_name();
        if error.code() == Some(410) {
            return tracing::debug!(crd, "listing again");
        }
        let error = shortened(&error.to_string());
        let stage = if self.started { "" } else { "still listing objects: " };
        if self.engine.note_trouble(crd, Some(format!("{stage}cannot watch {crd}: {error}"))) {
            tracing::warn!(crd, "cannot watch: {error}");
        }
    }

    fn store(&mut self, stored: Arc<Stored>, lane_name: Option<String>, listed: bool) {
        if self.engine.settings.canary && !stored.metadata().is_ok_and(|metadata| concerns_canary(&metadata)) {
            return self.depart(&stored.key, None);
        }
        let lane = self.schedule.lane(&lane_name.unwrap_or_default(), &stored.key);
        self.store_in_lane(stored, lane, listed);
    }

    /// Keeps a new state of an object, and queues a pass if it is an edit. An older version from a watch is ignored,
    /// since a watch can be behind a pass's own writes. One from a list is believed, as after a restored backup.
    fn store_in_lane(&mut self, stored: Arc<Stored>, lane: Lane, listed: bool) {
        let key = stored.key.clone();
        // What is there at start is mostly settled, and must not hold up edits, even those made before the start.
        let is_edit = self.started
            || stored.deleting
            || stored.status_summary().is_ok_and(|it| is_behind(&it, stored.generation));
        match self.entries.get_mut(&key) {
            Some(entry) if entry.departure.is_some() || entry.stored.uid != stored.uid => {
                entry.departure.get_or_insert_default().successor = Some((stored, lane));
                return self.drop_or_undo(&key);
            }
            Some(entry) if !listed && stored.version < entry.stored.version => return,
            Some(entry) => {
                if stored.version < entry.stored.version {
                    entry.handled = None;
                    entry.went_back = true;
                }
                // Most events only echo what a pass has written.
                if listed || stored.version != entry.stored.version {
                    entry.stored = stored.compressed(&mut self.compressor);
                }
                entry.named_lane = lane;
                entry.gone &= !listed;
            }
            None => {
                let (waker, woken) = (self.wakes.0.clone(), key.clone());
                let subscriber = Subscriber::new(move || _ = waker.send(woken.clone()));
                let entry = Entry::new(stored.compressed(&mut self.compressor), lane, subscriber);
                self.entries.insert(key.clone(), Box::new(entry));
            }
        }
        self.queue_if_edited(key, if is_edit { Trigger::Change } else { Trigger::Periodic });
    }

    fn queue_if_edited(&mut self, key: ObjectKey, trigger: Trigger) {
        let Some(entry) = self.entries.get_mut(&key) else { return };
        // The Go operator may answer each edit of a canary by writing "paused" over hawser's status.
        let is_overwritten = self.engine.settings.canary && entry.stored.version > entry.version_after_pass;
        let is_edited = entry.handled != Some(entry.stored.fingerprint) || is_overwritten;
        if is_edited && entry.takes_passes() && !self.schedule.is_running(&key) {
            self.schedule.push(key, entry.lane(&self.schedule), trigger);
        }
    }

    /// Notes that no object of this kind and shard has the name any more.
    fn depart(&mut self, key: &ObjectKey, last_state: Option<Arc<Stored>>) {
        let Some(entry) = self.entries.get_mut(key) else { return };
        let departure = entry.departure.get_or_insert_default();
        if departure.successor.take().is_none() {
            departure.last_state = last_state.or(departure.last_state.take());
        }
        self.drop_or_undo(key);
    }

    /// Drops the entry of a departed object, as soon as it has no running pass and nothing to undo.
    fn drop_or_undo(&mut self, key: &ObjectKey) {
        let Some(entry) = self.entries.get_mut(key) else { return };
        if self.schedule.is_running(key) {
            return;
        }
        match entry.after_departure() {
            None | Some(AfterDeparture::GoOnUndoing) => return,
            Some(AfterDeparture::BeginUndo) => {
                return self.schedule.push(key.clone(), entry.lane(&self.schedule), Trigger::Change);
            }
            Some(AfterDeparture::GiveUpUndo) => {
                tracing::warn!(kind = %K::Object::kind(&()), object = %key, "{UNDO_FAILED}");
            }
            Some(AfterDeparture::Forget) => {}
        }
        let successor = self.entries.remove(key).and_then(|entry| entry.departure?.successor);
        self.kind.forget(key.namespace.as_deref(), &key.name);
        self.schedule.forget(key);
        if let Some((stored, lane)) = successor {
            self.store_in_lane(stored, lane, false);
        }
    }

    fn wake(&mut self, key: ObjectKey) {
        if let Some(entry) = self.entries.get_mut(&key) {
            let at = entry.history.held_until.unwrap_or_else(Instant::now);
            self.schedule.push_at(key, entry.lane(&self.schedule), Trigger::Change, at);
        }
    }

    fn start(&mut self, Due { key, trigger, since, lane_hangs }: Due<ObjectKey>) {
        let (Some(entry), Some(installed)) =
            (self.entries.get_mut(&key).filter(|it| it.takes_passes()), &self.installed)
        else {
            self.schedule.finish(&key, Ending::Skipped);
            self.drop_or_undo(&key);
            return self.queue_if_edited(key, Trigger::Change);
        };
        entry.subscriber.begin_pass();
        entry.went_back = false;
        let is_undoing = entry.is_undoing();
        let (settings, now) = (&self.engine.settings, Instant::now());
        let context = PassContext::new(self.engine.clone(), entry.subscriber.clone(), &entry.history);
        let stored = Arc::new(entry.stored.expanded());
        let mut pass = Pass {
            kind: self.kind.clone(),
            object: OwnObject::new(self.engine.home.clone(), installed.clone(), stored, is_undoing),
            context: Arc::new(context),
            history: entry.history.clone(),
            metrics: self.metrics.clone(),
            timing: K::TIMING.with_flags(settings.resync_interval, settings.retry_interval),
            trigger,
            is_held: false,
        };
        // At this level it names the object whatever is logged.
        let span = tracing::error_span!("pass", kind = %K::Object::kind(&()), object = %key);
        let work = async move {
            let result = pass.run().await;
            (pass, result)
        };
        let tenant = tenant_of(&key).unwrap_or_else(|| entry.named_lane.as_tenant());
        let work = self.engine.memory.clone().account(tenant, lane_hangs, work.instrument(span));
        let task = self.passes.spawn(settings.fence.clone().guard(Box::pin(work)));
        self.keys_of_passes.insert(task.id(), key.clone());
        self.metrics.queue_time.observe((now - since).as_secs_f64());
        self.metrics.running.lock().insert(key, now);
    }

    fn finish(&mut self, ended: Result<(task::Id, (Pass<K>, PassResult)), JoinError>) {
        let task = ended.as_ref().map_or_else(JoinError::id, |(task, _)| *task);
        let Some(key) = self.keys_of_passes.remove(&task) else { return };
        self.metrics.running.lock().remove(&key);
        let hung = matches!(ended, Ok((_, (_, PassResult::Reported { hung: true, .. }))));
        self.schedule.finish(&key, if hung { Ending::Hung } else { Ending::Answered });
        let Some(entry) = self.entries.get_mut(&key) else { return };
        let next = match ended {
            Ok((_, (pass, result))) => record_pass(entry, pass, result, &mut self.compressor),
            // A panic in the few lines of a pass that do not catch one. The log has its place.
            Err(_) => {
                self.metrics.panics.inc();
                entry.handled = Some(entry.stored.fingerprint);
                Some((K::TIMING.last_retry, Trigger::FollowUp))
            }
        };
        entry.subscriber.end_pass();
        if let Some((delay, trigger)) = next {
            self.schedule.push_at(key.clone(), entry.lane(&self.schedule), trigger, Instant::now() + delay);
        }
        self.drop_or_undo(&key);
        self.queue_if_edited(key, Trigger::Change);
    }
}

/// Keeps what a pass has learnt, and returns when the next is due.
fn record_pass<K: Kind>(
    entry: &mut Entry,
    pass: Pass<K>,
    result: PassResult,
    compressor: &mut Compressor,
) -> Option<(Duration, Trigger)> {
    entry.history = pass.history;
    // A pass that stopped early read less, but is followed by another.
    entry.subscriptions = pass.context.take_subscriptions();
    if entry.went_back {
        return None;
    }
    entry.version_after_pass = pass.object.stored.version;
    entry.handled = Some(pass.object.handled);
    if pass.object.is_undo_copy || pass.object.stored.version > entry.stored.version {
        entry.stored = slimmed::<K>(pass.object.stored).compressed(compressor);
    }
    match result {
        PassResult::Reported { next, state_count, .. } => {
            entry.state_count = Some(state_count);
            next
        }
        PassResult::Overtaken => Some((Duration::ZERO, Trigger::Change)),
        PassResult::Gone => {
            entry.gone = true;
            None
        }
    }
}

fn slimmed<K: Kind>(stored: Arc<Stored>) -> Arc<Stored> {
    if K::READS_MANAGED_FIELDS { stored } else { stored.without_managed_fields() }
}
