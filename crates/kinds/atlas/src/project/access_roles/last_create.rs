//! The note of the last create of a role.
//!
//! Atlas makes a new role for every request, and its list can be behind. After a lost reply or a crash, only this note
//! tells that a role may be on its way.

use std::collections::BTreeSet;

use hawser_engine::Step;
use serde::{Deserialize, Serialize};

use super::CONDITION;
use crate::client::access_roles::Role;
use crate::lifecycle::Decoded;
use crate::parts::protection::may_be_unseen;
use crate::project::Project;

const NOTE: &str = "create";

#[derive(PartialEq, Serialize, Deserialize)]
struct LastCreate {
    at: String,
    /// The ids of the roles that Atlas had before it.
    earlier: BTreeSet<String>,
}

/// Whether a create was sent just now, and `roles` has none that it could have made.
pub fn is_unlisted(view: &Decoded<Project>, roles: &[Role]) -> bool {
    view.note::<Option<LastCreate>>(CONDITION, NOTE).is_some_and(|last| {
        may_be_unseen(&last.at, view.now) && roles.iter().all(|role| last.earlier.contains(&role.role_id))
    })
}

/// The step that goes before a create, unless that create is noted.
pub fn record<A>(view: &Decoded<Project>, roles: &[Role]) -> Option<Step<A>> {
    if is_unlisted(view, roles) {
        return None;
    }
    let last = LastCreate { at: view.now.to_string(), earlier: roles.iter().map(|it| it.role_id.clone()).collect() };
    let step = view.record_note(CONDITION, NOTE, &Some(last), "a cloud provider role must not be made twice");
    step.map(Step::preparing_next_write)
}

pub fn forget<A>(view: &Decoded<Project>) -> Option<Step<A>> {
    view.record_note(CONDITION, NOTE, &None::<LastCreate>, "no cloud provider role is being made")
}
