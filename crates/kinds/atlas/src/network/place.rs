//! Where a container is, how a spec names one, and the steps that make and remove it.

use std::fmt;

use hawser_engine::{Change, Invalid, Step, Verb};
use ipnet::IpNet;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::api::{Cloud, ContainerSpec};
use crate::client::network::{Container, ContainerSettings};
use crate::private_endpoint::region;

/// A region of AWS or Azure in Atlas's spelling, or all of GCP.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Place {
    pub cloud: Cloud,
    region: Option<String>,
}

impl Place {
    pub fn new(cloud: Cloud, region: Option<&str>) -> Self {
        Self { cloud, region: region.filter(|_| cloud != Cloud::Gcp).map(|name| region::in_atlas(cloud, name)) }
    }

    pub fn of(container: &Container) -> Self {
        Self::new(container.settings.provider_name, container.settings.any_region())
    }

    pub fn in_spec(spec: &ContainerSpec) -> Self {
        Self::new(spec.provider, spec.region.as_deref())
    }

    pub fn container_name(&self) -> String {
        format!("network container in {self}")
    }

    pub fn create_container<A>(&self, block: Option<&str>, action: fn(ContainerSettings) -> A) -> Step<A> {
        let region_on = |cloud| self.region.clone().filter(|_| self.cloud == cloud);
        let settings = ContainerSettings {
            provider_name: self.cloud,
            atlas_cidr_block: block.map(str::to_owned),
            region_name: region_on(Cloud::Aws),
            region: region_on(Cloud::Azure),
            regions: Vec::new(),
        };
        Step::new(Verb::Create, self.container_name(), "the project has none there")
            .changing(Change::between("", &Value::Null, &json!(settings)))
            .by(action(settings))
    }

    /// Has no action yet.
    pub fn delete_container<A>(&self, why: &str) -> Step<A> {
        Step::new(Verb::Delete, self.container_name(), why)
            .losing("its addresses are no longer reserved, and a later cluster there may get others")
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.cloud.as_str())?;
        self.region.iter().try_for_each(|region| write!(f, " {region}"))
    }
}

/// How a spec names a container.
#[derive(Clone, Debug, PartialEq)]
pub enum ContainerChoice {
    Id(String),
    At(Place),
}

impl ContainerChoice {
    pub fn is(&self, container: &Container) -> bool {
        match self {
            Self::Id(id) => *id == container.id,
            Self::At(place) => *place == Place::of(container),
        }
    }
}

pub fn check_block(path: impl Into<String>, block: Option<&str>) -> Option<Invalid> {
    let block = block.filter(|block| block.parse::<IpNet>().is_err())?;
    Some(Invalid::new(path, format!("{block:?} is not a network like 10.8.0.0/21")))
}
