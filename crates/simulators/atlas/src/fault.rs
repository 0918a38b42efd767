use crate::{Request, error::Refusal};

/// An answer to give in place of the real one. See [`Atlas::inject`](crate::Atlas::inject).
///
/// It meets the next authenticated request, once, unless narrowed or repeated:
/// `Fault::error(402, "NO_PAYMENT_INFORMATION_FOUND").method("POST").path_ends_with("/clusters").times(2)`.
#[derive(Clone, Debug)]
pub struct Fault {
    effect: Effect,
    method: Option<String>,
    path_end: String,
    path_part: String,
    remaining: usize,
}

#[derive(Clone, Debug)]
pub(crate) enum Effect {
    Refuse { refusal: Refusal, retry_after: Option<u64> },
    Bare(u16),
    LoseReply,
}

impl Fault {
    /// An Atlas error body with this status and `errorCode`.
    pub fn error(status: u16, code: &str) -> Self {
        Self::refusal(status, code, None)
    }

    /// A status with no Atlas error body, as a proxy on the way would send: `Fault::bare(404)`.
    pub fn bare(status: u16) -> Self {
        Self::new(Effect::Bare(status))
    }

    /// 429 `RATE_LIMITED_TOKEN_BUCKET`, with a `Retry-After` of so many seconds or with none.
    pub fn rate_limited(retry_after: Option<u64>) -> Self {
        Self::refusal(429, "RATE_LIMITED_TOKEN_BUCKET", retry_after)
    }

    /// 503, with a `Retry-After` of so many seconds or with none.
    pub fn unavailable(retry_after: Option<u64>) -> Self {
        Self::refusal(503, "SERVICE_UNAVAILABLE", retry_after)
    }

    /// 500 `UNEXPECTED_ERROR`.
    pub fn server_error() -> Self {
        Self::error(500, "UNEXPECTED_ERROR")
    }

    /// The request takes effect, and then the connection closes with no answer.
    pub fn lost_reply() -> Self {
        Self::new(Effect::LoseReply)
    }

    /// Meets only requests with this method, given in upper case.
    pub fn method(self, method: &str) -> Self {
        Self { method: Some(method.into()), ..self }
    }

    /// Meets only requests whose percent-encoded path ends so.
    pub fn path_ends_with(self, end: &str) -> Self {
        Self { path_end: end.into(), ..self }
    }

    /// Meets only requests whose percent-encoded path holds this text, such as a project's id.
    pub fn path_contains(self, part: &str) -> Self {
        Self { path_part: part.into(), ..self }
    }

    /// Meets this many requests.
    pub fn times(self, remaining: usize) -> Self {
        Self { remaining, ..self }
    }

    /// Meets every matching request until [`Atlas::clear_faults`](crate::Atlas::clear_faults).
    pub fn always(self) -> Self {
        self.times(usize::MAX)
    }

    fn new(effect: Effect) -> Self {
        Self { effect, method: None, path_end: String::new(), path_part: String::new(), remaining: 1 }
    }

    fn refusal(status: u16, code: &str, retry_after: Option<u64>) -> Self {
        let refusal = Refusal::new(status, code, "The simulator was told to refuse this request.");
        Self::new(Effect::Refuse { refusal, retry_after })
    }

    pub(crate) fn is_pending(&self) -> bool {
        self.remaining > 0
    }

    /// Uses up one turn of this fault, if it is meant for the request.
    pub(crate) fn strike(&mut self, request: &Request) -> Option<Effect> {
        let meets = self.is_pending()
            && self.method.as_ref().is_none_or(|method| *method == request.method)
            && request.path.ends_with(&self.path_end)
            && request.path.contains(&self.path_part);
        meets.then(|| {
            self.remaining -= 1;
            self.effect.clone()
        })
    }
}
