//! The spec's references: their form, and reading the objects that they name.

use std::collections::{BTreeMap, BTreeSet};

use hawser_engine::{Address, ClusterError, Condition, Reader, TypeRef};
use serde::Deserialize;

use crate::aliases::Aliases;
use crate::api::{ComputeServiceAttachment, READY, Reference, given};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sort {
    Project,
    Subnetwork,
    ForwardingRule,
}

impl Sort {
    fn type_(self) -> TypeRef {
        const COMPUTE: &str = "compute.cnrm.cloud.google.com/v1beta1";
        match self {
            Self::Project => TypeRef::referent("resourcemanager.cnrm.cloud.google.com/v1beta1", "Project"),
            Self::Subnetwork => TypeRef::referent(COMPUTE, "ComputeSubnetwork"),
            Self::ForwardingRule => TypeRef::referent(COMPUTE, "ComputeForwardingRule"),
        }
    }
}

pub enum Target<'a> {
    External(&'a str),
    Named(Address),
}

impl Reference {
    /// What the reference points at, or what is wrong with its form.
    pub fn target(&self, sort: Sort, holder: &ComputeServiceAttachment) -> Result<Target<'_>, String> {
        let type_ = sort.type_();
        if let Some(kind) = given(&self.kind).filter(|kind| *kind != type_.kind) {
            return Err(format!("kind must be {}, not {kind:?}", type_.kind));
        }
        match (given(&self.external), given(&self.name), given(&self.namespace)) {
            (Some(project), None, None) if sort == Sort::Project => Ok(Target::External(
                project.strip_prefix("projects/").filter(|id| !id.contains('/')).unwrap_or(project),
            )),
            (Some(external), None, None) => Ok(Target::External(external)),
            (None, Some(name), namespace) => {
                Ok(Target::Named(type_.named(namespace.or(holder.metadata.namespace.as_deref()), name)))
            }
            (Some(_), ..) => Err("external cannot be combined with name or namespace".to_owned()),
            (None, None, _) => Err("either external or name must be set".to_owned()),
        }
    }

    pub fn address(&self, sort: Sort, holder: &ComputeServiceAttachment) -> Option<Address> {
        match self.target(sort, holder) {
            Ok(Target::Named(address)) => Some(address),
            _ => None,
        }
    }
}

/// Every reference of the spec, with its path.
pub fn all(object: &ComputeServiceAttachment) -> impl Iterator<Item = (String, Sort, &Reference)> {
    let spec = &object.spec;
    let single = [
        ("spec.projectRef".to_owned(), Sort::Project, &spec.project_ref),
        ("spec.targetServiceRef".to_owned(), Sort::ForwardingRule, &spec.target_service_ref),
    ];
    let subnets = (spec.nat_subnets.iter().enumerate())
        .map(|(index, subnet)| (format!("spec.natSubnets[{index}]"), Sort::Subnetwork, subnet));
    let accepted = (spec.consumer_accept_lists.iter().flatten().enumerate()).map(|(index, entry)| {
        (format!("spec.consumerAcceptLists[{index}].projectRef"), Sort::Project, &entry.project_ref)
    });
    let rejected = (spec.consumer_reject_lists.iter().flatten().enumerate())
        .map(|(index, project)| (format!("spec.consumerRejectLists[{index}]"), Sort::Project, project));
    single.into_iter().chain(subnets).chain(accepted).chain(rejected)
}

pub fn named(object: &ComputeServiceAttachment) -> BTreeSet<Address> {
    all(object).filter_map(|(_, sort, reference)| reference.address(sort, object)).collect()
}

/// The little that is read of a Project, ComputeSubnetwork or ComputeForwardingRule.
#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct Referent {
    spec: ReferentSpec,
    status: ReferentStatus,
}

#[derive(Debug, Default, Deserialize)]
struct ReferentSpec {
    #[serde(rename = "resourceID")]
    resource_id: Option<String>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct ReferentStatus {
    conditions: Option<Vec<Condition>>,
    self_link: Option<String>,
    number: Option<String>,
}

impl Referent {
    pub fn is_ready(&self) -> bool {
        self.status.conditions.iter().flatten().any(|condition| condition.type_ == READY && condition.is_true())
    }

    pub fn project_id<'a>(&'a self, address: &'a Address) -> &'a str {
        given(&self.spec.resource_id).unwrap_or(&address.name)
    }

    pub fn project_number(&self) -> Option<&str> {
        given(&self.status.number)
    }

    pub fn self_link(&self) -> Option<&str> {
        given(&self.status.self_link)
    }
}

/// The referents that exist.
#[derive(Debug, Default)]
pub struct Referents(pub BTreeMap<Address, Referent>);

impl Referents {
    pub async fn read(addresses: impl IntoIterator<Item = Address>, reader: &Reader) -> Result<Self, ClusterError> {
        let mut found = BTreeMap::new();
        for address in addresses {
            found.extend(reader.get(&address).await?.into_option().map(|referent| (address, referent)));
        }
        Ok(Self(found))
    }

    pub fn aliases(&self) -> Aliases {
        let mut aliases = Aliases::default();
        for (address, referent) in self.0.iter().filter(|(address, _)| address.type_ == Sort::Project.type_()) {
            if let Some(number) = referent.project_number() {
                aliases.tie(referent.project_id(address), number);
            }
        }
        aliases
    }
}
