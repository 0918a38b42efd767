//! The teams that have roles in a project: an AtlasTeam for each, and the project's `teams`.

use std::collections::BTreeMap;

use super::Import;
use crate::api::{AtlasTeam, Lenient, Reference, TEAM_ROLES, TeamAssignment, TeamSpec};
use crate::client::{self, Api};
use crate::naming::listed;

pub async fn add(import: &mut Import, api: &Api) -> client::Result<()> {
    let mut assignments = api.team_assignments().await?;
    if assignments.is_empty() {
        return Ok(());
    }
    let names: BTreeMap<_, _> = api.teams().await?.into_iter().map(|team| (team.id, team.name)).collect();
    assignments.sort_by_key(|it| names.get(&it.team_id));
    let mut teams = Vec::new();
    for assignment in assignments {
        let Some(name) = names.get(&assignment.team_id) else {
            import.cannot_express(format!(
                "the team with the id {} is hidden from these credentials",
                assignment.team_id
            ));
            continue;
        };
        let (roles, others): (Vec<_>, Vec<_>) =
            assignment.role_names.into_iter().partition(|role| TEAM_ROLES.contains(&role.as_str()));
        if !others.is_empty() {
            import.cannot_express(format!(
                "the team {name:?} has {}, which an AtlasProject cannot give",
                listed(&others)
            ));
        }
        if !roles.is_empty() {
            let members = api.team_members(&assignment.team_id).await?;
            let mut usernames: Vec<_> = members.into_iter().map(|person| person.username).collect();
            usernames.sort();
            let object = import.add::<AtlasTeam>(name, &TeamSpec { name: name.clone(), usernames });
            teams.push(TeamAssignment { team_ref: Reference { name: object, namespace: None }, roles });
        }
    }
    import.project.teams = (!teams.is_empty()).then(|| Lenient::new(&teams));
    Ok(())
}
