//! A project's `maintenanceWindow`.

mod request;

use hawser_engine::{Applied, Change, Invalid, Notice, Step, Verb};
use request::{Request, Requests};
use serde_json::json;

use super::Project;
use crate::api::{Lenient, MaintenanceWindow, ProjectSpec};
use crate::client::project_documents::Window;
use crate::client::{self, Api};
use crate::lifecycle::{
    APPROVE, Because, CORRECT, Decoded, Part, Plan, Problem, Reason, Surroundings, is_true_since, without_zeros,
};
use crate::parts::field::Field;
use crate::parts::protection::{Protection, Unwanted, is_left_to_another};

const CONDITION: &str = "MaintenanceWindowReady";
const NOT_READ: Reason = reason("ProjectWindowNotObtainedFromAtlas");
const NOT_SET: Reason = reason("ProjectWindowNotCreatedInAtlas");
const NOT_DEFERRED: Reason = reason("ProjectWindowNotDeferredInAtlas");
/// The Go operator spells this one with a small letter.
const NOT_REMOVED: Reason = reason("projectWindowNotDeletedInAtlas");

const RESOURCE: &str = "maintenance window";
/// The key of the protection.
const WINDOW: &str = "window";

const fn reason(name: &'static str) -> Reason {
    Reason::Declared { name, condition: CONDITION, advice: CORRECT }
}

#[derive(Default)]
pub struct Maintenance {
    present: Window,
    requests: Requests,
    is_left_to_another: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Action {
    Set(Window),
    Remove,
    Request(Request),
}

impl Field<Project> for Maintenance {
    type Spec = MaintenanceWindow;

    const POINTERS: &'static [&'static str] = &["/maintenanceWindow"];
    const REASONS: &'static [Reason] = &[NOT_READ, NOT_SET, NOT_DEFERRED, NOT_REMOVED];

    fn field(spec: &ProjectSpec) -> Option<&Lenient<MaintenanceWindow>> {
        spec.maintenance_window.as_ref()
    }

    /// Switches that are off describe no window.
    fn is_set(spec: &ProjectSpec) -> bool {
        Self::field(spec).is_some_and(|field| !without_zeros(field.written().clone()).is_null())
    }

    fn is_in_use(view: &Decoded<Project>) -> bool {
        Self::is_set(view.spec) || view.history.had(Self::is_set) || view.has_note_of(CONDITION) || was_ready(view)
    }
}

impl Part<Project> for Maintenance {
    type Action = Action;

    const CONDITION: &'static str = CONDITION;
    const UNREAD: Reason = NOT_READ;

    async fn read(view: &Decoded<'_, Project>, api: &Api) -> client::Result<Self> {
        Ok(Self { present: api.maintenance_window().await?, requests: Requests::of(view), is_left_to_another: false })
    }

    async fn observe(view: &Decoded<'_, Project>, api: &Api, around: &Surroundings) -> Result<Self, Problem> {
        let is_left_to_another = is_left_to_another::<Project, Self>(view, around);
        Ok(Self { is_left_to_another, ..Self::read(view, api).await.because(NOT_READ)? })
    }

    fn plan(&self, view: &Decoded<Project>) -> Plan<Action> {
        let stated = stated(view.spec);
        let unwanted = self.unwanted(view);
        let mut steps = Vec::from_iter(unwanted.record::<Project, Self, _>(view));
        steps.extend(stated.and_then(|stated| self.set(view, stated)));
        steps.extend(unwanted.ends(WINDOW).then(|| {
            Step::new(Verb::Delete, RESOURCE, "it was removed from the spec")
                .losing("Atlas may then restart the clusters' nodes for maintenance at any hour")
                .by(Action::Remove)
        }));
        let request = self.requests.plan(view);
        steps.extend(request.steps.into_iter().map(|step| step.map(Action::Request)));
        Plan { steps, outcome: request.outcome }
    }

    async fn apply(&mut self, action: Action, api: &Api) -> Result<Applied, Problem> {
        match action {
            Action::Set(window) => {
                api.set_maintenance_window(&window).await.because(NOT_SET)?;
                self.present = window;
            }
            Action::Remove => {
                api.remove_maintenance_window().await.because(NOT_REMOVED)?;
                self.present = Window::default();
            }
            Action::Request(request) => return Ok(self.requests.send(request, &self.present, api).await),
        }
        Ok(Applied::Recorded)
    }

    fn check(view: &Decoded<Project>) -> Vec<Invalid> {
        let Some(stated) = stated(view.spec) else { return Vec::new() };
        let day = stated.day_of_week.is_none();
        let both = stated.start_asap == Some(true) && stated.defer == Some(true);
        let day = day.then(|| Invalid::new("spec.maintenanceWindow.dayOfWeek", "this field is required"));
        let both = both.then(|| Invalid::new("spec.maintenanceWindow", "only one of startASAP and defer may be true"));
        day.into_iter().chain(both).collect()
    }

    fn remarks(&self, view: &Decoded<Project>) -> Vec<Notice> {
        let kept = stated(view.spec).and_then(|stated| self.kept_hour(view, stated)).map(|hour| {
            let remedy = format!("set spec.maintenanceWindow.hourOfDay to another hour or {APPROVE}");
            Notice::left_alone(format!(
                "Atlas keeps maintenance at hour {hour}, and not at 0; to change that, {remedy}"
            ))
        });
        self.unwanted(view).remarks.into_iter().chain(kept).chain(self.requests.remark(view)).collect()
    }
}

impl Maintenance {
    /// An earlier spec that describes another window was never applied, and owns nothing.
    fn unwanted(&self, view: &Decoded<Project>) -> Unwanted {
        let describes_it = |earlier: &MaintenanceWindow| {
            earlier.day_of_week == self.present.day_of_week
                && earlier.hour_of_day.is_none_or(|hour| hour == self.present.hour_of_day.unwrap_or_default())
        };
        let present = (self.present.is_defined() && !self.is_left_to_another).then(|| Protection {
            key: WINDOW,
            described: "the maintenance window",
            field: "spec.maintenanceWindow",
            is_switch: false,
            stated: stated(view.spec).map(|_| true),
            is_own: was_ready(view) || had(view, describes_it),
        });
        Unwanted::among::<Project, Self>(view, present)
    }

    /// Atlas's hour, if it stays although the spec means 0. The Go operator drops that 0 from specs and requests, so it
    /// may never have been applied.
    fn kept_hour(&self, view: &Decoded<Project>, stated_now: &MaintenanceWindow) -> Option<i64> {
        let applied_hour = view.history.applied.as_ref().and_then(stated).map(|applied| applied.hour_of_day);
        let is_asked_for = match stated_now.hour_of_day {
            Some(0) => applied_hour != Some(None) || !view.was_ready_as_it_stands(),
            Some(_) => true,
            None => false,
        };
        let had_another = had(view, |earlier| earlier.hour_of_day.is_some_and(|hour| hour != 0));
        let is_kept = self.present.is_defined() && !is_asked_for && !had_another && !view.is_left_alone_approved;
        self.present.hour_of_day.filter(|hour| is_kept && *hour != 0)
    }

    fn set(&self, view: &Decoded<Project>, stated: &MaintenanceWindow) -> Option<Step<Action>> {
        let defers = self.present.auto_defer_once_enabled.unwrap_or_default();
        let reset = had(view, |earlier| earlier.auto_defer == Some(true)).then_some(false);
        let goal = Window {
            day_of_week: stated.day_of_week,
            hour_of_day: Some(self.kept_hour(view, stated).or(stated.hour_of_day).unwrap_or_default()),
            auto_defer_once_enabled: Some(stated.auto_defer.or(reset).unwrap_or(defers)),
            protected_hours: None,
        };
        let present = Window {
            day_of_week: self.present.day_of_week.filter(|_| self.present.is_defined()),
            hour_of_day: self.present.is_defined().then(|| self.present.hour_of_day.unwrap_or_default()),
            auto_defer_once_enabled: Some(defers),
            protected_hours: None,
        };
        let changes = Change::between("", &json!(present), &json!(goal));
        (!changes.is_empty()).then(|| {
            let step = Step::new(Verb::Update, RESOURCE, "it differs from the spec").changing(changes);
            step.by(Action::Set(goal)).repairing(Self::is_unedited(view))
        })
    }
}

fn stated(spec: &ProjectSpec) -> Option<&MaintenanceWindow> {
    Maintenance::wanted(spec).filter(|_| Maintenance::is_set(spec))
}

fn had(view: &Decoded<Project>, test: impl Fn(&MaintenanceWindow) -> bool) -> bool {
    view.history.had(|earlier| stated(earlier).is_some_and(&test))
}

/// Whether Atlas had the spec's window at the last pass, of hawser or of the Go operator.
fn was_ready(view: &Decoded<Project>) -> bool {
    view.object.status.as_ref().is_some_and(|status| is_true_since(&status.conditions, CONDITION).is_some())
}
