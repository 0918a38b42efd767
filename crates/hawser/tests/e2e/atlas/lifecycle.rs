//! Finalizers, policies and the order of deletion.

use super::scene::*;

#[tokio::test]
async fn a_project_and_a_cluster_come_and_go() -> Result<()> {
    let t = Scene::start().await?;
    let ready = t.establish(DEPLOYMENT, "main", replica_set("main")).await?;
    let in_atlas = t.atlas().get(&t.path("clusters/main"))?;
    assert_eq!(ready["status"]["connectionStrings"]["standardSrv"], in_atlas["connectionStrings"]["standardSrv"]);

    t.delete(PROJECT, "shop").await?;
    t.wait_told(PROJECT, "shop", "ProjectBeingConfiguredInAtlas", "AtlasDeployment").await?;
    t.remove(DEPLOYMENT, "main").await?;
    t.wait_gone(PROJECT, "shop").await?;
    assert_eq!(t.take_writes(), ["POST clusters", "DELETE clusters/main", &format!("DELETE groups/{}", t.project)]);
    assert_eq!(t.atlas().leftovers().await, [""; 0]);
    Ok(())
}
