//! Disturbances that concern several kinds at once.

use std::sync::Arc;

use anyhow::{Context, ensure};
use futures::future::try_join_all;
use hawser_sandbox::faults::Fault;
use tokio::sync::Barrier;

use super::play::Play;
use super::recording::Recording;
use super::rig::Rig;
use super::scenario::Scenario;
use super::selection::Selection;
use crate::support::*;

/// Plays the steps from `first`, whose edits have been made.
async fn finish(play: &mut Play<'_>, clean: &Recording, first: usize) -> Result<()> {
    for (index, step) in play.scenario.steps.iter().enumerate().skip(first) {
        if index > first {
            play.edit(step).await?;
        }
        play.settle(step, Some(&clean.outcomes[index])).await.context(play.scenario.name.clone())?;
    }
    Ok(())
}

/// Each kind has just made something, and learns of it when there is no API server to tell.
#[tokio::test]
async fn the_api_server_restarts_in_the_middle_of_every_kinds_creation() -> Result<()> {
    let scenarios = Scenario::main();
    let plane = Arc::new(ControlPlane::start(&Crds::Of(HAWSER.into())).await?);
    let barrier = Barrier::new(scenarios.len());
    let outage = async |rig: &Rig| {
        if barrier.wait().await.is_leader() {
            plane.stop_api_server();
        }
        barrier.wait().await;
        rig.proxy.resume();
        eventually("hawser misses the API server", async || Ok(rig.proxy.unanswered_requests() > 0)).await?;
        if barrier.wait().await.is_leader() {
            plane.restart_api_server().await?;
        }
        barrier.wait().await;
        anyhow::Ok(())
    };
    let play = async |rig: &Rig, scenario: &Scenario, clean: &Recording| {
        let (mut play, disturbed) = (Play::new(rig, scenario), scenario.last_creating_step());
        for (step, expected) in scenario.steps.iter().zip(&clean.outcomes).take(disturbed) {
            play.edit(step).await?;
            play.arrive(step, Some(expected)).await?;
        }
        let writes = clean.writes.iter().filter(|write| write.step == disturbed && !write.is_event);
        writes.min_by_key(|write| !write.creates).context("no write")?.arm(rig, Fault::HoldReply);
        play.edit(&scenario.steps[disturbed]).await?;
        ensure!(play.reach_fault(&scenario.steps[disturbed], &clean.outcomes[disturbed]).await?, "no reply was held");
        outage(rig).await?;
        finish(&mut play, clean, disturbed).await
    };
    let runs = scenarios.map(async |scenario| {
        let clean = Recording::of(scenario).await?;
        let rig = Rig::start(Rig::setup(&[scenario], false).on(&plane), &[scenario]).await?;
        rig.conclude(play(&rig, scenario, &clean).await)
    });
    try_join_all(runs).await.map(drop)
}

#[tokio::test]
async fn the_other_kinds_carry_on_while_a_cloud_hangs() -> Result<()> {
    let scenarios = Scenario::main();
    let with_clouds = scenarios.into_iter().filter(|scenario| scenario.cloud.is_some()).collect();
    for stalled in Selection::from_env()?.choose(with_clouds, 1, |scenario| format!("Hang of {}", scenario.name)) {
        let rig = Rig::start(Rig::setup(&scenarios, false), &scenarios).await?;
        rig.conclude(hang(&rig, stalled).await).with_context(|| format!("Hang of {}", stalled.name))?;
    }
    Ok(())
}

async fn hang(rig: &Rig, stalled: &'static Scenario) -> Result<()> {
    let mut stalled_play = Play::new(rig, stalled);
    rig.proxy.hang(stalled.cloud.context("no cloud")?.server());
    stalled_play.edit(&stalled.steps[0]).await?;
    eventually("a request hangs", async || Ok(rig.proxy.held_requests() > 0)).await?;

    for scenario in Scenario::main().into_iter().filter(|scenario| scenario.name != stalled.name) {
        let mut play = Play::new(rig, scenario);
        play.beside = Some(stalled);
        play.edit(&scenario.steps[0]).await?;
        finish(&mut play, &*Recording::of(scenario).await?, 0).await?;
    }
    rig.proxy.resume();
    finish(&mut stalled_play, &*Recording::of(stalled).await?, 0).await
}
