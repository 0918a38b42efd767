//! `startASAP` and `defer`. Each is sent at most once for each change to true.
//!
//! Atlas shows no lasting trace of either, so the object notes a request before it sends it. One whose answer never
//! came is named, and is not sent again.

use hawser_engine::{Applied, Change, Notice, Step, Verb};
use serde::{Deserialize, Serialize};

use super::{CONDITION, NOT_DEFERRED, NOT_SET, stated, was_ready};
use crate::api::ProjectSpec;
use crate::client::project_documents::Window;
use crate::client::{Api, AtlasError};
use crate::lifecycle::{Because, Decoded, Outcome, Plan, Problem};
use crate::project::Project;

const NOTE: &str = "request";

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Request {
    Start,
    Defer,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
enum Answer {
    Unknown,
    Accepted,
    Refused(String),
}

type Note = Option<(Request, Answer)>;

#[derive(Default)]
pub struct Requests {
    /// The request that has been sent, or may have been.
    last: Note,
    /// Why the request did not get through in this pass. It is certain to have had no effect, and is tried again.
    obstacle: Option<Problem>,
}

impl Request {
    fn of(spec: &ProjectSpec) -> Option<Self> {
        let window = stated(spec)?;
        let start = (window.start_asap == Some(true)).then_some(Self::Start);
        start.or((window.defer == Some(true)).then_some(Self::Defer))
    }

    fn field(self) -> &'static str {
        match self {
            Self::Start => "startASAP",
            Self::Defer => "defer",
        }
    }

    fn step(self) -> Step<Self> {
        let (reason, loss) = match self {
            Self::Start => {
                ("it is to start", Some("Atlas restarts the clusters' nodes now, which cannot be called off"))
            }
            Self::Defer => ("it is to be put off by a week", None),
        };
        let step = Step::new(Verb::Update, "scheduled maintenance", reason).losing_if(loss.map(str::to_owned));
        step.changing([Change::set(self.field(), true)])
    }
}

impl Requests {
    /// With no note, a request in a spec that was applied and ready is one that the Go operator has sent.
    pub fn of(view: &Decoded<Project>) -> Self {
        let applied = view.history.applied.as_ref().and_then(Request::of).filter(|_| was_ready(view));
        let noted: Note = view.note(CONDITION, NOTE);
        Self { last: noted.or(applied.map(|request| (request, Answer::Accepted))), obstacle: None }
    }

    pub fn plan(&self, view: &Decoded<Project>) -> Plan<Request> {
        let current = self.current(view);
        let Some(due) = Request::of(view.spec).filter(|_| current.is_none()) else {
            let record = view.record_note(CONDITION, NOTE, &current, "remember what became of a maintenance request");
            return Plan { steps: Vec::from_iter(record), outcome: Outcome::Ready };
        };
        if let Some(obstacle) = &self.obstacle {
            let forget = view.record_note(CONDITION, NOTE, &Note::None, "the maintenance request did not get through");
            return Plan { steps: forget.into_iter().chain([due.step()]).collect(), outcome: obstacle.clone().into() };
        }
        let note = Some((due, Answer::Unknown));
        let record = view.record_note(CONDITION, NOTE, &note, "a maintenance request must not be sent twice");
        let steps = record.map(Step::preparing_next_write).into_iter().chain([due.step().by(due)]).collect();
        Plan { steps, outcome: Outcome::Ready }
    }

    pub async fn send(&mut self, request: Request, window: &Window, api: &Api) -> Applied {
        let (result, reason) = match request {
            Request::Start => (api.start_maintenance(window).await, NOT_SET),
            Request::Defer => (api.defer_maintenance().await, NOT_DEFERRED),
        };
        let (answer, applied) = match result {
            Ok(()) => (Answer::Accepted, Applied::Recorded),
            Err(error) if error.is_about_credentials() || error.wait().is_some() => {
                self.obstacle = Err::<(), _>(error).because(reason).err();
                return Applied::NotMade;
            }
            Err(AtlasError::Refused { status, code, .. }) if status.is_client_error() => {
                (Answer::Refused(code), Applied::NotMade)
            }
            Err(_) => (Answer::Unknown, Applied::Unconfirmed),
        };
        self.last = Some((request, answer));
        applied
    }

    pub fn remark(&self, view: &Decoded<Project>) -> Option<Notice> {
        let (request, answer) = self.current(view)?;
        let field = format!("spec.maintenanceWindow.{}", request.field());
        let what = match answer {
            Answer::Accepted => return None,
            Answer::Unknown => format!("Atlas did not confirm {field}"),
            Answer::Refused(code) => format!("Atlas refused {field} ({code})"),
        };
        let message = format!("{what}; to send it again, set it to false and then to true");
        Some(Notice::warning("MaintenanceRequestFailed", message).for_plans())
    }

    /// The last request, while the spec still has it.
    fn current(&self, view: &Decoded<Project>) -> Note {
        self.last.clone().filter(|(request, _)| Some(*request) == Request::of(view.spec))
    }
}
