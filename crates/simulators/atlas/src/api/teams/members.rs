//! The calls on users and on a team's members, in both versions. The older one knows nothing of pending users.

use serde::Deserialize;
use serde_json::Value;

use super::{Directory, Team, User};
use crate::{
    call::{Call, Reply},
    error::{Refusal, Result},
};

/// The version that shows pending users, and has `:addUser` and `:removeUser`.
pub const NEWER_USER_CALLS: &str = "2025-02-19";

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Member {
    id: String,
}

impl Directory {
    /// Adds a user, or changes whether a known one is pending. Returns their id.
    pub fn seed_user(&mut self, org_id: &str, username: &str, is_pending: bool) -> String {
        if let Some(user) = self.users.iter_mut().find(|user| user.username.eq_ignore_ascii_case(username)) {
            user.is_pending = is_pending;
            return user.id.clone();
        }
        let user = User::new(org_id, username, is_pending);
        let id = user.id.clone();
        self.users.push(user);
        id
    }

    /// The usernames of a team's members, sorted.
    pub fn members_of(&self, team_name: &str) -> Option<Vec<String>> {
        let team = self.teams.iter().find(|team| team.name == team_name)?;
        let members = self.users.iter().filter(|user| team.members.contains(&user.id));
        let mut usernames: Vec<_> = members.map(|user| user.username.clone()).collect();
        usernames.sort();
        Some(usernames)
    }

    pub fn get_user_by_name(&self, name: &str) -> Result<Reply> {
        let user = self.user_named(name).ok().filter(|user| !user.is_pending);
        let absent = || Refusal::new(404, "USERNAME_NOT_FOUND", format!("No user is named {name}.")).about(&[name]);
        Reply::ok(self.older_view(user.ok_or_else(absent)?))
    }

    /// The users of the organization, or of one team, that fit the query.
    pub(super) fn list_users(&self, call: &Call, team: Option<&Team>) -> Result<Reply> {
        let fits = |parameter: &str, value: &str| {
            call.request.parameter(parameter).is_none_or(|wanted| wanted.eq_ignore_ascii_case(value))
        };
        let users = self.users.iter().filter(|user| team.is_none_or(|team| team.members.contains(&user.id)));
        if call.request.version.as_deref().is_some_and(|asked| asked < NEWER_USER_CALLS) {
            let active = users.filter(|user| !user.is_pending);
            return call.page(Vec::from_iter(active.map(|user| self.older_view(user))).into_iter());
        }
        let users = users.filter(|user| {
            fits("username", &user.username) && fits("userId", &user.id) && fits("orgMembershipStatus", user.status())
        });
        call.page(Vec::from_iter(users.map(|user| self.view(user))).into_iter())
    }

    /// `id_and_verb` is the last segment of the path: `{teamId}:addUser` or `{teamId}:removeUser`.
    pub(super) fn change_member(&mut self, call: &Call, id_and_verb: &str) -> Result<Reply> {
        let Member { id: user } = call.body()?;
        match id_and_verb.split_once(':') {
            Some((team, "addUser")) => {
                let position = self.position(team)?;
                self.user(&user)?;
                self.teams[position].members.insert(user.clone());
            }
            Some((team, "removeUser")) => self.remove_member(team, &user)?,
            _ => return Err(Refusal::no_resource(&call.request.path)),
        }
        Reply::ok(self.view(self.user(&user)?))
    }

    pub(super) fn add_members(&mut self, call: &Call, team: &str) -> Result<Reply> {
        let position = self.position(team)?;
        let members: Vec<Member> = call.body()?;
        for Member { id } in &members {
            if self.user(id)?.is_pending {
                return Err(Refusal::new(404, "CANNOT_ADD_PENDING_USER", format!("User {id} is only invited.")));
            }
            if self.teams[position].members.contains(id) {
                return Err(Refusal::new(409, "USER_ALREADY_IN_TEAM", format!("User {id} is in team {team} already.")));
            }
        }
        self.teams[position].members.extend(members.into_iter().map(|member| member.id));
        self.list_users(call, Some(&self.teams[position]))
    }

    pub(super) fn remove_member(&mut self, team: &str, user: &str) -> Result<()> {
        let position = self.position(team)?;
        self.user(user)?;
        let absent = || Refusal::new(404, "USER_NOT_IN_TEAM", format!("User {user} is not in team {team}."));
        self.teams[position].members.remove(user).then_some(()).ok_or_else(absent)
    }

    pub(super) fn user_named(&self, name: &str) -> Result<&User> {
        self.users.iter().find(|user| user.username.eq_ignore_ascii_case(name)).ok_or_else(|| outsider(name))
    }

    fn user(&self, id: &str) -> Result<&User> {
        self.users.iter().find(|user| user.id == id).ok_or_else(|| outsider(id))
    }

    fn view(&self, user: &User) -> Value {
        user.view(&self.team_ids(user))
    }

    fn older_view(&self, user: &User) -> Value {
        user.older_view(&self.team_ids(user))
    }

    fn team_ids(&self, user: &User) -> Vec<&str> {
        self.teams.iter().filter(|team| team.members.contains(&user.id)).map(|team| team.id.as_str()).collect()
    }
}

fn outsider(user: &str) -> Refusal {
    Refusal::new(404, "USER_NOT_IN_ORG", format!("User {user} is not in the organization.")).about(&[user])
}
