//! A project's `alertConfigurations`. With `alertConfigurationSyncEnabled`, that list stands for all of its alerts.

mod entry;
pub mod notification;
mod pairing;
mod plan;
#[cfg(test)]
mod tests;
mod update;

use std::collections::{BTreeMap, BTreeSet};

pub use entry::without_effect;
use entry::{EntrySecrets, entries};
use hawser_engine::{Address, Applied, Invalid, Notice};
pub use pairing::subject;
use plan::Comparison;
use reqwest::StatusCode;
use serde_json::{Value, json};

use crate::api::{AlertConfiguration, Lenient, ProjectSpec, ProjectStatus};
use crate::client::alerts::{Alert, AlertBody};
use crate::client::{self, Api, AtlasError};
use crate::lifecycle::{
    Because, CORRECT, Decoded, Outcome, Part, Plan, Problem, Reason, Surroundings, says_something, without_zeros,
};
use crate::parts::field::Field;
use crate::parts::sent::blank_remark;
use crate::project::Project;

const CONDITION: &str = "AlertConfigurationReady";
const FAILED: Reason =
    Reason::Declared { name: "ProjectAlertConfigurationIsNotReadyInAtlas", condition: CONDITION, advice: CORRECT };

/// An entry of the spec is known here by its fingerprint.
#[derive(Default)]
pub struct Alerts {
    /// False for a project that has yet to be made.
    is_read: bool,
    /// All of the project's alerts, by id.
    present: BTreeMap<String, Alert>,
    secrets: BTreeMap<String, EntrySecrets>,
    /// Why the secrets are not known, for a project that has yet to be made.
    missing_secret: Option<Problem>,
    /// The entry of each alert that was written in this pass, by the alert's id.
    written: BTreeMap<String, String>,
    /// The notifications whose secrets Atlas has accepted in this pass.
    accepted: BTreeSet<String>,
    /// Why an entry's write failed in this pass.
    refusals: BTreeMap<String, Problem>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Action {
    Write(Box<Write>),
    Delete(String),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Write {
    /// `None` for a new alert.
    id: Option<String>,
    body: AlertBody,
    fingerprint: String,
    /// The entry's notifications that have a Secret.
    secret_users: Vec<String>,
}

fn has_flag(spec: &ProjectSpec) -> bool {
    spec.alert_configuration_sync_enabled == Some(true)
}

fn has_list(spec: &ProjectSpec) -> bool {
    spec.alert_configurations.as_ref().is_some_and(|list| says_something(list.written()))
}

impl Field<Project> for Alerts {
    type Spec = Vec<AlertConfiguration>;

    const POINTERS: &'static [&'static str] = &["/alertConfigurations", "/alertConfigurationSyncEnabled"];
    const REASONS: &'static [Reason] = &[FAILED];

    fn field(spec: &ProjectSpec) -> Option<&Lenient<Self::Spec>> {
        spec.alert_configurations.as_ref()
    }

    fn is_set(spec: &ProjectSpec) -> bool {
        has_flag(spec) && has_list(spec)
    }

    /// The flag or the list alone gets a remark, and costs no call.
    fn is_in_use(view: &Decoded<Project>) -> bool {
        has_flag(view.spec) || has_list(view.spec)
    }

    fn wanted_json(spec: &ProjectSpec) -> Value {
        without_zeros(json!(Self::wanted(spec).filter(|_| has_flag(spec))))
    }

    fn write_status(&self, view: &Decoded<Project>, _: &Outcome, status: &mut ProjectStatus) {
        status.alert_configurations = Comparison::of(view, self).status();
    }

    fn clear_status(status: &mut ProjectStatus) {
        status.alert_configurations.clear();
    }
}

impl Part<Project> for Alerts {
    type Action = Action;

    const CONDITION: &'static str = CONDITION;
    const UNREAD: Reason = FAILED;

    async fn read(view: &Decoded<'_, Project>, api: &Api) -> client::Result<Self> {
        if !Self::is_set(view.spec) {
            return Ok(Self::default());
        }
        Ok(Self { is_read: true, present: api.alerts().await?, ..Self::default() })
    }

    fn referents(spec: &ProjectSpec, namespace: &str) -> Vec<Address> {
        let all = entries(spec, namespace).into_iter().flat_map(|entry| entry.secrets.into_values());
        Vec::from_iter(BTreeSet::from_iter(all))
    }

    async fn observe(view: &Decoded<'_, Project>, api: &Api, around: &Surroundings) -> Result<Self, Problem> {
        let secrets = read_secrets(view, around)?;
        Ok(Self { secrets, ..Self::read(view, api).await.because(FAILED)? })
    }

    /// A missing Secret must not hide from the first plan that the default alerts will go.
    fn foresee(view: &Decoded<Project>, around: &Surroundings) -> Result<Self, Problem> {
        Ok(Self { missing_secret: read_secrets(view, around).err(), ..Self::default() })
    }

    fn plan(&self, view: &Decoded<Project>) -> Plan<Action> {
        if Self::is_set(view.spec) { Comparison::of(view, self).plan() } else { Outcome::Ready.into() }
    }

    async fn apply(&mut self, action: Action, api: &Api) -> Result<Applied, Problem> {
        match action {
            Action::Write(write) => self.write(*write, api).await,
            Action::Delete(id) => {
                api.delete_alert(&id).await.because(FAILED)?;
                self.present.remove(&id);
                Ok(Applied::Recorded)
            }
        }
    }

    fn check(view: &Decoded<Project>) -> Vec<Invalid> {
        entry::faults(view.spec, view.namespace())
    }

    fn doubts(spec: &ProjectSpec) -> Vec<Invalid> {
        entry::doubts(spec)
    }

    fn remarks(&self, view: &Decoded<Project>) -> Vec<Notice> {
        let idle = |message: &str| vec![Notice::normal("AlertsNotSynced", message).for_plans()];
        if !has_flag(view.spec) {
            return idle("spec.alertConfigurations is not applied, since alertConfigurationSyncEnabled is not true");
        }
        if !has_list(view.spec) {
            return idle("spec.alertConfigurations lists no alert, so Atlas keeps all that it has");
        }
        let secrets = self.secrets.values().flat_map(BTreeMap::values).flat_map(BTreeMap::values);
        Comparison::of(view, self).left_alone().into_iter().chain(blank_remark(secrets)).collect()
    }
}

impl Alerts {
    /// An alert that Atlas finds fault with holds up no other. Any other failure would most likely meet them all.
    async fn write(&mut self, write: Write, api: &Api) -> Result<Applied, Problem> {
        let reply = api.write_alert(write.id.as_deref(), &write.body).await;
        let is_invalid = matches!(reply, Err(AtlasError::Refused { status: StatusCode::BAD_REQUEST, .. }));
        match reply.because(FAILED) {
            Ok((id, alert)) => {
                self.accepted.extend(write.secret_users.iter().map(|user| entry::note_key(&id, user)));
                self.written.insert(id.clone(), write.fingerprint);
                self.present.insert(id, alert);
                Ok(Applied::Recorded)
            }
            Err(problem) => {
                self.refusals.insert(write.fingerprint, problem.clone());
                if is_invalid { Ok(Applied::NotMade) } else { Err(problem) }
            }
        }
    }
}

fn read_secrets(view: &Decoded<Project>, around: &Surroundings) -> Result<BTreeMap<String, EntrySecrets>, Problem> {
    let mut secrets = BTreeMap::new();
    for entry in entries(view.spec, view.namespace()) {
        let values = entry.read_secrets(around).map_err(|problem| Problem::retry(FAILED, problem))?;
        secrets.insert(entry.fingerprint, values);
    }
    Ok(secrets)
}
