//! Lays a report over the stored status.

use jiff::Timestamp;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value, json};

use crate::bounds::shortened;
use crate::crd::Shape;
use crate::{
    AWAITING_APPROVAL, Condition, Notice, Outcome, PAUSED, PAUSED_CONDITION, Report, UNSERVED_CONDITION, UNSERVED_LEAD,
};

const CONDITIONS: &str = "conditions";
const OBSERVED_GENERATION: &str = "observedGeneration";
const RECONCILING: &str = "Reconciling";
const STALLED: &str = "Stalled";

/// A report with its kind's types gone.
#[derive(Debug, Default)]
pub struct StatusEdit {
    fields: Map<String, Value>,
    cleared: Vec<String>,
    conditions: Vec<Condition>,
    retired: Vec<&'static str>,
    /// Whether the kind's report says anything about status. Only then has the spec been observed.
    sets_status: bool,
    pub notices: Vec<Notice>,
}

impl StatusEdit {
    /// `stored` shows which of the present fields the status type knows, and so may clear.
    pub fn new<S: Serialize + DeserializeOwned>(report: Report<S>, stored: &Value) -> Self {
        let fields_of = |status: &S| match json!(status) {
            Value::Object(fields) => {
                fields.into_iter().filter(|(name, value)| name != CONDITIONS && !value.is_null()).collect()
            }
            _ => Map::new(),
        };
        let sets_status = report.status.is_some() || !report.conditions.is_empty() || !report.retired.is_empty();
        let known = if report.status.is_some() { S::deserialize(stored).ok() } else { None };
        Self {
            cleared: known.iter().flat_map(fields_of).map(|(name, _)| name).collect(),
            fields: report.status.as_ref().map(fields_of).unwrap_or_default(),
            conditions: report.conditions,
            retired: report.retired,
            sets_status,
            notices: report.notices,
        }
    }

    /// Adds what kstatus needs and the kind's own conditions do not tell it: it knows only `Ready`, and cannot see
    /// from that whether waiting will help.
    pub fn add_kstatus<R>(&mut self, outcome: &Outcome<R>) {
        if self.conditions.is_empty() {
            return;
        }
        let failing: Vec<_> = self.conditions.iter().filter(|it| !it.is_true()).map(|it| it.type_.as_str()).collect();
        let is_unsaid = !failing.is_empty() && !failing.contains(&"Ready");
        self.conditions.extend(match outcome {
            Outcome::Stuck(cause) => Some(Condition::new(STALLED, true, "Stuck", &cause.message)),
            Outcome::Waiting(cause) if is_unsaid => Some(Condition::new(RECONCILING, true, "Waiting", &cause.message)),
            Outcome::Retry(cause) if is_unsaid => Some(Condition::new(RECONCILING, true, "Retrying", &cause.message)),
            _ => None,
        });
        self.retired.extend([RECONCILING, STALLED]);
    }

    /// Names the fields that hawser does not act on. Those that the user has not accepted get a condition of their own.
    pub fn name_unhandled(&mut self, ready_type: &str, paths: &[String], is_accepted: impl Fn(&str) -> bool) {
        if !self.sets_status {
            return;
        }
        self.retired.push(UNSERVED_CONDITION);
        if paths.is_empty() {
            return;
        }
        let unaccepted: Vec<_> = paths.iter().map(String::as_str).filter(|path| !is_accepted(path)).collect();
        if !unaccepted.is_empty() {
            let message = format!("{UNSERVED_LEAD}{}", unaccepted.join(", "));
            self.conditions.push(Condition::new(UNSERVED_CONDITION, true, "NotAccepted", message));
        }
        let note = format!("{UNSERVED_LEAD}{}", paths.join(", "));
        // A failure's message says only what went wrong.
        if let Some(ready) = self.conditions.iter_mut().find(|it| it.type_ == ready_type && it.is_true()) {
            ready.message = if ready.message.is_empty() { note.clone() } else { format!("{}; {note}", ready.message) };
        }
        self.notices.push(Notice::warning(UNSERVED_CONDITION, note));
    }

    pub fn note_pause(&mut self, is_paused: bool) {
        self.retired.push(PAUSED_CONDITION);
        if is_paused {
            let message = format!("hawser does nothing for this object until the annotation {PAUSED} is removed");
            self.conditions.push(Condition::new(PAUSED_CONDITION, true, "Annotated", message));
        }
    }

    /// `held` is the condition that lists the held steps, if there are any.
    pub fn note_hold<R>(&mut self, held: Option<Condition>, outcome: &Outcome<R>) {
        if self.sets_status {
            self.retired.push(AWAITING_APPROVAL);
        }
        if let Some((held, cause)) = held.zip(outcome.cause()) {
            self.conditions.push(held);
            // Some kinds turn every cause into an event.
            self.notices.retain(|notice| !notice.message.contains(&cause.message));
            self.notices.push(Notice::warning(AWAITING_APPROVAL, &cause.message));
        }
    }

    /// The name of the largest field, and its length as JSON.
    pub fn largest_field(&self) -> Option<(String, usize)> {
        self.fields.iter().map(|(name, value)| (name.clone(), value.to_string().len())).max_by_key(|(_, bytes)| *bytes)
    }

    pub fn leave_out(&mut self, field: &str) {
        self.fields.remove(field);
        self.cleared.push(field.to_owned());
    }

    /// The status to write, or `None` when the server would end up with what it has.
    pub fn applied_to(&self, stored: &Value, shape: &Shape, generation: i64, now: Timestamp) -> Option<Value> {
        let has_retired = |old: &Value| self.retired.iter().any(|retired| old["type"] == *retired);
        let retires_one = stored[CONDITIONS].as_array().is_some_and(|all| all.iter().any(has_retired));
        if !self.sets_status && self.conditions.is_empty() && !retires_one {
            return None;
        }
        let kept = stored.as_object().into_iter().flatten().filter(|(name, _)| !self.cleared.contains(name));
        let mut status: Map<_, _> = kept.map(|(name, value)| (name.clone(), value.clone())).collect();
        status.extend(self.fields.clone());
        if self.sets_status {
            status.insert(OBSERVED_GENERATION.to_owned(), json!(generation));
        }
        if !self.conditions.is_empty() || status.contains_key(CONDITIONS) {
            status.insert(CONDITIONS.to_owned(), self.conditions_over(&stored[CONDITIONS], generation, now));
        }
        let mut status = Value::Object(status);
        shape.conform(&mut status);
        (status != *stored).then_some(status)
    }

    fn conditions_over(&self, stored: &Value, generation: i64, now: Timestamp) -> Value {
        let reported = |old: &Value| self.conditions.iter().any(|new| old["type"] == new.type_);
        let mut all = stored.as_array().cloned().unwrap_or_default();
        all.retain(|old| reported(old) || !self.retired.iter().any(|retired| old["type"] == *retired));
        for new in &self.conditions {
            let old = all.iter_mut().find(|old| old["type"] == new.type_);
            let unflipped = old.as_ref().filter(|old| old["status"] == new.status);
            let since = unflipped.and_then(|old| old["lastTransitionTime"].as_str());
            let new = json!(Condition {
                message: shortened(&new.message),
                last_transition_time: since.map_or_else(|| format!("{now:.0}"), str::to_owned),
                observed_generation: Some(generation),
                ..new.clone()
            });
            match old {
                Some(old) => *old = new,
                None => all.push(new),
            }
        }
        Value::Array(all)
    }
}

/// Since when a stored status has not been ready: `None` if it is, and `created` if it does not say.
pub fn unready_since(status: &Value, ready_type: &str, created: &str) -> Option<Timestamp> {
    let mut conditions = status[CONDITIONS].as_array().into_iter().flatten();
    let ready = conditions.find(|condition| condition["type"] == ready_type).unwrap_or(&Value::Null);
    let since = ready["lastTransitionTime"].as_str().unwrap_or(created);
    if ready["status"] == "True" { None } else { since.parse().ok() }
}

/// Whether a stored status shows steps that wait for approval.
pub fn is_held(status: &Value) -> bool {
    status[CONDITIONS].as_array().into_iter().flatten().any(|condition| condition["type"] == AWAITING_APPROVAL)
}

/// Whether a stored status shows that the spec has yet to be acted on.
pub fn is_behind(status: &Value, generation: i64) -> bool {
    status.is_null() || status[OBSERVED_GENERATION].as_i64().is_some_and(|observed| observed < generation)
}

#[cfg(test)]
mod tests {
    use serde::Deserialize;

    use super::*;

    #[derive(Serialize, Deserialize)]
    struct Status {
        id: Option<String>,
    }

    const THEN: &str = "2020-01-01T00:00:00Z";
    const NOW: &str = "2026-01-01T00:00:00Z";

    fn open() -> Value {
        json!({"x-kubernetes-preserve-unknown-fields": true})
    }

    fn ready(holds: bool, id: Option<&str>) -> Report<Status> {
        Report {
            status: Some(Status { id: id.map(str::to_owned) }),
            conditions: vec![Condition::new("Ready", holds, "Why", "")],
            ..Report::default()
        }
    }

    fn settled() -> Value {
        json!({"id": "a", "theirs": 1, "observedGeneration": 3, "conditions": [
            {"type": "Theirs", "status": "True", "extra": 1},
            {"type": "Ready", "status": "True", "reason": "Why", "lastTransitionTime": THEN, "observedGeneration": 3},
        ]})
    }

    fn write(report: Report<Status>, stored: &Value, schema: Value) -> Option<Value> {
        StatusEdit::new(report, stored).applied_to(
            stored,
            &serde_json::from_value(schema).unwrap(),
            3,
            NOW.parse().unwrap(),
        )
    }

    #[test]
    fn an_unchanged_status_is_not_written() {
        assert_eq!(write(ready(true, Some("a")), &settled(), open()), None);
        assert_eq!(write(Report::default(), &Value::Null, open()), None);
    }

    #[test]
    fn fields_and_conditions_of_others_survive() {
        let mut expected = settled();
        expected.as_object_mut().unwrap().remove("id");
        assert_eq!(write(ready(true, None), &settled(), open()), Some(expected));
    }

    #[test]
    fn the_transition_time_moves_only_when_the_status_flips() {
        let time = |report| write(report, &settled(), open()).unwrap()["conditions"][1]["lastTransitionTime"].clone();
        assert_eq!(time(ready(true, Some("b"))), THEN);
        assert_eq!(time(ready(false, Some("a"))), NOW);
    }

    #[test]
    fn fields_that_the_installed_schema_prunes_are_no_difference() {
        let schema = json!({"properties": {"conditions": {"items": {"properties": {"type": {}, "status": {}}}}}});
        let stored = json!({"conditions": [{"type": "Ready", "status": "True"}]});
        assert_eq!(write(ready(true, Some("a")), &stored, schema), None);
    }

    #[test]
    fn a_retired_condition_goes() {
        let report = Report { retired: vec!["Theirs", "Ready"], ..ready(true, Some("a")) };
        assert_eq!(write(report, &settled(), open()).unwrap()["conditions"], json!([settled()["conditions"][1]]));
    }

    #[test]
    fn a_spell_of_not_being_ready_begins_at_the_last_flip_or_at_creation() {
        let since = |status: &Value| unready_since(status, "Ready", THEN).map(|time| time.to_string());
        assert_eq!(since(&settled()), None);
        assert_eq!(since(&write(ready(false, None), &settled(), open()).unwrap()).as_deref(), Some(NOW));
        assert_eq!(since(&Value::Null).as_deref(), Some(THEN));
    }

    #[test]
    fn kstatus_is_told_only_what_the_ready_condition_leaves_out() {
        let stored = json!({"conditions": [{"type": RECONCILING}, {"type": STALLED}]});
        let signals = |reported: &[(&str, bool)], outcome: Outcome<()>| {
            let conditions = reported.iter().map(|(type_, holds)| Condition::new(type_, *holds, "", "")).collect();
            let mut edit = StatusEdit::new(Report::<Status> { conditions, ..Report::default() }, &stored);
            edit.add_kstatus(&outcome);
            let all = edit.conditions_over(&stored[CONDITIONS], 1, Timestamp::UNIX_EPOCH).to_string();
            [RECONCILING, STALLED].map(|type_| all.contains(type_))
        };
        assert_eq!(signals(&[("Ready", true)], Outcome::Ready), [false, false]);
        assert_eq!(signals(&[("Ready", true)], Outcome::waiting((), "")), [false, false]);
        assert_eq!(signals(&[("Ready", false)], Outcome::retry((), "")), [false, false]);
        assert_eq!(signals(&[("Ready", true), ("Synced", false)], Outcome::retry((), "")), [true, false]);
        assert_eq!(signals(&[("Synced", false)], Outcome::waiting((), "")), [true, false]);
        assert_eq!(signals(&[("Ready", false)], Outcome::stuck((), "")), [false, true]);
        assert_eq!(signals(&[], Outcome::retry((), "")), [true, true], "a report that says nothing changes nothing");
    }
}
