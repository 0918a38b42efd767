//! Takes each manifest past the API server's checks and then its controller's.

use std::collections::{HashMap, HashSet};

use hawser_engine::Inspection;
use hawser_manifests::{FieldPath, Input, Manifest};
use serde_json::Value;

use crate::catalog::{Lookup, Served};
use crate::cycles::{self, Vertex};
use crate::outline::Setting;
use crate::problem::{Cause, Problem};
use crate::{Catalog, Finding, Link, Origin, Outliner, Report, Severity};

pub fn validate(input: Input, catalog: &Catalog, outliner: Outliner) -> Report {
    let Input { manifests, faults, files } = input;
    let mut report = Report { files: files.len(), ..Report::default() };
    report.findings.extend(faults.into_iter().map(Finding::from));

    let mut vertices = Vec::new();
    for manifest in &manifests {
        let lookup = catalog.look_up(&manifest.value);
        if matches!(lookup, Lookup::Other) {
            *report.skipped.entry(manifest.kind().to_owned()).or_default() += 1;
            continue;
        }
        report.checked += 1;
        let mut check = Check { catalog, outliner, manifest, findings: &mut report.findings, blamed: HashSet::new() };
        let links = check.object(&manifest.value, &Setting::default());
        if let (Lookup::Served(Served { group, schema, .. }), Some(links)) = (lookup, links) {
            vertices.push(Vertex { manifest, group, namespaced: schema.namespaced, links });
        }
    }
    report.findings.extend(cycles::find(&vertices));

    let order: HashMap<_, _> = files.iter().enumerate().map(|(position, file)| (file, position)).collect();
    report
        .findings
        .sort_by_cached_key(|Finding { location, .. }| (order.get(&location.file), location.line, location.column));
    report
}

struct Check<'a> {
    catalog: &'a Catalog,
    outliner: Outliner,
    manifest: &'a Manifest,
    findings: &'a mut Vec<Finding>,
    /// Fields that an earlier stage found fault with, which a later one would only repeat.
    blamed: HashSet<FieldPath>,
}

impl Check<'_> {
    /// Checks the manifest, or one inside it. If that is an Object, returns its references.
    fn object(&mut self, written: &Value, setting: &Setting) -> Option<Vec<Link>> {
        let mut object = written.clone();
        setting.blank_out(&mut object);
        // The API server sees an inner manifest only when the controller applies it.
        let origin = if setting.is_outermost() { Origin::Schema } else { Origin::Controller };
        let place = |problem| setting.place(problem, written);
        let served = match self.catalog.look_up(&object) {
            Lookup::Served(served) => served,
            Lookup::Misnamed(problem) => {
                self.record(Severity::Error, origin, [place(problem)]);
                return None;
            }
            Lookup::Other => return None,
        };

        let problems = served.schema.admit(&mut object);
        let fits_schema = problems.is_empty();
        self.record(Severity::Error, origin, problems.into_iter().filter(|one| setting.is_certain_of(one)).map(place));

        served.schema.fill_required(&mut object);
        let (faults, unhandled) = inspect(served, &object, fits_schema);
        let faults = faults.into_iter().filter(|fault| setting.is_certain_of_fault(fault, written));
        self.record(Severity::Error, Origin::Controller, faults.map(place));
        self.record(Severity::Warning, Origin::Controller, unhandled.into_iter().map(place));

        let outline = (self.outliner)(&object)?;
        self.object(&outline.manifest, &setting.inside(&outline));
        Some(outline.links)
    }

    fn record(&mut self, severity: Severity, origin: Origin, problems: impl IntoIterator<Item = Problem>) {
        let problems: Vec<_> = problems.into_iter().filter(|problem| !self.blamed.contains(&problem.path)).collect();
        for problem in problems {
            self.blamed.insert(problem.path.clone());
            self.findings.push(Finding { severity, ..Finding::error(self.manifest, origin, problem) });
        }
    }
}

/// The controller's faults, and the fields that it would not act on.
fn inspect(served: Served, object: &Value, fits_schema: bool) -> (Vec<Problem>, Vec<Problem>) {
    let fault = |path: &str, message: &str| Problem::new(&FieldPath::parse(path), Cause::Value, message);
    let ignored = |path: &String| {
        Problem::new(&FieldPath::parse(path), Cause::Key, "hawser keeps this field but does not act on it")
    };
    match served.logic.map(|logic| (logic.inspect)(object)) {
        Some(Ok(Inspection { faults, unhandled, .. })) => (
            faults.iter().map(|invalid| fault(&invalid.path, &invalid.problem)).collect(),
            unhandled.iter().map(ignored).collect(),
        ),
        // Otherwise the failure to decode is one that the schema has explained better.
        Some(Err(error)) if fits_schema => {
            let (path, message) = error.split_once(": ").unwrap_or(("", &error));
            (vec![fault(path, message)], Vec::new())
        }
        _ => Default::default(),
    }
}
