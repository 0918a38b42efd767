use std::collections::BTreeMap;

use super::Account;
use crate::route53::all_records;
use crate::wire::{Method, Params, Xml};
use crate::{ApiError, EndpointState, Record, Rule, ZoneVpc};

pub type Tags = BTreeMap<String, String>;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Endpoint {
    pub id: String,
    pub vpc: String,
    pub service_name: String,
    pub state: EndpointState,
    /// Sorted ids.
    pub subnets: Vec<String>,
    /// Sorted ids.
    pub groups: Vec<String>,
    pub private_dns_enabled: bool,
    /// The regional name, one name per zone, then the private name if that is on. Empty without subnets.
    pub dns_entries: Vec<DnsEntry>,
    pub tags: Tags,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DnsEntry {
    pub name: String,
    pub zone_id: String,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SecurityGroup {
    pub id: String,
    pub vpc: String,
    pub name: String,
    pub description: String,
    /// Sorted, ingress first. Includes the egress rule that every new group has.
    pub rules: Vec<GroupRule>,
    pub tags: Tags,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct GroupRule {
    pub rule: Rule,
    pub id: String,
    pub tags: Tags,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Zone {
    /// Without `/hostedzone/`.
    pub id: String,
    /// With a final dot.
    pub name: String,
    pub comment: Option<String>,
    pub caller_reference: String,
    pub vpcs: Vec<ZoneVpc>,
    /// The VPCs that have an association authorisation.
    pub authorized_vpcs: Vec<ZoneVpc>,
    pub tags: Tags,
}

/// Reading back what exists, whoever made it.
impl Account {
    /// The endpoints that are not `deleted`.
    pub async fn endpoints(&self) -> Result<Vec<Endpoint>, ApiError> {
        let listed = self.call_ec2("DescribeVpcEndpoints", Params::default()).await?;
        let endpoint = |item: &Xml| {
            let state = self.endpoint_state(item.text("vpcEndpointId"))?;
            (state != EndpointState::Deleted).then(|| Endpoint::from_item(item, state))
        };
        Ok(listed.all("vpcEndpointSet/item").into_iter().filter_map(endpoint).collect())
    }

    /// The security groups, but for each VPC's `default`.
    pub async fn security_groups(&self) -> Result<Vec<SecurityGroup>, ApiError> {
        let groups = self.call_ec2("DescribeSecurityGroups", Params::default()).await?;
        let rules = self.call_ec2("DescribeSecurityGroupRules", Params::default()).await?;
        let rules = rules.all("securityGroupRuleSet/item");
        let groups =
            groups.all("securityGroupInfo/item").into_iter().filter(|item| item.text("groupName") != "default");
        Ok(groups.map(|item| SecurityGroup::from_item(item, &rules)).collect())
    }

    /// The zones that the account owns.
    pub async fn zones(&self) -> Result<Vec<Zone>, ApiError> {
        let ids: Vec<_> = (self.cloud.state().zones.iter())
            .filter(|(_, zone)| zone.owner.account == self.scope.account)
            .map(|(id, _)| id.clone())
            .collect();
        let mut zones = Vec::new();
        for id in ids {
            match self.zone(&id).await {
                // A client deleted it meanwhile.
                Err(error) if error.code == "NoSuchHostedZone" => {}
                zone => zones.push(zone?),
            }
        }
        Ok(zones)
    }

    pub async fn zone(&self, id: &str) -> Result<Zone, ApiError> {
        let zone = self.route53(Method::GET, &format!("hostedzone/{id}"), "").await?;
        let tags = self.route53(Method::GET, &format!("tags/hostedzone/{id}"), "").await?;
        let authorized = self.route53(Method::GET, &format!("hostedzone/{id}/authorizevpcassociation"), "").await?;
        Ok(Zone {
            id: id.into(),
            name: zone.text("HostedZone/Name").into(),
            comment: zone.optional("HostedZone/Config/Comment"),
            caller_reference: zone.text("HostedZone/CallerReference").into(),
            vpcs: zone_vpcs(&zone),
            authorized_vpcs: zone_vpcs(&authorized),
            tags: pairs(&tags, "ResourceTagSet/Tags/Tag", "Key", "Value"),
        })
    }

    /// A zone's records in Route 53's order, without SOA and NS.
    pub async fn records(&self, zone: &str) -> Result<Vec<Record>, ApiError> {
        let _turn = self.cloud.turn.lock().await;
        let sets = all_records(&self.cloud, &self.scope, zone).await?;
        Ok(sets.iter().map(Record::from_xml).filter(|record| !["SOA", "NS"].contains(&record.kind.as_str())).collect())
    }
}

impl Endpoint {
    fn from_item(item: &Xml, state: EndpointState) -> Self {
        let entry = |it: &Xml| DnsEntry { name: it.text("dnsName").into(), zone_id: it.text("hostedZoneId").into() };
        Self {
            id: item.text("vpcEndpointId").into(),
            vpc: item.text("vpcId").into(),
            service_name: item.text("serviceName").into(),
            state,
            subnets: sorted(item.texts("subnetIdSet/item")),
            groups: sorted(item.texts("groupSet/item/groupId")),
            private_dns_enabled: item.text("privateDnsEnabled") == "true",
            dns_entries: item.all("dnsEntrySet/item").into_iter().map(entry).collect(),
            tags: ec2_tags(item),
        }
    }
}

impl SecurityGroup {
    fn from_item(item: &Xml, all_rules: &[&Xml]) -> Self {
        let id = item.text("groupId");
        let rules = all_rules.iter().filter(|rule| rule.text("groupId") == id).map(|rule| GroupRule {
            rule: Rule::from_item(rule),
            id: rule.text("securityGroupRuleId").into(),
            tags: ec2_tags(rule),
        });
        Self {
            id: id.into(),
            vpc: item.text("vpcId").into(),
            name: item.text("groupName").into(),
            description: item.text("groupDescription").into(),
            rules: sorted(rules.collect()),
            tags: ec2_tags(item),
        }
    }
}

fn zone_vpcs(reply: &Xml) -> Vec<ZoneVpc> {
    let vpc = |vpc: &Xml| ZoneVpc { id: vpc.text("VPCId").into(), region: vpc.text("VPCRegion").into() };
    reply.all("VPCs/VPC").into_iter().map(vpc).collect()
}

fn ec2_tags(item: &Xml) -> Tags {
    pairs(item, "tagSet/item", "key", "value")
}

fn pairs(parent: &Xml, path: &str, key: &str, value: &str) -> Tags {
    parent.all(path).into_iter().map(|tag| (tag.text(key).into(), tag.text(value).into())).collect()
}

fn sorted<T: Ord>(mut items: Vec<T>) -> Vec<T> {
    items.sort();
    items
}
