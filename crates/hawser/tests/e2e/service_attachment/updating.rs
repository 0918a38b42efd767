use simulated_google::ProjectForm;

use super::scene::*;

fn selective(accepted: &[(&str, u32)], rejected: &str) -> Value {
    spec(json!({
        "connectionPreference": "ACCEPT_MANUAL", "consumerAcceptLists": accepting(accepted),
        "consumerRejectLists": [{"external": rejected}],
    }))
}

#[tokio::test]
async fn each_edit_is_one_patch_of_what_changed_with_empty_values_spelt_out() -> Result<()> {
    let t = watchful().await?;
    t.google().configure(|options| options.omit_zero_values = true);
    let mut changes = selective(&[("ant", 1)], "ant");
    changes["spec"]["description"] = json!("old");
    let id = t.establish("a", changes).await?["status"]["id"].clone();

    t.change("a", json!({"consumerAcceptLists": accepting(&[("ant", 0), ("bee", 2)])})).await?;
    t.change("a", json!({"description": ""})).await?;
    let ready = t.change("a", json!({"consumerAcceptLists": [], "consumerRejectLists": []})).await?;
    t.wait_calls(Call::Get, 3).await?;

    let grown =
        json!([{"projectIdOrNum": "ant", "connectionLimit": 0}, {"projectIdOrNum": "bee", "connectionLimit": 2}]);
    let emptied = json!({"consumerAcceptLists": [], "consumerRejectLists": []});
    assert_eq!(t.patches(), [json!({"consumerAcceptLists": grown}), json!({"description": ""}), emptied]);
    assert_eq!(t.live("a")?.settings.consumer_accept_lists, []);
    assert_eq!(ready["status"]["id"], id);
    Ok(())
}

#[tokio::test]
async fn an_edit_leaves_alone_what_the_spec_omits() -> Result<()> {
    let t = calm().await?;
    t.seed("a", |settings| {
        settings.connection_preference = simulated_google::ConnectionPreference::AcceptManual;
        settings.consumer_accept_lists = vec![AcceptedConsumer::project("ant", 3)];
        settings.consumer_reject_lists = vec!["bee".into()];
        settings.enable_proxy_protocol = Some(true);
        settings.reconcile_connections = true;
    })?;
    let before = t.live("a")?.settings;
    t.establish("a", spec(json!({"connectionPreference": "ACCEPT_MANUAL"}))).await?;

    t.change("a", json!({"description": "new"})).await?;
    assert_eq!(t.patches(), [json!({"description": "new", "enableProxyProtocol": true})]);
    assert_eq!(t.live("a")?.settings, Settings { description: Some("new".into()), ..before });
    Ok(())
}

#[tokio::test]
async fn opening_an_attachment_to_everyone_empties_its_lists() -> Result<()> {
    let t = calm().await?;
    t.establish("a", selective(&[("ant", 1)], "bee")).await?;
    let open =
        json!({"connectionPreference": "ACCEPT_AUTOMATIC", "consumerAcceptLists": null, "consumerRejectLists": null});

    t.google().configure(|options| options.switch_and_empty_at_once = false);
    t.patch(KIND, "a", spec(open)).await?;
    t.wait_told("a", "UpdateFailed", "Incorrect combination of connection preference").await?;

    t.google().configure(|options| options.switch_and_empty_at_once = true);
    t.wait_ready(KIND, "a").await?;
    assert_eq!(t.live("a")?.settings.connection_preference, simulated_google::ConnectionPreference::AcceptAutomatic);
    let sent = json!({"consumerAcceptLists": [], "consumerRejectLists": []});
    assert_eq!(t.patches().last(), Some(&sent));
    Ok(())
}

#[tokio::test]
async fn projects_that_google_stores_as_numbers_are_not_patched_over_and_over() -> Result<()> {
    let t = watchful().await?;
    for (id, number) in [(t.project(), 100), ("ant", 101), ("bee", 102), ("cat", 103)] {
        t.google().add_project(id, number);
    }
    t.google().configure(|it| (it.consumer_projects, it.linked_projects) = (ProjectForm::Number, ProjectForm::Number));
    t.establish("a", selective(&[("ant", 1)], "bee")).await?;
    t.hawser.restart()?;
    t.wait_calls(Call::Get, 3).await?;
    assert_eq!(t.writes(), []);

    t.tamper("a", |live| live.settings.consumer_accept_lists = vec![AcceptedConsumer::project("cat", 1)])?;
    eventually("the list is repaired", async || Ok(!t.writes().is_empty())).await?;
    t.wait_calls(Call::Get, 4).await?;
    assert_eq!(t.live("a")?.settings.consumer_accept_lists, [AcceptedConsumer::project("ant", 1)]);
    assert_eq!(t.writes(), [(Call::Patch, 200)]);
    Ok(())
}

#[tokio::test]
async fn a_move_to_a_subnet_of_the_same_name_in_another_project_is_made() -> Result<()> {
    let t = calm().await?;
    t.establish("a", json!({})).await?;
    let shared = t.google().add_subnetwork("host-project", REGION, "a-nat");
    let path = "projects/host-project/regions/us-central1/subnetworks/a-nat";
    t.change("a", json!({"natSubnets": [{"external": path}]})).await?;
    assert_eq!(t.writes(), [(Call::Patch, 200)]);
    assert_eq!(t.live("a")?.settings.nat_subnets, [shared]);
    Ok(())
}

#[tokio::test]
async fn an_immutable_field_is_named_and_nothing_is_written_until_it_is_restored() -> Result<()> {
    let t = calm().await?;
    t.google().add_project("other-project", 555);
    let ready = t.establish("a", json!({})).await?;
    let edits = [
        ("projectRef", json!({"external": "other-project"})),
        ("projectRef", json!({"external": "555"})),
        ("location", json!("europe-west1")),
        ("resourceID", json!("b")),
    ];
    for (field, value) in edits {
        t.patch(KIND, "a", spec(json!({field: value, "description": "unsent"}))).await?;
        let refused = t.wait_told("a", "UpdateFailed", &format!("immutable field(s): [{field}]")).await?;
        assert_eq!(refused["status"]["selfLink"], ready["status"]["selfLink"]);
        assert_eq!(refused["status"]["observedGeneration"], refused["metadata"]["generation"]);
        t.change("a", json!({field: ready["spec"][field], "description": null})).await?;
    }
    assert_eq!(t.writes(), []);
    Ok(())
}

#[tokio::test]
async fn an_edit_moves_the_target_and_the_proxy_protocol_in_place_and_drift_does_not() -> Result<()> {
    let t = calm().await?;
    let id = t.establish("a", json!({})).await?["status"]["id"].clone();
    let (edited, drifted) = (t.network_for("b").target_service, t.network_for("c").target_service);
    t.google().connect_endpoint(t.project(), REGION, "a", "ant")?;
    let moved = t.change("a", json!({"targetServiceRef": {"external": "b-ilb"}, "enableProxyProtocol": true})).await?;
    assert_eq!(t.patches(), [json!({"targetService": edited, "enableProxyProtocol": true})]);
    assert_eq!(moved["status"]["id"], id);

    t.tamper("a", |live| live.settings.target_service.clone_from(&drifted))?;
    let ready = t.change("a", json!({"description": "new"})).await?;
    assert!(condition(&ready, "Ready").message.contains("c-ilb, which is left alone"), "{ready}");
    t.wait_event(KIND, "a", "DifferenceLeftAlone").await?;
    let live = t.live("a")?.settings;
    assert_eq!((live.target_service, live.description.as_deref()), (drifted, Some("new")));
    Ok(())
}
