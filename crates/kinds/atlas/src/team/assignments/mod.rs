//! A project's `teams`: the roles that teams have in it. Each AtlasTeam's own loop makes the team.

mod comparison;

use std::collections::{BTreeMap, BTreeSet};

use comparison::Comparison;
use hawser_engine::{Address, Advice, Applied, ClusterError, Faults, Invalid, Notice, Reader};

use crate::api::{AtlasProject, AtlasTeam, Lenient, ProjectSpec, ProjectStatus, TeamAssignment};
use crate::client::teams::Assignment;
use crate::client::{self, Api};
use crate::lifecycle::{Because, Decoded, Outcome, Part, Plan, Problem, Reason, Surroundings, markers};
use crate::parts::field::Field;
use crate::project::Project;

const CONDITION: &str = "ProjectTeamsReady";
const UNAVAILABLE: Reason = Reason::Declared {
    name: "ProjectTeamUnavailable",
    condition: CONDITION,
    advice: Advice::Act("Check the AtlasTeam that the message names, or correct what Atlas refuses."),
};

type RoleNames = BTreeSet<String>;

#[derive(Default)]
pub struct Assignments {
    /// The roles that each team has in the project, by its id.
    in_atlas: BTreeMap<String, RoleNames>,
    /// The id of each AtlasTeam's team, as far as the project's organization has one.
    ids: BTreeMap<Address, String>,
    /// Why some of the spec's AtlasTeams cannot be read.
    unreadable: BTreeMap<Address, String>,
    /// The roles that other AtlasProjects of this project give each team, by its id.
    of_rivals: BTreeMap<String, RoleNames>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Action {
    Assign(Assignment),
    Update(Assignment),
    Unassign(String),
}

/// The roles that a spec gives each AtlasTeam. Of two entries for one team, the last counts.
fn listed(spec: &ProjectSpec, namespace: &str) -> BTreeMap<Address, RoleNames> {
    let entry = |it: &TeamAssignment| {
        Some((it.team_ref.address::<AtlasTeam>(namespace)?, it.roles.iter().cloned().collect::<RoleNames>()))
    };
    Assignments::wanted(spec).into_iter().flatten().filter_map(entry).collect()
}

fn listed_by(project: &AtlasProject) -> BTreeMap<Address, RoleNames> {
    listed(&project.spec, markers::namespace(&project.metadata))
}

/// The ids that a project's status has, each with its AtlasTeam.
fn in_status(project: &AtlasProject) -> impl Iterator<Item = (String, Address)> {
    let (teams, namespace) = (project.status.iter().flat_map(|it| &it.teams), markers::namespace(&project.metadata));
    teams.filter_map(move |it| Some((it.id.clone()?, it.team_ref.as_ref()?.address::<AtlasTeam>(namespace)?)))
}

impl Assignments {
    /// Finds each team by the id in its status, or by its name while it has none. The organization's teams are listed
    /// only if the project does not have all of those ids already.
    async fn find_ids(&mut self, teams: BTreeMap<Address, AtlasTeam>, api: &Api) -> client::Result<()> {
        let are_assigned = teams.values().all(|team| team.id().is_some_and(|id| self.in_atlas.contains_key(id)));
        let in_organization = if are_assigned { Vec::new() } else { api.teams().await? };
        let by_name: BTreeMap<_, _> = in_organization.iter().map(|it| (it.name.as_str(), it.id.as_str())).collect();
        let known: BTreeSet<_> = by_name.values().copied().chain(self.in_atlas.keys().map(String::as_str)).collect();
        for (address, team) in &teams {
            let id = team.id().or_else(|| by_name.get(team.spec.name.as_str()).copied());
            self.ids.extend(id.filter(|id| known.contains(id)).map(|id| (address.clone(), id.to_owned())));
        }
        Ok(())
    }

    /// A rival's status stands in for an AtlasTeam that cannot be read.
    fn add_rival(&mut self, rival: &AtlasProject) {
        let assigned: BTreeMap<_, _> = in_status(rival).map(|(id, address)| (address, id)).collect();
        for (address, roles) in listed_by(rival) {
            if let Some(id) = self.ids.get(&address).or(assigned.get(&address)) {
                self.of_rivals.entry(id.clone()).or_default().extend(roles);
            }
        }
    }
}

impl Field<Project> for Assignments {
    type Spec = Vec<TeamAssignment>;

    const POINTERS: &'static [&'static str] = &["/teams"];
    const REASONS: &'static [Reason] = &[UNAVAILABLE];
    const IS_SHARED_BY_ITEM: bool = true;
    const GOES_FIRST: bool = true;

    fn field(spec: &ProjectSpec) -> Option<&Lenient<Vec<TeamAssignment>>> {
        spec.teams.as_ref()
    }

    fn is_in_use(view: &Decoded<Project>) -> bool {
        Self::is_set(view.spec) || in_status(view.object).next().is_some() || view.has_note_of(CONDITION)
    }

    async fn find_rivals(
        view: &Decoded<'_, Project>,
        _: &str,
        reader: &Reader,
        around: &mut Surroundings,
    ) -> Result<(), ClusterError> {
        let teams = around.rivals::<AtlasProject>().iter().flat_map(|it| listed_by(&it.object).into_keys()).collect();
        around.add_referents(teams, view.namespace(), reader).await;
        Ok(())
    }

    fn write_status(&self, view: &Decoded<Project>, outcome: &Outcome, status: &mut ProjectStatus) {
        status.teams = Comparison::of(view, self).status(outcome);
    }

    fn clear_status(status: &mut ProjectStatus) {
        status.teams.clear();
    }
}

impl Part<Project> for Assignments {
    type Action = Action;

    const CONDITION: &'static str = CONDITION;
    const UNREAD: Reason = UNAVAILABLE;

    async fn read(_: &Decoded<'_, Project>, api: &Api) -> client::Result<Self> {
        let in_atlas = api.team_assignments().await?.into_iter().map(|it| (it.team_id, it.role_names)).collect();
        Ok(Self { in_atlas, ..Self::default() })
    }

    fn referents(spec: &ProjectSpec, namespace: &str) -> Vec<Address> {
        listed(spec, namespace).into_keys().collect()
    }

    async fn observe(view: &Decoded<'_, Project>, api: &Api, around: &Surroundings) -> Result<Self, Problem> {
        let in_atlas = Self::read(view, api).await.because(UNAVAILABLE)?.in_atlas;
        let mut part = Self { in_atlas, ..Self::foresee(view, around)? };
        let rivals: Vec<_> = around.rivals::<AtlasProject>().into_iter().map(|it| it.object).collect();
        let named = rivals.iter().chain([view.object]).flat_map(|project| listed_by(project).into_keys());
        let teams = named.filter_map(|address| around.get(&address).ok().map(|team| (address, team))).collect();
        part.find_ids(teams, api).await.because(UNAVAILABLE)?;
        rivals.iter().for_each(|rival| part.add_rival(rival));
        Ok(part)
    }

    fn foresee(view: &Decoded<Project>, around: &Surroundings) -> Result<Self, Problem> {
        let why = |address: Address| around.get::<AtlasTeam>(&address).err().map(|why| (address, why));
        Ok(Self { unreadable: listed_by(view.object).into_keys().filter_map(why).collect(), ..Self::default() })
    }

    fn plan(&self, view: &Decoded<Project>) -> Plan<Action> {
        Comparison::of(view, self).plan()
    }

    fn plan_deletion(&self, view: &Decoded<Project>) -> Plan<Action> {
        Comparison::of(view, self).plan_deletion()
    }

    async fn apply(&mut self, action: Action, api: &Api) -> Result<Applied, Problem> {
        match action {
            Action::Assign(assignment) => {
                api.assign_team(&assignment).await.because(UNAVAILABLE)?;
                self.in_atlas.insert(assignment.team_id, assignment.role_names);
            }
            Action::Update(assignment) => {
                api.update_team_roles(&assignment).await.because(UNAVAILABLE)?;
                self.in_atlas.insert(assignment.team_id, assignment.role_names);
            }
            Action::Unassign(id) => {
                api.unassign_team(&id).await.because(UNAVAILABLE)?;
                self.in_atlas.remove(&id);
            }
        }
        Ok(Applied::Recorded)
    }

    fn check(view: &Decoded<Project>) -> Vec<Invalid> {
        let mut faults = Faults::default();
        for (index, entry) in Self::wanted(view.spec).into_iter().flatten().enumerate() {
            let path = format!("spec.teams[{index}]");
            faults.when(entry.team_ref.name.is_empty(), format!("{path}.teamRef.name"), "must not be empty");
            faults.when(entry.roles.is_empty(), format!("{path}.roles"), "must have at least one role");
        }
        faults.0
    }

    fn remarks(&self, view: &Decoded<Project>) -> Vec<Notice> {
        Comparison::of(view, self).remarks()
    }
}
