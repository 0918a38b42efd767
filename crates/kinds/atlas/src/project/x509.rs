//! A project's `x509CertRef`: the authority whose certificates database users may log in with.

use hawser_engine::{Address, Applied, Change, Notice, Shown, Step, Verb};
use k8s_openapi::api::core::v1::Secret;

use super::Project;
use crate::api::{Lenient, ProjectSpec, ProjectStatus, Reference};
use crate::client::{self, Api, SecretText};
use crate::lifecycle::{
    APPROVE, Because, CORRECT, Decoded, Outcome, Part, Plan, Problem, Reason, SecretValues, Surroundings,
};
use crate::parts::field::Field;
use crate::parts::protection::{Protection, Unwanted, fingerprint, is_left_to_another};

const CONDITION: &str = "X509AuthReady";
const FAILED: Reason = Reason::Declared { name: "ProjectX509NotConfigured", condition: CONDITION, advice: CORRECT };

pub const SECRET_KEY: &str = "ca.crt";
const RESOURCE: &str = "X.509 certificate authority";
const RESTARTS: &str = "Atlas restarts the project's clusters node by node";
/// The modes in the status. The second shows that the authority is the object's own.
const SCRAM: &str = "SCRAM";
const X509: &str = "X509";
/// The note with the fingerprint of the Secret's certificates, as they last were when nothing was left to do.
const SEEN: &str = "seen";

#[derive(Default)]
pub struct Authority {
    present: Option<String>,
    wanted: Option<SecretText>,
    is_left_to_another: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Action {
    Set(SecretText),
    Remove,
}

impl Field<Project> for Authority {
    type Spec = Reference;

    const POINTERS: &'static [&'static str] = &["/x509CertRef"];
    const REASONS: &'static [Reason] = &[FAILED];

    fn field(spec: &ProjectSpec) -> Option<&Lenient<Reference>> {
        spec.x509_cert_ref.as_ref()
    }

    fn is_in_use(view: &Decoded<Project>) -> bool {
        Self::is_set(view.spec) || view.history.had(Self::is_set) || view.has_note_of(CONDITION) || is_in_status(view)
    }

    /// The Go operator would remove an authority that the status has and the spec lacks. So a note takes its place.
    fn write_status(&self, view: &Decoded<Project>, _: &Outcome, status: &mut ProjectStatus) {
        let is_own = match (&self.present, &self.wanted) {
            (None, _) => false,
            (Some(present), Some(wanted)) => present.trim() == wanted.expose().trim() || is_in_status(view),
            (Some(_), None) => is_in_status(view) && self.unwanted(view).record::<Project, Self, ()>(view).is_some(),
        };
        status.auth_modes = [SCRAM].into_iter().chain(is_own.then_some(X509)).map(str::to_owned).collect();
    }
}

impl Part<Project> for Authority {
    type Action = Action;

    const CONDITION: &'static str = CONDITION;
    const UNREAD: Reason = FAILED;

    async fn read(_: &Decoded<'_, Project>, api: &Api) -> client::Result<Self> {
        Ok(Self { present: api.user_security().await?.authority().map(str::to_owned), ..Self::default() })
    }

    fn referents(spec: &ProjectSpec, namespace: &str) -> Vec<Address> {
        Vec::from_iter(Self::wanted(spec).and_then(|it| it.address::<Secret>(namespace)))
    }

    async fn observe(view: &Decoded<'_, Project>, api: &Api, around: &Surroundings) -> Result<Self, Problem> {
        let foreseen = Self::foresee(view, around)?;
        Ok(Self { present: Self::read(view, api).await.because(FAILED)?.present, ..foreseen })
    }

    fn foresee(view: &Decoded<Project>, around: &Surroundings) -> Result<Self, Problem> {
        let address = Self::referents(view.spec, view.namespace()).pop();
        let wanted = address.map(|address| certificates(&around.secret(&address)?)).transpose();
        let wanted = wanted.map_err(|problem| Problem::retry(FAILED, problem))?;
        Ok(Self { present: None, wanted, is_left_to_another: is_left_to_another::<Project, Self>(view, around) })
    }

    fn plan(&self, view: &Decoded<Project>) -> Plan<Action> {
        let unwanted = self.unwanted(view);
        let mut steps = Vec::from_iter(unwanted.record::<Project, Self, _>(view));
        let write = match &self.wanted {
            Some(wanted) => self.set(view, wanted),
            None => unwanted.ends(X509).then(|| {
                Step::new(Verb::Delete, RESOURCE, format!("it is not in the spec; {RESTARTS}"))
                    .losing("users can no longer log in with certificates from this authority")
                    .by(Action::Remove)
            }),
        };
        let seen = self.wanted.as_ref().map(|wanted| fingerprint(&wanted.expose().trim()));
        steps.extend(write.or_else(|| view.record_note(CONDITION, SEEN, &seen, "remember the Secret's authority")));
        Plan { steps, outcome: Outcome::Ready }
    }

    async fn apply(&mut self, action: Action, api: &Api) -> Result<Applied, Problem> {
        self.present = match action {
            Action::Set(pem) => api.set_certificate_authority(&pem).await.map(|()| Some(pem.expose().to_owned())),
            Action::Remove => api.remove_certificate_authority().await.map(|()| None),
        }
        .because(FAILED)?;
        Ok(Applied::Recorded)
    }

    fn remarks(&self, view: &Decoded<Project>) -> Vec<Notice> {
        let kept = self.wanted.as_ref().filter(|wanted| self.would_lose(wanted) && !may_replace(view, wanted));
        let kept = kept.map(|wanted| {
            let source = wanted.source();
            Notice::left_alone(format!("Atlas keeps another X.509 authority than {source}; to replace it, {APPROVE}"))
        });
        self.unwanted(view).remarks.into_iter().chain(kept).collect()
    }
}

impl Authority {
    fn unwanted(&self, view: &Decoded<Project>) -> Unwanted {
        let present = (self.present.is_some() && !self.is_left_to_another).then(|| Protection {
            key: X509,
            described: "trusting the project's X.509 authority",
            field: "spec.x509CertRef",
            is_switch: false,
            stated: self.wanted.as_ref().map(|_| true),
            is_own: is_in_status(view) || view.history.had(Self::is_set),
        });
        Unwanted::among::<Project, Self>(view, present)
    }

    /// Whether Atlas has certificates that the Secret lacks.
    fn would_lose(&self, wanted: &SecretText) -> bool {
        self.present.as_ref().is_some_and(|present| !wanted.expose().contains(present.trim()))
    }

    fn set(&self, view: &Decoded<Project>, wanted: &SecretText) -> Option<Step<Action>> {
        let would_lose = self.would_lose(wanted);
        let is_same = self.present.as_deref().map(str::trim) == Some(wanted.expose().trim());
        if is_same || (would_lose && !may_replace(view, wanted)) {
            return None;
        }
        let before = if self.present.is_some() { Shown::Secret } else { Shown::Absent };
        let loss = "users can no longer log in with certificates that only the former authority has signed";
        let step = Step::new(Verb::Update, RESOURCE, format!("it differs from {}; {RESTARTS}", wanted.source()))
            .changing([Change::new("cas", before, Shown::Secret)])
            .losing_if(would_lose.then(|| loss.to_owned()))
            // An approval is then for these certificates, and not for whatever the Secret comes to hold.
            .with_id(fingerprint(&wanted.expose().trim()));
        Some(step.by(Action::Set(wanted.clone())).repairing(is_edited(view, wanted) == Some(false)))
    }
}

/// Whether the certificates have changed since they were last seen, if they have been.
fn is_edited(view: &Decoded<Project>, wanted: &SecretText) -> Option<bool> {
    view.note::<Option<String>>(CONDITION, SEEN).map(|seen| seen != fingerprint(&wanted.expose().trim()))
}

/// With no note, an authority in the status and in the applied spec is one that the Go operator kept equal to the
/// Secret. The status alone proves nothing, since `kubectl replace` keeps it and drops the note.
fn may_replace(view: &Decoded<Project>, wanted: &SecretText) -> bool {
    let is_inherited = || is_in_status(view) && view.history.applied.as_ref().is_some_and(Authority::is_set);
    view.is_left_alone_approved || is_edited(view, wanted).unwrap_or_else(is_inherited)
}

fn is_in_status(view: &Decoded<Project>) -> bool {
    view.object.status.as_ref().is_some_and(|status| status.auth_modes.iter().any(|mode| mode == X509))
}

/// The value of the usual key, or of the Secret's only key.
fn certificates(values: &SecretValues) -> Result<SecretText, String> {
    let only_key = values.secret.data.as_ref().filter(|data| data.len() == 1).and_then(|data| data.keys().next());
    let pem = values.required(only_key.map_or(SECRET_KEY, String::as_str))?;
    if pem.expose().contains("PRIVATE KEY-----") {
        return Err(format!("{} holds a private key, and must hold only certificates", pem.source()));
    }
    if !pem.expose().contains("-----BEGIN") || !pem.expose().contains("-----END") {
        return Err(format!("{} is not a certificate in PEM form", pem.source()));
    }
    Ok(pem)
}
