//! What must be known after a restart: the last write, and the spec that was last acted on.
//!
//! Users can edit it, so it may direct a read or hold back a write, but never chooses what is written to.

use hawser_engine::{MetadataEdit, recall};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::json;
use serde_with::skip_serializing_none;
use uuid::Uuid;

use super::{ComputeResource, Document, ObjectState};
use crate::google::{Call, Link};

#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase", bound = "Notes: Document")]
pub struct Memo<Notes> {
    /// Tells this object's memo from one that was copied along with a manifest.
    uid: Option<String>,
    #[serde(rename = "attachment")]
    pub link: Option<Link>,
    pub write: Option<PendingWrite>,
    /// When an insert was sent that may still produce the resource.
    pub creating: Option<Timestamp>,
    /// The last insert was told that the name is taken, so what appears under it may be somebody else's.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub name_taken: bool,
    /// The last insert made nothing, so a resource that the object has was adopted. This outlives `name_taken`.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub insert_failed: bool,
    #[serde(rename = "setback")]
    pub last_failure: Option<LastFailure>,
    #[serde(flatten)]
    pub notes: Notes,
}

#[skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct PendingWrite {
    pub call: Call,
    /// The state that the write is meant to bring about.
    pub goal: Digest,
    pub fingerprint: Option<String>,
    pub fields: Vec<String>,
    pub request_id: String,
    /// `None` until Google has answered.
    pub operation: Option<String>,
}

/// How the last operation toward a goal failed. It stays the object's news while the next attempt runs.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LastFailure {
    pub goal: Digest,
    pub message: String,
    /// False after the first of a kind that usually passes.
    pub reported: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Digest(u64);

impl Digest {
    pub fn of(value: impl Serialize) -> Self {
        Self(Uuid::new_v5(&Uuid::NAMESPACE_OID, json!(value).to_string().as_bytes()).as_u64_pair().0)
    }
}

impl<Notes: Document> Memo<Notes> {
    pub fn of<R: ComputeResource<Notes = Notes>>(object: &R) -> Self {
        let memo: Self = recall(object.meta());
        let is_its_own = memo.uid == object.meta().uid && memo.link.as_ref().is_none_or(R::can_be_at);
        if is_its_own { memo } else { Self::default() }
    }

    /// The resource, if a write to it has been noted that may have taken effect.
    pub fn link_being_written(&self) -> Option<&Link> {
        let is_writing = self.write.is_some() || (self.creating.is_some() && !self.name_taken);
        if is_writing { self.link.as_ref() } else { None }
    }

    /// The operation to poll, and the resource that it works on.
    pub fn operation(&self) -> Option<(&Link, &str)> {
        self.link.as_ref().zip(self.write.as_ref()?.operation.as_deref())
    }

    /// Adds storing this memo to `edit`. One that says nothing is removed.
    pub fn store<R: ComputeResource>(&self, object: &R, link: &Link, edit: MetadataEdit) -> MetadataEdit {
        let news = Self { uid: None, link: None, ..self.clone() };
        if news == Self::default() {
            return edit.remember(&news);
        }
        edit.remember(&Self { uid: object.meta().uid.clone(), link: Some(link.clone()), ..news })
    }
}
