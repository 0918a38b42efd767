//! An AtlasTeam between the projects that name it.

use super::scene::*;

const TEAM: &str = "AtlasTeam";

#[tokio::test]
async fn two_projects_share_one_team_which_stays_until_neither_names_it() -> Result<()> {
    let t = Scene::start().await?;
    t.atlas().seed_org_user("admin@example.com");
    let idle = t.establish(TEAM, "dbas", json!({"name": "dbas", "usernames": ["admin@example.com"]})).await?;
    assert_eq!(condition(&idle, "TeamUnmanaged").status, "True");
    assert_eq!(t.take_writes(), [""; 0]);

    let teams = json!({"teams": [{"teamRef": {"name": "dbas"}, "roles": ["GROUP_READ_ONLY"]}]});
    t.declare(PROJECT, "billing", with(json!({"name": "billing"}), teams.clone())).await?;
    t.change(PROJECT, "shop", teams).await?;
    let team = t.wait_for(TEAM, "dbas", |team| team["status"]["projects"][1].is_object()).await?;
    assert_eq!(condition(&team, "TeamUnmanaged").status, "");
    let is_create = |write: &&String| write.starts_with("POST orgs/");
    assert_eq!(t.take_writes().iter().filter(is_create).count(), 1);

    t.delete(TEAM, "dbas").await?;
    t.wait_told(TEAM, "dbas", "TeamInUse", "/billing").await?;
    t.change(PROJECT, "shop", json!({"teams": []})).await?;
    assert_eq!(t.take_writes(), [format!("DELETE teams/{}", team["status"]["id"].as_str().unwrap_or_default())]);
    t.remove(PROJECT, "billing").await?;
    t.wait_gone(TEAM, "dbas").await?;
    assert_eq!(t.atlas().team_members("dbas"), Some(vec!["admin@example.com".to_owned()]));
    Ok(())
}
