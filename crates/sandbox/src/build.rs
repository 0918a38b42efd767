//! Building hawser from the checkout that this program was built in.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use crate::system::{Process, Scratch};

pub fn workspace() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2).unwrap_or(Path::new("."))
}

/// Returns the binary's path. `flags` are more of cargo's.
pub async fn hawser(flags: &[&str]) -> Result<PathBuf> {
    let scratch = Scratch::new()?;
    let messages = scratch.path().join("cargo.json");
    let mut cargo = Command::new(std::env::var_os("CARGO").unwrap_or("cargo".into()));
    cargo.args(["build", "--locked", "--bin=hawser", "--message-format=json-render-diagnostics"]).args(flags);
    cargo.current_dir(workspace()).stdin(Stdio::null()).stdout(File::create(&messages)?);
    // `cargo run` describes this package in variables that some build scripts watch, which would rebuild them.
    for (name, _) in std::env::vars_os() {
        if ["CARGO_PKG_", "CARGO_MANIFEST_"].iter().any(|prefix| name.to_string_lossy().starts_with(prefix)) {
            cargo.env_remove(name);
        }
    }
    ensure!(Process::spawn("cargo", &mut cargo, &scratch)?.wait().await?.success(), "cannot build hawser");
    let messages = fs::read_to_string(messages)?;
    let executable = |line| serde_json::from_str::<Value>(line).ok()?["executable"].as_str().map(PathBuf::from);
    messages.lines().find_map(executable).context("cargo named no hawser binary")
}
