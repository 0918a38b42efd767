//! A project's `customRoles`. Each role succeeds or fails by itself.

use std::collections::{BTreeMap, BTreeSet};

use hawser_engine::{Address, Applied, ClusterError, Effect, Faults, Invalid, Notice, Reader, Step};

use super::roles::{self, Action, Roles};
use super::{CONDITION, FAILED, StandaloneRole, privileges};
use crate::api::{AtlasCustomRole, AtlasProject, CustomRole, Lenient, ListedRoleStatus, ProjectSpec, ProjectStatus};
use crate::client::{self, Api};
use crate::lifecycle::{Because, Decoded, Outcome, Part, Plan, Problem, Reason, Surroundings};
use crate::parts::field::Field;
use crate::parts::owned::Owned;
use crate::project::Project;
use crate::sharing::{self, Sharer};

const PATH: &str = "spec.customRoles";

#[derive(Default)]
pub struct InlineRoles {
    in_atlas: Roles,
    /// How other objects describe roles of this project, by the roles' names.
    rivals: BTreeMap<String, Vec<Sharer<CustomRole>>>,
    /// The writes that failed in this pass, by the roles' names.
    failures: BTreeMap<String, Problem>,
}

impl InlineRoles {
    pub fn listed(spec: &ProjectSpec) -> &[CustomRole] {
        Self::wanted(spec).map_or(&[], Vec::as_slice)
    }

    fn owned(&self, view: &Decoded<Project>) -> Owned {
        let earlier = view.history.all().flat_map(Self::listed).map(|role| role.name.clone());
        let is_there = |name: &str| self.in_atlas.0.contains_key(name) && !self.rivals.contains_key(name);
        Owned::of::<Project, Self>(view, earlier, is_there)
    }

    /// The conflict with an object that wants this role otherwise and has its way.
    fn conflict(&self, role: &CustomRole) -> Option<Problem> {
        let mut rivals = self.rivals.get(&role.name)?.iter();
        let winner = rivals.find(|it| it.has_precedence && privileges::disagree(role, &it.object))?;
        sharing::conflict(&format!("privileges for {}", roles::resource(&role.name)), &winner.address).into_problem()
    }

    /// Creates and updates. A role that inherits one which Atlas lacks comes later.
    fn puts(&self, view: &Decoded<Project>) -> Vec<Step<Action>> {
        let listed = Self::listed(view.spec);
        let missing: BTreeSet<_> =
            listed.iter().map(|it| &it.name).filter(|name| !self.in_atlas.0.contains_key(*name)).collect();
        let mut wanted: Vec<_> = listed.iter().filter(|role| self.conflict(role).is_none()).collect();
        wanted.sort_by_cached_key(|role| role.inherited_roles.iter().flatten().any(|it| missing.contains(&it.name)));
        let is_repair = Self::is_unedited(view);
        let steps = wanted.into_iter().filter_map(|role| self.in_atlas.put(role, view.is_left_alone_approved));
        steps.map(|step| step.repairing(is_repair)).collect()
    }

    /// The roles that no object names and that an object's role inherits, directly or not. Each has that role's name.
    fn heirs(&self, view: &Decoded<Project>) -> BTreeMap<String, String> {
        let in_atlas = |name: &String| -> Vec<String> {
            self.in_atlas.0.get(name).into_iter().flat_map(|it| &it.inherited_roles).map(|it| it.role.clone()).collect()
        };
        let mut heirs = BTreeMap::new();
        let others = self.rivals.values().flatten().map(|it| &it.object);
        let wanted: Vec<_> = Self::listed(view.spec).iter().chain(others).collect();
        let mut followed: BTreeSet<_> = wanted.iter().map(|role| role.name.clone()).collect();
        for role in wanted {
            let mut parents = match &role.inherited_roles {
                Some(stated) => stated.iter().map(|it| it.name.clone()).collect(),
                None => in_atlas(&role.name),
            };
            while let Some(parent) = parents.pop() {
                if followed.insert(parent.clone()) {
                    parents.extend(in_atlas(&parent));
                    heirs.insert(parent, role.name.clone());
                }
            }
        }
        heirs
    }

    /// A role that another of them inherits comes later.
    fn deletions(&self, names: &[&String]) -> Vec<Step<Action>> {
        let privileges = names.iter().filter_map(|name| self.in_atlas.0.get(*name));
        let inherited: BTreeSet<_> = privileges.flat_map(|it| &it.inherited_roles).map(|it| &it.role).collect();
        let mut names = names.to_vec();
        names.sort_by_key(|name| inherited.contains(name));
        names.into_iter().map(|name| roles::delete(name, "it is no longer in the spec")).collect()
    }

    /// Puts the steps that have failed in this pass last, only to be shown.
    fn without_failed(&self, steps: Vec<Step<Action>>) -> Vec<Step<Action>> {
        let has_failed = |step: &Step<Action>| match &step.effect {
            Effect::Act(action) => self.failures.contains_key(action.role_name()),
            _ => false,
        };
        let (failed, mut open): (Vec<_>, Vec<_>) = steps.into_iter().partition(has_failed);
        open.extend(failed.into_iter().map(Step::foreseen));
        open
    }
}

impl Field<Project> for InlineRoles {
    type Spec = Vec<CustomRole>;

    const POINTERS: &'static [&'static str] = &["/customRoles"];
    const REASONS: &'static [Reason] = &[FAILED];
    const IS_SHARED_BY_ITEM: bool = true;

    fn field(spec: &ProjectSpec) -> Option<&Lenient<Vec<CustomRole>>> {
        spec.custom_roles.as_ref()
    }

    async fn find_rivals(
        view: &Decoded<'_, Project>,
        project_id: &str,
        reader: &Reader,
        around: &mut Surroundings,
    ) -> Result<(), ClusterError> {
        around.add_members::<StandaloneRole>(&Address::of(view.object), project_id, reader).await
    }

    fn write_status(&self, view: &Decoded<Project>, _: &Outcome, status: &mut ProjectStatus) {
        let item = |name: &String, problem: Option<&Problem>| ListedRoleStatus {
            name: Some(name.clone()),
            status: Some(if problem.is_some() { "FAILED" } else { "OK" }.to_owned()),
            error: problem.map(|it| it.message.clone()),
        };
        let mut failures = self.failures.clone();
        status.custom_roles.clear();
        for role in Self::listed(view.spec) {
            let problem = failures.remove(&role.name).or_else(|| self.conflict(role));
            // A role whose write has yet to be tried is neither.
            if problem.is_some() || self.in_atlas.put(role, false).is_none() {
                status.custom_roles.push(item(&role.name, problem.as_ref()));
            }
        }
        status.custom_roles.extend(failures.iter().map(|(name, problem)| item(name, Some(problem))));
    }

    fn clear_status(status: &mut ProjectStatus) {
        status.custom_roles.clear();
    }
}

impl Part<Project> for InlineRoles {
    type Action = Action;

    const CONDITION: &'static str = CONDITION;
    const UNREAD: Reason = FAILED;

    async fn read(_: &Decoded<'_, Project>, api: &Api) -> client::Result<Self> {
        Ok(Self { in_atlas: Roles::of(api.custom_roles().await?), ..Self::default() })
    }

    async fn observe(view: &Decoded<'_, Project>, api: &Api, around: &Surroundings) -> Result<Self, Problem> {
        let mut part = Self::read(view, api).await.because(FAILED)?;
        let mut rivals: Vec<_> =
            around.rivals::<AtlasCustomRole>().iter().map(|it| it.narrowed(|it| it.spec.role.clone())).collect();
        for project in around.rivals::<AtlasProject>() {
            rivals.extend(Self::listed(&project.object.spec).iter().map(|role| project.narrowed(|_| role.clone())));
        }
        for rival in rivals {
            part.rivals.entry(rival.object.name.clone()).or_default().push(rival);
        }
        Ok(part)
    }

    /// Nothing is deleted while a create or update fails, so that a replacement leaves no gap.
    fn plan(&self, view: &Decoded<Project>) -> Plan<Action> {
        let (listed, owned) = (Self::listed(view.spec), self.owned(view));
        let names: BTreeSet<_> = listed.iter().map(|role| role.name.as_str()).collect();
        let heirs = self.heirs(view);
        let dropped = owned.removable.iter().filter(|name| !names.contains(name.as_str()));
        let (needed, unneeded): (Vec<_>, Vec<_>) = dropped.partition(|name| heirs.contains_key(*name));

        let mut steps = Vec::from_iter(owned.record::<Project, Self, _>(view, |name| names.contains(name)));
        steps.extend(self.without_failed(self.puts(view)));
        steps.extend(self.without_failed(self.deletions(&unneeded)));
        let still_inherited = needed.first().map(|name| {
            let message = format!(
                "{} is not deleted, because {} inherits it",
                roles::resource(name),
                roles::resource(&heirs[*name])
            );
            Problem::stuck(FAILED, message)
        });
        let failure = self.failures.values().next().cloned();
        let problem = failure.or_else(|| listed.iter().find_map(|role| self.conflict(role))).or(still_inherited);
        Plan { steps, outcome: problem.map_or(Outcome::Ready, Outcome::from) }
    }

    async fn apply(&mut self, action: Action, api: &Api) -> Result<Applied, Problem> {
        self.in_atlas.write(&action, api).await.because(FAILED).or_else(|failure| {
            let name = action.role_name();
            self.failures.insert(name.to_owned(), failure.within(roles::resource(name)));
            Ok(Applied::Unconfirmed)
        })
    }

    fn check(view: &Decoded<Project>) -> Vec<Invalid> {
        let listed = Self::listed(view.spec);
        let unnamed = listed.iter().enumerate().filter_map(|(at, role)| roles::check(&format!("{PATH}[{at}]"), role));
        let mut faults = Faults(unnamed.collect());
        faults.unique(PATH.to_owned(), listed.iter().map(|role| &role.name));
        faults.0
    }

    fn doubts(spec: &ProjectSpec) -> Vec<Invalid> {
        let listed = Self::listed(spec).iter().enumerate();
        listed.flat_map(|(at, role)| roles::doubts(&format!("{PATH}[{at}]"), role)).collect()
    }

    fn remarks(&self, view: &Decoded<Project>) -> Vec<Notice> {
        let of_lists = Self::listed(view.spec).iter().flat_map(|role| self.in_atlas.left_alone(role));
        of_lists.chain(Owned::remark::<Project, Self>(self.owned(view).left_alone)).collect()
    }
}
