//! What the API server would store and a controller would then refuse.

use super::*;

pub const NONE: [&str; 0] = [];

/// An Object with `fields` on line 5 and its manifest from line 8 on.
pub fn object(name: &str, fields: &str, manifest: &str) -> String {
    let manifest: String = manifest.lines().map(|line| format!("      {line}\n")).collect();
    let head = "apiVersion: kubernetes.crossplane.io/v1alpha2\nkind: Object";
    format!("{head}\nmetadata: {{name: {name}}}\nspec:\n  {fields}\n  forProvider:\n    manifest:\n{manifest}---\n")
}

pub fn patching(path: &str) -> String {
    format!("references: [{{toFieldPath: '{path}', patchesFrom: {{name: other, fieldPath: status.x}}}}]")
}

fn depending(name: &str, others: &[&str]) -> String {
    let references: Vec<_> = others.iter().map(|other| json!({"dependsOn": {"name": other}})).collect();
    object(name, &format!("references: {}", json!(references)), "{apiVersion: v1, kind: Namespace}")
}

fn endpoint(rule: &str) -> String {
    format!(
        "apiVersion: avo.openshift.io/v1alpha2\nkind: VpcEndpoint\nmetadata: {{name: a, namespace: shop}}\nspec:\n  \
         serviceName: com.amazonaws.vpce.us-east-1.vpce-svc-0123456789abcdef0\n  \
         securityGroup: {{ingressRules: [{{protocol: tcp, {rule}}}]}}\n"
    )
}

#[test]
fn jq_cel_field_paths_and_ports_are_checked() -> Result<()> {
    let namespace = "{apiVersion: v1, kind: Namespace}";
    let query = "readiness: {policy: DeriveFromCelQuery, celQuery: 'object.('}";
    for (input, expected) in [
        (EXPORT.replace(".data.port", ".data["), "controller 7:11 spec.from.path"),
        (object("a", query, namespace), "controller 5:53 spec.readiness.celQuery"),
        (object("a", &patching("a..b"), namespace), "controller 5:30 spec.references[0].toFieldPath"),
        (endpoint("fromPort: 1, toPort: 70000"), "controller 6:71 spec.securityGroup.ingressRules[0].toPort"),
    ] {
        assert_eq!(places(&input)?, [expected]);
    }
    Ok(())
}

#[test]
fn a_schema_error_neither_hides_nor_causes_a_controllers_finding() -> Result<()> {
    let input = EXPORT.replace(".data.port", ".data[").replace("kind: configmap", "kind: 7");
    assert_eq!(places(&input)?, ["controller 7:11 spec.from.path", "schema 8:14 spec.to.kind"]);
    assert_eq!(places(&EXPORT.replace("    path: .data.port\n", ""))?, ["schema 5:3 spec.from.path"]);
    Ok(())
}

#[test]
fn a_field_that_nothing_acts_on_is_only_a_warning() -> Result<()> {
    let input = object("a", "readiness: {celQuery: 'true'}", "{apiVersion: v1, kind: Namespace}");
    assert_eq!(places(&input)?, ["warning 5:15 spec.readiness.celQuery"]);
    assert_eq!(report(&input)?["valid"], true);
    Ok(())
}

#[test]
fn our_kinds_are_checked_inside_an_object_at_any_depth() -> Result<()> {
    let export = EXPORT.replace(".data.port", ".data[").replace("name: app", "name: app, kye: a");
    let inside = "spec.forProvider.manifest";
    assert_eq!(
        places(&object("a", "", &export))?,
        [format!("controller 14:17 {inside}.spec.from.path"), format!("controller 15:42 {inside}.spec.to.kye")]
    );
    let twice =
        object("a", "", object("b", "", &EXPORT.replace("FieldExport", "FeildExport")).trim_end_matches("---\n"));
    assert_eq!(places(&twice)?, [format!("controller 16:19 {inside}.{inside}.kind")]);
    assert_eq!(findings(&object("a", "", &EXPORT.replace("name: port, ", "")))?, NONE);
    Ok(())
}

#[test]
fn a_cluster_scoped_object_has_no_namespace_to_lend() -> Result<()> {
    let homeless = EXPORT.replace(", namespace: shop", "");
    assert_eq!(places(&object("a", "", &homeless))?, ["controller 10:7 spec.forProvider.manifest.metadata.namespace"]);
    assert_eq!(findings(&object("a", &patching("metadata.namespace"), &homeless))?, NONE);
    Ok(())
}

#[test]
fn an_unrelated_patch_does_not_excuse_a_secrets_values() -> Result<()> {
    let secret = "{apiVersion: v1, kind: Secret, stringData: {port: 5432}}";
    assert_eq!(findings(&object("a", &patching("metadata.labels.a"), secret))?.len(), 1);
    assert_eq!(findings(&object("a", &patching("stringData.port"), secret))?, NONE);
    Ok(())
}

#[test]
fn a_patched_path_is_not_yet_known() -> Result<()> {
    let pathless = EXPORT.replace("    path: .data.port\n", "");
    assert_eq!(findings(&object("a", "", &pathless))?.len(), 1);
    for (path, manifest) in [
        ("spec.from.path", pathless.clone()),
        ("spec.from", pathless.replace("group", "grope")),
        ("spec.from.path", EXPORT.replace(".data.port", "to be [patched")),
        ("spec.to.kind", EXPORT.replace("configmap", "TBD")),
        ("spec.securityGroup.ingressRules[0].toPort", endpoint("fromPort: 443")),
        ("spec.securityGroup.ingressRules[0].fromPort", endpoint("fromPort: 9999, toPort: 443")),
    ] {
        assert_eq!(findings(&object("a", &patching(path), &manifest))?, NONE, "{path}");
    }
    let unrelated = findings(&object("a", &patching("spec.to.key"), &pathless))?;
    assert_eq!(unrelated, ["controller 12:9 spec.forProvider.manifest.spec.from.path: this field is required"]);
    let misspelt = "controller 5:30 spec.references[0].toFieldPath: spec.to.kye: unknown field; did you mean `key`?";
    assert_eq!(findings(&object("a", &patching("spec.to.kye"), EXPORT))?, [misspelt]);
    Ok(())
}

#[test]
fn a_rule_holds_unless_it_reads_a_patched_field() -> Result<()> {
    let refused = endpoint("fromPort: 1, toPort: 2") + "  region: us-east-1\n  vpc: {autoDiscoverSubnets: true}\n";
    let tenant = |wrapper: String| {
        wrapper
            .replace("crossplane.io/v1alpha2", "m.crossplane.io/v1alpha1")
            .replace("{name: a}", "{name: a, namespace: shop}")
    };
    let assert_refused = |input: &str| -> Result<()> {
        let found = findings(input)?;
        let is_the_rule = |one: &str| one.ends_with("spec: region cannot be combined with vpc.autoDiscoverSubnets");
        assert!(matches!(&found[..], [one] if is_the_rule(one) && !one.starts_with("warning")), "{input}\n{found:?}");
        Ok(())
    };
    for path in ["spec.serviceName", "spec.vpc.ids[0]", "spec.securityGroup"] {
        let wrapped = object("a", &patching(path), &refused);
        assert_refused(&wrapped)?;
        assert_refused(&object("b", "", wrapped.trim_end_matches("---\n")))?;
        assert_refused(&tenant(wrapped))?;
    }
    for path in ["spec.region", "spec.vpc", "spec.vpc.autoDiscoverSubnets"] {
        assert_eq!(findings(&object("a", &patching(path), &refused))?, NONE, "{path}");
    }

    let template = "apiVersion: avo.openshift.io/v1alpha2\nkind: VpcEndpointTemplate\n\
        metadata: {name: a, namespace: shop}\n\
        spec: {type: HostedControlPlane, selector: {matchLabels: {a: b}}, template: {metadata: {labels: {a: b}}, \
        spec: {serviceName: a, securityGroup: {}, region: us-east-1, vpc: {autoDiscoverSubnets: true}}}}\n";
    assert_refused(template)?;
    assert_refused(&object("a", &patching("spec.template.spec.serviceName"), template))
}

#[test]
fn a_manifest_is_partial_when_its_object_may_not_create() -> Result<()> {
    let partial =
        "apiVersion: services.k8s.aws/v1alpha1\nkind: FieldExport\nmetadata: {namespace: a}\nspec: {from: {path: .a}}";
    assert_eq!(findings(&object("a", "", partial))?.len(), 2);
    for policy in ["managementPolicies: [Observe, Update]", "managementPolicy: Observe"] {
        assert_eq!(findings(&object("a", policy, partial))?, NONE);
        assert_eq!(findings(&object("a", policy, &partial.replace(".a}", "'.a[', pth: 1}")))?.len(), 2);
    }
    Ok(())
}

#[test]
fn a_reference_cycle_is_named_and_a_diamond_is_none() -> Result<()> {
    let cycle = [depending("x", &["a"]), depending("a", &["b"]), depending("b", &["c"]), depending("c", &["z", "a"])];
    assert_eq!(findings(&cycle.concat())?, ["controller 32:44 spec.references[1]: reference cycle: c -> a -> b -> c"]);
    let diamond = [depending("a", &["b", "c"]), depending("b", &["d"]), depending("c", &["d"]), depending("d", &[])];
    assert_eq!(findings(&diamond.concat())?, NONE);

    let ring: String = (0..500).map(|at| depending(&format!("n{at}"), &[&format!("n{}", (at + 1) % 500)])).collect();
    assert!(matches!(&findings(&ring)?[..], [one] if one.ends_with("n6 -> n7 -> (491 more) -> n499")));
    Ok(())
}

#[test]
fn namespaced_objects_form_a_cycle_only_within_a_namespace() -> Result<()> {
    let tenant = |namespace: &str, name: &str, other: &str| {
        depending(&format!("{name}, namespace: {namespace}"), &[other])
            .replace("crossplane.io/v1alpha2", "m.crossplane.io/v1alpha1")
    };
    assert_eq!(findings(&(tenant("one", "a", "b") + &tenant("two", "b", "a")))?, NONE);
    assert_eq!(findings(&(tenant("one", "a", "b") + &tenant("one", "b", "a")))?.len(), 1);
    Ok(())
}
