use std::ffi::OsStr;
use std::fs::{self, File};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use parking_lot::Mutex;
use rustix::process::{Pid, Signal, kill_process};

use super::{Guard, Scratch};
use crate::wait::poll;

/// Far longer than any start takes, because many may be competing for the processor.
const START_TIMEOUT: Duration = Duration::from_secs(240);
const TAIL_LINES: usize = 40;

/// A command that inherits `PATH` and nothing else: no kubeconfig, cloud credential or proxy of the user's.
pub fn clean_command(program: impl AsRef<OsStr>, scratch: &Scratch) -> Command {
    let mut command = Command::new(program);
    command.env_clear().envs(std::env::var_os("PATH").map(|path| ("PATH", path)));
    command.env("HOME", scratch.path().join("home")).env("TMPDIR", scratch.path());
    command
}

/// A child process. It and its own children are killed when this is dropped, or when this program ends in any way.
pub struct Process {
    name: String,
    child: Mutex<Child>,
    log: Option<PathBuf>,
    // In this order: the folder's removal waits for the guard.
    _guard: Guard,
    _scratch: Scratch,
}

impl Process {
    /// Starts a server whose output is appended to `NAME.log` in `scratch`.
    pub fn start(name: &str, command: &mut Command, scratch: &Scratch) -> Result<Self> {
        let log = scratch.path().join(format!("{name}.log"));
        let file = File::options().create(true).append(true).open(&log)?;
        command.stdin(Stdio::null()).stdout(file.try_clone()?).stderr(file);
        let mut process = Self::spawn(name, command, scratch)?;
        process.log = Some(log);
        Ok(process)
    }

    /// Starts a command with whatever input and output it was given.
    pub fn spawn(name: &str, command: &mut Command, scratch: &Scratch) -> Result<Self> {
        let guard = Guard::start("kill -s KILL 0", name, scratch.hold()?)?;
        let child = command
            .process_group(guard.shell.id().try_into()?)
            .spawn()
            .with_context(|| format!("cannot start {}", command.get_program().display()))?;
        Ok(Self {
            name: name.to_owned(),
            child: Mutex::new(child),
            log: None,
            _guard: guard,
            _scratch: scratch.clone(),
        })
    }

    /// Runs a command to its end.
    pub async fn run(command: &mut Command, input: &str, scratch: &Scratch) -> Result<Output> {
        let name = command.get_program().display().to_string();
        let (stdout, stderr) = (scratch.write_new("out", "")?, scratch.write_new("err", "")?);
        command.stdin(File::open(scratch.write_new("in", input)?)?);
        command.stdout(File::create(&stdout)?).stderr(File::create(&stderr)?);
        let status = Self::spawn(&name, command, scratch)?.wait().await?;
        Ok(Output { name, status, stdout: read_text(&stdout)?, stderr: read_text(&stderr)? })
    }

    pub fn id(&self) -> u32 {
        self.child.lock().id()
    }

    /// Does nothing if the process has ended.
    pub fn signal(&self, signal: Signal) -> Result<()> {
        let mut child = self.child.lock();
        if child.try_wait()?.is_none() {
            kill_process(Pid::from_child(&child), signal)?;
        }
        Ok(())
    }

    pub fn exit_status(&self) -> Result<Option<ExitStatus>> {
        Ok(self.child.lock().try_wait()?)
    }

    pub async fn wait(&self) -> Result<ExitStatus> {
        loop {
            if let Some(status) = self.exit_status()? {
                return Ok(status);
            }
            tokio::time::sleep(Duration::from_millis(20)).await;
        }
    }

    /// Fails, with the end of the log, if the process has ended.
    pub fn check(&self) -> Result<()> {
        match self.exit_status()? {
            Some(status) => bail!("{} ended ({status}). The end of its log:\n{}", self.name, self.log_tail()),
            None => Ok(()),
        }
    }

    /// Waits until `is_ready`, and gives up at once if the process ends.
    pub async fn wait_until_ready<F: Future<Output = bool>>(&self, is_ready: impl Fn() -> F) -> Result<()> {
        let ready = poll(START_TIMEOUT, || async {
            self.check()?;
            Ok(is_ready().await.then_some(()))
        });
        ready
            .await?
            .with_context(|| format!("{} did not get ready. The end of its log:\n{}", self.name, self.log_tail()))
    }

    pub fn log_tail(&self) -> String {
        self.log.as_deref().and_then(|log| read_text(log).ok()).map(|text| Output::tail(&text)).unwrap_or_default()
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        let child = self.child.get_mut();
        let _ = child.kill();
        let _ = child.wait();
    }
}

/// How a command ended and what it printed.
#[derive(Debug)]
pub struct Output {
    name: String,
    pub status: ExitStatus,
    pub stdout: String,
    pub stderr: String,
}

impl Output {
    /// Standard output if the command succeeded, or else an error that quotes standard error.
    pub fn success(self) -> Result<String> {
        ensure!(self.status.success(), "{} failed ({}): {}", self.name, self.status, Self::tail(&self.stderr));
        Ok(self.stdout)
    }

    pub fn tail(text: &str) -> String {
        let lines: Vec<&str> = text.lines().collect();
        lines[lines.len().saturating_sub(TAIL_LINES)..].join("\n")
    }
}

fn read_text(path: &Path) -> Result<String> {
    Ok(String::from_utf8_lossy(&fs::read(path)?).into_owned())
}
