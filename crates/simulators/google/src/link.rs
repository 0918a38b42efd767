//! The address of a regional resource.

use std::{fmt, sync::LazyLock};

use regex::Regex;

pub const V1: &str = "https://www.googleapis.com/compute/v1/";
pub const BETA: &str = "https://www.googleapis.com/compute/beta/";
pub const NAME_PATTERN: &str = "[a-z](?:[-a-z0-9]{0,61}[a-z0-9])?";

fn regex(pattern: &str) -> Regex {
    Regex::new(&format!("^(?:{pattern})$")).expect("the pattern is a constant")
}

pub fn is_name(text: &str) -> bool {
    static NAME: LazyLock<Regex> = LazyLock::new(|| regex(NAME_PATTERN));
    NAME.is_match(text)
}

/// Whether `text` has the form of a project number or id, with or without a domain.
pub fn is_project(text: &str) -> bool {
    static PROJECT: LazyLock<Regex> = LazyLock::new(|| regex(&format!("[0-9]+|(?:[-a-z0-9.]+:)?{NAME_PATTERN}")));
    PROJECT.is_match(text)
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Collection {
    ServiceAttachments,
    Subnetworks,
    ForwardingRules,
    Operations,
}

impl Collection {
    fn segment(self) -> &'static str {
        match self {
            Self::ServiceAttachments => "serviceAttachments",
            Self::Subnetworks => "subnetworks",
            Self::ForwardingRules => "forwardingRules",
            Self::Operations => "operations",
        }
    }

    pub fn link(self, project: &str, region: &str, name: &str) -> Link {
        Link { project: project.into(), region: region.into(), collection: self, name: name.into() }
    }
}

/// Displays as the path from `projects/` onward.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Link {
    pub project: String,
    pub region: String,
    pub collection: Collection,
    pub name: String,
}

impl Link {
    /// Reads a full or partial URL of a member of `collection`. One that starts at `regions/` is in this link's project.
    pub fn resolve(&self, collection: Collection, text: &str) -> Option<Self> {
        static URL: LazyLock<Regex> = LazyLock::new(|| {
            let root = r"https://(?:www|compute)\.googleapis\.com/compute/(?:v1|beta|alpha)/";
            regex(&format!("(?:(?:{root})?projects/([^/]+)/)?regions/([^/]+)/([^/]+)/([^/]+)"))
        });
        let parts = URL.captures(text)?;
        let project = parts.get(1).map_or(self.project.as_str(), |project| project.as_str());
        (&parts[3] == collection.segment()).then(|| collection.link(project, &parts[2], &parts[4]))
    }

    /// Another resource in the same project and region.
    pub fn sibling(&self, collection: Collection, name: &str) -> Self {
        collection.link(&self.project, &self.region, name)
    }

    pub fn url(&self) -> String {
        format!("{V1}{self}")
    }

    pub fn region_url(&self) -> String {
        format!("{V1}projects/{}/regions/{}", self.project, self.region)
    }
}

impl fmt::Display for Link {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "projects/{}/regions/{}/{}/{}", self.project, self.region, self.collection.segment(), self.name)
    }
}
