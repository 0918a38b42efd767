//! The operator's end of one child process.

use std::io;
use std::os::unix::process::ExitStatusExt;
use std::process::{ExitStatus, Stdio};
use std::time::Duration;

use rustix::process::Signal;
use tokio::io::{AsyncBufReadExt, AsyncRead, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::process::Command;
use tokio::time::{Instant, timeout};

use super::{ConfinedError, LINE_END, REPLY_BYTES, SUBCOMMAND};

/// The limit is on CPU time, so that a busy node does not condemn a sound program. This is the backstop.
const WALL_TIME: Duration = Duration::from_secs(20);

/// The process is killed when this is dropped.
pub struct Child {
    pub evaluator: &'static str,
    pub started: Instant,
    process: tokio::process::Child,
}

impl Child {
    pub fn start(evaluator: &'static str) -> io::Result<Self> {
        let process = Command::new(std::env::current_exe()?)
            .args([SUBCOMMAND, evaluator])
            .env_clear()
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            // A panic message could quote the data.
            .stderr(Stdio::null())
            .kill_on_drop(true)
            .spawn()?;
        Ok(Self { evaluator, started: Instant::now(), process })
    }

    /// Gives the child back only with a whole reply, so that no later request can be handed the rest of this one's.
    pub async fn ask(mut self, request: &[u8]) -> Result<(Self, Vec<u8>), ConfinedError> {
        let reply = timeout(WALL_TIME, self.exchange(request)).await.map_err(io::Error::from)??;
        Ok((self, reply))
    }

    async fn exchange(&mut self, request: &[u8]) -> Result<Vec<u8>, ConfinedError> {
        let pipes = self.process.stdin.as_mut().zip(self.process.stdout.as_mut());
        let (stdin, stdout) = pipes.ok_or_else(|| io::Error::other("it has no standard input and output"))?;
        // A child that died early says why in its exit status.
        stdin.write_all(request).await.ok();
        match read_reply(stdout).await? {
            Some(reply) => Ok(reply),
            None => Err(cause_of_death(self.process.wait().await?)),
        }
    }
}

/// `None` if the output ends before the reply does.
async fn read_reply(stdout: impl AsyncRead + Unpin) -> Result<Option<Vec<u8>>, ConfinedError> {
    let mut reply = Vec::new();
    BufReader::new(stdout.take(REPLY_BYTES + 1)).read_until(LINE_END, &mut reply).await?;
    match reply.pop_if(|last| *last == LINE_END) {
        Some(_) => Ok(Some(reply)),
        None if reply.len() as u64 > REPLY_BYTES => Err(ConfinedError::ReplyTooLarge),
        None => Ok(None),
    }
}

fn cause_of_death(status: ExitStatus) -> ConfinedError {
    match status.signal().and_then(Signal::from_named_raw) {
        Some(Signal::XCPU) => ConfinedError::TooSlow,
        Some(Signal::ABORT | Signal::SEGV) => ConfinedError::TooLarge,
        _ => io::Error::other(status.to_string()).into(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn an_endless_reply_is_refused() {
        assert!(matches!(read_reply(tokio::io::repeat(b' ')).await, Err(ConfinedError::ReplyTooLarge)));
        let largest = vec![b' '; REPLY_BYTES as usize];
        let sent = [&largest[..], &[LINE_END]].concat();
        assert!(read_reply(sent.as_slice()).await.unwrap() == Some(largest));
    }

    #[tokio::test]
    async fn a_reply_that_was_cut_short_is_none() {
        assert_eq!(read_reply(&b"12"[..]).await.unwrap(), None);
    }
}
