//! A whole production project from one `kubectl apply`, through an import and back to nothing.

use hawser_sandbox::is_ready;

use super::*;

const SECRET_VALUES: [&str; 3] = ["change-me", "0123456789abcdef0123", "fedcba9876543210fedc"];

impl World {
    async fn wait_until_ready_in(&self, namespace: &str) -> Result<()> {
        let unready = async || -> Result<Vec<String>> {
            let list = self.run_kubectl(&["get", "atlas", "--namespace", namespace, "--output=json"], "").await?;
            let list: Value = serde_json::from_str(&list)?;
            anyhow::ensure!(items(&list["items"]).count() >= 10, "{list:#}");
            let unready = items(&list["items"]).filter(|object| !is_ready(object));
            Ok(unready.map(|it| format!("{} {}", it["kind"], it["status"]["conditions"])).collect())
        };
        let ready = eventually("every object is ready", async || Ok(unready().await?.is_empty())).await;
        ready.context(unready().await?.join("\n"))?;
        self.settle().await
    }
}

#[tokio::test]
async fn it_is_planned_built_imported_and_deleted() -> Result<()> {
    let world = World::start("production-database").await?;
    world.hawser(&["validate", "--strict", &world.example]).await?.success()?;
    let (code, plan) = world.json(&["plan", &world.example]).await?;
    assert_eq!((code, &plan["summary"]["errors"]), (1, &json!(0)), "{plan:#}");
    assert!(SECRET_VALUES.iter().all(|secret| !plan.to_string().contains(secret)), "{plan:#}");

    world.on_example(&["apply"]).await?;
    world.wait_until_ready_in("shop").await?;
    let project = world.atlas().project_id("shop").context("Atlas has no project")?;
    for (path, pointer, value) in [
        ("encryptionAtRest", "/awsKms/enabled", json!(true)),
        ("clusters/main", "/encryptionAtRestProvider", json!("AWS")),
        ("auditLog", "/enabled", json!(true)),
        ("maintenanceWindow", "/hourOfDay", json!(3)),
        ("alertConfigs", "/totalCount", json!(2)),
        ("integrations", "/results/0/type", json!("DATADOG")),
        ("customDBRoles/roles", "/0/roleName", json!("order-taker")),
        ("teams", "/totalCount", json!(1)),
        ("clusters/main/search/indexes", "/0/latestDefinition/analyzer", json!("lucene.english")),
    ] {
        assert_eq!(world.atlas().get(&format!("groups/{project}/{path}"))?.pointer(pointer), Some(&value), "{path}");
    }
    let everything = world.run_kubectl(&["get", "atlas,events", "--namespace=shop", "--output=json"], "").await?;
    let told = everything + &world.demo.hawser.log();
    assert!(SECRET_VALUES.iter().all(|secret| !told.contains(secret)));

    // The objects are given up, and their place is taken by what an import makes of Atlas.
    let writes = world.atlas().writes().len();
    let import = ["import", "atlas", "--project", "shop", "--namespace", "imported"];
    let imported = world.hawser(&import).await?.success()?;
    assert!(SECRET_VALUES.iter().all(|secret| !imported.contains(secret)), "{imported}");
    world
        .run_kubectl(&["annotate", "atlas", "--all", "--namespace=shop", "hawser.dev/deletion-policy=keep"], "")
        .await?;
    world.run_kubectl(&["delete", "atlas", "--all", "--namespace=shop", "--timeout=60s"], "").await?;
    world.in_namespace("imported").await?;
    let plan = world.demo.hawser.run(&["plan", "-"], &imported).await?;
    assert!(plan.status.success(), "{}{}\n{imported}", plan.stdout, plan.stderr);
    world.run_kubectl(&["apply", "--filename=-"], &imported).await?;
    world.wait_until_ready_in("imported").await?;
    assert_eq!(world.find("Secret", "imported/shop-main-app").await?, None, "no connection Secret is made of a blank");
    world.run_kubectl(&["delete", "--filename=-", "--timeout=60s"], &imported).await?;
    assert_eq!(world.atlas().writes().len(), writes, "{:?}", &world.atlas().writes()[writes..]);

    // The example adopts it all again, which sends its secrets once more, and then deletes it.
    world.on_example(&["apply"]).await?;
    world.wait_until_ready_in("shop").await?;
    world.on_example(&["delete", "--wait=false"]).await?;
    world.assert_nothing_is_left().await
}
