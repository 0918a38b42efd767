//! A project's IP access list, which an object shares with people, other tools and other objects.

pub mod activation;
mod comparison;
pub mod entry;

use activation::Activation;
pub use comparison::Comparison;
use entry::{Entries, Source};
use hawser_engine::{Condition, Notice};

use crate::api::AccessEntry;
use crate::client::{self, Api};
use crate::lifecycle::{Because, Managed, Plan, Problem, Reason, View};
use crate::omitted;
use crate::parts::Part;
use crate::sharing::Sharer;

pub const CONDITION: &str = "IPAccessListReady";

/// A kind whose spec lists entries.
pub trait HasAccessList: Managed {
    /// The path of the list, for messages.
    const FIELD: &'static str;
    const PENDING: Reason;
    const FAILED: Reason;

    /// `None` when the list is left out, which removes nothing.
    fn entries(spec: &Self::Spec) -> Option<&[AccessEntry]>;

    fn conditions(status: Self::Status) -> Vec<Condition>;

    /// Keeps those of the `expired` entries whose expiry has yet to be acted on. That is done once: what Atlas has
    /// later, or had before the object came, is somebody else's.
    fn keep_newly_expired(view: &View<Self>, expired: &mut Entries);

    fn listed(spec: &Self::Spec) -> &[AccessEntry] {
        Self::entries(spec).unwrap_or_default()
    }
}

#[derive(Default)]
pub struct AccessList {
    /// All that Atlas has, whoever added them.
    pub entries: Entries,
    pub activation: Activation,
    /// What other objects list for the same project. The kind fills this in.
    pub sharers: Vec<Sharer<Vec<AccessEntry>>>,
}

#[derive(Debug, PartialEq)]
pub enum Action {
    Add(Vec<AccessEntry>),
    Remove(Source),
}

impl<M: HasAccessList> Part<M> for AccessList {
    type Action = Action;

    const CONDITION: &'static str = CONDITION;
    const UNREAD: Reason = M::FAILED;

    async fn read(view: &View<'_, M>, api: &Api) -> client::Result<Self> {
        let has_entries = |spec: &M::Spec| !M::listed(spec).is_empty();
        let has_omitted_entries = !omitted::recall::<String>(view.metadata()).is_empty();
        if !(has_entries(view.spec) || view.history.had(has_entries) || has_omitted_entries) {
            return Ok(Self::default());
        }
        let entries = entry::by_source(&api.access_list().await?);
        Ok(Self { activation: Activation::read(view, &entries, api).await?, entries, sharers: Vec::new() })
    }

    fn plan(&self, view: &View<M>) -> Plan<Action> {
        Comparison::of(view, self).plan()
    }

    async fn apply(&mut self, action: Action, api: &Api) -> Result<(), Problem> {
        match action {
            Action::Add(entries) => {
                api.add_access_entries(&entries).await.because(M::FAILED)?;
                let added = entry::by_source(&entries);
                self.activation.restart(&added);
                self.entries.extend(added);
            }
            Action::Remove(source) => {
                api.remove_access_entry(&source.to_string()).await.because(M::FAILED)?;
                self.entries.remove(&source);
            }
        }
        Ok(())
    }

    fn remarks(&self, view: &View<M>) -> Vec<Notice> {
        Comparison::of(view, self).remarks()
    }
}
