//! The canary: hawser serves the objects that are annotated for it, while the operator that it replaces (the peer)
//! serves the others.

use kube::Resource;
use kube::api::ObjectMeta;

use crate::own::stored::Stored;
use crate::{ClusterError, Kind, MetadataEdit, Reader};

const ANNOTATION: &str = "hawser.dev/canary";
/// Stands in for the kind's finalizers, where the peer takes those off a paused object that is being deleted.
const GUARD: &str = "hawser.dev/canary";

/// How the peer is kept away from one object of a kind.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PeerPause {
    /// It is not, so no such object can be a canary.
    Impossible,
    /// By something that the object does not show. See [`Kind::objection_to_canary`].
    Elsewhere,
    /// By an annotation, which would otherwise pause hawser too.
    Mark { key: &'static str, value: &'static str, peer_drops_finalizers: bool },
}

/// What an object is to this process.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    /// The process is no canary.
    Ordinary,
    Canary,
    /// No longer a canary, and still guarded. It is released, but keeps the finalizers that are the peer's.
    Returning,
    /// Annotated, while the peer may be at work on it.
    Refused(String),
    Peers,
}

/// Whether a canary process has anything to do with an object.
pub fn concerns_canary(metadata: &ObjectMeta) -> bool {
    is_annotated(metadata, ANNOTATION, "true") || holds(metadata, GUARD)
}

impl Role {
    pub async fn of<K: Kind>(stored: &Stored, reader: &Reader) -> Result<Self, ClusterError> {
        let role = if reader.is_canary() { Self::by_metadata::<K>(&stored.metadata()?) } else { Self::Ordinary };
        let canary = (role == Self::Canary).then(|| stored.decode::<K::Object>().ok()).flatten();
        let Some(canary) = canary else { return Ok(role) };
        Ok(K::objection_to_canary(&canary.object, reader).await?.map_or(role, Self::Refused))
    }

    fn by_metadata<K: Kind>(metadata: &ObjectMeta) -> Self {
        let is_chosen = is_annotated(metadata, ANNOTATION, "true");
        match K::PEER_PAUSE {
            _ if is_chosen && is_marked::<K>(metadata) => Self::Canary,
            // The peer has let go of it, and would never finish the deletion.
            _ if is_guarded::<K>(metadata) && metadata.deletion_timestamp.is_some() && !is_held::<K>(metadata) => {
                Self::Canary
            }
            _ if is_guarded::<K>(metadata) => Self::Returning,
            _ if !is_chosen => Self::Peers,
            PeerPause::Elsewhere => Self::Canary,
            PeerPause::Mark { key, value, .. } => Self::Refused(format!(
                "a canary also needs the annotation {key}={value}, which keeps the other operator away from it"
            )),
            PeerPause::Impossible => Self::Refused(format!(
                "no {} can be a canary, because two operators would work on it or on what it makes",
                K::Object::kind(&())
            )),
        }
    }

    /// Makes the metadata what the kind is to see: without the mark, and held for as long as it is guarded.
    pub fn present<K: Kind>(&self, metadata: &mut ObjectMeta) {
        if let (Self::Canary, PeerPause::Mark { key, .. }) = (self, K::PEER_PAUSE) {
            metadata.annotations.get_or_insert_default().remove(key);
        }
        let is_guarded = is_guarded::<K>(metadata);
        let stands_in = is_guarded && (metadata.deletion_timestamp.is_some() || *self == Self::Returning);
        if stands_in || *self == Self::Returning {
            let finalizers = metadata.finalizers.get_or_insert_default();
            finalizers.retain(|name| !K::FINALIZERS.contains(&name.as_str()));
            finalizers.extend(K::FINALIZERS.iter().filter(|_| is_guarded).map(ToString::to_string));
        }
    }

    /// The kind's edit as it is to be stored: the guard comes and goes with the kind's finalizers.
    pub fn translate<K: Kind>(&self, mut edit: MetadataEdit) -> MetadataEdit {
        let wanted = K::FINALIZERS.iter().find_map(|name| edit.finalizers.get(*name).copied());
        if *self == Self::Returning {
            edit.finalizers.clear();
        }
        match wanted.filter(|_| needs_guard::<K>()) {
            Some(true) if *self == Self::Canary => edit.add_finalizer(GUARD),
            Some(false) => edit.remove_finalizer(GUARD),
            Some(true) | None => edit,
        }
    }

    /// Whether the object has just been released, and so has another role.
    pub fn is_over<K: Kind>(&self, metadata: &ObjectMeta) -> bool {
        *self == Self::Returning && !is_guarded::<K>(metadata)
    }

    /// Guards a canary that the peer already holds, and unguards an object that hawser has taken over for good.
    pub fn upkeep<K: Kind>(&self, metadata: &ObjectMeta) -> Option<MetadataEdit> {
        let edit = match self {
            _ if !needs_guard::<K>() || metadata.deletion_timestamp.is_some() => return None,
            Self::Canary if is_held::<K>(metadata) => MetadataEdit::default().add_finalizer(GUARD),
            Self::Ordinary if !is_marked::<K>(metadata) => MetadataEdit::default().remove_finalizer(GUARD),
            _ => return None,
        };
        edit.needed_on(metadata)
    }
}

pub(crate) fn needs_guard<K: Kind>() -> bool {
    matches!(K::PEER_PAUSE, PeerPause::Mark { peer_drops_finalizers: true, .. })
}

pub(crate) fn is_held<K: Kind>(metadata: &ObjectMeta) -> bool {
    K::FINALIZERS.iter().any(|name| holds(metadata, name))
}

fn is_guarded<K: Kind>(metadata: &ObjectMeta) -> bool {
    needs_guard::<K>() && holds(metadata, GUARD)
}

fn is_marked<K: Kind>(metadata: &ObjectMeta) -> bool {
    matches!(K::PEER_PAUSE, PeerPause::Mark { key, value, .. } if is_annotated(metadata, key, value))
}

fn is_annotated(metadata: &ObjectMeta, key: &str, value: &str) -> bool {
    metadata.annotations.as_ref().and_then(|all| all.get(key)).is_some_and(|found| found == value)
}

fn holds(metadata: &ObjectMeta, finalizer: &str) -> bool {
    metadata.finalizers.iter().flatten().any(|held| held == finalizer)
}
