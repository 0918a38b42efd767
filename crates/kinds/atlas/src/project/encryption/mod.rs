//! A project's `encryptionAtRest`. Each provider is written by itself, and none is switched off by being left out.

mod comparison;
pub mod wanted;

use std::collections::{BTreeMap, BTreeSet};

use comparison::Comparison;
use hawser_engine::{Address, Applied, Change, Notice, Shown, Step, Verb};
use wanted::{Block, Fingerprints, WantedKey, layout};

use super::Project;
use crate::api::{EncryptionAtRest, Lenient, ProjectSpec};
use crate::client::access_roles::Role;
use crate::client::encryption::{Keys, Provider, Settings};
use crate::client::{self, Api};
use crate::lifecycle::{Because, CORRECT, Decoded, Outcome, Part, Plan, Problem, Reason, Surroundings};
use crate::parts::field::Field;
use crate::parts::protection::{Protection, Unwanted, is_left_to_another};
use crate::parts::sent::{Sent, blank_remark};

const CONDITION: &str = "EncryptionAtRestReady";
const FAILED: Reason = Reason::Declared { name: "ProjectEncryptionAtRestReady", condition: CONDITION, advice: CORRECT };

/// The note with each provider's [fingerprints](WantedKey::fingerprints), as they last were when nothing was left to do.
const SEEN: &str = "seen";

#[derive(Default)]
pub struct Encryption {
    present: Keys,
    wanted: Vec<WantedKey>,
    /// Read only for an AWS key.
    roles: Vec<Role>,
    /// The names of the providers that Atlas has accepted in this pass.
    accepted: BTreeSet<String>,
    is_left_to_another: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Action {
    Set(Provider, Settings),
    SwitchOff(Provider),
}

impl Field<Project> for Encryption {
    type Spec = EncryptionAtRest;

    const POINTERS: &'static [&'static str] = &["/encryptionAtRest"];
    const REASONS: &'static [Reason] = &[FAILED];

    fn field(spec: &ProjectSpec) -> Option<&Lenient<EncryptionAtRest>> {
        spec.encryption_at_rest.as_ref()
    }

    fn is_in_use(view: &Decoded<Project>) -> bool {
        Self::is_set(view.spec) || view.history.had(switches_a_key_on) || view.has_note_of(CONDITION)
    }
}

impl Part<Project> for Encryption {
    type Action = Action;

    const CONDITION: &'static str = CONDITION;
    const UNREAD: Reason = FAILED;

    async fn read(view: &Decoded<'_, Project>, api: &Api) -> client::Result<Self> {
        let needs_role = block(view.spec, Provider::Aws).is_on();
        let roles = if needs_role { api.access_roles().await?.aws_iam_roles } else { Vec::new() };
        Ok(Self { present: api.encryption_keys().await?, roles, ..Self::default() })
    }

    fn referents(spec: &ProjectSpec, namespace: &str) -> Vec<Address> {
        Provider::ALL.into_iter().filter_map(|provider| block(spec, provider).secret(namespace)).collect()
    }

    async fn observe(view: &Decoded<'_, Project>, api: &Api, around: &Surroundings) -> Result<Self, Problem> {
        let foreseen = Self::foresee(view, around)?;
        let Self { present, roles, .. } = Self::read(view, api).await.because(FAILED)?;
        Ok(Self { present, roles, ..foreseen })
    }

    fn foresee(view: &Decoded<Project>, around: &Surroundings) -> Result<Self, Problem> {
        let switched_on = Provider::ALL.into_iter().filter(|provider| block(view.spec, *provider).is_on());
        let read = |provider| WantedKey::read(provider, &block(view.spec, provider), view.namespace(), around);
        let wanted = switched_on.map(read).collect::<Result<_, _>>().map_err(|error| Problem::retry(FAILED, error))?;
        Ok(Self { wanted, is_left_to_another: is_left_to_another::<Project, Self>(view, around), ..Self::default() })
    }

    fn plan(&self, view: &Decoded<Project>) -> Plan<Action> {
        let (comparisons, unwanted) = (self.comparisons(view), self.unwanted(view));
        let sent = self.sent(view, &comparisons);
        let mut seen: BTreeMap<String, Fingerprints> = view.note(CONDITION, SEEN);
        seen.retain(|name, _| self.wanted.iter().any(|key| key.provider.name() == name));
        let (mut writes, mut problems) = (Vec::new(), Vec::new());
        for comparison in &comparisons {
            let name = comparison.wanted.provider.name();
            let Plan { steps, outcome } = comparison.plan(sent.due.contains(name));
            if steps.is_empty() && outcome == Outcome::Ready {
                seen.insert(name.to_owned(), comparison.wanted.fingerprints());
                problems.extend(self.invalidity(comparison.wanted.provider));
            }
            writes.extend(steps);
            problems.extend(outcome.into_problem());
        }
        writes.sort_by_key(|step| !step.can_be_taken());

        let seen = view.record_note(CONDITION, SEEN, &seen, "remember which keys are asked for");
        let notes = [unwanted.record::<Project, Self, _>(view), sent.record(view), seen];
        // A key stays until those that may be meant to replace it work.
        let ending = Provider::ALL.into_iter().filter(|provider| unwanted.ends(provider.name()));
        let ending = ending.map(|it| switch_off(it).by_if_known(problems.is_empty().then_some(Action::SwitchOff(it))));
        let steps = notes.into_iter().flatten().chain(writes).chain(ending).collect();
        Plan { steps, outcome: problems.into_iter().max_by_key(|it| it.urgency).map_or(Outcome::Ready, Outcome::from) }
    }

    async fn apply(&mut self, action: Action, api: &Api) -> Result<Applied, Problem> {
        match action {
            Action::Set(provider, settings) => {
                self.present = api.set_encryption_key(provider, &settings).await.because(FAILED)?;
                self.accepted.insert(provider.name().to_owned());
            }
            Action::SwitchOff(provider) => self.present = api.remove_encryption_key(provider).await.because(FAILED)?,
        }
        Ok(Applied::Recorded)
    }

    fn remarks(&self, view: &Decoded<Project>) -> Vec<Notice> {
        let in_atlas = self.wanted.iter().filter(|key| self.present.of(key.provider).is_some());
        let mut remarks = self.unwanted(view).remarks;
        remarks.extend(self.comparisons(view).iter().filter_map(Comparison::remark));
        remarks.extend(blank_remark(in_atlas.flat_map(WantedKey::secrets)));
        remarks
    }
}

impl Encryption {
    fn comparisons<'a>(&'a self, view: &'a Decoded<Project>) -> Vec<Comparison<'a>> {
        let mut seen: BTreeMap<String, Fingerprints> = view.note(CONDITION, SEEN);
        self.wanted.iter().map(|key| Comparison::of(view, self, key, seen.remove(key.provider.name()))).collect()
    }

    fn sent(&self, view: &Decoded<Project>, comparisons: &[Comparison]) -> Sent {
        let adopted = comparisons.iter().filter(|it| it.adopts_another_key());
        let mut current = self.accepted.clone();
        current.extend(adopted.map(|it| it.wanted.provider.name().to_owned()));
        let in_atlas = self.wanted.iter().filter(|key| self.present.of(key.provider).is_some());
        let items = in_atlas.map(|key| (key.provider.name().to_owned(), Vec::from_iter(&key.credential)));
        Sent::compare(view, CONDITION, items, &current)
    }

    fn unwanted(&self, view: &Decoded<Project>) -> Unwanted {
        let is_there = |provider: &Provider| self.present.of(*provider).is_some() && !self.is_left_to_another;
        let present = Provider::ALL.into_iter().filter(is_there).map(|provider| Protection {
            key: provider.name(),
            described: layout(provider).title,
            field: layout(provider).switch,
            is_switch: true,
            stated: block(view.spec, provider).enabled,
            is_own: view.history.had(|earlier| block(earlier, provider).is_on()),
        });
        Unwanted::among::<Project, Self>(view, present)
    }

    fn invalidity(&self, provider: Provider) -> Option<Problem> {
        let check = "check that the key is enabled and that Atlas may still use it";
        let message = format!("Atlas reports that {} does not work; {check}", layout(provider).title);
        (self.present.of(provider)?.valid == Some(false)).then(|| Problem::retry(FAILED, message))
    }
}

fn switch_off(provider: Provider) -> Step<Action> {
    Step::new(Verb::Update, layout(provider).title, "the spec no longer asks for it")
        .changing([Change::new("enabled", Shown::of(true), Shown::of(false))])
        .losing("Atlas erases the key's settings, and clusters can no longer encrypt their data with it")
}

fn block(spec: &ProjectSpec, provider: Provider) -> Block<'_> {
    Block::of(Encryption::wanted(spec), provider)
}

pub fn switches_a_key_on(spec: &ProjectSpec) -> bool {
    Provider::ALL.into_iter().any(|provider| block(spec, provider).is_on())
}
