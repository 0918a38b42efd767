//! Whether Atlas has put the spec's access-list entries into effect. It answers that for one entry at a time.

use super::entry::{self, Entries, Source};
use super::{ACCESS_LIST_CONDITION, Project};
use crate::client::{self, Api};
use crate::lifecycle::{Outcome, Reason, View};

#[derive(Default)]
pub enum Activation {
    #[default]
    Complete,
    Pending(Source),
    Failed(Source),
}

impl Activation {
    /// Stops at the first entry that is not active, and begins with the one that the last pass stopped at. A long list
    /// then costs one call for each poll.
    pub async fn read(view: &View<'_, Project>, in_atlas: &Entries, api: &Api) -> client::Result<Self> {
        let conditions = view.status().conditions;
        let message = conditions.iter().find(|it| it.type_ == ACCESS_LIST_CONDITION).map_or("", |it| &it.message);
        let mut sources: Vec<_> = entry::wanted(view.spec, view.now).into_keys().collect();
        sources.retain(|source| in_atlas.contains_key(source));
        sources.sort_by_cached_key(|source| !message.contains(&format!("entry {source}")));
        for source in sources {
            match api.access_entry_state(&source.to_string()).await?.as_deref() {
                Some("ACTIVE") => {}
                Some("FAILED") => return Ok(Self::Failed(source)),
                _ => return Ok(Self::Pending(source)),
            }
        }
        Ok(Self::Complete)
    }

    /// Notes that these entries have just been sent.
    pub fn restart(&mut self, sent: &Entries) {
        if let Some(source) = sent.keys().next() {
            *self = Self::Pending(source.clone());
        }
    }

    pub fn outcome(&self) -> Outcome {
        match self {
            Self::Complete => Outcome::Ready,
            Self::Pending(source) => Outcome::waiting(
                Reason::ProjectIPAccessListNotActive,
                format!("Atlas is applying the access list entry {source}"),
            ),
            Self::Failed(source) => Outcome::retry(
                Reason::ProjectIPAccessListNotCreatedInAtlas,
                format!("Atlas failed to apply the access list entry {source}"),
            ),
        }
    }
}
