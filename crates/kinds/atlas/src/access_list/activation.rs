//! Whether Atlas has put the spec's access-list entries into effect. It answers that for one entry at a time.

use hawser_engine::Condition;

use super::entry::{self, Entries, Source};
use super::{CONDITION, HasAccessList};
use crate::client::{self, Api};
use crate::lifecycle::{Decoded, Outcome};

const SPOT_CHECKS: usize = 3;

#[derive(Default)]
pub enum Activation {
    #[default]
    Complete,
    Pending(Source),
    Failed(Source),
}

impl Activation {
    /// Stops at the first entry that is not active.
    pub async fn read<M: HasAccessList>(view: &Decoded<'_, M>, in_atlas: &Entries, api: &Api) -> client::Result<Self> {
        for source in to_ask_about(view, in_atlas) {
            match api.access_entry_state(&source.to_string()).await?.as_deref() {
                Some("ACTIVE") => {}
                Some("FAILED") => return Ok(Self::Failed(source)),
                _ => return Ok(Self::Pending(source)),
            }
        }
        Ok(Self::Complete)
    }

    pub fn outcome<M: HasAccessList>(&self) -> Outcome {
        match self {
            Self::Complete => Outcome::Ready,
            Self::Pending(source) => {
                Outcome::waiting(M::PENDING, format!("Atlas is applying the access list entry {source}"))
            }
            Self::Failed(source) => {
                Outcome::retry(M::FAILED, format!("Atlas failed to apply the access list entry {source}"))
            }
        }
    }
}

/// The entry that the last pass stopped at comes first, so that a long list costs one call for each poll. Of those that
/// were active when the spec was last applied, only a few are asked about, and other ones in each pass.
pub fn to_ask_about<M: HasAccessList>(view: &Decoded<M>, in_atlas: &Entries) -> Vec<Source> {
    let condition = M::conditions(view.status()).into_iter().find(|it| it.type_ == CONDITION);
    let named = condition.as_ref().and_then(|it| Some(it.message.split_once("access list entry ")?.1));
    // Trouble under an unedited spec means that entries were sent again, and there is no record of which.
    let is_repairing = view.is_unedited() && !condition.as_ref().is_some_and(Condition::is_true);
    let applied = if is_repairing { None } else { view.history.applied.as_ref() };
    let were_active = entry::by_source(applied.map(M::listed).unwrap_or_default());
    let (mut doubtful, mut proven) = (Vec::new(), Vec::new());
    for (source, entry) in entry::wanted(M::listed(view.spec), view.now) {
        if !in_atlas.contains_key(&source) {
            continue;
        }
        if named == Some(&source.to_string()) {
            doubtful.insert(0, source);
        } else if were_active.get(&source) == Some(&entry) {
            proven.push(source);
        } else {
            doubtful.push(source);
        }
    }
    let first = usize::try_from(view.now.subsec_microsecond()).unwrap_or_default() % proven.len().max(1);
    proven.rotate_left(first);
    doubtful.extend(proven.into_iter().take(SPOT_CHECKS));
    doubtful
}
