//! Names and links of Compute Engine resources, and when two of them mean the same thing.

use std::collections::BTreeMap;
use std::fmt;

use serde::{Deserialize, Serialize};

pub const V1: &str = "https://www.googleapis.com/compute/v1/";
const BETA: &str = "https://www.googleapis.com/compute/beta/";

/// The address of a service attachment.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct Link {
    pub project: String,
    pub region: String,
    pub name: String,
}

impl Link {
    /// `None` unless every part is well formed, and so fit for a URL.
    pub fn new(project: &str, region: &str, name: &str) -> Option<Self> {
        let well_formed = is_project(project) && is_name(region) && is_name(name);
        well_formed.then(|| Self { project: project.to_owned(), region: region.to_owned(), name: name.to_owned() })
    }

    pub fn parse(url: &str) -> Option<Self> {
        match after_projects(url)?.split('/').collect::<Vec<_>>()[..] {
            [project, "regions", region, "serviceAttachments", name] => Self::new(project, region, name),
            _ => None,
        }
    }

    /// The spec fields in which `other` is certainly a different attachment.
    pub fn differences(&self, other: &Self, aliases: &Aliases) -> Vec<&'static str> {
        let fields = [
            ("projectRef", aliases.may_be_same(&self.project, &other.project)),
            ("location", self.region == other.region),
            ("resourceID", self.name == other.name),
        ];
        fields.into_iter().filter_map(|(field, same)| (!same).then_some(field)).collect()
    }
}

impl fmt::Display for Link {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "projects/{}/regions/{}/serviceAttachments/{}", self.project, self.region, self.name)
    }
}

impl From<Link> for String {
    fn from(link: Link) -> Self {
        link.to_string()
    }
}

impl TryFrom<String> for Link {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        Self::parse(&text).ok_or("not the link of a service attachment")
    }
}

/// The project numbers whose id is known.
#[derive(Clone, Debug, Default)]
pub struct Aliases(BTreeMap<String, String>);

impl Aliases {
    /// Notes that both spell one project.
    pub fn tie(&mut self, one: &str, other: &str) {
        match (is_number(one), is_number(other)) {
            (true, false) => self.0.insert(one.to_owned(), other.to_owned()),
            (false, true) => self.0.insert(other.to_owned(), one.to_owned()),
            _ => None,
        };
    }

    /// The project's id if that is known, and otherwise what was given.
    pub fn canonical<'a>(&'a self, project: &'a str) -> &'a str {
        self.0.get(project).map_or(project, String::as_str)
    }

    /// All that has this [canonical](Self::canonical) form, numbers first.
    pub fn spellings<'a>(&'a self, canonical: &'a str) -> impl Iterator<Item = &'a str> {
        let numbers = self.0.iter().filter(move |(_, id)| *id == canonical).map(|(number, _)| number.as_str());
        numbers.chain((!self.0.contains_key(canonical)).then_some(canonical))
    }

    pub fn is_same(&self, one: &str, other: &str) -> bool {
        self.canonical(one) == self.canonical(other)
    }

    /// Equal, or a number and an id that nothing shows to be different projects.
    pub fn may_be_same(&self, one: &str, other: &str) -> bool {
        let (one, other) = (self.canonical(one), self.canonical(other));
        let has_number = |project: &str| self.0.values().any(|id| id == project);
        one == other || (is_number(one) != is_number(other) && !has_number(one) && !has_number(other))
    }

    /// Compares links whatever their host and API version. One that names no project is in `home`.
    pub fn same_resource(&self, one: &str, other: &str, home: &str) -> bool {
        let [one, other] =
            [one, other].map(|link| after_projects(link).and_then(|path| path.split_once('/')).unwrap_or((home, link)));
        one.1 == other.1 && self.may_be_same(one.0, other.0)
    }
}

/// Config Connector publishes beta links, and some of its kinds understand no others.
pub fn as_beta(url: &str) -> String {
    after_projects(url).map_or_else(|| url.to_owned(), |path| format!("{BETA}projects/{path}"))
}

fn after_projects(url: &str) -> Option<&str> {
    url.strip_prefix("projects/").or_else(|| Some(url.split_once("/projects/")?.1))
}

pub fn is_name(text: &str) -> bool {
    text.starts_with(|first: char| first.is_ascii_lowercase()) && is_label(text)
}

/// A number or an id, which may begin with a domain, as in `example.com:app`.
pub fn is_project(text: &str) -> bool {
    match text.split_once(':') {
        Some((domain, id)) => domain.split('.').all(is_label) && is_label(id),
        None => is_label(text),
    }
}

pub fn is_number(project: &str) -> bool {
    project.bytes().all(|byte| byte.is_ascii_digit())
}

fn is_label(text: &str) -> bool {
    let plain = text.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-'));
    plain && (1..=63).contains(&text.len()) && !text.starts_with('-') && !text.ends_with('-')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_link_is_read_whatever_its_host_and_version() {
        let path = "projects/example.com:app/regions/r/serviceAttachments/projects";
        for prefix in ["", V1, BETA, "//compute.googleapis.com/"] {
            assert_eq!(Link::parse(&format!("{prefix}{path}")).unwrap().to_string(), path);
        }
    }

    #[test]
    fn no_part_of_a_link_can_leave_its_path_segment() {
        for text in ["", ".", "..", "a/b", "a?b", "a#b", "a%2Fb", "a b", "A", "a-", ":", &"a".repeat(64)] {
            let links = [Link::new(text, "r", "n"), Link::new("p", text, "n"), Link::new("p", "r", text)];
            assert_eq!(links, [None, None, None], "{text:?}");
        }
    }

    #[test]
    fn a_number_matches_any_id_until_either_is_known_better() {
        let mut aliases = Aliases::default();
        assert!(aliases.may_be_same("shop", "1") && !aliases.may_be_same("2", "1"));
        aliases.tie("shop", "2");
        assert!(aliases.may_be_same("2", "shop") && aliases.may_be_same("bank", "1"));
        assert!(!aliases.may_be_same("shop", "1") && !aliases.may_be_same("bank", "2"));
    }
}
