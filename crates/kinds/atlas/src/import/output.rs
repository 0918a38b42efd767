//! An import as text: the manifests, under comments that say what they lack.

use hawser_engine::DELETION_POLICY;
use kube::Resource;
use serde_json::{Value, json};

use super::{Import, ImportRequest, yaml};
use crate::api::AtlasProject;
use crate::client::is_blank;
use crate::lifecycle::markers::RESOURCE_POLICY;

const LINE_WIDTH: usize = 110;

/// The kinds whose deletion removes nothing in Atlas, and which therefore need no policy.
const HARMLESS_KINDS: &[&str] = &["AtlasBackupPolicy", "AtlasBackupSchedule", "AtlasSearchIndexConfig", "Secret"];
/// The switches that a spec's type always writes, and that the CRD sets to false by itself.
const OFF_BY_DEFAULT: &[(&str, &str)] = &[
    ("/spec", "autoExportEnabled"),
    ("/spec/deploymentSpec", "terminationProtectionEnabled"),
    ("/spec/flexSpec", "terminationProtectionEnabled"),
];

const BLANKS: &str = "Each <BLANK: ...> stands for a secret that Atlas cannot reveal. hawser never sends a blank, so \
    Atlas keeps what it has until you fill one in. MongoDB's own operator would send it: do not apply these manifests \
    where that runs.";
const UNCHECKED_SECRETS: &str = "hawser has not checked whether the namespace has Secrets of these names. If you have \
    filled in those of an earlier import, leave the new ones out, or their blanks will replace your values.";

pub struct Imported {
    /// YAML, with the report as comments at its top.
    pub manifests: String,
    /// What could not be read or expressed, and what to know before applying. It is safe to print on a terminal.
    pub report: String,
    /// Whether every part was read, and the manifests have all that was found.
    pub is_whole: bool,
}

impl Imported {
    pub(super) fn of(import: &Import, request: &ImportRequest) -> Self {
        let objects = objects(import, request.namespace.as_deref());
        let secrets: Vec<_> = objects.iter().filter(|object| object["kind"] == "Secret").collect();
        let mut notes = import.notes.clone();
        if secrets.iter().any(|secret| is_blank(&secret.to_string())) {
            notes.push(BLANKS.to_owned());
            notes.extend(request.occupants.is_none().then(|| UNCHECKED_SECRETS.to_owned()));
        }
        let sections = [
            ("Could not be read, and may be missing from the manifests:", &import.unread),
            ("Left out of the manifests, and left in Atlas as it is:", &import.unexpressed),
            ("Before you apply the manifests:", &notes),
        ];
        let mut lines = vec![printable(&format!("The Atlas project {:?}, imported by hawser.", import.project.name))];
        for (heading, sentences) in sections.into_iter().filter(|(_, sentences)| !sentences.is_empty()) {
            lines.extend([String::new(), heading.to_owned()]);
            lines.extend(sentences.iter().flat_map(|sentence| list_item(sentence)));
        }
        let comments = lines.iter().map(|line| format!("# {line}").trim_end().to_owned() + "\n");
        let documents = objects.iter().map(|object| format!("---\n{}", yaml::document(object)));
        Self {
            manifests: comments.chain(documents).collect(),
            report: lines.join("\n"),
            is_whole: import.unread.is_empty() && import.unexpressed.is_empty(),
        }
    }
}

/// The AtlasProject, and then the others.
fn objects(import: &Import, namespace: Option<&str>) -> Vec<Value> {
    let project = json!({
        "apiVersion": AtlasProject::api_version(&()),
        "kind": AtlasProject::kind(&()),
        "metadata": {"name": import.project_name},
        "spec": import.project,
    });
    let mut objects: Vec<_> = [project].into_iter().chain(import.objects.iter().cloned()).collect();
    for object in &mut objects {
        if let Some(namespace) = namespace {
            object["metadata"]["namespace"] = json!(namespace);
        }
        if !HARMLESS_KINDS.iter().any(|kind| object["kind"] == *kind) {
            for policy in [DELETION_POLICY, RESOURCE_POLICY] {
                object["metadata"]["annotations"][policy] = json!("keep");
            }
        }
        for (parent, switch) in OFF_BY_DEFAULT {
            if let Some(Value::Object(fields)) = object.pointer_mut(parent) {
                fields.retain(|name, value| name != switch || *value != false);
            }
        }
    }
    objects
}

/// The lines of one item of a list.
fn list_item(sentence: &str) -> Vec<String> {
    let mut lines = Vec::new();
    let mut line = "  -".to_owned();
    for (index, word) in printable(sentence).split(' ').enumerate() {
        if index > 0 && line.len() + word.len() >= LINE_WIDTH {
            lines.push(std::mem::replace(&mut line, "   ".to_owned()));
        }
        line.extend([" ", word]);
    }
    lines.push(line);
    lines
}

/// Spells out every character that could end a comment or steer a terminal.
fn printable(text: &str) -> String {
    let spelt =
        |letter: char| if yaml::is_printable(letter) { letter.to_string() } else { letter.escape_debug().to_string() };
    text.chars().map(spelt).collect()
}
