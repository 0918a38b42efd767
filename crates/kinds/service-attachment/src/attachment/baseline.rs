//! Tells an edit of the spec from a change in the cloud, by remembering the spec that was last acted on.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use super::Comparison;
use super::diff::items;
use super::loss::Loss;
use super::wire::Settings;
use crate::google::Projects;

/// The fields of a spec that can lose something, and what was decided about each loss that it still implies.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Baseline {
    target: Option<String>,
    proxy_protocol: Option<bool>,
    preference: Option<String>,
    subnets: Vec<String>,
    accepted: Option<Listed>,
    rejected: Option<Listed>,
    /// The losses that may be brought about, until a patch has done so.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub permitted: BTreeSet<Loss>,
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub left_alone: BTreeSet<Loss>,
}

/// The consumers of one list, each with its connection limit if it has one.
type Listed = BTreeMap<String, Option<u32>>;

impl Baseline {
    pub fn of(settings: &Settings) -> Self {
        let accepted = (settings.consumer_accept_lists.as_ref())
            .map(|entries| entries.iter().map(|it| (it.consumer().to_owned(), it.connection_limit)).collect());
        let rejected = (settings.consumer_reject_lists.as_ref())
            .map(|consumers| consumers.iter().map(|consumer| (consumer.clone(), None)).collect());
        Self {
            target: settings.target_service.clone(),
            proxy_protocol: settings.enable_proxy_protocol,
            preference: settings.connection_preference.clone(),
            subnets: items(&settings.nat_subnets).to_vec(),
            accepted,
            rejected,
            ..Self::default()
        }
    }
}

/// The change from one spec to the next.
pub struct Edit<'a> {
    pub old: &'a Baseline,
    new: &'a Baseline,
    comparison: &'a Comparison<'a>,
    accept_list: Removals<'a>,
    reject_list: Removals<'a>,
}

/// Which of the live consumers that a new list lacks its edit asks to remove.
enum Removals<'a> {
    None,
    All,
    /// Those that the old list had.
    Among(Projects<'a>),
}

impl<'a> Edit<'a> {
    pub fn between(old: &'a Baseline, new: &'a Baseline, comparison: &'a Comparison<'a>) -> Self {
        let removals = |old: &'a Option<Listed>, new: &Option<Listed>| match (old, new) {
            (_, None) => Removals::None,
            (Some(old), Some(new)) if old == new => Removals::None,
            (Some(old), Some(new)) if !new.is_empty() => {
                Removals::Among(Projects::of(old.keys().map(String::as_str), comparison.aliases))
            }
            _ => Removals::All,
        };
        let accept_list = removals(&old.accepted, &new.accepted);
        let reject_list = removals(&old.rejected, &new.rejected);
        Self { old, new, comparison, accept_list, reject_list }
    }

    pub fn asks_for(&self, loss: &Loss) -> bool {
        let Self { old, new, comparison, .. } = self;
        // An entry that Google spells differently counts as the spec's own, unless it is known to be an extra one.
        let is_removed = |consumer: &str, removals: &Removals<'_>| match removals {
            Removals::None => false,
            Removals::All => true,
            Removals::Among(listed) => {
                listed.contains(consumer) || (!old.left_alone.contains(loss) && listed.lookalike(consumer).is_some())
            }
        };
        // The consumer's limit, if the consumer is listed.
        let entry = |list: &Option<Listed>, consumer: &str| {
            comparison.aliases.spellings(consumer).find_map(|spelling| list.as_ref()?.get(spelling).copied())
        };
        match loss {
            Loss::MovedTarget => match (&old.target, &new.target) {
                (Some(old), Some(new)) => !comparison.aliases.same_resource(old, new, comparison.project),
                _ => false,
            },
            Loss::SwitchedProxyProtocol => old.proxy_protocol != new.proxy_protocol,
            Loss::Opening | Loss::Closing => old.preference != new.preference,
            Loss::RemovedSubnet(subnet) => comparison.has_link(&old.subnets, subnet),
            Loss::RemovedConsumer(consumer) => is_removed(consumer, &self.accept_list),
            Loss::LoweredLimit(consumer) => entry(&old.accepted, consumer) != entry(&new.accepted, consumer),
            Loss::NewRejection(consumer) => entry(&old.rejected, consumer).is_none(),
            Loss::LiftedRejection(consumer) => is_removed(consumer, &self.reject_list),
        }
    }
}
