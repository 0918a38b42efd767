//! Process arguments. Only those that are set are compared or sent.

use std::fmt::Display;

use hawser_engine::Invalid;
use serde_json::json;

use super::Deployment;
use super::cluster::{Difference, differing_fields};
use super::findings::Findings;
use crate::api::{DeploymentSpec, ProcessArgsSpec};
use crate::client::settings::ProcessArgs;
use crate::lifecycle::{History, View};

/// `None` when the spec sets none that Atlas has.
pub fn of(spec: &DeploymentSpec) -> Option<ProcessArgs> {
    wanted(spec.process_args.as_ref()?).ok().filter(|args| *args != ProcessArgs::default())
}

pub fn wanted(spec: &ProcessArgsSpec) -> Result<ProcessArgs, Invalid> {
    let hours = |text: &str| {
        let fault =
            || Invalid::new("spec.processArgs.oplogMinRetentionHours", format!("{text:?} is not a number of hours"));
        text.parse::<f64>().ok().filter(|hours| hours.is_finite() && *hours >= 0.0).ok_or_else(fault)
    };
    Ok(ProcessArgs {
        default_write_concern: spec.default_write_concern.clone(),
        javascript_enabled: spec.javascript_enabled,
        minimum_enabled_tls_protocol: spec.minimum_enabled_tls_protocol.clone(),
        no_table_scan: spec.no_table_scan,
        oplog_min_retention_hours: spec.oplog_min_retention_hours.as_deref().map(hours).transpose()?,
        oplog_size_mb: spec.oplog_size_mb,
        sample_refresh_interval: spec.sample_refresh_interval,
        sample_size: spec.sample_size,
    })
}

/// Security and durability are lowered only by an edit.
pub fn difference(view: &View<Deployment>, present: &ProcessArgs) -> Difference {
    let Some(mut wanted) = of(view.spec) else { return Difference::default() };
    let earlier = view.history.of_part(|earlier| Some(of(earlier).unwrap_or_default()));
    let mut guard = Guard { present, earlier, findings: Findings::default() };
    wanted.minimum_enabled_tls_protocol = guard.lowered_only_by_edit(
        "minimumEnabledTlsProtocol",
        &wanted,
        |args| args.minimum_enabled_tls_protocol.clone(),
        |one, other| one < other,
        "the cluster accepts an older version of TLS",
    );
    wanted.javascript_enabled = guard.lowered_only_by_edit(
        "javascriptEnabled",
        &wanted,
        |args| args.javascript_enabled,
        |one, other| *one && !*other,
        "the server runs JavaScript again",
    );
    wanted.default_write_concern = guard.lowered_only_by_edit(
        "defaultWriteConcern",
        &wanted,
        |args| args.default_write_concern.clone(),
        |one, other| acknowledgements(one) < acknowledgements(other),
        "writes are acknowledged by fewer nodes, so a failover can lose them",
    );
    wanted.oplog_min_retention_hours = guard.lowered_only_by_edit(
        "oplogMinRetentionHours",
        &wanted,
        |args| args.oplog_min_retention_hours,
        |one, other| one < other,
        "the oplog is kept for less time",
    );
    wanted.oplog_size_mb = guard.lowered_only_by_edit(
        "oplogSizeMB",
        &wanted,
        |args| args.oplog_size_mb,
        |one, other| one < other,
        "the oplog shrinks, and its oldest entries are deleted",
    );
    Difference { findings: guard.findings, ..differing_fields(&json!(present), json!(wanted)) }
}

/// `majority` and the name of a set of nodes count as more than any number.
fn acknowledgements(write_concern: &str) -> u32 {
    write_concern.parse().unwrap_or(u32::MAX)
}

struct Guard<'a> {
    present: &'a ProcessArgs,
    earlier: History<ProcessArgs>,
    findings: Findings,
}

impl Guard<'_> {
    /// The value to send. One that `is_weaker` than Atlas's must be new in the spec, or have been weakened there.
    fn lowered_only_by_edit<T: Display>(
        &mut self,
        field: &str,
        wanted: &ProcessArgs,
        value: impl Fn(&ProcessArgs) -> Option<T>,
        is_weaker: impl Fn(&T, &T) -> bool,
        loss: &str,
    ) -> Option<T> {
        let asked = value(wanted)?;
        let Some(present) = value(self.present).filter(|present| is_weaker(&asked, present)) else {
            return Some(asked);
        };
        if self.earlier.had(|earlier| value(earlier).is_none_or(|earlier| is_weaker(&asked, &earlier))) {
            self.findings.lose(loss);
            return Some(asked);
        }
        self.findings.leave_value(&format!("processArgs.{field}"), present, asked);
        None
    }
}
