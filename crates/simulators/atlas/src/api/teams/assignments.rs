//! The roles that teams have in a project.

use serde::Deserialize;
use serde_json::json;

use super::Directory;
use crate::{
    api::common::distinct,
    call::{Call, Reply},
    error::{Refusal, Result, check},
};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct Assignment {
    /// Ignored where the path names the team.
    team_id: Option<String>,
    role_names: Vec<String>,
}

impl Assignment {
    fn check(&self) -> Result<()> {
        check(!self.role_names.is_empty(), "roleNames", "a team needs at least one")?;
        check(distinct(&self.role_names), "roleNames", "a role is repeated")?;
        check(self.role_names.iter().all(|role| role.starts_with("GROUP_")), "roleNames", "one is no project role")
    }
}

impl Directory {
    /// Answers a call on `path` below `groups/{project}/teams`.
    pub fn serve_assignments(&mut self, call: &Call, project: &str, path: &[&str]) -> Result<Reply> {
        match (call.request.method.as_str(), path) {
            ("GET", []) => {}
            ("POST", []) => self.assign(call.body()?, project)?,
            ("PATCH", [team]) => {
                let position = self.assigned_position(project, team)?;
                let assignment: Assignment = call.body()?;
                assignment.check()?;
                self.teams[position].roles.insert(project.into(), assignment.role_names);
            }
            ("DELETE", [team]) => {
                let position = self.assigned_position(project, team)?;
                self.teams[position].roles.remove(project);
                return Reply::empty(204);
            }
            _ => return Err(Refusal::no_resource(&call.request.path)),
        }
        let assigned = self
            .teams
            .iter()
            .filter_map(|team| Some(json!({"teamId": team.id, "roleNames": team.roles.get(project)?})));
        call.page(Vec::from_iter(assigned).into_iter())
    }

    /// The name of each team in the project, and its roles there.
    pub fn assignments(&self, project: &str) -> impl Iterator<Item = (&str, &[String])> {
        self.teams.iter().filter_map(move |team| Some((team.name.as_str(), team.roles.get(project)?.as_slice())))
    }

    pub fn forget_project(&mut self, project: &str) {
        for team in &mut self.teams {
            team.roles.remove(project);
        }
    }

    /// Makes all of the assignments, or none.
    fn assign(&mut self, assignments: Vec<Assignment>, project: &str) -> Result<()> {
        let mut teams = self.teams.clone();
        for assignment in assignments {
            assignment.check()?;
            let id = assignment.team_id.ok_or_else(|| Refusal::missing("teamId"))?;
            if teams[self.position(&id)?].roles.insert(project.into(), assignment.role_names).is_some() {
                return Err(Refusal::new(409, "TEAM_EXISTS_IN_GROUP", format!("The group has team {id} already.")));
            }
        }
        self.teams = teams;
        Ok(())
    }

    fn assigned_position(&self, project: &str, team: &str) -> Result<usize> {
        let position = self.position(team)?;
        let absent = || Refusal::new(404, "TEAM_NOT_IN_GROUP", format!("The group does not have team {team}."));
        self.teams[position].roles.contains_key(project).then_some(position).ok_or_else(absent)
    }
}
