//! The endpoint itself.

use std::collections::BTreeSet;
use std::time::Duration;

use hawser_engine::{Backoff, Change, Shown, Step, Subject, Verb};

use super::draft::{Chain, Draft, Part, step};
use super::{Action, EndpointAction, retagging, subnets};
use crate::api::VpcEndpoint;
use crate::endpoint::memo::{Creation, Memo, Rejection, SubnetChoice, later};
use crate::endpoint::world::{Presence, Subnets, World};
use crate::model::{Endpoint, Modification, NewEndpoint, Vpc, state};
use crate::problem::{Problem, Reason};

const REPLACEMENTS: Backoff = Backoff { first: Duration::from_secs(5), longest: Duration::from_mins(10) };

pub fn plan(draft: &mut Draft, vpc: &Vpc) {
    let world = draft.world;
    if let Err(problem) = &world.subnets {
        draft.flag(Part::Endpoint, problem.clone());
    }
    let Some(endpoint) = world.endpoint.get() else { return create(draft, vpc) };
    if endpoint.is_live()
        && let Some((step, tags)) = retagging(draft, resource(draft), &endpoint.tags)
    {
        draft.add(&mut Chain::of(Part::Endpoint), step, Some(EndpointAction::Tag { id: endpoint.id.clone(), tags }));
    }
    let in_state = |what: &str| (Reason::State(endpoint.state.clone()), format!("{} {what}", endpoint.id));
    let (reason, message) = match endpoint.state.as_str() {
        _ if endpoint.is(state::AVAILABLE) => {
            draft.memo.rejection = None;
            draft.confirm(Part::Endpoint, state::AVAILABLE, format!("{} is available", endpoint.id));
            return modify(draft, endpoint);
        }
        _ if endpoint.is(state::REJECTED) => return replace(draft, endpoint),
        _ if endpoint.is(state::PENDING_ACCEPTANCE) => in_state("waits for the owner of the service to accept it"),
        other if endpoint.is(state::PENDING) || !endpoint.is_live() => in_state(&format!("is {other}")),
        other => {
            let cause = endpoint.failure.as_ref().map(|failure| format!(". AWS says: {failure}")).unwrap_or_default();
            let (reason, message) = in_state(&format!("is {other}, and hawser leaves it as it is{cause}"));
            return draft.flag(Part::Endpoint, Problem::retry(reason, message));
        }
    };
    draft.problems.remove(&Part::Endpoint);
    draft.flag(Part::Endpoint, Problem::waiting(reason, message));
    if endpoint.is_live() {
        modify(draft, endpoint);
    }
}

pub fn resource(draft: &Draft) -> String {
    format!("VPC endpoint {}", draft.world.naming.endpoint_name())
}

/// Whether the endpoint in status was created so recently that EC2 may not show it yet.
pub fn is_hidden(subject: &Subject<VpcEndpoint>, world: &World) -> bool {
    let known_id = subject.object.status.as_ref().map_or("", |status| &status.vpc_endpoint_id);
    let creation = Memo::of(&subject.object).new_endpoint;
    world.endpoint == Presence::Unseen && creation.is_some_and(|creation| creation.hides(known_id, subject.now))
}

/// The entry that covers the next create, or why there may be none yet.
fn next_creation(draft: &mut Draft) -> Result<Creation, String> {
    let (world, known_id, now) = (draft.world, &draft.status.vpc_endpoint_id, draft.now);
    if let Some(earlier) = &mut draft.memo.new_endpoint {
        earlier.token_spent |= world.token_spent;
        if world.endpoint == Presence::Unseen && earlier.hides(known_id, now) {
            return Err(format!("EC2 does not show {known_id} yet"));
        }
        if world.token_spent || earlier.token_spent && earlier.is_recent(now) {
            return Err("an earlier request may have made an endpoint that EC2 does not show yet".to_owned());
        }
    }
    Ok(Creation::covering(draft.memo.new_endpoint.as_ref(), known_id, now, world.read_lag))
}

fn create(draft: &mut Draft, vpc: &Vpc) {
    let world = draft.world;
    let Ok(Subnets { wanted: subnets, .. }) = &world.subnets else { return };
    let creation = match next_creation(draft) {
        Ok(creation) => creation,
        Err(why) => return draft.flag(Part::Endpoint, Problem::waiting(Reason::Pending, why)),
    };
    let (replaces, group) = (&creation.replaces, world.group.get().map(|group| group.id.clone()));
    let tags = world.naming.new_tags(world.naming.endpoint_name());
    let reason = if replaces.is_empty() { "there is none".to_owned() } else { format!("{replaces} is gone") };
    let step = step(Verb::Create, resource(draft), reason).repairing(draft.was_ready()).changing([
        Change::new("serviceName", Shown::Absent, Shown::once_known(world.service_name.as_ref())),
        Change::set("vpcId", &vpc.id),
        Change::set("subnetIds", subnets),
        Change::new("securityGroupId", Shown::Absent, Shown::once_known(group.as_ref())),
        Change::set("tags", &tags),
    ]);
    let action = world.service_name.clone().zip(group).map(|(service, group)| {
        let token = world.naming.client_token(replaces, creation.round);
        EndpointAction::Create(NewEndpoint {
            token,
            vpc: vpc.id.clone(),
            service,
            subnets: subnets.clone(),
            group,
            tags,
        })
    });
    draft.memo.new_endpoint = Some(creation);
    // An earlier request may have made the endpoint with the subnets of an earlier spec.
    draft.memo.subnet_choice.get_or_insert(SubnetChoice::of(&draft.spec.vpc));
    let mut chain = Chain::of(Part::Endpoint);
    draft.add(&mut chain, step, action);
    if draft.spec.wants_private_dns() {
        draft.add(&mut chain, modifying(draft, &Modification::PrivateDns(true)), None::<EndpointAction>);
    }
}

/// A rejected endpoint never recovers. The wait before a new one doubles with each rejection in a row.
fn replace(draft: &mut Draft, endpoint: &Endpoint) {
    let rejection = match draft.memo.rejection.take() {
        Some(known) if known.endpoint == endpoint.id => known,
        earlier => {
            let before = earlier.map_or(0, |earlier| earlier.count);
            let wait = REPLACEMENTS.after(before.saturating_add(1));
            let replace_at = later(draft.now, wait);
            Rejection { endpoint: endpoint.id.clone(), count: before.saturating_add(1), replace_at }
        }
    };
    let message = format!("the owner of the service rejected {}, which is to be replaced", endpoint.id);
    draft.flag(Part::Endpoint, Problem::waiting(Reason::State(endpoint.state.clone()), message));
    let mut chain = Chain::of(Part::Endpoint).open_if(draft.now >= rejection.replace_at);
    draft.memo.rejection = Some(rejection);
    let delete = step(Verb::Delete, resource(draft), format!("{} was rejected", endpoint.id))
        .losing(format!("the id {} is gone for good, and its successor has to be accepted anew", endpoint.id));
    draft.add(&mut chain, delete, Some(EndpointAction::Delete { id: endpoint.id.clone() }));
    let create = step(Verb::Create, resource(draft), "it takes the place of the rejected one");
    draft.add(&mut chain, create, None::<EndpointAction>);
}

/// One change at a time: each puts the endpoint back in `pending`.
fn modify(draft: &mut Draft, endpoint: &Endpoint) {
    let world = draft.world;
    let mut modifications =
        world.group.get().map(|group| group_changes(draft, endpoint, &group.id)).unwrap_or_default();
    if let Ok(subnets) = &world.subnets {
        modifications.extend(subnets::changes(draft, endpoint, subnets));
    }
    modifications.extend(private_dns_change(draft, endpoint));
    let mut chain = Chain::of(Part::Endpoint).open_if(endpoint.is(state::AVAILABLE));
    let mut changed = endpoint.clone();
    for modification in modifications {
        modification.apply_to(&mut changed);
        let step = modifying(draft, &modification).losing_if(loss(&modification, &changed));
        draft.add(&mut chain, step, Some(EndpointAction::Modify { id: endpoint.id.clone(), modification }));
    }
}

fn modifying(draft: &Draft, modification: &Modification) -> Step<Action> {
    let removal = |path, ids| Change::new(path, Shown::of(ids), Shown::Absent);
    let (reason, change) = match modification {
        Modification::AddGroup(id) => ("attach its security group", Change::set("securityGroupIds", [id])),
        Modification::RemoveGroups(ids) => ("detach other security groups", removal("securityGroupIds", ids)),
        Modification::AddSubnets(ids) => ("attach subnets", Change::set("subnetIds", ids)),
        Modification::RemoveSubnets(ids) => ("detach subnets", removal("subnetIds", ids)),
        Modification::PrivateDns(on) => {
            let reason = if *on { "switch private DNS on" } else { "switch private DNS off" };
            (reason, Change::new("privateDnsEnabled", Shown::of(!on), Shown::of(on)))
        }
    };
    step(Verb::Update, resource(draft), reason).changing([change]).repairing(draft.was_ready())
}

/// What a modification loses. `after` is the endpoint as it leaves it.
fn loss(modification: &Modification, after: &Endpoint) -> Option<String> {
    match modification {
        Modification::RemoveGroups(ids) => Some(format!("traffic that only {} allows is cut off", listed(ids))),
        Modification::RemoveSubnets(_) if after.subnets.is_empty() => {
            Some("the endpoint is unreachable until its new subnet is attached".to_owned())
        }
        Modification::RemoveSubnets(ids) => Some(format!("connections to the endpoint in {} are cut", listed(ids))),
        Modification::PrivateDns(false) => Some("the service's own name no longer leads to the endpoint".to_owned()),
        Modification::AddGroup(_) | Modification::AddSubnets(_) | Modification::PrivateDns(true) => None,
    }
}

fn listed(ids: &BTreeSet<String>) -> String {
    Vec::from_iter(ids.iter().map(String::as_str)).join(", ")
}

fn group_changes(draft: &mut Draft, endpoint: &Endpoint, group: &String) -> Vec<Modification> {
    let mut changes = Vec::from_iter((!endpoint.groups.contains(group)).then(|| Modification::AddGroup(group.clone())));
    let others: BTreeSet<_> = endpoint.groups.iter().filter(|id| *id != group).cloned().collect();
    if draft.world.inherited {
        draft.deferred.extend(others.iter().map(|id| format!("the security group {id} is not detached")));
    } else if !others.is_empty() {
        changes.push(Modification::RemoveGroups(others));
    }
    changes
}

/// It is switched off only by an edit from true to false: AWS switches it on for those who do not say.
fn private_dns_change(draft: &mut Draft, endpoint: &Endpoint) -> Option<Modification> {
    let was_asked_for = draft.memo.private_dns;
    if !endpoint.private_dns && draft.spec.wants_private_dns() && draft.world.inherited {
        draft.deferred.push("spec.enablePrivateDns is not switched on".to_owned());
        return None;
    }
    draft.memo.private_dns = draft.spec.wants_private_dns() || was_asked_for && endpoint.private_dns;
    let difference = match (draft.spec.enable_private_dns, endpoint.private_dns) {
        (Some(true), false) => return Some(Modification::PrivateDns(true)),
        (Some(false), true) if was_asked_for => return Some(Modification::PrivateDns(false)),
        (Some(false), true) => {
            "private DNS stays on, because this object did not switch it on; to switch it off, set \
             spec.enablePrivateDns to true and then to false"
        }
        (None, true) if was_asked_for => {
            "private DNS stays on, because spec.enablePrivateDns is omitted; set it to false to switch it off"
        }
        (Some(true), true) if endpoint.private_dns_is_inbound_only => {
            "private DNS is on only for inbound resolver endpoints, so the VPC's own traffic takes S3's gateway \
             endpoint; to send it here, set spec.enablePrivateDns to false and then to true"
        }
        _ => return None,
    };
    draft.leave_alone(difference.to_owned());
    None
}
