//! Whether Atlas has a user's password. It never shows one, so hawser goes by what it knows to have been sent.

use hawser_engine::{ClusterError, Condition, MetadataEdit, Notice, Reader, annotation};
use kube::ResourceExt;
use secrecy::{ExposeSecret, SecretString};

use super::{CONDITION, State, User, profile, secrets};
use crate::api::AtlasDatabaseUser;
use crate::client::is_blank;
use crate::lifecycle::{Decoded, Reason, markers, read_secret, secret_text};

/// On an object that takes over a user: the resourceVersion of its password Secret when that held Atlas's password.
const INHERITED_VERSION: &str = "hawser.dev/inherited-password-version";

pub struct Password {
    pub text: SecretString,
    /// The Secret's resourceVersion.
    pub version: Option<String>,
}

impl Password {
    pub fn is_blank(&self) -> bool {
        is_blank(self.text.expose_secret())
    }
}

/// How the password in the spec's Secret relates to the one in Atlas.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Standing {
    /// Atlas has it, or there is none to send: the spec names no Secret, or one with a blank.
    Current,
    /// Atlas has it from an earlier object, or from when this one last had that username.
    Inherited,
    /// The Secret has changed since this object sent it.
    Rotated,
    /// This object has never sent the user a password, so the user may have any.
    Unknown,
}

/// `None` when the spec names no Secret. The inner error says what is wrong with the one that it names.
pub async fn read(user: &AtlasDatabaseUser, reader: &Reader) -> Result<Option<Result<Password, String>>, ClusterError> {
    let namespace = markers::namespace(&user.metadata);
    let Some(name) = user.spec.password_secret_ref.as_ref().and_then(|it| it.secret(namespace)) else {
        return Ok(None);
    };
    Ok(Some(read_secret(reader, &name).await?.and_then(|secret| {
        let text = secret_text(&secret, "password").ok_or_else(|| format!("{name} has no value for password"))?;
        Ok(Password { text: text.into(), version: secret.resource_version() })
    })))
}

pub fn standing(view: &Decoded<User>, state: &State) -> Standing {
    let Some(password) = &state.password else { return Standing::Current };
    if state.sent {
        return Standing::Current;
    }
    let status = view.status();
    // A rename may adopt a user that has a password of its own, so the first pass over the new name sends it.
    if status.name.is_some_and(|name| name != view.spec.username) && !has_been_sent(view) {
        return if is_in_use(view, state, password) { Standing::Inherited } else { Standing::Unknown };
    }
    match status.password_version {
        None if is_inherited(view, state, password) => Standing::Inherited,
        None => Standing::Unknown,
        sent if sent == password.version => Standing::Current,
        Some(_) => Standing::Rotated,
    }
}

/// Why the plan cannot go ahead with a blank. A rename waits too, since it ends the login that the Secrets hold.
pub fn blank_problem(view: &Decoded<User>, state: &State) -> Option<String> {
    let blank = blank_sentence(view, state)?;
    let is_only_user = state.users.keys().eq([&profile::id(view.spec)]);
    (!is_only_user).then(|| format!("{blank}, and a new or renamed user needs a real one"))
}

pub fn blank_remark(view: &Decoded<User>, state: &State) -> Option<Notice> {
    let blank = blank_sentence(view, state).filter(|_| blank_problem(view, state).is_none())?;
    let message = format!("{blank}, so the user keeps the one that it has, and no connection Secret is written");
    Some(Notice::normal("SecretIsBlank", message).for_plans())
}

fn blank_sentence(view: &Decoded<User>, state: &State) -> Option<String> {
    let secret = view.spec.password_secret_ref.as_ref()?.secret(view.namespace())?;
    state.has_blank_password.then(|| format!("the password in {secret} is still a blank"))
}

fn is_inherited(view: &Decoded<User>, state: &State, password: &Password) -> bool {
    let noted = annotation(view.metadata(), INHERITED_VERSION);
    let is_noted = noted.is_some() && noted == password.version.as_deref();
    (is_noted && state.users.contains_key(&profile::id(view.spec))) || is_in_use(view, state, password)
}

/// A connection Secret gets a password only once Atlas has it, so one that was written earlier is proof of that.
fn is_in_use(view: &Decoded<User>, state: &State, password: &Password) -> bool {
    state.users.contains_key(&profile::id(view.spec))
        && secrets::password_in_use(view, state) == Some(password.text.expose_secret())
}

/// Whether an earlier pass over this very spec got past sending the user.
fn has_been_sent(view: &Decoded<User>) -> bool {
    let status = view.status();
    let later = [
        Reason::DeploymentAppliedDatabaseUsersChanges,
        Reason::DatabaseUserConnectionSecretsNotCreated,
        Reason::DatabaseUserNotDeletedInAtlas,
    ];
    let got_further = |it: &Condition| it.is_true() || later.iter().any(|later| later.name() == it.reason);
    let mut own = status.conditions.iter().filter(|it| it.type_ == CONDITION);
    status.observed_generation == view.metadata().generation && own.any(got_further)
}

/// The note that tells `heir` that Atlas has its password already, if that is so and it has not been told.
pub async fn note_for_heir(
    view: &Decoded<'_, User>,
    heir: &AtlasDatabaseUser,
    reader: &Reader,
) -> Result<Option<MetadataEdit>, ClusterError> {
    let (Some(Ok(own)), Some(Ok(theirs))) = (read(view.object, reader).await?, read(heir, reader).await?) else {
        return Ok(None);
    };
    let status = view.status();
    let was_sent = status.name.as_ref() == Some(&heir.spec.username) && status.password_version == own.version;
    if !was_sent || own.text.expose_secret() != theirs.text.expose_secret() {
        return Ok(None);
    }
    Ok(MetadataEdit::default().annotate(INHERITED_VERSION, theirs.version).needed_on(&heir.metadata))
}
