//! What the sandbox needs of the operating system: folders, processes and ports that end with their owner.
//!
//! Destructors are not enough for that, since SIGKILL and statics skip them. So each folder and each process has a
//! guard: a shell that blocks on a pipe from the owner, and cleans up when the kernel closes it.

mod port;
mod process;
mod scratch;

use std::io::{PipeWriter, pipe};
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};

use anyhow::{Context, Result};

pub use port::Port;
pub use process::{Output, Process, clean_command};
pub use scratch::Scratch;

/// A shell, leading its own process group, that runs a script once every copy of `lifeline` is closed.
struct Guard {
    shell: Child,
    lifeline: Option<PipeWriter>,
}

impl Guard {
    /// `argument` is the script's `$1`. The shell keeps `held` open for as long as it lives.
    fn start(script: &str, argument: impl AsRef<std::ffi::OsStr>, held: Stdio) -> Result<Self> {
        let (reader, lifeline) = pipe()?;
        let shell = Command::new("/bin/sh")
            .args(["-c", &format!("trap '' HUP INT TERM; read -r _; {script}"), "hawser-sandbox-guard"])
            .arg(argument)
            .env_clear()
            .stdin(reader)
            .stdout(held)
            .stderr(Stdio::null())
            .process_group(0)
            .spawn()
            .context("cannot start /bin/sh")?;
        Ok(Self { shell, lifeline: Some(lifeline) })
    }

    /// Another copy of the lifeline: the script does not run while that is open.
    fn hold(&self) -> Result<Stdio> {
        Ok(self.lifeline.as_ref().context("the guard has ended")?.try_clone()?.into())
    }
}

impl Drop for Guard {
    fn drop(&mut self) {
        self.lifeline = None;
        let _ = self.shell.wait();
    }
}
