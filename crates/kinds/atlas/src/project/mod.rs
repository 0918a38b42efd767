//! AtlasProject.

pub mod access_roles;
pub mod auditing;
mod compliance;
pub mod encryption;
mod fields;
mod maintenance;
mod part;
mod regional_endpoints;
mod settings;
#[cfg(test)]
mod tests;
mod unlisted;
pub mod x509;

use fields::{FieldAction, Fields};
use hawser_engine::{
    Address, Advice, ClusterError, Condition, Invalid, Notice, Phase, Reader, Report, Stake, has_finalizer,
};
use kube::api::DynamicObject;

use crate::access_list::entry::{self, Entries};
use crate::access_list::{self, AccessList, CONDITION as ACCESS_LIST_CONDITION, Comparison, HasAccessList};
use crate::api::{AccessEntry, AtlasIPAccessList, AtlasProject, ProjectSpec, ProjectStatus, Tag};
use crate::client::Api;
use crate::client::projects::{Group, NewGroup};
use crate::lifecycle::claims::{self, Projects};
use crate::lifecycle::ownership::project_named;
use crate::lifecycle::{
    Because, CORRECT, Cleanup, Decoded, Installation, Managed, Outcome, Part, Problem, ProjectLink, ProjectRefs,
    Reason, Successor, Surroundings, markers,
};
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
