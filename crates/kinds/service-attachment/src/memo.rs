//! What must be known after a restart: the last write, and the spec that was last acted on.
//!
//! Users can edit it, so it may direct a read or hold back a write, but never chooses what is written to.

use std::collections::BTreeSet;

use hawser_engine::{MetadataEdit, recall};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::json;
use serde_with::skip_serializing_none;
use uuid::Uuid;

use crate::api::ComputeServiceAttachment;
use crate::google::Call;
use crate::link::Link;
use crate::plan::Baseline;

#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Memo {
    /// Tells this object's memo from one that was copied along with a manifest.
    uid: Option<String>,
    attachment: Option<Link>,
    pub write: Option<PendingWrite>,
    /// When an insert was sent that may still produce the attachment.
    pub creating: Option<Timestamp>,
    /// The last insert was told that the name is taken, so what appears under it may be somebody else's.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub name_taken: bool,
    /// The last insert made nothing, so an attachment that the object has was adopted. This outlives `name_taken`.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub insert_failed: bool,
    pub setback: Option<Setback>,
    /// Digests of consumer lists that Google stores with ids and numbers swapped.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub respelled: BTreeSet<Digest>,
    pub baseline: Option<Baseline>,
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
pub struct Setback {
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

impl Memo {
    pub fn of(object: &ComputeServiceAttachment) -> Self {
        Some(recall::<Self>(&object.metadata)).filter(|memo| memo.uid == object.metadata.uid).unwrap_or_default()
    }

    pub fn attachment(&self) -> Option<&Link> {
        self.attachment.as_ref()
    }

    /// The attachment, if a write to it has been noted that may have taken effect.
    pub fn attachment_being_written(&self) -> Option<&Link> {
        let is_writing = self.write.is_some() || (self.creating.is_some() && !self.name_taken);
        if is_writing { self.attachment() } else { None }
    }

    /// The operation to poll, and the attachment that it works on.
    pub fn operation(&self) -> Option<(&Link, &str)> {
        self.attachment().zip(self.write.as_ref()?.operation.as_deref())
    }

    /// Adds storing this memo to `edit`. One that says nothing is removed.
    pub fn store(&self, object: &ComputeServiceAttachment, link: &Link, edit: MetadataEdit) -> MetadataEdit {
        let news = Self { uid: None, attachment: None, ..self.clone() };
        if news == Self::default() {
            return edit.remember(&news);
        }
        edit.remember(&Self { uid: object.metadata.uid.clone(), attachment: Some(link.clone()), ..news })
    }
}
