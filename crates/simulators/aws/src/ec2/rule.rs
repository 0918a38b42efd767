use std::ops::RangeInclusive;

use ipnet::{Ipv4Net, Ipv6Net};

use crate::wire::{ApiError, Params, Result, Xml};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Direction {
    Ingress,
    Egress,
}

/// The other end of a rule.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Peer {
    Cidr(String),
    Ipv6Cidr(String),
    /// A security group's id.
    Group(String),
    PrefixList(String),
}

/// What a security group rule allows. Read back, it has the form in which EC2 stores it: the protocol is `tcp`,
/// `udp`, `icmp`, `icmpv6` or a number, ports that do not apply are -1, and a CIDR has no host bits.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Rule {
    pub direction: Direction,
    pub protocol: String,
    pub from_port: i32,
    pub to_port: i32,
    pub peer: Peer,
}

/// A rule in a request, with its description.
pub(super) struct Requested {
    pub rule: Rule,
    pub description: Option<String>,
}

type PeerFrom = fn(&str) -> Result<Peer>;

/// Each list of peers in a permission, the field that names a peer, and how to read it.
const PEER_LISTS: [(&str, &str, PeerFrom); 4] = [
    ("IpRanges", "CidrIp", ipv4_peer),
    ("Ipv6Ranges", "CidrIpv6", ipv6_peer),
    ("Groups", "GroupId", |id| Ok(Peer::Group(id.into()))),
    ("PrefixListIds", "PrefixListId", |id| Ok(Peer::PrefixList(id.into()))),
];

impl Rule {
    /// Lets `peer` in on one TCP port.
    pub fn tcp_ingress(port: u16, peer: Peer) -> Self {
        Self {
            direction: Direction::Ingress,
            protocol: "tcp".into(),
            from_port: port.into(),
            to_port: port.into(),
            peer,
        }
    }

    /// Reads an item of DescribeSecurityGroupRules.
    pub(crate) fn from_item(item: &Xml) -> Self {
        let port = |name| item.text(name).parse().unwrap_or(-1);
        let peer = (item.optional("cidrIpv4").map(Peer::Cidr))
            .or_else(|| item.optional("cidrIpv6").map(Peer::Ipv6Cidr))
            .or_else(|| item.optional("referencedGroupInfo/groupId").map(Peer::Group))
            .unwrap_or_else(|| Peer::PrefixList(item.text("prefixListId").into()));
        Self {
            direction: if item.text("isEgress") == "true" { Direction::Egress } else { Direction::Ingress },
            protocol: item.text("ipProtocol").into(),
            from_port: port("fromPort"),
            to_port: port("toPort"),
            peer,
        }
    }

    /// A member of `IpPermissions`.
    pub(crate) fn to_permission(&self, description: Option<&str>) -> Params {
        let (list, field, value) = match &self.peer {
            Peer::Cidr(cidr) => ("IpRanges", "CidrIp", cidr),
            Peer::Ipv6Cidr(cidr) => ("Ipv6Ranges", "CidrIpv6", cidr),
            Peer::Group(id) => ("Groups", "GroupId", id),
            Peer::PrefixList(id) => ("PrefixListIds", "PrefixListId", id),
        };
        Params::of(&[("IpProtocol", &self.protocol)])
            .with("FromPort", self.from_port)
            .with("ToPort", self.to_port)
            .with_members(list, [Params::of(&[(field, value)]).with_optional("Description", description)])
    }
}

/// The rules that a request names, one for each peer, in the form in which EC2 stores them.
pub(super) fn requested_rules(params: &Params, direction: Direction) -> Result<Vec<Requested>> {
    let mut permissions = params.members("IpPermissions");
    if let Some(cidr) = params.get("CidrIp") {
        permissions.push(params.clone().with("IpRanges.1.CidrIp", cidr));
    }
    let mut rules = Vec::new();
    for permission in &permissions {
        let protocol = protocol(permission.required("IpProtocol")?)?;
        let (from_port, to_port) = ports(&protocol, permission)?;
        for (list, field, peer_from) in PEER_LISTS {
            for member in permission.members(list) {
                let peer = peer_from(member.required(field)?)?;
                let rule = Rule { direction, protocol: protocol.clone(), from_port, to_port, peer };
                rules.push(Requested { rule, description: member.get("Description").map(Into::into) });
            }
        }
    }
    if rules.is_empty() {
        return Err(ApiError::new("MissingParameter", "The request must name at least one source or destination"));
    }
    Ok(rules)
}

fn protocol(given: &str) -> Result<String> {
    let lower_case = given.to_lowercase();
    let stored = match lower_case.as_str() {
        "-1" | "all" => "-1",
        "6" | "tcp" => "tcp",
        "17" | "udp" => "udp",
        "1" | "icmp" => "icmp",
        "58" | "icmpv6" => "icmpv6",
        number if number.parse::<u8>().is_ok() => number,
        _ => {
            return Err(ApiError::invalid_value(format!("Invalid value '{given}' for IP protocol. Unknown protocol.")));
        }
    };
    Ok(stored.into())
}

fn ports(protocol: &str, permission: &Params) -> Result<(i32, i32)> {
    let port = |name, range: RangeInclusive<i32>| {
        permission.parsed(name)?.filter(|port| range.contains(port)).ok_or_else(|| {
            ApiError::invalid_value(format!("{protocol} needs a {name} from {} to {}", range.start(), range.end()))
        })
    };
    match protocol {
        "tcp" | "udp" => {
            let from = port("FromPort", 0..=65535)?;
            Ok((from, port("ToPort", from..=65535)?))
        }
        "icmp" | "icmpv6" => Ok((port("FromPort", -1..=255)?, port("ToPort", -1..=255)?)),
        _ => Ok((-1, -1)),
    }
}

fn ipv4_peer(cidr: &str) -> Result<Peer> {
    cidr.parse::<Ipv4Net>().map(|net| Peer::Cidr(net.trunc().to_string())).map_err(|_| malformed(cidr))
}

fn ipv6_peer(cidr: &str) -> Result<Peer> {
    cidr.parse::<Ipv6Net>().map(|net| Peer::Ipv6Cidr(net.trunc().to_string())).map_err(|_| malformed(cidr))
}

fn malformed(cidr: &str) -> ApiError {
    ApiError::invalid_value(format!("CIDR block {cidr} is malformed"))
}
