use crate::{Atlas, Fault, Request};

/// Watching and disturbing a client's traffic.
impl Atlas {
    /// Every HTTP request so far, oldest first, Digest challenges and token requests included.
    pub fn requests(&self) -> Vec<Request> {
        self.shared.requests.lock().clone()
    }

    /// The requests that asked to change something. See [`Request::is_write`].
    pub fn writes(&self) -> Vec<Request> {
        self.shared.requests.lock().iter().filter(|request| request.is_write()).cloned().collect()
    }

    /// Empties the log of requests.
    pub fn clear_requests(&self) {
        self.shared.requests.lock().clear();
    }

    /// Each way in which a request or an answer departed from [`Options::description`](crate::Options::description).
    /// Injected answers are not checked; the requests that they met are.
    pub fn violations(&self) -> Vec<String> {
        self.shared.violations.lock().clone()
    }

    /// One line for each thing that exists, seeded or still being deleted: `project shop`, `cluster shop/main` and so on.
    pub async fn leftovers(&self) -> Vec<String> {
        let pace = *self.shared.pace.lock();
        self.shared.catch_up(pace).await;
        self.shared.organization.lock().inventory()
    }

    /// Arms a fault. Where several match a request, the one injected first meets it.
    pub fn inject(&self, fault: Fault) {
        self.shared.faults.lock().push(fault);
    }

    /// How many injected faults have turns left.
    pub fn pending_faults(&self) -> usize {
        self.shared.faults.lock().iter().filter(|fault| fault.is_pending()).count()
    }

    /// Disarms every fault.
    pub fn clear_faults(&self) {
        self.shared.faults.lock().clear();
    }

    /// Lets reads show every write so far. See [`Options::read_lag`](crate::Options::read_lag).
    pub fn end_read_lag(&self) {
        self.shared.lag.lock().end();
    }

    /// How many reads have been answered with something out of date.
    pub fn stale_reads(&self) -> usize {
        self.shared.lag.lock().stale_reads
    }

    /// Makes every Digest nonce issued so far stale.
    pub fn expire_nonces(&self) {
        self.shared.gate.lock().expire_nonces();
    }

    /// Makes every token issued so far invalid.
    pub fn revoke_tokens(&self) {
        self.shared.gate.lock().revoke_tokens();
    }
}
