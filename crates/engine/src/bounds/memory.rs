//! Keeps the memory of all running passes bounded: hundreds may run at once, but only a few with a large value.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, LazyLock};

use tokio::sync::Mutex;

use super::quota::{Permit, Quota, Tenant};
use super::{KIB, MIB};

/// From this size, once decoded, a value counts as large.
pub const LARGE_BYTES: usize = 128 * KIB;

tokio::task_local! {
    static RUNNING_PASS: Arc<PassMemory>;
}

/// The quotas for passes that hold a large value, each with the decoded size from which it applies.
pub struct MemoryQuotas([(usize, Quota); 2]);

impl Default for MemoryQuotas {
    fn default() -> Self {
        Self([(LARGE_BYTES, Quota::new(32, 96)), (MIB, Quota::new(2, 8))])
    }
}

struct PassMemory {
    quotas: Arc<MemoryQuotas>,
    tenant: Tenant,
    /// Whose part of the quotas the pass uses.
    payer: Tenant,
    largest_bytes: AtomicUsize,
    /// Taken in order, so a pass that holds the last waits for no other.
    permits: [Mutex<Option<Permit>>; 2],
}

impl MemoryQuotas {
    /// Runs one pass. What [`reserve`] takes for it is given back when it ends. All lanes that hang share the part of
    /// one tenant, because they hold it for so long.
    pub fn account<F: Future>(
        self: Arc<Self>,
        tenant: Tenant,
        lane_hangs: bool,
        pass: F,
    ) -> impl Future<Output = F::Output> {
        let payer = if lane_hangs { Tenant::default() } else { tenant };
        let memory = PassMemory { quotas: self, tenant, payer, largest_bytes: 0.into(), permits: Default::default() };
        RUNNING_PASS.scope(Arc::new(memory), pass)
    }
}

/// Runs a read whose memory is accounted apart, and given back as soon as it ends. Passes share the reads of clouds and
/// of lists, so one of those must never wait for memory that a pass holds: that pass may be waiting for the read.
pub async fn account_apart<T>(read: impl Future<Output = T>) -> T {
    static READS: LazyLock<Arc<MemoryQuotas>> = LazyLock::new(Arc::default);
    READS.clone().account(running_tenant(), false, read).await
}

/// Waits until the running pass may hold a value of this size. Outside a pass it returns at once.
pub async fn reserve(bytes: usize) {
    RUNNING_PASS.try_with(|pass| pass.largest_bytes.fetch_max(bytes, Ordering::Relaxed)).ok();
    reserve_ahead(bytes).await;
}

/// As [`reserve`], for a value that the pass is only expected to read.
pub async fn reserve_ahead(bytes: usize) {
    let Ok(pass) = RUNNING_PASS.try_with(Arc::clone) else { return };
    for ((from, quota), permit) in pass.quotas.0.iter().zip(&pass.permits) {
        if bytes > *from {
            let mut permit = permit.lock().await;
            if permit.is_none() {
                *permit = quota.take(pass.payer).await;
            }
        }
    }
}

/// The size of the largest value for which the running pass has asked.
pub fn largest_reserved() -> usize {
    RUNNING_PASS.try_with(|pass| pass.largest_bytes.load(Ordering::Relaxed)).unwrap_or_default()
}

/// The tenant of the running pass.
pub fn running_tenant() -> Tenant {
    RUNNING_PASS.try_with(|pass| pass.tenant).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use std::future::pending;

    use futures::FutureExt;

    use super::*;

    const HANGING: u64 = 100;

    #[test]
    fn a_tenants_large_values_wait_for_each_other_and_for_nobody_else() {
        let (quotas, admitted) = (Arc::<MemoryQuotas>::default(), AtomicUsize::new(0));
        let start = |tenant, bytes| {
            let admitted = &admitted;
            let mut pass = Box::pin(quotas.clone().account(Tenant(tenant), tenant >= HANGING, async move {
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

        let _hanging: Vec<_> = (HANGING..HANGING + 10).map(|tenant| start(tenant, 2 * MIB)).collect();
        let _healthy = start(3, 2 * MIB);
        assert_eq!(admitted.load(Ordering::Relaxed), 9);

        let shared_read = quotas.clone().account(Tenant(1), false, account_apart(reserve(2 * MIB)));
        assert_eq!(shared_read.now_or_never(), Some(()));
    }
}
