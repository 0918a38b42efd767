//! What the released hawser stored opens unchanged. `scripts/build-released` builds that binary.

use std::path::Path;

use super::*;

const FLEX: &str = "
apiVersion: atlas.mongodb.com/v1
kind: AtlasDeployment
metadata: {name: flex, namespace: shop, annotations: {mongodb.com/atlas-resource-policy: delete}}
spec:
  projectRef: {name: project}
  flexSpec: {name: flex, providerSettings: {backingProviderName: AWS, regionName: US_EAST_1}}
";

const MEMO: &str = "hawser.dev/state";

/// The parts of an object that hawser wrote, apart from the conditions and the notes that today's hawser adds.
fn written_by_hawser(mut object: Value) -> Value {
    let mut memo = serde_json::from_str(object["metadata"]["annotations"][MEMO].as_str().unwrap_or("{}")).unwrap();
    json_patch::merge(&mut memo, &json!({"backups": null, "subnetChoice": null}));
    json_patch::merge(
        &mut object,
        &json!({"metadata": {"annotations": {MEMO: null, hawser_engine::FIRST_WRITES: null}}, "status": {"conditions": null}}),
    );
    let metadata = &object["metadata"];
    json!([metadata["name"], metadata["annotations"], memo, metadata["finalizers"], object["status"]])
}

#[tokio::test]
#[ignore = "needs the binary that scripts/build-released makes"]
async fn objects_of_the_released_hawser_open_with_no_cloud_write_and_delete_cleanly() -> Result<()> {
    let released = Path::new(HAWSER).with_file_name("hawser-released");
    anyhow::ensure!(released.exists(), "{} is missing; run scripts/build-released", released.display());
    let (world, mut team) = (World::of(&released, "quickstart").await?, Team::named("shop"));
    world.prepare_common().await?;
    world.prepare(&team).await?;
    let in_clouds_before = world.demo.clouds.leftovers().await;
    let released_crds = world.hawser(&["crds"]).await?.success()?;
    let was_served = |manifest: &&str| {
        let kind = manifest.lines().find(|line| line.starts_with("kind: "));
        kind.is_some_and(|kind| released_crds.lines().any(|line| line.trim() == kind))
    };
    let all = |team: &Team| {
        let manifests = [COMMON, &team.manifests(), FLEX].join("---\n");
        Vec::from_iter(manifests.split("---\n").filter(was_served)).join("---\n")
    };
    // The second round leaves what an edit leaves.
    for choice in [0, 1] {
        team.values = CHOICES.iter().map(|(variable, values)| (*variable, values[choice])).collect();
        // The simulated Google refuses a patch as small as the released hawser's, so the attachment is not edited.
        team.values.extend([("$PARTNER", "first-partner"), ("$LIMIT", "5")]);
        world.apply_manifests(&all(&team)).await?;
        world.wait_until_settled(&all(&team)).await?;
    }
    world.demo.hawser.stop().await?;
    let (manifests, writes) = (all(&team), world.demo.clouds.writes());
    let stored = async || {
        Ok::<Vec<_>, anyhow::Error>(world.stored(&manifests).await?.into_iter().map(written_by_hawser).collect())
    };
    let (objects, secret) = (stored().await?, world.get("Secret", "shop/shop-main-app").await?);

    world.demo.hawser.set_binary(HAWSER.as_ref());
    world.hawser(&["crds", "--apply"]).await?.success()?;
    world.hawser(&["plan"]).await?.success()?;
    world.demo.hawser.set_flags(&["--resync-interval=500ms"]);
    world.demo.hawser.start()?;
    let last_reads = ["/backup/schedule", "/databaseUsers/admin/app", "/accessList", "privateEndpoints%2Fsecond"];
    let reads = || {
        let atlas = last_reads.map(|path| world.atlas().requests().iter().filter(|it| it.is("GET", path)).count());
        [&atlas[..], &[world.aws().requests().len(), world.google().requests().len()]].concat()
    };
    for _ in 0..3 {
        let before = reads();
        eventually("each cloud is read", async || Ok(reads().iter().zip(&before).all(|(now, then)| now > then)))
            .await?;
    }
    world.wait_until_settled(&manifests).await?;
    assert_eq!(world.demo.clouds.writes(), writes);
    assert_eq!((stored().await?, world.get("Secret", "shop/shop-main-app").await?), (objects, secret));

    world.start_deleting(&manifests).await?;
    world.wait_until_gone(&manifests).await?;
    assert_eq!(world.demo.clouds.leftovers().await, in_clouds_before);
    assert_eq!((world.find("Secret", "shop/shop-main-app").await?, world.demo.clouds.violations()), (None, vec![]));
    Ok(())
}
