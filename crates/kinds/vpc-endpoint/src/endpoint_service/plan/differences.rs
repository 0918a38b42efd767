//! Compares the spec with the service, field by field. Each difference becomes a step, or is named and left alone.

use hawser_engine::{Change, Shown, Step, Verb, is_left_alone_approved};

use super::{Action, Planner};
use crate::endpoint_service::annotations::ignores_drift;
use crate::endpoint_service::baseline::{Additions, Surplus, is_edit};
use crate::endpoint_service::wanted::user_tags;
use crate::model::{DnsName, Items, List, Service, ServiceChange, missing_tags};

const ACCEPTANCE: &str = "acceptanceRequired";
const PRIVATE_NAME: &str = "privateDNSName";
const TAGS: &str = "tags";
/// A message names this many items, and counts the rest.
const MOST_NAMED: usize = 10;

impl Planner<'_> {
    /// The steps that bring the service to the spec. Acceptance is switched on before anybody is allowed, and off only
    /// after all revocations, so that the service is never more open than the old spec or the new one has it.
    pub(super) fn compare(&mut self, service: &Service, is_first: bool) -> Vec<Step<Action>> {
        let acceptance = self.compare_acceptance(service, is_first);
        let (first, last) = if service.acceptance_required { (None, acceptance) } else { (acceptance, None) };
        let mut steps = Vec::from_iter(first);
        let allowing = self.allowing(service);
        self.memo.awaits_principals &= allowing.is_some();
        steps.extend(allowing);
        steps.extend(self.revoking(service, is_first));
        for list in [List::NetworkBalancers, List::GatewayBalancers, List::AddressTypes, List::Regions] {
            steps.extend(self.compare_list(service, list, is_first));
        }
        steps.extend(self.compare_private_name(service, is_first));
        steps.extend(self.compare_tags(service, is_first));
        steps.extend(last);
        steps
    }

    fn updating(&self, part: &str, reason: &str, service: &Service, change: ServiceChange) -> Step<Action> {
        let step = Step::new(Verb::Update, format!("{part} of {}", self.resource()), reason);
        step.by(Action::Change { id: service.id.clone(), change })
    }

    /// Names a difference that no edit has asked to remove, and returns true. Once a person has approved what is left
    /// alone, it returns false.
    fn leaves_alone(&mut self, message: String) -> bool {
        let is_left = !is_left_alone_approved(&self.object.metadata);
        self.left_alone.extend(is_left.then_some(message));
        is_left
    }

    fn compare_acceptance(&mut self, service: &Service, is_first: bool) -> Option<Step<Action>> {
        let present = service.acceptance_required;
        let wanted = self.wanted_acceptance();
        let is_edit = is_edit(&mut self.memo.baseline.acceptance_required, wanted.as_ref(), &present, is_first);
        let wanted = wanted.filter(|wanted| *wanted != present)?;
        let stays = format!(
            "acceptance stays required, although spec.{ACCEPTANCE} is false; to switch it off, set that to true and back"
        );
        if !wanted && !is_edit && self.leaves_alone(stays) {
            return None;
        }
        let step = self.updating("acceptance", "it differs from the spec", service, ServiceChange::Acceptance(wanted));
        let loss = (!wanted).then(|| "every allowed principal can connect without being accepted".to_owned());
        let change = Change::new(ACCEPTANCE, Shown::of(present), Shown::of(wanted));
        Some(step.changing([change]).losing_if(loss).repairing(!is_edit))
    }

    fn wanted_acceptance(&self) -> Option<bool> {
        self.wanted.acceptance_required.filter(|_| !ignores_drift(self.object, ACCEPTANCE))
    }

    fn wanted_items(&self, list: List) -> Option<Items> {
        self.wanted.lists.get(&list).filter(|_| !ignores_drift(self.object, list.field())).cloned()
    }

    pub(super) fn allowing(&self, service: &Service) -> Option<Step<Action>> {
        let (list, present) = (List::Principals, service.items(List::Principals));
        let is_managed = self.memo.awaits_principals || !ignores_drift(self.object, list.field());
        let add = self.wanted.lists.get(&list).filter(|_| is_managed)? - &present;
        if add.is_empty() {
            return None;
        }
        let opens_to_all = add.contains("*") && !self.wanted_acceptance().unwrap_or(service.acceptance_required);
        let loss = opens_to_all.then(|| "any AWS account can connect without being accepted".to_owned());
        let shown = list_change(list, &present, &(&present | &add));
        let change = ServiceChange::Items { list, add, remove: Items::new() };
        Some(self.updating("principals", "the spec allows more", service, change).changing([shown]).losing_if(loss))
    }

    fn revoking(&mut self, service: &Service, is_first: bool) -> Option<Step<Action>> {
        let (list, present) = (List::Principals, service.items(List::Principals));
        let wanted = self.wanted_items(list);
        let history = self.memo.baseline.lists.entry(list).or_default();
        let surplus = history.sort(wanted.as_ref(), &present, Additions::AreUndone, is_first);
        let remove = self.removals(list.field(), surplus, wanted.is_none())?;
        let before = &present | &wanted.unwrap_or_default();
        let shown = list_change(list, &before, &(&before - &remove));
        let loss = format!("{} can no longer connect new endpoints; existing ones stay connected", named(&remove));
        let change = ServiceChange::Items { list, add: Items::new(), remove };
        Some(self.updating("principals", "the spec allows fewer", service, change).changing([shown]).losing(loss))
    }

    /// What is to be removed of a surplus, if anything. The rest is named.
    fn removals(&mut self, field: &str, surplus: Surplus, is_omitted: bool) -> Option<Items> {
        if ignores_drift(self.object, field) {
            return None;
        }
        let Surplus { mut to_remove, left_alone } = surplus;
        let remedy = match is_omitted {
            true => format!("because spec.{field} is omitted; set it to [] to remove all"),
            false => format!("although spec.{field} lacks it; to remove an item, list it and then drop it"),
        };
        if !left_alone.is_empty() && !self.leaves_alone(format!("the service keeps {}, {remedy}", named(&left_alone))) {
            to_remove.extend(left_alone);
        }
        (!to_remove.is_empty()).then_some(to_remove)
    }

    /// One step for a list other than the principals. While the spec omits it, it is not managed.
    fn compare_list(&mut self, service: &Service, list: List, is_first: bool) -> Option<Step<Action>> {
        let (wanted, mut present) = (self.wanted_items(list)?, service.items(list));
        if list == List::Regions {
            // The service's own region can be neither added nor removed.
            let own = &self.seen.location.region;
            present.remove(own);
            present.extend(wanted.get(own).cloned());
        }
        let history = self.memo.baseline.lists.entry(list).or_default();
        let surplus = history.sort(Some(&wanted), &present, Additions::Stay, is_first);
        let remove = self.removals(list.field(), surplus, false).unwrap_or_default();
        let mut add = &wanted - &present;
        let ack_never_sent = self.memo.taken_over_at.is_some() && list != List::Regions && !add.is_empty();
        let waits = format!("{} is not added until the spec is next edited, because ACK never added it", named(&add));
        if ack_never_sent && self.leaves_alone(waits) {
            add.clear();
        }
        if add.is_empty() && remove.is_empty() {
            return None;
        }
        let gone = named(&remove);
        let (part, loss) = match list {
            List::AddressTypes => ("IP address types", format!("endpoints can no longer use {gone}")),
            List::Regions => ("regions", format!("endpoints can no longer be connected from {gone}")),
            _ => ("load balancers", format!("connections through {gone} are cut")),
        };
        let loss = (!remove.is_empty()).then_some(loss);
        let shown = list_change(list, &present, &(&(&present | &add) - &remove));
        let step =
            self.updating(part, "they differ from the spec", service, ServiceChange::Items { list, add, remove });
        Some(step.changing([shown]).losing_if(loss))
    }

    fn compare_private_name(&mut self, service: &Service, is_first: bool) -> Option<Step<Action>> {
        if ignores_drift(self.object, PRIVATE_NAME) {
            return None;
        }
        let present = service.private_name.as_ref().map(DnsName::to_string).unwrap_or_default();
        let stated = self.wanted.private_name.clone();
        let is_edit = is_edit(&mut self.memo.baseline.private_name, stated.as_ref(), &present, is_first);
        let wanted = stated.as_deref().and_then(DnsName::unless_empty);
        if wanted == service.private_name {
            return None;
        }
        let remedy = match stated {
            None => format!(r#"because spec.{PRIVATE_NAME} is omitted; set it to "" to remove the name"#),
            Some(_) => {
                format!("although spec.{PRIVATE_NAME} differs; to change it, state this name and then the other")
            }
        };
        let loss = (!present.is_empty()).then(|| format!("consumers can no longer reach the service as {present}"));
        if loss.is_some() && !is_edit && self.leaves_alone(format!("the service keeps the name {present}, {remedy}")) {
            return None;
        }
        let shown = Change::new(PRIVATE_NAME, Shown::of(&service.private_name), Shown::of(&wanted));
        let step =
            self.updating("private name", "it differs from the spec", service, ServiceChange::PrivateName(wanted));
        Some(step.changing([shown]).losing_if(loss).repairing(!is_edit))
    }

    fn compare_tags(&mut self, service: &Service, is_first: bool) -> Vec<Step<Action>> {
        let wanted = self.wanted.tags.clone().filter(|_| !ignores_drift(self.object, TAGS));
        let wanted_keys = wanted.as_ref().map(|tags| Items::from_iter(tags.keys().cloned()));
        let present_keys = user_tags(service, &self.seen.extra_tags).into_keys().collect();
        let surplus = self.memo.baseline.tags.sort(wanted_keys.as_ref(), &present_keys, Additions::Stay, is_first);
        let shown = |key: &String, to| Change::new(format!("tags[{key}]"), Shown::of(service.tags.get(key)), to);

        let mut steps = Vec::new();
        let missing = missing_tags(wanted.unwrap_or_default(), &service.tags);
        if !missing.is_empty() {
            let changes: Vec<_> = missing.iter().map(|(key, value)| shown(key, Shown::of(value))).collect();
            let step = self.updating(TAGS, "they differ from the spec", service, ServiceChange::Tag(missing));
            steps.push(step.changing(changes));
        }
        if let Some(keys) = self.removals(TAGS, surplus, wanted_keys.is_none()) {
            let changes: Vec<_> = keys.iter().map(|key| shown(key, Shown::Absent)).collect();
            let loss = format!("policies and cost reports that go by {} no longer cover the service", named(&keys));
            let step = self.updating(TAGS, "the spec has fewer", service, ServiceChange::Untag(keys));
            steps.push(step.changing(changes).losing(loss));
        }
        steps
    }
}

fn list_change(list: List, before: &Items, after: &Items) -> Change {
    let shown = |items: &Items| if items.is_empty() { Shown::Absent } else { Shown::of(items) };
    Change::new(list.field(), shown(before), shown(after))
}

/// Items as a message names them.
pub fn named(items: &Items) -> String {
    let first: Vec<_> = items.iter().take(MOST_NAMED).map(String::as_str).collect();
    match items.len() - first.len() {
        0 => first.join(", "),
        rest => format!("{} and {rest} more", first.join(", ")),
    }
}
