//! Compares one wanted key with Atlas's, and plans the write.
//!
//! A key that Atlas uses is replaced only by an edit of the settings that name it, or with approval. Somebody may
//! have rotated it in Atlas, and the one that the Secret names may since have been disabled.

use hawser_engine::{Change, Notice, Shown, Step, Verb};

use super::wanted::{Block, Fingerprints, ROLE_ID, ROLE_KEY, WantedKey, layout};
use super::{Action, Encryption, FAILED};
use crate::client::access_roles::Role;
use crate::client::encryption::{Key, Provider, Setting, Settings};
use crate::lifecycle::{APPROVE, Decoded, Outcome, Plan, Problem};
use crate::parts::field::Field;
use crate::parts::sent::blank_problem;
use crate::project::Project;
use crate::project::access_roles::{entries, published};

const REPLACED: &str =
    "Atlas moves to another key, and older snapshots can be restored only while the former one works";

pub struct Comparison<'a> {
    view: &'a Decoded<'a, Project>,
    pub wanted: &'a WantedKey,
    present: Option<&'a Key>,
    roles: &'a [Role],
    /// The fingerprints that the wanted key had when nothing was last left to do.
    seen: Option<Fingerprints>,
    /// The settings that Atlas has otherwise, by their names there.
    differences: Vec<&'static str>,
}

impl<'a> Comparison<'a> {
    pub fn of(
        view: &'a Decoded<Project>,
        state: &'a Encryption,
        wanted: &'a WantedKey,
        seen: Option<Fingerprints>,
    ) -> Self {
        let present = state.present.of(wanted.provider);
        let has = |name: &str, value: &Setting| match (present.and_then(|key| key.setting(name)), value.text()) {
            // Azure's names and ids mean the same in either case.
            (Some(own), Some(text)) => {
                own == text || (wanted.provider == Provider::Azure && own.eq_ignore_ascii_case(text))
            }
            _ => false,
        };
        let differences =
            wanted.visible.iter().filter(|(name, value)| !has(name, value)).map(|(name, _)| *name).collect();
        let mut comparison = Self { view, wanted, present, roles: &state.roles, seen, differences };
        let is_accepted = state.accepted.contains(wanted.provider.name());
        if !is_accepted && comparison.has_other_role() {
            comparison.differences.push(ROLE_ID);
        }
        comparison
    }

    /// The differences that are applied, and those that are left alone. A move to another key applies them all.
    fn applied_and_kept(&self) -> (Vec<&'static str>, Vec<&'static str>) {
        let moves = self.differences.iter().any(|name| self.identifies_the_key(name) && self.is_edited(name));
        let applies_all = self.present.is_none() || self.view.is_left_alone_approved || moves;
        self.differences.iter().copied().partition(|name| applies_all || self.is_edited(name))
    }

    /// Whether the object meets a key in Atlas that is not its own. The Secret's credential may not fit that key.
    pub fn adopts_another_key(&self) -> bool {
        self.seen.is_none() && !self.applied_and_kept().1.is_empty()
    }

    pub fn remark(&self) -> Option<Notice> {
        let (_, kept) = self.applied_and_kept();
        let (title, fields) = (layout(self.wanted.provider).title, kept.join(", "));
        let message = format!("Atlas keeps its own {fields} for {title}; to follow the spec and its Secret, {APPROVE}");
        (!kept.is_empty()).then(|| Notice::left_alone(message))
    }

    /// `has_new_credential` says that Atlas has yet to be sent the Secret's credential. The plan is ready with no steps
    /// if nothing is to be written.
    pub fn plan(&self, has_new_credential: bool) -> Plan<Action> {
        let layout = layout(self.wanted.provider);
        let (applied, _) = self.applied_and_kept();
        if self.present.is_some() && applied.is_empty() && !has_new_credential {
            return Outcome::Ready.into();
        }
        if self.present.is_none() && !self.wanted.has_secret {
            return Outcome::stuck(FAILED, format!("{} needs a secretRef that names the key", layout.title)).into();
        }
        if let Some(problem) = blank_problem(self.wanted.secrets(), FAILED) {
            return Outcome::from(problem).into();
        }
        let reason = if self.present.is_some() { "the spec or its Secret has changed" } else { "it is switched off" };
        let is_replaced = self.present.is_some() && applied.iter().any(|name| self.identifies_the_key(name));
        let step = Step::new(Verb::Update, layout.title, reason)
            .changing(self.changes(&applied))
            .losing_if(is_replaced.then(|| REPLACED.to_owned()))
            // An approval is then for this key, and not for whatever the Secret comes to name.
            .with_id(self.wanted.fingerprint())
            .repairing(self.present.is_none() && self.seen == Some(self.wanted.fingerprints()));
        match self.settings(&applied) {
            Ok(settings) => {
                Plan { steps: vec![step.by(Action::Set(self.wanted.provider, settings))], outcome: Outcome::Ready }
            }
            Err(problem) => Plan { steps: vec![step], outcome: problem.into() },
        }
    }

    /// Whether a setting has a new value. With no note, only the object's earlier specs can show an edit.
    fn is_edited(&self, name: &str) -> bool {
        let block = |spec| Block::of(Encryption::wanted(spec), self.wanted.provider);
        match &self.seen {
            Some(seen) => seen.get(name) != self.wanted.fingerprints().get(name),
            None => self.view.history.all().map(block).any(|it| it.is_on() && it != block(self.view.spec)),
        }
    }

    fn identifies_the_key(&self, name: &str) -> bool {
        name == "region" || layout(self.wanted.provider).ids.iter().any(|(_, in_atlas)| *in_atlas == name)
    }

    fn role_in_use(&self) -> Option<&'a Role> {
        self.present.and(self.roles.iter().find(|role| role.reaches_the_key()))
    }

    /// Where no role shows that it reaches the key, only an edit says that the role must be sent.
    fn has_other_role(&self) -> bool {
        let Some(name) = self.wanted.role.as_ref().filter(|role| !role.is_blank()) else { return false };
        self.role_in_use().map_or_else(|| self.is_edited(ROLE_ID), |role| !is_called(role, name.expose()))
    }

    /// The role that the Secret names, or else the one in use, or else that of the project's last entry.
    fn role(&self, applied: &[&str]) -> Result<&'a Role, Problem> {
        if let Some(role) = self.role_in_use().filter(|_| !applied.contains(&ROLE_ID)) {
            return Ok(role);
        }
        let last_entry = entries(self.view.spec).last();
        let last_id = || published(self.view).last()?.role_id.as_deref();
        let default = last_entry.and_then(|entry| entry.iam_assumed_role_arn.as_deref().or_else(last_id));
        let name = self.wanted.role.as_ref().map(|role| role.expose()).or(default);
        let found = self.roles.iter().find(|role| role.is_authorized() && name.is_some_and(|it| is_called(role, it)));
        found.ok_or_else(|| match (&self.wanted.role, last_entry) {
            (Some(role), Some(_)) => {
                Problem::waiting(FAILED, format!("waiting for an authorized role that matches {}", role.source()))
            }
            (None, Some(_)) => Problem::waiting(FAILED, "waiting for the last cloud provider role to be authorized"),
            (Some(role), None) => Problem::retry(FAILED, format!("no authorized role matches {}", role.source())),
            (None, None) => {
                let ways = format!("list one in spec.cloudProviderIntegrations, or add {ROLE_KEY} to the Secret");
                Problem::stuck(FAILED, format!("the AWS key needs a cloud provider role; {ways}"))
            }
        })
    }

    /// The whole key. Whatever is not among the `applied` differences is sent as Atlas has it.
    fn settings(&self, applied: &[&str]) -> Result<Settings, Problem> {
        let layout = layout(self.wanted.provider);
        let mut settings = Settings::new();
        for name in layout.in_spec.iter().copied().chain(layout.ids.iter().map(|(_, in_atlas)| *in_atlas)) {
            let wanted = self.wanted.visible.get(name);
            let kept = self.present.and_then(|key| key.setting(name)).map(|text| Setting::Plain(text.to_owned()));
            let is_wanted = applied.contains(&name) || !self.differences.contains(&name);
            settings.extend(wanted.filter(|_| is_wanted).cloned().or(kept).map(|value| (name, value)));
        }
        if let (Some((_, name)), Some(credential)) = (layout.credential, &self.wanted.credential) {
            settings.insert(name, Setting::Secret(credential.clone()));
        }
        if self.wanted.provider == Provider::Aws {
            settings.insert(ROLE_ID, Setting::Plain(self.role(applied)?.role_id.clone()));
        }
        if self.present.is_some_and(|key| key.require_private_networking == Some(true)) {
            settings.insert("requirePrivateNetworking", Setting::Switch(true));
        }
        Ok(settings)
    }

    /// These are the same before and after the role is authorized, so that one approval covers both steps.
    fn changes(&self, applied: &[&str]) -> Vec<Change> {
        let hidden_before = if self.present.is_some() { Shown::Secret } else { Shown::Absent };
        let change = |name: &str| match self.wanted.visible.get(name) {
            Some(Setting::Plain(text)) => {
                Change::new(name, Shown::of(self.present.and_then(|key| key.setting(name))), Shown::of(text))
            }
            _ => Change::new(name, hidden_before.clone(), Shown::Secret),
        };
        let switch = self.present.is_none().then(|| Change::new("enabled", Shown::of(false), Shown::of(true)));
        let credential = layout(self.wanted.provider).credential.filter(|_| self.wanted.credential.is_some());
        let names = applied.iter().copied().chain(credential.map(|(_, name)| name));
        switch.into_iter().chain(names.map(change)).collect()
    }
}

fn is_called(role: &Role, name: &str) -> bool {
    role.role_id == name || role.arn() == Some(name)
}
