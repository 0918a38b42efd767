//! Bounds the number of children, and keeps idle ones for a short while.

use std::io;
use std::time::Duration;

use parking_lot::Mutex;
use tokio::sync::{AcquireError, Semaphore, SemaphorePermit};
use tokio::time::sleep;

use super::child::Child;
use crate::bounds::quota::{Semaphores, Tenant};

/// How long after its start a child is kept for more requests. With it go its memory and the data that it has seen.
const LIFETIME: Duration = Duration::from_secs(10);

pub struct Pool {
    turns: Semaphore,
    /// Each tenant that is waiting has its own line, and only the first in a line waits for a turn.
    lines: Semaphores,
    idle: Mutex<Vec<Child>>,
}

impl Pool {
    pub fn new(most_children: usize) -> Self {
        Self { turns: Semaphore::new(most_children), lines: Semaphores::new(1), idle: Mutex::default() }
    }

    /// The right to use one child.
    pub async fn turn(&self, tenant: Tenant) -> Result<SemaphorePermit<'_>, AcquireError> {
        let line = self.lines.of(tenant.0);
        let _first = line.acquire().await?;
        self.turns.acquire().await
    }

    pub fn take_idle(&self, evaluator: &str) -> Option<Child> {
        let mut idle = self.idle.lock();
        let position = idle.iter().rposition(|child| child.evaluator == evaluator)?;
        Some(idle.remove(position))
    }

    pub fn start(&'static self, evaluator: &'static str) -> io::Result<Child> {
        // Idle children count towards the bound: each needs a turn that is not in use.
        self.idle.lock().truncate(self.turns.available_permits());
        let child = Child::start(evaluator)?;
        tokio::spawn(async {
            sleep(LIFETIME).await;
            self.idle.lock().retain(is_young);
        });
        Ok(child)
    }

    pub fn keep(&self, child: Child) {
        self.idle.lock().extend(Some(child).filter(is_young));
    }
}

fn is_young(child: &Child) -> bool {
    child.started.elapsed() < LIFETIME
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::cluster::subscription::digest;

    #[tokio::test]
    async fn a_namespace_does_not_wait_for_all_the_programs_of_another() {
        let (pool, order) = (Pool::new(1), Mutex::new(Vec::new()));
        let (pool, order) = (&pool, &order);
        let run = move |namespace: &'static str| async move {
            let _turn = pool.turn(Tenant(digest(namespace))).await.unwrap();
            order.lock().push(namespace);
            tokio::task::yield_now().await;
        };
        futures::future::join_all(["busy", "busy", "busy", "busy", "busy", "other"].map(run)).await;
        assert_eq!(*order.lock(), ["busy", "busy", "other", "busy", "busy", "busy"]);
    }
}
