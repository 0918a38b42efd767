use super::references::{install_referent_kinds, refer};
use super::scene::*;

/// Another object for the attachment `a`.
fn rival(t: &Scene, project: Value) -> Result<Value> {
    let mut rival = manifest("a", spec(json!({"resourceID": "a", "projectRef": project})));
    rival["metadata"]["name"] = json!("rival");
    Ok(serde_json::from_str(&t.localized(rival))?)
}

#[tokio::test]
async fn an_object_in_another_namespace_that_names_a_project_object_inherits_with_no_write() -> Result<()> {
    let t = Scene::of(setup().all_namespaces()).await?;
    install_referent_kinds(&t).await?;
    let id = t.establish("a", json!({})).await?["status"]["id"].clone();
    let elsewhere = t.in_namespace("$NS-moved").await?;
    refer(&elsewhere, "Project", "home", spec(json!({"resourceID": t.project()}))).await?;
    elsewhere.apply_object(rival(&t, json!({"name": "home"}))?).await?;
    let second = elsewhere.wait_reason(KIND, "rival", "Ready", "Conflict").await?;
    assert_eq!((&second["status"]["selfLink"], &second["metadata"]["finalizers"]), (&Value::Null, &Value::Null));

    t.remove("a").await?;
    t.wait_event(KIND, "a", "HandedOver").await?;
    assert_eq!(elsewhere.wait_ready(KIND, "rival").await?["status"]["id"], id);
    assert_eq!(t.writes(), []);

    elsewhere.delete(KIND, "rival").await?;
    elsewhere.wait_gone(KIND, "rival").await?;
    t.assert_cloud_is_empty().await;
    Ok(())
}

#[tokio::test]
async fn an_object_that_gives_the_projects_number_inherits_too() -> Result<()> {
    let t = Scene::of(setup().private()).await?;
    t.google().add_project(t.project(), 4242);
    t.establish("a", json!({})).await?;
    t.apply_object(rival(&t, json!({"external": "4242"}))?).await?;
    t.wait_told("rival", "Conflict", "belongs to ComputeServiceAttachment $NS/a").await?;
    t.remove("a").await?;
    t.wait_ready(KIND, "rival").await?;
    assert_eq!(t.writes(), []);
    Ok(())
}

#[tokio::test]
async fn a_plan_says_that_it_adopts_and_what_it_leaves_alone() -> Result<()> {
    let t = Scene::of(setup().stopped()).await?;
    let spare = t.google().add_subnetwork(t.project(), REGION, "spare");
    t.seed("a", |settings| settings.nat_subnets.push(spare))?;
    let mut adopter = manifest("a", json!({}));
    adopter["metadata"]["namespace"] = json!(t.namespace());
    let plan = t.hawser.run(&["plan", "-o", "json", "-"], &t.localized(adopter)).await?;
    for words in ["this object adopts it", "subnetworks/spare, which is left alone"] {
        assert!(plan.stdout.contains(words), "{}{}", plan.stdout, plan.stderr);
    }
    Ok(())
}
