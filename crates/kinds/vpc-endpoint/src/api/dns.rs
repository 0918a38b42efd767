//! A VpcEndpoint's `customDns`.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{NameRef, SecretRef};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct CustomDns {
    /// A Route 53 private zone and a record in it.
    pub route53_private_hosted_zone: PrivateZone,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
#[schemars(extend("x-kubernetes-validations" = [{
    "rule": "!has(self.id) || self.id == '' || (!has(self.domainName) || self.domainName == '') && !has(self.domainNameRef)",
    "message": "id cannot be combined with domainName or domainNameRef",
}]))]
pub struct PrivateZone {
    /// Uses the VPC's zone that is named after the cluster's base domain. It cannot be combined with region.
    pub auto_discover_private_hosted_zone: bool,
    /// Uses the zone with this id.
    pub id: String,
    /// Uses the VPC's zone of this name, and creates it if there is none. A zone that the VPC gets through a Route 53
    /// Profile is not seen, and would be hidden: name that one by id.
    pub domain_name: String,
    /// Like domainName, with the name taken from elsewhere.
    pub domain_name_ref: DomainNameRef,
    /// More VPCs in which the zone is to resolve, usually of other accounts. An empty list takes out those that this
    /// object put in, and an omitted one takes out none.
    #[schemars(with = "Vec<AssociatedVpc>")]
    pub associated_vpcs: Option<Vec<AssociatedVpc>>,
    /// A CNAME record that points to the endpoint. An empty hostname deletes it, and omitting this does not.
    #[schemars(with = "RecordSpec")]
    pub record: Option<RecordSpec>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct DomainNameRef {
    /// The zone's name.
    pub name: String,
    /// An object that tells the zone's name.
    pub value_from: DomainNameSource,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct DomainNameSource {
    /// An OpenShift DNS object, whose base domain is the name.
    pub dns_ref: NameRef,
    /// The HostedControlPlane in this namespace, whose API hostname gives the name and whose infraID names the cluster.
    pub hosted_control_plane_ref: Option<ControlPlaneRef>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct ControlPlaneRef {
    /// Says that the namespace is this object's, which is the only choice.
    pub namespace_field_ref: FieldRef,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
#[schemars(extend("required" = ["fieldPath"]))]
pub struct FieldRef {
    /// Always .metadata.namespace.
    #[schemars(extend("enum" = [".metadata.namespace"]))]
    pub field_path: String,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct AssociatedVpc {
    /// The VPC's id.
    pub vpc_id: String,
    /// The VPC's region.
    pub region: String,
    /// Credentials of the account that owns the VPC.
    pub credentials_secret_ref: SecretRef,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
#[schemars(extend("required" = ["hostname"], "x-kubernetes-validations" = [{
    "rule": "self.hostname != '' || !has(self.externalNameService) || self.externalNameService.name == ''",
    "message": "externalNameService needs a hostname",
}]))]
pub struct RecordSpec {
    /// The record's name within the zone. When empty, there is no record.
    pub hostname: String,
    /// An ExternalName Service in this namespace that points to the record. An empty name deletes it, and omitting
    /// this does not.
    #[schemars(with = "NameRef")]
    pub external_name_service: Option<NameRef>,
}
