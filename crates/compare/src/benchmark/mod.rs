//! Benchmarks: hawser and a peer in turn, each on a fresh control plane. `docs/evidence.md` has the medians.
//!
//! A run writes `benchmarks.md`, `benchmarks.svg` and every figure to `target/compare`. `--only`, `--entrants` and
//! `--runs` repeat a part and keep the other results.
//!
//! # Method
//!
//! Except when idle, both operators run on the peer's CRDs as service accounts with the same rights, and a run counts
//! only if its results pass a check. The entrants' order moves on by one in each round.
//! Targets are held against the better of the peer's figures.
//!
//! - Memory. Resident memory, mapped code included. Each binary is first dropped from the page cache: one that had just
//!   been written showed about 6 MiB more.
//! - Idle memory. 10 s after the start, with the operator's own CRDs and no objects.
//! - Objects to Ready. The Objects, each with one small ConfigMap, are stored before the operator starts. Wall time
//!   runs from the first change to any of them until the last is Ready. CPU and peak memory count from the process's
//!   start. At 10,000, hawser's peak also covers a restart and a resync.
//!   Such Objects are very alike, which is the best case for hawser's compression of what it holds.
//! - CEL and jq. Each Object or export has a program of its own, and the child processes' time counts.
//! - Deployments. Each has about 4 KB, with random variables and two references, of which ten Objects share one. Each of
//!   the ten configs has a kubeconfig for the same API server. CPU and memory count until the operator is quiet.
//! - Restart and resync. From the start until every target has been read twice, with no pause between the rounds.
//! - Failover. The leader gets SIGTERM. The time runs from the standby's taking the Lease until the target shows an edit
//!   made then to the Object that is listed last.
//! - `plan` and `status`. Over the live Objects, until the JSON report is printed.
//! - Floor. A bare client sends the five writes that a new Object needs (finalizer, usage, target, event, status), 16
//!   Objects at a time, with no read and no watch.
//! - Extra memory. With two Objects, whose targets are a ConfigMap and a Secret. hawser watches both kinds, and the
//!   peer neither. The larger of two readings: after the resources arrived under the running operator, and after a
//!   restart. Each Secret and ConfigMap holds 1 KiB, and each CRD 20 fields.
//! - Requests. From the API server's audit log, without watches, until the operator is quiet. Updates are edits to 200
//!   Objects.
//! - Latency. 300 edits to different objects, one at a time, from sending the edit until a watch shows the right value
//!   in the target. In the resync, hawser checks its Objects without a pause. ACK is spared the reconciling of the
//!   sources.
//! - Writes. From the audit log, until every target has been read again and, for the peer, until it is quiet.
//! - Cloud calls. From the simulators' logs, for each round of checks, without Digest challenges. hawser's checks are
//!   spread over a shortened period, which costs it more than a round at once. With a zone each, the zones are asked
//!   for by name, have no associated VPCs, and hawser has its own IAM policy.
//!
//! The tuned peers have these settings:
//!
//! - provider-kubernetes: `--max-reconcile-rate=1000`. For drift repair alone it is restarted with `--enable-watches`,
//!   which slows the rest. In both settings the Objects have `watch: true` and the config is `InjectedIdentity`.
//! - ACK: 50 workers, which do not serve FieldExports, and `--reconcile-resources=Topic --enable-carm=false
//!   --log-level=error`.
//! - The Atlas operator: 50 workers. These do not change the number of calls, so the tuned one runs only idle.
//! - aws-vpce-operator has no such setting.
//!
//! On two cores provider-kubernetes is faster and smaller at its defaults, since a raised rate makes it send far more
//! requests. At its defaults it finds drift only every 10 minutes. ACK never follows a source, so it is compared on
//! edits to the export. The Atlas operator also reads features that the measured hawser lacks.
//!
//! # The ranges behind the published medians
//!
//! The table was filled in parts, all with the `dist` build of commit `e9aca57`. Idle memory, extra memory and cloud
//! calls were measured beside other work. Figures that the manual leaves out have their median here too.
//!
//! - Idle memory, all controllers on, MiB: hawser 20.9 to 21.0; peer 185 to 187; tuned 200 to 203.
//! - Of which provider-kubernetes, MiB: peer 47.2 (46.6 to 48.0); tuned 58.6 (58.4 to 58.7).
//! - Of which ack, MiB: peer 48.8 (48.7 to 49.2); tuned 48.0 (48.0 to 48.2).
//! - Of which aws-vpce-operator, MiB: peer 40.1 (39.7 to 40.6); tuned 40.6 (39.8 to 40.7).
//! - Of which atlas-operator, MiB: peer 50.7 (49.2 to 50.7); tuned 53.9 (53.4 to 55.2).
//! - Peak memory, 1,000 Objects, MiB: hawser 27.0 to 27.5; peer 112 to 117; tuned 339 to 372.
//! - Of which its own code, mapped from disk, MiB: hawser 19.2 (19.1 to 19.3); peer 37.2 (36.9 to 37.4); tuned 37.2
//!   (37.2 to 37.7).
//! - Peak memory, 10,000 Objects, MiB: hawser 64.1 to 64.6; peer 393 to 435; tuned 638 to 662.
//! - Extra memory, 20,000 unrelated Secrets and ConfigMaps, MiB: hawser 0.12 to 0.51; peer 0.07 to 0.36; tuned -0.05 to
//!   0.45.
//! - Extra memory, 1,000 unrelated CRDs, MiB: hawser 0.38 to 0.61; peer 23.4 to 32.2; tuned 28 to 28.6.
//! - Operator CPU, 1,000 Objects to Ready, s: hawser 2.49 to 2.69; peer 12.1 to 14.3; tuned 25.8 to 36.1.
//! - Control plane CPU for that, s: hawser 24.4 (20.9 to 24.9); peer 53.7 (44.7 to 54.2); tuned 92.9 (70.9 to 96.8);
//!   floor 17.5 (14.7 to 18.1).
//! - Wall time, 1,000 Objects to Ready, s: hawser 11.8 to 14.2; peer 28.8 to 34.6; tuned 86.1 to 116; floor 7.82 to
//!   9.63.
//! - Operator CPU, 10,000 Objects to Ready, s: hawser 26.4 to 29.8; peer 160 to 184; tuned 175 to 182.
//! - Control plane CPU for that, s: hawser 261 (250 to 285); peer 565 (563 to 611); tuned 660 (652 to 667); floor 205
//!   (194 to 224).
//! - Wall time, 10,000 Objects to Ready, s: hawser 140 to 159; peer 370 to 408; tuned 451 to 482; floor 108 (104 to
//!   119).
//! - API requests to create an Object: hawser 6.15 to 6.16; tuned 37.5 to 44.5.
//! - Drift repair among 1,000 Objects, p99, ms: hawser 21.0 to 32.0; tuned 36.3 to 41.4.
//! - Drift repair in a resync of 10,000, p99, ms: hawser 61.3 to 90.6.
//! - Source to target among 1,000 FieldExports, p99, ms: hawser 17.1 to 22.4.
//! - Edit to target among 1,000 FieldExports, p99, ms: hawser 15.1 to 20.7; peer 24.5 to 39.4; tuned 25.5 to 27.3.
//! - Writes after a restart, 1,000 Objects: tuned 1101 to 1360.
//! - AWS calls in a resync of 200 endpoints: hawser 18.4 to 22.0.
//! - Atlas calls in a resync of 50 clusters: hawser 26.8 to 27.1.
//!
//! # Where the memory and the time of that build go
//!
//! With 1,000 Objects Ready, `/proc/PID/smaps` shows 14.5 MiB of code, 3.7 MiB of constants and relocations, 7.2 MiB of
//! heap and stacks, and 2.1 MiB of C libraries. The kernel maps a binary in runs of 64 KiB, and the 3 MiB of code that
//! runs is scattered over most of them. Those pages are clean, so the kernel can drop them and replicas on a node share
//! them.
//!
//! Both cores are busy throughout, so wall time is half the sum of the operator's and the control plane's CPU. The
//! control plane works 7 s longer than for the floor. The ratio to the floor is unsteady: 1.25 to 1.82 within a round,
//! and 1.30 to 1.41 at 10,000 Objects.
//!
//! The operator's CPU has no one hot spot. In a `callgrind` profile of a build with symbols and `opt-level = "s"`, 24 %
//! of the instructions went to allocation and copying, 17 % to scanning JSON, 11 % to decoding objects, 10 % to the TLS
//! library's entropy at the start, and 5 % to planning.

mod atlas_calls;
mod aws_calls;
mod clutter;
mod commands;
mod contender;
mod deployments;
mod exports;
mod failover;
mod floor;
mod idle;
mod latency;
mod measure;
mod objects;
mod plot;
mod process;
mod results;
mod suite;
mod table;
mod traffic;
mod workload;

use std::process::ExitCode;

use anyhow::{Context, Result};
use clap::ValueEnum;
use contender::Entrant;
use results::Results;
use suite::Suite;

use crate::Lineup;

#[derive(clap::Args)]
pub struct Flags {
    /// How often each entrant runs each suite. With 0, the table and the plot are drawn from earlier results
    #[arg(long, value_name = "N", default_value_t = 3)]
    runs: usize,
    /// The suites to run. Earlier results of the others stay in the table [default: all]
    #[arg(long, value_name = "LIST", value_delimiter = ',')]
    only: Vec<Suite>,
    /// Who runs them. Earlier results of the others stay in the table [default: all]
    #[arg(long, value_name = "LIST", value_delimiter = ',')]
    entrants: Vec<Entrant>,
}

impl Flags {
    /// The turns of one round, counted from 0. Each round moves the order of every suite's entrants on by one.
    fn turns(&self, round: usize) -> Vec<(Suite, Entrant)> {
        let turns_in = |&suite: &Suite| {
            let entrants = or_all(&self.entrants).iter().copied().filter(move |entrant| suite.admits(*entrant));
            let count = entrants.clone().count();
            entrants.cycle().skip(round).take(count).map(move |entrant| (suite, entrant))
        };
        or_all(&self.only).iter().flat_map(turns_in).collect()
    }
}

pub async fn run(lineup: &Lineup, flags: &Flags) -> Result<ExitCode> {
    let mut results = Results::load(&lineup.out)?;
    for (suite, entrant) in (0..flags.runs).flat_map(|round| flags.turns(round)) {
        if let Some(name) = suite.peer() {
            lineup.peer(name).with_context(|| format!("{suite:?}, {entrant}"))?;
        }
    }
    // Targets compare suites too, so a slow spell of the machine is to fall on all of them.
    for round in 0..flags.runs {
        for (suite, entrant) in flags.turns(round) {
            let title = format!("{suite:?}, {entrant}, run {}", round + 1);
            let figures = suite.run(lineup, entrant).await.with_context(|| title.clone())?;
            eprintln!("{title}: {figures:.2?}");
            if round == 0 {
                results.forget(suite, entrant);
            }
            results.add(lineup, suite, entrant, figures)?;
        }
    }
    let table = table::render(&results);
    std::fs::write(lineup.out.join("benchmarks.md"), &table)?;
    plot::draw(&results, &lineup.out.join("benchmarks.svg"))?;
    print!("{table}");
    Ok(ExitCode::SUCCESS)
}

fn or_all<T: ValueEnum>(chosen: &[T]) -> &[T] {
    if chosen.is_empty() { T::value_variants() } else { chosen }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_entrant_of_a_suite_goes_first_in_turn() {
        use Entrant::{Floor, Hawser, PeerDefaults};
        let (only, entrants) = (vec![Suite::Objects, Suite::Clutter], vec![Hawser, PeerDefaults, Floor]);
        let flags = Flags { runs: 3, only, entrants };
        let order = |round| Vec::from_iter(flags.turns(round).into_iter().map(|(_, entrant)| entrant));
        assert_eq!(order(0), [Hawser, PeerDefaults, Floor, Hawser, PeerDefaults]);
        assert_eq!(order(1), [PeerDefaults, Floor, Hawser, PeerDefaults, Hawser]);
        assert_eq!(order(2), [Floor, Hawser, PeerDefaults, Hawser, PeerDefaults]);
    }

    #[tokio::test]
    async fn a_missing_peer_is_named_before_anything_runs() {
        // The first turn needs no peer, and would fail for want of a hawser.
        let lineup = Lineup { hawser: "absent".into(), peers: Vec::new(), out: "absent".into() };
        let flags = Flags { runs: 1, only: vec![Suite::Idle, Suite::AwsCalls], entrants: vec![Entrant::Hawser] };
        let error = run(&lineup, &flags).await.unwrap_err();
        assert_eq!(format!("{error:#}"), "AwsCalls, hawser: no --peer names aws-vpce-operator");
    }
}
