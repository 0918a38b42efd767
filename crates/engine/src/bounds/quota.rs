//! Limits on how much of something may be held at once, in all and by one tenant.

use std::collections::HashMap;
use std::sync::{Arc, Weak};

use parking_lot::Mutex;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

/// Whose share a pass uses: a digest of its object's namespace, or of the lane of a cluster-scoped object.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Tenant(pub u64);

/// A semaphore for each key, which exists while it is in use.
pub struct Semaphores {
    permits: usize,
    by_key: Mutex<HashMap<u64, Weak<Semaphore>>>,
}

impl Semaphores {
    pub fn new(permits: usize) -> Self {
        Self { permits, by_key: Mutex::default() }
    }

    pub fn of(&self, key: u64) -> Arc<Semaphore> {
        let mut by_key = self.by_key.lock();
        by_key.get(&key).and_then(Weak::upgrade).unwrap_or_else(|| {
            if by_key.len() == by_key.capacity() {
                by_key.retain(|_, semaphore| semaphore.strong_count() > 0);
            }
            let semaphore = Arc::new(Semaphore::new(self.permits));
            by_key.insert(key, Arc::downgrade(&semaphore));
            semaphore
        })
    }
}

pub struct Quota {
    for_each_tenant: Semaphores,
    in_all: Arc<Semaphore>,
}

/// One unit of a quota, given back when it is dropped.
pub type Permit = [OwnedSemaphorePermit; 2];

impl Quota {
    pub fn new(for_each_tenant: usize, in_all: usize) -> Self {
        Self { for_each_tenant: Semaphores::new(for_each_tenant), in_all: Arc::new(Semaphore::new(in_all)) }
    }

    pub async fn take(&self, tenant: Tenant) -> Option<Permit> {
        let tenants = self.for_each_tenant.of(tenant.0).acquire_owned().await.ok()?;
        Some([tenants, self.in_all.clone().acquire_owned().await.ok()?])
    }

    pub fn try_take(&self, tenant: Tenant) -> Option<Permit> {
        let tenants = self.for_each_tenant.of(tenant.0).try_acquire_owned().ok()?;
        Some([tenants, self.in_all.clone().try_acquire_owned().ok()?])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_tenant_cannot_take_all_and_all_together_cannot_take_more() {
        let quota = Quota::new(2, 3);
        let mut permits = [1, 1, 1, 2, 2].map(|tenant| quota.try_take(Tenant(tenant)));
        assert_eq!(permits.each_ref().map(Option::is_some), [true, true, false, true, false]);
        permits[0] = None;
        assert!(quota.try_take(Tenant(2)).is_some());
    }
}
