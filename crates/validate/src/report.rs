//! The result of a run, as text and as JSON.

use std::collections::BTreeMap;
use std::io::{self, Write};

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};
use serde::Serialize;

use crate::{Finding, Origin, Severity};

/// This is the JSON output.
#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Report {
    pub valid: bool,
    pub files: usize,
    /// Manifests of hawser's kinds.
    pub checked: usize,
    /// The others.
    pub skipped: usize,
    pub skipped_kinds: BTreeMap<String, usize>,
    pub errors: usize,
    pub warnings: usize,
    /// In the order of the input.
    pub findings: Vec<Finding>,
}

impl Report {
    pub fn write_text(&self, out: &mut impl Write, colour: bool) -> io::Result<()> {
        let renderer = if colour { Renderer::styled() } else { Renderer::plain() };
        for finding in &self.findings {
            writeln!(out, "{}\n", render(&renderer, finding))?;
        }
        writeln!(out, "{}", self.summary())
    }

    fn summary(&self) -> String {
        let mut parts = Vec::new();
        for origin in [Origin::Syntax, Origin::Schema, Origin::Controller] {
            let errors =
                self.findings.iter().filter(|it| it.severity == Severity::Error && it.origin == origin).count();
            parts.extend((errors > 0).then(|| counted(errors, &format!("{origin} error"))));
        }
        parts.extend((self.warnings > 0).then(|| counted(self.warnings, "warning")));

        let verdict = if self.valid { "Valid" } else { "Invalid" };
        let verdict = if parts.is_empty() { verdict.to_owned() } else { format!("{verdict}: {}", parts.join(", ")) };
        let skipped = match self.skipped {
            0 => String::new(),
            skipped => format!(", and skipped {skipped} of other kinds"),
        };
        format!("{verdict}. Checked {} in {}{skipped}.", counted(self.checked, "manifest"), counted(self.files, "file"))
    }
}

/// Like `1 file` or `2 files`.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

fn render(renderer: &Renderer, finding: &Finding) -> String {
    let Finding { location, .. } = finding;
    let level = match finding.severity {
        Severity::Error => Level::ERROR,
        Severity::Warning => Level::WARNING,
    };
    // The quote may be cut or masked, so the column cannot be left to the renderer.
    let place = annotate_snippets::Origin::path(&location.file).line(location.line).char_column(location.column);
    let label = finding.object.as_ref().map(|object| format!("in {object}").replace(char::is_control, " "));
    let mark = AnnotationKind::Primary.span(location.marked.clone()).label(label);
    let heading = level.clone().primary_title(finding.headline()).id(finding.origin.to_string()).element(place);
    let body = Group::with_level(level)
        .element(Snippet::source(&location.quote).line_start(location.line).annotation(mark))
        .elements(finding.hint.iter().map(|hint| Level::HELP.message(hint)));
    renderer.render(&[heading, body])
}
