use std::collections::BTreeMap;
use std::future::ready;
use std::io::ErrorKind;
use std::net::{TcpListener, TcpStream};
use std::pin::pin;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use anyhow::Result;
use hawser_sandbox::eventually;
use hawser_sandbox::harness::Test;
use hawser_sandbox::system::Port;

use crate::{config_map, stand_in};

pub async fn environment(t: &Test) -> Result<BTreeMap<String, String>> {
    let text = t.hawser.run(&["env"], "").await?.success()?;
    Ok(text.lines().filter_map(|line| line.split_once('=')).map(|(k, v)| (k.to_owned(), v.to_owned())).collect())
}

#[tokio::test]
async fn hawser_inherits_nothing_and_finds_no_cloud_that_was_not_started() -> Result<()> {
    let t = stand_in("atlas").env("HAWSER_RETRY_INTERVAL", "1s").start().await?;
    let env = environment(&t).await?;
    assert!(std::env::var_os("CARGO_MANIFEST_DIR").is_some() && !env.contains_key("CARGO_MANIFEST_DIR"));
    assert_eq!(std::fs::read_dir(&env["HOME"])?.count(), 0);
    assert_eq!(env["HAWSER_RETRY_INTERVAL"], "1s");
    for cloud in ["AWS_ENDPOINT_URL", "HAWSER_ATLAS_DOMAIN", "HAWSER_GCP_ENDPOINT"] {
        let port: u16 = env[cloud].trim_start_matches("http://127.0.0.1:").parse()?;
        assert_eq!(TcpStream::connect(("127.0.0.1", port)).unwrap_err().kind(), ErrorKind::ConnectionRefused);
    }
    Ok(())
}

#[tokio::test]
async fn cluster_scoped_kinds_are_confined_by_label() -> Result<()> {
    for (controllers, labelled) in [("atlas", false), ("object", true), ("", true)] {
        let t = stand_in(controllers).start().await?;
        t.apply(&config_map("a")).await?;
        let env = environment(&t).await?;
        assert_eq!(env["HAWSER_WATCH_NAMESPACE"], t.namespace());
        assert_eq!(env.get("HAWSER_WATCH_LABEL_SELECTOR"), labelled.then_some(&format!("test={}", t.namespace())));
        assert_eq!(t.get("ConfigMap", "a").await?["metadata"]["labels"]["test"] == t.namespace(), labelled);
    }
    Ok(())
}

#[tokio::test]
async fn a_wait_ends_with_the_log_when_hawser_dies() -> Result<()> {
    let t = stand_in("atlas").flags(&["--crash"]).start().await?;
    let error = t.wait_exists("ConfigMap", "never").await.unwrap_err().to_string();
    assert!(error.contains("exit status: 3") && error.contains("started with: run --crash"), "{error}");
    Ok(())
}

#[tokio::test]
async fn the_log_goes_on_across_restarts() -> Result<()> {
    let t = stand_in("atlas").start().await?;
    let started = async |times| eventually("it logs", async || Ok(t.hawser.log().lines().count() == times)).await;
    started(1).await?;
    t.hawser.restart()?;
    started(2).await?;
    assert_eq!(t.hawser.stop().await?.to_string(), "signal: 15 (SIGTERM)");
    t.hawser.check()
}

/// Serves the stand-in's metrics: two ready projects, one pass that is running, and `passes()` that have ended.
async fn serve_metrics(t: &Test, passes: impl Fn() -> usize + Clone + Send + Sync + 'static) -> Result<()> {
    let listener = tokio::net::TcpListener::bind(&environment(t).await?["HAWSER_METRICS_BIND_ADDRESS"]).await?;
    let metrics = move || {
        ready(format!(
            r#"controller_runtime_reconcile_total{{controller="projects",result="success"}} {}
controller_runtime_active_workers{{controller="projects"}} 1.0
hawser_objects{{controller="projects",state="ready"}} 2"#,
            passes()
        ))
    };
    tokio::spawn(axum::serve(listener, axum::Router::new().fallback(metrics)).into_future());
    Ok(())
}

#[tokio::test]
async fn it_is_not_quiet_until_each_ready_object_can_have_had_a_whole_pass() -> Result<()> {
    let (t, passes) = (stand_in("atlas").resync("100ms").start().await?, Arc::new(AtomicUsize::new(7)));
    let shown = passes.clone();
    serve_metrics(&t, move || shown.load(Ordering::Relaxed)).await?;
    let run = |count| _ = passes.fetch_add(count, Ordering::Relaxed);
    let mut quiet = pin!(t.stays_quiet_despite(async || {
        run(2);
        Ok(())
    }));
    // One of the two had begun before.
    assert!(tokio::time::timeout(Duration::from_secs(3), &mut quiet).await.is_err());
    run(3);
    quiet.await
}

#[tokio::test]
async fn only_the_writes_of_this_hawser_break_the_quiet() -> Result<()> {
    let (t, start) = (stand_in("atlas").resync("100ms").start().await?, Instant::now());
    serve_metrics(&t, move || start.elapsed().as_millis() as usize).await?;
    let as_hawser = t.acting_as(&t.plane.superuser(&t.hawser.user())?).await?;
    let audit = t.audit()?;
    t.apply(&config_map("by-admin")).await?;
    as_hawser.kubectl(&["create", "configmap", "dry", "--dry-run=server"], "").await?.success()?;
    as_hawser.kubectl(&["auth", "can-i", "get", "secrets"], "").await?.success()?;
    t.stays_quiet().await?;
    assert!(audit.writes()?.is_empty() && audit.requests()?.iter().any(|request| request.verb == "create"));

    let keep_writing = async {
        while as_hawser.apply(&config_map("noise")).await.is_ok() {
            tokio::time::sleep(Duration::from_millis(20)).await;
        }
    };
    let error = tokio::select! {
        quiet = t.stays_quiet() => quiet.unwrap_err().to_string(),
        () = keep_writing => anyhow::bail!("a write failed"),
    };
    assert!(error.contains("patch /api/v1/namespaces/") && error.contains("/configmaps/noise"), "{error}");
    Ok(())
}

#[test]
fn a_reserved_port_goes_only_to_a_server_that_names_it() -> Result<()> {
    let reserved: Vec<Port> = (0..200).map(|_| Port::reserve()).collect::<Result<_>>()?;
    for _ in 0..2000 {
        let free = TcpListener::bind("127.0.0.1:0")?.local_addr()?;
        assert!(reserved.iter().all(|port| port.address() != free));
    }
    let _server = TcpListener::bind(reserved[0].address())?;
    TcpStream::connect(reserved[0].address())?;
    Ok(())
}
