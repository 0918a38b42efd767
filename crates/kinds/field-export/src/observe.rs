//! Finds out, in the order that reveals least, all that stands between an export and its key.

use hawser_engine::{Failure, Invalid, Phase, Reader, Subject};

use crate::api::FieldExport;
use crate::grants::{self, Clearance, Refusal};
use crate::query::Query;
use crate::report::Reason;
use crate::rivals::{self, Rival};
use crate::source::{self, Reading};
use crate::target::{self, Target};
use crate::{FieldExportFlags, check};

#[derive(Clone, Debug)]
pub struct Observed {
    pub finding: Finding,
    pub cross_namespace_enabled: bool,
}

#[derive(Clone, Debug)]
pub enum Finding {
    /// The export is being deleted, or is an ACK controller's to serve. Nothing was read.
    NotServed,
    Invalid(Vec<Invalid>),
    Refused(Refusal),
    Taken(Rival),
    /// The program is faulty, or fails on this source.
    Failed(Failure<Reason>),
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
    flags: &FieldExportFlags,
    reader: &Reader,
) -> Result<Observed, Failure<Reason>> {
    let export = &subject.object;
    let served = subject.phase == Phase::Live && (flags.export_from_ack || !export.spec.from.resource.is_ack());
    let finding = match if served { examine(export, flags, reader).await } else { Ok(Finding::NotServed) } {
        Ok(finding) => finding,
        Err(stuck @ Failure::Stuck(_)) => Finding::Failed(stuck),
        Err(failed_read) => return Err(failed_read),
    };
    Ok(Observed { finding, cross_namespace_enabled: flags.enable_cross_namespace })
}

async fn examine(export: &FieldExport, flags: &FieldExportFlags, reader: &Reader) -> Result<Finding, Failure<Reason>> {
    let faults = check::references(export);
    if !faults.is_empty() {
        return Ok(Finding::Invalid(faults));
    }
    let query = Query::parse(&export.spec.from.path)?;
    let clearance = match grants::review(export, flags, reader).await? {
        Ok(clearance) => clearance,
        Err(refusal) => return Ok(Finding::Refused(refusal)),
    };
    if let Some(rival) = rivals::find(export, flags, reader).await? {
        return Ok(Finding::Taken(rival));
    }
    let reading = source::read(export, &query, &clearance, reader).await?;
    // The wait for a child process can be long enough for a grant to be withdrawn.
    if !query.is_plain()
        && let Err(refusal) = grants::review(export, flags, reader).await?
    {
        return Ok(Finding::Refused(refusal));
    }
    let target = target::read(export, &clearance, reader).await?;
    Ok(Finding::Read(Box::new(Ends { clearance, reading, target })))
}
