//! Reads the referents, the operation in flight, the attachment and who else names it.

use hawser_engine::{Ownership, Phase, Problem, Reader, Subject};
use uuid::Uuid;

use crate::api::{ComputeServiceAttachment, FINALIZER};
use crate::google::{Attachment, CallError, Compute, Progress};
use crate::link::Link;
use crate::memo::Memo;
use crate::references::{self, Referents, Sort};
use crate::report::Reason;
use crate::{pause, plan, stakes};

/// A transient error is retried in silence until this many passes in a row have failed.
const QUIET_FAILURES: u32 = 4;

#[derive(Debug, Default)]
pub struct Observed {
    pub paused: bool,
    pub referents: Referents,
    /// `None` when the plan needs nothing from Google.
    pub cloud: Option<Cloud>,
}

#[derive(Debug)]
pub struct Cloud {
    pub link: Link,
    /// As it was when the pass began.
    pub memo: Memo,
    /// Of the memo's operation. While that runs, nothing else is read.
    pub progress: Option<Progress>,
    pub live: Option<Attachment>,
    /// Another attachment, which this object made before its spec was changed to `link`.
    pub left_behind: Option<Link>,
    pub ownership: Ownership,
    pub unused_request_id: Uuid,
    /// Whether a transient error may still go unreported.
    pub patient: bool,
    /// The operation that this pass's write started.
    pub reply: Option<Result<String, CallError>>,
}

pub async fn observe(
    subject: &Subject<ComputeServiceAttachment>,
    reader: &Reader,
    compute: &Compute,
) -> Result<Observed, Problem<Reason>> {
    let object = &subject.object;
    let addresses: Vec<_> = match subject.phase {
        Phase::Live => references::named(object).into_iter().collect(),
        Phase::Deleting if object.holds(FINALIZER) => {
            // With no link in the status, only the target tells the object's attachment from a namesake.
            let target = object.spec.target_service_ref.address(Sort::ForwardingRule, object);
            let target = target.filter(|_| object.self_link().is_none());
            object.spec.project_ref.address(Sort::Project, object).into_iter().chain(target).collect()
        }
        Phase::Deleting | Phase::Released => return Ok(Observed::default()),
    };
    if !reader.is_canary() && pause::is_paused(object.metadata.namespace.as_deref(), reader).await? {
        return Ok(Observed { paused: true, ..Observed::default() });
    }
    let referents = Referents::read(addresses, reader).await?;
    let Some(link) = plan::attachment_to_read(subject, &referents) else {
        return Ok(Observed { paused: false, referents, cloud: None });
    };
    let mut cloud = Cloud::unread(link, object, reader.failed_passes() < QUIET_FAILURES);
    if let Err(error) = cloud.read(object, compute).await {
        let cause = Reason::of_call(&error, cloud.patient);
        return Err(Problem { after: cause.after, ..Problem::retry(cause.reason, cause.message) });
    }
    cloud.ownership = stakes::ownership(subject, &referents, &cloud, reader, compute).await?;
    Ok(Observed { paused: false, referents, cloud: Some(cloud) })
}

impl Cloud {
    pub fn unread(link: Link, object: &ComputeServiceAttachment, patient: bool) -> Self {
        let (memo, unused_request_id) = (Memo::of(object), Uuid::new_v4());
        Self {
            link,
            memo,
            progress: None,
            live: None,
            left_behind: None,
            ownership: Ownership::default(),
            unused_request_id,
            patient,
            reply: None,
        }
    }

    pub fn is_busy(&self) -> bool {
        self.progress == Some(Progress::Running)
    }

    pub fn found_name_taken(&self) -> bool {
        self.memo.name_taken || matches!(&self.progress, Some(Progress::Failed(refusal)) if refusal.is_name_taken())
    }

    /// Whether an attachment that appears now is this object's work, whatever its settings.
    pub fn expects_own_attachment(&self) -> bool {
        self.memo.creating.is_some() && !self.found_name_taken()
    }

    /// The operation comes first, so that the attachment is read after it has ended.
    async fn read(&mut self, object: &ComputeServiceAttachment, compute: &Compute) -> Result<(), CallError> {
        if let Some((link, operation)) = self.memo.operation() {
            self.progress = Some(compute.poll(link, operation).await?);
        }
        if self.is_busy() {
            return Ok(());
        }
        self.live = compute.get(&self.link).await?;
        let seen = self.live.as_ref().and_then(|live| Link::parse(&live.self_link));
        let created = self.memo.creating.and(self.memo.attachment().cloned());
        for earlier in [object.managed(), created].into_iter().flatten() {
            if earlier != self.link
                && Some(&earlier) != seen.as_ref()
                && let Some(other) = compute.get(&earlier).await?
                && self.live.as_ref().is_none_or(|live| live.id != other.id)
            {
                self.left_behind = Some(earlier);
            }
        }
        Ok(())
    }
}
