//! The teams and people of the credentials' organization, and the teams' roles in a project.

use std::collections::BTreeSet;

use reqwest::Method;

use super::call::FIRST_VERSION;
use super::{Api, Call, Result, unless_there};
use crate::api::documents;

/// The version that shows people who have yet to accept their invitation.
const PEOPLE_VERSION: &str = "2025-02-19";
const TEAMS: &str = "orgs/{}/teams";
const ASSIGNMENTS: &str = "groups/{project}/teams";
const ASSIGNMENT: &str = "groups/{project}/teams/{}";

documents! {
    pub struct Team {
        pub id: String,
        pub name: String,
    }

    pub struct NewTeam {
        pub name: String,
        pub usernames: Vec<String>,
    }

    pub struct Person {
        pub id: String,
        pub username: String,
    }

    pub struct Assignment {
        pub team_id: String,
        pub role_names: BTreeSet<String>,
    }

    struct TeamName {
        name: String,
    }

    struct PersonId {
        id: String,
    }
}

impl Api {
    fn organization_id(&self) -> &str {
        &self.login.credentials.organization
    }

    pub async fn teams(&self) -> Result<Vec<Team>> {
        self.fetch_all(Call::new("listTeams", Method::GET, FIRST_VERSION, TEAMS, &[self.organization_id()])).await
    }

    /// `None` when the team turns out to be there already.
    pub async fn create_team(&self, team: &NewTeam) -> Result<Option<Team>> {
        let call = Call::new("createTeam", Method::POST, FIRST_VERSION, TEAMS, &[self.organization_id()]).body(team);
        let namesake = async { self.teams().await.map(|all| all.into_iter().find(|it| it.name == team.name)) };
        unless_there(self.fetch(call).await, namesake).await
    }

    pub async fn rename_team(&self, team: &Team) -> Result<Team> {
        let names = [self.organization_id(), &team.id];
        let call = Call::new("renameTeam", Method::PATCH, FIRST_VERSION, "orgs/{}/teams/{}", &names);
        self.fetch(call.body(TeamName { name: team.name.clone() })).await
    }

    pub async fn team_members(&self, team_id: &str) -> Result<Vec<Person>> {
        let names = [self.organization_id(), team_id];
        self.fetch_all(Call::new("listTeamUsers", Method::GET, PEOPLE_VERSION, "orgs/{}/teams/{}/users", &names)).await
    }

    /// `None` for somebody who is neither in the organization nor invited to it.
    pub async fn person(&self, username: &str) -> Result<Option<Person>> {
        let call = Call::new("listOrgUsers", Method::GET, PEOPLE_VERSION, "orgs/{}/users", &[self.organization_id()]);
        let found: Vec<Person> = self.fetch_all(call.query("username", username)).await?;
        Ok(found.into_iter().find(|person| person.username.eq_ignore_ascii_case(username)))
    }

    pub async fn add_team_member(&self, team_id: &str, person_id: &str) -> Result<()> {
        let names = [self.organization_id(), team_id];
        let call = Call::new("addTeamUser", Method::POST, PEOPLE_VERSION, "orgs/{}/teams/{}:addUser", &names);
        self.send(call.body(PersonId { id: person_id.to_owned() })).await
    }

    pub async fn remove_team_member(&self, team_id: &str, person_id: &str) -> Result<()> {
        let names = [self.organization_id(), team_id];
        let call = Call::new("removeTeamUser", Method::POST, PEOPLE_VERSION, "orgs/{}/teams/{}:removeUser", &names);
        self.send(call.body(PersonId { id: person_id.to_owned() })).await
    }

    pub async fn team_assignments(&self) -> Result<Vec<Assignment>> {
        self.fetch_all(Call::new("listProjectTeams", Method::GET, FIRST_VERSION, ASSIGNMENTS, &[])).await
    }

    pub async fn assign_team(&self, assignment: &Assignment) -> Result<()> {
        self.send(Call::new("addProjectTeams", Method::POST, FIRST_VERSION, ASSIGNMENTS, &[]).body([assignment])).await
    }

    pub async fn update_team_roles(&self, assignment: &Assignment) -> Result<()> {
        let call = Call::new("updateProjectTeam", Method::PATCH, FIRST_VERSION, ASSIGNMENT, &[&assignment.team_id]);
        self.send(call.body(assignment)).await
    }

    pub async fn unassign_team(&self, team_id: &str) -> Result<()> {
        self.send(Call::new("removeProjectTeam", Method::DELETE, FIRST_VERSION, ASSIGNMENT, &[team_id])).await
    }
}
