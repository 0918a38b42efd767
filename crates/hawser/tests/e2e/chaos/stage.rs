//! A whole sandbox with a relay before each server, and the checks that go on all the time.

use std::cell::Cell;
use std::io::{Write, stderr};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, anyhow, ensure};
use hawser_sandbox::demo::Demo;
use hawser_sandbox::faults::{Blackhole, Server};
use hawser_sandbox::{Operator, Output, patience};
use simulated_atlas::Atlas;
use simulated_aws::Aws;
use simulated_google::Google;
use tokio::sync::{Mutex, RwLock};
use tokio::time::{Instant, sleep};

use super::journal::Journal;
use super::secrecy::Secrets;
use super::slow_deletes;
use super::usage::Usage;
use crate::support::*;

const CHART_VALUES: &str = include_str!("../../../../../charts/hawser/values.yaml");
const CONFIGS: &str = "
apiVersion: kubernetes.crossplane.io/v1alpha1
kind: ProviderConfig
metadata: {name: default}
spec: {credentials: {source: InjectedIdentity}}
---
apiVersion: kubernetes.m.crossplane.io/v1alpha1
kind: ClusterProviderConfig
metadata: {name: default}
spec: {credentials: {source: InjectedIdentity}}
";
/// A wait may span silent connections, timeouts and back-offs in a row.
const PATIENCE_FACTOR: u32 = 6;
const SAMPLE_PERIOD: Duration = Duration::from_millis(250);
const SCRAPE_PERIOD: Duration = Duration::from_secs(5);
const SAMPLES_PER_NOTE: usize = 240;

pub struct Stage {
    pub demo: Demo,
    pub relays: Vec<(Server, Blackhole)>,
    pub journal: Journal,
    pub secrets: Secrets,
    /// Read while an object may vanish under a create, and written for a kill. hawser cannot undo that create if it dies.
    pub undo_window: RwLock<()>,
    /// Held to start hawser or to part it from Kubernetes, since it exits if it starts without an API server.
    pub api_server_link: Mutex<()>,
    memory_limit_mib: u64,
    peak_mib: Cell<u64>,
    most_descriptors: Cell<usize>,
    seed: u64,
    is_by_hand: bool,
    began: Instant,
    last_start: Cell<Instant>,
}

impl Stage {
    pub async fn start(seed: u64, is_by_hand: bool) -> Result<Self> {
        let demo = Demo::start(HAWSER.as_ref()).await?;
        demo.hawser.kill();
        demo.cluster.apply(CONFIGS).await?;
        slow_deletes::install(&demo.cluster).await?;
        let mut stage = Self {
            secrets: Secrets::of(&demo.clouds)?,
            demo,
            relays: Vec::new(),
            journal: Journal::default(),
            undo_window: RwLock::default(),
            api_server_link: Mutex::default(),
            memory_limit_mib: charts_memory_limit_mib()?,
            peak_mib: Cell::default(),
            most_descriptors: Cell::default(),
            seed,
            is_by_hand,
            began: Instant::now(),
            last_start: Cell::new(Instant::now()),
        };
        stage.put_relays_in_front().await?;
        // The periodic checks keep their long defaults, so they cannot cover for a lost retry or wake-up.
        stage.hawser().set_flags(&["--retry-interval=1s", "--aws-read-lag=2s"]);
        stage.hawser().serve_metrics();
        stage.start_hawser().await?;
        Ok(stage)
    }

    async fn put_relays_in_front(&mut self) -> Result<()> {
        for (server, variable, url) in [
            (Server::Kubernetes, "KUBECONFIG", self.demo.plane.url().to_owned()),
            (Server::Atlas, "HAWSER_ATLAS_DOMAIN", self.atlas().url()),
            (Server::Aws, "AWS_ENDPOINT_URL", self.aws().url().to_owned()),
            (Server::Google, "HAWSER_GCP_ENDPOINT", self.google().url().to_owned()),
        ] {
            let (scheme, address) = url.split_once("://").context("no scheme")?;
            let (hawser, relay) = (self.hawser(), Blackhole::start(address.parse()?).await?);
            let relayed = format!("{scheme}://{}", relay.address());
            if server == Server::Kubernetes {
                let kubeconfig = self.demo.plane.superuser(&hawser.user())?.kubeconfig().replace(&url, &relayed);
                hawser.set_env(variable, hawser.scratch().write("relayed-kubeconfig", kubeconfig)?);
            } else {
                hawser.set_env(variable, relayed);
            }
            self.relays.push((server, relay));
        }
        Ok(())
    }

    pub fn hawser(&self) -> &Operator {
        &self.demo.hawser
    }

    pub fn cluster(&self) -> &Cluster {
        &self.demo.cluster
    }

    pub fn atlas(&self) -> &Atlas {
        self.demo.clouds.atlas.as_ref().unwrap()
    }

    pub fn aws(&self) -> &Aws {
        self.demo.clouds.aws.as_ref().unwrap()
    }

    pub fn google(&self) -> &Google {
        self.demo.clouds.google.as_ref().unwrap()
    }

    /// Kills hawser if it runs. Returns when the new process has reached the API server and started its controllers.
    pub async fn start_hawser(&self) -> Result<()> {
        self.hawser().restart()?;
        self.last_start.set(Instant::now());
        self.wait_until("hawser has started", async || {
            let metrics = self.hawser().metrics().await;
            let has_controllers = metrics.is_ok_and(|it| !it.by_controller("workqueue_depth", "").is_empty());
            Ok(Vec::from_iter((!has_controllers).then(|| "it shows no controller".to_owned())))
        })
        .await
    }

    /// Waits until `flaws` finds none. A kill gives hawser its time anew. `what` completes "timed out waiting until ...".
    pub async fn wait_until(&self, what: &str, flaws: impl AsyncFn() -> Result<Vec<String>>) -> Result<()> {
        let start = Instant::now();
        loop {
            let is_late = start.max(self.last_start.get()).elapsed() > patience() * PATIENCE_FACTOR;
            let flaws = flaws().await?;
            if flaws.is_empty() {
                return Ok(());
            }
            ensure!(!is_late, "timed out waiting until {what}:\n{}", flaws.join("\n"));
            sleep((start.elapsed() / 4).clamp(Duration::from_millis(500), Duration::from_secs(3))).await;
        }
    }

    /// Ends only in failure: a process has died, hawser has too much memory, or a secret has got out.
    pub async fn keep_watch(&self) -> Result<()> {
        tokio::try_join!(self.secrets.watch(self.cluster()), self.keep_measuring(), self.keep_scraping()).map(drop)
    }

    /// The kernel remembers the peak, so nothing is missed between two calls.
    pub fn measure(&self) -> Result<Usage> {
        let usage = Usage::of(self)?;
        self.peak_mib.set(self.peak_mib.get().max(usage.peak_mib));
        self.most_descriptors.set(self.most_descriptors.get().max(usage.descriptors));
        let (peak, limit) = (usage.peak_mib, self.memory_limit_mib);
        ensure!(peak < limit, "hawser took {peak} MiB, and the chart allows {limit}");
        Ok(usage)
    }

    async fn keep_measuring(&self) -> Result<()> {
        for sample in 1usize.. {
            sleep(SAMPLE_PERIOD).await;
            self.demo.plane.check()?;
            let usage = self.measure()?;
            if sample.is_multiple_of(SAMPLES_PER_NOTE) {
                self.journal.note(usage);
                self.tell(&format!("chaos: after {} s, {usage}", self.began.elapsed().as_secs()));
                self.save()?;
            }
        }
        Ok(())
    }

    async fn keep_scraping(&self) -> Result<()> {
        loop {
            sleep(SCRAPE_PERIOD).await;
            // A scrape fails while hawser starts.
            if let Ok(metrics) = self.hawser().metrics().await {
                self.secrets.check("the metrics", metrics.text())?;
            }
            // Nobody reads these, and they would fill this process in a long run.
            self.atlas().clear_requests();
            self.aws().clear_requests();
            self.google().clear_requests();
        }
    }

    /// Checks the log, and prints the summary. A failure says how to repeat the run and where its records are.
    pub fn conclude(&self, result: Result<()>) -> Result<()> {
        let result = result.and_then(|()| self.measure()).and_then(|_| self.check_log());
        self.hawser().kill();
        let (peak, limit, descriptors) = (self.peak_mib.get(), self.memory_limit_mib, self.most_descriptors.get());
        self.journal
            .conclude(format!("At most: {peak} MiB resident, of {limit} allowed, and {descriptors} descriptors"));
        let undone = self.hawser().log().matches("which is now undone").count();
        self.journal.conclude(format!("Steps that undid a create for a vanished object: {undone}"));
        let (seed, seconds) = (self.seed, self.began.elapsed().as_secs());
        let verdict = if result.is_ok() { "passed" } else { "FAILED" };
        self.tell(&format!("chaos: seed {seed} {verdict} after {seconds} s\n{}", self.journal.summary()));
        let (folder, last_actions) = (self.save()?, Output::tail(&self.journal.text()));
        result.map_err(|error| {
            let records = format!("The journal and hawser's log are in {}", folder.display());
            anyhow!(
                "{error:#}\n\nThe last actions:\n{last_actions}\n\nHAWSER_CHAOS_SEED={seed} repeats them. {records}"
            )
        })
    }

    /// hawser logs an error only when it exits or hits a bug.
    fn check_log(&self) -> Result<()> {
        let log = self.hawser().log();
        self.secrets.check("the log", &log)?;
        let is_error = |line: &&str| line.split_whitespace().nth(1) == Some("ERROR") || line.contains("panicked at");
        log.lines().find(is_error).map_or(Ok(()), |line| Err(anyhow!("hawser logged an error: {line}")))
    }

    fn save(&self) -> Result<PathBuf> {
        let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("chaos-{}", self.seed));
        std::fs::create_dir_all(&folder)?;
        std::fs::write(folder.join("journal.log"), self.journal.text())?;
        std::fs::copy(self.hawser().log_path(), folder.join("hawser.log"))?;
        Ok(folder)
    }

    #[expect(clippy::explicit_write, reason = "a long run shows its progress, past the test runner's capture")]
    fn tell(&self, news: &str) {
        match self.is_by_hand {
            true => writeln!(stderr(), "{news}").unwrap(),
            false => println!("{news}"),
        }
    }
}

fn charts_memory_limit_mib() -> Result<u64> {
    let values: Value = serde_saphyr::from_str(CHART_VALUES)?;
    let limit = values["resources"]["limits"]["memory"].as_str().and_then(|limit| limit.strip_suffix("Mi"));
    Ok(limit.context("the chart's memory limit is not in Mi")?.parse()?)
}
