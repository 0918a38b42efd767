//! Objects whose annotations and spec have been damaged at random. Any tenant can write those.

use hawser_engine::{Describe, Kind, MEMO_ANNOTATION};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use serde_json::{Value, json};

use crate::api::instant;
use crate::deployment::Deployment;
use crate::lifecycle::markers::LAST_APPLIED;
use crate::lifecycle::{Decoded, Lifecycle, Managed, Memo, Part, TIMING};
use crate::private_endpoint::PrivateEndpoint;
use crate::project::Project;
use crate::testing::{any_json, fuzz};
use crate::user::User;

const DATE: &str = "2030-01-01T00:00:00Z";

/// Which scalar to replace, and by which text or number.
type Damage = (Index, String, i64);

fn damage() -> impl Strategy<Value = Vec<Damage>> {
    let edges = vec!["", "never", "9999-12-30T22:00:00Z", "-009999-01-02T02:00:00Z", "NaN", "1e400", "::/0", "M0", "/"];
    let text = prop_oneof![select(edges).prop_map(str::to_owned), "(?s).{0,8}", "[MR0-9._/:-]{0,14}"];
    let number = prop_oneof![select(vec![i64::MIN, -1, 0, 1, 256, i64::from(u32::MAX), i64::MAX]), any::<i64>()];
    vec((any::<Index>(), text, number), 0..6)
}

fn scalars(value: &mut Value) -> Vec<&mut Value> {
    match value {
        Value::Array(items) => items.iter_mut().flat_map(scalars).collect(),
        Value::Object(fields) => fields.values_mut().flat_map(scalars).collect(),
        scalar => vec![scalar],
    }
}

/// Each scalar keeps its type, so that most of the results can still be decoded.
fn damaged(mut document: Value, damage: Vec<Damage>) -> Value {
    for (index, text, number) in damage {
        let mut scalars = scalars(&mut document);
        let scalar = scalars.swap_remove(index.index(scalars.len()));
        *scalar = match scalar {
            Value::String(_) => json!(text),
            Value::Number(_) => json!(number),
            _ => json!(number < 0),
        };
    }
    document
}

/// Everything that runs before Atlas is read must cope, and a memo that hawser writes must read back the same.
fn fuzz_kind<M: Managed>(spec: Value, state: &M::State) {
    let secret = json!({"namespace": "shop", "name": "key"});
    let memo = json!({
        "credentials": secret, "tried": [spec], "older": [[{"op": "add", "path": "/tags", "value": []}]],
        "accepted": {"digest": "0", "at": DATE, "times": 1, "upgrade": true, "disk": 10},
        "unapplied": ["diskSizeGB"], "zoneMappings": {"DE": "Europe"},
    });
    let annotations = json!({
        MEMO_ANNOTATION: memo, LAST_APPLIED: spec,
        "hawser.dev/omitted": ["10.0.0.0/8"], "hawser.dev/omitted-dates": {"10.0.0.0/8": DATE},
    });
    let whole = json!({"spec": spec, "annotations": annotations});
    assert!(serde_json::from_value::<M::Spec>(spec).is_ok());
    fuzz((damage(), prop::option::weighted(0.2, (any::<Index>(), any_json()))), |(damage, replacement)| {
        let mut whole = damaged(whole.clone(), damage);
        let mut annotations: Vec<_> = whole["annotations"].as_object_mut().unwrap().iter_mut().collect();
        if let Some((index, other)) = replacement {
            *index.get_mut(&mut annotations).1 = other;
        }
        let annotations: Value = annotations.into_iter().map(|(key, it)| (key.clone(), it.to_string())).collect();
        let object = json!({"metadata": {"name": "it", "annotations": annotations}, "spec": whole["spec"]});
        let Ok(object) = serde_json::from_value::<M::Object>(object) else { return };
        let view = Decoded::<M>::of(&object, DATE.parse().unwrap());
        assert_eq!(serde_json::from_str::<Memo>(&json!(view.memo).to_string()).unwrap(), view.memo);
        assert!(!Lifecycle::<M>::claims(&object).contains(&String::new()));
        assert!(Lifecycle::<M>::timing(&object, TIMING).resync <= TIMING.resync);
        let faults = [Lifecycle::<M>::check(&object), M::State::doubts(view.spec)];
        assert!(faults.concat().iter().all(|fault| fault.path.starts_with("spec")), "{faults:?}");
        drop((M::stakes(&view), view.record_attempt::<()>(), view.record_success::<()>()));
        assert!(state.plan_deletion(&view).steps.is_empty());
        if faults[0].is_empty() {
            drop((state.plan(&view), state.remarks(&view)));
        }
    });
}

#[test]
fn fuzz_a_projects_annotations_and_spec() {
    let entries = json!([{"cidrBlock": "10.0.0.0/8", "deleteAfterDate": "2030-01-02"}, {"ipAddress": "::1"}]);
    fuzz_kind::<Project>(json!({"name": "shop", "projectIpAccessList": entries}), &Default::default());
}

#[test]
fn fuzz_a_deployments_annotations_and_spec() {
    let compute = json!({"enabled": true, "minInstanceSize": "M10", "maxInstanceSize": "M40"});
    let region = json!({
        "providerName": "AWS", "regionName": "US_EAST_1", "priority": 7, "autoScaling": {"compute": compute},
        "electableSpecs": {"instanceSize": "M30", "nodeCount": 3}, "readOnlySpecs": {"instanceSize": "M30", "nodeCount": 1},
    });
    let cluster = json!({
        "name": "main", "clusterType": "GEOSHARDED", "mongoDBMajorVersion": "8.0", "diskSizeGB": 20,
        "replicationSpecs": [{"zoneName": "Europe", "numShards": 2, "regionConfigs": [region]}],
        "customZoneMapping": [{"location": "FR", "zone": "Europe"}],
    });
    let arguments = json!({"oplogMinRetentionHours": "1.5", "defaultWriteConcern": "2"});
    let spec = json!({"projectRef": {"name": "shop"}, "deploymentSpec": cluster, "processArgs": arguments});
    fuzz_kind::<Deployment>(spec, &Default::default());
}

#[test]
fn fuzz_a_users_annotations_and_spec() {
    let spec = json!({
        "projectRef": {"name": "shop"}, "username": "app", "deleteAfterDate": "2030-01-02",
        "roles": [{"roleName": "read", "databaseName": "shop"}], "scopes": [{"name": "main", "type": "CLUSTER"}],
    });
    fuzz_kind::<User>(spec, &Default::default());
}

#[test]
fn fuzz_a_private_endpoints_annotations_and_spec() {
    let spec = json!({
        "projectRef": {"name": "shop"}, "provider": "AWS", "region": "us-east-1",
        "supportedRegions": ["eu-west-1"], "awsConfiguration": [{"id": "vpce-1"}],
    });
    fuzz_kind::<PrivateEndpoint>(spec, &Default::default());
}

#[test]
fn fuzz_a_date_that_is_accepted_reads_back_the_same() {
    let dates = "(-00)?[09][09][0-9]{2}-(0[0-9]|12)-[0-3][0-9](T[0-2][0-9]:[0-6][0-9]:[0-6][0-9](\\.[0-9]{1,10})?(Z|[+-][0-2][0-9]:00)?)?";
    fuzz(prop_oneof![dates, "(?s).{0,12}"], |text| match instant(&text) {
        Ok(time) => assert_eq!((instant(&time.to_string()), time.subsec_nanosecond()), (Ok(time), 0)),
        Err(problem) => assert!(problem.contains("is not a date")),
    });
}
