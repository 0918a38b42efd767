//! Over every field of a deployment, its schedule and its policy: adoption, omission, defaults and drift lose nothing,
//! and an edit that loses something is marked. What was lost is read from the simulator, never from the plan.

use std::cell::Cell;
use std::collections::BTreeMap;

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select, subsequence};
use proptest::test_runner::{Config, RngSeed, TestRunner};

use super::backups::nightly;
use super::safety::pointers;
use super::*;
use crate::deployment::State;
use crate::lifecycle::Part;

/// The three manifests as one document, with `deployment`, `schedule` and `items`.
type Manifests = Value;

fn regions() -> impl Strategy<Value = Value> {
    let tier = || select(&["M40", "M50", "M60"][..]);
    let counts = (select(&[3, 5][..]), 0..3_u32, 0..2_u32);
    let iops = select(&[None, Some(4000), Some(6000)][..]);
    (tier(), tier(), counts, iops, select(&["M60", "M80"][..]), any::<[bool; 4]>()).prop_map(
        |(tier, analytics_tier, (electable, read_only, analytics), iops, most, [is_spread, scales, down, grows])| {
            let volume = if iops.is_some() { "PROVISIONED" } else { "STANDARD" };
            let nodes = |tier, count| merged(nodes(tier, count), json!({"ebsVolumeType": volume, "diskIOPS": iops}));
            let switches = json!({"compute": {"enabled": scales, "scaleDownEnabled": down}, "diskGB": {"enabled": grows}});
            let scaling = merged(scaling("M40", most), switches);
            let first = json!({
                "electableSpecs": nodes(tier, electable), "readOnlySpecs": nodes(tier, read_only),
                "analyticsSpecs": nodes(analytics_tier, analytics), "autoScaling": scaling,
            });
            let second =
                json!({"regionName": "US_WEST_2", "priority": 6, "electableSpecs": nodes(tier, 2), "autoScaling": scaling});
            [region(first)].into_iter().chain(is_spread.then(|| region(second))).collect()
        },
    )
}

fn dedicated() -> impl Strategy<Value = Value> {
    let type_ = select(&["REPLICASET", "SHARDED", "SHARDED", "GEOSHARDED"][..]);
    let choices = (select(&["NONE", "AWS", "GCP"][..]), select(&["7.0", "8.0"][..]), select(&[20, 50, 200][..]));
    (type_, 1..4_u32, regions(), choices, 0..4_u32, any::<[bool; 5]>()).prop_map(
        |(
            type_,
            shards,
            regions,
            (encryption, version, disk),
            backups,
            [protected, connector, tagged, europe, newest],
        )| {
            let mut zones = vec![json!({"zoneName": "US", "numShards": shards, "regionConfigs": regions})];
            if type_ == "GEOSHARDED" && europe {
                let mut first = regions[0].clone();
                first["regionName"] = json!("EU_WEST_1");
                zones.push(json!({"zoneName": "EU", "numShards": 1, "regionConfigs": [first]}));
            }
            let tags = pairs(if tagged { &[("team", "shop")] } else { &[] });
            let cluster = json!({
                "clusterType": type_, "replicationSpecs": zones, "diskSizeGB": disk, "backupEnabled": backups > 0,
                "pitEnabled": backups > 1, "encryptionAtRestProvider": encryption, "mongoDBMajorVersion": version,
                "versionReleaseSystem": if newest && tagged { "CONTINUOUS" } else { "LTS" }, "paused": false,
                "terminationProtectionEnabled": protected, "biConnector": {"enabled": connector}, "tags": tags,
                "labels": tags, "rootCertType": "ISRGROOTX1", "configServerManagementMode": "ATLAS_MANAGED",
            });
            merged(deployment(cluster), json!({"backupRef": (backups > 0).then(|| json!({"name": "nightly"}))}))
        },
    )
}

fn process_args() -> impl Strategy<Value = Value> {
    let texts = (select(&["TLS1_2", "TLS1_3"][..]), select(&["1", "majority"][..]), select(&["0", "24", "48"][..]));
    (texts, 1..3_u32, any::<[bool; 2]>()).prop_map(|((tls, concern, hours), size, [javascript, scans])| {
        json!({
            "minimumEnabledTlsProtocol": tls, "defaultWriteConcern": concern, "oplogMinRetentionHours": hours,
            "oplogSizeMB": size * 1000, "javascriptEnabled": javascript, "noTableScan": scans,
            "sampleSizeBIConnector": size * 100, "sampleRefreshIntervalBIConnector": size * 300,
        })
    })
}

fn schedule() -> impl Strategy<Value = Value> {
    let copy = || (subsequence(vec!["DAILY", "WEEKLY"], 1..=2), any::<bool>());
    (2..5_u32, subsequence(vec!["US_EAST_2", "EU_WEST_2"], 0..=2), vec(copy(), 2), any::<[bool; 3]>()).prop_map(
        |(window, places, copies, [exports, updates, names])| {
            let copy = |(place, (frequencies, oplogs))| {
                json!({"cloudProvider": "AWS", "regionName": place, "frequencies": frequencies, "shouldCopyOplogs": oplogs})
            };
            json!({
                "referenceHourOfDay": window, "referenceMinuteOfHour": window, "restoreWindowDays": window,
                "copySettings": places.into_iter().zip(copies).map(copy).collect::<Vec<_>>(), "autoExportEnabled": exports,
                "export": {"exportBucketId": "0123456789abcdef01234567", "frequencyType": "monthly"},
                "updateSnapshots": updates, "useOrgAndGroupNamesInExportPrefix": names,
            })
        },
    )
}

fn policy() -> impl Strategy<Value = Value> {
    let retention = (select(&["days", "weeks"][..]), 1..9_u32);
    (subsequence(vec!["hourly", "daily", "weekly"], 1..=3), vec(retention, 3), select(&[2, 6][..])).prop_map(
        |(types, retentions, interval)| {
            let item = |(type_, (unit, value))| {
                let interval = if type_ == "daily" { 1 } else { interval };
                json!({"frequencyType": type_, "frequencyInterval": interval, "retentionUnit": unit, "retentionValue": value})
            };
            types.into_iter().zip(retentions).map(item).collect()
        },
    )
}

/// Manifests that state every field, and that Atlas would accept.
fn manifests() -> impl Strategy<Value = Manifests> {
    let dedicated =
        (dedicated(), process_args(), schedule(), policy()).prop_map(|(spec, mut args, mut schedule, items)| {
            let cluster = &spec["deploymentSpec"];
            if cluster["replicationSpecs"][0]["regionConfigs"][0]["autoScaling"]["diskGB"]["enabled"] == false {
                args["oplogMinRetentionHours"] = json!("0");
            }
            if cluster["pitEnabled"] == false {
                schedule["copySettings"]
                    .as_array_mut()
                    .unwrap()
                    .iter_mut()
                    .for_each(|it| it["shouldCopyOplogs"] = json!(false));
            }
            let spec = merged(spec, json!({"processArgs": args, "upgradeToDedicated": true}));
            json!({"deployment": spec, "schedule": schedule, "items": items})
        });
    let forms = vec![("flexSpec", flex()), ("serverlessSpec", serverless()), ("deploymentSpec", tenant("M0"))];
    let shared = (select(forms), any::<bool>()).prop_map(|((form, spec), is_protected)| {
        let spec = merged(spec, json!({form: {"terminationProtectionEnabled": is_protected}}));
        json!({"deployment": spec, "schedule": {}, "items": []})
    });
    prop_oneof![9 => dedicated, 1 => shared]
}

/// The manifests without some fields, with the schema's defaults in their place.
fn omitting(mut manifests: Manifests, choices: &[Index]) -> Manifests {
    // The schema requires the first of these. It turns the last two into an explicit `false`, which is an edit.
    let kept = "name key value providerSettings providerName regionName backingProviderName exportBucketId frequencyType cloudProvider \
        flexSpec serverlessSpec terminationProtectionEnabled autoExportEnabled";
    for choice in choices {
        let mut fields = ["deployment", "schedule"].map(|it| pointers(&manifests[it], &format!("/{it}"))).concat();
        fields.retain(|pointer| !kept.split(' ').any(|field| pointer.ends_with(&format!("/{field}"))));
        let Some((parent, field)) = fields.get(choice.index(fields.len().max(1))).and_then(|it| it.rsplit_once('/'))
        else {
            break;
        };
        let mut fewer = manifests.clone();
        fewer.pointer_mut(parent).unwrap().as_object_mut().unwrap().remove(field);
        if State::check(&Case::new(fewer["deployment"].clone()).view()).is_empty() {
            manifests = fewer;
        }
    }
    let schedule = &mut manifests["schedule"];
    if schedule["export"].is_null() {
        schedule["autoExportEnabled"] = json!(false);
    }
    *schedule = merged(json!({"restoreWindowDays": 1}), schedule.take());
    manifests
}

/// All that the cluster has and could lose, as amounts that must not fall.
fn holdings(rig: &Rig) -> BTreeMap<String, f64> {
    let list = |value: &Value| value.as_array().cloned().unwrap_or_default();
    let amount = |value: &Value| match value {
        Value::Bool(is_on) => f64::from(*is_on),
        Value::String(text) => text.replace(|c: char| !c.is_ascii_digit(), "").parse().unwrap_or(f64::MAX),
        other => other.as_f64().unwrap_or_default(),
    };
    let (cluster, mut held) = (rig.cluster(), BTreeMap::new());
    let mut hold = |name: String, amount: f64| held.insert(name, amount);
    for switch in ["/terminationProtectionEnabled", "/backupEnabled", "/pitEnabled", "/backupSettings/enabled"] {
        hold(switch.to_owned(), cluster.pointer(switch).map_or(0.0, amount));
    }
    // These cannot be had back once they change.
    for field in ["id", "clusterType", "mongoDBMajorVersion", "encryptionAtRestProvider"] {
        hold(format!("{field} {}", cluster[field]), f64::from(cluster[field] != "NONE"));
    }
    for shard in list(&cluster["replicationSpecs"]) {
        for region in list(&shard["regionConfigs"]) {
            hold("growing disks".to_owned(), amount(&region["autoScaling"]["diskGB"]["enabled"]));
            for kind in ["electableSpecs", "readOnlySpecs", "analyticsSpecs"]
                .into_iter()
                .filter(|it| region[it]["nodeCount"] != 0)
            {
                for field in ["nodeCount", "instanceSize", "diskSizeGB", "diskIOPS"] {
                    hold(
                        format!("{} {} {kind}.{field}", shard["id"], region["regionName"]),
                        amount(&region[kind][field]),
                    );
                }
            }
        }
    }
    if let Ok(args) = rig.atlas.get(&rig.path("/processArgs")) {
        for field in ["minimumEnabledTlsProtocol", "defaultWriteConcern", "oplogMinRetentionHours", "oplogSizeMB"] {
            hold(field.to_owned(), amount(&args[field]));
        }
        hold("no JavaScript".to_owned(), 1.0 - amount(&args["javascriptEnabled"]));
    }
    let schedule = rig.atlas.get(&rig.path("/backup/schedule")).unwrap_or_default();
    for field in ["restoreWindowDays", "autoExportEnabled"] {
        hold(field.to_owned(), amount(&schedule[field]));
    }
    for item in list(&schedule["policies"][0]["policyItems"]) {
        let units = [("days", 1.0), ("weeks", 7.0), ("months", 30.0), ("years", 365.0)];
        let (_, days) = units.into_iter().find(|(unit, _)| item["retentionUnit"] == *unit).unwrap();
        hold(format!("{} retention", item["frequencyType"]), days * amount(&item["retentionValue"]));
        if item["frequencyType"] == "hourly" {
            hold("snapshots a day".to_owned(), 24.0 / amount(&item["frequencyInterval"]));
        }
    }
    for copy in list(&schedule["copySettings"]) {
        hold(format!("oplog in {}", copy["regionName"]), amount(&copy["shouldCopyOplogs"]));
        for frequency in list(&copy["frequencies"]) {
            hold(format!("{frequency} copies in {}", copy["regionName"]), 1.0);
        }
    }
    held
}

/// Applies the manifests, and returns how that ended and what the cluster has less of than before.
async fn lost_by(rig: &mut Rig, manifests: &Manifests) -> (Outcome, Vec<String>) {
    let before = holdings(rig);
    let outcome = attempt(rig, manifests).await;
    let after = holdings(rig);
    let lost = before.into_iter().filter(|(name, amount)| after.get(name).copied().unwrap_or_default() < *amount);
    (outcome, lost.map(|(name, _)| name).collect())
}

async fn attempt(rig: &mut Rig, manifests: &Manifests) -> Outcome {
    rig.backup = nightly(manifests["schedule"].clone(), manifests["items"].as_array().unwrap());
    rig.attempt(manifests["deployment"].clone()).await
}

/// Nothing is lost now, at a later check, or by an edit of something else.
async fn assert_loses_nothing(rig: &mut Rig, manifests: &Manifests) {
    let forms = ["flexSpec", "serverlessSpec", "deploymentSpec"];
    let form = forms.into_iter().find(|form| !manifests["deployment"][form].is_null()).unwrap();
    let other_edits =
        json!({"deployment": {form: {"tags": pairs(&[("later", "1")])}}, "schedule": {"referenceHourOfDay": 9}});
    for manifests in [manifests, manifests, &merged(manifests.clone(), other_edits)] {
        let (outcome, lost) = lost_by(rig, manifests).await;
        assert_eq!(lost, [""; 0], "{outcome:?} after {:#?}", rig.taken);
        rig.wait_minutes(600);
    }
}

/// Runs `test` on clusters made from one set of manifests, with another set and a choice of fields to omit.
fn for_any_cluster(test: impl AsyncFn(&mut Rig, Manifests, Manifests, &[Index])) {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
    let (first, projects) = (runtime.block_on(Rig::new()), Cell::new(0));
    let config = Config {
        cases: 32,
        max_shrink_iters: 20,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    };
    let inputs = (manifests(), manifests(), vec(any::<Index>(), 0..40));
    let result = TestRunner::new(config).run(&inputs, |(made_from, other, omitted)| {
        let name = format!("case-{}", projects.replace(projects.get() + 1));
        let mut rig = Rig::in_project(first.atlas.clone(), &first.api, &name);
        runtime.block_on(async {
            assert_eq!(attempt(&mut rig, &made_from).await, Outcome::Ready);
            // Atlas would otherwise refuse a downgrade, and hide that it was sent.
            if made_from["deployment"]["deploymentSpec"]["mongoDBMajorVersion"] == "7.0" {
                rig.atlas.pin_version(rig.project(), "main").unwrap();
            }
            test(&mut rig, made_from, other, &omitted).await;
        });
        Ok(())
    });
    result.unwrap_or_else(|failure| panic!("{failure}"));
}

#[test]
fn adoption_loses_nothing() {
    for_any_cluster(async |rig, _, other, omitted| {
        rig.case = Case::new(json!({}));
        assert_loses_nothing(rig, &omitting(other, &omitted[..omitted.len() / 8])).await;
    });
}

#[test]
fn omitted_fields_and_their_defaults_lose_nothing() {
    for_any_cluster(async |rig, made_from, _, omitted| {
        assert_loses_nothing(rig, &omitting(made_from, &omitted[..omitted.len() / 2])).await;
    });
}

#[test]
fn drift_loses_nothing() {
    for_any_cluster(async |rig, made_from, other, _| {
        // A copy of the object makes the change, so that the object itself knows nothing of it.
        let own = rig.case.object.clone();
        attempt(rig, &other).await;
        rig.case.object = own;
        assert_loses_nothing(rig, &made_from).await;
    });
}

#[test]
fn an_edit_that_loses_something_is_marked() {
    let losing = Cell::new(0);
    for_any_cluster(async |rig, mut manifests, other, chosen| {
        // One field at a time, so that the mark for one loss cannot cover for another.
        let mut fields = pointers(&manifests, "");
        fields.retain(|it| {
            other.pointer(it).is_some_and(|value| !value.is_object() && manifests.pointer(it) != Some(value))
        });
        for choice in chosen.iter().take(fields.len().min(6)) {
            let (field, mut edited) = (choice.get(&fields), manifests.clone());
            let Some(value) = edited.pointer_mut(field) else { continue };
            *value = other.pointer(field).unwrap().clone();
            if !State::check(&Case::new(edited["deployment"].clone()).view()).is_empty() {
                continue;
            }
            let (outcome, lost) = lost_by(rig, &edited).await;
            assert!(lost.is_empty() || rig.was_destructive(), "{field} lost {lost:?}: {:#?}", rig.taken);
            losing.set(losing.get() + usize::from(!lost.is_empty()));
            if outcome == Outcome::Ready {
                manifests = edited;
            }
        }
    });
    assert!(losing.get() >= 20, "only {} edits lost something", losing.get());
}
