//! hawser's own rights.

use super::scene::*;

/// What any FieldExport controller needs, before any source or target.
const ROLE: &str = "
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: $NS-hawser}
rules:
- {apiGroups: [apiextensions.k8s.io], resources: [customresourcedefinitions], verbs: [get, list, watch]}
- {apiGroups: [services.k8s.aws], resources: [fieldexports, fieldexports/status], verbs: [get, list, watch, patch]}
- {apiGroups: [authorization.k8s.io], resources: [subjectaccessreviews], verbs: [create]}
";

const BINDING: &str = "
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: $NS-hawser}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: $NS-hawser}
subjects: [{kind: ServiceAccount, name: hawser, namespace: $NS}]
";

#[tokio::test]
async fn each_right_that_hawser_lacks_is_reported_and_never_taken_for_an_absence() -> Result<()> {
    let t = start(with_widgets().stopped()).await?;
    let mut role = ROLE.to_owned();
    t.apply(&[ROLE, BINDING].join("---")).await?;
    t.hawser.set_identity(&t.plane.service_account(t.namespace(), "hawser").await?);
    t.hawser.start()?;
    export("port", ".spec.port").apply(&t).await?;
    for (reason, rule) in [
        ("SourceUnreadable", "{apiGroups: [exports.example.com], resources: [widgets], verbs: [get, list, watch]}"),
        ("TargetUnreadable", "{apiGroups: [''], resources: [configmaps], verbs: [get, list, watch]}"),
        ("WriteFailed", "{apiGroups: [''], resources: [configmaps], verbs: [patch]}"),
    ] {
        assert!(failure(&t, "port", RECOVERABLE, reason).await?.contains("is forbidden"));
        role += &format!("- {rule}\n");
        t.apply(&role).await?;
    }
    t.wait_value("ConfigMap", "app", "port", "5432").await?;
    Ok(())
}
