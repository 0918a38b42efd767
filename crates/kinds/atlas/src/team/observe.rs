//! Finds the projects that name a team, and reads the team with the credentials of one of them.

use hawser_engine::{Address, Cause, ClusterError, Describe, Invalid, Phase, Reader, Subject, is_paused};
use jiff::Timestamp;

use super::membership::{self, Membership};
use super::{Teams, team_with_id};
use crate::api::{AtlasProject, AtlasTeam};
use crate::lifecycle::claims::{self, Projects};
use crate::lifecycle::{Connection, Decoded, Installation, Outcome, Problem, Reason, connect, markers};
use crate::project::Project;
use crate::sharing;

pub struct Observed {
    /// The AtlasProjects that name the team and are not being deleted, oldest first.
    pub projects: Vec<AtlasProject>,
    /// Whether the object is older than the upgrade, and has yet to be marked so.
    pub is_older: bool,
    pub stage: Stage,
}

pub enum Stage {
    /// Nothing is to be done in Atlas, and this is where that leaves the object.
    Idle(Outcome),
    /// The project's credentials are missing.
    Unconnected(Cause<Reason>),
    Connected(Connection, Membership),
}

pub async fn observe(
    installation: &Installation,
    subject: &Subject<AtlasTeam>,
    reader: &Reader,
) -> Result<Observed, Problem> {
    let team = &subject.object;
    let mut observed = Observed { projects: Vec::new(), is_older: false, stage: Stage::Idle(Outcome::Paused) };
    if subject.phase == Phase::Released || markers::is_skipped(&team.metadata) {
        return Ok(observed);
    }
    observed.projects = claims::objects::<Projects>(reader, &Address::of(team).to_string()).await?;
    observed.projects.retain(|project| project.metadata.deletion_timestamp.is_none());
    if subject.phase == Phase::Live {
        observed.is_older = reader.is_older_than_upgrade::<Teams>(&team.metadata).await?;
        observed.stage = stage(installation, team, &observed.projects, subject.now, reader).await?;
    }
    Ok(observed)
}

async fn stage(
    installation: &Installation,
    team: &AtlasTeam,
    projects: &[AtlasProject],
    now: Timestamp,
    reader: &Reader,
) -> Result<Stage, Problem> {
    let invalid = Invalid::summarize(&Teams::check(team)).map(|faults| Cause::new(Reason::InvalidSpec, faults));
    if let Some(cause) = markers::version_fault(&team.metadata).or(invalid) {
        return Ok(Stage::Idle(Outcome::Stuck(cause)));
    }
    let Some(project) = lender_of_credentials(team, projects) else {
        return Ok(Stage::Idle(if projects.is_empty() { Outcome::Ready } else { Outcome::Paused }));
    };
    let connection = match connect(installation, &Decoded::<Project>::of(project, now), reader).await? {
        Ok(connection) => connection,
        Err(why) => return Ok(Stage::Unconnected(why.cause)),
    };
    let membership = Membership::read(team, &connection.api).await.map_err(|failure| connection.blame(failure))?;
    if let Some(found) = &membership.team
        && let Some(owner) = opponent(team, &found.id, reader).await?
    {
        return Ok(Stage::Idle(sharing::conflict("members or another name for this team", &owner)));
    }
    Ok(Stage::Connected(connection, membership))
}

/// The project whose credentials serve the team: one in its own namespace if possible, and the oldest.
///
/// Once projects have given the team roles, only they count. So a project of another organization cannot draw the
/// team over there. A project that is paused lends nothing.
pub fn lender_of_credentials<'a>(team: &AtlasTeam, projects: &'a [AtlasProject]) -> Option<&'a AtlasProject> {
    let is_assigned = projects.iter().any(|project| has_assigned(project, team.id()));
    projects
        .iter()
        .filter(|project| !is_assigned || has_assigned(project, team.id()))
        .filter(|project| !is_paused(&project.metadata) && !markers::is_skipped(&project.metadata))
        .min_by_key(|project| project.metadata.namespace != team.metadata.namespace)
}

pub fn has_assigned(project: &AtlasProject, team_id: Option<&str>) -> bool {
    let mut assigned = project.status.iter().flat_map(|status| &status.teams);
    team_id.is_some() && assigned.any(|it| it.id.as_deref() == team_id)
}

/// Another AtlasTeam that owns the same team and wants it otherwise.
async fn opponent(team: &AtlasTeam, id: &str, reader: &Reader) -> Result<Option<Address>, ClusterError> {
    let Some(owner) = reader.ownership::<Teams>(team, &[team_with_id(id)]).await?.owner else { return Ok(None) };
    let asked_for = |it: &AtlasTeam| (it.spec.name.clone(), membership::usernames(&it.spec));
    let theirs = reader.get::<AtlasTeam>(&owner).await?.into_option();
    Ok(theirs.is_some_and(|theirs| asked_for(&theirs) != asked_for(team)).then_some(owner))
}
