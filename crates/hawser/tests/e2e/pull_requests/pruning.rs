//! `--base`, and edits that take no step.

use super::*;

#[tokio::test]
async fn a_prune_deletes_only_what_is_gone_and_a_rename_hands_over() -> Result<()> {
    let t = start().await?;
    let old = with_project(DEPLOYMENT);

    let removed = gate(&t, &old, PROJECT).await?;
    let main = removed.object("main");
    assert_eq!((removed.code, &main["pruned"]), (Some(1), &json!(true)), "{:#}", removed.json);
    assert!(main["approval"]["required"] == true && main["approval"]["digest"].is_null(), "{main:#}");
    assert_eq!(main["approval"]["command"], format!("hawser approve -n {} atlasdeployment/main", t.namespace()));

    let renamed = gate(&t, &old, &old.replace("name: main", "name: main-db")).await?;
    assert_eq!(renamed.code, Some(0), "{:#}", renamed.json);
    assert!(renamed.object("main")["notes"].to_string().contains("HandedOver"), "{:#}", renamed.json);

    for (old, new) in [(without_lines(DEPLOYMENT, "namespace:"), DEPLOYMENT), (String::new(), DEPLOYMENT)] {
        let same = gate(&t, &old, new).await?;
        assert_eq!((same.code, &same.json["summary"]["pruned"]), (Some(0), &json!(0)), "{:#}", same.json);
    }
    assert_eq!(gate(&t, &old, "").await?.json["summary"]["pruned"], 2);

    let namespace = "{apiVersion: v1, kind: Namespace, metadata: {name: $NS}}";
    let emptied = gate(&t, namespace, DEPLOYMENT).await?;
    let main = emptied.object("main");
    assert!(main["through"]["kind"] == "Namespace" && main["pruned"] == true, "{main:#}");
    assert!(emptied.json["summary"]["destructive"].as_u64() > Some(0), "{:#}", emptied.json);
    assert_eq!(emptied.notes(t.namespace()), ["NamespacePruned"]);

    let crd = "{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, \
               metadata: {name: atlasdeployments.atlas.mongodb.com}}";
    let released = gate(&t, crd, "").await?;
    assert_eq!((released.code, released.notes("atlasdeployments.atlas.mongodb.com")), (Some(0), vec!["CrdPruned"]));

    let moved = old.replace("$NS", "$NS-new");
    let handed_over = gate(&t, &old, &moved).await?;
    handed_over.assert_exits_with(0);
    assert!(handed_over.json.to_string().contains("Atlas cluster orders is kept"), "{:#}", handed_over.json);

    let misplaced = PROJECT.replace("$NS", "$NS-new");
    for new in ["", misplaced.as_str()] {
        assert!(gate(&t, &misplaced, new).await?.notes("shop").contains(&"NotInCluster"));
    }

    let flux = json!({"kustomize.toolkit.fluxcd.io/name": "shop", "kustomize.toolkit.fluxcd.io/prune": "disabled"});
    t.patch("AtlasDeployment", "main", json!({"metadata": {"labels": flux}})).await?;
    let spared = gate(&t, &old, PROJECT).await?;
    assert_eq!((spared.code, &spared.object("main")["notes"][0]["reason"]), (Some(0), &json!("NotPruned")));

    let twice = t.hawser.run(&["plan", "--base", "-", "-"], "").await?;
    assert!(twice.status.code() == Some(2) && twice.stderr.contains("standard input"), "{}", twice.stderr);
    Ok(())
}

#[tokio::test]
async fn a_dropped_policy_and_an_accepted_field_are_shown_and_fail_nothing() -> Result<()> {
    let t = start().await?;
    let new = without_lines(&without_lines(DEPLOYMENT, "atlas-resource-policy"), "annotations:");
    let dropped = plan(&t, &t.hawser, DEPLOYMENT, &new, &[]).await?;
    let policies = dropped.object("main")["policyChanges"].to_string();
    assert!(dropped.code == Some(0) && policies.contains("will then keep"), "{:#}", dropped.json);

    let unserved = PROJECT.replace("spec: {name: shop}", "spec: {name: shop, integrations: [{type: FLOWDOCK}]}");
    assert_eq!(plan(&t, &t.hawser, PROJECT, &unserved, &[]).await?.code, Some(1));
    let accepting = unserved.replace("$NS", "$NS, annotations: {hawser.dev/accept-unserved: 'spec.integrations[0]'}");
    let accepted = plan(&t, &t.hawser, PROJECT, &accepting, &[]).await?;
    let fields = &accepted.object("shop")["unhandledFields"];
    assert_eq!((accepted.code, fields), (Some(0), &json!(["spec.integrations[0]"])), "{:#}", accepted.json);
    Ok(())
}
