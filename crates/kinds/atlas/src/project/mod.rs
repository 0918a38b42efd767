//! AtlasProject.

pub mod access_roles;
pub mod auditing;
mod compliance;
pub mod encryption;
mod fields;
mod maintenance;
mod regional_endpoints;
mod settings;
#[cfg(test)]
mod tests;
mod unlisted;
pub mod x509;

use fields::{FieldAction, Fields};
use hawser_engine::{
    Address, Advice, Applied, Change, ClusterError, Condition, Invalid, Notice, Phase, Reader, Report, Shown, Stake,
    Step, Verb, has_finalizer,
};
use jiff::Timestamp;
use kube::api::DynamicObject;
use serde_json::{Value, json};

use crate::access_list::entry::{self, Entries};
use crate::access_list::{self, AccessList, CONDITION as ACCESS_LIST_CONDITION, Comparison, HasAccessList};
use crate::api::{AccessEntry, AtlasIPAccessList, AtlasProject, ProjectSpec, ProjectStatus, Tag, sorted};
use crate::client::projects::{Group, NOT_IN_GROUP, NOT_VISIBLE, NewGroup};
use crate::client::{self, Api};
use crate::lifecycle::claims::{self, Projects};
use crate::lifecycle::ownership::project_named;
use crate::lifecycle::{
    Because, CORRECT, Cleanup, Decoded, Installation, Managed, Outcome, Part, Plan, Problem, ProjectLink, ProjectRefs,
    Reason, Successor, Surroundings, foreseen, markers,
};
use crate::parts::independent::Parts;
use crate::sharing::{self, Sharer};
use crate::{ip_access_list, network, private_endpoint};

pub struct Project;

#[derive(Default)]
pub struct State {
    group: Option<Group>,
    /// Whether Atlas says only that the credentials are not in the project, which may well exist.
    is_hidden: bool,
    access_list: AccessList,
    sharers: Vec<Sharer<AtlasProject>>,
    /// Notes on the entries and users that no object lists.
    unlisted: Vec<Notice>,
    pub fields: Fields,
    /// Whether the spec uses fields that can be read only once the project is made.
    awaits_fields: bool,
}

#[derive(Debug, PartialEq)]
pub enum Action {
    Create(NewGroup),
    Tag(Vec<Tag>),
    AccessList(access_list::Action),
    Field(FieldAction),
    Delete,
}

impl Managed for Project {
    type Object = AtlasProject;
    type Spec = ProjectSpec;
    type Status = ProjectStatus;
    type State = State;

    const SEES_TO_LEFTOVERS: bool = true;
    const REASONS: &'static [Reason] = &[Self::PENDING, Self::FAILED];
    /// The Go operator keeps erasing a skipped project's access list from the last-applied annotation, by which
    /// hawser knows the entries to remove.
    const CAN_BE_CANARY: bool = false;
    const PARENT: Option<&'static str> = None;
    const IS_SHARED: bool = true;

    fn project_refs(spec: &ProjectSpec, namespace: &str) -> ProjectRefs {
        ProjectRefs::of_project(spec.connection_secret_ref.as_ref(), namespace)
    }

    fn resource(spec: &ProjectSpec) -> Option<String> {
        Some(resource(spec))
    }

    fn has_resource(status: &ProjectStatus) -> bool {
        status.id.is_some()
    }

    /// A project that these credentials merely cannot see is not replaced: its clusters would be made anew.
    async fn observe(view: &Decoded<'_, Self>, api: &Api, reader: &Reader, _: &Installation) -> Result<State, Problem> {
        let group = match view.object.id() {
            Some(id) => match api.in_project(id).project().await {
                Err(error) if error.project_is_gone() => api.project_named(&view.spec.name).await,
                found => found.map(Some),
            },
            None => api.project_named(&view.spec.name).await,
        };
        let mut around = Surroundings::default();
        let Some(group) = group.because(Reason::ProjectNotCreatedInAtlas)? else {
            around.add_referents(Fields::referents(view.spec, view.namespace()), view.namespace(), reader).await;
            let fields = Fields::observe(view, None, &around).await;
            return Ok(State { fields, awaits_fields: Fields::any_in_use(view), ..State::default() });
        };
        let ownership = reader.ownership::<Projects>(view.object, &[project_with_id(&group.id)]).await?;
        let sharers = sharing::read(view, ownership, reader).await?;
        let api = &api.in_project(&group.id);
        sharers.iter().for_each(|sharer| around.add_rival(sharer));
        Fields::look_around(view, api, reader, &mut around).await;
        let State { mut access_list, fields, .. } = State::observe(view, api, &around).await?;
        access_list.sharers = sharers.iter().map(|it| it.narrowed(|it| Self::listed(&it.spec).to_vec())).collect();
        let mut admitted = unlisted::admitted(view, &access_list, api).await.map_err(|error| error.to_string());
        let has_entries = admitted.as_ref().is_ok_and(|it| !it.is_empty()) || !Self::listed(view.spec).is_empty();
        let mut lists = Vec::new();
        if has_entries && reader.is_switched_on::<AtlasIPAccessList>() {
            match ip_access_list::of_project(view.object, &group.id, reader).await {
                Ok(found) => lists = found,
                // A project with no entries to look after needs the lists only for the note.
                Err(error) if !access_list::is_managed(view) => admitted = Err(error.to_string()),
                Err(error) => return Err(error.into()),
            }
        }
        access_list.sharers.extend(ip_access_list::as_sharers(&lists));
        let entries = unlisted::entries(view, admitted, &access_list, &lists);
        let users = unlisted::users(view, &sharers, api, reader).await;
        let unlisted = entries.into_iter().chain(users).collect();
        Ok(State { group: Some(group), access_list, sharers, unlisted, fields, ..State::default() })
    }

    async fn cleanup(view: &Decoded<'_, Self>, reader: &Reader) -> Result<Cleanup, ClusterError> {
        let mut dependents = claims::members(reader, &Address::of(view.object).to_string()).await?;
        // No member can begin without the id. To wait for those would keep a new project whose object has vanished.
        if view.object.id().is_none() {
            for address in std::mem::take(&mut dependents) {
                let member = reader.get::<DynamicObject>(&address).await?.into_option();
                let finalizers = [markers::FINALIZER, markers::STATE_FINALIZER];
                if member.is_some_and(|it| finalizers.iter().any(|name| has_finalizer(&it.metadata, name))) {
                    dependents.push(address);
                }
            }
        }
        Ok(Cleanup { dependents, ..Cleanup::default() })
    }

    fn status(view: &Decoded<Self>, state: &State, outcome: &Outcome) -> ProjectStatus {
        let before = view.status();
        // A project that is going begins to offer its id only to members that it waits for, which need it to go.
        let is_going = view.metadata().deletion_timestamp.is_some();
        let waits_for_members = outcome.cause().is_some_and(|it| it.reason == Reason::ProjectBeingConfiguredInAtlas);
        let offered = if is_going && !waits_for_members { None } else { state.group.as_ref() };
        let mut status = ProjectStatus {
            id: offered.map(|group| group.id.clone()).or(before.id),
            expired_ip_access_list: Comparison::of(view, &state.access_list).expired(),
            ..before
        };
        state.fields.write_status(view, outcome, &mut status);
        status
    }

    fn report_parts(view: &Decoded<Self>, state: &State) -> Report<()> {
        private_endpoint::inline::add_endpoint_condition(view.spec, state.parts(view, Phase::Live).report)
    }

    fn independent_fields() -> Vec<&'static [&'static str]> {
        Fields::pointers()
    }

    fn reasons_of_fields() -> Vec<Reason> {
        Fields::reasons()
    }

    fn faults_of_fields(view: &Decoded<Self>) -> Vec<Invalid> {
        Fields::faults(view)
    }

    fn mistakes(spec: &ProjectSpec) -> Vec<Invalid> {
        spec.mistakes()
    }

    fn without_effect(spec: &ProjectSpec) -> Vec<String> {
        [
            Vec::from_iter(access_roles::without_effect(spec)),
            crate::alerts::without_effect(spec),
            crate::integrations::without_effect(spec),
            network::inline::without_effect(spec),
            private_endpoint::inline::without_effect(spec),
        ]
        .concat()
    }

    fn further_conditions(spec: &ProjectSpec) -> Vec<(&'static str, bool)> {
        vec![(ACCESS_LIST_CONDITION, !Self::listed(spec).is_empty())]
    }

    /// A project's name is unique only in its organization, so it serves only until the id is known.
    fn stakes(view: &Decoded<Self>) -> Vec<Stake> {
        match view.object.id() {
            Some(id) => vec![Stake::new(project_with_id(id), true)],
            None => vec![Stake::new(project_named(&view.spec.name), false)],
        }
    }

    /// Who keeps the project from being deleted: another AtlasProject, or an object that names the project by its id.
    async fn successor(
        view: &Decoded<'_, Self>,
        state: &mut State,
        _: &Api,
        reader: &Reader,
    ) -> Result<Option<Successor>, Problem> {
        let Some(group) = &state.group else { return Ok(None) };
        let namesakes = reader.live_stakeholders::<Projects>(&[project_named(&view.spec.name)]).await?;
        let other_projects = reader.ownership::<Projects>(view.object, &[project_with_id(&group.id)]).await?.heirs;
        let members = reader.children(claims::PROJECT_KIND, &claims::project_id(&group.id)).await?;
        let live_members = members.into_iter().filter(|member| !member.deleting).map(|member| member.address);
        let heir = other_projects.into_iter().chain(live_members).next().map(Successor::Heir);
        Ok(heir.or(namesakes.into_iter().next().map(Successor::Unresolved)))
    }

    fn claims(project: &AtlasProject, _: &ProjectRefs) -> Vec<String> {
        let mut claims = Fields::claims(&project.spec, markers::namespace(&project.metadata));
        if let Some(id) = project.id() {
            claims.extend([claims::stands_for(id), ProjectLink::of(project, id).claim(&Address::of(project))]);
        }
        if project.status.as_ref().is_some_and(|it| !it.network_peers.is_empty() || !it.private_endpoints.is_empty()) {
            claims.push(claims::private_access_to(&Address::of(project).to_string()));
        }
        claims
    }

    fn project_link(project: &AtlasProject, state: &State) -> Option<ProjectLink> {
        state.group.as_ref().map(|group| ProjectLink::of(project, &group.id))
    }
}

impl Part<Project> for State {
    type Action = Action;

    const CONDITION: &'static str = "ProjectReady";

    async fn read(view: &Decoded<'_, Project>, api: &Api) -> client::Result<Self> {
        let group = match view.object.id() {
            Some(id) => match api.in_project(id).project().await {
                Err(error) if error.is(NOT_IN_GROUP) => return Ok(Self { is_hidden: true, ..Self::default() }),
                Err(error) if error.is(NOT_VISIBLE) => None,
                found => Some(found?),
            },
            None => api.project_named(&view.spec.name).await?,
        };
        let Some(group) = group else { return Ok(Self::default()) };
        let fields = Fields::read_for_deletion(view, &api.in_project(&group.id)).await;
        Ok(Self { group: Some(group), fields, ..Self::default() })
    }

    /// Reads what is in the project that `api` is for. The kind finds that project, and adds it.
    async fn observe(view: &Decoded<'_, Project>, api: &Api, around: &Surroundings) -> Result<Self, Problem> {
        let group = Some(Group { id: api.project_id().to_owned(), ..Group::default() });
        let access_list = AccessList::read(view, api).await.because(Project::FAILED)?;
        let fields = Fields::observe(view, Some(api), around).await;
        Ok(Self { group, access_list, fields, ..Self::default() })
    }

    fn referents(spec: &ProjectSpec, namespace: &str) -> Vec<Address> {
        Fields::referents(spec, namespace)
    }

    fn plan(&self, view: &Decoded<Project>) -> Plan<Action> {
        self.parts(view, Phase::Live).plan(self.plan_project(view))
    }

    fn plan_deletion(&self, view: &Decoded<Project>) -> Plan<Action> {
        if self.is_hidden {
            let message = format!(
                "the credentials cannot see {}, which may still exist (NOT_IN_GROUP); give them access to it, or set \
                 the annotation hawser.dev/deletion-policy to keep",
                resource(view.spec)
            );
            return Outcome::retry(Reason::AtlasAPIAccessNotConfigured, message).into();
        }
        let delete = Step::new(Verb::Delete, resource(view.spec), "its object is being deleted")
            .losing("the project goes with its database users, access list and settings")
            .by(Action::Delete);
        if self.group.is_none() {
            return Outcome::Ready.into();
        }
        // Atlas deletes no project that still has peers or private endpoints.
        let mut plan = self.parts(view, Phase::Deleting).plan(Outcome::Ready.into());
        let is_empty = plan.outcome == Outcome::Ready;
        plan.steps.push(if is_empty { delete } else { delete.foreseen() });
        plan
    }

    async fn apply(&mut self, action: Action, api: &Api) -> Result<Applied, Problem> {
        let api = api.in_project(self.group.as_ref().map_or("", |group| &group.id));
        match action {
            Action::Create(group) => {
                self.group = api.create_project(&group).await.because(Reason::ProjectNotCreatedInAtlas)?;
                if self.group.is_none() {
                    return Ok(Applied::Conflicted);
                }
                if self.awaits_fields {
                    return Ok(Applied::ObserveAgain);
                }
            }
            Action::Tag(tags) => {
                self.group = Some(api.tag_project(&tags).await.because(Reason::ProjectNotUpdatedInAtlas)?);
            }
            Action::AccessList(action) => return Part::<Project>::apply(&mut self.access_list, action, &api).await,
            Action::Field(action) => return Ok(self.fields.apply(action, &api).await),
            Action::Delete => {
                api.delete_project().await.because(Reason::InternalError)?;
                // Credentials that were made for the project go with it, so only now does unseen mean gone.
                match api.project().await {
                    Err(error) if error.is(NOT_VISIBLE) => self.group = None,
                    _ => return Ok(Applied::ObserveAgain),
                }
            }
        }
        Ok(Applied::Recorded)
    }

    fn exists(&self) -> bool {
        self.group.is_some()
    }

    fn check(view: &Decoded<Project>) -> Vec<Invalid> {
        let name = view.spec.name.is_empty().then(|| Invalid::new("spec.name", "must not be empty"));
        name.into_iter().chain(AccessList::check(view)).collect()
    }

    fn doubts(spec: &ProjectSpec) -> Vec<Invalid> {
        [<AccessList as Part<Project>>::doubts(spec), Fields::doubts(spec)].concat()
    }

    fn expiries(spec: &ProjectSpec) -> Vec<Timestamp> {
        <AccessList as Part<Project>>::expiries(spec)
    }

    fn remarks(&self, view: &Decoded<Project>) -> Vec<Notice> {
        [self.access_list.remarks(view), self.unlisted.clone()].concat()
    }
}

impl State {
    fn parts<'a>(&self, view: &'a Decoded<Project>, phase: Phase) -> Parts<'a, Project> {
        let mut parts = Parts::of(view, phase);
        self.fields.add_to(&mut parts, Action::Field);
        parts
    }

    /// Plans the project itself, its tags and its access list.
    fn plan_project(&self, view: &Decoded<Project>) -> Plan<Action> {
        let Plan { steps, outcome } = self.access_list.plan(view);
        let mut plan = Plan { steps: steps.into_iter().map(|step| step.map(Action::AccessList)).collect(), outcome };
        let Some(group) = &self.group else {
            return Plan { steps: [create(view.spec)].into_iter().chain(foreseen(plan.steps)).collect(), ..plan };
        };
        let Some(tags) = view.spec.tags.as_deref().map(sorted) else { return plan };
        let disagrees = |it: &&Sharer<AtlasProject>| it.object.spec.tags.as_ref().is_some_and(|it| sorted(it) != tags);
        if let Some(other) = self.sharers.iter().filter(|it| it.has_precedence).find(disagrees) {
            plan.outcome = sharing::conflict("tags", &other.address);
        } else if tags != sorted(&group.tags) {
            let change = Change::new("tags", Shown::of(&group.tags), Shown::of(&tags));
            let step = Step::new(Verb::Update, resource(view.spec), "its tags differ").changing([change]);
            plan.steps.insert(0, step.by(Action::Tag(tags)).repairing(view.is_unedited()));
        }
        plan
    }
}

impl HasAccessList for Project {
    const FIELD: &'static str = "spec.projectIpAccessList";
    const PENDING: Reason = Reason::Declared {
        name: "ProjectIPAccessListNotActive",
        condition: ACCESS_LIST_CONDITION,
        advice: Advice::Wait,
    };
    const FAILED: Reason = Reason::Declared {
        name: "ProjectIPAccessListNotCreatedInAtlas",
        condition: ACCESS_LIST_CONDITION,
        advice: CORRECT,
    };

    fn entries(spec: &ProjectSpec) -> Option<&[AccessEntry]> {
        spec.project_ip_access_list.as_deref()
    }

    fn conditions(status: ProjectStatus) -> Vec<Condition> {
        status.conditions
    }

    fn keep_newly_expired(view: &Decoded<Self>, expired: &mut Entries) {
        let is_adopting = view.object.id().is_none();
        let reported = entry::by_source(&view.status().expired_ip_access_list);
        expired.retain(|source, it| !is_adopting && reported.get(source).and_then(entry::expiry) != entry::expiry(it));
    }
}

fn resource(spec: &ProjectSpec) -> String {
    format!("Atlas project {}", spec.name)
}

fn project_with_id(id: &str) -> String {
    format!("Atlas project with the id {id}")
}

fn create(spec: &ProjectSpec) -> Step<Action> {
    let group = NewGroup {
        name: spec.name.clone(),
        with_default_alerts_settings: spec.with_default_alerts_settings,
        // The API has no name for "no restrictions".
        region_usage_restrictions: spec.region_usage_restrictions.clone().filter(|restriction| restriction != "NONE"),
        tags: spec.tags.clone(),
    };
    let changes = Change::between("", &Value::Null, &json!(group));
    Step::new(Verb::Create, resource(spec), "Atlas has no project of that name")
        .changing(changes)
        .by(Action::Create(group))
}
