//! Decides how far a pass must look, and looks.

use hawser_engine::{Address, Cause, ClusterError, Invalid, Phase, Reader, has_finalizer, keeps_resources};
use k8s_openapi::api::core::v1::Secret;

use super::access::{Connection, Unconnected, connect};
use super::canary::{self, Role};
use super::claims::{self, Projects};
use super::markers::{self, IN_USE_FINALIZER};
use super::{
    Because, Cleanup, Decoded, Installation, Lifecycle, Managed, Part, Problem, Reason, Successor, notes, ownership,
};
use crate::api::SecretName;

/// Far more than Atlas takes for one resource, and few enough to compare one list with another.
const MOST_LIST_ITEMS: usize = 5000;

pub struct Observed<M: Managed> {
    /// Whether deleting the object deletes its Atlas side.
    pub destroys: bool,
    pub role: Role,
    /// Whether the object is older than the upgrade, and has yet to be marked so.
    pub is_older: bool,
    pub cleanup: Cleanup,
    pub stage: Stage<M>,
}

impl<M: Managed> Observed<M> {
    pub fn state(&self) -> Option<&M::State> {
        if let Stage::Connected(_, state) = &self.stage { Some(state) } else { None }
    }
}

pub enum Stage<M: Managed> {
    Skipped,
    /// The spec is invalid, or names a resource that another object owns.
    Unfit(Cause<Reason>),
    /// The project or the credentials are missing.
    Unconnected(Unconnected),
    Connected(Connection, M::State),
    /// The object is going, and Atlas is not involved.
    Leaving,
    /// The object is going, and what it would delete is another object's too.
    Succeeded(Successor),
    Releasing(Holders),
}

/// Who keeps a credentials Secret from being deleted.
pub struct Holders {
    pub is_held: bool,
    pub by_this: bool,
    pub by_others: bool,
}

pub async fn observe<M: Managed>(
    installation: &Installation,
    view: &Decoded<'_, M>,
    phase: Phase,
    reader: &Reader,
) -> Result<Observed<M>, Problem> {
    let metadata = view.metadata();
    let destroys =
        markers::policy_deletes(metadata, installation.deletion_protection) && M::protection(view.spec).is_none();
    let role = Role::of(metadata, M::CONVENTION.finalizer(), reader);
    let skipped = role.skips(metadata);
    let mut cleanup = Cleanup::default();
    let stage = match (phase, &view.memo.releasing) {
        (Phase::Live, _) if skipped => Stage::Skipped,
        (_, Some(secret)) => Stage::Releasing(holders(view, secret, reader).await?),
        (Phase::Live, None) => match unfit(view) {
            Some(cause) => Stage::Unfit(cause),
            None => live(installation, view, reader).await?,
        },
        (Phase::Deleting, None) if !skipped && canary::is_held(metadata, M::CONVENTION.finalizer()) => {
            cleanup = M::cleanup(view, reader).await?;
            // This is how a held deletion is refused, so it must leave no destructive step.
            if keeps_resources(metadata) {
                cleanup.secrets.clear();
            }
            if destroys { deleting(installation, view, reader).await? } else { Stage::Leaving }
        }
        (Phase::Deleting | Phase::Released, None) => Stage::Leaving,
    };
    let may_write = notes::has_newly_served_part::<M>() && matches!(stage, Stage::Connected(..));
    let is_older = may_write && reader.is_older_than_upgrade::<Lifecycle<M>>(metadata).await?;
    Ok(Observed { destroys, role, is_older, cleanup, stage })
}

pub fn faults<M: Managed>(view: &Decoded<M>) -> Vec<Invalid> {
    if let Some(fault) = Invalid::too_long("spec", view.list_items(), MOST_LIST_ITEMS, "list items") {
        return vec![fault];
    }
    view.project_refs().fault().into_iter().chain(M::State::check(view)).collect()
}

fn unfit<M: Managed>(view: &Decoded<M>) -> Option<Cause<Reason>> {
    let invalid = |problem| Cause::new(Reason::InvalidSpec, problem);
    markers::version_fault(view.metadata()).or_else(|| Invalid::summarize(&faults(view)).map(invalid))
}

async fn live<M: Managed>(
    installation: &Installation,
    view: &Decoded<'_, M>,
    reader: &Reader,
) -> Result<Stage<M>, Problem> {
    let connection = match connect(installation, view, reader).await? {
        Ok(connection) => connection,
        Err(why) => return Ok(Stage::Unconnected(why)),
    };
    // The project may not have seen this object in time to wait for it.
    if connection.project_is_leaving && view.is_new() {
        return Ok(Stage::Unconnected(Unconnected::lacking("the project is being deleted")));
    }
    if !M::IS_SHARED
        && let Some(resource) = M::resource(view.spec)
    {
        let ownership = ownership::of(view, &resource, connection.api.project_id(), reader).await?;
        if let Some(conflict) = ownership.conflict(&resource) {
            return Ok(Stage::Unfit(Cause::new(Reason::Conflict, conflict)));
        }
    }
    let state = M::observe(view, &connection.api, reader, installation).await;
    let state = state.map_err(|failure| connection.blame(failure))?;
    Ok(Stage::Connected(connection, state))
}

async fn deleting<M: Managed>(
    installation: &Installation,
    view: &Decoded<'_, M>,
    reader: &Reader,
) -> Result<Stage<M>, Problem> {
    let connection = match connect(installation, view, reader).await? {
        Ok(connection) => connection,
        // The object was deleted between taking its finalizer and its first write, so it has made nothing.
        Err(_) if view.is_new() && view.memo.credentials.is_some() => return Ok(Stage::Leaving),
        Err(why) => return Ok(Stage::Unconnected(why)),
    };
    let mut state = match M::State::read(view, &connection.api).await {
        Err(error) if error.project_is_gone() => return Ok(Stage::Leaving),
        found => found.because(Reason::InternalError).map_err(|failure| connection.blame(failure))?,
    };
    let would_destroy = !state.plan_deletion(view).steps.is_empty();
    if would_destroy && let Some(successor) = M::successor(view, &mut state, &connection.api, reader).await? {
        return Ok(Stage::Succeeded(successor));
    }
    Ok(Stage::Connected(connection, state))
}

/// Finds the objects that claim a credentials Secret. This object's own claim is looked up before the others', so
/// that of two objects which give up the Secret together, the later one sees that both have.
async fn holders<M: Managed>(
    view: &Decoded<'_, M>,
    secret: &SecretName,
    reader: &Reader,
) -> Result<Holders, ClusterError> {
    let this = Address::of(view.object);
    let key = secret.to_string();
    let by_this = claims::addresses::<Lifecycle<M>>(reader, &key).await?.contains(&this);
    let all = [claims::addresses::<Projects>(reader, &key).await?, claims::members(reader, &key).await?].concat();
    let stored = reader.get::<Secret>(&secret.address()).await?.into_option();
    Ok(Holders {
        is_held: stored.is_some_and(|stored| has_finalizer(&stored.metadata, IN_USE_FINALIZER)),
        by_this,
        by_others: all.iter().any(|holder| *holder != this),
    })
}
