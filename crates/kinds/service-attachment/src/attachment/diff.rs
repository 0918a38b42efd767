//! The smallest patch that makes an attachment match its spec.

use std::collections::BTreeSet;

use super::Comparison;
use super::consumers::{Consumers, Likeness};
use super::wire::{AUTOMATIC, Accepted, Settings, UNSPECIFIED};
use crate::resource::memo::Digest;

pub struct Patch {
    pub settings: Settings,
    /// The lists that count as equal despite their spelling.
    pub respelled: BTreeSet<Digest>,
}

impl Comparison<'_> {
    pub fn patch_to(&self, wanted: &Settings) -> Patch {
        let live = &self.live.settings;
        let live_preference = live.connection_preference.as_deref().unwrap_or(UNSPECIFIED);
        let connection_preference = wanted.connection_preference.clone().filter(|wanted| wanted != live_preference);
        // Google refuses to open an attachment to everyone while it has lists, so even unmanaged ones must go.
        let opening = connection_preference.as_deref() == Some(AUTOMATIC);
        let accepted = wanted.consumer_accept_lists.clone().or(opening.then(Vec::new));
        let rejected = wanted.consumer_reject_lists.clone().or(opening.then(Vec::new));
        let live_accepted = Consumers::accepted(items(&live.consumer_accept_lists), self.aliases);
        let live_rejected = Consumers::rejected(items(&live.consumer_reject_lists), self.aliases);

        let mut respelled = BTreeSet::new();
        let mut differs = |field: &str, wanted: Consumers<'_>, live: &Consumers<'_>| match wanted.likeness(live) {
            Likeness::Same => false,
            Likeness::Different => true,
            Likeness::Respelled => {
                let digest = Digest::of((field, wanted, live));
                let confirmed = self.notes.respelled.contains(&digest) || self.written.iter().any(|it| it == field);
                respelled.extend(confirmed.then_some(digest));
                !confirmed
            }
        };
        let live_target = live.target_service.as_deref().unwrap_or_default();
        let settings = Settings {
            target_service: (wanted.target_service.clone())
                .filter(|target| !self.aliases.same_resource(target, live_target, self.project)),
            nat_subnets: wanted.nat_subnets.clone().filter(|wanted| !self.same_links(wanted, items(&live.nat_subnets))),
            connection_preference,
            consumer_accept_lists: accepted
                .filter(|list| differs("consumerAcceptLists", Consumers::accepted(list, self.aliases), &live_accepted))
                .map(|list| self.keeping_limits(list, &live_accepted)),
            consumer_reject_lists: rejected
                .filter(|list| differs("consumerRejectLists", Consumers::rejected(list, self.aliases), &live_rejected)),
            description: wanted.description.clone().filter(|text| text != live.description.as_deref().unwrap_or("")),
            enable_proxy_protocol: wanted
                .enable_proxy_protocol
                .filter(|proxied| *proxied != live.enable_proxy_protocol.unwrap_or_default()),
        };
        Patch { settings, respelled }
    }

    pub fn has_link(&self, links: &[String], link: &str) -> bool {
        links.iter().any(|listed| self.aliases.same_resource(listed, link, self.project))
    }

    fn same_links(&self, wanted: &[String], live: &[String]) -> bool {
        live.iter().all(|link| self.has_link(wanted, link)) && wanted.iter().all(|link| self.has_link(live, link))
    }

    /// A list is replaced whole, so a limit that the spec leaves out has to be sent again.
    fn keeping_limits(&self, mut entries: Vec<Accepted>, live: &Consumers<'_>) -> Vec<Accepted> {
        for entry in &mut entries {
            entry.connection_limit = entry.connection_limit.or(live.limit(self.aliases.canonical(entry.consumer())));
        }
        entries
    }
}

pub fn items<T>(list: &Option<Vec<T>>) -> &[T] {
    list.as_deref().unwrap_or_default()
}

/// Adds the unchanged fields that Google's own clients put in every patch, since Google has been seen to validate the
/// body in place of the merged result.
pub fn with_required_fields(patch: Settings, live: &Settings) -> Settings {
    Settings {
        connection_preference: patch.connection_preference.or_else(|| live.connection_preference.clone()),
        nat_subnets: patch.nat_subnets.or_else(|| live.nat_subnets.clone()),
        enable_proxy_protocol: patch.enable_proxy_protocol.or(live.enable_proxy_protocol.filter(|on| *on)),
        ..patch
    }
}
