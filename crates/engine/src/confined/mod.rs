//! Runs users' programs in child processes with limits, because a thread can be neither stopped nor kept from
//! exhausting the stack or the heap.
//!
//! Starting a child costs far more than most programs, so one answers many requests in turn, a line each. Its limits
//! are for its whole life. A program that exceeds what earlier ones have left is therefore run again in a new child,
//! and only that verdict counts.

mod child;
mod pool;

use std::io::{self, BufRead, Write};
use std::sync::LazyLock;

use child::Child;
use pool::Pool;
use rustix::process::{Resource, Rlimit, setrlimit};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::bounds::memory::running_tenant;

/// The first argument with which the binary must call [`serve`]. The second is the evaluator's name.
pub const SUBCOMMAND: &str = "__evaluate";

const CPU_SECONDS: u64 = 1;
const MEMORY_BYTES: u64 = 64 << 20;
const STACK_BYTES: u64 = 8 << 20;
/// Room for the largest value that an export can write, in base64.
const REPLY_BYTES: u64 = 2 << 20;
/// Ends each request and each reply. Compact JSON never holds it.
const LINE_END: u8 = b'\n';

static CHILDREN: LazyLock<Pool> = LazyLock::new(|| Pool::new(4));

/// A function from a JSON request to a compact JSON reply that is only ever called in the child. It must keep nothing
/// of one request for the next, which may be another tenant's.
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
        let _turn = CHILDREN.turn(running_tenant()).await;
        let mut request = serde_json::to_vec(request).map_err(io::Error::from)?;
        request.push(LINE_END);
        let (child, reply) = self.exchange(&request).await?;
        CHILDREN.keep(child);
        serde_json::from_slice(&reply).map_err(|_| io::Error::other("its reply could not be decoded").into())
    }

    async fn exchange(&self, request: &[u8]) -> Result<(Child, Vec<u8>), ConfinedError> {
        if let Some(used) = CHILDREN.take_idle(self.name)
            && let Ok(answered) = used.ask(request).await
        {
            return Ok(answered);
        }
        CHILDREN.start(self.name)?.ask(request).await
    }
}

/// The child's whole life: limit itself, then answer requests until its input ends.
pub fn serve(evaluator: &Evaluator) -> io::Result<()> {
    let limit = |resource, soft, hard| setrlimit(resource, Rlimit { current: Some(soft), maximum: Some(hard) });
    limit(Resource::Core, 0, 0)?;
    limit(Resource::Cpu, CPU_SECONDS, CPU_SECONDS + 1)?;
    limit(Resource::Data, MEMORY_BYTES, MEMORY_BYTES)?;
    limit(Resource::Stack, STACK_BYTES, STACK_BYTES)?;
    for request in io::stdin().lock().split(LINE_END) {
        let request = request?;
        // An impossible allocation panics where a merely large one aborts; both are the program's doing.
        let mut reply =
            std::panic::catch_unwind(|| (evaluator.evaluate)(&request)).unwrap_or_else(|_| std::process::abort())?;
        reply.push(LINE_END);
        // Standard output is flushed at each line's end.
        io::stdout().write_all(&reply)?;
    }
    Ok(())
}
