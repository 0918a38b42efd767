//! Everything that a pass reads. A read that fails is kept as a problem, so that the rest can go on.

mod cycles;
mod details;
mod guard;
mod heirs;
mod outputs;
mod references;
mod sources;
mod target;
mod usage;

use std::collections::BTreeSet;
use std::sync::Arc;

use cycles::Cycle;
pub use details::{Detail, Details};
pub use guard::Guard;
use hawser_engine::{Canary, Phase, Reader, Urgency, keeps_resources};
use heirs::Heirs;
pub use heirs::TargetHeir;
pub use outputs::{CONNECTION_TYPE, OWNER_LABEL, OutputSecret, is_published_by};
pub use references::{Referent, finalizer_state};
pub use sources::MOST_SOURCES;
pub use target::{Drift, Target};
pub use usage::Usage;

use super::policy::Allowed;
use super::resource_id::ResourceId;
use super::view::{AnyObject, ObjectView, is_referrer_finalizer};
use crate::ObjectFlags;
use crate::connect::{Connection, connect_to};
use crate::problem::{Problem, Reason, Result};

#[derive(Default)]
pub struct Observed {
    pub flags: Arc<ObjectFlags>,
    /// The version in which the Object is stored, for owner references.
    pub api_version: String,
    pub usage: Usage,
    /// The referents that exist.
    pub referents: Vec<Referent>,
    /// Resources that may still carry this Object's finalizer and should not.
    pub to_release: BTreeSet<ResourceId>,
    pub cycle: Option<Cycle>,
    /// The target cannot go until this Object's referents are freed.
    pub deadlocked: bool,
    pub connection: Connection,
    /// `None` when it was not needed, or a problem came first.
    pub target: Option<Target>,
    /// The first thing that keeps the target from being written.
    pub problem: Option<Problem>,
    /// Whether there are details or output Secrets, which are read again after a write to the target.
    pub has_details: bool,
    /// Read once the target is in sync.
    pub details: Option<Result<Details>>,
    pub outputs: Vec<Result<OutputSecret>>,
    /// A deletion could not find out again which target a Secret had named.
    pub lost_target: bool,
    /// Looked for only during a deletion.
    pub heirs: Heirs,
    /// Repairs have come so fast that they are being slowed down.
    pub contested: bool,
    pub is_canary: bool,
}

impl Observed {
    /// The output Secrets that could be read, each with its index.
    pub fn readable_outputs(&self) -> impl Iterator<Item = (usize, &OutputSecret)> {
        self.outputs.iter().enumerate().filter_map(|(index, output)| Some((index, output.as_ref().ok()?)))
    }

    pub fn output_problems(&self) -> impl Iterator<Item = &Problem> {
        self.outputs.iter().filter_map(|output| output.as_ref().err())
    }
}

/// Reads for one Object in one pass.
#[derive(Clone, Copy)]
struct Observer<'a> {
    view: ObjectView<'a>,
    reader: &'a Reader,
    flags: &'a ObjectFlags,
}

pub async fn observe<O: AnyObject>(
    object: &O,
    phase: Phase,
    reader: &Reader,
    flags: &Arc<ObjectFlags>,
) -> Result<Observed> {
    let view = object.view();
    let observer = Observer { view, reader, flags };
    let mut observed = Observed { flags: flags.clone(), contested: reader.is_contested(), ..Observed::default() };
    observed.is_canary = reader.is_canary() && Canary::if_annotated(view.metadata) == Canary::Serve;
    match (phase, view.allowed()) {
        (Phase::Released, _) => {
            observed.outputs.extend(observer.owned_secret().await.transpose());
            observer.bookkeeping(&mut observed).await?;
        }
        _ if view.is_paused(observed.is_canary) => {}
        (Phase::Deleting, _) if keeps_resources(view.metadata) => {
            observer.deleting(object, false, &mut observed).await?
        }
        (_, Err(_)) => {}
        (Phase::Deleting, Ok(allowed)) => observer.deleting(object, allowed.delete, &mut observed).await?,
        (Phase::Live, Ok(_)) if view.config().is_err() => {}
        (Phase::Live, Ok(allowed)) => observer.live(allowed, &mut observed).await?,
    }
    Ok(observed)
}

impl Observer<'_> {
    async fn live(self, allowed: Allowed, observed: &mut Observed) -> Result<()> {
        let stored_as = self.reader.resolve(&self.view.id().referent().type_).await?;
        observed.api_version = stored_as.map(|served| served.resource.api_version.clone()).unwrap_or_default();
        observed.usage = self.usage().await?;
        observed.cycle = self.cycle().await?;
        let mut patched = self.resolve_references(observed).await;
        let unresolved = patched.unresolved.take();

        let target = async {
            observed.connection = self.connect().await?;
            self.target(patched, allowed, &observed.connection).await
        };
        match target.await {
            Ok(mut target) => {
                observed.problem = unresolved.or(target.as_mut().and_then(|target| target.obstacle.take()));
                observed.target = target;
            }
            Err(problem) if problem.reason == Reason::Connect => observed.problem = Some(problem),
            Err(problem) => observed.problem = unresolved.or(Some(problem)),
        }

        if observed.problem.is_none() && observed.target.as_ref().is_some_and(Target::is_in_sync) {
            let details = self.details(&observed.connection).await;
            observed.details = Some(details.map_err(|problem| problem.within("cannot get connection details")));
        }
        observed.outputs.extend(self.owned_secret().await.transpose());
        observed.outputs.extend(self.published().await.transpose());
        observed.has_details = !(self.view.spec.connection_details.is_empty() && observed.outputs.is_empty());
        Ok(())
    }

    async fn deleting<O: AnyObject>(self, object: &O, deletes_target: bool, observed: &mut Observed) -> Result<()> {
        if self.view.finalizers().any(is_referrer_finalizer) {
            observed.cycle = self.cycle().await?;
        }
        if !self.view.is_held() {
            return Ok(());
        }
        self.bookkeeping(observed).await?;
        let keeps_secrets = keeps_resources(self.view.metadata);
        if !keeps_secrets {
            observed.outputs.extend(self.published().await.transpose());
        }
        if deletes_target {
            observed.problem = self.read_target_to_delete(observed).await.err();
        }
        if observed.problem.is_none() {
            match self.heirs(object, observed).await {
                Ok(heirs) => observed.heirs = heirs,
                Err(problem) => observed.problem = Some(Problem { reason: Reason::Delete, ..problem }),
            }
        }
        if let Some(target) = &observed.target {
            observed.problem = observed.problem.take().map(|problem| target.hide_identity(problem));
        }
        // A published Secret that is kept needs a write only for an heir, so otherwise its store may be unreachable.
        if keeps_secrets && observed.heirs.of_published_secret.is_some() {
            observed.outputs.extend(self.published().await.transpose());
        }
        if keeps_secrets || observed.heirs.of_owned_secret.is_some() {
            observed.outputs.extend(self.owned_secret().await.transpose());
        }
        Ok(())
    }

    async fn bookkeeping(self, observed: &mut Observed) -> Result<()> {
        let listed = self.view.references().map(|reference| reference.id).filter(|id| id.key() != self.view.id().key());
        observed.to_release = listed.collect();
        // A list past the bound gave no finalizers, and would take more steps than a pass has.
        if observed.to_release.len() > MOST_SOURCES {
            observed.to_release.clear();
        }
        observed.to_release.extend(self.view.memo().referents);
        observed.usage = self.usage().await?;
        Ok(())
    }

    async fn read_target_to_delete(self, observed: &mut Observed) -> Result<()> {
        let id = match self.view.memo().target_digest {
            Some(noted) if self.view.has_patched_identity() => {
                let id = self.target_with_digest(&noted).await?;
                observed.lost_target = id.is_none();
                id
            }
            _ => self.view.known_target().map_err(|fault| Problem::stuck(Reason::Observe, fault))?,
        };
        let Some(id) = id else { return Ok(()) };
        observed.connection = self.connect().await?;
        let target = observed.target.insert(self.target_to_delete(id, &observed.connection).await?);
        observed.deadlocked = self.is_deadlocked(target, &observed.to_release).await?;
        target.obstacle.take().map_or(Ok(()), Err)
    }

    /// Finds a target that a Secret named: in the status or, where that lacks it, by making the patches again.
    async fn target_with_digest(self, noted: &str) -> Result<Option<ResourceId>> {
        let recognised = |id: Option<ResourceId>| {
            let id = id?;
            // A manifest may have a namespace although its kind has none.
            let spellings = [ResourceId { namespace: None, ..id.clone() }, id];
            spellings.into_iter().find(|spelling| spelling.digest() == noted)
        };
        if let Some(id) = recognised(self.view.last_seen_id()) {
            return Ok(Some(id));
        }
        let patched = self.resolve_references(&mut Observed::default()).await;
        match (recognised(self.view.target_named_by(&patched.manifest).ok()), patched.unresolved) {
            (None, Some(problem)) if problem.urgency == Urgency::Retry => Err(problem),
            (id, _) => Ok(id),
        }
    }

    async fn connect(self) -> Result<Connection> {
        let config = self.view.config().map_err(|fault| Problem::stuck(Reason::Connect, fault))?;
        let references = [&self.view.spec.provider_config_ref, &self.view.spec.provider_ref];
        let is_optional = references.into_iter().flatten().any(|reference| reference.is_optional());
        connect_to(&config, is_optional, self.reader, self.flags).await
    }

    fn guard(&self, connection: &Connection) -> Guard<'_> {
        Guard::new(self.view.tenant, connection, self.reader, self.flags)
    }
}
