//! Pairs the entries of a spec with Atlas's roles. A role has no name, and no ARN until it is authorized.

use std::collections::{BTreeMap, BTreeSet};

use crate::api::{AccessRole, AccessRoleStatus};
use crate::client::access_roles::Role;

/// One entry of the spec, with its role if Atlas has one.
pub struct Pair<'a> {
    /// Its place in the list, from 1.
    pub number: usize,
    pub arn: Option<&'a str>,
    pub role: Option<&'a Role>,
}

/// An entry keeps the role that the status shows for it, since the IAM trust policy names that role's external id.
/// Entries that repeat an ARN count once.
pub fn pair<'a>(entries: &'a [AccessRole], roles: &'a [Role], published: &[AccessRoleStatus]) -> Vec<Pair<'a>> {
    let mut arns = BTreeSet::new();
    let numbered = entries.iter().zip(1..).map(|(entry, number)| (number, entry.iam_assumed_role_arn.as_deref()));
    let distinct = numbered.filter(|(_, arn)| arn.is_none_or(|arn| arns.insert(arn)));
    let mut pairs: Vec<_> = distinct.map(|(number, arn)| Pair { number, arn, role: None }).collect();

    let by_id: BTreeMap<_, _> = roles.iter().map(|role| (role.role_id.as_str(), role)).collect();
    let own: Vec<(&Role, Option<&str>)> = published
        .iter()
        .filter_map(|item| Some((*by_id.get(item.role_id.as_deref()?)?, item.iam_assumed_role_arn.as_deref())))
        .collect();

    // Where several roles fit one ARN, a later one in this chain wins.
    let with_own_arn = |role: &'a Role| Some((role.arn()?, role));
    let being_authorized = own.iter().filter(|(role, _)| role.arn().is_none());
    let by_arn: BTreeMap<&str, &Role> = (being_authorized.filter_map(|(role, arn)| Some(((*arn)?, *role))))
        .chain(roles.iter().rev().filter_map(with_own_arn))
        .chain(roles.iter().filter(|role| !role.feature_usages.is_empty()).filter_map(with_own_arn))
        .chain(own.iter().filter_map(|(role, _)| with_own_arn(role)))
        .collect();
    for pair in &mut pairs {
        pair.role = pair.arn.and_then(|arn| by_arn.get(arn).copied());
    }

    let own_roles = || own.iter().map(|(role, _)| *role);
    hand_out(&mut pairs, own_roles().filter(|role| role.arn().is_none()), |_| true);
    // An entry whose ARN is left out must not cost its role.
    hand_out(&mut pairs, own_roles(), |pair| pair.arn.is_none());
    hand_out(&mut pairs, roles.iter().filter(|role| role.arn().is_none()), |_| true);
    pairs
}

/// Gives those of the roles that are still free, in their order, to the entries that have none and may take one.
fn hand_out<'a>(pairs: &mut [Pair<'a>], roles: impl Iterator<Item = &'a Role>, may_take: impl Fn(&Pair) -> bool) {
    let mut taken: BTreeSet<&str> = pairs.iter().filter_map(|pair| Some(pair.role?.role_id.as_str())).collect();
    let free = roles.filter(|role| taken.insert(&role.role_id));
    for (pair, role) in pairs.iter_mut().filter(|pair| pair.role.is_none() && may_take(pair)).zip(free) {
        pair.role = Some(role);
    }
}
