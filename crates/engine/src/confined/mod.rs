//! Runs users' programs in a child process with limits, because a thread can be neither stopped nor kept from
//! exhausting the stack or the heap.

use std::io::{self, Read, Write};
use std::os::unix::process::ExitStatusExt;
use std::process::{ExitStatus, Stdio};
use std::sync::LazyLock;
use std::time::Duration;

use rustix::process::{Resource, Rlimit, Signal, setrlimit};
use serde::Serialize;
use serde::de::DeserializeOwned;
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWriteExt};
use tokio::process::Command;
use tokio::sync::{AcquireError, Semaphore, SemaphorePermit};

use crate::bounds::memory::running_tenant;
use crate::bounds::quota::{Semaphores, Tenant};

/// The first argument with which the binary must call [`serve`]. The second is the evaluator's name.
pub const SUBCOMMAND: &str = "__evaluate";

const CPU_SECONDS: u64 = 1;
const MEMORY_BYTES: u64 = 64 << 20;
const STACK_BYTES: u64 = 8 << 20;
/// Room for the largest value that an export can write, in base64.
const REPLY_BYTES: u64 = 2 << 20;
/// The limit is on CPU time, so that a busy node does not condemn a sound program. This is the backstop.
const WALL_TIME: Duration = Duration::from_secs(20);

static CHILDREN: LazyLock<ChildSlots> = LazyLock::new(|| ChildSlots::new(4));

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
    #[error("its answer is larger than hawser's limit of {} MiB", REPLY_BYTES >> 20)]
    ReplyTooLarge,
    /// No fault of the program's, and worth retrying.
    #[error("the evaluator could not run: {0}")]
    Unavailable(#[from] io::Error),
}

impl Evaluator {
    /// Evaluates in a child process that has an empty environment. Namespaces that wait for a child take turns.
    pub async fn run<Reply: DeserializeOwned>(&self, request: &impl Serialize) -> Result<Reply, ConfinedError> {
        let _place = CHILDREN.take(running_tenant()).await;
        let request = serde_json::to_vec(request).map_err(io::Error::from)?;
        let (status, reply) =
            tokio::time::timeout(WALL_TIME, self.exchange(&request)).await.map_err(io::Error::from)??;
        match status.signal().and_then(Signal::from_named_raw) {
            Some(Signal::XCPU) => Err(ConfinedError::TooSlow),
            Some(Signal::ABORT | Signal::SEGV) => Err(ConfinedError::TooLarge),
            _ if status.success() => {
                serde_json::from_slice(&reply).map_err(|_| io::Error::other("its reply could not be decoded").into())
            }
            _ => Err(io::Error::other(status.to_string()).into()),
        }
    }

    async fn exchange(&self, request: &[u8]) -> Result<(ExitStatus, Vec<u8>), ConfinedError> {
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
        let stdout = child.stdout.take().ok_or_else(|| io::Error::other("it has no standard output"))?;
        let reply = read_reply(stdout).await?;
        Ok((child.wait().await?, reply))
    }
}

async fn read_reply(stdout: impl AsyncRead + Unpin) -> Result<Vec<u8>, ConfinedError> {
    let (mut limited, mut reply) = (AsyncReadExt::take(stdout, REPLY_BYTES + 1), Vec::new());
    AsyncReadExt::read_to_end(&mut limited, &mut reply).await?;
    if reply.len() as u64 > REPLY_BYTES { Err(ConfinedError::ReplyTooLarge) } else { Ok(reply) }
}

/// The places for children that run at once.
struct ChildSlots {
    free: Semaphore,
    /// Each tenant that is waiting has its own line, and only the first in a line waits for a free place.
    lines: Semaphores,
}

impl ChildSlots {
    fn new(count: usize) -> Self {
        Self { free: Semaphore::new(count), lines: Semaphores::new(1) }
    }

    async fn take(&self, tenant: Tenant) -> Result<SemaphorePermit<'_>, AcquireError> {
        let line = self.lines.of(tenant.0);
        let _first = line.acquire().await?;
        self.free.acquire().await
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

#[cfg(test)]
mod tests {
    use parking_lot::Mutex;

    use super::*;
    use crate::cluster::subscription::digest;

    #[tokio::test]
    async fn a_namespace_does_not_wait_for_all_the_programs_of_another() {
        let (places, order) = (ChildSlots::new(1), Mutex::new(Vec::new()));
        let (places, order) = (&places, &order);
        let run = move |namespace: &'static str| async move {
            let _place = places.take(Tenant(digest(namespace))).await.unwrap();
            order.lock().push(namespace);
            tokio::task::yield_now().await;
        };
        futures::future::join_all(["busy", "busy", "busy", "busy", "busy", "other"].map(run)).await;
        assert_eq!(*order.lock(), ["busy", "busy", "other", "busy", "busy", "busy"]);
    }

    #[tokio::test]
    async fn an_endless_reply_is_refused() {
        assert!(matches!(read_reply(tokio::io::repeat(b' ')).await, Err(ConfinedError::ReplyTooLarge)));
        let largest = vec![b' '; REPLY_BYTES as usize];
        assert_eq!(read_reply(largest.as_slice()).await.unwrap().len(), largest.len());
    }
}
