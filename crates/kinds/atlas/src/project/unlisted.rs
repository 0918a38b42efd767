//! Names the access-list entries and database users that others have added to a project. hawser never changes them.

use std::collections::BTreeSet;
use std::fmt::Display;

use hawser_engine::{Address, Notice, Reader};

use super::Project;
use crate::access_list::entry::{self, Source};
use crate::access_list::{self, AccessList, Comparison, HasAccessList};
use crate::api::{AtlasDatabaseUser, AtlasIPAccessList, AtlasProject};
use crate::client::{self, Api};
use crate::ip_access_list;
use crate::lifecycle::{Decoded, Lifecycle, Managed, claims};
use crate::naming::listed;
use crate::sharing::Sharer;
use crate::user::User;

const ENTRIES: &str = "access list entries";
const USERS: &str = "database users";
/// Each user in Atlas costs a subscription to the objects that name it.
const MOST_USERS: usize = 2000;

/// All that Atlas admits. It is read here only if the object has no entries of its own to read it for.
pub async fn admitted(view: &Decoded<'_, Project>, list: &AccessList, api: &Api) -> client::Result<Vec<Source>> {
    if access_list::is_managed(view) {
        return Ok(list.entries.keys().cloned().collect());
    }
    Ok(entry::by_source(&api.access_list().await?).into_keys().collect())
}

/// The note on those `admitted` sources that no object lists or has yet to remove.
pub fn entries(
    view: &Decoded<Project>,
    admitted: Result<Vec<Source>, String>,
    own: &AccessList,
    lists: &[AtlasIPAccessList],
) -> Option<Notice> {
    let admitted = match admitted {
        Ok(admitted) => admitted,
        Err(error) => return Some(unchecked(ENTRIES, error)),
    };
    let of_sharers = own.sharers.iter().flat_map(|sharer| &sharer.object);
    let in_specs = entry::by_source(of_sharers.chain(Project::listed(view.spec)));
    let in_lists: BTreeSet<_> = lists.iter().flat_map(ip_access_list::sources).collect();
    let comparison = Comparison::of(view, own);
    let unlisted = admitted.iter().filter(|source| !in_specs.contains_key(*source) && !comparison.was_listed(source));
    let names: Vec<_> = unlisted.map(Source::to_string).filter(|name| !in_lists.contains(name)).collect();
    note("UnlistedAccessEntries", ENTRIES, &names)
}

/// The note on the users that no AtlasDatabaseUser names. There is none if hawser does not serve that kind.
pub async fn users(
    view: &Decoded<'_, Project>,
    sharers: &[Sharer<AtlasProject>],
    api: &Api,
    reader: &Reader,
) -> Option<Notice> {
    if !reader.is_switched_on::<AtlasDatabaseUser>() {
        return None;
    }
    // Not `claims::project_keys`, which would wake a new project as soon as its own status has the id.
    let mut project_keys = vec![Address::of(view.object).to_string(), claims::project_id(api.project_id())];
    project_keys.extend(sharers.iter().map(|sharer| sharer.address.to_string()));
    match unlisted_users(&project_keys, api, reader).await {
        Ok(names) => note("UnlistedDatabaseUsers", USERS, &names),
        Err(problem) => Some(unchecked(USERS, problem)),
    }
}

/// Looks each of Atlas's users up by its name, so that neither a new user nor an edit wakes the project. An object
/// comes before its user and goes after it, so those that are going are noted before Atlas is read.
async fn unlisted_users(project_keys: &[String], api: &Api, reader: &Reader) -> Result<Vec<String>, String> {
    let mut leaving = BTreeSet::new();
    for key in project_keys {
        let objects = claims::specs::<Lifecycle<User>>(reader, &claims::user_leaves(key)).await;
        leaving.extend(objects.map_err(|error| error.to_string())?.iter().filter_map(|it| User::resource(&it.spec)));
    }
    let in_atlas = BTreeSet::from_iter(api.user_ids().await.map_err(|error| error.to_string())?);
    if in_atlas.len() > MOST_USERS {
        return Err(format!("the project has more than hawser's limit of {MOST_USERS}"));
    }
    let mut unlisted = Vec::new();
    for id in in_atlas {
        let user = id.to_string();
        let mut is_listed = leaving.contains(&user);
        for key in project_keys {
            let claimants = reader.claimants::<Lifecycle<User>>(&claims::user_in(&user, key)).await;
            is_listed |= !claimants.map_err(|error| error.to_string())?.is_empty();
        }
        if !is_listed {
            unlisted.push(format!("{}/{}", id.database, id.name));
        }
    }
    Ok(unlisted)
}

fn note(reason: &str, what: &str, names: &[String]) -> Option<Notice> {
    let message = format!("{what} that no object lists are left alone ({}): {}", names.len(), listed(names));
    (!names.is_empty()).then(|| Notice::normal(reason, message).for_plans())
}

fn unchecked(what: &str, problem: impl Display) -> Notice {
    let message = format!("hawser cannot tell whether others have added {what}: {problem}");
    Notice::normal("UnlistedNotChecked", message).for_plans()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_note_is_one_bounded_line_whatever_the_names() {
        let names = vec![format!("a\n{}", "é".repeat(500)); 25];
        let message = note("Unlisted", USERS, &names).unwrap().message;
        assert!(message.contains("(25): \"a\\né") && message.ends_with("é\"... and 15 more"), "{message}");
        assert!(message.len() < 1200 && !message.contains('\n'), "{message}");
        assert_eq!(note("Unlisted", USERS, &[]), None);
    }
}
