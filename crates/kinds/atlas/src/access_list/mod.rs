//! A project's IP access list, which an object shares with people, other tools and other objects.

pub mod activation;
mod comparison;
pub mod entry;

use std::collections::BTreeSet;

use activation::Activation;
pub use comparison::Comparison;
use entry::{Entries, Source};
use hawser_engine::{Applied, Condition, Invalid, Notice, Step};
use jiff::Timestamp;

use crate::api::AccessEntry;
use crate::client::{self, Api};
use crate::lifecycle::{Because, Decoded, Managed, Part, Plan, Problem, Reason};
use crate::omitted;
use crate::sharing::Sharer;

pub const CONDITION: &str = "IPAccessListReady";

/// A kind whose spec lists entries.
pub trait HasAccessList: Managed {
    /// The path of the list, for messages.
    const FIELD: &'static str;
    const PENDING: Reason;
    const FAILED: Reason;
    const NOT_READ: Reason = Self::FAILED;
    const NOT_REMOVED: Reason = Self::FAILED;

    /// `None` when the list is left out, which removes nothing.
    fn entries(spec: &Self::Spec) -> Option<&[AccessEntry]>;

    fn conditions(status: Self::Status) -> Vec<Condition>;

    /// Keeps those of the `expired` entries whose expiry has yet to be acted on. That is done once: what Atlas has
    /// later, or had before the object came, is somebody else's.
    fn keep_newly_expired(view: &Decoded<Self>, expired: &mut Entries);

    /// The step that stores what [`Self::keep_newly_expired`] must know once the spec counts as applied.
    fn record_expired(_view: &Decoded<Self>) -> Option<Step<Action>> {
        None
    }

    /// The entries that are the object's although its history may not show that.
    fn noted_sources(view: &Decoded<Self>) -> BTreeSet<String> {
        omitted::recall(view.metadata())
    }

    fn listed(spec: &Self::Spec) -> &[AccessEntry] {
        Self::entries(spec).unwrap_or_default()
    }
}

#[derive(Default)]
pub struct AccessList {
    /// All that Atlas has, whoever added them.
    pub entries: Entries,
    pub activation: Activation,
    /// Whether any of them is in the spec.
    pub has_listed_entry: bool,
    /// The kind fills this in.
    pub sharers: Sharers,
}

/// What other objects list for the same project.
pub type Sharers = Vec<Sharer<Vec<AccessEntry>>>;

#[derive(Clone, Debug, PartialEq)]
pub enum Action {
    Add(Vec<AccessEntry>),
    Remove(Source),
}

/// Whether the object has entries to look after. If not, its [`AccessList`] is not read.
pub fn is_managed<M: HasAccessList>(view: &Decoded<M>) -> bool {
    let has_entries = |spec: &M::Spec| !M::listed(spec).is_empty();
    has_entries(view.spec) || view.history.had(has_entries) || !M::noted_sources(view).is_empty()
}

impl<M: HasAccessList> Part<M> for AccessList {
    type Action = Action;

    const CONDITION: &'static str = CONDITION;
    const UNREAD: Reason = M::NOT_READ;

    async fn read(view: &Decoded<'_, M>, api: &Api) -> client::Result<Self> {
        if !is_managed(view) {
            return Ok(Self::default());
        }
        let entries = entry::by_source(&api.access_list().await?);
        let has_listed_entry = entry::wanted(M::listed(view.spec), view.now).keys().any(|it| entries.contains_key(it));
        let activation = Activation::read(view, &entries, api).await?;
        Ok(Self { entries, activation, has_listed_entry, sharers: Vec::new() })
    }

    fn plan(&self, view: &Decoded<M>) -> Plan<Action> {
        Comparison::of(view, self).plan()
    }

    async fn apply(&mut self, action: Action, api: &Api) -> Result<Applied, Problem> {
        match action {
            Action::Add(entries) => {
                api.add_access_entries(&entries).await.because(M::FAILED)?;
                let added = entry::by_source(&entries);
                if let Some(first) = added.keys().next() {
                    self.activation = Activation::Pending(first.clone());
                }
                self.entries.extend(added);
            }
            Action::Remove(source) => {
                api.remove_access_entry(&source.to_string()).await.because(M::NOT_REMOVED)?;
                self.entries.remove(&source);
            }
        }
        Ok(Applied::Recorded)
    }

    fn plan_deletion(&self, view: &Decoded<M>) -> Plan<Action> {
        Comparison::of(view, self).plan_deletion()
    }

    fn exists(&self) -> bool {
        self.has_listed_entry
    }

    fn check(view: &Decoded<M>) -> Vec<Invalid> {
        entry::check(M::FIELD, M::listed(view.spec))
    }

    fn doubts(spec: &M::Spec) -> Vec<Invalid> {
        entry::doubts(M::FIELD, M::listed(spec))
    }

    fn expiries(spec: &M::Spec) -> Vec<Timestamp> {
        M::listed(spec).iter().filter_map(entry::expiry).collect()
    }

    fn remarks(&self, view: &Decoded<M>) -> Vec<Notice> {
        Comparison::of(view, self).remarks()
    }
}
