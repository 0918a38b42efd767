//! Everything that a pass reads. A read that fails is kept as a problem, so that the rest can go on.

pub mod cycles;
pub mod details;
mod guard;
pub mod heirs;
pub mod outlets;
pub mod references;
pub mod sources;
pub mod target;
pub mod usage;

use std::collections::BTreeSet;
use std::sync::Arc;

use cycles::Cycle;
use details::Details;
use guard::Guard;
use hawser_engine::{Canary, Phase, Reader};
use heirs::Heirs;
use outlets::Outlet;
use references::Referent;
use sources::MOST_SOURCES;
use target::Target;
use usage::Usage;

use super::check::{has_patched_identity, known_target, named_by};
use super::identity::digest;
use super::place::Place;
use super::policy::Allowed;
use super::view::{AnyObject, View, is_pin};
use crate::ObjectFlags;
use crate::connect::{Connection, connect};
use crate::problem::{Problem, Reason, Remedy};

#[derive(Default)]
pub struct Observed {
    pub flags: Arc<ObjectFlags>,
    /// The version in which the Object is stored, for owner references.
    pub api_version: String,
    pub usage: Usage,
    /// The referents that exist.
    pub referents: Vec<Referent>,
    /// Resources that may still carry this Object's finalizer and should not.
    pub to_unpin: BTreeSet<Place>,
    pub cycle: Option<Cycle>,
    /// The target cannot go until this Object's referents are freed.
    pub deadlocked: bool,
    pub connection: Connection,
    /// `None` when it was not needed, or a problem came first.
    pub target: Option<Target>,
    /// The first thing that keeps the target from being written.
    pub problem: Option<Problem>,
    /// Whether there are details or outlets, which are read again after a write to the target.
    pub has_details: bool,
    /// Read once the target is in sync.
    pub details: Option<Result<Details, Problem>>,
    pub outlets: Vec<Result<Outlet, Problem>>,
    /// A deletion could not find out again which target a Secret had named.
    pub lost_target: bool,
    /// Looked for only during a deletion.
    pub heirs: Heirs,
    /// Repairs have come so fast that they are being slowed down.
    pub contested: bool,
    pub is_canary: bool,
}

/// What the reads of one pass share.
#[derive(Clone, Copy)]
struct Scene<'a> {
    view: View<'a>,
    home: &'a Reader,
    flags: &'a ObjectFlags,
}

pub async fn observe<O: AnyObject>(
    object: &O,
    phase: Phase,
    home: &Reader,
    flags: &Arc<ObjectFlags>,
) -> Result<Observed, Problem> {
    let view = object.view();
    let scene = Scene { view, home, flags };
    let mut observed = Observed { flags: flags.clone(), contested: home.is_contested(), ..Observed::default() };
    observed.is_canary = home.is_canary() && Canary::if_annotated(view.metadata) == Canary::Serve;
    match (phase, Allowed::by(view.spec)) {
        (Phase::Released, _) => scene.released(&mut observed).await?,
        (_, Err(_)) => {}
        _ if view.is_paused(observed.is_canary) => {}
        (Phase::Deleting, Ok(allowed)) => scene.deleting(object, allowed, &mut observed).await?,
        (Phase::Live, Ok(_)) if view.config().is_err() => {}
        (Phase::Live, Ok(allowed)) => scene.live(allowed, &mut observed).await?,
    }
    Ok(observed)
}

impl Scene<'_> {
    async fn live(self, allowed: Allowed, observed: &mut Observed) -> Result<(), Problem> {
        let stored_as = self.home.resolve(&self.view.type_()).await?;
        observed.api_version = stored_as.map(|served| served.resource.api_version.clone()).unwrap_or_default();
        observed.usage = self.usage().await?;
        observed.cycle = self.cycle().await?;
        let mut draft = self.resolve_references(observed).await;
        let unresolved = draft.unresolved.take();

        let target = async {
            observed.connection = self.connect().await?;
            self.target(draft, allowed, &observed.connection).await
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
            observed.details = Some(self.details(&observed.connection).await);
        }
        observed.outlets = self.outlets().await;
        observed.has_details = !(self.view.spec.connection_details.is_empty() && observed.outlets.is_empty());
        Ok(())
    }

    async fn deleting<O: AnyObject>(
        self,
        object: &O,
        allowed: Allowed,
        observed: &mut Observed,
    ) -> Result<(), Problem> {
        if self.view.finalizers().any(is_pin) {
            observed.cycle = self.cycle().await?;
        }
        if !self.view.is_held() {
            return Ok(());
        }
        self.bookkeeping(observed).await?;
        observed.outlets.extend(self.published().await.transpose());
        if allowed.delete {
            observed.problem = self.doomed_target(observed).await.err();
        }
        if observed.problem.is_none() {
            match self.heirs(object, observed).await {
                Ok(heirs) => observed.heirs = heirs,
                Err(problem) => observed.problem = Some(problem.blaming(Reason::Delete)),
            }
        }
        if let Some(target) = &observed.target {
            observed.problem = observed.problem.take().map(|problem| target.unnamed_in(problem));
        }
        if observed.heirs.of_owned_secret.is_some() {
            observed.outlets.extend(self.owned_secret().await.transpose());
        }
        Ok(())
    }

    async fn released(self, observed: &mut Observed) -> Result<(), Problem> {
        observed.outlets.extend(self.owned_secret().await.transpose());
        self.bookkeeping(observed).await
    }

    async fn bookkeeping(self, observed: &mut Observed) -> Result<(), Problem> {
        let listed = self.view.links().map(|link| link.place).filter(|place| place.key() != self.view.place().key());
        observed.to_unpin = listed.collect();
        // A list past the bound gave no finalizers, and would take more steps than a pass has.
        if observed.to_unpin.len() > MOST_SOURCES {
            observed.to_unpin.clear();
        }
        observed.to_unpin.extend(self.view.memo().referents);
        observed.usage = self.usage().await?;
        Ok(())
    }

    async fn doomed_target(self, observed: &mut Observed) -> Result<(), Problem> {
        let place = match self.view.memo().target_digest {
            Some(noted) if has_patched_identity(self.view) => {
                let place = self.target_with_digest(&noted).await?;
                observed.lost_target = place.is_none();
                place
            }
            _ => known_target(self.view).map_err(|fault| Reason::Observe.stuck(fault))?,
        };
        let Some(place) = place else { return Ok(()) };
        observed.connection = self.connect().await?;
        let target = observed.target.insert(self.target_to_delete(place, &observed.connection).await?);
        observed.deadlocked = self.is_deadlocked(target, &observed.to_unpin).await?;
        target.obstacle.take().map_or(Ok(()), Err)
    }

    /// Finds a target that a Secret named: in the status or, where that lacks it, by making the patches again.
    async fn target_with_digest(self, noted: &str) -> Result<Option<Place>, Problem> {
        let recognised = |place: Option<Place>| {
            let place = place?;
            // A manifest may have a namespace although its kind has none.
            let spellings = [Place { namespace: None, ..place.clone() }, place];
            spellings.into_iter().find(|spelling| digest(spelling) == noted)
        };
        if let Some(place) = recognised(self.view.last_seen().and_then(Place::of)) {
            return Ok(Some(place));
        }
        let draft = self.resolve_references(&mut Observed::default()).await;
        match (recognised(named_by(&draft.manifest, self.view).ok()), draft.unresolved) {
            (None, Some(problem)) if problem.remedy == Remedy::Retry => Err(problem),
            (place, _) => Ok(place),
        }
    }

    async fn connect(self) -> Result<Connection, Problem> {
        let config = self.view.config().map_err(|fault| Reason::Connect.stuck(fault))?;
        let address = config.address();
        let connection = connect(&config, self.home, self.flags).await;
        connection.map_err(|problem| problem.blaming(Reason::Connect).within(&address))?.ok_or_else(|| {
            let references = [&self.view.spec.provider_config_ref, &self.view.spec.provider_ref];
            let optional = references.into_iter().flatten().any(|reference| reference.is_optional());
            let note = if optional { ", and a provider config is never Optional" } else { "" };
            Reason::Connect.waiting(format!("{address} does not exist{note}"))
        })
    }

    /// Credentials from a kubeconfig bring their own limits.
    fn guard(&self, connection: &Connection) -> Guard<'_> {
        let tenant = self.view.tenant.filter(|_| connection.is_own() && !self.flags.trust_namespaced_objects);
        Guard { tenant, home: self.home }
    }
}
