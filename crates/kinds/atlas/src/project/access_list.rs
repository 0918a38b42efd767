//! A project's IP access list, which it shares with people and other tools.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::net::IpAddr;

use hawser_engine::{Change, Invalid, Step, Verb};
use ipnet::IpNet;
use jiff::Timestamp;
use serde_json::json;

use super::{Action, Project};
use crate::api::{AccessEntry, ProjectSpec, instant};
use crate::client::{self, Api};
use crate::lifecycle::{Outcome, Plan, Reason, View};

/// What an entry admits, in one spelling.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Source {
    Network(IpNet),
    SecurityGroup(String),
}

impl Source {
    /// Atlas shows a single address as both an address and a network.
    fn of(entry: &AccessEntry) -> Result<Self, String> {
        let network = |text: &String| {
            let parsed = text.parse::<IpNet>().or_else(|_| text.parse::<IpAddr>().map(IpNet::from));
            parsed
                .map(|network| Self::Network(network.trunc()))
                .map_err(|_| format!("{text:?} is no address or network"))
        };
        let networks = entry.cidr_block.iter().chain(&entry.ip_address).map(network);
        let groups = entry.aws_security_group.iter().map(|group| Ok(Self::SecurityGroup(group.clone())));
        let mut sources = networks.chain(groups).collect::<Result<BTreeSet<_>, _>>()?;
        (sources.pop_first().filter(|_| sources.is_empty()))
            .ok_or_else(|| "set exactly one of ipAddress, cidrBlock and awsSecurityGroup".to_owned())
    }

    fn entry(&self, comment: Option<String>, expiry: Option<Timestamp>) -> AccessEntry {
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

#[derive(Default)]
pub struct AccessList {
    entries: BTreeMap<Source, AccessEntry>,
    /// Of the entries in the spec.
    states: BTreeMap<Source, String>,
}

pub fn expiry(entry: &AccessEntry) -> Option<Timestamp> {
    instant(entry.delete_after_date.as_deref()?).ok()
}

fn is_expired(entry: &AccessEntry, now: Timestamp) -> bool {
    expiry(entry).is_some_and(|expiry| expiry <= now)
}

pub fn expired(view: &View<Project>) -> Vec<AccessEntry> {
    view.spec.project_ip_access_list.iter().filter(|entry| is_expired(entry, view.now)).cloned().collect()
}

pub fn check(spec: &ProjectSpec) -> Vec<Invalid> {
    let faults = |(index, entry): (usize, &AccessEntry)| {
        let path = format!("spec.projectIpAccessList[{index}]");
        let date = entry.delete_after_date.as_deref().and_then(|date| instant(date).err());
        let date = date.map(|problem| Invalid::new(format!("{path}.deleteAfterDate"), problem));
        Source::of(entry).err().map(|problem| Invalid::new(path, problem)).into_iter().chain(date)
    };
    spec.project_ip_access_list.iter().enumerate().flat_map(faults).collect()
}

fn by_source<'a>(entries: impl IntoIterator<Item = &'a AccessEntry>) -> BTreeMap<Source, AccessEntry> {
    let plain = |entry: &AccessEntry| {
        let source = Source::of(entry).ok()?;
        Some((source.clone(), source.entry(entry.comment.clone(), expiry(entry))))
    };
    entries.into_iter().filter_map(plain).collect()
}

fn wanted(view: &View<Project>) -> BTreeMap<Source, AccessEntry> {
    by_source(view.spec.project_ip_access_list.iter().filter(|entry| !is_expired(entry, view.now)))
}

impl AccessList {
    pub async fn read(view: &View<'_, Project>, api: &Api) -> client::Result<Self> {
        let has_list = |spec: &ProjectSpec| !spec.project_ip_access_list.is_empty();
        if !has_list(view.spec) && !view.history.had(has_list) {
            return Ok(Self::default());
        }
        let mut list = Self { entries: by_source(&api.access_list().await?), states: BTreeMap::new() };
        for source in wanted(view).into_keys() {
            if list.entries.contains_key(&source) {
                list.states.extend(api.access_entry_state(&source.to_string()).await?.map(|state| (source, state)));
            }
        }
        Ok(list)
    }

    pub fn added(&mut self, entries: Vec<AccessEntry>) {
        let added = by_source(&entries);
        self.states.retain(|source, _| !added.contains_key(source));
        self.entries.extend(added);
    }

    pub fn removed(&mut self, source: &Source) {
        self.entries.remove(source);
    }

    /// Adds before it removes, so that a changed network never locks its users out.
    pub fn plan(&self, view: &View<Project>) -> Plan<Action> {
        let wanted = wanted(view);
        let earlier: Vec<_> = view.history.all().map(|spec| by_source(&spec.project_ip_access_list)).collect();
        let mut steps = Vec::from_iter(self.additions(&wanted, &earlier).map(|it| it.repairing(view.is_unedited())));
        let listed = by_source(&view.spec.project_ip_access_list);
        let was_dropped =
            |source: &&Source| !listed.contains_key(source) && earlier.iter().any(|it| it.contains_key(source));
        steps.extend(self.entries.keys().filter(was_dropped).map(|source| {
            let step = Step::new(Verb::Delete, format!("access list entry {source}"), "it was removed from the spec");
            step.by(Action::RemoveEntry(source.clone()))
        }));
        let state = |source: &Source| self.states.get(source).map_or("PENDING", String::as_str);
        let first_that_is = |test: fn(&str) -> bool| wanted.keys().find(|source| test(state(source)));
        let outcome = match (first_that_is(|state| state == "FAILED"), first_that_is(|state| state != "ACTIVE")) {
            (Some(source), _) => Outcome::retry(
                Reason::ProjectIPAccessListNotCreatedInAtlas,
                format!("Atlas failed to apply the access list entry {source}"),
            ),
            (None, Some(source)) => Outcome::waiting(
                Reason::ProjectIPAccessListNotActive,
                format!("Atlas is applying the access list entry {source}"),
            ),
            (None, None) => Outcome::Ready,
        };
        Plan { steps, outcome }
    }

    fn additions(
        &self,
        wanted: &BTreeMap<Source, AccessEntry>,
        earlier: &[BTreeMap<Source, AccessEntry>],
    ) -> Option<Step<Action>> {
        let (mut entries, mut changes) = (Vec::new(), Vec::new());
        for (source, entry) in wanted {
            let present = self.entries.get(source);
            // A comment or date that the spec never had is somebody else's.
            let field = |get: fn(&AccessEntry) -> Option<String>| {
                let was_ours = earlier.iter().any(|list| list.get(source).and_then(get).is_some());
                get(entry).or(present.and_then(get).filter(|_| !was_ours))
            };
            let entry = AccessEntry {
                comment: field(|entry| entry.comment.clone()),
                delete_after_date: field(|entry| entry.delete_after_date.clone()),
                ..entry.clone()
            };
            if present != Some(&entry) {
                changes.extend(Change::between(&format!("[{source}]"), &json!(present), &json!(entry)));
                entries.push(entry);
            }
        }
        let step = Step::new(Verb::Update, "access list", "entries are missing or differ").changing(changes);
        (!entries.is_empty()).then(|| step.by(Action::AddEntries(entries)))
    }
}
