//! Looks up the objects that have a stake in a resource, or that belong to another object.

use std::collections::BTreeSet;
use std::time::Duration;

use kube::{CustomResourceExt, Resource};

use crate::cluster::subscription::Revision;
use crate::own::ownership::Contender;
use crate::{Address, Claimant, ClusterError, Kind, Ownership, Reader, Stake, TypeRef};

const CATCH_UP_TRIES: u32 = 100;
const CATCH_UP_PAUSE: Duration = Duration::from_millis(50);

/// An object whose kind has a [parent](crate::Describe::PARENT).
pub struct Child {
    pub address: Address,
    pub deleting: bool,
}

impl Reader {
    /// A kind that is not switched on must not be looked up: its CRD and the rights to it may be missing.
    pub fn is_switched_on<T: CustomResourceExt>(&self) -> bool {
        self.context.engine.home.own_crds.contains(&T::crd_name())
    }

    /// The [claimants](Self::claimants) of `key` among all kinds that have this parent and are switched on.
    pub async fn children(&self, parent_kind: &str, key: &str) -> Result<Vec<Child>, ClusterError> {
        let mut children = Vec::new();
        for kind in self.context.engine.kinds.iter().filter(|kind| kind.parent == Some(parent_kind)) {
            children.extend((kind.as_children)(self, key).await?);
        }
        Ok(children)
    }

    /// Who else among the objects of this kind, in every namespace and shard, has a [stake](crate::Describe::stakes) in one
    /// resource. `spellings` are all the ways in which a stake can name it. The object is woken when the answer changes.
    pub async fn ownership<K: Kind>(
        &self,
        object: &K::Object,
        spellings: &[String],
    ) -> Result<Ownership, ClusterError> {
        let is_holder = K::stakes(object).iter().any(|stake| stake.is_held && spellings.contains(&stake.resource));
        let this = Contender { claimant: Claimant::of(object.meta()), is_holder };
        // Its own stake changes with each attempt to create the resource. To be woken by that would defeat the back-off.
        for resource in spellings {
            for is_held in [false, true] {
                self.context
                    .subscriber
                    .saw(Revision::of_claim(&this.claimant.uid, &Stake::new(resource, is_held).claim()));
            }
        }
        for _ in 0..CATCH_UP_TRIES {
            let contenders = self.contenders::<K>(spellings).await?;
            // Watches keep their order, so once the index shows this deletion it has every object made before it.
            let shows_it_live = |it: &Contender| it.claimant.uid == this.claimant.uid && !it.claimant.deleting;
            if !this.claimant.deleting || !contenders.iter().any(shows_it_live) {
                return Ok(Ownership::decide(&TypeRef::of::<K::Object>(), &this, contenders));
            }
            tokio::time::sleep(CATCH_UP_PAUSE).await;
        }
        Err(ClusterError::Unlisted(format!("the watch of {} is behind", K::Object::crd_name())))
    }

    /// The objects of a kind, which need not be the reader's own, that name a resource and are not being deleted.
    pub async fn live_stakeholders<K: Kind>(&self, spellings: &[String]) -> Result<Vec<Address>, ClusterError> {
        let live = self.contenders::<K>(spellings).await?.into_iter().filter(|it| !it.claimant.deleting);
        let address = |it: Contender| it.claimant.address(TypeRef::of::<K::Object>());
        Ok(live.map(address).collect::<BTreeSet<_>>().into_iter().collect())
    }

    async fn contenders<K: Kind>(&self, spellings: &[String]) -> Result<Vec<Contender>, ClusterError> {
        let mut contenders = Vec::new();
        for resource in spellings {
            for is_holder in [false, true] {
                let claimants = self.claimants::<K>(&Stake::new(resource, is_holder).claim()).await?;
                contenders.extend(claimants.into_iter().map(|claimant| Contender { claimant, is_holder }));
            }
        }
        Ok(contenders)
    }
}
