//! Access-list entries in one spelling, and what can be wrong with them.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::net::IpAddr;

use hawser_engine::{Faults, Invalid};
use ipnet::IpNet;
use jiff::Timestamp;

use crate::api::{AccessEntry, NEVER, instant};

const LONGEST_COMMENT: usize = 80;

pub type Entries = BTreeMap<Source, AccessEntry>;

/// What an entry admits, in one spelling.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Source {
    Network(IpNet),
    SecurityGroup(String),
}

impl Source {
    /// Atlas shows a single address as both an address and a network.
    pub fn of(entry: &AccessEntry) -> Result<Self, String> {
        let network = |text: &String| {
            let parsed = text.parse::<IpNet>().or_else(|_| text.parse::<IpAddr>().map(IpNet::from));
            parsed
                .map(|network| Self::Network(network.trunc()))
                .map_err(|_| format!("{text:?} is no address or network"))
        };
        let networks = entry.cidr_block.iter().chain(&entry.ip_address).map(network);
        let groups = entry.aws_security_group.iter().map(|group| Ok(Self::SecurityGroup(group.clone())));
        let mut sources = networks.chain(groups).collect::<Result<BTreeSet<_>, _>>()?;
        match sources.pop_first() {
            Some(source) if sources.is_empty() => Ok(source),
            _ => Err("set exactly one of ipAddress, cidrBlock and awsSecurityGroup".to_owned()),
        }
    }

    pub fn entry(&self, comment: Option<String>, expiry: Option<Timestamp>) -> AccessEntry {
        let entry =
            AccessEntry { comment, delete_after_date: expiry.map(|it| it.to_string()), ..AccessEntry::default() };
        match self {
            Self::Network(network) => AccessEntry { cidr_block: Some(network.to_string()), ..entry },
            Self::SecurityGroup(group) => AccessEntry { aws_security_group: Some(group.clone()), ..entry },
        }
    }
}

impl fmt::Display for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Network(network) => network.fmt(f),
            Self::SecurityGroup(group) => group.fmt(f),
        }
    }
}

/// The entries that a list asks for at this time.
pub fn wanted(listed: &[AccessEntry], now: Timestamp) -> Entries {
    by_source(listed.iter().filter(|entry| !is_expired(entry, now)))
}

pub fn by_source<'a>(entries: impl IntoIterator<Item = &'a AccessEntry>) -> Entries {
    let plain = |entry: &AccessEntry| {
        let source = Source::of(entry).ok()?;
        Some((source.clone(), source.entry(entry.comment.clone(), expiry(entry))))
    };
    entries.into_iter().filter_map(plain).collect()
}

pub fn expiry(entry: &AccessEntry) -> Option<Timestamp> {
    instant(entry.delete_after_date.as_deref()?).ok()
}

pub fn is_expired(entry: &AccessEntry, now: Timestamp) -> bool {
    expiry(entry).is_some_and(|expiry| expiry <= now)
}

pub fn check(field: &str, listed: &[AccessEntry]) -> Vec<Invalid> {
    let faults = |(index, entry): (usize, &AccessEntry)| {
        let path = format!("{field}[{index}]");
        let date = entry.delete_after_date.as_deref().filter(|date| *date != NEVER);
        let date = date.and_then(|date| instant(date).err());
        let date = date.map(|problem| Invalid::new(format!("{path}.deleteAfterDate"), problem));
        Source::of(entry).err().map(|problem| Invalid::new(path, problem)).into_iter().chain(date)
    };
    listed.iter().enumerate().flat_map(faults).collect()
}

pub fn doubts(field: &str, listed: &[AccessEntry]) -> Vec<Invalid> {
    let mut doubts = Faults::default();
    let mut seen = BTreeSet::new();
    for (index, entry) in listed.iter().enumerate() {
        let path = format!("{field}[{index}]");
        if let Ok(source) = Source::of(entry)
            && !seen.insert(source.clone())
        {
            doubts.add(&path, format!("{source} is listed twice, and only the last one counts"));
        }
        let is_long = entry.comment.as_ref().is_some_and(|comment| comment.chars().count() > LONGEST_COMMENT);
        doubts.when(is_long, format!("{path}.comment"), format!("Atlas takes at most {LONGEST_COMMENT} characters"));
        let is_dated_group = entry.aws_security_group.is_some() && expiry(entry).is_some();
        doubts.when(is_dated_group, format!("{path}.deleteAfterDate"), "Atlas takes no date for a security group");
    }
    doubts.0
}
