//! Fields and kinds that the released hawser ignored act after an upgrade, and surprise nobody.

use std::path::Path;
use std::time::Duration;

use super::*;
use crate::support::approval::{approve_digest, wait_held};

const IGNORED: &str = "
apiVersion: atlas.mongodb.com/v1
kind: AtlasProject
metadata: {name: shop, namespace: shop}
spec:
  name: shop
  auditing: {enabled: true}
  settings: {isDataExplorerEnabled: false}
  backupCompliancePolicyRef: {name: forever}
---
apiVersion: atlas.mongodb.com/v1
kind: AtlasBackupCompliancePolicy
metadata: {name: forever, namespace: shop}
spec:
  authorizedEmail: compliance@example.com
  authorizedUserFirstName: Compliance
  authorizedUserLastName: Office
  scheduledPolicyItems: [{frequencyType: daily, frequencyInterval: 1, retentionUnit: days, retentionValue: 7}]
---
apiVersion: atlas.mongodb.com/v1
kind: AtlasCustomRole
metadata: {name: reader, namespace: shop}
spec:
  projectRef: {name: shop}
  role: {name: reader, inheritedRoles: [{name: read, database: shop}]}
---
apiVersion: atlas.mongodb.com/v1
kind: AtlasProject
metadata: {name: mistaken, namespace: shop, annotations: {mongodb.com/atlas-resource-policy: delete}}
spec:
  name: mistaken
  maintenanceWindow: {dayOfWeek: Monday, huorOfDay: 4}
  alertConfigurationSyncEnabled: true
  alertConfigurations: [{eventTypeName: NO_PRIMARY, threshold: {threshold: 2}, notifications: none}]
";

#[tokio::test]
#[ignore = "needs HAWSER_REFERENCE_DIR, and the binary that scripts/build-released makes"]
async fn what_was_ignored_waits_for_approval_or_an_edit_and_a_stored_mistake_is_named() -> Result<()> {
    let world = World::of(&Path::new(HAWSER).with_file_name("hawser-released"), "quickstart").await?;
    let reference = std::env::var("HAWSER_REFERENCE_DIR")?;
    for kind in ["customroles", "backupcompliancepolicies"] {
        let crd = format!("--filename={reference}/schemas-next/atlas/atlas{kind}.current.yaml");
        world.run_kubectl(&["apply", &crd], "").await?;
        world.run_kubectl(&["wait", "--for=condition=Established", &crd], "").await?;
    }
    world.in_namespace("shop").await?;
    world.apply_manifests(IGNORED).await?;
    world.wait_ready("AtlasProject", "shop/shop").await?;
    let mistaken = world.wait_ready("AtlasProject", "shop/mistaken").await?;
    world.demo.hawser.stop().await?;
    // Kubernetes dates objects to the second.
    tokio::time::sleep(Duration::from_secs(1)).await;
    world.atlas().clear_requests();
    let take_writes = || {
        let writes = world.atlas().writes();
        world.atlas().clear_requests();
        Vec::from_iter(writes.iter().map(|it| format!("{} {}", it.method, it.path.rsplit('/').next().unwrap())))
    };

    world.demo.hawser.set_binary(HAWSER.as_ref());
    let plan = world.hawser(&["plan"]).await?.stdout;
    for expected in ["cannot be undone", "hawser has not written spec.auditing before", "create custom role reader"] {
        assert!(plan.contains(expected), "no {expected:?} in:\n{plan}");
    }
    world.hawser(&["crds", "--apply"]).await?.success()?;
    world.demo.hawser.start()?;
    assert_eq!(wait_held(&world, "AtlasProject", "shop/shop").await?.steps.len(), 3);
    let role = wait_held(&world, "AtlasCustomRole", "shop/reader").await?;
    world.wait_message("AtlasProject", "shop/mistaken", "MaintenanceWindowReady", "did you mean hourOfDay?").await?;
    world.wait_message("AtlasProject", "shop/mistaken", "AlertConfigurationReady", "must be a string").await?;
    assert_eq!(world.get("AtlasProject", "shop/mistaken").await?["spec"], mistaken["spec"]);
    assert_eq!(take_writes(), [""; 0]);

    // An edit frees its own part, and what was never held goes on beside the rest.
    let edit = json!({"auditing": {"auditFilter": "{\"a\": 1}"}, "projectIpAccessList": [{"cidrBlock": "10.0.0.0/8"}]});
    world.patch("AtlasProject", "shop/shop", json!({"spec": edit})).await?;
    let rest = wait_held(&world, "AtlasProject", "shop/shop").await?;
    assert_eq!((rest.steps.len(), take_writes()), (2, vec!["POST accessList".to_owned(), "PATCH auditLog".to_owned()]));

    approve_digest(&world, "AtlasProject", "shop/shop", &rest.digest).await?;
    world.wait_ready("AtlasProject", "shop/shop").await?;
    assert_eq!(take_writes(), ["PATCH settings", "PUT backupCompliancePolicy"]);
    approve_digest(&world, "AtlasCustomRole", "shop/reader", &role.digest).await?;
    world.wait_ready("AtlasCustomRole", "shop/reader").await?;
    assert_eq!(take_writes(), ["POST roles"]);

    // Only the first write waits: drift is repaired, and so is an object that comes after the upgrade.
    let settings = format!("groups/{}/settings", world.atlas().project_id("shop").unwrap());
    world.atlas().patch(&settings, json!({"isDataExplorerEnabled": true}))?;
    world.demo.hawser.stop().await?;
    world.apply_manifests(&IGNORED.split("---").nth(2).unwrap().replace("reader", "later")).await?;
    tokio::time::sleep(Duration::from_secs(1)).await;
    world.demo.hawser.start()?;
    world.wait_ready("AtlasCustomRole", "shop/later").await?;
    eventually("the drift is repaired", async || Ok(world.atlas().get(&settings)?["isDataExplorerEnabled"] == false))
        .await?;

    world.delete("AtlasProject", "shop/mistaken").await?;
    world.wait_gone("AtlasProject", "shop/mistaken").await?;
    assert_eq!((world.atlas().project_id("mistaken"), world.demo.clouds.violations()), (None, vec![]));
    Ok(())
}
