//! The writes. Each records its reply in the observation.

use hawser_engine::{Address, Applied, ClusterError, MetadataEdit, Writer};
use k8s_openapi::api::core::v1::Secret;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::ManagedFieldsEntry;
use kube::api::{Patch, PropagationPolicy};
use serde_json::{Value, json};

use super::observe::Observed;
use super::observe::outlets::Outlet;
use super::observe::references::pin_state;
use super::observe::target::Target;
use super::observe::usage::Usage;
use super::place::Place;
use super::plan::outlets::patch;
use crate::api::Propagation;
use crate::problem::{Problem, Reason};

const USAGE_MANAGER: &str = "hawser";

#[derive(Clone, Debug, PartialEq)]
pub enum Action {
    Create,
    Update,
    HandOver(Vec<ManagedFieldsEntry>),
    Delete(Propagation),
    EditReferent {
        place: Place,
        edit: MetadataEdit,
        /// Whether hawser has read it before. If not, a refusal means that it never got a finalizer.
        is_reachable: bool,
    },
    TrackUsage {
        address: Address,
        usage: Value,
    },
    DropUsage {
        address: Address,
        uid: String,
    },
    /// These name an outlet by its place in the observation.
    Publish {
        index: usize,
        secret: Box<Secret>,
    },
    Unpublish(usize),
    Disown {
        index: usize,
        edit: MetadataEdit,
    },
}

type Done = Result<Applied, Problem>;

pub async fn apply(action: Action, observed: &mut Observed, home: &Writer) -> Done {
    let there = observed.connection.writer(home);
    match action {
        Action::Create => write_target(observed, &there, Reason::Create).await,
        Action::Update => write_target(observed, &there, Reason::Update).await,
        Action::HandOver(entries) => hand_over(target(observed)?, entries, &there).await,
        Action::Delete(propagation) => delete_target(target(observed)?, propagation, &there).await,
        Action::EditReferent { place, edit, is_reachable } => {
            edit_referent(observed, &place, &edit, is_reachable, home).await
        }
        Action::TrackUsage { address, usage } => {
            home.apply(&address, &usage, USAGE_MANAGER).await.map_err(failed(Reason::Bookkeeping))?;
            observed.usage = Usage::Untracked;
            Ok(Applied::Recorded)
        }
        Action::DropUsage { address, uid } => {
            home.delete(&address, &uid, PropagationPolicy::Background).await.map_err(failed(Reason::Delete))?;
            observed.usage = Usage::Untracked;
            Ok(Applied::Recorded)
        }
        Action::Publish { index, secret } => publish(outlet(observed, index)?, *secret, home).await,
        Action::Unpublish(index) => unpublish(outlet(observed, index)?, home).await,
        Action::Disown { index, edit } => {
            let outlet = outlet(observed, index)?;
            home.edit_metadata(&outlet.address, &edit).await.map_err(failed(Reason::Unpublish))?;
            outlet.existing = None;
            Ok(Applied::Recorded)
        }
    }
}

async fn write_target(observed: &mut Observed, writer: &Writer, reason: Reason) -> Done {
    let target = target(observed)?;
    let stored = writer.apply(&target.place.target(), &target.manifest, &target.managers.own).await;
    let stored = stored.map_err(|error| target.refusal(reason, error))?;
    target.objection = target.test.objection(&stored).await;
    target.objection = target.objection.take().map(|problem| target.unnamed_in(problem));
    // An apply does not fail when somebody has made the target since it was read. It adopts it.
    let is_adopted = reason == Reason::Create && target.managers.is_shared(&stored);
    target.live = Some(stored);
    target.drift = None;
    if is_adopted {
        return Ok(Applied::Conflicted);
    }
    Ok(if observed.has_details { Applied::ObserveAgain } else { Applied::Recorded })
}

async fn hand_over(target: &mut Target, entries: Vec<ManagedFieldsEntry>, writer: &Writer) -> Done {
    let version = target.live.as_ref().map(|live| &live["metadata"]["resourceVersion"]);
    let replace = |field: &str, value| {
        let path = json_patch::jsonptr::PointerBuf::from_tokens(["metadata", field]);
        json_patch::PatchOperation::Replace(json_patch::ReplaceOperation { path, value })
    };
    let operations = vec![replace("managedFields", json!(entries)), replace("resourceVersion", json!(version))];
    let stored = writer.patch(&target.place.target(), &Patch::Json(json_patch::Patch(operations))).await;
    target.live = Some(stored.map_err(|error| target.refusal(Reason::Update, error))?);
    Ok(Applied::Recorded)
}

async fn delete_target(target: &Target, propagation: Propagation, writer: &Writer) -> Done {
    let propagation = match propagation {
        Propagation::Orphan => PropagationPolicy::Orphan,
        Propagation::Background => PropagationPolicy::Background,
        Propagation::Foreground => PropagationPolicy::Foreground,
    };
    let deleted = writer.delete(&target.place.target(), target.uid().unwrap_or_default(), propagation).await;
    deleted.map(|()| Applied::ObserveAgain).map_err(|error| target.refusal(Reason::Delete, error))
}

async fn edit_referent(
    observed: &mut Observed,
    place: &Place,
    edit: &MetadataEdit,
    is_reachable: bool,
    home: &Writer,
) -> Done {
    let stored = match home.edit_metadata(&place.referent(), edit).await {
        Err(ClusterError::BadAddress(_)) => None,
        Err(error) if error.is_forbidden() && !is_reachable => None,
        stored => {
            stored.map_err(|error| failed(Reason::Bookkeeping)(error).within(format!("the finalizer on {place}")))?
        }
    };
    observed.to_unpin.remove(place);
    let Some(stored) = stored else {
        observed.referents.retain(|referent| referent.place != *place);
        return Ok(Applied::Recorded);
    };
    for referent in observed.referents.iter_mut().filter(|it| it.place == *place || it.metadata.uid == stored.uid) {
        referent.metadata = pin_state(&stored);
    }
    // A target that is its own referent has just changed.
    let live = observed.target.as_mut().and_then(|target| target.live.as_mut());
    if let Some(live) = live.filter(|live| live["metadata"]["uid"] == json!(stored.uid)) {
        live["metadata"] = json!(stored);
    }
    Ok(Applied::Recorded)
}

async fn publish(outlet: &mut Outlet, wanted: Secret, home: &Writer) -> Done {
    let writer = outlet.connection.writer(home);
    let stored: Result<Secret, ClusterError> = match &outlet.existing {
        Some(existing) => writer.patch(&outlet.address, &Patch::Merge(patch(existing, &wanted))).await,
        None => writer.create(&outlet.address, &wanted).await,
    };
    if outlet.existing.is_none() && stored.as_ref().is_err_and(ClusterError::is_conflict) {
        return Ok(Applied::Conflicted);
    }
    outlet.existing = Some(stored.map_err(failed(Reason::Publish))?);
    Ok(Applied::Recorded)
}

async fn unpublish(outlet: &mut Outlet, home: &Writer) -> Done {
    let uid = outlet.existing.take().and_then(|secret| secret.metadata.uid).unwrap_or_default();
    let deleted = outlet.connection.writer(home).delete(&outlet.address, &uid, PropagationPolicy::Background).await;
    deleted.map(|()| Applied::Recorded).map_err(failed(Reason::Unpublish))
}

fn failed(reason: Reason) -> impl Fn(ClusterError) -> Problem {
    move |error| Problem::from(error).blaming(reason)
}

fn target(observed: &mut Observed) -> Result<&mut Target, Problem> {
    observed.target.as_mut().ok_or_else(|| Reason::Engine.retry("the target was not observed"))
}

fn outlet(observed: &mut Observed, index: usize) -> Result<&mut Outlet, Problem> {
    let outlet = observed.outlets.get_mut(index).and_then(|outlet| outlet.as_mut().ok());
    outlet.ok_or_else(|| Reason::Engine.retry("the Secret was not observed"))
}
