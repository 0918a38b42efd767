//! The labels, annotations and finalizers that steer an object.

use hawser_engine::{Cause, Notice, annotation, keeps_resources, label};
use kube::api::ObjectMeta;
use semver::Version;

use super::Reason;

pub const FINALIZER: &str = "mongodbatlas/finalizer";
/// In its place, on the kinds of the [`Convention::State`](super::Convention::State).
pub const STATE_FINALIZER: &str = "mongodb.com/finalizer";
/// On a credentials Secret, for as long as a deletion will need it.
pub const IN_USE_FINALIZER: &str = "hawser.dev/atlas-credentials-in-use";
pub const LAST_APPLIED: &str = "mongodb.com/last-applied-configuration";
pub const CREDENTIALS_LABEL: (&str, &str) = ("atlas.mongodb.com/type", "credentials");
/// On a connection Secret.
pub const PROJECT_LABEL: &str = "atlas.mongodb.com/project-id";

pub const RESOURCE_POLICY: &str = "mongodb.com/atlas-resource-policy";
pub const RECONCILIATION_POLICY: &str = "mongodb.com/atlas-reconciliation-policy";
const VERSION_LABEL: &str = "mongodb.com/atlas-resource-version";
const VERSION_POLICY: &str = "mongodb.com/atlas-resource-version-policy";
/// The release of the Atlas Kubernetes Operator whose manifests hawser understands.
const COMPATIBLE_VERSION: Version = Version::new(2, 15, 1);

pub fn namespace(metadata: &ObjectMeta) -> &str {
    metadata.namespace.as_deref().unwrap_or("default")
}

pub fn is_project_id(text: &str) -> bool {
    text.len() == 24 && text.bytes().all(|byte| byte.is_ascii_hexdigit())
}

pub fn is_skipped(metadata: &ObjectMeta) -> bool {
    annotation(metadata, RECONCILIATION_POLICY) == Some("skip")
}

/// hawser's own deletion policy keeps the data, and so does a mistyped one, whatever the operator's default is.
pub fn policy_deletes(metadata: &ObjectMeta, deletion_protection: bool) -> bool {
    !keeps_resources(metadata)
        && annotation(metadata, RESOURCE_POLICY).map_or(!deletion_protection, |policy| policy == "delete")
}

pub fn odd_policy(metadata: &ObjectMeta) -> Option<Notice> {
    let policy = annotation(metadata, RESOURCE_POLICY).filter(|policy| !matches!(*policy, "keep" | "delete"))?;
    Some(Notice::warning("UnknownResourcePolicy", format!("{RESOURCE_POLICY} is {policy:?}, which counts as keep")))
}

pub fn version_fault(metadata: &ObjectMeta) -> Option<Cause<Reason>> {
    let text = label(metadata, VERSION_LABEL)?;
    let Ok(version) = Version::parse(text.strip_prefix('v').unwrap_or(text)) else {
        let problem = format!("label {VERSION_LABEL}: {text:?} is not a version like 2.1.0");
        return Some(Cause::new(Reason::AtlasResourceVersionIsInvalid, problem));
    };
    let problem = format!(
        "label {VERSION_LABEL}: {version} is newer than {COMPATIBLE_VERSION}; to go ahead, annotate with {VERSION_POLICY}=allow"
    );
    let is_refused = version > COMPATIBLE_VERSION && annotation(metadata, VERSION_POLICY) != Some("allow");
    is_refused.then(|| Cause::new(Reason::AtlasResourceVersionMismatch, problem))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::testing::from;

    #[test]
    fn only_the_exact_word_or_an_unprotected_default_deletes() {
        let deletes = |policy: Option<&str>| {
            let metadata = from(json!({"annotations": policy.map(|policy| json!({RESOURCE_POLICY: policy}))}));
            [true, false].map(|protection| policy_deletes(&metadata, protection))
        };
        assert_eq!(deletes(None), [false, true]);
        assert_eq!(deletes(Some("delete")), [true, true]);
        for policy in ["keep", "Keep", "Delete", "delete ", ""] {
            assert_eq!(deletes(Some(policy)), [false, false], "{policy:?}");
        }
    }

    #[test]
    fn of_two_policies_the_safer_one_wins() {
        let deletes = |own: &str, theirs: &str| {
            let annotations = json!({hawser_engine::DELETION_POLICY: own, RESOURCE_POLICY: theirs});
            policy_deletes(&from(json!({"annotations": annotations})), false)
        };
        assert!(deletes("delete", "delete") && !deletes("keep", "delete") && !deletes("delete", "keep"));
    }

    #[test]
    fn a_newer_version_label_needs_consent() {
        let fault = |version: &str, policy: &str| {
            version_fault(&from(json!({"labels": {VERSION_LABEL: version}, "annotations": {VERSION_POLICY: policy}})))
        };
        assert!(fault("2.15.1", "").is_none() && fault("v1.9.0", "").is_none() && fault("3.0.0", "allow").is_none());
        assert!(matches!(fault("2.15.2", ""), Some(Cause { reason: Reason::AtlasResourceVersionMismatch, .. })));
        assert!(matches!(fault("latest", "allow"), Some(Cause { reason: Reason::AtlasResourceVersionIsInvalid, .. })));
    }
}
