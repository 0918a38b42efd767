//! Leader election: its flags, and the name of the Lease.

mod election;

use clap::ArgAction;
pub use election::Election;
use uuid::Uuid;

use crate::arguments::object_name;

#[derive(clap::Args)]
#[group(id = "leader")]
pub struct Flags {
    /// Work only while holding a Lease in the operator's namespace, so that several replicas can run
    #[arg(long, value_name = "BOOL", action = ArgAction::Set, num_args = 0..=1, require_equals = true)]
    #[arg(default_value = "false", default_missing_value = "true")]
    leader_elect: bool,

    /// The Lease's name [default: one for each set of controllers, namespace and label selector]
    #[arg(long, value_name = "NAME", value_parser = object_name)]
    leader_election_id: Option<String>,
}

/// What a replica serves. Those that serve the same compete for one Lease.
#[derive(Clone, Copy)]
pub struct LeaseScope<'a> {
    pub controllers: &'a [String],
    pub namespace: Option<&'a str>,
    pub selector: Option<&'a str>,
    pub canary: bool,
}

impl Flags {
    /// `None` when there is no election.
    pub fn lease_name(&self, lease_scope: LeaseScope<'_>) -> Option<String> {
        self.leader_elect.then(|| self.leader_election_id.clone().unwrap_or_else(|| lease_scope.lease_name()))
    }
}

impl LeaseScope<'_> {
    /// A name made from the flags and not from their kinds, so that a release that adds a kind keeps its Lease.
    fn lease_name(&self) -> String {
        let mut controllers: Vec<_> = self.controllers.iter().map(|name| name.to_lowercase()).collect();
        controllers.sort();
        controllers.dedup();
        let selector = self.selector.unwrap_or_default().replace(char::is_whitespace, "");
        let parts = [&controllers.join(","), self.namespace.unwrap_or_default(), &selector];
        let prefix = if self.canary { "hawser-canary" } else { "hawser" };
        if parts.iter().all(|part| part.is_empty()) {
            return prefix.to_owned();
        }
        format!("{prefix}-{:.10}", Uuid::new_v5(&Uuid::nil(), parts.join("\n").as_bytes()).simple().to_string())
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;

    fn name(controllers: &[&str], namespace: Option<&str>, selector: Option<&str>) -> String {
        let controllers: Vec<_> = controllers.iter().map(ToString::to_string).collect();
        LeaseScope { controllers: &controllers, namespace, selector, canary: false }.lease_name()
    }

    #[test]
    fn each_scope_has_its_own_lease() {
        let names = [
            name(&[], None, None),
            name(&["atlas"], None, None),
            name(&["atlas", "object"], None, None),
            name(&[], Some("atlas"), None),
            name(&[], None, Some("atlas")),
            name(&[], None, Some("atlas=a")),
            LeaseScope { controllers: &[], namespace: None, selector: None, canary: true }.lease_name(),
            LeaseScope { controllers: &[], namespace: Some("atlas"), selector: None, canary: true }.lease_name(),
        ];
        assert_eq!(HashSet::from(names.clone()).len(), names.len());
    }

    /// If these changed, the old and the new release would both lead during an upgrade.
    #[test]
    fn names_are_fixed_and_ignore_order_case_and_spaces() {
        assert_eq!(name(&[], None, None), "hawser");
        assert_eq!(name(&["atlas", "object"], Some("shop"), Some("a=b,c")), "hawser-d54df4e160");
        assert_eq!(name(&["Object", "atlas", "object"], Some("shop"), Some("a = b, c")), "hawser-d54df4e160");
    }
}
