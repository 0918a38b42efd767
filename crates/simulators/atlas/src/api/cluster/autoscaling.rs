//! A region's autoscaling settings.

use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use super::hardware::Tier;
use crate::error::{Refusal, Result, check};

#[derive(Clone, Default, Deserialize, PartialEq, Serialize)]
#[serde(default, deny_unknown_fields)]
pub struct AutoScaling {
    compute: Compute,
    #[serde(rename = "diskGB")]
    disk: Disk,
}

#[skip_serializing_none]
#[derive(Clone, Default, Deserialize, PartialEq, Serialize)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
struct Compute {
    enabled: bool,
    scale_down_enabled: bool,
    min_instance_size: Option<Tier>,
    max_instance_size: Option<Tier>,
}

#[derive(Clone, Default, Deserialize, PartialEq, Serialize)]
#[serde(default, deny_unknown_fields)]
struct Disk {
    enabled: bool,
}

impl AutoScaling {
    /// What Atlas keeps: a bound that has no effect is dropped.
    pub fn stored(&self) -> Result<Self> {
        let Compute { enabled, scale_down_enabled, min_instance_size, max_instance_size } = self.compute.clone();
        check(enabled || !scale_down_enabled, "scaleDownEnabled", "it needs compute autoscaling")?;
        let bound = |needed: bool, tier: Option<Tier>, name: &str| {
            needed.then(|| tier.ok_or_else(|| Refusal::missing(name))).transpose()
        };
        let compute = Compute {
            enabled,
            scale_down_enabled,
            min_instance_size: bound(scale_down_enabled, min_instance_size, "minInstanceSize")?,
            max_instance_size: bound(enabled, max_instance_size, "maxInstanceSize")?,
        };
        Ok(Self { compute, disk: self.disk.clone() })
    }

    pub fn grows_disk(&self) -> bool {
        self.disk.enabled
    }

    /// Raises the bounds that a grown disk has left behind. Raising the upper one also ends scaling down.
    pub fn make_room(&mut self, gigabytes: f64) {
        let compute = &mut self.compute;
        if compute.max_instance_size.as_ref().is_some_and(|max| !max.holds(gigabytes)) {
            (compute.scale_down_enabled, compute.min_instance_size) = (false, None);
        }
        for bound in [&mut compute.min_instance_size, &mut compute.max_instance_size].into_iter().flatten() {
            *bound = bound.holding(gigabytes);
        }
    }

    pub fn check_covers(&self, tier: &Tier, gigabytes: f64) -> Result<()> {
        let Compute { min_instance_size: min, max_instance_size: max, .. } = &self.compute;
        check(min.iter().all(|min| min.holds(gigabytes)), "minInstanceSize", "that tier cannot hold the disk")?;
        let of_class = min.iter().chain(max).all(|bound| bound.class() == tier.class());
        check(of_class, "instanceSize", "autoscaling stays within one class")?;
        let within = min.iter().all(|min| min.size <= tier.size) && max.iter().all(|max| tier.size <= max.size);
        check(within, "instanceSize", "it lies outside the autoscaling range")
    }
}
