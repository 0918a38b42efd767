//! What a user's spec means in Atlas.

use std::collections::BTreeSet;

use jiff::Timestamp;

use super::User;
use crate::api::{ScopeKind, UserSpec, instant, sorted};
use crate::client::clusters::Cluster;
use crate::client::users::{Profile, UserId, UserScope};
use crate::lifecycle::View;

pub fn id(spec: &UserSpec) -> UserId {
    UserId { database: spec.database_name.as_deref().unwrap_or("admin").to_owned(), name: spec.username.clone() }
}

/// The identities that this object has given to Atlas.
pub fn earlier_ids(view: &View<User>) -> BTreeSet<UserId> {
    let oldest = id(view.history.all().next().unwrap_or(view.spec));
    let in_status = view.status().name.map(|name| UserId { name, ..oldest });
    view.history.all().map(id).chain(in_status).collect()
}

pub fn expiry(spec: &UserSpec) -> Option<Timestamp> {
    instant(spec.delete_after_date.as_deref()?).ok()
}

pub fn scoped_clusters(spec: &UserSpec) -> impl Iterator<Item = &str> {
    spec.scopes.iter().filter(|scope| scope.kind == ScopeKind::Cluster).map(|scope| scope.name.as_str())
}

pub fn may_use(spec: &UserSpec, cluster: &Cluster) -> bool {
    scoped_clusters(spec).next().is_none() || scoped_clusters(spec).any(|name| name == cluster.name)
}

/// Rights are the spec's alone. Labels, description and expiry stay as they are unless the spec has, or had, them.
pub fn wanted(view: &View<User>, present: Option<&Profile>) -> Profile {
    let (spec, history, present) = (view.spec, &view.history, present.cloned().unwrap_or_default());
    let scopes =
        spec.scopes.iter().map(|scope| UserScope { name: scope.name.clone(), kind: scope.kind.as_str().to_owned() });
    normalized(&Profile {
        roles: spec.roles.clone(),
        scopes: scopes.collect(),
        labels: history.owned(spec, |spec| spec.labels.clone()).unwrap_or(present.labels),
        description: history.owned(spec, |spec| spec.description.clone()).unwrap_or(present.description),
        delete_after_date: history.owned(spec, |spec| expiry(spec).map(Some)).unwrap_or(present.delete_after_date),
        aws_iam_type: spec.aws_iam_type.clone(),
        oidc_auth_type: spec.oidc_auth_type.clone(),
        x509_type: spec.x509_type.clone(),
    })
}

pub fn normalized(profile: &Profile) -> Profile {
    let method = |method: &Option<String>| Some(method.as_deref().unwrap_or("NONE").to_owned());
    Profile {
        roles: sorted(&profile.roles),
        scopes: sorted(&profile.scopes),
        labels: sorted(&profile.labels),
        aws_iam_type: method(&profile.aws_iam_type),
        oidc_auth_type: method(&profile.oidc_auth_type),
        x509_type: method(&profile.x509_type),
        ..profile.clone()
    }
}
