//! Runs users' programs in a child process with limits, because a thread can be neither stopped nor kept from
//! exhausting the stack or the heap.

use std::io::{self, Read, Write};
use std::os::unix::process::ExitStatusExt;
use std::process::{Output, Stdio};
use std::time::Duration;

use rustix::process::{Resource, Rlimit, Signal, setrlimit};
use serde::Serialize;
use serde::de::DeserializeOwned;
use tokio::io::AsyncWriteExt;
use tokio::process::Command;
use tokio::sync::Semaphore;

/// The first argument with which the binary must call [`serve`]. The second is the evaluator's name.
pub const SUBCOMMAND: &str = "__evaluate";

const CPU_SECONDS: u64 = 1;
const MEMORY_BYTES: u64 = 64 << 20;
const STACK_BYTES: u64 = 8 << 20;
/// The limit is on CPU time, so that a busy node does not condemn a sound program. This is the backstop.
const WALL_TIME: Duration = Duration::from_secs(20);

static CHILDREN: Semaphore = Semaphore::const_new(4);

/// A function from a JSON request to a JSON reply that is only ever called in the child.
#[derive(Clone, Copy)]
pub struct Evaluator {
    pub name: &'static str,
    pub evaluate: fn(&[u8]) -> serde_json::Result<Vec<u8>>,
}

#[derive(Debug, thiserror::Error)]
pub enum ConfinedError {
    #[error("it ran for more than {CPU_SECONDS} s")]
    TooSlow,
    #[error("it nested too deeply or needed more than {} MiB of memory", MEMORY_BYTES >> 20)]
    TooLarge,
    /// No fault of the program's, and worth retrying.
    #[error("the evaluator could not run: {0}")]
    Unavailable(#[from] io::Error),
}

impl Evaluator {
    /// Evaluates in a child process that has an empty environment.
    pub async fn run<Reply: DeserializeOwned>(&self, request: &impl Serialize) -> Result<Reply, ConfinedError> {
        let request = serde_json::to_vec(request).map_err(io::Error::from)?;
        let _permit = CHILDREN.acquire().await;
        let output = tokio::time::timeout(WALL_TIME, self.exchange(&request)).await.map_err(io::Error::from)??;
        match output.status.signal().and_then(Signal::from_named_raw) {
            Some(Signal::XCPU) => Err(ConfinedError::TooSlow),
            Some(Signal::ABORT | Signal::SEGV) => Err(ConfinedError::TooLarge),
            _ if output.status.success() => serde_json::from_slice(&output.stdout)
                .map_err(|_| io::Error::other("its reply could not be decoded").into()),
            _ => Err(io::Error::other(output.status.to_string()).into()),
        }
    }

    async fn exchange(&self, request: &[u8]) -> io::Result<Output> {
        let mut child = Command::new(std::env::current_exe()?)
            .args([SUBCOMMAND, self.name])
            .env_clear()
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            // A panic message could quote the data.
            .stderr(Stdio::null())
            .kill_on_drop(true)
            .spawn()?;
        if let Some(mut stdin) = child.stdin.take() {
            // A child that died early says why in its exit status.
            stdin.write_all(request).await.ok();
        }
        child.wait_with_output().await
    }
}

/// The child's whole life: limit itself, read the request, write the reply.
pub fn serve(evaluator: &Evaluator) -> io::Result<()> {
    let limit = |resource, soft, hard| setrlimit(resource, Rlimit { current: Some(soft), maximum: Some(hard) });
    limit(Resource::Core, 0, 0)?;
    limit(Resource::Cpu, CPU_SECONDS, CPU_SECONDS + 1)?;
    limit(Resource::Data, MEMORY_BYTES, MEMORY_BYTES)?;
    limit(Resource::Stack, STACK_BYTES, STACK_BYTES)?;
    let mut request = Vec::new();
    io::stdin().read_to_end(&mut request)?;
    // An impossible allocation panics where a merely large one aborts; both are the program's doing.
    let reply =
        std::panic::catch_unwind(|| (evaluator.evaluate)(&request)).unwrap_or_else(|_| std::process::abort())?;
    let mut stdout = io::stdout();
    stdout.write_all(&reply)?;
    stdout.flush()
}
