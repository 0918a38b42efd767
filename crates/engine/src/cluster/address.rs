//! Names of Kubernetes types and resources.

use std::fmt;

use kube::Resource;

#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct TypeRef {
    /// Empty for the core group.
    pub group: String,
    pub version: Version,
    pub kind: String,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Version {
    Exact(String),
    /// This version, except that hawser's own kinds are read as stored: a retired operator's CRD may still
    /// send other versions to its conversion webhook.
    StoredOr(String),
    /// The most preferred version that has the kind.
    Preferred,
}

impl TypeRef {
    pub fn of<T: Resource<DynamicType = ()>>() -> Self {
        Self::referent(&T::api_version(&()), &T::kind(&()))
    }

    /// The type of a manifest, which must be sent in the version it is written in.
    pub fn exact(api_version: &str, kind: &str) -> Self {
        Self::parse(api_version, kind, Version::Exact)
    }

    /// The type in a reference to something that is read.
    pub fn referent(api_version: &str, kind: &str) -> Self {
        Self::parse(api_version, kind, Version::StoredOr)
    }

    pub fn preferred(group: &str, kind: &str) -> Self {
        Self { group: group.to_owned(), version: Version::Preferred, kind: kind.to_owned() }
    }

    fn parse(api_version: &str, kind: &str, version: fn(String) -> Version) -> Self {
        let (group, name) = api_version.split_once('/').unwrap_or(("", api_version));
        Self { group: group.to_owned(), version: version(name.to_owned()), kind: kind.to_owned() }
    }

    /// The namespace is ignored for a cluster-scoped kind, and an empty one is none.
    pub fn named(self, namespace: Option<&str>, name: &str) -> Address {
        let namespace = namespace.filter(|namespace| !namespace.is_empty()).map(str::to_owned);
        Address { type_: self, namespace, name: name.to_owned() }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Address {
    pub type_: TypeRef,
    pub namespace: Option<String>,
    pub name: String,
}

impl Address {
    pub fn namespaced<T: Resource<DynamicType = ()>>(namespace: &str, name: &str) -> Self {
        TypeRef::of::<T>().named(Some(namespace), name)
    }

    pub fn cluster_wide<T: Resource<DynamicType = ()>>(name: &str) -> Self {
        TypeRef::of::<T>().named(None, name)
    }

    pub fn of<T: Resource<DynamicType = ()>>(resource: &T) -> Self {
        let metadata = resource.meta();
        TypeRef::of::<T>().named(metadata.namespace.as_deref(), metadata.name.as_deref().unwrap_or_default())
    }

    /// Whether both name one resource, in whichever version.
    pub fn is(&self, other: &Self) -> bool {
        let (ours, theirs) = (&self.type_, &other.type_);
        (&ours.group, &ours.kind, &self.namespace, &self.name)
            == (&theirs.group, &theirs.kind, &other.namespace, &other.name)
    }
}

impl fmt::Display for TypeRef {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let kind = &self.kind;
        match (self.group.as_str(), &self.version) {
            ("", Version::Preferred) => write!(f, "{kind} of the core group"),
            (group, Version::Preferred) => write!(f, "{kind} of {group}"),
            ("", Version::Exact(version) | Version::StoredOr(version)) => write!(f, "{kind} of {version}"),
            (group, Version::Exact(version) | Version::StoredOr(version)) => write!(f, "{kind} of {group}/{version}"),
        }
    }
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.namespace {
            Some(namespace) => write!(f, "{} {namespace}/{}", self.type_.kind, self.name),
            None => write!(f, "{} {}", self.type_.kind, self.name),
        }
    }
}
