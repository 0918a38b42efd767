//! A project's `regionalizedPrivateEndpoint`. A change in either direction changes connection strings.

use hawser_engine::{Applied, Change, Notice, Shown, Step, Verb};

use super::Project;
use crate::api::{Lenient, ProjectSpec, ProjectStatus, RegionalEndpoints};
use crate::client::{self, Api};
use crate::lifecycle::{Because, CORRECT, Decoded, Outcome, Part, Plan, Problem, Reason};
use crate::parts::field::Field;
use crate::parts::protection::{Protection, Unwanted};

const CONDITION: &str = "RegionalizedPrivateEndpointReady";
const FAILED: Reason = Reason::Declared {
    name: "ProjectRegionalizedEndpointModeIsNotReadyInAtlas",
    condition: CONDITION,
    advice: CORRECT,
};
const ENABLED: &str = "enabled";
const NEW_STRINGS: &str = "the private connection strings of sharded clusters in several regions change";

#[derive(Default)]
pub struct RegionalMode {
    is_on: bool,
}

impl Field<Project> for RegionalMode {
    type Spec = RegionalEndpoints;

    const POINTERS: &'static [&'static str] = &["/regionalizedPrivateEndpoint"];
    const REASONS: &'static [Reason] = &[FAILED];

    fn field(spec: &ProjectSpec) -> Option<&Lenient<RegionalEndpoints>> {
        spec.regionalized_private_endpoint.as_ref()
    }

    /// The Go operator writes `enabled: false` back as an empty block.
    fn is_set(spec: &ProjectSpec) -> bool {
        spec.regionalized_private_endpoint.is_some()
    }

    fn is_in_use(view: &Decoded<Project>) -> bool {
        Self::is_set(view.spec) || view.has_note_of(CONDITION)
    }

    fn write_status(&self, _: &Decoded<Project>, _: &Outcome, status: &mut ProjectStatus) {
        status.regionalized_private_endpoint = Some(RegionalEndpoints { enabled: Some(self.is_on) });
    }
}

impl Part<Project> for RegionalMode {
    type Action = bool;

    const CONDITION: &'static str = CONDITION;
    const UNREAD: Reason = FAILED;

    async fn read(_: &Decoded<'_, Project>, api: &Api) -> client::Result<Self> {
        Ok(Self { is_on: api.has_regional_endpoints().await? })
    }

    fn plan(&self, view: &Decoded<Project>) -> Plan<bool> {
        let unwanted = self.unwanted(view);
        let mut steps = Vec::from_iter(unwanted.record::<Project, Self, _>(view));
        let goal = if self.is_on { !unwanted.ends(ENABLED) } else { stated(view.spec) == Some(true) };
        if goal != self.is_on {
            let replica_sets = if goal { ", and the project can have no replica sets" } else { "" };
            let step = Step::new(Verb::Update, "regionalized private endpoints", "the mode differs from the spec")
                .changing([Change::new(ENABLED, Shown::of(self.is_on), Shown::of(goal))])
                .losing(format!("{NEW_STRINGS}{replica_sets}"));
            steps.push(step.by(goal).repairing(Self::is_unedited(view)));
        }
        Plan { steps, outcome: Outcome::Ready }
    }

    async fn apply(&mut self, is_on: bool, api: &Api) -> Result<Applied, Problem> {
        api.set_regional_endpoints(is_on).await.because(FAILED)?;
        self.is_on = is_on;
        Ok(Applied::Recorded)
    }

    fn remarks(&self, view: &Decoded<Project>) -> Vec<Notice> {
        self.unwanted(view).remarks
    }
}

impl RegionalMode {
    /// Without the block, the mode is Atlas's business and is not named.
    fn unwanted(&self, view: &Decoded<Project>) -> Unwanted {
        let present = (self.is_on && Self::is_set(view.spec)).then(|| Protection {
            key: ENABLED,
            described: "private endpoints regionalized",
            field: "spec.regionalizedPrivateEndpoint.enabled",
            is_switch: true,
            stated: stated(view.spec),
            is_own: stated(view.spec).is_none() || view.history.had(|earlier| stated(earlier) == Some(true)),
        });
        Unwanted::among::<Project, Self>(view, present)
    }
}

fn stated(spec: &ProjectSpec) -> Option<bool> {
    RegionalMode::wanted(spec)?.enabled
}
