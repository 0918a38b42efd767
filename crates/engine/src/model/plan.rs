//! Steps as data: what the operator does and what a preview shows are the same values.

use std::fmt;
use std::sync::Arc;

use kube::api::ObjectMeta;
use serde::{Deserialize, Serialize, Serializer};
use serde_json::Value;

use super::leaves::on_one_line;
use crate::bounds::shortened;
use crate::{Address, Change, MetadataEdit, Notice, Outcome};

#[derive(Clone, Debug, PartialEq)]
pub struct Plan<A, R> {
    pub steps: Vec<Step<A>>,
    /// Where the object stands when none of the steps can be taken yet, or none is left.
    pub outcome: Outcome<R>,
}

impl<A, R> From<Outcome<R>> for Plan<A, R> {
    fn from(outcome: Outcome<R>) -> Self {
        Self { steps: Vec::new(), outcome }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Step<A> {
    pub intent: Intent,
    pub effect: Effect<A>,
    /// Published once the step has been taken. A change that has none gets one in general words.
    pub notice: Option<Notice>,
    /// The step undoes somebody else's change. Repairs in quick succession back off.
    pub repair: bool,
}

/// What a step does, without the means to do it.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Intent {
    pub verb: Verb,
    /// Like `security group shop-db-sg`.
    pub resource: String,
    /// Tells the resource from the object's others, and is never shown. The steps that create and delete one resource
    /// have the same key: when an object vanishes under a create, only deletions with the key of a create are taken.
    #[serde(skip)]
    pub key: String,
    /// The cloud's id of the resource, where a pass can meet several that have one key.
    #[serde(skip)]
    pub id: Option<String>,
    pub reason: String,
    pub changes: Vec<Change>,
    /// One sentence on the data, access or protection that the step loses, the outage that it causes, or why it
    /// cannot be undone. The object is read again before such a step, and the step is dropped if the object changed.
    #[serde(flatten, serialize_with = "destructive_and_loss")]
    pub loss: Option<String>,
    #[serde(skip)]
    pub resource_write: Option<Box<ResourceWrite>>,
    /// See [`Step::estimated`].
    #[serde(skip)]
    pub is_estimate: bool,
    /// See [`Step::preparing_next_write`].
    #[serde(skip)]
    pub prepares_next_write: bool,
    /// See [`Step::unannounced`].
    #[serde(skip)]
    pub is_unannounced: bool,
    /// The part of the object that has yet to have its [first write](crate::FirstWrites). Such a step always needs
    /// approval.
    #[serde(skip)]
    pub first_write_of: Option<String>,
}

impl Intent {
    pub fn is_destructive(&self) -> bool {
        self.loss.is_some()
    }

    /// Whether the step changes something that a user asked for, and is not just hawser's bookkeeping.
    pub fn is_change(&self) -> bool {
        self.verb != Verb::Record || self.is_destructive()
    }

    /// The changed fields with their values, as far as they fit in a message. `None` if the step names none.
    pub fn changed_values(&self) -> Option<String> {
        (!self.changes.is_empty()).then(|| shortened(&on_one_line(&self.changes)))
    }

    /// Whether both make the same write, however it is worded. A pass takes no step twice.
    pub fn is_same_step(&self, other: &Self) -> bool {
        self.verb == other.verb && self.key == other.key && self.id == other.id && self.changes == other.changes
    }
}

fn destructive_and_loss<S: Serializer>(loss: &Option<String>, serializer: S) -> Result<S::Ok, S::Error> {
    #[derive(Serialize)]
    struct Fields<'a> {
        destructive: bool,
        #[serde(skip_serializing_if = "Option::is_none")]
        loss: Option<&'a str>,
    }
    Fields { destructive: loss.is_some(), loss: loss.as_deref() }.serialize(serializer)
}

/// Stands for an id that is not yet known, in a manifest that only a preview sees. It is valid inside a name.
pub const UNKNOWN_ID: &str = "not-yet-known";

/// What a step does to a resource of the home cluster. If that is one of hawser's own objects, a preview goes on to it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct ResourceWrite {
    pub address: Address,
    pub effect: WriteEffect,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum WriteEffect {
    /// By a forced server-side apply.
    Applied {
        manifest: Arc<Value>,
        manager: String,
    },
    /// It takes this manifest's labels and annotations, and its spec as a whole.
    Replaced(Value),
    Deleted,
    /// It is written with a value that is secret or not yet known.
    UnknownValue,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Verb {
    Create,
    Update,
    Delete,
    /// Bookkeeping, such as a finalizer or an annotation, that changes nothing a user asked for.
    Record,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Effect<A> {
    /// Handed to the kind's `apply`.
    Act(A),
    /// Written to the object itself by the engine.
    EditMetadata(MetadataEdit),
    /// Cannot be taken yet, and holds back every step after it.
    Foreseen,
}

impl<A> Step<A> {
    /// A step that is only foreseen until it is given an action with [`by`](Self::by).
    pub fn new(verb: Verb, resource: impl Into<String>, reason: impl Into<String>) -> Self {
        let resource = resource.into();
        let loss = (verb == Verb::Delete).then(|| format!("{resource} is deleted with all that it holds"));
        let key = resource.clone();
        let intent = Intent {
            verb,
            resource,
            key,
            id: None,
            reason: reason.into(),
            changes: Vec::new(),
            loss,
            resource_write: None,
            is_estimate: false,
            prepares_next_write: false,
            is_unannounced: false,
            first_write_of: None,
        };
        Self { intent, effect: Effect::Foreseen, notice: None, repair: false }
    }

    /// Changes the finalizers and annotations of the object itself. The purpose is the step's reason and its key, so
    /// that one pass can return to an earlier memo for another purpose.
    pub fn edit_metadata(edit: MetadataEdit, purpose: impl Into<String>) -> Self {
        let purpose = purpose.into();
        let step = Self::new(Verb::Record, "this object", &purpose).keyed(purpose).changing(edit.changes());
        Self { effect: Effect::EditMetadata(edit), ..step }
    }

    /// As [`edit_metadata`](Self::edit_metadata), for the part of the edit that `metadata` lacks, if any.
    pub fn edit_if_needed(edit: MetadataEdit, metadata: &ObjectMeta, purpose: impl Into<String>) -> Option<Self> {
        Some(Self::edit_metadata(edit.needed_on(metadata)?, purpose))
    }

    pub fn can_be_taken(&self) -> bool {
        !matches!(self.effect, Effect::Foreseen)
    }

    /// The same step, to be shown and not yet taken.
    pub fn foreseen<B>(self) -> Step<B> {
        Step { intent: self.intent, effect: Effect::Foreseen, notice: self.notice, repair: self.repair }
    }

    /// The same step, with its action wrapped in another type.
    pub fn map<B>(self, wrap: impl FnOnce(A) -> B) -> Step<B> {
        let effect = match self.effect {
            Effect::Act(action) => Effect::Act(wrap(action)),
            Effect::EditMetadata(edit) => Effect::EditMetadata(edit),
            Effect::Foreseen => Effect::Foreseen,
        };
        Step { intent: self.intent, effect, notice: self.notice, repair: self.repair }
    }

    #[must_use]
    pub fn by(self, action: A) -> Self {
        Self { effect: Effect::Act(action), ..self }
    }

    /// As [`by`](Self::by), for an action that needs a value which an earlier step will produce.
    #[must_use]
    pub fn by_if_known(self, action: Option<A>) -> Self {
        Self { effect: action.map_or(Effect::Foreseen, Effect::Act), ..self }
    }

    /// Sets the step's [key](Intent::key), which is otherwise the resource's description. Two different writes of one
    /// pass must differ in their verb, key, id or changes.
    #[must_use]
    pub fn keyed(mut self, key: impl Into<String>) -> Self {
        self.intent.key = key.into();
        self
    }

    #[must_use]
    pub fn with_id(mut self, id: impl ToString) -> Self {
        self.intent.id = Some(id.to_string());
        self
    }

    #[must_use]
    pub fn changing(mut self, changes: impl IntoIterator<Item = Change>) -> Self {
        self.intent.changes.extend(changes);
        self
    }

    /// Marks the step as destructive, with a sentence that says what is lost. Every deletion is marked already, in
    /// general words that this replaces.
    #[must_use]
    pub fn losing(self, loss: impl Into<String>) -> Self {
        self.losing_if(Some(loss.into()))
    }

    /// As [`losing`](Self::losing). `None` says that nothing is lost.
    #[must_use]
    pub fn losing_if(mut self, loss: Option<String>) -> Self {
        self.intent.loss = loss;
        self
    }

    #[must_use]
    pub fn writing(mut self, resource_write: Option<ResourceWrite>) -> Self {
        self.intent.resource_write = resource_write.map(Box::new);
        self
    }

    /// Says that the step's values can be worked out only once an earlier step is done. An approval then covers
    /// whatever they turn out to be, so long as the step loses no more than it says. The engine assumes this of a step
    /// with a value that is not yet known, and of one that is foreseen after a create.
    #[must_use]
    pub fn estimated(mut self) -> Self {
        self.intent.is_estimate = true;
        self
    }

    /// Says that this bookkeeping only prepares the write that follows. It waits for approval with that write, so a
    /// change that is refused leaves no trace. Of an edit of the object's metadata, only the memo waits.
    #[must_use]
    pub fn preparing_next_write(mut self) -> Self {
        self.intent.prepares_next_write = true;
        self
    }

    /// Leaves no event, for a routine write that is not to a cloud.
    #[must_use]
    pub fn unannounced(mut self) -> Self {
        self.intent.is_unannounced = true;
        self
    }

    #[must_use]
    pub fn repairing(self, repair: bool) -> Self {
        Self { repair, ..self }
    }

    #[must_use]
    pub fn announcing(self, notice: Notice) -> Self {
        Self { notice: Some(notice), ..self }
    }
}

impl fmt::Display for Intent {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let verb = match self.verb {
            Verb::Create => "create",
            Verb::Update => "update",
            Verb::Delete => "delete",
            Verb::Record => "record on",
        };
        write!(f, "{verb} {}", self.resource)
    }
}
