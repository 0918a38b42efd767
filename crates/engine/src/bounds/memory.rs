//! Keeps the memory of all running passes bounded: hundreds may run at once, but only a few with a large value.

use std::sync::Arc;

use tokio::sync::Mutex;

use super::quota::{Permit, Quota, Tenant};
use super::{KIB, MIB};

tokio::task_local! {
    static RUNNING_PASS: Arc<PassMemory>;
}

/// The quotas for passes that hold a large value, each with the decoded size from which it applies.
pub struct MemoryQuotas([(usize, Quota); 2]);

impl Default for MemoryQuotas {
    fn default() -> Self {
        Self([(128 * KIB, Quota::new(32, 96)), (MIB, Quota::new(2, 8))])
    }
}

struct PassMemory {
    quotas: Arc<MemoryQuotas>,
    tenant: Tenant,
    /// Taken in order, so a pass that holds the last waits for no other.
    permits: [Mutex<Option<Permit>>; 2],
}

impl MemoryQuotas {
    /// Runs one pass. What [`reserve`] takes for it is given back when it ends.
    pub fn account<F: Future>(self: Arc<Self>, tenant: Tenant, pass: F) -> impl Future<Output = F::Output> {
        RUNNING_PASS.scope(Arc::new(PassMemory { quotas: self, tenant, permits: Default::default() }), pass)
    }
}

/// Waits until the running pass may hold a value of this size. Outside a pass it returns at once.
pub async fn reserve(bytes: usize) {
    let Ok(pass) = RUNNING_PASS.try_with(Arc::clone) else { return };
    for ((from, quota), permit) in pass.quotas.0.iter().zip(&pass.permits) {
        if bytes > *from {
            let mut permit = permit.lock().await;
            if permit.is_none() {
                *permit = quota.take(pass.tenant).await;
            }
        }
    }
}

/// The tenant of the running pass.
pub fn running_tenant() -> Tenant {
    RUNNING_PASS.try_with(|pass| pass.tenant).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use std::future::pending;
    use std::sync::atomic::{AtomicUsize, Ordering};

    use futures::FutureExt;

    use super::*;

    #[test]
    fn a_tenants_large_values_wait_for_each_other_and_for_nobody_else() {
        let (quotas, admitted) = (Arc::<MemoryQuotas>::default(), AtomicUsize::new(0));
        let start = |tenant, bytes| {
            let admitted = &admitted;
            let mut pass = Box::pin(quotas.clone().account(Tenant(tenant), async move {
                reserve(bytes).await;
                admitted.fetch_add(1, Ordering::Relaxed);
                pending::<()>().await
            }));
            (&mut pass).now_or_never();
            pass
        };
        let mut large: Vec<_> = (0..3).map(|_| start(1, 2 * MIB)).collect();
        assert_eq!(admitted.load(Ordering::Relaxed), 2);
        let _others = [start(1, KIB), start(1, 200 * KIB), start(2, 2 * MIB)];
        assert_eq!(admitted.load(Ordering::Relaxed), 5);
        drop(large.remove(0));
        (&mut large[1]).now_or_never();
        assert_eq!(admitted.load(Ordering::Relaxed), 6);
    }
}
