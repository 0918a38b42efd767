//! What the API server admits, and the two versions.

use super::scene::*;
use crate::support::*;

const OLD: &str = "avo.openshift.io/v1alpha1";
const NEW: &str = "avo.openshift.io/v1alpha2";

fn manifest(api_version: &str, name: &str, changes: &Value) -> String {
    let mut spec = json!({"serviceName": SERVICE, "securityGroup": {}});
    json_patch::merge(&mut spec, changes);
    json!({"apiVersion": api_version, "kind": KIND, "metadata": {"name": name}, "spec": spec}).to_string()
}

#[tokio::test]
async fn both_versions_admit_what_is_sound_and_refuse_what_contradicts_itself() -> Result<()> {
    let t = hawser("vpc-endpoint").stopped().start().await?;
    let tags = json!([{"key": "a", "value": "b"}]);
    let sound = [
        json!({"vpc": {}}),
        json!({"vpc": {"subnetIds": ["a"]}}),
        json!({"vpc": {"subnetIds": ["a"], "autoDiscoverSubnets": false}}),
        json!({"vpc": {"subnetIds": ["a"], "autoDiscoverSubnets": true}}),
        json!({"region": "eu-west-1"}),
        zone_spec(json!({"record": {"hostname": ""}})),
    ];
    let in_region = |changes| merged(changes, json!({"region": "eu-west-1"}));
    let by_reference = |reference| json!({"serviceName": null, "serviceNameRef": reference});
    let unsound = [
        (json!({"vpc": {"ids": ["a"]}}), "need autoDiscoverSubnets"),
        (json!({"vpc": {"tags": tags, "autoDiscoverSubnets": false}}), "need autoDiscoverSubnets"),
        (json!({"vpc": {"ids": ["a"], "subnetIds": ["a"], "autoDiscoverSubnets": true}}), "ids cannot be combined"),
        (in_region(json!({"vpc": {"autoDiscoverSubnets": true}})), "region cannot be combined"),
        (in_region(zone_spec(json!({"autoDiscoverPrivateHostedZone": true}))), "region cannot be combined"),
        (zone_spec(json!({"id": "Z1", "domainName": "a"})), "id cannot be combined"),
        (zone_spec(json!({"id": "Z1", "domainNameRef": {"name": "a"}})), "id cannot be combined"),
        (zone_spec(json!({"record": {"hostname": "", "externalNameService": {"name": "a"}}})), "needs a hostname"),
        (by_reference(Value::Null), "name the service"),
        (by_reference(json!({})), "name the service"),
        (by_reference(json!({"valueFrom": {}})), "name the service"),
    ];
    for version in [OLD, NEW] {
        for changes in &sound {
            t.apply(&manifest(version, "sound", changes)).await?;
        }
        for (changes, why) in &unsound {
            let refusal = t.apply(&manifest(version, "unsound", changes)).await.unwrap_err().to_string();
            assert!(refusal.contains(why), "{changes}: {refusal}");
        }
    }
    assert!(t.kubectl(&["get", "vpce", "--output=name"], "").await?.success()?.ends_with("/sound\n"));
    Ok(())
}

#[tokio::test]
async fn an_old_manifest_means_what_it_did_and_a_write_through_either_version_loses_nothing() -> Result<()> {
    let s = Scene::start(setup().flags(&["--cluster-base-domain=cluster.example"])).await?;
    let cluster_zone = s.aws().seed_zone("cluster.example", &s.network.vpc).await?;
    let old = json!({
        "subdomainName": "db", "externalNameService": {"name": "db"}, "addtlHostedZoneName": "second.example",
        "securityGroup": {"ingressRules": [{"protocol": "tcp", "fromPort": 1, "toPort": 1, "cidrIp": "10.1.0.0/16"}]},
    });
    s.apply(&manifest(OLD, "db", &old)).await?;
    let status = s.ready("db").await?;
    let second_zone = text(&status["addtlHostedZoneId"]);
    assert_eq!(s.endpoint().await?.subnets, sorted(s.network.subnets.clone()));
    assert_eq!(s.records(&cluster_zone).await?, [s.pointing_here("db.cluster.example").await?]);
    assert_eq!(s.records(second_zone).await?, [s.pointing_here("db.second.example").await?]);
    assert_eq!(s.get("v1/Service", "db").await?["spec"]["externalName"], "db.cluster.example");

    let newer =
        merged(zone_spec(json!({"record": {"hostname": "new"}})), json!({"vpc": {"subnetIds": s.network.subnets}}));
    s.patch(&format!("{NEW}/{KIND}"), "db", json!({"spec": newer})).await?;
    let before = s.wait_ready(KIND, "db").await?;
    assert_eq!(s.records(&cluster_zone).await?, [s.pointing_here("new.cluster.example").await?]);
    assert_eq!(s.records(second_zone).await?, [s.pointing_here("new.second.example").await?]);
    for (label, version) in [("old", OLD), ("new", NEW)] {
        let after = s.patch(&format!("{version}/{KIND}"), "db", json!({"metadata": {"labels": {label: "x"}}})).await?;
        assert_eq!((&after["spec"], &after["status"]), (&before["spec"], &before["status"]));
        assert_eq!((&after["spec"]["subdomainName"], &after["spec"]["vpc"]), (&json!("db"), &newer["vpc"]));
    }
    s.remove_all(&["db"]).await?;
    assert_eq!(s.zone().await?.id, cluster_zone);
    Ok(())
}

#[tokio::test]
async fn zero_values_mean_absent_and_the_spec_is_never_written() -> Result<()> {
    let s = Scene::start(setup()).await?;
    let zone = json!({"id": "", "domainName": "", "record": {"hostname": "", "externalNameService": {"name": ""}}});
    let blanks = json!({
        "serviceName": "", "serviceNameRef": {"name": SERVICE}, "region": "", "assumeRoleArn": "",
        "awsCredentialOverrideRef": {}, "vpc": {"ids": [], "tags": []},
    });
    s.create("db", merged(zone_spec(zone), blanks)).await?;
    assert_eq!(s.wait_ready(KIND, "db").await?["metadata"]["generation"], 1);
    assert_eq!(s.writes(), ["CreateSecurityGroup", "AuthorizeSecurityGroupIngress", "CreateVpcEndpoint"]);
    Ok(())
}
