//! Changes the wanted settings so that a patch to them spares what is left alone.

use std::collections::BTreeSet;

use super::Comparison;
use super::diff::items;
use super::loss::Loss;
use super::wire::{Accepted, Attachment, Settings};
use crate::google::{Aliases, Projects};
use crate::resource::LEFT_ALONE;

/// The wanted settings with each of the losses taken out, and the remarks that say so.
pub fn sparing(losses: &BTreeSet<Loss>, comparison: &Comparison) -> (Settings, Vec<String>) {
    let &Comparison { desired, live: Attachment { settings: live, .. }, aliases, .. } = comparison;
    let keeps_preference = losses.contains(&Loss::Opening) || losses.contains(&Loss::Closing);
    let mut goal = desired.settings.clone();
    let mut remarks = Vec::new();
    let [mut still_accepted, mut same_limit, mut not_rejected, mut still_rejected] = [const { Vec::new() }; 4];
    for loss in losses.iter().filter(|loss| !(keeps_preference && loss.is_in_a_consumer_list())) {
        remarks.push(loss.remark(live));
        match loss {
            Loss::MovedTarget => goal.target_service = None,
            Loss::SwitchedProxyProtocol => goal.enable_proxy_protocol = None,
            Loss::Opening | Loss::Closing => {
                (goal.connection_preference, goal.consumer_accept_lists, goal.consumer_reject_lists) =
                    (None, None, None);
            }
            Loss::RemovedSubnet(subnet) => goal.nat_subnets.get_or_insert_default().push(subnet.clone()),
            Loss::RemovedConsumer(consumer) => still_accepted.push(consumer.as_str()),
            Loss::LoweredLimit(consumer) => same_limit.push(consumer.as_str()),
            Loss::NewRejection(consumer) => not_rejected.push(consumer.as_str()),
            Loss::LiftedRejection(consumer) => still_rejected.push(consumer.as_str()),
        }
    }
    let mut withheld = Vec::new();
    if let Some(entries) = &mut goal.consumer_accept_lists {
        let live_entries = items(&live.consumer_accept_lists);
        withheld.extend(keep_listed(entries, live_entries, Accepted::consumer, still_accepted, aliases));
        let same_limit = Projects::of(same_limit, aliases);
        for entry in entries.iter_mut().filter(|entry| same_limit.contains(entry.consumer())) {
            entry.connection_limit = None;
        }
    }
    if let Some(entries) = &mut goal.consumer_reject_lists {
        let not_rejected = Projects::of(not_rejected, aliases);
        entries.retain(|entry| !not_rejected.contains(entry));
        let live_entries = items(&live.consumer_reject_lists);
        withheld.extend(keep_listed(entries, live_entries, String::as_str, still_rejected, aliases));
    }
    // A message names only the first few, and that an entry of the spec is not sent matters most.
    (goal, [withheld, remarks].concat())
}

/// Adds the live entries of the `kept` consumers to `entries`. A new entry that may be one of those in another
/// spelling is taken out, and the result has a remark on each.
fn keep_listed<Entry: Clone>(
    entries: &mut Vec<Entry>,
    live: &[Entry],
    consumer_of: fn(&Entry) -> &str,
    kept: Vec<&str>,
    aliases: &Aliases,
) -> Vec<String> {
    let kept = Projects::of(kept, aliases);
    let listed = Projects::of(live.iter().map(consumer_of), aliases);
    let mut remarks = Vec::new();
    entries.retain(|entry| {
        let added = consumer_of(entry);
        if listed.contains(added) {
            return true;
        }
        let Some(lookalike) = kept.lookalike(added) else { return true };
        remarks.push(format!(
            "{added} is {LEFT_ALONE} and not listed, because it may be the same project as {lookalike} \
             (name it by a Project object, or give both as ids or both as numbers)"
        ));
        false
    });
    entries.extend(live.iter().filter(|entry| kept.contains(consumer_of(entry))).cloned());
    remarks
}
