//! Route 53's zones and records.

use std::collections::BTreeSet;
use std::fmt;

use serde::{Deserialize, Serialize};

use super::Tags;

pub const RECORD_TTL: i64 = 300;

/// A domain name in the one form in which equal names are equal text: lower case, with no final dot.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct DnsName(String);

impl DnsName {
    pub fn new(text: &str) -> Self {
        Self(text.strip_suffix('.').unwrap_or(text).replace(r"\052", "*").to_ascii_lowercase())
    }

    pub fn unless_empty(text: &str) -> Option<Self> {
        (!text.is_empty()).then(|| Self::new(text))
    }

    pub fn within(&self, zone: &Self) -> Self {
        Self(format!("{self}.{zone}"))
    }

    pub fn is_within(&self, zone: &Self) -> bool {
        self.0.strip_suffix(&zone.0).is_some_and(|labels| labels.ends_with('.'))
    }

    /// As Route 53 lists it.
    pub fn escaped(&self) -> String {
        format!("{}.", self.0.replace('*', r"\052"))
    }

    /// Whether this is one of the names that AWS gives that endpoint.
    pub fn is_of_endpoint(&self, id: &str) -> bool {
        self.endpoint_id() == Some(id)
    }

    /// The id with which each of an endpoint's names begins. S3's have `*.` before it, which stands for a bucket.
    pub fn endpoint_id(&self) -> Option<&str> {
        let name = self.0.strip_prefix("*.").unwrap_or(&self.0);
        let (digits, _) = name.strip_prefix("vpce-")?.split_once('-')?;
        digits.bytes().all(|c| c.is_ascii_alphanumeric()).then(|| &name[.."vpce-".len() + digits.len()])
    }

    /// Whether Kubernetes takes it as the `externalName` of a Service.
    pub fn suits_a_service(&self) -> bool {
        let is_plain = |label: &str| label.bytes().all(|c| c.is_ascii_alphanumeric() || c == b'-');
        self.0.split('.').all(|label| is_plain(label) && !label.starts_with('-') && !label.ends_with('-'))
    }

    pub fn flaw(&self) -> Option<&'static str> {
        let allowed = |c: u8| c.is_ascii_alphanumeric() || b"-_*.".contains(&c);
        if !self.0.bytes().all(allowed) {
            Some("a DNS name has only letters, digits, dots, hyphens, underscores and *")
        } else if self.0.split('.').any(|label| !(1..=63).contains(&label.len())) {
            Some("each part of a DNS name has 1 to 63 characters")
        } else {
            (self.0.len() > 253).then_some("a DNS name has at most 253 characters")
        }
    }
}

impl fmt::Display for DnsName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

/// A zone's id without `/hostedzone/`.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct ZoneId(String);

impl ZoneId {
    pub fn new(text: &str) -> Self {
        Self(text.trim_start_matches('/').trim_start_matches("hostedzone/").to_owned())
    }

    pub fn unless_empty(text: &str) -> Option<Self> {
        (!text.is_empty()).then(|| Self::new(text))
    }

    pub fn is_well_formed(&self) -> bool {
        (1..=32).contains(&self.0.len()) && self.0.bytes().all(|c| c.is_ascii_alphanumeric())
    }
}

impl fmt::Display for ZoneId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct ZoneVpc {
    pub id: String,
    pub region: String,
}

/// A zone as the list of a VPC's zones shows it.
#[derive(Clone, Debug, PartialEq)]
pub struct ListedZone {
    pub id: ZoneId,
    pub name: DnsName,
    /// Route 53 refuses every call on a zone of another account, or of one of AWS's services.
    pub is_in_account: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Zone {
    pub id: ZoneId,
    pub name: DnsName,
    pub comment: String,
    pub caller_reference: String,
    pub vpcs: BTreeSet<ZoneVpc>,
    /// Read only for a zone that may be hawser's own.
    pub tags: Tags,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct RecordKey {
    pub zone: ZoneId,
    pub name: DnsName,
}

/// A record set exactly as it was listed, which is how a deletion must quote it.
#[derive(Clone, Debug, PartialEq)]
pub struct RecordSet {
    pub listed_name: String,
    pub type_: String,
    pub ttl: Option<i64>,
    pub values: Vec<String>,
    /// It is an alias or has a routing policy, neither of which hawser ever writes.
    pub routed: bool,
}

impl RecordSet {
    pub fn cname(name: &DnsName, target: &DnsName) -> Self {
        let values = vec![target.to_string()];
        Self { listed_name: name.escaped(), type_: "CNAME".to_owned(), ttl: Some(RECORD_TTL), values, routed: false }
    }

    pub fn name(&self) -> DnsName {
        DnsName::new(&self.listed_name)
    }

    /// Where it points, if it is a plain CNAME.
    pub fn target(&self) -> Option<DnsName> {
        let is_plain_cname = self.type_ == "CNAME" && !self.routed;
        if is_plain_cname { self.values.first().map(|value| DnsName::new(value)) } else { None }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_are_equal_whatever_their_case_final_dot_or_escapes() {
        assert_eq!(DnsName::new(r"\052.Apps.Example.com."), DnsName::new("*.apps.example.com"));
        assert_eq!(DnsName::new("*.Example.com").escaped(), r"\052.example.com.");
    }

    #[test]
    fn an_endpoint_is_not_mistaken_for_one_with_a_longer_id() {
        let name = DnsName::new("vpce-12-abcd.vpce-svc-1.us-east-1.vpce.amazonaws.com");
        assert_eq!(["vpce-12", "vpce-1", ""].map(|id| name.is_of_endpoint(id)), [true, false, false]);
    }

    #[test]
    fn s3s_names_begin_with_a_wildcard() {
        assert!(DnsName::new(r"\052.vpce-12-abcd.s3.us-east-1.vpce.amazonaws.com").is_of_endpoint("vpce-12"));
    }

    #[test]
    fn both_forms_of_a_zone_id_are_one_id() {
        assert_eq!(ZoneId::new("/hostedzone/Z1"), ZoneId::new("Z1"));
    }
}
