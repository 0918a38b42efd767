//! The planner against clusters that the real Atlas described.

use std::path::PathBuf;

use hawser_engine::Effect;

use super::backups::{daily, nightly};
use super::*;
use crate::deployment::{State, plan};
use crate::lifecycle::Part;

fn reference(file: &str) -> String {
    let folder = PathBuf::from(std::env::var_os("HAWSER_REFERENCE_DIR").expect("HAWSER_REFERENCE_DIR is not set"));
    std::fs::read_to_string(folder.join(file)).unwrap()
}

fn recorded_by_cli(file: &str, index: usize) -> Value {
    let mut answers: Value = serde_json::from_str(&reference(&format!("clouds/atlas-cli/{file}.json"))).unwrap();
    answers[index]["response"].take()
}

fn recorded(file: &str, index: u64) -> Value {
    let text = reference(&format!("clouds/atlas/recorded/{file}.json"));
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
            assert!(state.remarks(&case.view()).is_empty(), "{file} {index}");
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
fn what_the_cli_recorded_and_its_spec_plan_nothing() {
    let sized = |spec, gigabytes: u32| with(spec, json!({"diskSizeGB": gigabytes}));
    let flags =
        json!({"mongoDBMajorVersion": "7.0", "terminationProtectionEnabled": true, "tags": pairs(&[("env", "test")])});
    let in_europe = json!({"backupEnabled": true, "replicationSpecs": [zone("Zone1", "EU_WEST_1", 2)]});
    for (file, index, spec) in [
        ("flex", 2, flex()),
        ("free-tier", 5, tenant("M0")),
        ("cluster-flags", 4, sized(with(replica_set(), flags), 30)),
        ("sharded", 6, sized(sharded(2), 30)),
        ("shard-scaling", 15, sharded(2)),
        ("shard-scaling", 23, with(sharded(2), in_europe)),
        ("upgrade", 4, tenant("M0")),
        ("upgrade", 12, sized(merged(replica_set(), json!({"upgradeToDedicated": true})), 40)),
    ] {
        let state = State { cluster: Some(from(recorded_by_cli(file, index))), ..State::default() };
        for case in [Case::new(spec.clone()), Case::applied(spec.clone())] {
            assert_eq!(plan::plan(&case.view(), &state), Outcome::Ready.into(), "{file} {index}");
            assert!(state.remarks(&case.view()).is_empty(), "{file} {index}");
        }
    }
}

#[test]
#[ignore = "needs HAWSER_REFERENCE_DIR"]
fn the_slow_states_that_the_cli_recorded_are_waited_for() {
    let mut upgrading = Case::applied(tenant("M0"));
    upgrading.set(upgraded());
    let others =
        [("flex", 0, flex()), ("flex", 6, flex()), ("sharded", 5, sharded(3)), ("shard-scaling", 27, sharded(3))];
    let others = others.map(|(file, index, spec)| Case::new(spec).plan_for(recorded_by_cli(file, index)));
    for plan in (6..=11).map(|index| upgrading.plan_for(recorded_by_cli("upgrade", index))).chain(others) {
        assert!(matches!(plan.outcome, Outcome::Waiting(_)), "{plan:#?}");
        assert!(plan.steps.iter().all(|step| step.effect == Effect::Foreseen), "{plan:#?}");
    }
}

#[test]
#[ignore = "needs HAWSER_REFERENCE_DIR"]
fn a_recorded_schedule_is_kept_on_adoption_and_an_emptied_one_is_filled() {
    let case = Case::new(merged(replica_set(), json!({"backupRef": {"name": "nightly"}})));
    let writes = |index| {
        let state = State {
            cluster: Some(from(recorded_by_cli("backup-schedule", 5))),
            schedule: Some(from(recorded_by_cli("backup-schedule", index))),
            backup: Some(nightly(json!({"restoreWindowDays": 1}), &[daily(7)])),
            ..State::default()
        };
        plan::plan(&case.view(), &state).steps.iter().filter(|step| matches!(step.effect, Effect::Act(_))).count()
    };
    assert_eq!([writes(6), writes(8)], [0, 1]);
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
