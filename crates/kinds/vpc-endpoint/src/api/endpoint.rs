//! VpcEndpoint. Both versions have this one schema, so that a write through either loses nothing.

use hawser_engine::Condition;
use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::CustomDns;

/// The endpoint that you want. It is an IPv4 interface endpoint with AWS's default policy, to a service in its own
/// region.
///
/// Its account, region, VPC and service are fixed once it exists. An edit that asks for others gives ImmutableField,
/// and hawser changes and repairs nothing until you undo it. Before the endpoint exists, such an edit starts afresh.
///
/// Omitting a field removes nothing. The object stays Ready, and names what is left in that condition's message, in a
/// DifferenceLeftAlone event and in `hawser plan`. An empty string, list or object asks for nothing, just as an omitted
/// one does, but it also removes what the field has made.
///
/// A new object adopts the endpoint and the security group that have its name and this cluster's tag, and raises an
/// Adopted event. It adds what the spec asks for. Rules and security groups that the spec lacks are listed in a
/// ChangesDeferred warning, and are removed with the next edit or by `hawser approve --left-alone`.
///
/// After a takeover, that warning also lists the parts of the spec that aws-vpce-operator ignored. hawser acts on them
/// when you next edit the spec, or if the endpoint has gone, so read the warning first. An edit does not count if it is
/// held before any of its steps is taken and you then revert it.
///
/// - A tagged rule that the spec lacks is revoked, another security group is detached, a node group that only hawser
///   finds gets its rules, and enablePrivateDns takes effect. If the spec names no zone, the old record is deleted.
///   `hawser approve --left-alone` makes these changes without an edit. Those below need the edit.
/// - If the hostname or zone is not the record's, the new record is written and the old one deleted. So is the old
///   zone, if aws-vpce-operator made it and the spec still asks for a zone by name.
/// - Subnets that were discovered with no tag at all give NoSubnets until you tag them. None is detached.
/// - assumeRoleArn is used. A role in another account gives ImmutableField, and so does a service or vpc.ids that the
///   endpoint does not match.
///
/// An object with the same name in another namespace reports Conflict, and takes the endpoint over when this one is
/// deleted, if both lead to the same cluster name, account, region, VPC and service. Any other namesake gets an
/// endpoint of its own. If the successor is deleted before it has adopted the endpoint, the endpoint stays in AWS.
#[derive(CustomResource, Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[kube(
    group = "avo.openshift.io",
    version = "v1alpha2",
    kind = "VpcEndpoint",
    doc = "An AWS interface endpoint with its security group and, if wanted, a private DNS name and a Service.",
    namespaced,
    shortname = "vpce",
    status = "VpcEndpointStatus",
    derive = "Default",
    // An object may have no spec, and must still be deletable. kube has no option for that.
    attr = "cfg_attr(true, serde(default))",
    printcolumn(name = "Ready", type_ = "string", json_path = ".status.conditions[?(@.type==\"Ready\")].status"),
    printcolumn(name = "Status", type_ = "string", json_path = ".status.status"),
    printcolumn(name = "ID", type_ = "string", json_path = ".status.vpcEndpointId"),
    printcolumn(name = "Record", type_ = "string", json_path = ".status.resourceRecordSet", priority = 1),
    printcolumn(name = "Age", type_ = "date", json_path = ".metadata.creationTimestamp"),
    printcolumn(name = "Reason", type_ = "string", json_path = ".status.conditions[?(@.type==\"Ready\")].reason")
)]
#[serde(default, rename_all = "camelCase")]
#[schemars(extend("required" = ["securityGroup"], "x-kubernetes-validations" = [
    {
        "rule": "!has(self.region) || self.region == '' || !has(self.vpc) || !has(self.vpc.autoDiscoverSubnets) \
                 || !self.vpc.autoDiscoverSubnets",
        "message": "region cannot be combined with vpc.autoDiscoverSubnets",
    },
    {
        "rule": "!has(self.region) || self.region == '' || !has(self.customDns) \
                 || !has(self.customDns.route53PrivateHostedZone) \
                 || !has(self.customDns.route53PrivateHostedZone.autoDiscoverPrivateHostedZone) \
                 || !self.customDns.route53PrivateHostedZone.autoDiscoverPrivateHostedZone",
        "message": "region cannot be combined with autoDiscoverPrivateHostedZone",
    },
    {
        "rule": "has(self.serviceName) || has(self.serviceNameRef) && (has(self.serviceNameRef.name) \
                 || has(self.serviceNameRef.valueFrom) && has(self.serviceNameRef.valueFrom.awsEndpointServiceRef))",
        "message": "name the service in serviceName or serviceNameRef",
    },
]))]
pub struct VpcEndpointSpec {
    /// The PrivateLink service to connect to, like com.amazonaws.vpce.us-east-1.vpce-svc-0123456789abcdef0. It cannot
    /// change once the endpoint exists.
    pub service_name: String,
    /// Where the service's name comes from when serviceName is empty.
    pub service_name_ref: ServiceNameRef,
    /// The rules of the security group that hawser makes for the endpoint.
    ///
    /// hawser puts back a rule that is missing. It revokes only rules that have the operator's tag, so a rule that
    /// somebody added by hand stays. It detaches any other security group from the endpoint. Revoking and detaching are
    /// destructive, and aws-vpce-operator does neither.
    pub security_group: SecurityGroup,
    /// An IAM role to assume, with the credentials of awsCredentialOverrideRef or else with hawser's own identity. Give
    /// the role hawser's IAM policy. A role that is assumed with hawser's own identity must match
    /// `--aws-allowed-roles`.
    ///
    /// You can change or omit it as long as the object still leads to the same account. Otherwise the object reports
    /// ImmutableField and changes nothing, and a deletion still finds the endpoint. aws-vpce-operator ignores this
    /// field.
    pub assume_role_arn: String,
    /// A Secret whose credentials replace hawser's for this object. If the Secret is missing or incomplete, the object
    /// reports InvalidCredentials: hawser never falls back to its own identity.
    ///
    /// An edit of the Secret takes effect at once. The credentials may change, or be omitted, as long as the object
    /// still leads to the same account. Objects with the same credentials share one session, which hawser renews before
    /// it ends.
    ///
    /// Deleting the object needs these credentials, so delete the Secret afterwards.
    pub aws_credential_override_ref: SecretRef,
    /// The AWS region. By default it is the cluster's. It cannot change once the endpoint exists, and omitting it then
    /// gives ImmutableField unless the cluster's region is the same.
    ///
    /// The API server refuses this field together with vpc.autoDiscoverSubnets or autoDiscoverPrivateHostedZone, even
    /// if it names the cluster's own region. So list the subnets in vpc.subnetIds, and name the zone by domainName or
    /// id.
    ///
    /// To discover subnets in another region, leave this out and name the region in the annotation `hawser.dev/region`.
    /// If you set both, they must agree. aws-vpce-operator ignores that annotation and would look in the cluster's
    /// region, so do not hand such an object back to it.
    pub region: String,
    /// Makes the service's own private DNS name resolve to the endpoint. hawser then does not act on customDns. It
    /// switches this on once the endpoint is available, and the VPC must have DNS support and DNS hostnames. For S3 the
    /// name applies to the VPC itself and not only to inbound resolver endpoints, so you need no gateway endpoint.
    ///
    /// If you omit this, private DNS stays on. Only false switches it off, which is destructive. Private DNS that
    /// hawser did not switch on is left alone.
    ///
    /// aws-vpce-operator's CRD fills in false for an omitted value, which hawser cannot tell from an edit. hawser's own
    /// CRD does not.
    #[schemars(with = "bool")]
    pub enable_private_dns: Option<bool>,
    /// The VPC and the subnets of the endpoint. Either list subnetIds, or set autoDiscoverSubnets.
    ///
    /// hawser puts back a subnet that is missing. It detaches one only after you change subnetIds, subnetTags or
    /// autoDiscoverSubnets to another value, and never because you omit them. A subnet that somebody else attached, or
    /// that has lost its tags, is left alone.
    ///
    /// Detaching is destructive. An availability zone takes only one subnet, so to swap subnets hawser detaches the old
    /// one first, in one zone at a time. An endpoint with a single subnet is unreachable meanwhile.
    pub vpc: VpcSelection,
    /// A DNS name of your choice for the endpoint. If you omit this, the record, its zone and the Service stay.
    pub custom_dns: CustomDns,
    /// From v1alpha1: the hostname of the record, unless customDns gives one. If you omit it, the record stays.
    ///
    /// Setting any of the three v1alpha1 fields makes hawser discover the subnets and use the cluster's private zone,
    /// unless vpc or customDns says otherwise. aws-vpce-operator's CRD drops all three when it stores an object, which
    /// then reports NoSubnets. Install hawser's CRD and apply the manifest again.
    #[schemars(with = "String")]
    pub subdomain_name: Option<String>,
    /// From v1alpha1: an ExternalName Service for the record, unless customDns names one. If you omit it, the Service
    /// stays. An empty name deletes it.
    #[schemars(with = "NameRef")]
    pub external_name_service: Option<NameRef>,
    /// From v1alpha1: a second private zone, found or created by name, that gets the same record. If you omit it, that
    /// zone and its record stay. An empty string removes them.
    #[schemars(with = "String")]
    pub addtl_hosted_zone_name: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
#[schemars(extend("required" = ["name"]))]
pub struct NameRef {
    /// The object's name.
    pub name: String,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
#[schemars(extend("x-kubernetes-map-type" = "atomic"))]
pub struct SecretRef {
    /// A Secret that holds `role_arn`, or else `aws_access_key_id` and `aws_secret_access_key`. hawser assumes such a
    /// role with its own identity, so the role must match `--aws-allowed-roles`.
    pub name: String,
    /// The Secret's namespace. By default it is this object's. Any other must be in `--aws-credential-namespaces`.
    pub namespace: String,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct ServiceNameRef {
    /// The service's name.
    pub name: String,
    /// An object that tells the service's name.
    pub value_from: ServiceNameSource,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct ServiceNameSource {
    /// A HyperShift AWSEndpointService in this namespace. The VpcEndpoint waits until that object tells the service's
    /// name. If it goes later, hawser uses the name in the status.
    pub aws_endpoint_service_ref: NameRef,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct SecurityGroup {
    /// Traffic that may reach the endpoint. Removing or changing an item revokes its rule, and an empty list revokes
    /// them all. If you omit the list, no rule is revoked.
    #[schemars(with = "Vec<RuleSpec>")]
    pub ingress_rules: Option<Vec<RuleSpec>>,
    /// Traffic that may leave the endpoint. Edits work as for ingressRules. AWS's own rule that allows all outgoing
    /// traffic stays, so this list restricts nothing.
    #[schemars(with = "Vec<RuleSpec>")]
    pub egress_rules: Option<Vec<RuleSpec>>,
    /// Makes rules that have no cidrIp apply to the VPC's primary CIDR, in place of the nodes' security groups.
    ///
    /// If you omit it after it was true, the rules for the CIDR stay beside new ones for the nodes. Only false revokes
    /// them. aws-vpce-operator's CRD fills in false for an omitted value, which hawser cannot tell from an edit.
    /// hawser's own CRD does not.
    #[schemars(with = "bool")]
    pub use_vpc_cidr: Option<bool>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct RuleSpec {
    /// tcp, udp, icmp, icmpv6, a protocol number, or all. aws-vpce-operator fails on every pass for a rule that AWS
    /// stores in another form, as it does for all, or for a cidrIp with host bits.
    pub protocol: String,
    /// The first port, or the ICMP type.
    pub from_port: i32,
    /// The last port, or the ICMP code.
    pub to_port: i32,
    /// The IPv4 addresses at the other end. Dropping this from a rule is an edit, which replaces the rule.
    ///
    /// Without it, the other end is the VPC's primary CIDR if useVpcCidr is true, and otherwise each of the nodes'
    /// security groups. hawser revokes the rules for a group that is no longer one of these:
    ///
    /// - On EKS, the group whose tag aws:eks:cluster-name is the cluster's name.
    /// - On OpenShift, the groups that have OpenShift's or Cluster API's tag for the cluster, and whose name is the
    ///   cluster's followed by -master-sg, -worker-sg, -controlplane or -node.
    /// - The groups in `--node-security-groups`.
    #[schemars(extend("format" = "cidr"))]
    pub cidr_ip: String,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
#[schemars(extend("x-kubernetes-validations" = [
    {
        "rule": "has(self.autoDiscoverSubnets) && self.autoDiscoverSubnets \
                 || (!has(self.ids) || size(self.ids) == 0) && (!has(self.tags) || size(self.tags) == 0)",
        "message": "ids and tags need autoDiscoverSubnets: true",
    },
    {
        "rule": "!has(self.ids) || size(self.ids) == 0 || !has(self.subnetIds) || size(self.subnetIds) == 0",
        "message": "ids cannot be combined with subnetIds",
    },
]))]
pub struct VpcSelection {
    /// Finds the subnets by their tags, and ignores subnetIds. It cannot be combined with region.
    ///
    /// A subnet must have all subnetTags. Unless ids or tags choose the VPC, it must also have the tag
    /// `kubernetes.io/cluster/CLUSTER`, where CLUSTER is the cluster's name. EKS subnets may lack that tag, so set ids
    /// there. If any of the matching subnets have the tag `kubernetes.io/role/internal-elb`, only those count. Unlike
    /// aws-vpce-operator, hawser never takes a subnet that matches no tag at all.
    ///
    /// hawser takes one subnet in each availability zone of the service: the one that is already attached, or else the
    /// one with the lowest id. If it finds none, the object reports NoSubnets and nothing is detached.
    #[schemars(with = "bool")]
    pub auto_discover_subnets: Option<bool>,
    /// The exact subnets to attach, when they are not discovered. The endpoint is made in their VPC.
    pub subnet_ids: Vec<String>,
    /// The VPCs in which to discover subnets. hawser chooses once, and takes the VPC with the fewest endpoints, or in a
    /// tie the lowest id. This needs autoDiscoverSubnets, and cannot be combined with subnetIds.
    pub ids: Vec<String>,
    /// Like ids, but hawser chooses among the VPCs that have all these tags.
    pub tags: Vec<Tag>,
    /// More tags that a discovered subnet must have.
    pub subnet_tags: Vec<Tag>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Tag {
    /// The tag's key.
    pub key: String,
    /// The tag's value. On a subnet, an empty one matches any.
    pub value: String,
}

/// What exists in AWS.
///
/// hawser checks a settled or stuck object every 15 minutes, and work in progress every 10 seconds. It notices a change
/// to the Service at once. It tries again after a failure in 1 second, doubling to 30 seconds.
///
/// Each write raises a Created, Updated or Deleted event. For a destructive step that is a warning, which says what was
/// lost.
///
/// A deletion removes the record, the zone, the endpoint and the security group, in that order, but spares whatever
/// another object names. Its events are CleanupStarted, CleanupBlocked, CleanupFailed, and CleanupComplete or
/// HandedOver. With `hawser.dev/deletion-policy: keep`, only the Kubernetes Service goes. Deleting the CRD keeps the
/// Services too.
///
/// An object can vanish without a deletion, for example if it is deleted just as it gets its finalizer. hawser then
/// deletes what it has just made for it in AWS. What it adopted stays, and so does a rule that it added to an adopted
/// group.
#[serde_with::apply(String => #[serde(skip_serializing_if = "String::is_empty")])]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct VpcEndpointStatus {
    /// The endpoint's state as AWS spells it, such as pendingAcceptance or available.
    ///
    /// If the endpoint has gone, hawser makes a new one and points the record to it. It replaces a rejected endpoint
    /// after 5 seconds, doubling to 10 minutes, which is destructive. A failed or expired endpoint is only reported,
    /// with AWS's reason if there is one.
    pub status: String,
    /// The endpoint's id. The endpoint is named `CLUSTER-OBJECT-vpce`, after the cluster and this object. That leaves
    /// out the namespace, so the second of two objects with one name in one VPC reports Conflict.
    pub vpc_endpoint_id: String,
    /// The service that the endpoint connects to.
    pub vpc_endpoint_service_name: String,
    /// The id of the endpoint's security group, which is named `CLUSTER-OBJECT-sg`, after the cluster and this object.
    /// Where EC2 would refuse that name, only the Name tag has it: the group's own name gets `cluster-` before a
    /// leading `sg-`, and is cut to 255 characters.
    pub security_group_id: String,
    /// The VPC that was chosen.
    pub vpc_id: String,
    /// The cluster's name in AWS names and tags.
    ///
    /// What hawser makes is tagged `kubernetes.io/cluster/CLUSTER` with this name,
    /// `kubernetes.io/aws-vpce-operator=managed` and `red-hat-managed=true`. A new endpoint and security group also get
    /// `hawser.dev/namespace`. hawser puts back a tag that is missing.
    pub infra_id: String,
    /// The id of the private zone.
    pub hosted_zone_id: String,
    /// The full name of the record in that zone.
    pub resource_record_set: String,
    /// The id of the zone that addtlHostedZoneName names.
    pub addtl_hosted_zone_id: String,
    /// The full name of the record in that second zone.
    pub addtl_resource_record_set: String,
    /// Ready sums up those of AWSVpcEndpointReady, AWSSecurityGroupReady, AWSRoute53RecordReady, AWSRoute53TagsReady
    /// and ExternalNameServiceReady that apply. A part that fails holds up only the parts that need it. A condition
    /// that is False has one of these reasons:
    ///
    /// - pendingAcceptance, pending, rejected or another of AWS's words: the endpoint is in that state.
    /// - Pending, Deleting or VpcEndpointChanged: work is in progress.
    /// - AccessDenied or AWSError: a call failed, and the message names it and quotes AWS. A reply that is cut short,
    ///   too large, too slow or not from AWS also gives AWSError, and is never taken to mean that a resource is absent.
    /// - InvalidSpec: the message names the field. Nothing is written to AWS, unless the only fault is in the zone's id
    ///   or the Service's target. You can still delete the object, unless its `hawser.dev/deletion-policy` is neither
    ///   keep nor delete.
    /// - MissingClusterInfo: the message names the flag or the object that is missing.
    /// - NoSubnets: no subnet was found.
    /// - NoSourceGroups: no security group of the nodes was found. The endpoint is still made.
    /// - Conflict: a security group, endpoint, zone, record or Service of that name is somebody else's, or something
    ///   holds up a deletion. The message says which.
    /// - ImmutableField: the spec asks for another account, region, VPC or service.
    /// - InvalidCredentials: a Secret with credentials is missing or incomplete.
    /// - NotAllowed: a role is not in `--aws-allowed-roles`, or a Secret's namespace is not in
    ///   `--aws-credential-namespaces`.
    /// - AwaitingApproval: steps are held, and the condition of that name lists them.
    /// - Paused: the object has `hawser.dev/paused: "true"`. hawser makes no call to AWS for it, and a deletion waits.
    /// - UnknownError: a request to Kubernetes failed, or the pass ran out of time.
    ///
    /// aws-vpce-operator's IAM policy lacks seven actions that hawser uses:
    ///
    /// - Without ec2:RevokeSecurityGroupIngress and ec2:RevokeSecurityGroupEgress, a rule that has left the spec stays
    ///   open, and the security group reports AccessDenied.
    /// - Without route53:GetChange, the object is Ready before a new record has reached all name servers.
    /// - Without route53:ListHostedZones and route53:ListTagsForResources, the periodic checks in a VPC with more than ten
    ///   zones make three calls for each zone in place of one. After a start, AWS denies one call for each identity and
    ///   region, and hawser then stops trying.
    /// - Without route53:DeleteVPCAssociationAuthorization, the authorisation stays, with a warning.
    /// - Without route53:DisassociateVPCFromHostedZone, a VPC that has left associatedVpcs stays in the zone, and the
    ///   record reports AccessDenied. A deletion still goes on.
    ///
    /// While steps are held, harmless steps for the object's other resources go first. Those that must wait for AWS go
    /// on at the next resync, or with the approval. One approval covers a whole create, however long the endpoint waits
    /// for acceptance, a whole deletion, or the replacement of a rejected endpoint. A step that the plan could not show
    /// needs another approval:
    ///
    /// - The create that follows when an edit starts afresh in another account, region or VPC.
    /// - Deleting a zone that another object's record has left in the meantime.
    /// - Deleting a record whose successor did not come after a rename.
    ///
    /// A deletion reports Conflict and waits while a namesake in another namespace lacks working credentials or its
    /// service's name. It also waits for a namesake in another shard that discovers its subnets with that shard's own
    /// AWS identity, until that object has reported Conflict or is 30 seconds old. With vpc.subnetIds or vpc.ids there
    /// is no such wait.
    pub conditions: Vec<Condition>,
    /// The generation of the object that this status describes.
    pub observed_generation: Option<i64>,
}
