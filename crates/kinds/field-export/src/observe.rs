//! Finds out, in the order that reveals least, all that stands between an export and its key.

use std::time::Duration;

use hawser_engine::{Invalid, Phase, Problem, Reader, Subject, Urgency};

use crate::api::FieldExport;
use crate::grants::{self, Clearance, Refusal};
use crate::last_read::LastRead;
use crate::query::{Query, is_plain};
use crate::report::Reason;
use crate::rivals::{self, Rival};
use crate::source::{self, Reading};
use crate::target::{self, Target};
use crate::{Exporter, FieldExportFlags, check};

#[derive(Clone, Debug)]
pub struct Observed {
    pub finding: Finding,
    pub cross_namespace_enabled: bool,
    pub resync_interval: Option<Duration>,
}

#[derive(Clone, Debug)]
pub enum Finding {
    /// The export is being deleted, or is an ACK controller's to serve. Nothing was read.
    NotServed,
    Refused(Refusal),
    KeyTaken(Rival),
    /// The spec is faulty, or its program fails on this source.
    Failed(Problem<Reason>),
    Read(Box<Ends>),
}

/// The two ends of an export that is allowed.
#[derive(Clone, Debug)]
pub struct Ends {
    pub clearance: Clearance,
    pub reading: Reading,
    pub target: Option<Target>,
}

pub async fn observe(
    subject: &Subject<FieldExport>,
    exporter: &Exporter,
    reader: &Reader,
) -> Result<Observed, Problem<Reason>> {
    let export = &subject.object;
    let flags = &exporter.flags;
    let resync_interval = reader.resync_interval::<Exporter>();
    let observed =
        |finding| Observed { finding, cross_namespace_enabled: flags.enable_cross_namespace, resync_interval };
    let last = exporter.last_reads.take(export);
    if subject.phase != Phase::Live || (export.spec.from.resource.is_ack() && !flags.export_from_ack) {
        return Ok(observed(Finding::NotServed));
    }
    if let Some(last) = last
        && let Some(ends) = unaffected(export, &last, flags, reader).await?
    {
        exporter.last_reads.keep(export, last);
        return Ok(observed(Finding::Read(Box::new(ends))));
    }
    match examine(export, exporter, reader).await {
        Ok(finding) => Ok(observed(finding)),
        Err(stuck) if stuck.urgency == Urgency::Stuck => Ok(observed(Finding::Failed(stuck))),
        Err(failed_read) => Err(failed_read),
    }
}

/// The ends of an export whose source, grants, rivals and key leave it nothing new to do. It reads only the target.
async fn unaffected(
    export: &FieldExport,
    last: &LastRead,
    flags: &FieldExportFlags,
    reader: &Reader,
) -> Result<Option<Ends>, Problem<Reason>> {
    if !reader.is_unchanged::<Exporter>(&export.source(), &last.tripwire).await? {
        return Ok(None);
    }
    let Ok(clearance) = grants::review(export, flags, reader).await? else { return Ok(None) };
    if rivals::find(export, flags, reader).await?.is_some() {
        return Ok(None);
    }
    let target = target::read(export, &clearance, reader).await?;
    let reading = last.reading_beside(target.as_ref());
    Ok(reading.map(|reading| Ends { clearance, reading, target }))
}

async fn examine(export: &FieldExport, exporter: &Exporter, reader: &Reader) -> Result<Finding, Problem<Reason>> {
    let flags = &exporter.flags;
    if let Some(faults) = Invalid::summarize(&check::references(export)) {
        return Err(Problem::stuck(Reason::InvalidSpec, faults));
    }
    let query = Query::parse(&export.spec.from.path)?;
    let clearance = match grants::review(export, flags, reader).await? {
        Ok(clearance) => clearance,
        Err(refusal) => return Ok(Finding::Refused(refusal)),
    };
    if let Some(rival) = rivals::find(export, flags, reader).await? {
        return Ok(Finding::KeyTaken(rival));
    }
    let tripwire = reader.set_tripwire(clearance.source()).await?;
    let reading = source::read(export, &query, &clearance, reader).await?;
    // The wait for a child process can be long enough for a grant to be withdrawn.
    if !is_plain(&export.spec.from.path)
        && let Err(refusal) = grants::review(export, flags, reader).await?
    {
        return Ok(Finding::Refused(refusal));
    }
    let target = target::read(export, &clearance, reader).await?;
    if let Some(last) = tripwire.and_then(|tripwire| LastRead::new(export, tripwire, &reading)) {
        exporter.last_reads.keep(export, last);
    }
    Ok(Finding::Read(Box::new(Ends { clearance, reading, target })))
}
