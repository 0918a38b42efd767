//! The other objects that want this one's records and zones: its heir, or the same object under a new name.

use super::Observer;
use super::heirs::Answer;
use super::lookups::Lookups;
use crate::endpoint::observation::{Dns, Observation, Successor, WantedZone};
use crate::endpoint::plan::wanted_associations;
use crate::endpoint::{Endpoints, stakes};
use crate::model::{DnsName, state};
use crate::problem::{Problem, Reason, Result};

impl Observer<'_> {
    /// Notes which of the old records, zones and associations are wanted by objects whose status does not say so yet.
    pub async fn read_successors(&self, lookups: &Lookups, seen: &Observation, dns: &mut Dns) -> Result<()> {
        let Ok(vpc) = &seen.vpc else { return Ok(()) };
        let unused_zones = dns.old_zones.iter().filter(|old| old.other_user.is_none());
        let mut spellings: Vec<_> = unused_zones.map(|old| stakes::zone_named(&old.zone.name)).collect();
        if self.deleting && !dns.old_records.is_empty() {
            spellings.extend(stakes::record_of(self.object));
        }
        let mut candidates = self.reader.ownership::<Endpoints>(self.object, &spellings).await?.heirs;
        // The heir comes first: a record that it wants stays as it is.
        candidates.retain(|candidate| Some(candidate) != seen.heir.as_ref());
        for address in seen.heir.clone().into_iter().chain(candidates) {
            let Some(object) = self.fetch(&address).await? else { continue };
            let other = self.of_other(&object);
            let is_heir = seen.heir.as_ref() == Some(&address);
            if other.spec.wants_private_dns() || other.leads_to(&vpc.id, lookups).await? != Answer::Yes {
                continue;
            }
            if !is_heir && other.depends_on_another_shard().await? {
                continue;
            }
            let wanted_zones = match other.wanted_zones(lookups, seen).await {
                Ok(wanted_zones) => wanted_zones,
                Err(problem) if is_failed_read(&problem) => return Err(problem),
                // The heir's zone is not known yet, and may well be this object's.
                Err(Problem { message, .. }) if is_heir => {
                    let message = format!("{address} is to take over, but its zone cannot be found: {message}");
                    return Err(Problem::waiting(Reason::Conflict, message));
                }
                Err(_) => continue,
            };

            // What the other object wants is spared: its zones, the VPCs that it lists, and its records.
            let zones: Vec<_> = wanted_zones.iter().filter_map(|wanted| Some(&wanted.zone.as_ref()?.id)).collect();
            for old in dns.old_zones.iter_mut().filter(|old| zones.contains(&&old.zone.id)) {
                old.other_user.get_or_insert_with(|| address.clone());
            }
            dns.released.extend(wanted_associations(other.spec, &wanted_zones));
            for key in wanted_zones.iter().filter_map(WantedZone::key) {
                if is_heir {
                    dns.old_records.remove(&key);
                } else if self.deleting && dns.old_records.contains_key(&key) && !dns.successors.contains_key(&key) {
                    let is_beside = other.namespace == self.namespace;
                    let service = if is_beside { other.spec.kubernetes_service().map(str::to_owned) } else { None };
                    let target = other.available_endpoint(lookups).await?;
                    dns.successors.insert(key, Successor { object: address.clone(), target, service });
                }
            }
        }
        Ok(())
    }

    async fn available_endpoint(&self, lookups: &Lookups) -> Result<Option<DnsName>> {
        let endpoint = lookups.endpoint(&self.status.vpc_endpoint_id).await?;
        Ok(endpoint.filter(|endpoint| endpoint.is(state::AVAILABLE)).and_then(|endpoint| endpoint.regional_name))
    }
}

fn is_failed_read(problem: &Problem) -> bool {
    matches!(problem.reason, Reason::AwsError | Reason::AccessDenied | Reason::UnknownError)
}
