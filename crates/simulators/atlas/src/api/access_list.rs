//! A project's IP access list.

use std::{collections::BTreeMap, net::IpAddr};

use ipnet::IpNet;
use jiff::Timestamp;
use serde::Deserialize;
use serde_json::{Value, json};

use super::common::{expiry, is_expired};
use crate::{
    call::{Call, Reply, merged},
    clock::{Due, Tick},
    error::{Refusal, Result, check},
};

#[derive(Clone, Default)]
pub struct AccessList(BTreeMap<Source, Entry>);

#[derive(Clone, Eq, Ord, PartialEq, PartialOrd)]
enum Source {
    Network(IpNet),
    SecurityGroup(String),
}

#[derive(Clone)]
struct Entry {
    comment: Option<String>,
    expires: Option<Timestamp>,
    activation: Option<Due>,
    failed: bool,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct NewEntry {
    ip_address: Option<IpAddr>,
    cidr_block: Option<IpNet>,
    aws_security_group: Option<String>,
    comment: Option<String>,
    delete_after_date: Option<Timestamp>,
}

impl NewEntry {
    fn admit(self, due: Due) -> Result<(Source, Entry)> {
        let source = match (self.ip_address, self.cidr_block, self.aws_security_group) {
            (Some(address), None, None) => Source::Network(address.into()),
            (None, Some(network), None) => Source::Network(network.trunc()),
            (None, None, Some(group)) => {
                let named = group.rsplit('/').next().is_some_and(|id| id.starts_with("sg-"));
                check(named, "awsSecurityGroup", "it is not the id of a security group")?;
                check(self.delete_after_date.is_none(), "deleteAfterDate", "a security group cannot be temporary")?;
                Source::SecurityGroup(group)
            }
            _ => {
                return Err(Refusal::invalid(
                    "ipAddress",
                    "give exactly one of ipAddress, cidrBlock and awsSecurityGroup",
                ));
            }
        };
        let short = self.comment.as_ref().is_none_or(|comment| comment.chars().count() <= 80);
        check(short, "comment", "it has more than 80 characters")?;
        let expires = expiry(self.delete_after_date)?;
        Ok((source, Entry { comment: self.comment, expires, activation: Some(due), failed: false }))
    }
}

impl Source {
    fn parse(text: &str) -> Self {
        let network = text.parse::<IpNet>().or_else(|_| text.parse::<IpAddr>().map(IpNet::from));
        network.map_or_else(|_| Self::SecurityGroup(text.into()), Self::Network)
    }

    fn view(&self, entry: &Entry, project: &str) -> Value {
        let identity = match self {
            Self::Network(single) if single.prefix_len() == single.max_prefix_len() => {
                json!({"cidrBlock": single, "ipAddress": single.addr()})
            }
            Self::Network(network) => json!({"cidrBlock": network}),
            Self::SecurityGroup(group) => json!({"awsSecurityGroup": group}),
        };
        merged(identity, json!({"groupId": project, "comment": entry.comment, "deleteAfterDate": entry.expires}))
    }
}

impl AccessList {
    pub fn list(&self, call: &Call, project: &str) -> Result<Reply> {
        call.page(self.0.iter().map(|(source, entry)| source.view(entry, project)))
    }

    /// Leaves the other entries alone. One that is already there takes the new comment and expiry, but a
    /// permanent one cannot become temporary.
    pub fn add(&mut self, call: &Call, project: &str) -> Result<Reply> {
        let entries = call.body::<Vec<NewEntry>>()?.into_iter().map(|entry| entry.admit(call.due));
        let entries = entries.collect::<Result<Vec<_>>>()?;
        for (source, entry) in &entries {
            let is_permanent = self.0.get(source).is_some_and(|present| present.expires.is_none());
            check(!is_permanent || entry.expires.is_none(), "deleteAfterDate", "a permanent entry stays permanent")?;
        }
        self.0.extend(entries);
        Reply::created(self.list(call, project)?.body)
    }

    pub fn get(&mut self, project: &str, value: &str) -> Result<Reply> {
        Reply::ok(Source::parse(value).view(self.entry(value)?, project))
    }

    pub fn status(&mut self, value: &str) -> Result<Reply> {
        let status = match self.entry(value)? {
            Entry { failed: true, .. } => "FAILED",
            Entry { activation: Some(_), .. } => "PENDING",
            _ => "ACTIVE",
        };
        Reply::ok(json!({"STATUS": status}))
    }

    pub fn delete(&mut self, value: &str) -> Result<Reply> {
        self.entry(value)?;
        self.0.remove(&Source::parse(value));
        Reply::empty(204)
    }

    pub fn fail(&mut self, value: &str) -> Result<()> {
        self.entry(value).map(|entry| entry.failed = true)
    }

    pub fn drop_security_groups(&mut self) {
        self.0.retain(|source, _| matches!(source, Source::Network(_)));
    }

    pub fn settle(&mut self, tick: Tick) {
        self.0.retain(|_, entry| {
            tick.take(&mut entry.activation);
            !is_expired(entry.expires)
        });
    }

    pub fn names(&self) -> impl Iterator<Item = String> {
        self.0.keys().map(|source| match source {
            Source::Network(network) => network.to_string(),
            Source::SecurityGroup(group) => group.clone(),
        })
    }

    fn entry(&mut self, value: &str) -> Result<&mut Entry> {
        self.0.get_mut(&Source::parse(value)).ok_or_else(|| {
            let detail = format!("{value} is not on the access list of this group.");
            Refusal::new(404, "ATLAS_NETWORK_PERMISSION_ENTRY_NOT_FOUND", detail).about(&[value])
        })
    }
}
