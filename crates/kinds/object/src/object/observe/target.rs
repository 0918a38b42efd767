//! Reads the target, and finds out by a dry run whether an apply would change it.

use std::collections::HashSet;
use std::sync::{Arc, OnceLock};

use hawser_engine::{Change, ClusterError, Reader, ResourceWrite, TypeRef, Urgency, WriteEffect};
use serde_json::Value;

use super::Observer;
use super::references::PatchedManifest;
use crate::api::Readiness;
use crate::connect::Connection;
use crate::naming::field_manager;
use crate::object::changes::changes;
use crate::object::doubts::remedy_for;
use crate::object::identity::SecretParts;
use crate::object::manifest::complete;
use crate::object::ownership::Managers;
use crate::object::policy::Allowed;
use crate::object::resource_id::ResourceId;
use crate::object::secrets::Secrets;
use crate::problem::{Problem, Reason, Result};

/// A target that changes between the read and the dry run would seem to differ, so both are made again.
const COMPARISONS: usize = 3;

#[derive(Default)]
pub struct Target {
    /// For requests. Messages and plans take [`shown`](Self::shown).
    pub id: ResourceId,
    /// Whether it is in the cluster that holds the Object.
    pub is_local: bool,
    /// What an apply sends. Every plan of a pass shares it.
    pub manifest: Arc<Value>,
    /// Filled by [`changes`](Self::changes).
    pub fields_to_create: OnceLock<Vec<Change>>,
    /// Paths of the manifest whose values are not known yet.
    pub pending: Vec<String>,
    pub secrets: Secrets,
    pub managers: Managers,
    pub live: Option<Value>,
    /// Never found without the right to update.
    pub drift: Option<Drift>,
    pub test: Readiness,
    /// Why the live target fails that test.
    pub not_ready: Option<Problem>,
    /// Why it cannot be written. It moves to [`Observed::problem`](super::Observed::problem).
    pub obstacle: Option<Problem>,
}

#[derive(Default)]
pub struct Drift {
    /// Empty when only ownership changes.
    pub changes: Vec<Change>,
    /// Others have set or removed a field of the manifest.
    pub is_tampering: bool,
    pub rivals: Vec<String>,
}

impl Target {
    pub fn is_in_sync(&self) -> bool {
        self.live.is_some() && self.drift.is_none()
    }

    /// How the manifest differs from the live target. Before a create, the plan is made again after each step of
    /// bookkeeping, so that list is kept.
    pub fn changes(&self) -> Vec<Change> {
        match &self.live {
            Some(live) => changes(live, &self.manifest),
            None => self.fields_to_create.get_or_init(|| changes(&Value::Null, &self.manifest)).clone(),
        }
    }

    pub fn is_terminating(&self) -> bool {
        self.live.as_ref().is_some_and(|live| !live["metadata"]["deletionTimestamp"].is_null())
    }

    pub fn uid(&self) -> Option<&str> {
        self.live.as_ref()?["metadata"]["uid"].as_str()
    }

    /// Its identity, without the parts that came from a Secret.
    pub fn shown(&self) -> ResourceId {
        self.secrets.identity.redact(self.id.clone())
    }

    /// What a step does to the target, for a preview. `None` where that cannot follow it, or must not name it.
    pub fn resource_write(&self, effect: WriteEffect) -> Option<ResourceWrite> {
        (self.is_local && self.secrets.identity.is_empty()).then(|| ResourceWrite { address: self.id.target(), effect })
    }

    pub fn once_applied(&self) -> Option<ResourceWrite> {
        self.resource_write(match self.pending.is_empty() && self.secrets.is_empty() {
            true => WriteEffect::Applied { manifest: self.manifest.clone(), manager: self.managers.own.clone() },
            false => WriteEffect::UnknownValue,
        })
    }

    /// A failed write, in words that hold no secret.
    pub fn refusal(&self, reason: Reason, error: ClusterError) -> Problem {
        let mut problem = self.scrubbed(Problem { reason, ..error.into() });
        if let Some(advice) = remedy_for(&problem.message) {
            problem.message = format!("{}; {advice}", problem.message);
        }
        problem
    }

    /// Hides a secret identity in a message of hawser's own, which can hold no other secret.
    pub fn hide_identity(&self, problem: Problem) -> Problem {
        if self.secrets.identity.is_empty() { problem } else { self.scrubbed(problem) }
    }

    fn scrubbed(&self, problem: Problem) -> Problem {
        Problem { message: self.secrets.scrub(&problem.message), ..problem }
    }

    /// The drift that a dry run shows. The patch mode's record shows the fields that only a hand-over lets go.
    pub fn compare(&self, live: &Value, dry_run: &Value, object_name: &str) -> Option<Drift> {
        let since_patch_mode = self.managers.last_patched(live).map(|last| {
            let last = complete(last, object_name, self.id.namespace.as_deref()).map(|(_, last)| last);
            let mut manifest = Value::clone(&self.manifest);
            json_patch::merge(&mut manifest, &serde_json::json!({"metadata": {"uid": null}}));
            changes(&last.unwrap_or_default(), &manifest)
        });
        let edited = since_patch_mode.filter(|changes| !changes.is_empty());
        let changes = match (self.managers.difference(live, dry_run), edited) {
            (None, None) => return None,
            (shown, edited) => merge(shown.unwrap_or_default(), edited.unwrap_or_default()),
        };
        let rivals = self.managers.rivals(live, dry_run);
        let is_tampering = !rivals.is_empty() || !self.managers.keeps_fields(live, dry_run);
        Some(Drift { changes, is_tampering, rivals })
    }
}

fn merge(mut shown: Vec<Change>, edited: Vec<Change>) -> Vec<Change> {
    let seen: HashSet<&str> = shown.iter().map(|change| change.path.as_str()).collect();
    let unseen: Vec<_> = edited.into_iter().filter(|edit| !seen.contains(edit.path.as_str())).collect();
    shown.extend(unseen);
    shown
}

impl Observer<'_> {
    /// `None` while a reference that decides its identity is unresolved.
    pub(super) async fn target(
        self,
        patched: PatchedManifest,
        allowed: Allowed,
        connection: &Connection,
    ) -> Result<Option<Target>> {
        let PatchedManifest { manifest, mut secrets, pending, is_complete, lacks_identity, .. } = patched;
        if lacks_identity {
            return Ok(None);
        }
        let completed = complete(manifest, self.view.name(), self.view.tenant);
        let (id, manifest) = completed.map_err(|fault| Problem::stuck(Reason::Observe, fault))?;
        secrets.note_manifest(&manifest);
        secrets.note_target(&id);
        let managers = Managers {
            own: field_manager(self.view.name()),
            more_legacy: self.flags.legacy_csa_field_managers.clone(),
        };
        let test = self.view.spec.readiness.clone().unwrap_or_default();
        let mut target =
            Target { id, manifest: manifest.into(), pending, secrets, managers, test, ..Target::default() };

        let read = async {
            if !self.locate(&mut target, connection).await? {
                target.obstacle = Some(ClusterError::NotServed(target.id.target().type_).into());
            } else if is_complete {
                self.inspect(&mut target, allowed, connection).await?;
            }
            Ok(())
        };
        read.await.map_err(|problem| target.scrubbed(problem))?;
        target.obstacle = target.obstacle.take().map(|problem| target.hide_identity(problem));
        target.not_ready = target.not_ready.take().map(|problem| target.hide_identity(problem));
        Ok(Some(target))
    }

    pub(super) async fn target_to_delete(self, id: ResourceId, connection: &Connection) -> Result<Target> {
        let managers = Managers { own: field_manager(self.view.name()), more_legacy: Vec::new() };
        let mut target = Target { id, managers, ..Target::default() };
        target.secrets.identity = SecretParts::of_known_target(self.view);
        target.secrets.note_target(&target.id);
        let located = self.locate(&mut target, connection).await;
        located.map_err(|problem| target.hide_identity(problem))?;
        if target.live.is_some() && !target.is_terminating() {
            let verdict = self.guard(connection).admit_write("delete", &target.id.target()).await;
            target.obstacle = verdict.err().map(|problem| Problem { reason: Reason::Delete, ..problem });
        }
        Ok(target)
    }

    /// Reads the live target. Returns whether the cluster serves its kind.
    async fn locate(self, target: &mut Target, connection: &Connection) -> Result<bool> {
        target.is_local = connection.is_own();
        let reader = connection.reader(self.reader);
        let mut served = reader.resolve(&target.id.target().type_).await?;
        let is_deleting = self.view.metadata.deletion_timestamp.is_some();
        // A retired version hides a target that is still there.
        if served.is_none() && is_deleting {
            served = reader.resolve(&TypeRef::preferred(target.id.group(), &target.id.kind)).await?;
            if let Some(other) = &served {
                target.id.api_version.clone_from(&other.resource.api_version);
            }
        }
        let Some(served) = served else { return Ok(false) };
        if !served.namespaced && target.id.namespace.take().is_some() {
            json_patch::merge(
                Arc::make_mut(&mut target.manifest),
                &serde_json::json!({"metadata": {"namespace": null}}),
            );
        }
        let address = target.id.target();
        self.guard(connection).admit_read(&address).await?;
        target.live = reader.get(&address).await?.into_option();
        let mut nested = std::iter::successors(target.live.as_ref(), |it| it.pointer("/status/atProvider/manifest"));
        // Two Objects that judged by status alone could clear and fill theirs in step for ever.
        let onward = target.live.as_ref().and_then(|live| ResourceId::of(&live["spec"]["forProvider"]["manifest"]));
        let aims_back = connection.is_own() && onward.is_some_and(|id| id.key() == self.view.id().key());
        if (aims_back && target.id.is_object()) || nested.any(|it| it["metadata"]["uid"] == self.view.uid()) {
            // Its status would have to contain itself.
            target.live = None;
            let message = "an Object cannot be its own target, nor its target's";
            target.obstacle = if is_deleting { None } else { Some(Problem::stuck(Reason::Observe, message)) };
        }
        Ok(true)
    }

    async fn inspect(self, target: &mut Target, allowed: Allowed, connection: &Connection) -> Result<()> {
        let write = match target.live {
            _ if target.obstacle.is_some() => None,
            None => allowed.create.then_some(("create", Reason::Create)),
            Some(_) => allowed.update.then_some(("patch", Reason::Update)),
        };
        if let Some((verb, reason)) = write {
            let verdict = self.admit(verb, target, connection).await;
            target.obstacle = verdict.err().map(|problem| Problem { reason, ..problem });
        }
        if write.is_some() && target.obstacle.is_none() {
            self.find_drift(target, allowed, &connection.reader(self.reader)).await?;
        }
        if let Some(live) = &target.live {
            target.not_ready = target.test.failure(live).await;
        }
        Ok(())
    }

    async fn admit(self, verb: &str, target: &Target, connection: &Connection) -> Result<()> {
        let guard = self.guard(connection);
        let address = target.id.target();
        guard.admit_write(verb, &address).await?;
        guard.admit_content(&address, &Vec::from_iter([&*target.manifest].into_iter().chain(&target.live))).await
    }

    async fn find_drift(self, target: &mut Target, allowed: Allowed, reader: &Reader) -> Result<()> {
        let address = target.id.target();
        for attempts_left in (0..COMPARISONS).rev() {
            let Some(live) = &target.live else { break };
            if !allowed.create {
                // With the uid, an apply cannot bring back a target that has vanished.
                Arc::make_mut(&mut target.manifest)["metadata"]["uid"] = live["metadata"]["uid"].clone();
            }
            let dry_run = match reader.dry_run_apply(&address, &target.manifest, &target.managers.own).await {
                Ok(dry_run) => dry_run,
                Err(error) if matches!(error.code(), Some(400 | 403 | 422 | 500)) => {
                    target.obstacle = Some(target.refusal(Reason::Update, error));
                    target.drift = Some(Drift::default());
                    break;
                }
                Err(error) => return Err(Problem { urgency: Urgency::Retry, ..error.into() }),
            };
            if attempts_left == 0 || dry_run["metadata"]["resourceVersion"] == live["metadata"]["resourceVersion"] {
                target.drift = target.compare(live, &dry_run, self.view.name());
                break;
            }
            let again: Option<Value> = reader.get(&address).await?.into_option();
            let vanished = || Problem::retry(Reason::Observe, "the target vanished while it was read");
            target.live = Some(again.ok_or_else(vanished)?);
        }
        Ok(())
    }
}
