//! Specs that are refused, and fields that have no effect.

use super::*;
use crate::deployment::{Deployment, State};
use crate::lifecycle::{Lifecycle, Part};

fn faults(case: &Case) -> String {
    hawser_engine::Invalid::summarize(&State::check(&case.view())).unwrap_or_default()
}

#[test]
fn a_faulty_spec_is_refused_by_its_field() {
    let place = |changes| merged(serverless(), json!({"serverlessSpec": {"providerSettings": changes}}));
    let regions = |changes| with_regions(replica_set(), changes);
    let mapping = json!({"location": "DE", "zone": "EU"});
    let namespace = json!({"db": "shop", "collection": "orders"});
    for (spec, expected) in [
        (json!({}), "spec: set exactly one"),
        (merged(flex(), replica_set()), "spec: set exactly one"),
        (with(replica_set(), json!({"name": ""})), "spec.deploymentSpec.name: must be set"),
        (
            merged(flex(), json!({"flexSpec": {"tags": pairs(&[("a", "1"), ("a", "2")])}})),
            r#"flexSpec.tags: "a" is repeated"#,
        ),
        (with(global(), json!({"customZoneMapping": [mapping, mapping]})), r#"customZoneMapping: "DE" is repeated"#),
        (with(global(), json!({"managedNamespaces": [namespace, namespace]})), "is repeated"),
        (with(sharded(2), json!({"managedNamespaces": [namespace]})), "needs clusterType GEOSHARDED"),
        (regions(json!({"providerName": "SERVERLESS"})), "regionConfigs[0].providerName: must be"),
        (regions(json!({"providerName": null})), "regionConfigs[0].providerName: must be"),
        (regions(json!({"regionName": null})), "regionConfigs[0].regionName: must be set"),
        (regions(json!({"providerName": "TENANT"})), "backingProviderName: TENANT needs it"),
        (in_regions(&[region(json!({})), region(json!({}))]), "is repeated"),
        (
            in_regions(&[region(json!({"autoScaling": scaling("M10", "M20")})), second_region()]),
            "[1].autoScaling: must be the same",
        ),
        (sharded(u32::MAX), "more than 200 shards"),
        (
            in_regions(&Vec::from_iter((0..51).map(|number| region(json!({"regionName": format!("R{number}")}))))),
            "regionConfigs: has more than hawser's limit of 50 regions",
        ),
        (place(json!({"providerName": "AWS"})), "providerName: must be SERVERLESS"),
        (place(json!({"backingProviderName": null})), "backingProviderName: must be set"),
        (merged(replica_set(), json!({"processArgs": {"oplogMinRetentionHours": "NaN"}})), "is not a number of hours"),
    ] {
        let found = faults(&Case::new(spec));
        assert!(found.contains(expected), "{expected}: {found}");
    }
}

#[test]
fn the_name_cannot_change_even_with_the_form() {
    let mut case = Case::applied(flex());
    case.set(with(replica_set(), json!({"name": "other"})));
    assert_eq!(faults(&case), r#"spec.deploymentSpec.name: cannot change from "main""#);
}

#[test]
fn fields_without_effect_are_named() {
    let old =
        json!({"privateEndpoints": [{"name": "a"}], "providerSettings": {"diskIOPS": 5, "volumeType": "STANDARD"}});
    let continuous = json!({"versionReleaseSystem": "CONTINUOUS", "mongoDBMajorVersion": "8.0"});
    let on_azure = json!({"providerName": "AZURE", "electableSpecs": {"ebsVolumeType": "STANDARD", "diskIOPS": 3500}});
    for (spec, expected) in [
        (merged(replica_set(), json!({"backupRef": {"name": "", "namespace": ""}})), &[][..]),
        (with(replica_set(), json!({"searchNodes": [{"nodeCount": 2}]})), &[]),
        (with(replica_set(), continuous), &["mongoDBMajorVersion"]),
        (merged(replica_set(), json!({"processArgs": {"defaultReadConcern": "local"}})), &["defaultReadConcern"]),
        (merged(serverless(), json!({"serverlessSpec": old})), &["privateEndpoints", "diskIOPS", "volumeType"]),
        (with(tenant("M0"), json!({"paused": true, "diskSizeGB": 5})), &["diskSizeGB", "paused"]),
        (with(sharded(2), json!({"clusterType": "REPLICASET"})), &["numShards"]),
        (with_regions(replica_set(), on_azure), &["ebsVolumeType"]),
    ] {
        let paths = <Lifecycle<Deployment> as hawser_engine::Describe>::unhandled(&Case::new(spec).object);
        assert_eq!(paths.iter().map(|path| path.rsplit('.').next().unwrap()).collect::<Vec<_>>(), expected);
    }
}
