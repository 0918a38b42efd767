use std::collections::BTreeSet;
use std::fmt;

use crate::route53::ZoneVpc;
use crate::wire::Call;

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Resource {
    Group { id: String },
    Zone { id: String },
    Record { zone: String, name: String, kind: String },
    Authorization { zone: String, vpc: ZoneVpc },
}

impl Resource {
    fn zone(&self) -> Option<&str> {
        match self {
            Self::Group { .. } => None,
            Self::Zone { id: zone } | Self::Record { zone, .. } | Self::Authorization { zone, .. } => Some(zone),
        }
    }
}

impl fmt::Display for Resource {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Group { id } => write!(f, "security group {id}"),
            Self::Zone { id } => write!(f, "hosted zone {id}"),
            Self::Record { zone, name, kind } => write!(f, "{kind} record {name} in zone {zone}"),
            Self::Authorization { zone, vpc } => write!(f, "authorisation to associate {} with zone {zone}", vpc.id),
        }
    }
}

/// What clients made and nobody has removed. Endpoints are not here: their lifecycle says whether they exist.
#[derive(Default)]
pub(crate) struct Ledger(BTreeSet<Resource>);

impl Ledger {
    pub fn created(&mut self, call: &Call, resource: Resource) {
        if call.is_from_client() {
            self.0.insert(resource);
        }
    }

    pub fn removed(&mut self, resource: &Resource) {
        self.0.remove(resource);
    }

    pub fn zone_removed(&mut self, id: &str) {
        self.0.retain(|resource| resource.zone() != Some(id));
    }

    pub fn describe(&self) -> impl Iterator<Item = String> {
        self.0.iter().map(Resource::to_string)
    }
}
