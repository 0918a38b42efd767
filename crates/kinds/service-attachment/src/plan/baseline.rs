//! Tells an edit of the spec from a change in the cloud, by remembering the spec that was last acted on.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use super::diff::{Diff, items};
use super::loss::Loss;
use crate::google::Settings;
use crate::link::Aliases;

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
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Listed(BTreeMap<String, Option<u32>>);

impl Baseline {
    pub fn of(settings: &Settings) -> Self {
        let accepted = settings.consumer_accept_lists.as_ref().map(|entries| {
            Listed(entries.iter().map(|entry| (entry.consumer().to_owned(), entry.connection_limit)).collect())
        });
        let rejected = (settings.consumer_reject_lists.as_ref())
            .map(|consumers| Listed(consumers.iter().map(|consumer| (consumer.clone(), None)).collect()));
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

    /// Whether the change from this spec to the `new` one asks for the loss.
    pub fn edit_asks_for(&self, loss: &Loss, new: &Self, diff: &Diff<'_>) -> bool {
        let aliases = diff.aliases;
        // An entry that Google spells differently counts as the spec's own, unless it is known to be an extra one.
        let is_removed = |consumer: &str, old: &Option<Listed>, new: &Option<Listed>| match (old, new) {
            (_, None) => false,
            (None, Some(_)) => true,
            (Some(old), Some(new)) if old == new => false,
            (Some(old), Some(new)) => {
                let may_be_respelled =
                    !self.left_alone.contains(loss) && old.0.keys().any(|listed| aliases.may_be_same(listed, consumer));
                new.0.is_empty() || old.entry(consumer, aliases).is_some() || may_be_respelled
            }
        };
        let entry = |list: &Option<Listed>, consumer: &str| list.as_ref()?.entry(consumer, aliases);
        match loss {
            Loss::MovedTarget => match (&self.target, &new.target) {
                (Some(old), Some(new)) => !aliases.same_resource(old, new, diff.home),
                _ => false,
            },
            Loss::SwitchedProxyProtocol => self.proxy_protocol != new.proxy_protocol,
            Loss::Opening | Loss::Closing => self.preference != new.preference,
            Loss::RemovedSubnet(subnet) => diff.has_link(&self.subnets, subnet),
            Loss::RemovedConsumer(consumer) => is_removed(consumer, &self.accepted, &new.accepted),
            Loss::LoweredLimit(consumer) => entry(&self.accepted, consumer) != entry(&new.accepted, consumer),
            Loss::NewRejection(consumer) => entry(&self.rejected, consumer).is_none(),
            Loss::LiftedRejection(consumer) => is_removed(consumer, &self.rejected, &new.rejected),
        }
    }
}

impl Listed {
    /// The consumer's limit, if the consumer is listed.
    fn entry(&self, consumer: &str, aliases: &Aliases) -> Option<Option<u32>> {
        aliases.spellings(consumer).find_map(|spelling| self.0.get(spelling).copied())
    }
}
