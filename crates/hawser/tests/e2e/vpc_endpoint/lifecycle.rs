//! From the example to nothing, and input that is wrong.

use simulated_aws::Tags;

use super::scene::*;
use crate::support::*;

const EXAMPLE: &str = include_str!("../../../../../examples/quickstart/vpc-endpoint.yaml");

fn tags_with(more: &[(&str, &str)]) -> Tags {
    let common = [OPERATOR_TAG, CLUSTER_TAG, ("red-hat-managed", "true"), ("team", "payments")];
    common.iter().chain(more).map(|(key, value)| (key.to_string(), value.to_string())).collect()
}

async fn example(setup: Setup) -> Result<(Scene, Value)> {
    let s = Scene::start(setup).await?;
    s.apply(&EXAMPLE.replace("namespace: shop", "namespace: $NS")).await?;
    let object = s.wait_ready(KIND, "payments").await?;
    Ok((s, object))
}

#[tokio::test]
async fn the_example_makes_a_group_an_endpoint_a_zone_a_record_and_a_service() -> Result<()> {
    let (s, object) = example(setup().flags(&["--aws-tags=team=payments"])).await?;
    let (group, endpoint, zone) = (s.group().await?, s.endpoint().await?, s.zone().await?);
    let namespace = ("hawser.dev/namespace", s.namespace());

    assert_eq!(group.name, "sandbox-payments-sg");
    assert_eq!(group.tags, tags_with(&[("Name", &group.name), namespace]));
    assert_eq!(s.rules().await?, ["Ingress tcp 443-443 10.0.0.0/16"]);
    assert_eq!(group.rules[0].tags, tags_with(&[(CLUSTER_TAG.0, "")]));
    assert_eq!(endpoint.tags, tags_with(&[("Name", "sandbox-payments-vpce"), namespace]));
    assert_eq!((&endpoint.subnets, &endpoint.groups), (&sorted(s.network.subnets.clone()), &vec![group.id.clone()]));
    assert!(!endpoint.private_dns_enabled && s.calls("ModifyVpcEndpoint") == 0);
    assert_eq!((zone.comment.as_deref(), &zone.tags), (Some(ZONE_COMMENT), &tags_with(&[])));
    assert_eq!(s.records(&zone.id).await?, [s.pointing_here("payments.shop.internal").await?]);
    assert_eq!(s.aws().records(&zone.id).await?[0].ttl, Some(300));

    let service = s.get("v1/Service", "payments").await?;
    assert_eq!(service["spec"]["externalName"], "payments.shop.internal");
    assert_eq!(service["metadata"]["ownerReferences"][0]["uid"], object["metadata"]["uid"]);
    let mut status = object["status"].clone();
    status.as_object_mut().unwrap().remove("conditions");
    assert_eq!(
        status,
        json!({
            "status": "available", "vpcEndpointId": endpoint.id, "securityGroupId": group.id, "vpcId": s.network.vpc,
            "infraId": "sandbox", "vpcEndpointServiceName": SERVICE, "hostedZoneId": zone.id,
            "resourceRecordSet": "payments.shop.internal", "observedGeneration": 1,
        })
    );
    for (type_, reason) in [
        ("AWSSecurityGroupReady", "Validated"),
        ("AWSVpcEndpointReady", "available"),
        ("AWSRoute53RecordReady", "Created"),
        ("AWSRoute53TagsReady", "TagsVerified"),
        ("ExternalNameServiceReady", "Reconciled"),
    ] {
        let found = condition(&object, type_);
        assert_eq!((&*found.status, &*found.reason, found.observed_generation), ("True", reason, Some(1)));
    }
    Ok(())
}

#[tokio::test]
async fn a_settled_object_writes_nothing_and_goes_in_order() -> Result<()> {
    let (s, _) = example(setup().resync("200ms")).await?;
    s.writes_nothing().await?;

    s.aws().hold_slow_states();
    s.delete(KIND, "payments").await?;
    s.fails("payments", "deleting", "is being deleted").await?;
    assert_eq!(s.writes(), ["ChangeResourceRecordSets", "DeleteHostedZone", "DeleteVpcEndpoints"]);
    s.aws().release_slow_states();
    s.wait_gone(KIND, "payments").await?;
    s.remove_all(&[]).await?;
    s.wait_gone("v1/Service", "payments").await?;

    s.wait_event(KIND, "payments", "CleanupComplete").await?;
    let mut reasons: Vec<_> = s.events(KIND, "payments").await?.into_iter().filter_map(|it| it.reason).collect();
    reasons.retain(|reason| reason != "Updated");
    reasons.dedup();
    assert_eq!(reasons, ["Created", "CleanupStarted", "Deleted", "CleanupComplete"]);
    Ok(())
}

#[tokio::test]
async fn edits_reach_aws_and_what_they_leave_behind_goes() -> Result<()> {
    let s = Scene::start(setup()).await?;
    let first = s.settle("db", named("old")).await?;
    let third = s.aws().seed_subnet(&s.network.vpc, "us-east-1c", &[]).await?;
    let swapped = s.aws().seed_subnet(&s.network.vpc, "us-east-1a", &[]).await?;

    let mut changes = named("new");
    changes["vpc"] = json!({"subnetIds": [swapped, third]});
    changes["securityGroup"] = json!({"ingressRules": [tcp(5432)], "egressRules": [tcp(53)]});
    s.edit("db", changes).await?;
    let second = s.ready("db").await?;
    assert_eq!(second["vpcEndpointId"], first["vpcEndpointId"]);
    assert_eq!(s.endpoint().await?.subnets, sorted([swapped, third]));
    assert_eq!(s.rules().await?, ["Ingress tcp 5432-5432 10.0.0.0/16", "Egress tcp 53-53 10.0.0.0/16"]);
    assert_eq!(s.records(text(&second["hostedZoneId"])).await?, [s.pointing_here("new.example.internal").await?]);
    assert_eq!(s.get("v1/Service", "new").await?["spec"]["externalName"], "new.example.internal");
    assert_eq!(s.find("v1/Service", "old").await?, None);

    s.forget_calls();
    s.edit("db", json!({"customDns": null, "securityGroup": {"egressRules": null}})).await?;
    let message = condition(&s.wait_ready(KIND, "db").await?, "Ready").message;
    for kept in ["tcp 53 to 10.0.0.0/16 stays", "the record new.example.internal stays", "the Service new stays"] {
        assert!(message.contains(kept), "{message}");
    }
    s.wait_event(KIND, "db", "DifferenceLeftAlone").await?;
    assert!(s.writes().is_empty() && s.find("v1/Service", "new").await?.is_some());

    let no_record = zone_spec(json!({"record": {"hostname": ""}}));
    s.edit("db", merged(no_record, json!({"securityGroup": {"egressRules": []}}))).await?;
    let plain = s.wait_ready(KIND, "db").await?;
    assert_eq!((s.aws().zones().await?, s.find("v1/Service", "new").await?), (vec![], None));
    assert_eq!(s.rules().await?, ["Ingress tcp 5432-5432 10.0.0.0/16"]);
    assert_eq!(plain["status"]["conditions"].as_array().unwrap().len(), 3);
    assert!(plain["status"]["hostedZoneId"].is_null() && plain["status"]["resourceRecordSet"].is_null());
    s.remove_all(&["db"]).await
}

#[tokio::test]
async fn nonsense_is_named_causes_no_aws_call_and_can_be_deleted() -> Result<()> {
    let s = Scene::start(setup()).await?;
    let rule = |rule| json!({"securityGroup": {"ingressRules": [rule]}});
    let both =
        json!({"autoDiscoverSubnets": true, "subnetIds": null, "ids": ["a"], "tags": [{"key": "a", "value": ""}]});
    let vpc = json!({"vpcId": "vpc-1", "region": "us-east-1", "credentialsSecretRef": {"name": "owner"}});
    let many_vpcs = zone_spec(json!({"domainName": "db.internal", "associatedVpcs": vec![vpc; 1001]}));
    let cases = [
        ("many-vpcs", many_vpcs, "associatedVpcs: has more than hawser's limit of 1000 items"),
        ("no-service", json!({"serviceName": ""}), "spec.serviceName"),
        ("no-zone", zone_spec(json!({"record": {"hostname": "db"}})), "name the zone"),
        ("no-field", zone_spec(json!({"domainNameRef": {"valueFrom": {"hostedControlPlaneRef": {}}}})), "FieldRef"),
        ("protocol", rule(json!({"protocol": "carrier-pigeon"})), "ingressRules[0].protocol"),
        ("port", rule(json!({"protocol": "tcp", "toPort": 70000})), "ingressRules[0].toPort: must be from 0 to 65535"),
        ("empty-rule", rule(json!({})), "ingressRules[0].protocol"),
        ("ipv6", rule(json!({"protocol": "tcp", "cidrIp": "fd00::/8"})), "ingressRules[0].cidrIp"),
        ("both", json!({"vpc": both}), "ids and tags exclude each other"),
        ("region", json!({"region": "US East"}), "spec.region"),
    ];
    s.apply("{apiVersion: avo.openshift.io/v1alpha2, kind: VpcEndpoint, metadata: {name: no-spec}}").await?;
    for (name, changes, _) in &cases {
        s.create(name, changes.clone()).await?;
    }
    for (name, _, message) in cases.into_iter().chain([("no-spec", Value::Null, "spec.serviceName")]) {
        s.fails(name, "InvalidSpec", message).await?;
        s.remove(name).await?;
    }
    assert!(s.aws().requests().is_empty());
    Ok(())
}

#[tokio::test]
async fn a_name_that_no_service_can_point_to_fails_validation_and_holds_up_only_the_service() -> Result<()> {
    let s = Scene::start(setup()).await?;
    let manifest = s.manifest("db", merged(named("db"), zone_spec(json!({"record": {"hostname": "*"}})))).to_string();
    let verdict = s.hawser.run(&["validate", "-"], &manifest).await?;
    assert!(
        !verdict.status.success() && format!("{}{}", verdict.stdout, verdict.stderr).contains("a Service can point")
    );
    s.apply(&manifest).await?;
    s.wait_condition(KIND, "db", "AWSRoute53RecordReady", "True").await?;
    s.fails("db", "InvalidSpec", "the Service db cannot point to *.example.internal").await.map(drop)
}

#[tokio::test]
async fn a_cluster_may_be_named_like_a_security_group() -> Result<()> {
    let s = Scene::start(setup().env("HAWSER_CLUSTER_NAME", "sg-prod")).await?;
    s.settle("db", json!({})).await?;
    assert_eq!(s.group().await?.tags["Name"], "sg-prod-db-sg");
    s.remove_all(&["db"]).await
}

#[tokio::test]
async fn a_refusal_is_quoted_and_holds_up_no_other_object() -> Result<()> {
    let s = Scene::start(setup()).await?;
    s.create("unknown", json!({"serviceName": "com.amazonaws.vpce.us-east-1.vpce-svc-0000"})).await?;
    s.create("lost", json!({"vpc": {"subnetIds": ["subnet-00000000000000000"]}})).await?;
    let object = s.fails("unknown", "AWSError", "CreateVpcEndpoint failed: InvalidServiceName: ").await?;
    assert!(condition(&object, "AWSVpcEndpointReady").message.contains("vpce-svc-0000"));
    assert_eq!(condition(&object, "AWSSecurityGroupReady").status, "True");
    s.fails("lost", "AWSError", "InvalidSubnetID.NotFound").await?;

    s.settle("sound", json!({})).await?;
    assert!(s.aws().requests().iter().all(|request| request.service != simulated_aws::Service::Route53));
    s.edit("unknown", json!({"serviceName": SERVICE})).await?;
    s.ready("unknown").await?;
    s.remove_all(&["unknown", "lost", "sound"]).await
}

#[tokio::test]
async fn an_object_whose_spec_became_nonsense_is_still_cleaned_up() -> Result<()> {
    let s = Scene::start(setup()).await?;
    s.settle("db", named("db")).await?;
    s.patch(KIND, "db", json!({"spec": null})).await?;
    let object = s.fails("db", "InvalidSpec", "spec.serviceName").await?;
    assert_eq!(object["status"]["vpcEndpointId"], s.endpoint().await?.id);
    s.remove_all(&["db"]).await
}
