//! Instance sizes, and the disks that come with them.

use serde::{Deserialize, Serialize, de::IgnoredAny};
use serde_with::skip_serializing_none;

use crate::api::common::{Cloud, choice};

const SIZES: [u32; 17] = [0, 10, 20, 30, 40, 50, 60, 80, 90, 100, 140, 200, 250, 300, 400, 600, 700];

/// In gigabytes, from MongoDB's manual on autoscaling. M10 has half of M20's memory, to which the limit is tied.
const LARGEST_DISKS: [(u32, f64); 3] = [(10, 128.0), (20, 256.0), (30, 480.0)];

/// An instance size such as `M10`, `R40` or `M40_NVME`.
#[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
#[serde(try_from = "String", into = "String")]
pub struct Tier {
    name: String,
    pub size: u32,
}

impl TryFrom<String> for Tier {
    type Error = String;

    fn try_from(name: String) -> Result<Self, String> {
        let number = name.trim_end_matches("_GEN_2").trim_end_matches("_NVME").strip_prefix(['M', 'R']);
        match number.and_then(|number| number.parse().ok()).filter(|size| SIZES.contains(size)) {
            Some(size) => Ok(Self { name, size }),
            None => Err(format!("unknown variant `{name}`, expected an instance size that is on offer")),
        }
    }
}

impl From<Tier> for String {
    fn from(tier: Tier) -> Self {
        tier.name
    }
}

impl Tier {
    pub fn is_free(&self) -> bool {
        self.size == 0
    }

    /// The name without its number.
    pub fn class(&self) -> String {
        self.name.replacen(&self.size.to_string(), "", 1)
    }

    /// Whether the tier offers a disk of this size. The limits above M30 are not modelled.
    pub fn holds(&self, gigabytes: f64) -> bool {
        LARGEST_DISKS.iter().all(|(size, largest)| self.size != *size || gigabytes <= *largest)
    }

    /// This tier, or else the next one up that holds the disk.
    pub fn holding(&self, gigabytes: f64) -> Self {
        let mut tier = self.clone();
        while !tier.holds(gigabytes) {
            let size = tier.size + 10;
            tier = Self { name: tier.name.replacen(&tier.size.to_string(), &size.to_string(), 1), size };
        }
        tier
    }

    pub fn is_nvme(&self) -> bool {
        self.name.contains("_NVME")
    }

    pub fn default_disk(&self, cloud: Cloud) -> f64 {
        let gigabytes = match self.size {
            40 if self.is_nvme() => 380.0,
            ..=10 => 10.0,
            20 => 20.0,
            30 => 40.0,
            40 => 80.0,
            50 => 160.0,
            _ => 320.0,
        };
        if cloud == Cloud::Azure { gigabytes * 8.0 / 10.0 } else { gigabytes }
    }
}

choice!(VolumeType: Standard, Provisioned, HighPerformance);

/// One kind of node in one region, as a request describes it.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct HardwareDraft {
    pub instance_size: Tier,
    pub node_count: Option<u32>,
    #[serde(rename = "diskSizeGB")]
    pub disk_size_gb: Option<f64>,
    #[serde(rename = "diskIOPS")]
    pub disk_iops: Option<u32>,
    pub ebs_volume_type: Option<VolumeType>,
    // Atlas fills these in, and ignores them when they come back.
    #[serde(rename = "diskThroughput")]
    _disk_throughput: Option<IgnoredAny>,
    #[serde(rename = "effectiveInstanceSize")]
    _effective_instance_size: Option<IgnoredAny>,
}

#[skip_serializing_none]
#[derive(Clone, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Hardware {
    pub instance_size: Tier,
    pub node_count: u32,
    #[serde(rename = "diskSizeGB")]
    pub disk_size_gb: f64,
    #[serde(rename = "diskIOPS")]
    disk_iops: Option<u32>,
    disk_throughput: Option<u32>,
    ebs_volume_type: Option<VolumeType>,
}

impl Hardware {
    /// `disk_like` is the draft whose volume settings apply, which for nodes that a request left out is another's.
    pub fn new(
        cloud: Cloud,
        tier: &Tier,
        node_count: u32,
        disk_size_gb: f64,
        disk_like: Option<&HardwareDraft>,
    ) -> Self {
        let (iops, volume) = disk_like.map_or((None, None), |draft| (draft.disk_iops, draft.ebs_volume_type));
        let (disk_iops, disk_throughput, ebs_volume_type) = match cloud {
            Cloud::Aws if tier.is_nvme() => (Some(135_125), None, Some(VolumeType::Provisioned)),
            Cloud::Aws => (iops.or(Some(3000)), None, Some(volume.unwrap_or_default())),
            Cloud::Azure => (iops.or(Some(3500)), Some(125), None),
            Cloud::Gcp => (None, None, None),
        };
        Self { instance_size: tier.clone(), node_count, disk_size_gb, disk_iops, disk_throughput, ebs_volume_type }
    }
}
