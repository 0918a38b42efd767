//! Names and links of Compute Engine resources.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::aliases::Aliases;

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

/// Config Connector publishes beta links, and some of its kinds understand no others.
pub fn as_beta(url: &str) -> String {
    after_projects(url).map_or_else(|| url.to_owned(), |path| format!("{BETA}projects/{path}"))
}

pub fn after_projects(url: &str) -> Option<&str> {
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
}
