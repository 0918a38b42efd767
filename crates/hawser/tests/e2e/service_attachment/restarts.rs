use std::collections::BTreeSet;

use super::scene::*;

#[tokio::test]
async fn a_restart_during_each_operation_repeats_no_write() -> Result<()> {
    let t = calm().await?;
    let interrupt = async |reason: &str| {
        t.wait_told("a", reason, "in progress").await?;
        t.hawser.restart()?;
        t.wait_calls(Call::GetOperation, 2).await?;
        t.google().release_operations();
        anyhow::Ok(())
    };
    t.google().hold_operations();
    t.declare("a", json!({})).await?;
    interrupt("Updating").await?;
    t.wait_ready(KIND, "a").await?;

    t.google().hold_operations();
    t.patch(KIND, "a", spec(json!({"description": "new"}))).await?;
    interrupt("Updating").await?;
    t.wait_ready(KIND, "a").await?;

    t.google().hold_operations();
    t.delete(KIND, "a").await?;
    interrupt("Deleting").await?;
    t.wait_gone(KIND, "a").await?;
    assert_eq!(t.writes(), [(Call::Insert, 200), (Call::Patch, 200), (Call::Delete, 200)]);
    t.assert_cloud_is_empty().await;
    Ok(())
}

#[tokio::test]
async fn a_write_whose_reply_is_lost_is_sent_again_under_the_same_id_even_after_a_restart() -> Result<()> {
    let t = calm().await?;
    t.google().configure(|options| options.visible_while_creating = true);
    for (call, reason) in [(Call::Insert, "Updating"), (Call::Patch, "Updating"), (Call::Delete, "Deleting")] {
        t.google().hold_operations();
        t.google().inject(Matching::call(call).always(), Fault::LostReply);
        match call {
            Call::Insert => drop(t.declare("a", json!({})).await?),
            Call::Patch => drop(t.patch(KIND, "a", spec(json!({"description": "new"}))).await?),
            _ => t.delete(KIND, "a").await?,
        }
        t.wait_operation().await?;
        t.hawser.kill();
        t.google().clear_faults();
        t.google().inject(Matching::call(call), Fault::http(429, "rateLimitExceeded", "Slow down."));
        t.hawser.start()?;
        t.wait_told("a", reason, "in progress").await?;

        let sent = t.requests(call);
        assert!(sent.len() >= 3);
        assert_eq!(sent.iter().map(|write| write.request_id()).collect::<BTreeSet<_>>().len(), 1);
        assert_eq!(t.google().running_operations().len(), 1);
        t.google().release_operations();
        match call {
            Call::Delete => t.wait_gone(KIND, "a").await?,
            _ => drop(t.wait_ready(KIND, "a").await?),
        }
    }
    t.assert_cloud_is_empty().await;
    Ok(())
}

/// Leaves hawser dead, with an insert running that it has had no answer to and that no read shows.
async fn crash_during_an_unanswered_insert() -> Result<Scene> {
    let t = calm().await?;
    t.google().hold_operations();
    t.google().inject(Matching::call(Call::Insert).always(), Fault::LostReply);
    t.declare("a", json!({})).await?;
    t.wait_operation().await?;
    t.hawser.kill();
    t.google().clear_faults();
    Ok(t)
}

#[tokio::test]
async fn deleting_an_object_whose_insert_was_never_answered_leaks_nothing() -> Result<()> {
    let t = crash_during_an_unanswered_insert().await?;
    t.delete(KIND, "a").await?;
    t.hawser.start()?;
    t.wait_calls(Call::Delete, 1).await?;
    t.google().release_operations();
    t.wait_gone(KIND, "a").await?;
    t.assert_cloud_is_empty().await;
    Ok(())
}

#[tokio::test]
async fn renaming_an_object_whose_insert_was_never_answered_makes_no_second_attachment() -> Result<()> {
    let t = crash_during_an_unanswered_insert().await?;
    t.network_for("b");
    t.patch(KIND, "a", spec(json!({"resourceID": "b"}))).await?;
    t.hawser.start()?;
    t.wait_told("a", "UpdateFailed", "immutable field(s): [resourceID]").await?;
    t.google().release_operations();

    t.change("a", json!({"resourceID": null})).await?;
    assert!(t.google().writes().iter().all(|write| write.attachment.as_deref() == Some("a")));
    t.remove("a").await?;
    t.assert_cloud_is_empty().await;
    Ok(())
}

#[tokio::test]
async fn a_memo_that_is_damaged_in_mid_operation_still_ends_in_one_attachment() -> Result<()> {
    let t = calm().await?;
    t.google().hold_operations();
    t.declare("a", json!({})).await?;
    t.wait_told("a", "Updating", "in progress").await?;
    t.patch(KIND, "a", json!({"metadata": {"annotations": {MEMO: "{oops"}}})).await?;
    eventually("the name is found taken", async || Ok(t.writes().contains(&(Call::Insert, 409)))).await?;
    t.google().release_operations();
    assert_eq!(memo(&t.wait_ready(KIND, "a").await?)["write"], Value::Null);
    assert_eq!(t.writes().iter().filter(|(_, status)| *status == 200).count(), 1);
    Ok(())
}
