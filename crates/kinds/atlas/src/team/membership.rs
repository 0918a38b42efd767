//! A team in Atlas, with its name and its members.
//!
//! A team serves the whole organization, so only a member whom an earlier spec listed is removed. Others are named and
//! left alone. The team itself is never deleted.

use std::collections::{BTreeMap, BTreeSet};

use hawser_engine::{
    Applied, Change, MetadataEdit, Notice, Shown, Step, Verb, annotation, is_left_alone_approved, recall,
};
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::{NOT_CREATED, NOT_UPDATED, USERS_NOT_READY};
use crate::api::{AtlasTeam, TeamSpec};
use crate::client::Api;
use crate::client::teams::{NewTeam, Person, Team};
use crate::lifecycle::markers::LAST_APPLIED;
use crate::lifecycle::{APPROVE, Because, Outcome, Plan, Problem};
use crate::naming::listed;

/// People's ids by their usernames, in lower case.
type People = BTreeMap<String, String>;

#[derive(Default)]
pub struct Membership {
    pub team: Option<Team>,
    members: People,
    /// Those whom the spec lists and the team lacks, as far as they are in the organization.
    newcomers: People,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Action {
    Create(NewTeam),
    Rename(Team),
    Add { team_id: String, person: Person },
    Remove { team_id: String, person: Person },
}

#[derive(Default, PartialEq, Serialize, Deserialize)]
struct Memo {
    /// The latest name, and all members, of the specs that led to a write since the last one that was applied in full.
    tried: Option<TeamSpec>,
}

impl Membership {
    pub async fn read(object: &AtlasTeam, api: &Api) -> Result<Self, Problem> {
        let teams = api.teams().await.because(NOT_CREATED)?;
        let by_id = teams.iter().find(|team| Some(team.id.as_str()) == object.id());
        let team = by_id.or_else(|| teams.iter().find(|team| team.name == object.spec.name)).cloned();
        let (mut members, mut newcomers) = (People::new(), People::new());
        if let Some(team) = &team {
            let people = api.team_members(&team.id).await.because(USERS_NOT_READY)?;
            members.extend(people.into_iter().map(|person| (person.username.to_lowercase(), person.id)));
        }
        for username in usernames(&object.spec) {
            if !members.contains_key(&username)
                && let Some(person) = api.person(&username).await.because(USERS_NOT_READY)?
            {
                newcomers.insert(username, person.id);
            }
        }
        Ok(Self { team, members, newcomers })
    }

    pub fn plan(&self, object: &AtlasTeam) -> Plan<Action> {
        let writes = match &self.team {
            Some(team) => self.updates(object, team),
            None if self.newcomers.is_empty() => {
                let message = "Atlas makes no team without a member, and spec.usernames has nobody in the organization";
                return Outcome::retry(NOT_CREATED, message).into();
            }
            None => vec![create(&object.spec, self.newcomers.keys().cloned().collect())],
        };
        let is_unedited = last_applied(object).as_ref() == Some(&object.spec) && tried(object).is_none();
        let record = if writes.is_empty() { record_success(object) } else { self.record_attempt(object) };
        let steps = record.into_iter().chain(writes.into_iter().map(|step| step.repairing(is_unedited))).collect();

        let is_outsider = |name: &String| !self.members.contains_key(name) && !self.newcomers.contains_key(name);
        let outsiders: Vec<_> = usernames(&object.spec).into_iter().filter(is_outsider).collect();
        let message = format!("the organization lacks {}; invite them in Atlas first", listed(&outsiders));
        let outcome = if outsiders.is_empty() { Outcome::Ready } else { Outcome::retry(USERS_NOT_READY, message) };
        Plan { steps, outcome }
    }

    /// Adds members before it removes any, so that the team is never empty in between.
    fn updates(&self, object: &AtlasTeam, team: &Team) -> Vec<Step<Action>> {
        let name = &object.spec.name;
        let mut steps = Vec::new();
        if team.name != *name {
            let step = Step::new(Verb::Update, resource(name), "its name differs");
            let change = Change::new("name", Shown::of(&team.name), Shown::of(name));
            steps.push(step.changing([change]).by(Action::Rename(Team { id: team.id.clone(), name: name.clone() })));
        }
        let member = |username: &str| format!("member {username} of {}", resource(name));
        let person = |username: &String, id: &String| Person { id: id.clone(), username: username.clone() };
        for (username, id) in &self.newcomers {
            let add = Action::Add { team_id: team.id.clone(), person: person(username, id) };
            steps.push(Step::new(Verb::Create, member(username), "the team lacks this person").by(add));
        }
        let (wanted, earlier) = (usernames(&object.spec), self.listed_earlier(object));
        let is_approved = is_left_alone_approved(&object.metadata);
        for (username, id) in &self.members {
            if !wanted.contains(username) && (is_approved || earlier.contains(username)) {
                let step = Step::new(Verb::Delete, member(username), "the spec does not list this person")
                    .losing(format!("{username} loses the team's roles in every project of the organization"));
                steps.push(step.by(Action::Remove { team_id: team.id.clone(), person: person(username, id) }));
            }
        }
        steps
    }

    pub async fn apply(&mut self, action: Action, api: &Api) -> Result<Applied, Problem> {
        match action {
            Action::Create(team) => {
                self.team = api.create_team(&team).await.because(NOT_CREATED)?;
                if self.team.is_none() {
                    return Ok(Applied::Conflicted);
                }
                self.members.append(&mut self.newcomers);
            }
            Action::Rename(team) => self.team = Some(api.rename_team(&team).await.because(NOT_UPDATED)?),
            Action::Add { team_id, person } => {
                api.add_team_member(&team_id, &person.id).await.because(USERS_NOT_READY)?;
                self.newcomers.remove(&person.username);
                self.members.insert(person.username, person.id);
            }
            Action::Remove { team_id, person } => {
                api.remove_team_member(&team_id, &person.id).await.because(USERS_NOT_READY)?;
                self.members.remove(&person.username);
            }
        }
        Ok(Applied::Recorded)
    }

    /// Names the members that no spec has listed.
    pub fn left_alone(&self, object: &AtlasTeam) -> Option<Notice> {
        let known = &usernames(&object.spec) | &self.listed_earlier(object);
        let others: Vec<_> = self.members.keys().filter(|username| !known.contains(*username)).cloned().collect();
        let message =
            format!("the team also has {}; add them to spec.usernames, or {APPROVE} to remove them", listed(&others));
        (!others.is_empty()).then(|| Notice::left_alone(message))
    }

    /// Whether the object has applied or tried a spec on the team that was found.
    pub fn is_taken_on(&self, object: &AtlasTeam) -> bool {
        !self.earlier_specs(object).is_empty()
    }

    /// A copied manifest may carry the record of another team, which says nothing about this one.
    fn earlier_specs(&self, object: &AtlasTeam) -> Vec<TeamSpec> {
        let Some(team) = &self.team else { return Vec::new() };
        let specs = last_applied(object).into_iter().chain(tried(object));
        specs.filter(|spec| object.id() == Some(&team.id) || spec.name == team.name).collect()
    }

    fn listed_earlier(&self, object: &AtlasTeam) -> BTreeSet<String> {
        self.earlier_specs(object).iter().flat_map(usernames).collect()
    }

    /// Notes the members who are about to be added, so that a later spec can remove them even after a crash.
    fn record_attempt(&self, object: &AtlasTeam) -> Option<Step<Action>> {
        let (wanted, mut earlier) = (usernames(&object.spec), self.listed_earlier(object));
        if wanted.is_subset(&earlier) {
            return None;
        }
        earlier.retain(|username| self.members.contains_key(username));
        let tried = TeamSpec { name: object.spec.name.clone(), usernames: Vec::from_iter(&wanted | &earlier) };
        let edit = MetadataEdit::default().remember(&Memo { tried: Some(tried) });
        Some(Step::edit_if_needed(edit, &object.metadata, "this spec is about to be applied")?.preparing_next_write())
    }
}

fn record_success(object: &AtlasTeam) -> Option<Step<Action>> {
    let mut edit = MetadataEdit::default().remember(&Memo::default());
    if last_applied(object).as_ref() != Some(&object.spec) {
        edit = edit.annotate(LAST_APPLIED, Some(json!(object.spec).to_string()));
    }
    Step::edit_if_needed(edit, &object.metadata, "Atlas matches this spec")
}

fn last_applied(object: &AtlasTeam) -> Option<TeamSpec> {
    serde_json::from_str(annotation(&object.metadata, LAST_APPLIED)?).ok()
}

fn tried(object: &AtlasTeam) -> Option<TeamSpec> {
    recall::<Memo>(&object.metadata).tried
}

/// In lower case, since Atlas does not tell addresses apart by their case.
pub fn usernames(spec: &TeamSpec) -> BTreeSet<String> {
    spec.usernames.iter().map(|username| username.to_lowercase()).collect()
}

pub fn resource(name: &str) -> String {
    format!("Atlas team {name}")
}

pub fn create(spec: &TeamSpec, usernames: Vec<String>) -> Step<Action> {
    Step::new(Verb::Create, resource(&spec.name), "the organization has no team of that name")
        .changing([Change::set("usernames", &usernames)])
        .by(Action::Create(NewTeam { name: spec.name.clone(), usernames }))
}
