//! Process arguments. Only those that are set are compared or sent.

use hawser_engine::Invalid;

use crate::api::{DeploymentSpec, ProcessArgsSpec};
use crate::client::settings::ProcessArgs;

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
