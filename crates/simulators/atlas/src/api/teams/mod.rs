//! The organization's users and teams, and the teams' roles in projects.

mod assignments;
mod members;
mod user;

use std::collections::{BTreeMap, BTreeSet};

use serde::Deserialize;
use serde_json::{Value, json};

pub use self::members::NEWER_USER_CALLS;
use self::user::User;
use crate::{
    call::{Call, Reply, merged},
    error::{Refusal, Result, check, require},
    ids,
};

#[derive(Clone, Default)]
pub struct Directory {
    users: Vec<User>,
    teams: Vec<Team>,
}

#[derive(Clone)]
struct Team {
    id: String,
    name: String,
    /// The ids of its users.
    members: BTreeSet<String>,
    /// Its roles, by the id of the project in which it has them.
    roles: BTreeMap<String, Vec<String>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct NewTeam {
    name: String,
    usernames: Vec<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct NewName {
    name: String,
}

impl Team {
    fn view(&self) -> Value {
        json!({"id": self.id, "name": self.name})
    }
}

impl Directory {
    /// Answers a call on `path` below `orgs/{id}`.
    pub fn serve(&mut self, call: &Call, path: &[&str]) -> Result<Reply> {
        match (call.request.method.as_str(), path) {
            ("GET", ["users"]) => self.list_users(call, None),
            ("GET", ["teams"]) => call.page(self.teams.iter().map(Team::view)),
            ("POST", ["teams"]) => self.create_team(call),
            ("GET", ["teams", "byName", name]) => self.get_team_by_name(name),
            ("GET", ["teams", id]) => Reply::ok(self.teams[self.position(id)?].view()),
            ("PATCH", ["teams", id]) => self.rename_team(call, id),
            ("DELETE", ["teams", id]) => self.delete_team(id),
            ("GET", ["teams", id, "users"]) => self.list_users(call, Some(&self.teams[self.position(id)?])),
            ("POST", ["teams", id, "users"]) => self.add_members(call, id),
            ("DELETE", ["teams", id, "users", user]) => self.remove_member(id, user).and(Reply::empty(204)),
            ("POST", ["teams", id_and_verb]) => self.change_member(call, id_and_verb),
            _ => Err(Refusal::no_resource(&call.request.path)),
        }
    }

    fn create_team(&mut self, call: &Call) -> Result<Reply> {
        let NewTeam { name, usernames } = call.body()?;
        self.check_new_name(&name)?;
        require(!usernames.is_empty(), "CANNOT_CREATE_EMPTY_TEAM", "A new team needs at least one user.")?;
        let members = usernames.iter().map(|name| Ok(self.user_named(name)?.id.clone())).collect::<Result<_>>()?;
        let team = Team { id: ids::object_id(), name, members, roles: BTreeMap::new() };
        let view = merged(team.view(), json!({"usernames": usernames}));
        self.teams.push(team);
        Reply::created(view)
    }

    fn get_team_by_name(&self, name: &str) -> Result<Reply> {
        let absent = || Refusal::new(404, "TEAM_NAME_NOT_FOUND", format!("No team is named {name}.")).about(&[name]);
        Reply::ok(self.teams.iter().find(|team| team.name == name).ok_or_else(absent)?.view())
    }

    fn rename_team(&mut self, call: &Call, id: &str) -> Result<Reply> {
        let position = self.position(id)?;
        let NewName { name } = call.body()?;
        if name != self.teams[position].name {
            self.check_new_name(&name)?;
        }
        self.teams[position].name = name;
        Reply::ok(self.teams[position].view())
    }

    fn delete_team(&mut self, id: &str) -> Result<Reply> {
        let position = self.position(id)?;
        if !self.teams[position].roles.is_empty() {
            return Err(Refusal::new(404, "CANNOT_DELETE_TEAM_ASSIGNED_TO_PROJECT", "A project still has the team."));
        }
        self.teams.remove(position);
        Reply::empty(204)
    }

    fn check_new_name(&self, name: &str) -> Result<()> {
        check(!name.is_empty(), "name", "it is empty")?;
        if self.teams.iter().any(|team| team.name == name) {
            return Err(Refusal::new(409, "TEAM_NAME_NOT_AVAILABLE", format!("A team is named {name} already.")));
        }
        Ok(())
    }

    fn position(&self, id: &str) -> Result<usize> {
        let absent = || Refusal::new(404, "TEAM_NOT_FOUND", format!("No team with ID {id} exists.")).about(&[id]);
        self.teams.iter().position(|team| team.id == id).ok_or_else(absent)
    }
}
