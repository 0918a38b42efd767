//! Makes one write, and records its reply or its refusal in the observation.

use hawser_engine::{Address, Applied, ClusterError, MetadataEdit, Writer};
use k8s_openapi::api::core::v1::Service;
use kube::ResourceExt;
use kube::api::{Patch, PropagationPolicy};
use serde_json::json;

use super::naming::{GROUP_DESCRIPTION, ZONE_COMMENT};
use super::observation::{Clients, Dns, Observation, Observed, Presence};
use super::plan::{Action, DnsAction, EXTERNAL_NAME, EndpointAction, GroupAction, ServiceAction};
use crate::aws::{AssociationCall, AwsClient, AwsError, Filters, RecordChange};
use crate::model::{DnsName, StoredRule, missing_tags, state};
use crate::problem::{Problem, Reason, Result};

/// Refusals which mean that the observation is a moment behind. The next pass reads again.
const OUT_OF_DATE: &[&str] = &[
    "ConflictingDomainExists",
    "HostedZoneAlreadyExists",
    "HostedZoneNotEmpty",
    "InvalidGroup.Duplicate",
    "InvalidPermission.Duplicate",
    "OperationInProgress",
];

pub async fn apply(action: Action, observed: &mut Observed, writer: &Writer) -> Result<Applied> {
    if let (Observed::LettingGo(services), Action::Disown { service, owner_uid }) = (&mut *observed, &action) {
        writer.edit_metadata(service, &MetadataEdit::default().disown(owner_uid)).await?;
        services.retain(|name| *name != service.name);
        return Ok(Applied::Recorded);
    }
    let Observed::Seen(seen, clients) = observed else { return Ok(Applied::NotMade) };
    let result = match &action {
        Action::Group(action) => group(action, seen, &clients.own).await,
        Action::Endpoint(action) => endpoint(action, seen, &clients.own).await,
        Action::Dns(action) => dns(action, seen, clients).await,
        Action::Service(write) => {
            return Ok(service(write, seen, writer).await.unwrap_or_else(|error| seen.refuse(action, error.into())));
        }
        Action::Disown { .. } => Ok(Applied::NotMade),
    };
    match result {
        Ok(applied) => Ok(applied),
        Err(error) => {
            let problem = explain(&action, error, seen, &clients.own).await;
            Ok(seen.refuse(action, problem))
        }
    }
}

/// What AWS's refusal of an action means. A conflict is one that no new read cures.
async fn explain(action: &Action, error: AwsError, seen: &Observation, client: &AwsClient) -> Problem {
    match action {
        Action::Group(GroupAction::Delete { id }) if error.is(&["DependencyViolation"]) => {
            let message = format!("a network interface or another group's rule still uses {id}: {error}");
            Problem::waiting(Reason::Conflict, message)
        }
        Action::Group(GroupAction::Create { vpc, name, tags }) if error.is(&["InvalidGroup.Duplicate"]) => {
            let namesakes = match client.groups(&Filters::of("vpc-id", vpc).and("group-name", name)).await {
                Ok(namesakes) => namesakes,
                Err(error) => return error.into(),
            };
            // One that has the tags is what an earlier request made, which the next search finds.
            let Some(stranger) = namesakes.iter().find(|it| !missing_tags(tags.clone(), &it.tags).is_empty()) else {
                return Problem::waiting(Reason::Pending, error);
            };
            let message = format!(
                "{vpc} already has a security group named {name}, {}, which lacks this object's tags; delete it, or \
                 give this object another name",
                stranger.id
            );
            Problem::retry(Reason::Conflict, message)
        }
        Action::Dns(DnsAction::ChangeAssociation { association, .. }) if error.is(&["ConflictingDomainExists"]) => {
            let vpc = &association.vpc.id;
            let message = format!(
                "{vpc} has another zone of this name; take it out of that zone, or out of associatedVpcs: {error}"
            );
            Problem::retry(Reason::Conflict, message)
        }
        _ => {
            let group_lags = matches!(seen.group, Presence::Created(_)) && error.is(&["InvalidGroup.NotFound"]);
            if group_lags || error.is(OUT_OF_DATE) { Problem::waiting(Reason::Pending, error) } else { error.into() }
        }
    }
}

async fn group(action: &GroupAction, seen: &mut Observation, client: &AwsClient) -> Result<Applied, AwsError> {
    match action {
        GroupAction::Create { vpc, name, tags } => {
            seen.group = Presence::Created(client.create_group(vpc, name, GROUP_DESCRIPTION, tags).await?);
        }
        GroupAction::Tag { id, tags } => {
            client.tag(id, tags).await?;
            seen.group.get_mut().into_iter().for_each(|group| group.tags.extend(tags.clone()));
        }
        GroupAction::Authorize { id, direction, rules, tags } => {
            client.authorize(id, *direction, rules, tags).await?;
            // A wanted rule is never revoked, so its id is not needed.
            let stored = |rule| StoredRule { id: String::new(), group: id.clone(), rule, tags: tags.clone() };
            seen.rules.extend(rules.iter().cloned().map(stored));
        }
        GroupAction::Revoke(stored) => {
            client.revoke(stored).await?;
            seen.rules.retain(|other| other != stored);
        }
        GroupAction::Delete { id } => {
            client.delete_group(id).await?;
            seen.group = Presence::Deleted;
        }
    }
    Ok(Applied::Recorded)
}

async fn endpoint(action: &EndpointAction, seen: &mut Observation, client: &AwsClient) -> Result<Applied, AwsError> {
    match action {
        EndpointAction::Create(new) => match client.create_endpoint(new).await {
            Ok(endpoint) if endpoint.is_live() => seen.endpoint = Presence::Created(endpoint),
            Err(error) if !error.is(&["IdempotentParameterMismatch"]) => return Err(error),
            // The token has been used for other parameters, or for an endpoint that has since been deleted.
            _ => {
                seen.token_spent = true;
                return Ok(Applied::NotMade);
            }
        },
        EndpointAction::Modify { id, modification } => {
            let service = seen.endpoint.get().map_or("", |endpoint| &endpoint.service);
            client.modify_endpoint(id, service, modification).await?;
            if let Some(endpoint) = seen.endpoint.get_mut() {
                modification.apply_to(endpoint);
                state::PENDING.clone_into(&mut endpoint.state);
            }
        }
        EndpointAction::Tag { id, tags } => {
            client.tag(id, tags).await?;
            seen.endpoint.get_mut().into_iter().for_each(|endpoint| endpoint.tags.extend(tags.clone()));
        }
        EndpointAction::Delete { id } => {
            client.delete_endpoint(id).await?;
            seen.endpoint.get_mut().into_iter().for_each(|endpoint| state::DELETING.clone_into(&mut endpoint.state));
        }
    }
    Ok(Applied::Recorded)
}

async fn dns(action: &DnsAction, seen: &mut Observation, clients: &Clients) -> Result<Applied, AwsError> {
    let Some(Ok(dns)) = &mut seen.dns else { return Ok(Applied::NotMade) };
    let client = &clients.own;
    match action {
        DnsAction::CreateZone { name, vpc, reference } => return create_zone(name, vpc, reference, dns, client).await,
        DnsAction::TagZone { id, tags } => {
            client.tag_zone(id, tags).await?;
            dns.zone_mut(id).into_iter().for_each(|zone| zone.tags.extend(tags.clone()));
        }
        DnsAction::DeleteZone { id } => {
            client.delete_zone(id).await?;
            dns.old_zones.retain(|old| old.zone.id != *id);
        }
        DnsAction::ChangeRecord { change: RecordChange::Delete, key, set } => {
            client.change_record(RecordChange::Delete, &key.zone, set).await?;
            // Of two objects that leave a zone together, at least the later one must see it empty.
            if let Some(old) = dns.old_zones.iter_mut().find(|old| old.zone.id == key.zone) {
                old.occupants = client.occupants(&old.zone).await?;
            }
            dns.old_records.remove(key);
        }
        DnsAction::ChangeRecord { change, key, set } => {
            let pending = client.change_record(*change, &key.zone, set).await?;
            // A name that existed before resolves all the while.
            if *change == RecordChange::Create {
                dns.pending_changes.extend(pending);
            }
            dns.old_records.remove(key);
            let wanted_zones = dns.wanted_zones.iter_mut().filter(|wanted| wanted.key().as_ref() == Some(key));
            wanted_zones.for_each(|wanted| wanted.sets = vec![set.clone()]);
        }
        DnsAction::ChangeAssociation { call, association } => {
            let caller = match call {
                AssociationCall::Associate => clients.vpc_owners.get(&association.vpc).unwrap_or(client),
                _ => client,
            };
            caller.change_association(*call, &association.zone, &association.vpc).await?;
            match call {
                AssociationCall::Authorize => dns.authorized.insert(association.clone()),
                AssociationCall::Deauthorize => dns.deauthorized.insert(association.clone()),
                AssociationCall::Disassociate => dns.released.insert(association.clone()),
                AssociationCall::Associate => {
                    dns.zone_mut(&association.zone).is_some_and(|zone| zone.vpcs.insert(association.vpc.clone()))
                }
            };
        }
    }
    Ok(Applied::Recorded)
}

/// Creates a zone. Route 53 refuses a repeated reference, and then only the VPC's zones tell what happened.
async fn create_zone(
    name: &DnsName,
    vpc: &str,
    reference: &str,
    dns: &mut Dns,
    client: &AwsClient,
) -> Result<Applied, AwsError> {
    let Some(wanted) = dns.wanted_zones.iter_mut().find(|wanted| wanted.zone_name == *name) else {
        return Ok(Applied::NotMade);
    };
    match client.create_zone(name, vpc, reference, ZONE_COMMENT).await {
        Ok(zone) => wanted.zone = Some(zone),
        Err(error) if error.is(&["HostedZoneAlreadyExists"]) && !wanted.reference_spent => {
            if client.zones_of(vpc).await?.iter().any(|listed| listed.name == *name) {
                return Err(error);
            }
            wanted.reference_spent = true;
            return Ok(Applied::NotMade);
        }
        Err(error) => return Err(error),
    }
    Ok(Applied::Recorded)
}

async fn service(action: &ServiceAction, seen: &mut Observation, writer: &Writer) -> Result<Applied, ClusterError> {
    let address = |name| Address::namespaced::<Service>(&seen.naming.namespace, name);
    let stored: Service = match action {
        ServiceAction::Create(service) => writer.create(&Address::of(&**service), &**service).await?,
        ServiceAction::Point { name, version, target } => {
            let spec = json!({"type": EXTERNAL_NAME, "externalName": target, "ports": null});
            let patch = json!({"metadata": {"resourceVersion": version}, "spec": spec});
            writer.patch(&address(name), &Patch::Merge(patch)).await?
        }
        ServiceAction::ReplaceOwners { name, version, owner } => {
            let owners = Vec::from_iter(owner);
            let patch = json!({"metadata": {"resourceVersion": version, "ownerReferences": owners}});
            writer.patch(&address(name), &Patch::Merge(patch)).await?
        }
        ServiceAction::Delete { name, uid } => {
            writer.delete(&address(name), uid, PropagationPolicy::Background).await?;
            seen.services.remove(name);
            return Ok(Applied::Recorded);
        }
    };
    seen.services.insert(stored.name_any(), stored);
    Ok(Applied::Recorded)
}
