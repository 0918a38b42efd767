//! The writes that a plan can ask for.

use hawser_engine::Address;
use k8s_openapi::api::core::v1::Service;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::OwnerReference;

use crate::aws::{AssociationCall, RecordChange};
use crate::endpoint::memo::Association;
use crate::model::{
    Direction, DnsName, Modification, NewEndpoint, RecordKey, RecordSet, Rule, StoredRule, Tags, ZoneId,
};

#[derive(Clone, Debug, PartialEq)]
pub enum Action {
    Group(GroupAction),
    Endpoint(EndpointAction),
    Dns(DnsAction),
    Service(ServiceAction),
    Disown { service: Address, owner_uid: String },
}

#[derive(Clone, Debug, PartialEq)]
pub enum GroupAction {
    Create { vpc: String, name: String, tags: Tags },
    Tag { id: String, tags: Tags },
    Authorize { id: String, direction: Direction, rules: Vec<Rule>, tags: Tags },
    Revoke(StoredRule),
    Delete { id: String },
}

#[derive(Clone, Debug, PartialEq)]
pub enum EndpointAction {
    Create(NewEndpoint),
    Modify { id: String, modification: Modification },
    Tag { id: String, tags: Tags },
    Delete { id: String },
}

#[derive(Clone, Debug, PartialEq)]
pub enum DnsAction {
    CreateZone { name: DnsName, vpc: String, reference: String },
    TagZone { id: ZoneId, tags: Tags },
    DeleteZone { id: ZoneId },
    ChangeRecord { change: RecordChange, key: RecordKey, set: RecordSet },
    ChangeAssociation { call: AssociationCall, association: Association },
}

#[derive(Clone, Debug, PartialEq)]
pub enum ServiceAction {
    Create(Box<Service>),
    Point { name: String, version: String, target: DnsName },
    ReplaceOwners { name: String, version: String, owner: Option<OwnerReference> },
    Delete { name: String, uid: String },
}
