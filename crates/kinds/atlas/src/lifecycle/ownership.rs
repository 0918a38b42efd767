//! Tells the engine what an object stands for in Atlas, and asks it who else does.
//!
//! A stake can name a project only as its object does: by an AtlasProject or by id. So a look-up tries every name
//! that leads to the project.

use hawser_engine::{Address, ClusterError, Ownership, Reader, Stake};

use super::claims::{self, Projects};
use super::{Because, Decoded, Lifecycle, Managed, Problem, Reason};
use crate::client::Api;

/// Why a deletion may not destroy what is in Atlas.
#[derive(Clone, Debug, PartialEq)]
pub enum Successor {
    /// This object names the resource too.
    Heir(Address),
    /// This AtlasProject has the project's name and no id yet. If it turns out to be the same project, there is an heir.
    Unresolved(Address),
}

/// An object in a project holds what any of its applied or tried specs named.
pub fn stakes<M: Managed>(view: &Decoded<M>) -> Vec<Stake> {
    let named = |spec| Some(within(&M::resource(spec)?, &M::project_refs(spec, view.namespace()).project_key()?));
    let earlier = view.history.all().chain(&view.former).filter_map(named).map(|resource| Stake::new(resource, true));
    // `kubectl replace` drops the annotations and keeps the status.
    let is_held = view.is_new() && M::has_resource(&view.status());
    let mut stakes: Vec<_> = earlier.chain(named(view.spec).map(|resource| Stake::new(resource, is_held))).collect();
    stakes.sort_by(|one, other| (&one.resource, !one.is_held).cmp(&(&other.resource, !other.is_held)));
    stakes.dedup_by(|later, first| later.resource == first.resource);
    stakes
}

/// Which other objects of the kind stand for `resource`, as [`Managed::resource`] spells it, in that project.
pub async fn of<M: Managed>(
    view: &Decoded<'_, M>,
    resource: &str,
    project_id: &str,
    reader: &Reader,
) -> Result<Ownership, ClusterError> {
    let mut projects = claims::project_keys(reader, project_id).await?;
    projects.extend(view.project_refs().project_key());
    let spellings: Vec<_> = projects.iter().map(|project| within(resource, project)).collect();
    reader.ownership::<Lifecycle<M>>(view.object, &spellings).await
}

/// Who is to have what an object in a project leaves behind. Projects with no id are looked up first, so that one
/// which gets its id meanwhile is not missed by both look-ups.
pub async fn successor<M: Managed>(
    view: &Decoded<'_, M>,
    api: &Api,
    reader: &Reader,
) -> Result<Option<Successor>, Problem> {
    let unresolved = unresolved(view, api, reader).await?;
    for resource in resources(view) {
        if let Some(heir) = of(view, &resource, api.project_id(), reader).await?.heirs.into_iter().next() {
            return Ok(Some(Successor::Heir(heir)));
        }
    }
    if M::IS_NEWLY_SERVED {
        for project in claims::specs::<Projects>(reader, &claims::stands_for(api.project_id())).await? {
            if project.metadata.deletion_timestamp.is_none() && M::is_inline_in(view.spec, &project.spec) {
                return Ok(Some(Successor::Heir(Address::of(&project))));
            }
        }
    }
    Ok(unresolved)
}

/// An AtlasProject with no id yet, which may be this project, and in which another object names the resource.
pub async fn unresolved<M: Managed>(
    view: &Decoded<'_, M>,
    api: &Api,
    reader: &Reader,
) -> Result<Option<Successor>, Problem> {
    let project = api.project().await.because(Reason::InternalError)?;
    let namesakes = reader.live_stakeholders::<Projects>(&[project_named(&project.name)]).await?;
    for namesake in namesakes {
        let spellings: Vec<_> =
            resources(view).iter().map(|resource| within(resource, &namesake.to_string())).collect();
        if !reader.live_stakeholders::<Lifecycle<M>>(&spellings).await?.is_empty() {
            return Ok(Some(Successor::Unresolved(namesake)));
        }
    }
    Ok(None)
}

fn resources<M: Managed>(view: &Decoded<M>) -> Vec<String> {
    let earlier: Vec<_> = view.history.all().filter_map(M::resource).collect();
    if earlier.is_empty() { Vec::from_iter(M::resource(view.spec)) } else { earlier }
}

/// How a stake spells a resource in a project.
pub fn within(resource: &str, project_key: &str) -> String {
    format!("{resource} of {project_key}")
}

/// The stake of an AtlasProject that has no id yet.
pub fn project_named(name: &str) -> String {
    format!("Atlas project named {name}")
}
