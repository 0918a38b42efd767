//! How to reach a running sandbox from another terminal.

use std::ffi::OsStr;
use std::fs::{self, Permissions};
use std::io::Write;
use std::os::unix::fs::PermissionsExt;
use std::process::Command;

use anyhow::Result;

use super::Demo;
use crate::tools;

pub async fn print(demo: &Demo, out: &mut impl Write) -> Result<()> {
    let commands = demo.hawser.scratch().path().join("bin");
    fs::create_dir(&commands)?;
    std::os::unix::fs::symlink(tools::kubernetes("kubectl").await?, commands.join("kubectl"))?;
    fs::write(commands.join("hawser"), launcher(&demo.hawser.command())?)?;
    fs::set_permissions(commands.join("hawser"), Permissions::from_mode(0o700))?;

    writeln!(out, "\nTo look around, in another terminal:")?;
    writeln!(out, "  export KUBECONFIG={}", quoted(demo.plane.admin().kubeconfig_path()))?;
    writeln!(out, "  export PATH={}:\"$PATH\"", quoted(&commands))?;
    writeln!(out, "  kubectl get fieldexports --all-namespaces")?;
    writeln!(out, "  hawser plan")?;
    writeln!(out, "  tail -f {}", quoted(demo.hawser.log_path()))?;
    Ok(writeln!(out, "\nCtrl-C stops the sandbox and removes all of it.")?)
}

/// A script that runs the command with its own environment and, but for the terminal's type, none of the caller's.
fn launcher(command: &Command) -> Result<String> {
    let set = command.get_envs().filter(|(name, _)| *name != "NO_COLOR");
    let variables: Vec<_> =
        set.filter_map(|(name, value)| Some(format!("{}={}", name.display(), quoted(value?)))).collect();
    let program = quoted(std::path::absolute(command.get_program())?);
    Ok(format!("#!/bin/sh\nexec env -i TERM=\"$TERM\" {} {program} \"$@\"\n", variables.join(" ")))
}

fn quoted(word: impl AsRef<OsStr>) -> String {
    format!("'{}'", word.as_ref().to_string_lossy().replace('\'', r"'\''"))
}
