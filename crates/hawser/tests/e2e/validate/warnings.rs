//! What the cluster would store and is probably not meant.

use super::controllers::{NONE, object, patching};
use super::*;

fn annotated(annotation: &str) -> String {
    EXPORT.replace("namespace: shop}", &format!("namespace: shop, annotations: {{{annotation}}}}}"))
}

fn deployment(name: &str, cluster: &str, size: &str) -> String {
    let nodes = json!({"instanceSize": size, "nodeCount": 3});
    let region = json!({"providerName": "AWS", "regionName": "US_EAST_1", "priority": 7, "electableSpecs": nodes});
    let spec = json!({"name": cluster, "clusterType": "REPLICASET", "replicationSpecs": [{"regionConfigs": [region]}]});
    format!(
        "apiVersion: atlas.mongodb.com/v1\nkind: AtlasDeployment\nmetadata: {{name: {name}, namespace: shop}}\n\
         spec: {{projectRef: {{name: shop}}, deploymentSpec: {spec}}}\n"
    )
}

#[test]
fn a_warning_fails_only_a_strict_check() -> Result<()> {
    let input = annotated("hawser.dev/canry: 'true'");
    assert_eq!(run(&["-"], &input)?.status.code(), Some(0));
    let strict = run(&["--strict", "-"], &input)?;
    assert_eq!(strict.status.code(), Some(1));
    assert!(String::from_utf8(strict.stdout)?.contains("Invalid: 1 warning."));
    assert_eq!(command(&input)?.arg("-").env("HAWSER_STRICT", "true").output()?.status.code(), Some(1));
    assert_eq!(run(&["--strict", "-"], EXPORT)?.status.code(), Some(0));
    Ok(())
}

#[test]
fn annotations_are_checked_inside_an_object_too_unless_their_value_is_patched() -> Result<()> {
    let misplaced = annotated("crossplane.io/paused: 'true'");
    assert_eq!(places(&misplaced)?, [r#"warning 3:55 metadata.annotations["crossplane.io/paused"]"#]);
    assert_eq!(findings(&annotated("hawser.dev/paused: 'true'"))?, NONE);

    let misspelt = annotated("hawser.dev/canary: ture");
    let found = findings(&object("a", "", &misspelt))?;
    assert!(matches!(&found[..], [one] if one.starts_with("warning") && one.ends_with("`true`?")), "{found:?}");
    assert_eq!(findings(&object("a", &patching("metadata.annotations[hawser.dev/canary]"), &misspelt))?, NONE);
    Ok(())
}

#[test]
fn a_kinds_doubts_are_warnings() -> Result<()> {
    let doubtful = deployment("main", "main", "M1O");
    for input in [object("a", "", &doubtful), doubtful] {
        let found = places(&input)?;
        assert!(!found.is_empty() && found.iter().all(|place| place.starts_with("warning")), "{found:?}");
    }
    Ok(())
}

#[test]
fn two_objects_for_one_cluster_are_named() -> Result<()> {
    let first = deployment("main", "main", "M10") + "---\n";
    let copy = deployment("main-db", "main", "M10");
    for second in [object("a", "", &copy), copy] {
        let found = findings(&format!("{first}{second}"))?;
        let names_the_first = |one: &str| one.contains("is also named by AtlasDeployment shop/main, at <stdin>:3:");
        assert!(matches!(&found[..], [one] if one.starts_with("warning") && names_the_first(one)), "{found:?}");
    }
    for second in [deployment("main", "main", "M30"), deployment("other", "other", "M10")] {
        assert_eq!(findings(&format!("{first}{second}"))?, NONE);
    }
    Ok(())
}

#[test]
fn a_kind_that_would_have_no_operator_is_named() -> Result<()> {
    let lake = "apiVersion: atlas.mongodb.com/v1\nkind: AtlasDataFederation\nmetadata: {name: a, namespace: shop}\n";
    assert_eq!(places(lake)?, ["warning 2:7 kind"]);
    assert_eq!(report(lake)?["skippedKinds"], json!({"AtlasDataFederation": 1}));
    assert_eq!(places(&object("a", "", lake))?, ["warning 9:13 spec.forProvider.manifest.kind"]);
    Ok(())
}

#[test]
fn what_a_namespace_requires_is_checked() -> Result<()> {
    let namespace =
        "apiVersion: v1\nkind: Namespace\nmetadata: {name: shop, annotations: {hawser.dev/require-approval: al}}\n";
    let found = findings(namespace)?;
    assert!(matches!(&found[..], [one] if one.starts_with("warning") && one.contains("counts as all")), "{found:?}");
    Ok(())
}

#[test]
fn a_field_that_is_not_acted_on_warns_until_it_is_accepted() -> Result<()> {
    let project = |accepted: &str| {
        format!(
            "apiVersion: atlas.mongodb.com/v1\nkind: AtlasProject\n\
             metadata: {{name: a, namespace: shop, annotations: {{hawser.dev/accept-unserved: '{accepted}'}}}}\n\
             spec: {{name: a, integrations: [{{type: FLOWDOCK}}]}}\n"
        )
    };
    let found = findings(&project("spec.teams"))?;
    assert!(matches!(&found[..], [one] if one.contains("spec.integrations[0]: hawser keeps this field")), "{found:?}");
    assert_eq!(findings(&project("spec.integrations[0]"))?, NONE);
    Ok(())
}
