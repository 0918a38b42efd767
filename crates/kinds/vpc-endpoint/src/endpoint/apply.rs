//! Makes one write, and records its reply or its refusal in the observation.

use hawser_engine::{Address, Applied, ClusterError, MetadataEdit, Writer};
use k8s_openapi::api::core::v1::Service;
use kube::ResourceExt;
use kube::api::{Patch, PropagationPolicy};
use serde_json::json;

use super::naming::{GROUP_DESCRIPTION, ZONE_COMMENT};
use super::plan::{Action, DnsAction, EXTERNAL_NAME, EndpointAction, GroupAction, ServiceAction};
use super::world::{Dns, Observed, Presence, Sessions, World};
use crate::aws::{Association, AwsError, Filters, RecordChange, Session};
use crate::model::{DnsName, StoredRule, missing_tags, state};
use crate::problem::{Problem, Reason};

/// Refusals which mean that the observation is a moment behind. The next pass reads again.
const OUT_OF_DATE: &[&str] = &[
    "ConflictingDomainExists",
    "HostedZoneAlreadyExists",
    "HostedZoneNotEmpty",
    "InvalidGroup.Duplicate",
    "InvalidPermission.Duplicate",
    "OperationInProgress",
];

pub async fn apply(action: Action, observed: &mut Observed, writer: &Writer) -> Result<Applied, Problem> {
    if let (Observed::Parting(services), Action::Disown { service, owner_uid }) = (&mut *observed, &action) {
        writer.edit_metadata(service, &MetadataEdit::default().disown(owner_uid)).await?;
        services.retain(|name| *name != service.name);
        return Ok(Applied::Recorded);
    }
    let Observed::Seen(world, sessions) = observed else { return Ok(Applied::NotMade) };
    let result = match &action {
        Action::Group(action) => match group(action, world, &sessions.own).await {
            Ok(applied) => Ok(applied),
            Err(error) => Err(group_setback(action, error, world, &sessions.own).await),
        },
        Action::Endpoint(action) => endpoint(action, world, &sessions.own).await.map_err(|error| setback(error, world)),
        Action::Dns(action) => match &mut world.dns {
            Some(Ok(observed)) => {
                dns(action, observed, sessions).await.map_err(|error| dns_setback(action, error, world))
            }
            _ => Ok(Applied::NotMade),
        },
        Action::Service(action) => service(action, world, writer).await.map_err(Problem::from),
        Action::Disown { .. } => Ok(Applied::NotMade),
    };
    Ok(result.unwrap_or_else(|problem| {
        world.setbacks.push((action, problem));
        // The SDK repeats a call whose reply is lost, so even a refusal can follow a write that took effect.
        Applied::Unconfirmed
    }))
}

fn setback(error: AwsError, world: &World) -> Problem {
    let group_lags = matches!(world.group, Presence::Created(_)) && error.is(&["InvalidGroup.NotFound"]);
    match group_lags || error.is(OUT_OF_DATE) {
        true => Problem::waiting(Reason::Pending, error.to_string()),
        false => error.into(),
    }
}

/// No new read cures a group that is in use, or a name that a stranger's group has.
async fn group_setback(action: &GroupAction, error: AwsError, world: &World, session: &Session) -> Problem {
    match action {
        GroupAction::Delete { id } if error.is(&["DependencyViolation"]) => {
            let message = format!("a network interface or another group's rule still uses {id}: {error}");
            Problem::waiting(Reason::Conflict, message)
        }
        GroupAction::Create { vpc, name, tags } if error.is(&["InvalidGroup.Duplicate"]) => {
            let namesakes = match session.groups(&Filters::of("vpc-id", vpc).and("group-name", name)).await {
                Ok(namesakes) => namesakes,
                Err(error) => return error.into(),
            };
            // One that has the tags is what an earlier request made, which the next search finds.
            let Some(stranger) = namesakes.iter().find(|it| !missing_tags(tags.clone(), &it.tags).is_empty()) else {
                return setback(error, world);
            };
            let message = format!(
                "{vpc} already has a security group named {name}, {}, which lacks this object's tags; delete it, or \
                 give this object another name",
                stranger.id
            );
            Problem::retry(Reason::Conflict, message)
        }
        _ => setback(error, world),
    }
}

/// No new read cures a VPC that has another zone of the name.
fn dns_setback(action: &DnsAction, error: AwsError, world: &World) -> Problem {
    match action {
        DnsAction::ChangeAssociation { association, .. } if error.is(&["ConflictingDomainExists"]) => {
            let vpc = &association.vpc.id;
            let message = format!(
                "{vpc} has another zone of this name; take it out of that zone, or out of associatedVpcs: {error}"
            );
            Problem::retry(Reason::Conflict, message)
        }
        _ => setback(error, world),
    }
}

async fn group(action: &GroupAction, world: &mut World, session: &Session) -> Result<Applied, AwsError> {
    match action {
        GroupAction::Create { vpc, name, tags } => {
            world.group = Presence::Created(session.create_group(vpc, name, GROUP_DESCRIPTION, tags).await?);
        }
        GroupAction::Tag { id, tags } => {
            session.tag(id, tags).await?;
            world.group.get_mut().into_iter().for_each(|group| group.tags.extend(tags.clone()));
        }
        GroupAction::Authorize { id, direction, rules, tags } => {
            session.authorize(id, *direction, rules, tags).await?;
            // A wanted rule is never revoked, so its id is not needed.
            let stored = |rule| StoredRule { id: String::new(), group: id.clone(), rule, tags: tags.clone() };
            world.rules.extend(rules.iter().cloned().map(stored));
        }
        GroupAction::Revoke(stored) => {
            session.revoke(stored).await?;
            world.rules.retain(|other| other != stored);
        }
        GroupAction::Delete { id } => {
            session.delete_group(id).await?;
            world.group = Presence::Deleted;
        }
    }
    Ok(Applied::Recorded)
}

async fn endpoint(action: &EndpointAction, world: &mut World, session: &Session) -> Result<Applied, AwsError> {
    match action {
        EndpointAction::Create(new) => match session.create_endpoint(new).await {
            Ok(endpoint) if endpoint.is_live() => world.endpoint = Presence::Created(endpoint),
            Err(error) if !error.is(&["IdempotentParameterMismatch"]) => return Err(error),
            // The token has been used for other parameters, or for an endpoint that has since been deleted.
            _ => {
                world.token_spent = true;
                return Ok(Applied::NotMade);
            }
        },
        EndpointAction::Modify { id, modification } => {
            let service = world.endpoint.get().map_or("", |endpoint| &endpoint.service);
            session.modify_endpoint(id, service, modification).await?;
            if let Some(endpoint) = world.endpoint.get_mut() {
                modification.apply_to(endpoint);
                state::PENDING.clone_into(&mut endpoint.state);
            }
        }
        EndpointAction::Tag { id, tags } => {
            session.tag(id, tags).await?;
            world.endpoint.get_mut().into_iter().for_each(|endpoint| endpoint.tags.extend(tags.clone()));
        }
        EndpointAction::Delete { id } => {
            session.delete_endpoint(id).await?;
            world.endpoint.get_mut().into_iter().for_each(|endpoint| state::DELETING.clone_into(&mut endpoint.state));
        }
    }
    Ok(Applied::Recorded)
}

async fn dns(action: &DnsAction, dns: &mut Dns, sessions: &Sessions) -> Result<Applied, AwsError> {
    let session = &sessions.own;
    match action {
        DnsAction::CreateZone { name, vpc, reference } => return create_zone(name, vpc, reference, dns, session).await,
        DnsAction::TagZone { id, tags } => {
            session.tag_zone(id, tags).await?;
            dns.zone_mut(id).into_iter().for_each(|zone| zone.tags.extend(tags.clone()));
        }
        DnsAction::DeleteZone { id } => {
            session.delete_zone(id).await?;
            dns.old_zones.retain(|old| old.zone.id != *id);
        }
        DnsAction::ChangeRecord { change: RecordChange::Delete, key, set } => {
            session.change_record(RecordChange::Delete, &key.zone, set).await?;
            // Of two objects that leave a zone together, at least the later one must see it empty.
            if let Some(old) = dns.old_zones.iter_mut().find(|old| old.zone.id == key.zone) {
                old.occupants = session.occupants(&old.zone).await?;
            }
            dns.old_records.remove(key);
        }
        DnsAction::ChangeRecord { change, key, set } => {
            let pending = session.change_record(*change, &key.zone, set).await?;
            // A name that existed before resolves all the while.
            if *change == RecordChange::Create {
                dns.pending_changes.extend(pending);
            }
            dns.old_records.remove(key);
            let sites = dns.sites.iter_mut().filter(|site| site.key().as_ref() == Some(key));
            sites.for_each(|site| site.sets = vec![set.clone()]);
        }
        DnsAction::ChangeAssociation { call, association } => {
            let vpc_owner = sessions.vpc_owners.get(&association.vpc).filter(|_| *call == Association::Associate);
            vpc_owner.unwrap_or(session).change_association(*call, &association.zone, &association.vpc).await?;
            match call {
                Association::Authorize => dns.authorized.insert(association.clone()),
                Association::Deauthorize => dns.deauthorized.insert(association.clone()),
                Association::Disassociate => dns.released.insert(association.clone()),
                Association::Associate => {
                    dns.zone_mut(&association.zone).is_some_and(|zone| zone.vpcs.insert(association.vpc.clone()))
                }
            };
        }
    }
    Ok(Applied::Recorded)
}

/// Route 53 refuses a repeated reference rather than replaying it, so only the VPC's zones tell what happened.
async fn create_zone(
    name: &DnsName,
    vpc: &str,
    reference: &str,
    dns: &mut Dns,
    session: &Session,
) -> Result<Applied, AwsError> {
    let Some(site) = dns.sites.iter_mut().find(|site| site.zone_name == *name) else { return Ok(Applied::NotMade) };
    match session.create_zone(name, vpc, reference, ZONE_COMMENT).await {
        Ok(zone) => site.zone = Some(zone),
        Err(error) if error.is(&["HostedZoneAlreadyExists"]) && !site.reference_spent => {
            if session.zones_of(vpc).await?.iter().any(|listed| listed.name == *name) {
                return Err(error);
            }
            site.reference_spent = true;
            return Ok(Applied::NotMade);
        }
        Err(error) => return Err(error),
    }
    Ok(Applied::Recorded)
}

async fn service(action: &ServiceAction, world: &mut World, writer: &Writer) -> Result<Applied, ClusterError> {
    let address = |name| Address::namespaced::<Service>(&world.naming.namespace, name);
    let stored: Service = match action {
        ServiceAction::Create(service) => writer.create(&Address::of(&**service), &**service).await?,
        ServiceAction::Point { name, version, target } => {
            let spec = json!({"type": EXTERNAL_NAME, "externalName": target, "ports": null});
            let patch = json!({"metadata": {"resourceVersion": version}, "spec": spec});
            writer.patch(&address(name), &Patch::Merge(patch)).await?
        }
        ServiceAction::SetOwner { name, version, owner } => {
            let owners = Vec::from_iter(owner);
            let patch = json!({"metadata": {"resourceVersion": version, "ownerReferences": owners}});
            writer.patch(&address(name), &Patch::Merge(patch)).await?
        }
        ServiceAction::Delete { name, uid } => {
            writer.delete(&address(name), uid, PropagationPolicy::Background).await?;
            world.services.remove(name);
            return Ok(Applied::Recorded);
        }
    };
    world.services.insert(stored.name_any(), stored);
    Ok(Applied::Recorded)
}
