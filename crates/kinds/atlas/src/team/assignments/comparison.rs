//! Which teams to give roles in a project, which to take out of it, and what to leave alone.

use std::collections::BTreeMap;

use hawser_engine::{Address, Change, Notice, Shown, Step, Verb};

use super::{Action, Assignments, CONDITION, RoleNames, UNAVAILABLE, in_status, listed, listed_by};
use crate::api::{AssignmentStatus, AtlasTeam, Reference};
use crate::client::teams::Assignment;
use crate::lifecycle::{APPROVE, Decoded, Outcome, Plan, awaits_approval};
use crate::naming;
use crate::parts::field::Field;
use crate::parts::owned::Owned;
use crate::project::Project;

/// The note with the teams that hawser has assigned or is about to, which a crash may keep out of the status.
const NOTE: &str = "assigned";

type Noted = BTreeMap<String, Reference>;

pub struct Comparison<'a> {
    view: &'a Decoded<'a, Project>,
    state: &'a Assignments,
    wanted: BTreeMap<Address, RoleNames>,
    /// The roles that the spec gives each team that was found, by its id.
    wanted_by_id: BTreeMap<&'a str, RoleNames>,
    /// The roles that earlier specs gave each AtlasTeam.
    earlier: BTreeMap<Address, RoleNames>,
    noted: Noted,
    /// The AtlasTeam of each id that the status or the note has.
    claimed: BTreeMap<String, Address>,
    owned: Owned,
}

impl<'a> Comparison<'a> {
    pub fn of(view: &'a Decoded<'a, Project>, state: &'a Assignments) -> Self {
        let wanted = listed_by(view.object);
        let mut wanted_by_id = BTreeMap::<_, RoleNames>::new();
        for (id, roles) in wanted.iter().filter_map(|(address, roles)| Some((state.ids.get(address)?, roles))) {
            wanted_by_id.entry(id.as_str()).or_default().extend(roles.iter().cloned());
        }
        let mut earlier = BTreeMap::<_, RoleNames>::new();
        for (address, roles) in view.history.all().flat_map(|spec| listed(spec, view.namespace())) {
            earlier.entry(address).or_default().extend(roles);
        }
        let noted: Noted = view.note(CONDITION, NOTE);
        let in_note =
            noted.iter().filter_map(|(id, it)| Some((id.clone(), it.address::<AtlasTeam>(view.namespace())?)));
        let claimed: BTreeMap<_, _> = in_note.chain(in_status(view.object)).collect();
        let is_there = |id: &str| state.in_atlas.contains_key(id) && !state.of_rivals.contains_key(id);
        let owned = Owned::of::<Project, Assignments>(view, claimed.keys().cloned(), is_there);
        Self { view, state, wanted, wanted_by_id, earlier, noted, claimed, owned }
    }

    /// No team is taken out while one of the spec's is unknown, since that may be the same team.
    pub fn plan(&self) -> Plan<Action> {
        let is_listed = |id: &str| self.wanted_by_id.contains_key(id);
        let mut steps = Vec::from_iter(self.owned.record::<Project, Assignments, _>(self.view, is_listed));
        let readable = self.wanted.iter().filter(|(address, _)| !self.state.unreadable.contains_key(*address));
        let is_repair = Assignments::is_unedited(self.view);
        let mut puts: Vec<_> = readable.filter_map(|(address, roles)| self.put(address, roles)).collect();
        puts.sort_by_key(|step| !step.can_be_taken());
        steps.extend(self.record_assignments());
        steps.extend(puts.into_iter().map(|step| step.repairing(is_repair)));
        if let Some(why) = self.state.unreadable.values().next() {
            return Plan { steps, outcome: Outcome::retry(UNAVAILABLE, why) };
        }
        let dropped = self.owned.removable.iter().filter(|id| !is_listed(id));
        steps.extend(dropped.map(|id| self.removal(id, "it is no longer in the spec")));
        let Some(unknown) = self.wanted.keys().find(|address| !self.state.ids.contains_key(*address)) else {
            steps.extend(self.forget_unassigned());
            return Plan { steps, outcome: Outcome::Ready };
        };
        let message = format!("waiting for the team of {unknown} to exist in this project's organization");
        Plan { steps, outcome: Outcome::waiting(UNAVAILABLE, message) }
    }

    pub fn plan_deletion(&self) -> Plan<Action> {
        let own = self.claimed.keys().filter(|id| self.state.in_atlas.contains_key(*id));
        Plan {
            steps: own.map(|id| self.removal(id, "its project is being deleted")).collect(),
            outcome: Outcome::Ready,
        }
    }

    /// The step for one of the spec's teams. It is only foreseen while the team has yet to be made.
    fn put(&self, address: &Address, roles: &RoleNames) -> Option<Step<Action>> {
        let id = self.state.ids.get(address);
        let Some((id, present)) = id.and_then(|id| self.state.in_atlas.get_key_value(id)) else {
            let step = Step::new(Verb::Create, resource(address), "the team has no roles in the project");
            let assign = id.map(|id| Action::Assign(Assignment { team_id: id.clone(), role_names: roles.clone() }));
            return Some(step.changing([Change::set("roleNames", roles)]).by_if_known(assign));
        };
        let mut lost = self.unlisted_roles(id);
        lost.retain(|role| self.view.is_left_alone_approved || self.was_listed(address, role));
        let role_names = &(present - &lost) | roles;
        if role_names == *present {
            return None;
        }
        let loss = (!lost.is_empty()).then(|| format!("the team's members lose {} in this project", in_words(lost)));
        let step = Step::new(Verb::Update, resource(address), "its roles differ").losing_if(loss);
        let change = Change::new("roleNames", Shown::of(present), Shown::of(&role_names));
        Some(step.changing([change]).by(Action::Update(Assignment { team_id: id.clone(), role_names })))
    }

    /// The roles that a team has, and that no object gives it.
    fn unlisted_roles(&self, id: &str) -> RoleNames {
        let given = [self.wanted_by_id.get(id), self.state.of_rivals.get(id)];
        let present = self.state.in_atlas.get(id).into_iter().flatten();
        present.filter(|role| !given.iter().flatten().any(|roles| roles.contains(*role))).cloned().collect()
    }

    fn was_listed(&self, address: &Address, role: &str) -> bool {
        self.earlier.get(address).is_some_and(|roles| roles.contains(role))
    }

    fn removal(&self, id: &str, why: &str) -> Step<Action> {
        let resource = self.claimed.get(id).map_or_else(|| format!("assignment of the team {id}"), resource);
        let step = Step::new(Verb::Delete, resource, why).with_id(id);
        step.losing("the team's members lose its roles in this project").by(Action::Unassign(id.to_owned()))
    }

    /// Notes the teams that are about to be assigned.
    fn record_assignments(&self) -> Option<Step<Action>> {
        let mut noted = self.noted.clone();
        for (address, id) in self.found().filter(|(_, id)| !self.state.in_atlas.contains_key(*id)) {
            noted.insert(id.clone(), reference(address));
        }
        let step = self.view.record_note(CONDITION, NOTE, &noted, "teams are about to be given roles");
        step.map(Step::preparing_next_write)
    }

    /// Takes the teams out of the note that are neither in the spec nor this object's to remove.
    fn forget_unassigned(&self) -> Option<Step<Action>> {
        let mut noted = self.noted.clone();
        noted.retain(|id, _| self.wanted_by_id.contains_key(id.as_str()) || self.is_owned(id));
        self.view.record_note(CONDITION, NOTE, &noted, "a team has left the project")
    }

    /// The spec's AtlasTeams whose team was found, with its id.
    fn found(&self) -> impl Iterator<Item = (&Address, &String)> {
        self.wanted.keys().filter_map(|address| self.state.ids.get_key_value(address))
    }

    fn is_owned(&self, id: &str) -> bool {
        self.owned.removable.contains(id) || self.owned.left_alone.contains(id)
    }

    /// The assignments that the spec wants, and those that the object has yet to remove. A held spec adopts none.
    pub fn status(&self, outcome: &Outcome) -> Vec<AssignmentStatus> {
        let mut own: BTreeMap<_, _> = self.claimed.iter().filter(|(id, _)| self.is_owned(id)).collect();
        for (address, id) in self.found() {
            if self.state.in_atlas.contains_key(id) && (!awaits_approval(outcome) || self.claimed.contains_key(id)) {
                own.insert(id, address);
            }
        }
        let mut own = Vec::from_iter(own);
        own.sort_by_key(|(_, address)| *address);
        let item = |(id, address): (&String, &Address)| AssignmentStatus {
            id: Some(id.clone()),
            team_ref: Some(reference(address)),
        };
        own.into_iter().map(item).collect()
    }

    pub fn remarks(&self) -> Vec<Notice> {
        let name = |id: &String| self.claimed.get(id).map_or_else(|| id.clone(), Address::to_string);
        let mut remarks = Vec::from_iter(Owned::remark::<Project, Assignments>(self.owned.left_alone.iter().map(name)));
        for (address, id) in self.found() {
            let mut others = self.unlisted_roles(id);
            others.retain(|role| !self.was_listed(address, role));
            if !others.is_empty() {
                remarks.push(Notice::left_alone(format!(
                    "{address} also has {} in this project; to remove that, {APPROVE}",
                    in_words(others)
                )));
            }
        }
        remarks
    }
}

fn resource(team: &Address) -> String {
    format!("assignment of {team}")
}

fn reference(team: &Address) -> Reference {
    Reference { name: team.name.clone(), namespace: team.namespace.clone() }
}

fn in_words(roles: RoleNames) -> String {
    naming::listed(&Vec::from_iter(roles))
}
