use std::collections::{HashMap, VecDeque};
use std::time::Duration;

use crate::wire::ApiError;

/// What [`Aws::inject`](crate::Aws::inject) can do to a call.
#[derive(Clone, Debug)]
pub enum Fault {
    /// Answers with this error; the call has no effect.
    Error(ApiError),
    /// The call takes effect, and the connection closes in place of the reply.
    LoseReply,
    /// The call takes effect after this long, even if the client has given up. Other calls are not held up.
    Delay(Duration),
    /// Answers with 200 and this body, as a broken proxy might; the call has no effect.
    Reply(String),
}

impl Fault {
    /// Answers with the error `code` and the HTTP status that AWS gives it.
    pub fn error(code: &str) -> Self {
        Self::Error(ApiError::new(code, "This failure was injected"))
    }
}

/// For each action, the faults to come and how many calls each has left.
#[derive(Default)]
pub(crate) struct Faults(HashMap<String, VecDeque<(Fault, usize)>>);

impl Faults {
    pub fn add(&mut self, action: &str, times: usize, fault: Fault) {
        if times > 0 {
            self.0.entry(action.into()).or_default().push_back((fault, times));
        }
    }

    pub fn clear(&mut self) {
        self.0.clear();
    }

    pub fn take(&mut self, action: &str) -> Option<Fault> {
        let queue = self.0.get_mut(action)?;
        let (fault, times) = queue.pop_front()?;
        if times > 1 {
            queue.push_front((fault.clone(), times - 1));
        }
        Some(fault)
    }
}
