//! Reads, plans and writes a project: the project itself with its tags and access list, and then its other fields.

use hawser_engine::{Address, Applied, Change, Invalid, Notice, Phase, Shown, Step, Verb};
use jiff::Timestamp;
use serde_json::{Value, json};

use super::fields::Fields;
use super::{Action, Project, State, resource};
use crate::access_list::{AccessList, HasAccessList};
use crate::api::{AtlasProject, ProjectSpec, sorted};
use crate::client::projects::{Group, NOT_IN_GROUP, NOT_VISIBLE, NewGroup};
use crate::client::{self, Api};
use crate::lifecycle::{Because, Decoded, Outcome, Part, Plan, Problem, Reason, Surroundings, foreseen};
use crate::parts::independent::Parts;
use crate::sharing::{self, Sharer};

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
    pub(super) fn parts<'a>(&self, view: &'a Decoded<Project>, phase: Phase) -> Parts<'a, Project> {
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
