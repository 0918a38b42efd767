//! A project's roles in Atlas, and the steps on one of them.

use std::collections::BTreeMap;

use hawser_engine::{Applied, Change, Faults, Invalid, Notice, Shown, Step, Verb};

use super::privileges::{self, InWords};
use crate::api::CustomRole;
use crate::client::custom_roles::{DatabaseRole, Privileges};
use crate::client::{self, Api};
use crate::lifecycle::APPROVE;
use crate::naming::listed;

/// By name.
#[derive(Default)]
pub struct Roles(pub BTreeMap<String, Privileges>);

#[derive(Clone, Debug, PartialEq)]
pub enum Action {
    Create(DatabaseRole),
    Update(DatabaseRole),
    Delete(String),
}

impl Action {
    pub fn role_name(&self) -> &str {
        match self {
            Self::Create(role) | Self::Update(role) => &role.role_name,
            Self::Delete(name) => name,
        }
    }
}

impl Roles {
    pub fn of(roles: impl IntoIterator<Item = DatabaseRole>) -> Self {
        Self(roles.into_iter().map(|role| (role.role_name, role.privileges)).collect())
    }

    /// The step that makes Atlas match `role`. A list that it leaves out stays, unless a person has approved its loss.
    pub fn put(&self, role: &CustomRole, is_left_alone_approved: bool) -> Option<Step<Action>> {
        let (present, nothing) = (self.0.get(&role.name), Privileges::default());
        let privileges = privileges::wanted(role, present.filter(|_| !is_left_alone_approved).unwrap_or(&nothing));
        let (before, after) = (InWords::of(present.unwrap_or(&nothing)), InWords::of(&privileges));
        let (mut changes, mut lost) = (Vec::new(), Vec::new());
        for ((field, before), (_, after)) in before.lists().into_iter().zip(after.lists()) {
            if before != after {
                changes.push(Change::new(field, Shown::of(present.map(|_| before)), Shown::of(after)));
                lost.extend(before.difference(after).cloned());
            }
        }
        let body = DatabaseRole { role_name: role.name.clone(), privileges };
        if present.is_none() {
            let step = Step::new(Verb::Create, resource(&role.name), "Atlas has no role of that name");
            return Some(step.changing(changes).by(Action::Create(body)));
        }
        let loss = (!lost.is_empty()).then(|| format!("database users with this role lose {}", listed(&lost)));
        let step = Step::new(Verb::Update, resource(&role.name), "its privileges differ").losing_if(loss);
        (!changes.is_empty()).then(|| step.changing(changes).by(Action::Update(body)))
    }

    /// Names what Atlas has in the lists that `role` leaves out.
    pub fn left_alone(&self, role: &CustomRole) -> Vec<Notice> {
        let Some(present) = self.0.get(&role.name).map(InWords::of) else { return Vec::new() };
        let is_omitted = [role.actions.is_none(), role.inherited_roles.is_none()];
        let mut remarks = Vec::new();
        for ((field, kept), is_omitted) in present.lists().into_iter().zip(is_omitted) {
            if is_omitted && !kept.is_empty() {
                remarks.push(Notice::left_alone(format!(
                    "{field} of {} is left out, and Atlas keeps {}; to remove them, set it to [] or {APPROVE}",
                    resource(&role.name),
                    listed(&Vec::from_iter(kept.iter().cloned()))
                )));
            }
        }
        remarks
    }

    /// Makes one write, and records its reply.
    pub async fn write(&mut self, action: &Action, api: &Api) -> client::Result<Applied> {
        let written = match action {
            Action::Create(role) => api.create_custom_role(role).await?,
            Action::Update(role) => Some(api.update_custom_role(role).await?),
            Action::Delete(name) => {
                api.delete_custom_role(name).await?;
                self.0.remove(name);
                // Atlas takes a deleted role from those that inherit it.
                self.0.values_mut().for_each(|heir| heir.inherited_roles.retain(|it| it.role != *name));
                return Ok(Applied::Recorded);
            }
        };
        let Some(role) = written else { return Ok(Applied::Conflicted) };
        self.0.insert(role.role_name, role.privileges);
        Ok(Applied::Recorded)
    }
}

pub fn resource(name: &str) -> String {
    format!("custom role {name}")
}

pub fn delete(name: &str, why: &str) -> Step<Action> {
    Step::new(Verb::Delete, resource(name), why)
        .losing("the database users and roles that have this role lose its privileges")
        .by(Action::Delete(name.to_owned()))
}

pub fn check(path: &str, role: &CustomRole) -> Option<Invalid> {
    role.name.is_empty().then(|| Invalid::new(format!("{path}.name"), "must not be empty"))
}

pub fn doubts(path: &str, role: &CustomRole) -> Vec<Invalid> {
    let mut doubts = Faults::default();
    let is_empty =
        role.actions.iter().flatten().next().is_none() && role.inherited_roles.iter().flatten().next().is_none();
    doubts.when(is_empty, path, "Atlas takes no role that has neither actions nor inheritedRoles");
    for (index, action) in role.actions.iter().flatten().enumerate() {
        let has_small_letter = action.name.chars().any(char::is_lowercase);
        let problem = "Atlas spells actions in capitals, like FIND or LIST_SESSIONS";
        doubts.when(has_small_letter, format!("{path}.actions[{index}].name"), problem);
    }
    doubts.0
}
