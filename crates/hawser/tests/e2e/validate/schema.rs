//! How the API server's objections are worded and placed. That they are its objections is tested in `verdicts`.

use super::*;

#[test]
fn each_objection_names_its_field_and_the_way_out() -> Result<()> {
    for (right, wrong, expected) in [
        (
            "name: app",
            "name: app, key: no",
            "schema 8:41 spec.to.key: must be a string, not a boolean; put it in quotes: YAML reads y, n, yes, no, on and off as booleans",
        ),
        (
            "kind: configmap",
            "kind: ConfigMap",
            r#"schema 8:14 spec.to.kind: must be one of "configmap", "secret", not "ConfigMap"; did you mean `configmap`?"#,
        ),
        (", name: app", "", "schema 8:3 spec.to.name: this field is required"),
        ("name: port, ", "", "schema 3:1 metadata.name: this field is required"),
        (
            "name: port, ",
            "name: port, generation: 1e19, ",
            "schema 3:36 metadata.generation: must be at most 9223372036854775807, not 1e+19",
        ),
        ("namespace:", "nameSpace:", "schema 3:24 metadata.nameSpace: unknown field; did you mean `namespace`?"),
        ("  to:", "  path: .a\n  to:", "schema 8:3 spec.path: unknown field; it belongs inside `from`"),
        (
            "name: source",
            "name: source, path: .a",
            "schema 6:58 spec.from.resource.path: unknown field; it belongs one level further out",
        ),
        (
            "name: app",
            "name: app, name: b",
            r#"syntax 8:36 : duplicate key "name": kubectl would drop the earlier value"#,
        ),
    ] {
        assert_eq!(findings(&EXPORT.replace(right, wrong))?, [expected]);
    }
    Ok(())
}

fn of_type(api_version: &str, kind: &str) -> String {
    format!("apiVersion: {api_version}\nkind: {kind}\nmetadata: {{name: a}}\n---\n")
}

#[test]
fn a_misspelt_kind_version_or_group_is_an_error() -> Result<()> {
    for (api_version, kind, hint) in [
        ("atlas.mongodb.com/v1", "AtlasDeploymnet", "did you mean `AtlasDeployment`?"),
        ("atlas.mongodb.com/v1", "AtlasOrgSetting", "did you mean `AtlasOrgSettings`?"),
        ("atlas.mongodb.com/v2", "AtlasProject", "use `atlas.mongodb.com/v1`"),
        ("atlas.mongodb.com", "AtlasProject", "use `atlas.mongodb.com/v1`"),
        ("atlas.mongodb.con/v1", "AtlasProject", "did you mean `atlas.mongodb.com`?"),
        ("avo.openshift.io/v1alpha2", "VPCEndpoint", "did you mean `VpcEndpoint`?"),
        ("services.k8s.aws/v1alpha1", "Bucket", "hawser serves FieldExport"),
        (
            "compute.cnrm.cloud.google.com/v1beta1",
            "ComputeServiceAtachment",
            "did you mean `ComputeServiceAttachment`?",
        ),
        ("compute.cnrm.cloud.google.com/v1beta1", "ServiceAttachment", "did you mean `ComputeServiceAttachment`?"),
    ] {
        let found = findings(&of_type(api_version, kind))?;
        assert!(matches!(&found[..], [one] if one.starts_with("schema") && one.ends_with(hint)), "{kind}: {found:?}");
    }
    Ok(())
}

#[test]
fn the_kinds_of_operators_that_stay_are_skipped_in_our_groups_too() -> Result<()> {
    let others = [
        ("compute.cnrm.cloud.google.com/v1beta1", "ComputeSubnetwork"),
        ("compute.cnrm.cloud.google.com/v1alpha1", "ComputeNetworkAttachment"),
        ("services.k8s.aws/v1alpha1", "IAMRoleSelector"),
        ("helm.crossplane.io/v1beta1", "ProviderConfig"),
        ("ec2.services.k8s.aws/v1alpha1", "VPCEndpoint"),
        ("apps/v1", "Deployment"),
    ];
    let report = report(&others.map(|(api_version, kind)| of_type(api_version, kind)).concat())?;
    assert_eq!((&report["skipped"], &report["findings"]), (&json!(others.len()), &json!([])));
    Ok(())
}
