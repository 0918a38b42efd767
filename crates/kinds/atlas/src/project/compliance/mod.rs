//! A project's `backupCompliancePolicyRef`.
//!
//! The write cannot be undone, so it is made once for each spec of the policy: when the project has no policy, and when
//! the AtlasBackupCompliancePolicy is edited. Any other difference is named and left alone.

mod policy;

use hawser_engine::{Address, Advice, Applied, Change, Condition, Invalid, Notice, Step, Verb};
use serde_json::json;

use super::Project;
use super::encryption::switches_a_key_on;
use crate::api::{AtlasBackupCompliancePolicy, ComplianceSpec, Lenient, ProjectSpec, Reference};
use crate::backup_usage::Used;
use crate::client::compliance::{NOT_MET, Policy, Terms};
use crate::client::encryption::Provider;
use crate::client::{self, Api};
use crate::lifecycle::{APPROVE, Because, CORRECT, Decoded, Outcome, Part, Plan, Problem, Reason, Surroundings};
use crate::parts::field::Field;
use crate::parts::protection::{fingerprint, may_be_unseen};

const CONDITION: &str = "BackupCompliancePolicyReady";
const UPDATING: Reason =
    Reason::Declared { name: "ProjectBackupCompliancePolicyUpdating", condition: CONDITION, advice: Advice::Wait };
const FAILED: Reason =
    Reason::Declared { name: "ProjectBackupCompliancePolicyNotCreatedInAtlas", condition: CONDITION, advice: CORRECT };
const UNMET: Reason = Reason::Declared {
    name: "ProjectBackupCompliancePolicyNotMet",
    condition: CONDITION,
    advice: Advice::Act("Raise the clusters' backup schedules to the policy, or set its overwriteBackupPolicies."),
};

/// The note with the fingerprint of the policy's spec, as it last was when nothing was left to send.
const SEEN: &str = "seen";
const FOR_GOOD: &str = "this cannot be undone without MongoDB's support: snapshots can no longer be deleted, backups \
    cannot be switched off or reduced below the policy, and the project cannot be deleted while it has snapshots";
const UNMANAGED: &str = "spec.backupCompliancePolicyRef is left out, so hawser no longer looks after the policy; Atlas \
    keeps it until MongoDB's support lifts it";

#[derive(Default)]
pub struct Compliance {
    present: Option<Policy>,
    wanted: Option<ComplianceSpec>,
    /// Whether the policy demands a key that the spec asks for and Atlas does not have yet.
    awaits_key: bool,
    /// Whether Atlas has accepted the policy in this pass.
    is_sent: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Action {
    terms: Terms,
    overwrites_schedules: bool,
}

impl Field<Project> for Compliance {
    type Spec = Reference;

    const POINTERS: &'static [&'static str] = &["/backupCompliancePolicyRef"];
    const REASONS: &'static [Reason] = &[UPDATING, FAILED, UNMET];

    fn field(spec: &ProjectSpec) -> Option<&Lenient<Reference>> {
        spec.backup_compliance_policy_ref.as_ref()
    }

    fn is_in_use(view: &Decoded<Project>) -> bool {
        Self::is_set(view.spec) || view.has_note_of(CONDITION)
    }
}

impl Part<Project> for Compliance {
    type Action = Action;

    const CONDITION: &'static str = CONDITION;
    const UNREAD: Reason = FAILED;

    async fn read(_: &Decoded<'_, Project>, api: &Api) -> client::Result<Self> {
        Ok(Self { present: api.compliance_policy().await?, ..Self::default() })
    }

    fn referents(spec: &ProjectSpec, namespace: &str) -> Vec<Address> {
        Vec::from_iter(Self::wanted(spec).and_then(|it| it.address::<AtlasBackupCompliancePolicy>(namespace)))
    }

    async fn observe(view: &Decoded<'_, Project>, api: &Api, around: &Surroundings) -> Result<Self, Problem> {
        let mut state = Self::foresee(view, around)?;
        if state.wanted.is_some() {
            state.present = Self::read(view, api).await.because(FAILED)?.present;
        }
        if state.may_be_outdated(view) {
            return Err(Problem::waiting(UPDATING, "waiting for Atlas to show the policy that it has just accepted"));
        }
        state.awaits_key &= !state.present.as_ref().is_some_and(|it| it.terms.encryption_at_rest_enabled);
        if state.awaits_key {
            let keys = api.encryption_keys().await.because(FAILED)?;
            state.awaits_key = Provider::ALL.into_iter().all(|provider| keys.of(provider).is_none());
        }
        Ok(state)
    }

    fn foresee(view: &Decoded<Project>, around: &Surroundings) -> Result<Self, Problem> {
        let Some(address) = Self::referents(view.spec, view.namespace()).pop() else { return Ok(Self::default()) };
        let policy: AtlasBackupCompliancePolicy =
            around.get(&address).map_err(|error| Problem::retry(FAILED, error))?;
        if let Some(faults) = Invalid::summarize(&policy.check()) {
            return Err(Problem::stuck(FAILED, faults).within(address));
        }
        let awaits_key = policy.spec.encryption_at_rest_enabled == Some(true) && switches_a_key_on(view.spec);
        Ok(Self { wanted: Some(policy.spec), awaits_key, ..Self::default() })
    }

    fn plan(&self, view: &Decoded<Project>) -> Plan<Action> {
        let Some(wanted) = &self.wanted else {
            let forget = view.record_note(CONDITION, SEEN, &None::<String>, "the spec names no compliance policy");
            let warning = Notice::warning("LeftInAtlas", UNMANAGED).for_plans();
            return Plan { steps: Vec::from_iter(forget.map(|it| it.announcing(warning))), outcome: Outcome::Ready };
        };
        let step = match self.to_send(view, wanted) {
            Some(terms) => Some(self.send(wanted, terms)),
            None => view.record_note(CONDITION, SEEN, &Some(fingerprint(wanted)), "a policy must not be sent twice"),
        };
        let busy = self.present.as_ref().filter(|policy| !policy.is_active()).map(|policy| {
            let state = policy.state.as_deref().unwrap_or("not active yet");
            Outcome::waiting(UPDATING, format!("the backup compliance policy is {state}"))
        });
        Plan { steps: Vec::from_iter(step), outcome: busy.unwrap_or(Outcome::Ready) }
    }

    async fn apply(&mut self, action: Action, api: &Api) -> Result<Applied, Problem> {
        let reply = api.set_compliance_policy(&action.terms, action.overwrites_schedules).await;
        let is_unmet = reply.as_ref().is_err_and(|error| error.is(&[NOT_MET]));
        self.present = Some(reply.because(if is_unmet { UNMET } else { FAILED })?);
        self.is_sent = true;
        Ok(Applied::Recorded)
    }

    fn remarks(&self, view: &Decoded<Project>) -> Vec<Notice> {
        let Some(wanted) = &self.wanted else { return Vec::new() };
        let coming = self.to_send(view, wanted);
        let Some(kept) = coming.as_ref().or(self.present.as_ref().map(|policy| &policy.terms)) else {
            let message = format!("Atlas no longer has the backup compliance policy; to set it again, {APPROVE}");
            return vec![Notice::left_alone(message)];
        };
        let differences = Change::between("", &json!(kept), &json!(policy::terms(wanted, &Terms::default())));
        let mut fields: Vec<_> = differences.iter().filter_map(|it| it.path.split(['.', '[']).next()).collect();
        fields.dedup();
        let remedy = format!("edit the AtlasBackupCompliancePolicy or {APPROVE}");
        let message = format!("Atlas keeps its own {} in the backup compliance policy", fields.join(", "));
        Vec::from_iter((!fields.is_empty()).then(|| Notice::left_alone(format!("{message}; to change that, {remedy}"))))
    }
}

impl Compliance {
    /// Whether Atlas may lack the policy only because the read is behind the write.
    fn may_be_outdated(&self, view: &Decoded<Project>) -> bool {
        let Some(wanted) = &self.wanted else { return false };
        let is_shown = self.present.as_ref().is_some_and(|it| it.terms == policy::terms(wanted, &it.terms));
        let has_just_begun = |it: &Condition| {
            it.type_ == CONDITION && it.reason == UPDATING.name() && may_be_unseen(&it.last_transition_time, view.now)
        };
        !is_shown && self.to_send(view, wanted).is_none() && view.conditions().iter().any(has_just_begun)
    }

    /// An edit keeps what the policy leaves out as Atlas has it. An approval sends the policy as it stands.
    fn to_send(&self, view: &Decoded<Project>, wanted: &ComplianceSpec) -> Option<Terms> {
        let present = self.present.as_ref().map(|policy| &policy.terms);
        let is_due = match view.note::<Option<String>>(CONDITION, SEEN) {
            Some(seen) => seen != fingerprint(wanted),
            None => present.is_none(),
        };
        let kept = present.filter(|_| !view.is_left_alone_approved).cloned().unwrap_or_default();
        let terms = policy::terms(wanted, &kept);
        (!self.is_sent && (is_due || view.is_left_alone_approved) && present != Some(&terms)).then_some(terms)
    }

    fn send(&self, wanted: &ComplianceSpec, terms: Terms) -> Step<Action> {
        let (verb, reason) = match self.present {
            Some(_) => (Verb::Update, "it differs from the AtlasBackupCompliancePolicy"),
            None => (Verb::Create, "the project has none"),
        };
        let overwrites_schedules = wanted.overwrite_backup_policies == Some(true);
        let schedules = if overwrites_schedules { "; backup schedules that fall short are overwritten" } else { "" };
        let step = Step::new(verb, "backup compliance policy", reason)
            .changing(Change::between("", &json!(self.present.as_ref().map(|policy| &policy.terms)), &json!(terms)))
            .losing(format!("{FOR_GOOD}{schedules}"))
            // An approval is then for this policy. An edit of the policy's object is no edit of the project.
            .with_id(fingerprint(wanted));
        let can_go = !self.awaits_key && self.present.as_ref().is_none_or(Policy::is_active);
        step.by_if_known(can_go.then_some(Action { terms, overwrites_schedules }))
    }
}
