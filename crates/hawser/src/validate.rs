//! `hawser validate`.

use std::io::{self, BufWriter, ErrorKind, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use hawser_engine::describe;
use hawser_manifests::{FieldPath, Input, Segment};
use hawser_validate::{Catalog, Link, Outline, Patch, Report};
use serde_json::Value;

use crate::cli::{Output, Usage, colour};
use crate::families;

pub const EXAMPLES: &str = "\
Examples:
  hawser validate examples/quickstart
  helm template shop ./chart | hawser validate -
  kubectl kustomize overlays/prod | hawser validate --strict -
  hawser validate -o json database.yaml | jq '.findings[].message'

Exits with 0 if the manifests are valid, 1 if they are not, and 2 if it could not run.";

#[derive(clap::Args)]
#[group(id = "validate")]
pub struct Flags {
    /// Files, folders (searched for .yaml, .yml and .json at any depth), or `-` for standard input
    #[arg(value_name = "PATH", required = true)]
    paths: Vec<PathBuf>,

    /// Fail on warnings too
    #[arg(long)]
    strict: bool,

    /// The form of the report
    #[arg(short, long, value_name = "FORMAT", default_value = "text")]
    output: Output,
}

pub fn run(flags: &Flags) -> Result<ExitCode> {
    let input = Input::read(&flags.paths).map_err(|error| Usage(describe(&error)))?;
    let catalog = Catalog::new(families::definitions()).retiring(families::retired_groups());
    let report = Report { strict: flags.strict, ..hawser_validate::validate(input, &catalog, outline) };
    match print(&report, flags.output) {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => {
            Err(Usage(format!("cannot write the report: {error}")).into())
        }
        _ => Ok(if report.is_valid() { ExitCode::SUCCESS } else { ExitCode::FAILURE }),
    }
}

fn print(report: &Report, output: Output) -> io::Result<()> {
    let mut out = BufWriter::new(io::stdout().lock());
    match output {
        Output::Text => report.write_text(&mut out, colour())?,
        Output::Json => report.write_json(&mut out)?,
    }
    out.flush()
}

/// What an Object holds and refers to. `None` for another kind.
pub fn outline(object: &Value) -> Option<Outline> {
    let hawser_object::Outline { manifest, may_create, patches, referents } = hawser_object::outline(object)?;
    let reference = |index| FieldPath::parse("spec.references").index(index);
    let segment = |segment| match segment {
        hawser_object::Segment::Key(key) => Segment::Key(key),
        hawser_object::Segment::Index(index) => Segment::Index(index),
    };
    let patch = |(index, target): (usize, Vec<_>)| Patch {
        target: FieldPath(target.into_iter().map(segment).collect()),
        declared_at: reference(index).key("toFieldPath"),
    };
    Some(Outline {
        manifest,
        manifest_at: FieldPath::parse("spec.forProvider.manifest"),
        partial: !may_create,
        patches: patches.into_iter().map(patch).collect(),
        links: referents.into_iter().map(|(index, to)| Link { to, declared_at: reference(index) }).collect(),
    })
}
