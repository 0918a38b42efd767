//! Keeps two objects from changing or deleting what the other relies on.

use hawser_engine::{Claimant, ClusterError, Reader};
use kube::ResourceExt;

use super::Endpoints;
use crate::api::VpcEndpoint;
use crate::model::ZoneId;

/// The ids in the object's status, and the VPCs that it wants in its zone.
pub fn of(object: &VpcEndpoint) -> Vec<String> {
    let Some(status) = &object.status else { return Vec::new() };
    let zone = ZoneId::unless_empty(&status.hosted_zone_id);
    let vpcs = object.spec.private_zone().associated_vpcs.iter();
    let associations = vpcs.filter_map(|vpc| Some(association(zone.as_ref()?, &vpc.vpc_id)));
    let zones = zone.clone().into_iter().chain(ZoneId::unless_empty(&status.addtl_hosted_zone_id));
    let ids = [&status.vpc_endpoint_id, &status.security_group_id].into_iter().filter(|id| !id.is_empty());
    ids.cloned().chain(zones.map(|zone| zone.to_string())).chain(associations).collect()
}

pub fn association(zone: &ZoneId, vpc: &str) -> String {
    format!("{zone} {vpc}")
}

pub struct Claims<'a> {
    pub object: &'a VpcEndpoint,
    pub reader: &'a Reader,
}

impl Claims<'_> {
    /// Another object that claims `key` and is not being deleted.
    pub async fn other_user(&self, key: &str) -> Result<Option<String>, ClusterError> {
        let claimants = self.reader.claimants::<Endpoints>(key).await?;
        Ok(claimants.iter().find(|claimant| !claimant.deleting && !self.is_self(claimant)).map(describe))
    }

    /// The object that has a better right to `id`: any that claims it, or only an older one if this one does too.
    pub async fn rival(&self, id: &str, claimed_here: bool) -> Result<Option<String>, ClusterError> {
        let claimants = self.reader.claimants::<Endpoints>(id).await?;
        let rivals = claimants.iter().take_while(|claimant| !(claimed_here && self.is_self(claimant)));
        Ok(rivals.filter(|claimant| !self.is_self(claimant)).map(describe).next())
    }

    fn is_self(&self, claimant: &Claimant) -> bool {
        claimant.namespace.as_deref() == self.object.namespace().as_deref() && *claimant.name == self.object.name_any()
    }
}

fn describe(claimant: &Claimant) -> String {
    format!("VpcEndpoint {}/{}", claimant.namespace.as_deref().unwrap_or_default(), claimant.name)
}
