//! AtlasIPAccessList: entries of a project's access list, as an object of their own.

#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, BTreeSet};

use hawser_engine::{Address, Advice, ClusterError, Condition, Reader, Step};
use jiff::Timestamp;
use kube::Resource;

use crate::access_list::activation::Activation;
use crate::access_list::entry::{self, Entries, Source};
use crate::access_list::{AccessList, Action, CONDITION, Comparison, HasAccessList, Sharers};
use crate::api::{AccessEntry, AccessEntryStatus, AccessListSpec, AccessListStatus, AtlasIPAccessList, AtlasProject};
use crate::client::Api;
use crate::lifecycle::{
    CORRECT, Decoded, Lifecycle, Managed, Outcome, ProjectRefs, Reason, awaits_approval, claims, ownership,
};
use crate::sharing::{self, Sharer};

const RESOURCE: &str = "a part of the project's access list";
/// The note that has the [`foreign_expired`] entries.
const FOREIGN: &str = "foreign";

pub struct IpAccessList;

impl Managed for IpAccessList {
    type Object = AtlasIPAccessList;
    type Spec = AccessListSpec;
    type Status = AccessListStatus;
    type State = AccessList;

    const REASONS: &'static [Reason] = &[Self::PENDING, Self::FAILED, Self::NOT_READ, Self::NOT_REMOVED];
    const IS_SHARED: bool = true;
    const IS_NEWLY_SERVED: bool = true;

    fn project_refs(spec: &AccessListSpec, namespace: &str) -> ProjectRefs {
        ProjectRefs::in_project(&spec.project_ref, &spec.external_project_ref, &spec.connection_secret, namespace)
    }

    fn resource(_: &AccessListSpec) -> Option<String> {
        Some(RESOURCE.to_owned())
    }

    fn has_resource(status: &AccessListStatus) -> bool {
        !status.entries.is_empty()
    }

    /// Atlas is asked only up to the first entry that is not active, so the others then keep the state that they had.
    fn status(view: &Decoded<Self>, list: &AccessList, outcome: &Outcome) -> AccessListStatus {
        let before = own_status(view);
        let entry = |source: Source| {
            let status = match &list.activation {
                Activation::Complete => "ACTIVE",
                Activation::Pending(pending) if *pending == source => "PENDING",
                Activation::Failed(failed) if *failed == source => "FAILED",
                _ => before.get(&source.to_string()).map_or("PENDING", String::as_str),
            };
            AccessEntryStatus { entry: source.to_string(), status: status.to_owned() }
        };
        let comparison = Comparison::of(view, list);
        let mut sources = comparison.held();
        if awaits_approval(outcome) {
            sources.retain(|source| before.contains_key(&source.to_string()) || comparison.was_listed(source));
        }
        let entries = sources.into_iter().map(entry).collect();
        AccessListStatus { entries, project: view.project_refs().project_key(), ..AccessListStatus::default() }
    }

    fn contents(spec: &AccessListSpec, now: Timestamp) -> String {
        let sources: Vec<_> = entry::wanted(&spec.entries, now).keys().map(Source::to_string).collect();
        format!("the access of {}", sources.join(", "))
    }

    /// By this a project tells an entry that has yet to be removed from one that others have added.
    fn claims(list: &AtlasIPAccessList, refs: &ProjectRefs) -> Vec<String> {
        let project = refs.project_key().filter(|_| !leaving_sources(list).is_empty());
        project.iter().map(|key| claims::entry_leaves(key)).collect()
    }

    /// Finds the project's other lists, and the lists in its AtlasProjects, which give way to this one.
    async fn read_kubernetes(
        view: &Decoded<'_, Self>,
        list: &mut AccessList,
        api: &Api,
        reader: &Reader,
    ) -> Result<(), ClusterError> {
        let ownership = ownership::of(view, RESOURCE, api.project_id(), reader).await?;
        let mut lists = sharing::read(view, ownership, reader).await?;
        lists.retain(|other| is_live(&other.object));
        list.sharers = lists.iter().map(|other| other.narrowed(|it| it.spec.entries.clone())).collect();

        let key = claims::stands_for(api.project_id());
        let projects: Vec<AtlasProject> = claims::specs::<claims::Projects>(reader, &key).await?;
        for project in projects.into_iter().filter(is_live) {
            let address = Address::of(&project);
            let object = project.spec.project_ip_access_list.unwrap_or_default();
            list.sharers.push(Sharer { address, object, has_precedence: false });
        }
        Ok(())
    }
}

impl HasAccessList for IpAccessList {
    const FIELD: &'static str = "spec.entries";
    const PENDING: Reason = reason("IPAccessListPending", Advice::Wait);
    const FAILED: Reason = reason("IPAccessListFailedToCreate", CORRECT);
    const NOT_READ: Reason = reason("IPAccessListFailedToGetState", CORRECT);
    const NOT_REMOVED: Reason = reason("IPAccessListFailedToDelete", CORRECT);

    fn entries(spec: &AccessListSpec) -> Option<&[AccessEntry]> {
        Some(&spec.entries)
    }

    fn conditions(status: AccessListStatus) -> Vec<Condition> {
        status.conditions
    }

    fn keep_newly_expired(view: &Decoded<Self>, expired: &mut Entries) {
        let (held, foreign) = (own_status(view), foreign_expired(view));
        expired.retain(|source, _| held.contains_key(&source.to_string()) && !foreign.contains(&source.to_string()));
    }

    fn record_expired(view: &Decoded<Self>) -> Option<Step<Action>> {
        view.record_note(CONDITION, FOREIGN, &foreign_expired(view), "the status may be about another project")
    }

    /// The Go operator records no applied spec for this kind, so the status stands in until hawser has.
    fn noted_sources(view: &Decoded<Self>) -> BTreeSet<String> {
        if view.history.applied.is_some() {
            return BTreeSet::new();
        }
        own_status(view).into_keys().collect()
    }
}

/// The state of each entry in the status, unless the status may be about another project than the spec names.
///
/// The Go operator's CRD has no place for the project. The status then counts only if nothing suggests a move.
fn own_status(view: &Decoded<IpAccessList>) -> BTreeMap<String, String> {
    let status = view.status();
    let is_of_this_project = match status.project {
        Some(project) => Some(project) == view.project_refs().project_key(),
        None => view.former.is_empty() && (view.history.applied.is_some() || view.has_inherited_resource()),
    };
    status.entries.into_iter().filter(|_| is_of_this_project).map(|it| (it.entry, it.status)).collect()
}

/// The expired entries that a status has which may be about another project.
///
/// A status without a project counts as soon as the spec has been applied, which can be before it is rewritten. So
/// these entries are noted until it is.
fn foreign_expired(view: &Decoded<IpAccessList>) -> BTreeSet<String> {
    let (status, own) = (view.status(), own_status(view));
    if status.project.is_some() {
        return BTreeSet::new();
    }
    let noted: BTreeSet<String> = view.note(CONDITION, FOREIGN);
    let unexpired = entry::wanted(&view.spec.entries, view.now).keys().map(Source::to_string).collect();
    let expired = &listed_sources(view.object) - &unexpired;
    let is_foreign = |source: &String| !own.contains_key(source) || noted.contains(source);
    status.entries.into_iter().map(|it| it.entry).filter(|it| expired.contains(it) && is_foreign(it)).collect()
}

/// A project's AtlasIPAccessLists, with those that are being deleted.
///
/// Only one that has an entry to remove is read with its status, because each write to such a list wakes the project.
pub async fn of_project(
    project: &AtlasProject,
    id: &str,
    reader: &Reader,
) -> Result<Vec<AtlasIPAccessList>, ClusterError> {
    let mut keys = BTreeSet::from_iter(claims::project_keys(reader, id).await?);
    keys.insert(Address::of(project).to_string());
    let mut lists: Vec<AtlasIPAccessList> = Vec::new();
    for key in &keys {
        lists.extend(claims::specs::<Lifecycle<IpAccessList>>(reader, key).await?);
        for whole in claims::objects::<Lifecycle<IpAccessList>>(reader, &claims::entry_leaves(key)).await? {
            lists.retain(|list| Address::of(list) != Address::of(&whole));
            lists.push(whole);
        }
    }
    Ok(lists)
}

/// What these lists mean for the list in an AtlasProject, which gives way to them.
pub fn as_sharers(lists: &[AtlasIPAccessList]) -> Sharers {
    let sharer = |list: &AtlasIPAccessList| Sharer {
        address: Address::of(list),
        object: list.spec.entries.clone(),
        has_precedence: true,
    };
    lists.iter().filter(|list| is_live(*list)).map(sharer).collect()
}

/// The sources that a list names, or has yet to remove.
pub fn sources(list: &AtlasIPAccessList) -> Vec<String> {
    listed_sources(list).into_iter().chain(leaving_sources(list)).collect()
}

fn listed_sources(list: &AtlasIPAccessList) -> BTreeSet<String> {
    entry::by_source(&list.spec.entries).keys().map(Source::to_string).collect()
}

fn leaving_sources(list: &AtlasIPAccessList) -> Vec<String> {
    let listed = listed_sources(list);
    let in_status = list.status.iter().flat_map(|status| &status.entries).map(|it| it.entry.clone());
    in_status.filter(|source| !listed.contains(source)).collect()
}

fn is_live(object: &impl Resource) -> bool {
    object.meta().deletion_timestamp.is_none()
}

const fn reason(name: &'static str, advice: Advice) -> Reason {
    Reason::Declared { name, condition: CONDITION, advice }
}
