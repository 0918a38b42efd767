//! Renaming and moving objects as a GitOps tool does: it applies the new ones, and then prunes the old.

use super::*;

impl World {
    /// Returns the cloud writes that it took.
    async fn replace(&self, old: &Team, new: &Team) -> Result<Vec<String>> {
        let (before, new_manifests) = (self.demo.clouds.writes(), new.manifests());
        let kept = |manifest: &&str| new_manifests.contains(manifest);
        let pruned = old.manifests().split("---\n").filter(|it| !kept(it)).collect::<Vec<_>>().join("---\n");
        self.apply_manifests(&new_manifests).await?;
        self.start_deleting(&pruned).await?;
        self.wait_until_gone(&pruned).await?;
        self.wait_until_settled(&new_manifests).await?;
        let mut writes = self.demo.clouds.writes();
        for earlier in before {
            writes.remove(writes.iter().position(|write| *write == earlier).unwrap());
        }
        Ok(writes)
    }
}

#[tokio::test]
async fn a_rename_and_a_move_destroy_nothing_and_the_last_object_deletes() -> Result<()> {
    let (world, first) = (World::start("quickstart").await?, Team::named("shop"));
    world.prepare(&first).await?;
    world.prepare_common().await?;
    let in_clouds_before = world.demo.clouds.leftovers().await;
    world.apply_manifests(COMMON).await?;
    world.apply_manifests(&first.manifests()).await?;
    world.wait_until_settled(&first.manifests()).await?;
    let uid = async |kind, name| Ok::<_, anyhow::Error>(world.get(kind, name).await?["metadata"]["uid"].take());
    let (target, secret) = (uid("ConfigMap", "default/shop").await?, uid("Secret", "shop/shop-main-app").await?);
    let in_clouds = world.demo.clouds.leftovers().await;

    let renamed = Team { suffix: "-renamed", ..first.clone() };
    // Atlas does not show an integration's key, so a new object sends its own once.
    let resends_key = |write: &String| write.contains("PUT") && write.contains("/integrations/DATADOG");
    let writes = world.replace(&first, &renamed).await?;
    assert!(writes.len() == 1 && resends_key(&writes[0]), "{writes:#?}");
    assert_eq!(uid("Secret", "shop/shop-main-app").await?, secret);

    let moved = Team { namespace: "elsewhere".to_owned(), ..renamed.clone() };
    world.prepare(&moved).await?;
    let writes = world.replace(&renamed, &moved).await?;
    // The password comes from another Secret now, and Atlas does not show the one that it has.
    let is_harmless = |write: &String| write.contains("Tags") || write.contains("/databaseUsers/admin/app {");
    assert!(writes.iter().all(|write| is_harmless(write) || resends_key(write)), "{writes:#?}");
    assert_eq!((world.demo.clouds.leftovers().await, uid("ConfigMap", "default/shop").await?), (in_clouds, target));

    let all = [COMMON, &moved.manifests()].join("---\n");
    world.start_deleting(&all).await?;
    world.wait_until_gone(&all).await?;
    assert_eq!(world.demo.clouds.leftovers().await, in_clouds_before);
    assert_eq!(world.find("ConfigMap", "default/shop").await?, None);
    Ok(())
}
