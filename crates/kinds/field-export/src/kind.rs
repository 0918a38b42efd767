//! FieldExport as the engine sees it.

use std::time::Duration;

use hawser_engine::{
    Address, Advice, Applied, Condition, Describe, Invalid, Kind, Outcome, Plan, Problem, Reader, Report, Subject,
    Timing, Writer,
};
use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::CustomResourceDefinition;
use kube::CustomResourceExt;
use kube::api::ObjectMeta;

use crate::api::{FieldExport, FieldExportStatus};
use crate::last_read::LastReads;
use crate::observe::{self, Finding, Observed};
use crate::report::{self, Reason};
use crate::target::Write;
use crate::{FieldExportFlags, check, plan, query, rivals};

/// A missing grant is looked for at least this often, whatever the retry interval.
const LONGEST_GRANT_WAIT: Duration = Duration::from_mins(1);

pub struct Exporter {
    pub flags: FieldExportFlags,
    pub last_reads: LastReads,
}

impl Describe for Exporter {
    type Object = FieldExport;

    const CANARY_BY_ANNOTATION: bool = true;
    const READY: &'static str = report::SYNCED;

    fn undecodable(problem: &str) -> Vec<Condition> {
        report::failing(report::TERMINAL, Reason::InvalidSpec, problem)
    }

    /// ACK's schema admits an object with no spec.
    fn crd() -> CustomResourceDefinition {
        hawser_engine::crd::with_optional_spec(FieldExport::crd())
    }

    fn claims(export: &FieldExport) -> Vec<String> {
        vec![rivals::claim(export)]
    }

    fn check(export: &FieldExport) -> Vec<Invalid> {
        check::all(export)
    }

    fn dependencies(export: &FieldExport) -> Vec<Address> {
        vec![export.source(), export.target()]
    }

    fn supplies(export: &FieldExport, resource: &Address, _live: Option<&ObjectMeta>) -> bool {
        export.target().is(resource)
    }

    fn advice(condition: &Condition) -> Option<Advice> {
        report::advice(condition)
    }
}

impl Kind for Exporter {
    type Status = FieldExportStatus;
    type Observed = Observed;
    type Action = Write;
    type Reason = Reason;

    const FINALIZERS: &'static [&'static str] = &[plan::FINALIZER];
    /// Both ends are watched. The periodic check finds a withdrawn grant, and a change that a watch has missed.
    const TIMING: Timing = Timing::DEFAULT;

    async fn observe(&self, subject: &Subject<FieldExport>, reader: &Reader) -> Result<Observed, Problem<Reason>> {
        observe::observe(subject, self, reader).await
    }

    fn plan(subject: &Subject<FieldExport>, observed: &Observed) -> Plan<Write, Reason> {
        plan::plan(subject, &observed.finding, observed.resync_interval)
    }

    async fn apply(&self, write: Write, observed: &mut Observed, writer: &Writer) -> Result<Applied, Problem<Reason>> {
        let written = write.send(writer).await?;
        if let Finding::Read(ends) = &mut observed.finding {
            ends.target = Some(written);
        }
        Ok(Applied::Recorded)
    }

    fn report(
        subject: &Subject<FieldExport>,
        observed: Option<&Observed>,
        outcome: &Outcome<Reason>,
    ) -> Report<FieldExportStatus> {
        report::report(&subject.object, observed, outcome)
    }

    fn timing(_export: &FieldExport, configured: Timing) -> Timing {
        Timing { progress: configured.progress.min(LONGEST_GRANT_WAIT), ..configured }
    }

    /// Runaway programs queue only behind those of their own namespace, and a slow API group behind itself.
    fn lane(export: &FieldExport) -> String {
        match query::is_plain(&export.spec.from.path) {
            true => export.spec.from.resource.group.clone(),
            false => format!("jq/{}", export.own_namespace()),
        }
    }

    fn forget(&self, namespace: Option<&str>, name: &str) {
        self.last_reads.forget(namespace.unwrap_or_default(), name);
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::api::tests::export;

    #[test]
    fn a_settled_export_is_checked_without_a_flag() {
        assert_eq!(Exporter::timing(&export(json!({})), Exporter::TIMING).resync, Some(Duration::from_mins(10)));
    }

    #[test]
    fn a_long_retry_interval_does_not_delay_a_grant() {
        let configured = Timing { progress: Duration::from_hours(1), ..Exporter::TIMING };
        assert_eq!(Exporter::timing(&export(json!({})), configured).progress, Duration::from_mins(1));
    }

    #[test]
    fn an_export_depends_on_both_ends_and_supplies_only_its_target() {
        let export = export(json!({"spec": {"to": {"namespace": "billing"}}}));
        let ends = Exporter::dependencies(&export);
        let supplied: Vec<_> =
            ends.iter().map(|end| (end.to_string(), Exporter::supplies(&export, end, None))).collect();
        assert_eq!(supplied, [("Service shop/db".to_owned(), false), ("ConfigMap billing/app".to_owned(), true)]);
    }

    #[test]
    fn programs_share_a_lane_with_neither_plain_paths_nor_other_namespaces() {
        let lane = |namespace, path| {
            Exporter::lane(&export(json!({"metadata": {"namespace": namespace}, "spec": {"from": {"path": path}}})))
        };
        assert_ne!(lane("a", ".a | tojson"), lane("a", ".a"));
        assert_ne!(lane("a", ".a | tojson"), lane("b", ".a | tojson"));
    }
}
