//! Tells the engine what an object stands for in Atlas, and asks it who else does.
//!
//! A stake can name a project only as its object does: by an AtlasProject or by id. So a look-up tries every name
//! that leads to the project.

use hawser_engine::{ClusterError, Ownership, Reader, Stake};

use super::{Lifecycle, Managed, View, claims};

/// An object holds what any of its applied or tried specs named.
pub fn stakes<M: Managed>(view: &View<M>) -> Vec<Stake> {
    let named = |spec| Some(within(&M::resource(spec)?, &M::home(spec, view.namespace()).project_key()?));
    let earlier = view.history.all().filter_map(named).map(|resource| Stake::new(resource, true));
    // `kubectl replace` drops the annotations and keeps the status.
    let is_held = view.history.is_empty() && M::has_resource(&view.status());
    let mut stakes: Vec<_> = earlier.chain(named(view.spec).map(|resource| Stake::new(resource, is_held))).collect();
    stakes.sort_by(|one, other| (&one.resource, !one.is_held).cmp(&(&other.resource, !other.is_held)));
    stakes.dedup_by(|later, first| later.resource == first.resource);
    stakes
}

/// Which other objects of the kind stand for `resource`, as [`Managed::resource`] spells it, in that project.
pub async fn of<M: Managed>(
    view: &View<'_, M>,
    resource: &str,
    project_id: &str,
    reader: &Reader,
) -> Result<Ownership, ClusterError> {
    let mut projects = claims::project_keys(reader, project_id).await?;
    projects.extend(view.home().project_key());
    let spellings: Vec<_> = projects.iter().map(|project| within(resource, project)).collect();
    reader.ownership::<Lifecycle<M>>(view.object, &spellings).await
}

fn within(resource: &str, project_key: &str) -> String {
    format!("{resource} of {project_key}")
}
