//! A project's `auditing`. What Atlas records is a protection, so only an edit or an approval makes it record less.

use hawser_engine::{Applied, Invalid, Notice, Step, Verb};
use serde_json::{Map, Value};

use super::Project;
use crate::api::{Auditing, Lenient, ProjectSpec};
use crate::client::{self, Api};
use crate::lifecycle::{Because, CORRECT, Decoded, Outcome, Part, Plan, Problem, Reason, Surroundings};
use crate::parts::document::Patch;
use crate::parts::field::Field;
use crate::parts::protection::{Protection, Unwanted, is_left_to_another};

const CONDITION: &str = "AuditingReady";
const FAILED: Reason = Reason::Declared { name: "ProjectAuditingReady", condition: CONDITION, advice: CORRECT };

/// The filter that matches every event.
const NO_FILTER: &str = "{}";

// The keys of the protections.
const ENABLED: &str = "enabled";
const SUCCESSES: &str = "successes";
const ALL_EVENTS: &str = "allEvents";
const OTHER_FILTER: &str = "otherFilter";

#[derive(Default)]
pub struct AuditLog {
    present: Auditing,
    is_left_to_another: bool,
}

impl Field<Project> for AuditLog {
    type Spec = Auditing;

    const POINTERS: &'static [&'static str] = &["/auditing"];
    const REASONS: &'static [Reason] = &[FAILED];

    fn field(spec: &ProjectSpec) -> Option<&Lenient<Auditing>> {
        spec.auditing.as_ref()
    }

    /// The Go operator writes `enabled: false` back as an empty block.
    fn is_set(spec: &ProjectSpec) -> bool {
        spec.auditing.is_some()
    }

    fn is_in_use(view: &Decoded<Project>) -> bool {
        Self::is_set(view.spec) || had(view, is_on) || view.has_note_of(CONDITION)
    }
}

impl Part<Project> for AuditLog {
    type Action = Map<String, Value>;

    const CONDITION: &'static str = CONDITION;
    const UNREAD: Reason = FAILED;

    async fn read(_: &Decoded<'_, Project>, api: &Api) -> client::Result<Self> {
        Ok(Self { present: api.auditing().await?, is_left_to_another: false })
    }

    async fn observe(view: &Decoded<'_, Project>, api: &Api, around: &Surroundings) -> Result<Self, Problem> {
        let is_left_to_another = is_left_to_another::<Project, Self>(view, around);
        Ok(Self { is_left_to_another, ..Self::read(view, api).await.because(FAILED)? })
    }

    fn plan(&self, view: &Decoded<Project>) -> Plan<Self::Action> {
        let unwanted = self.unwanted(view);
        let mut steps = Vec::from_iter(unwanted.record::<Project, Self, _>(view));
        let (present, goal) = (self.present_in_full(), self.goal(view, &unwanted));
        let changes = Patch::between(&present, &goal).changes;
        if !changes.is_empty() {
            // Atlas's description gives the switches defaults, so one that is not sent might be switched off.
            let body = Patch::between(&Auditing::default(), &goal).body;
            let step = Step::new(Verb::Update, "auditing", "it differs from the spec").changing(changes);
            steps.push(step.losing_if(loss(&present, &goal)).by(body).repairing(Self::is_unedited(view)));
        }
        Plan { steps, outcome: Outcome::Ready }
    }

    async fn apply(&mut self, body: Self::Action, api: &Api) -> Result<Applied, Problem> {
        self.present = api.update_auditing(&body).await.because(FAILED)?;
        Ok(Applied::Recorded)
    }

    fn doubts(spec: &ProjectSpec) -> Vec<Invalid> {
        let says_what = |it: &&Auditing| it.audit_filter.is_some() || records_successes(it);
        let is_idle = Self::wanted(spec).filter(says_what).is_some_and(|it| it.enabled.is_none());
        Vec::from_iter(is_idle.then(|| Invalid::new("spec.auditing", "switches nothing on without enabled: true")))
    }

    fn remarks(&self, view: &Decoded<Project>) -> Vec<Notice> {
        self.unwanted(view).remarks
    }
}

impl AuditLog {
    fn present_in_full(&self) -> Auditing {
        Auditing {
            enabled: Some(is_on(&self.present)),
            audit_authorization_success: Some(records_successes(&self.present)),
            audit_filter: Some(filter(&self.present).to_owned()),
        }
    }

    fn unwanted(&self, view: &Decoded<Project>) -> Unwanted {
        if !is_on(&self.present) || self.is_left_to_another {
            return Unwanted::default();
        }
        let stated = Self::wanted(view.spec);
        let mut present = vec![Protection {
            key: ENABLED,
            described: "auditing on",
            field: "spec.auditing.enabled",
            is_switch: true,
            stated: stated.and_then(|it| it.enabled),
            is_own: had(view, is_on) || stated.is_some_and(|it| it.enabled.is_none()),
        }];
        let Some(stated) = stated.filter(|it| is_on(it)) else {
            return Unwanted::among::<Project, Self>(view, present);
        };
        present.extend(records_successes(&self.present).then(|| Protection {
            key: SUCCESSES,
            described: "recording permitted actions",
            field: "spec.auditing.auditAuthorizationSuccess",
            is_switch: true,
            stated: stated.audit_authorization_success,
            is_own: had(view, records_successes),
        }));
        present.extend(records_all_events(&self.present).then(|| Protection {
            key: ALL_EVENTS,
            described: "recording every event",
            field: "spec.auditing.auditFilter",
            is_switch: false,
            stated: Some(records_all_events(stated)),
            is_own: had(view, |earlier| is_on(earlier) && records_all_events(earlier)),
        }));
        // Of two filters, hawser cannot tell which records more.
        let differs = |other: &Auditing| !is_same_filter(filter(other), filter(stated));
        let may_narrow = !records_all_events(&self.present) && !records_all_events(stated) && differs(&self.present);
        present.extend(may_narrow.then(|| Protection {
            key: OTHER_FILTER,
            described: "another audit filter",
            field: "spec.auditing.auditFilter",
            is_switch: false,
            stated: Some(false),
            is_own: had(view, |earlier| is_on(earlier) && differs(earlier)),
        }));
        Unwanted::among::<Project, Self>(view, present)
    }

    /// What Atlas is to have, with every field stated.
    fn goal(&self, view: &Decoded<Project>, unwanted: &Unwanted) -> Auditing {
        let (present, stated) = (self.present_in_full(), Self::wanted(view.spec).cloned().unwrap_or_default());
        let stays_on = is_on(&present) && !unwanted.ends(ENABLED);
        if self.is_left_to_another || (stays_on && !is_on(&stated)) {
            return present;
        }
        let successes = match stays_on && records_successes(&present) {
            true => Some(!unwanted.ends(SUCCESSES)),
            false => stated.audit_authorization_success.or(had(view, records_successes).then_some(false)),
        };
        let reset = had(view, |earlier| earlier.audit_filter.is_some()).then(|| NO_FILTER.to_owned());
        let may_narrow = !stays_on || unwanted.ends(ALL_EVENTS) || unwanted.ends(OTHER_FILTER);
        let is_new =
            |text: &String| (may_narrow || is_same_filter(text, NO_FILTER)) && !is_same_filter(text, filter(&present));
        Auditing {
            enabled: Some(is_on(&stated)),
            audit_authorization_success: successes.or(present.audit_authorization_success),
            audit_filter: stated.audit_filter.or(reset).filter(is_new).or(present.audit_filter.clone()),
        }
    }
}

fn loss(present: &Auditing, goal: &Auditing) -> Option<String> {
    if !is_on(present) {
        return None;
    }
    if !is_on(goal) {
        return Some("the clusters stop writing their audit logs".to_owned());
    }
    let drops_successes = records_successes(present) && !records_successes(goal);
    let may_narrow = filter(goal) != filter(present) && !records_all_events(goal);
    let lost = [(drops_successes, "permitted actions"), (may_narrow, "events that only the former filter matches")];
    let lost: Vec<_> = lost.into_iter().filter_map(|(is_lost, what)| is_lost.then_some(what)).collect();
    (!lost.is_empty()).then(|| format!("the audit logs no longer record {}", lost.join(" or ")))
}

fn had(view: &Decoded<Project>, test: impl Fn(&Auditing) -> bool) -> bool {
    view.history.had(|earlier| AuditLog::wanted(earlier).is_some_and(&test))
}

fn is_on(auditing: &Auditing) -> bool {
    auditing.enabled == Some(true)
}

fn records_successes(auditing: &Auditing) -> bool {
    auditing.audit_authorization_success == Some(true)
}

pub fn records_all_events(auditing: &Auditing) -> bool {
    is_same_filter(filter(auditing), NO_FILTER)
}

fn filter(auditing: &Auditing) -> &str {
    auditing.audit_filter.as_deref().unwrap_or(NO_FILTER)
}

/// MongoDB takes more than strict JSON in a filter, and such a filter is compared as text.
fn is_same_filter(one: &str, other: &str) -> bool {
    let parsed = |text: &str| serde_json::from_str::<Value>(text).unwrap_or_else(|_| text.trim().into());
    parsed(one) == parsed(other)
}
