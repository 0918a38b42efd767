//! Reads the referents and patches their values into a copy of the manifest.

use kube::api::ObjectMeta;
use serde::Deserialize;
use serde_json::Value;

use super::{Observed, Scene};
use crate::connect::Connection;
use crate::object::place::Place;
use crate::object::secrets::Secrets;
use crate::object::view::{Link, Patch};
use crate::problem::{Problem, Reason, present};

pub struct Referent {
    pub place: Place,
    pub metadata: ObjectMeta,
    /// Whether it should carry this Object's finalizer.
    pub to_pin: bool,
}

/// The manifest with as many patches as could be made.
#[derive(Default)]
pub struct Draft {
    pub manifest: Value,
    pub secrets: Secrets,
    /// Paths in the manifest whose values are not known yet.
    pub pending: Vec<String>,
    pub is_complete: bool,
    pub lacks_identity: bool,
    pub unresolved: Option<Problem>,
}

impl Scene<'_> {
    pub(super) async fn resolve_references(self, observed: &mut Observed) -> Draft {
        let mut draft = Draft { manifest: self.view.spec.for_provider.manifest.clone(), ..Draft::default() };
        observed.to_unpin = self.view.memo().referents;
        for link in self.view.links() {
            observed.to_unpin.remove(&link.place);
            if let Err(problem) = self.follow(&link, &mut draft, observed).await {
                draft.lacks_identity |= link.patch.is_err();
                if let Ok(Some(patch)) = &link.patch {
                    draft.pending.push(patch.to.to_string());
                    draft.lacks_identity |= patch.supplies_identity();
                }
                draft.unresolved.get_or_insert(problem.within("cannot resolve resource references"));
            }
        }
        observed.to_unpin.iter().for_each(|dropped| draft.secrets.note_dropped(dropped));
        draft.is_complete = draft.unresolved.is_none();
        draft
    }

    async fn follow(self, link: &Link, draft: &mut Draft, observed: &mut Observed) -> Result<(), Problem> {
        let patch = link.patch.as_ref().map_err(|fault| Reason::Observe.stuck(fault))?;
        let (address, guard) = (link.place.referent(), self.guard(&Connection::Own));
        guard.admit_read(&address).await?;
        let resource: Value = present(self.home.get(&address).await?, &address)?;

        let metadata = ObjectMeta::deserialize(&resource["metadata"]).unwrap_or_default();
        let key = link.place.key();
        let loops_back = key == self.view.place().key()
            || observed.cycle.as_ref().is_some_and(|cycle| cycle.members.contains_key(&key));
        let to_pin = !loops_back && guard.may_pin(&address).await?;
        observed.referents.push(Referent { place: link.place.clone(), metadata, to_pin });

        let Some(Patch { from, to }) = patch else { return Ok(()) };
        let value = from.read(&resource).map_err(|error| {
            if error.is_missing() {
                Reason::Observe.waiting(format!("waiting for {address} to have a value at {from} ({error})"))
            } else {
                Reason::Observe.waiting(error).within(&address)
            }
        })?;
        draft.secrets.note_patch(&resource, from, to, value);
        let written = to.write(&mut draft.manifest, value.clone());
        written.map_err(|error| {
            Reason::Observe.stuck(error).within(format!("spec.references[{}].toFieldPath", link.index))
        })
    }
}
