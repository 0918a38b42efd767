//! Annotations that would be ignored: a misspelt key or value, or one on a kind that does not read it.

use hawser_manifests::FieldPath;
use jiff::SignedDuration;
use serde_json::Value;

use crate::defect::{Aspect, Defect, quoted};
use crate::suggest::{did_you_mean, nearest, within};

const OWN_PREFIX: &str = "hawser.dev/";
/// Tight enough that no other tool's annotation passes for a slip.
const MOST_SLIPS: usize = 3;

const ATLAS: &[&str] = &[
    "AtlasBackupPolicy",
    "AtlasBackupSchedule",
    "AtlasDatabaseUser",
    "AtlasDeployment",
    "AtlasPrivateEndpoint",
    "AtlasProject",
];
const ATTACHMENT: &[&str] = &["ComputeServiceAttachment"];
const ENDPOINT: &[&str] = &["VpcEndpoint"];
const OBJECT: &[&str] = &["Object"];
const CANARIES: &[&str] = &[
    "AtlasDatabaseUser",
    "AtlasDeployment",
    "AtlasPrivateEndpoint",
    "ComputeServiceAttachment",
    "FieldExport",
    "Object",
    "VpcEndpoint",
    "VpcEndpointAcceptance",
];
const SWITCH: Takes = Takes::OneOf(&["true", "false"]);

/// The annotations that hawser reads.
const SETTINGS: &[Annotation] = &[
    Annotation::new("hawser.dev/canary", CANARIES, SWITCH),
    Annotation::new("hawser.dev/deletion-policy", ENDPOINT, Takes::OneOf(&["keep", "delete"])).to(Purpose::Keep),
    Annotation::new("hawser.dev/paused", ENDPOINT, SWITCH).to(Purpose::Pause),
    Annotation::new("mongodb.com/atlas-reconciliation-policy", ATLAS, Takes::OneOf(&["skip"])).to(Purpose::Pause),
    Annotation::new("mongodb.com/atlas-resource-policy", ATLAS, Takes::OneOf(&["keep", "delete"])).to(Purpose::Keep),
    Annotation::new("mongodb.com/atlas-resource-version-policy", ATLAS, Takes::OneOf(&["allow"])),
    Annotation::new("crossplane.io/paused", OBJECT, SWITCH).to(Purpose::Pause),
    Annotation::new("crossplane.io/poll-interval", OBJECT, Takes::Period),
    Annotation::new("crossplane.io/reconcile-requested-at", OBJECT, Takes::Text),
    // An attachment refuses a wrong value by itself.
    Annotation::new("cnrm.cloud.google.com/deletion-policy", ATTACHMENT, Takes::Text).to(Purpose::Keep),
    Annotation::new("cnrm.cloud.google.com/management-conflict-prevention-policy", ATTACHMENT, Takes::Text),
    Annotation::new("cnrm.cloud.google.com/reconcile-interval-in-seconds", ATTACHMENT, Takes::Text),
    Annotation::new("cnrm.cloud.google.com/state-into-spec", ATTACHMENT, Takes::Text),
];

/// What hawser writes for itself, and so turns up in the output of `kubectl get`.
const NOTES: &[&str] = &[
    hawser_engine::MEMO_ANNOTATION,
    "hawser.dev/inherited-password-version",
    "hawser.dev/omitted",
    "hawser.dev/omitted-dates",
];

struct Annotation {
    key: &'static str,
    /// The kinds on which it has an effect.
    kinds: &'static [&'static str],
    takes: Takes,
    /// Set where other kinds have an annotation of their own for the same thing.
    purpose: Option<Purpose>,
}

#[derive(Clone, Copy)]
enum Takes {
    OneOf(&'static [&'static str]),
    Period,
    Text,
}

#[derive(Clone, Copy, PartialEq)]
enum Purpose {
    Keep,
    Pause,
}

/// Takes a manifest of one of hawser's kinds.
pub fn check(object: &Value) -> Vec<Defect> {
    let kind = object["kind"].as_str().unwrap_or_default();
    let annotations = object["metadata"]["annotations"].as_object().into_iter().flatten();
    annotations.filter_map(|(key, value)| check_one(kind, key, value)).collect()
}

fn check_one(kind: &str, key: &str, value: &Value) -> Option<Defect> {
    let path = FieldPath::default().key("metadata").key("annotations").key(key);
    match SETTINGS.iter().find(|known| known.key == key) {
        Some(known) if known.acts_on(kind) => known.takes.objection(&path, value),
        Some(known) => {
            let defect = Defect::new(&path, Aspect::Key, format!("this annotation has no effect on the kind {kind}"));
            Some(defect.hint(Some(known.alternative_for(kind))))
        }
        None if NOTES.contains(&key) => None,
        None => {
            let meant = meant_by(key, kind);
            if meant.is_none() && !key.starts_with(OWN_PREFIX) {
                return None;
            }
            let defect = Defect::new(&path, Aspect::Key, "hawser does not know this annotation, so it has no effect");
            Some(defect.hint(meant.map(did_you_mean)))
        }
    }
}

/// The known key that this one misspells, or gives a longer prefix or none.
fn meant_by(key: &str, kind: &str) -> Option<&'static str> {
    let has_wrong_prefix = |known: &&Annotation| {
        let name = known.key.split_once('/').map(|(_, name)| name);
        known.acts_on(kind) && (key.ends_with(known.key) || name == Some(key))
    };
    let misspelt = within(key, SETTINGS.iter().map(|known| known.key), |_| MOST_SLIPS);
    misspelt.or_else(|| SETTINGS.iter().find(has_wrong_prefix).map(|known| known.key))
}

impl Annotation {
    const fn new(key: &'static str, kinds: &'static [&'static str], takes: Takes) -> Self {
        Self { key, kinds, takes, purpose: None }
    }

    const fn to(self, purpose: Purpose) -> Self {
        Self { purpose: Some(purpose), ..self }
    }

    fn acts_on(&self, kind: &str) -> bool {
        self.kinds.contains(&kind)
    }

    /// What to write on a kind that does not read this annotation.
    fn alternative_for(&self, kind: &str) -> String {
        let does_the_same = |other: &&Self| self.purpose.is_some() && other.purpose == self.purpose;
        match SETTINGS.iter().filter(does_the_same).find(|other| other.acts_on(kind)) {
            Some(other) => format!("this kind reads `{}` instead", other.key),
            None => format!("it is read on {}", self.kinds.join(", ")),
        }
    }
}

impl Takes {
    fn objection(self, path: &FieldPath, value: &Value) -> Option<Defect> {
        let text = value.as_str()?;
        let wrong =
            |wanted: &str| Defect::new(path, Aspect::Value, format!("should be {wanted}, not {}", quoted(value)));
        match self {
            Self::OneOf(words) if !words.contains(&text) => {
                let meant = nearest(text, words.iter().copied());
                Some(wrong(&words.join(" or ")).hint(meant.map(did_you_mean)))
            }
            Self::Period if !text.parse::<SignedDuration>().is_ok_and(|period| period.is_positive()) => {
                Some(wrong("a period like 5m"))
            }
            Self::OneOf(_) | Self::Period | Self::Text => None,
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    /// The hint of the one defect, if there is a defect.
    fn hint(kind: &str, key: &str, value: &str) -> Option<String> {
        let mut defects = check(&json!({"kind": kind, "metadata": {"annotations": {key: value}}}));
        defects.pop().map(|defect| defect.hint.unwrap_or_default())
    }

    #[test]
    fn a_misspelt_annotation_is_traced_to_the_one_that_was_meant() {
        for (kind, key, value, meant) in [
            ("VpcEndpoint", "hawser.dev/deletion-polcy", "keep", "hawser.dev/deletion-policy"),
            ("VpcEndpoint", "hawser.io/paused", "true", "hawser.dev/paused"),
            ("Object", "crossplane.io/pause", "true", "crossplane.io/paused"),
            ("Object", "crossplane.io/paused", "True", "true"),
            ("AtlasProject", "mongodb.com/atlas-reconciliation-policy", "skipp", "skip"),
            ("AtlasProject", "atlas-resource-policy", "keep", "mongodb.com/atlas-resource-policy"),
            ("AtlasProject", "atlas.mongodb.com/atlas-resource-policy", "keep", "mongodb.com/atlas-resource-policy"),
        ] {
            assert_eq!(hint(kind, key, value), Some(did_you_mean(meant)), "{key}: {value}");
        }
        assert_eq!(hint("VpcEndpoint", "hawser.dev/retain", "true").as_deref(), Some(""));
        assert_eq!(hint("Object", "crossplane.io/poll-interval", "300").as_deref(), Some(""));
    }

    #[test]
    fn an_annotation_on_the_wrong_kind_points_to_that_kinds_own() {
        assert_eq!(
            hint("ComputeServiceAttachment", "hawser.dev/deletion-policy", "keep").as_deref(),
            Some("this kind reads `cnrm.cloud.google.com/deletion-policy` instead")
        );
        assert_eq!(
            hint("ComputeServiceAttachment", "hawser.dev/paused", "true").as_deref(),
            Some("it is read on VpcEndpoint")
        );
    }

    #[test]
    fn sound_annotations_and_those_of_other_tools_pass() {
        for (kind, key, value) in [
            ("VpcEndpoint", "hawser.dev/paused", "false"),
            ("AtlasDeployment", "hawser.dev/state", "{}"),
            ("AtlasDatabaseUser", "hawser.dev/inherited-password-version", "7"),
            ("AtlasProject", "hawser.dev/omitted", "[]"),
            ("AtlasProject", "hawser.dev/omitted-dates", "{}"),
            ("AtlasDeployment", "mongodb.com/last-applied-configuration", "{}"),
            ("Object", "crossplane.io/poll-interval", "1m30s"),
            ("Object", "crossplane.io/external-name", "a"),
            ("Object", "cluster.x-k8s.io/paused", "yes"),
            ("ComputeServiceAttachment", "cnrm.cloud.google.com/project-id", "shop"),
        ] {
            assert_eq!(hint(kind, key, value), None, "{key}");
        }
    }
}
