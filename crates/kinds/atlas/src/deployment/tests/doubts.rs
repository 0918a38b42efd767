//! Shapes and names that `hawser validate` warns of.

use super::*;
use crate::deployment::State;
use crate::lifecycle::Part;

fn doubts(spec: Value) -> Vec<String> {
    State::doubts(&from(spec)).iter().map(ToString::to_string).collect()
}

#[test]
fn a_shape_that_atlas_takes_raises_no_doubt() {
    let reading =
        merged(second_region(), json!({"priority": 0, "electableSpecs": null, "readOnlySpecs": nodes("M10", 2)}));
    let scaled = json!({"autoScaling": scaling("M10", "M40"), "analyticsSpecs": nodes("M30", 1)});
    for spec in [
        deployment(json!({})),
        with_regions(replica_set(), scaled),
        with_regions(replica_set(), json!({"electableSpecs": {"nodeCount": null}})),
        in_regions(&[second_region(), region(json!({}))]),
        in_regions(&[region(json!({})), reading]),
        global(),
        flex(),
        serverless(),
        tenant("M0"),
        tenant("M2"),
    ] {
        assert_eq!(doubts(spec), [""; 0]);
    }
}

#[test]
fn each_impossible_shape_and_unknown_name_raises_one_doubt() {
    let regions = |patch| with_regions(replica_set(), patch);
    let tier = |tier| regions(json!({"electableSpecs": nodes(tier, 3)}));
    let place = |cloud: &str, name: &str| regions(json!({"providerName": cloud, "regionName": name}));
    let unbounded = json!({"autoScaling": {"compute": {"enabled": true}}});
    let fixed_disk = regions(json!({"autoScaling": {"diskGB": {"enabled": false}}}));
    for (spec, expected) in [
        (tier("M1O"), r#"electableSpecs.instanceSize: "M1O" is not a known tier; did you mean `M10`?"#),
        (tier("m30"), "did you mean `M30`?"),
        (tier("M90"), "M90 is not a known tier on AWS"),
        (tier("M0"), "M0 needs providerName TENANT"),
        (tenant("M10"), "TENANT has only M0"),
        (tier("M40_NVME"), "backupEnabled: an NVMe tier needs it"),
        (
            place("AWS", "us-east-1"),
            r#"regionName: "us-east-1" is not a known Atlas region of AWS; did you mean `US_EAST_1`?"#,
        ),
        (place("AWS", "US_WSET_2"), "did you mean `US_WEST_2`?"),
        (place("AWS", "CENTRAL_US"), "it is a region of GCP"),
        (place("GCP", "us-central1"), "did you mean `CENTRAL_US`?"),
        (place("GCP", "europe-west4"), "did you mean `EUROPE_WEST_4`?"),
        (place("AZURE", "eastus2"), "did you mean `US_EAST_2`?"),
        (merged(flex(), json!({"flexSpec": {"providerSettings": {"regionName": "eu-west-1"}}})), "`EU_WEST_1`"),
        (regions(json!({"electableSpecs": nodes("M10", 4)})), "regionConfigs: has 4 electable nodes"),
        (regions(json!({"priority": 9})), "regionConfigs[0].priority: is 9"),
        (in_regions(&[region(json!({})), merged(second_region(), json!({"priority": 7}))]), "must have 7, 6"),
        (regions(json!({"readOnlySpecs": nodes("M20", 1)})), "readOnlySpecs.instanceSize: is M20, and must be M10"),
        (regions(json!({"readOnlySpecs": nodes("M10", 51)})), "nodeCount: must be from 0 to 50"),
        (regions(json!({"electableSpecs": {"ebsVolumeType": "PROVISIONED"}})), "needs M30 or larger"),
        (regions(unbounded), "maxInstanceSize: compute autoscaling needs it"),
        (regions(json!({"autoScaling": scaling("M40", "M20")})), "is larger than maxInstanceSize"),
        (with(replica_set(), json!({"pitEnabled": true})), "pitEnabled needs it"),
        (merged(fixed_disk, json!({"processArgs": {"oplogMinRetentionHours": "24"}})), "needs autoScaling.diskGB"),
    ] {
        let found = doubts(spec);
        assert!(matches!(&found[..], [only] if only.contains(expected)), "{expected}: {found:?}");
    }
}
