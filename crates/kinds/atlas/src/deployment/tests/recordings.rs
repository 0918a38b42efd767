//! The planner against clusters that the real Atlas described.

use std::path::PathBuf;

use hawser_engine::Effect;

use super::*;
use crate::deployment::{Deployment, State, plan};
use crate::lifecycle::Managed;

fn recorded(file: &str, index: u64) -> Value {
    let folder = PathBuf::from(std::env::var_os("HAWSER_REFERENCE_DIR").expect("HAWSER_REFERENCE_DIR is not set"));
    let text = std::fs::read_to_string(folder.join(format!("clouds/atlas/recorded/{file}.json"))).unwrap();
    let recording: Value = serde_json::from_str(&text.replace("{clusterName}", "main")).unwrap();
    let mut exchanges = recording["exchanges"].as_array().unwrap().iter();
    exchanges.find(|exchange| exchange["index"] == index).unwrap()["response"].clone()
}

/// Every idle cluster of the recordings, by file and exchange, with a spec that describes it.
fn described() -> Vec<(&'static str, u64, Value)> {
    let plain = with_regions(
        with(replica_set(), json!({"diskSizeGB": 10})),
        json!({"autoScaling": {"diskGB": {"enabled": true}}}),
    );
    let switches = json!({
        "backupEnabled": true, "pitEnabled": true, "versionReleaseSystem": "CONTINUOUS", "mongoDBMajorVersion": "8.0",
        "biConnector": {"enabled": true, "readPreference": "SECONDARY"},
    });
    let tagged = |tags: Value| with(with(plain.clone(), switches.clone()), json!({"tags": tags, "labels": tags}));
    let two_clouds = |analytics, mode| {
        let regions = [
            region(
                json!({"providerName": "AZURE", "regionName": "US_EAST_2", "priority": 6, "electableSpecs": nodes("M10", 2)}),
            ),
            region(json!({"regionName": "EU_WEST_1", "analyticsSpecs": nodes(analytics, 1)})),
        ];
        let shards = json!([{"numShards": 2, "regionConfigs": regions}]);
        with(
            sharded(2),
            json!({"mongoDBMajorVersion": "8.0", "configServerManagementMode": mode, "replicationSpecs": shards}),
        )
    };
    let east = region(json!({"electableSpecs": nodes("M10", 5), "readOnlySpecs": nodes("M10", 2)}));
    let west =
        region(json!({"regionName": "US_WEST_2", "readOnlySpecs": nodes("M10", 1), "analyticsSpecs": nodes("M10", 4)}));
    let zones = with(global(), json!({"replicationSpecs": [{"regionConfigs": [east]}, {"regionConfigs": [west]}]}));
    let scaled = with_regions(
        zones,
        json!({"autoScaling": scaling("M10", "M30"), "analyticsAutoScaling": scaling("M10", "M30")}),
    );
    vec![
        ("replicaset", 18, plain.clone()),
        ("replicaset", 59, tagged(pairs(&[("env", "test")]))),
        ("replicaset", 66, tagged(pairs(&[("env", "test")]))),
        ("replicaset", 96, tagged(json!([]))),
        ("sharded", 29, two_clouds("M10", "FIXED_TO_DEDICATED")),
        ("sharded", 85, two_clouds("M20", "ATLAS_MANAGED")),
        ("geosharded-autoscaling", 27, scaled.clone()),
        ("geosharded-autoscaling", 81, scaled),
        ("tenant-upgrade", 2, tenant("M0")),
        ("tenant-upgrade", 49, upgraded()),
    ]
}

fn upgraded() -> Value {
    let spec = with_regions(replica_set(), json!({"electableSpecs": nodes("M40_NVME", 3)}));
    merged(with(spec, json!({"backupEnabled": true})), json!({"upgradeToDedicated": true}))
}

#[test]
#[ignore = "needs HAWSER_REFERENCE_DIR"]
fn a_recorded_cluster_and_its_spec_plan_nothing() {
    for (file, index, spec) in described() {
        let state = State { cluster: Some(from(recorded(file, index))), ..State::default() };
        for case in [Case::new(spec.clone()), Case::applied(spec.clone())] {
            assert_eq!(plan::plan(&case.view(), &state), Outcome::Ready.into(), "{file} {index}");
            assert!(Deployment::remarks(&case.view(), &state).is_empty(), "{file} {index}");
        }
        if spec != tenant("M0") {
            let more = Case::new(with_regions(spec, json!({"readOnlySpecs": {"nodeCount": 9}})));
            let steps = plan::plan(&more.view(), &state).steps;
            assert!(steps.len() == 1 && !steps[0].intent.is_destructive(), "{file} {index}: {steps:#?}");
        }
    }
}

#[test]
#[ignore = "needs HAWSER_REFERENCE_DIR"]
fn recorded_process_arguments_plan_nothing() {
    let set = json!({
        "defaultWriteConcern": "majority", "noTableScan": true, "sampleRefreshIntervalBIConnector": 310,
        "sampleSizeBIConnector": 110, "javascriptEnabled": true, "minimumEnabledTlsProtocol": "TLS1_2",
    });
    let case = Case::new(merged(replica_set(), json!({"processArgs": set})));
    let steps = |index| {
        let (cluster, args) = (from(recorded("replicaset", 66)), from(recorded("replicaset", index)));
        plan::plan(&case.view(), &State { cluster: Some(cluster), process_args: Some(args), ..State::default() })
            .steps
            .len()
    };
    assert_eq!([steps(20), steps(71)], [1, 0]);
}

#[test]
#[ignore = "needs HAWSER_REFERENCE_DIR"]
fn a_recorded_upgrade_is_waited_for() {
    for index in [25, 26, 27] {
        let plan = Case::new(upgraded()).plan_for(recorded("tenant-upgrade", index));
        assert!(
            matches!(plan.outcome, Outcome::Waiting(_))
                && plan.steps.iter().all(|step| step.effect == Effect::Foreseen)
        );
    }
}
