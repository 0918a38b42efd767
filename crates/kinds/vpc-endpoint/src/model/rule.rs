//! Security group rules in the form in which EC2 stores them, so that equal rules compare equal.

use std::fmt;
use std::ops::RangeInclusive;

use ipnet::Ipv4Net;

use super::Tags;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Direction {
    Ingress,
    Egress,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum OtherEnd {
    /// With its host bits cleared.
    Cidr(Ipv4Net),
    Group(String),
    /// An IPv6 range or a prefix list, which no spec can ask for.
    Other(String),
}

/// A protocol and, where it has them, ports.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Traffic {
    pub protocol: String,
    pub ports: Option<(i32, i32)>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Rule {
    pub direction: Direction,
    pub traffic: Traffic,
    pub other_end: OtherEnd,
}

#[derive(Clone, Debug, PartialEq)]
pub struct StoredRule {
    pub id: String,
    pub group: String,
    pub rule: Rule,
    pub tags: Tags,
}

impl Direction {
    pub const BOTH: [Self; 2] = [Self::Ingress, Self::Egress];
}

impl Traffic {
    const EVERY_PROTOCOL: &str = "-1";

    pub fn new(protocol: &str, from: i32, to: i32) -> Self {
        let given = protocol.to_ascii_lowercase();
        let protocol = match given.parse::<u8>() {
            Ok(1) => "icmp".to_owned(),
            Ok(6) => "tcp".to_owned(),
            Ok(17) => "udp".to_owned(),
            Ok(58) => "icmpv6".to_owned(),
            Ok(number) => number.to_string(),
            Err(_) if given == "all" => Self::EVERY_PROTOCOL.to_owned(),
            Err(_) => given,
        };
        let portless = Self { protocol, ports: None };
        Self { ports: portless.port_range().map(|_| (from, to)), ..portless }
    }

    pub fn has_known_protocol(&self) -> bool {
        self.ports.is_some() || self.protocol == Self::EVERY_PROTOCOL || self.protocol.parse::<u8>().is_ok()
    }

    /// What its two numbers may be. ICMP's are a type and a code.
    pub fn port_range(&self) -> Option<RangeInclusive<i32>> {
        match self.protocol.as_str() {
            "tcp" | "udp" => Some(0..=65535),
            "icmp" | "icmpv6" => Some(-1..=255),
            _ => None,
        }
    }

    pub fn is_reversed(&self) -> bool {
        !self.protocol.starts_with("icmp") && self.ports.is_some_and(|(from, to)| from > to)
    }
}

impl fmt::Display for Direction {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(if *self == Self::Ingress { "ingress" } else { "egress" })
    }
}

impl fmt::Display for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Traffic { protocol, ports } = &self.traffic;
        match ports {
            None if protocol == Traffic::EVERY_PROTOCOL => write!(f, "all traffic"),
            None => write!(f, "protocol {protocol}"),
            Some((from, to)) if from == to => write!(f, "{protocol} {from}"),
            Some((from, to)) => write!(f, "{protocol} {from}-{to}"),
        }?;
        let way = if self.direction == Direction::Ingress { "from" } else { "to" };
        match &self.other_end {
            OtherEnd::Cidr(cidr) => write!(f, " {way} {cidr}"),
            OtherEnd::Group(name) | OtherEnd::Other(name) => write!(f, " {way} {name}"),
        }
    }
}
