//! The peers listen on every interface and default to the real clouds, so they run where there is only loopback.

use std::ffi::OsString;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::Command;

use anyhow::{Error, Result, ensure};

/// Exists only in the private `/run`.
const MARK: &str = "/run/hawser-compare";
const POD_CREDENTIALS: &str = "/run/secrets/kubernetes.io/serviceaccount";

pub fn is_isolated() -> bool {
    Path::new(MARK).exists()
}

/// Replaces this process with itself in a network and a `/run` of its own. Returns only if that fails.
pub fn start_over(more_arguments: impl Iterator<Item = OsString>) -> Error {
    let script = format!("ip link set lo up && mount -t tmpfs none /run && touch {MARK} && exec \"$@\"");
    let mut command = Command::new("unshare");
    command.args(["--map-root-user", "--net", "--mount", "sh", "-c", &script, "sh"]);
    Error::new(command.args(std::env::args_os()).args(more_arguments).exec()).context("cannot start unshare")
}

/// Puts a file where a program in a pod finds its service account.
pub fn write_pod_credential(name: &str, contents: &str) -> Result<()> {
    ensure!(is_isolated(), "{POD_CREDENTIALS} is not this program's own");
    std::fs::create_dir_all(POD_CREDENTIALS)?;
    Ok(std::fs::write(Path::new(POD_CREDENTIALS).join(name), contents)?)
}
