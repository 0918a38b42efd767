//! A project's `settings`. A switch that the spec leaves out stays as Atlas has it.

use hawser_engine::{Applied, Step, Verb};
use serde_json::{Map, Value};

use super::Project;
use crate::api::{Lenient, ProjectSettings, ProjectSpec};
use crate::client::{self, Api};
use crate::lifecycle::{Because, CORRECT, Decoded, Outcome, Part, Plan, Problem, Reason};
use crate::parts::document::Patch;
use crate::parts::field::Field;

const CONDITION: &str = "ProjectSettingsReady";
const FAILED: Reason = Reason::Declared { name: CONDITION, condition: CONDITION, advice: CORRECT };

#[derive(Default)]
pub struct Settings(ProjectSettings);

impl Field<Project> for Settings {
    type Spec = ProjectSettings;

    const POINTERS: &'static [&'static str] = &["/settings"];
    const REASONS: &'static [Reason] = &[FAILED];

    fn field(spec: &ProjectSpec) -> Option<&Lenient<ProjectSettings>> {
        spec.settings.as_ref()
    }

    fn is_in_use(view: &Decoded<Project>) -> bool {
        Self::is_set(view.spec)
    }
}

impl Part<Project> for Settings {
    type Action = Map<String, Value>;

    const CONDITION: &'static str = CONDITION;
    const UNREAD: Reason = FAILED;

    async fn read(_: &Decoded<'_, Project>, api: &Api) -> client::Result<Self> {
        api.project_settings().await.map(Self)
    }

    fn plan(&self, view: &Decoded<Project>) -> Plan<Self::Action> {
        let Some(stated) = Self::wanted(view.spec) else { return Outcome::Ready.into() };
        let Patch { body, changes } = Patch::between(&self.0, stated);
        if body.is_empty() {
            return Outcome::Ready.into();
        }
        let step = Step::new(Verb::Update, "project settings", "they differ from the spec").changing(changes);
        Plan { steps: vec![step.by(body).repairing(Self::is_unedited(view))], outcome: Outcome::Ready }
    }

    async fn apply(&mut self, patch: Self::Action, api: &Api) -> Result<Applied, Problem> {
        self.0 = api.update_project_settings(&patch).await.because(FAILED)?;
        Ok(Applied::Recorded)
    }
}
