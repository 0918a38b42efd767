use std::fs::read_to_string;
use std::path::PathBuf;
use std::process::Command;

use anyhow::Context;

use super::scene::*;

/// The page faults of hawser's ended children, which is zero until it has had one.
fn children_faults(t: &Test) -> Result<u64> {
    let stat = read_to_string(format!("/proc/{}/stat", t.hawser.process_id()?))?;
    let after_name = stat.rsplit(") ").next().and_then(|fields| fields.split(' ').nth(8));
    Ok(after_name.context("no cminflt field")?.parse()?)
}

/// The folder in /proc of each of hawser's children.
fn children(t: &Test) -> Result<Vec<PathBuf>> {
    let parent = format!("\nPPid:\t{}\n", t.hawser.process_id()?);
    let is_child =
        |folder: &PathBuf| read_to_string(folder.join("status")).is_ok_and(|status| status.contains(&parent));
    Ok(std::fs::read_dir("/proc")?.flatten().map(|entry| entry.path()).filter(is_child).collect())
}

#[tokio::test]
async fn a_program_runs_in_a_child_that_has_no_environment() -> Result<()> {
    let t = start(with_widgets()).await?;
    export("seen", "[env, $ENV]").succeeds(&t).await?;
    assert_eq!(t.config_map("app").await?["seen"], "[{},{}]");

    let environment = |folder: &PathBuf| {
        let is_evaluating = || read_to_string(folder.join("cmdline")).is_ok_and(|line| line.contains("__evaluate"));
        // A process that has ended shows no environment either, so it must be running before and after.
        is_evaluating().then(|| read_to_string(folder.join("environ")).ok()).flatten().filter(|_| is_evaluating())
    };
    export("busy", "def f: f; f").apply(&t).await?;
    eventually("a child is seen at work", async || {
        let seen = children(&t)?.iter().find_map(environment);
        assert!(seen.as_ref().is_none_or(String::is_empty), "{seen:?}");
        Ok(seen.is_some())
    })
    .await
}

#[tokio::test]
async fn runaway_programs_are_stopped_while_other_exports_carry_on() -> Result<()> {
    let t = start(with_widgets()).await?;
    let (too_slow, too_large, brackets) = ("more than 1 s", "64 MiB", "[".repeat(2000) + &"]".repeat(2000));
    let runaways = [
        ("loop", "def f: f; f", "QueryFailed", too_slow),
        ("endless", "last(repeat(1))", "QueryFailed", too_slow),
        ("stack", "def f: [f]; f", "QueryFailed", too_large),
        ("heap", "[range(1e12)]", "QueryFailed", "unable to execute query"),
        ("float-repeat", r#""x" * 1e10"#, "QueryFailed", "unable to execute query"),
        ("repeat", r#""x" * 10000000000"#, "QueryFailed", too_large),
        ("caught", r#"try ("x" * 100000000 | length) catch "caught""#, "QueryFailed", too_large),
        ("result", r#""x" * 2000000"#, "QueryFailed", "larger than the 1 MiB"),
        ("nested", &brackets, "InvalidPath", "nests more than 64 levels"),
        ("long", &"[".repeat(100_000), "InvalidPath", "longer than 4096 bytes"),
    ];
    for (name, program, ..) in runaways {
        export(name, program).apply(&t).await?;
    }
    export("plain", ".spec.port").succeeds(&t).await?;
    export("program", ".spec.port + 1").succeeds(&t).await?;
    for (name, _, reason, words) in runaways {
        let message = failure(&t, name, TERMINAL, reason).await?;
        assert!(message.contains(words), "{name}: {message}");
    }
    eventually("no child is left", async || Ok(children(&t)?.is_empty())).await?;
    assert_eq!(t.get("ConfigMap", "app").await?["data"], json!({"plain": "5432", "program": "5433"}));
    Ok(())
}

#[tokio::test]
async fn programs_share_a_child_and_none_pays_for_what_it_used_before() -> Result<()> {
    let t = start(with_widgets()).await?;
    export("first", ".spec.port + 1").succeeds(&t).await?;
    let [used] = &children(&t)?[..] else { anyhow::bail!("the first program's child was not kept") };
    export("second", ".spec.port + 2").succeeds(&t).await?;
    assert_eq!(children(&t)?, std::slice::from_ref(used));

    // As if earlier programs had left it no memory.
    let id = used.file_name().context("a process has no id")?;
    assert!(Command::new("prlimit").args(["--data=1", "--pid"]).arg(id).status()?.success());
    export("third", r#""x" * 20000000 | utf8bytelength"#).succeeds(&t).await?;
    assert!(!children(&t)?.contains(used));
    assert_eq!(
        t.get("ConfigMap", "app").await?["data"],
        json!({"first": "5433", "second": "5434", "third": "20000000"})
    );
    Ok(())
}

#[tokio::test]
async fn a_plain_path_starts_no_child_and_a_terminal_program_is_not_retried() -> Result<()> {
    let t = start(with_widgets().resync("200ms")).await?;
    export("plain", r#".spec["host"]"#).succeeds(&t).await?;
    assert_eq!((children_faults(&t)?, children(&t)?.len()), (0, 0));

    export("failing", "error").fails(&t, TERMINAL, "QueryFailed").await?;
    eventually("its child has ended", async || Ok(children(&t)?.is_empty())).await?;
    let after_failing = children_faults(&t)?;
    t.patch("ConfigMap", "app", json!({"data": {"plain": "edited"}})).await?;
    t.wait_value("ConfigMap", "app", "plain", "db.example.com").await?;
    t.stays_quiet().await?;
    assert!(after_failing > 0 && children_faults(&t)? == after_failing && children(&t)?.is_empty());
    Ok(())
}

#[tokio::test]
async fn large_and_binary_values_arrive_whole_and_a_refusal_is_in_the_servers_words() -> Result<()> {
    let t = start(by_watch()).await?;
    let large = "ab".repeat(300_000);
    t.patch("Widget", "db", json!({"spec": {"large": large, "binary": "/wD+"}})).await?;
    export("large", ".spec.large | .").succeeds(&t).await?;
    assert!(t.config_map("app").await?["large"] == large);
    let message = export("more", ".spec.large").fails(&t, RECOVERABLE, "WriteFailed").await?;
    assert!(message.contains("1048576 bytes"), "{message}");

    let binary = export("binary", ".spec.binary | @base64d");
    binary.fails(&t, TERMINAL, "ValueNotText").await?;
    binary.to_secret().succeeds(&t).await?;
    assert_eq!(t.get("Secret", "app").await?["data"]["binary"], "/wD+");

    t.patch("Secret", "app", json!({"immutable": true})).await?;
    let message = export("frozen", ".spec.port").to_secret().fails(&t, RECOVERABLE, "WriteFailed").await?;
    assert!(message.contains("immutable"), "{message}");
    Ok(())
}
