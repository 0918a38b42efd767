//! Flex clusters, which have an API of their own.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{
    cluster::{Address, Life, Reach, check_region},
    common::{Cloud, Tag, check_tags},
    project::Project,
};
use crate::{
    call::{Call, Reply, merged, patched},
    error::Result,
};

#[derive(Clone)]
pub struct Flex {
    pub life: Life,
    pub address: Address,
    placement: Placement,
    pub settings: FlexSettings,
}

#[derive(Clone, Deserialize, Serialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct Placement {
    backing_provider_name: Cloud,
    region_name: String,
}

/// What a PATCH may change.
#[derive(Clone, Default, Deserialize, Serialize)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct FlexSettings {
    tags: Vec<Tag>,
    termination_protection_enabled: bool,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct NewFlex {
    name: String,
    provider_settings: Placement,
    #[serde(flatten)]
    settings: Value,
}

impl FlexSettings {
    fn with(&self, patch: &Value) -> Result<Self> {
        let settings = patched(self, patch)?;
        check_tags(&settings.tags)?;
        Ok(settings)
    }
}

impl Flex {
    fn view(&self, project: &str, call: &Call, name: &str) -> Value {
        let filled_in = json!({
            "id": self.life.id,
            "name": name,
            "groupId": project,
            "createDate": self.life.created,
            "stateName": self.life.state(),
            "clusterType": "REPLICASET",
            "mongoDBVersion": "8.0.16",
            "versionReleaseSystem": "LTS",
            "backupSettings": {"enabled": true},
            "providerSettings": merged(&self.placement, json!({"providerName": "FLEX", "diskSizeGB": 5.0})),
            "connectionStrings": self.address.public(self.life.reach, &[3], false),
            "links": call.links(&format!("{project}/flexClusters/{name}")),
        });
        merged(&self.settings, filled_in)
    }
}

pub fn list(project: &Project, call: &Call) -> Result<Reply> {
    call.page(project.flex_clusters.iter().map(|(name, flex)| flex.view(&project.id, call, name)))
}

pub fn get(project: &mut Project, call: &Call, name: &str) -> Result<Reply> {
    let id = project.id.clone();
    Reply::ok(project.flex(name)?.view(&id, call, name))
}

pub fn create(project: &mut Project, call: &Call) -> Result<Reply> {
    let NewFlex { name, provider_settings: placement, settings } = call.body()?;
    project.check_new_cluster_name(&name)?;
    check_region(placement.backing_provider_name, &placement.region_name)?;
    let settings = FlexSettings::default().with(&settings)?;
    let mut life = Life::begin(call.due);
    life.reach = Reach::SrvOnly;
    let flex = Flex { life, address: Address::new(&name, project.domain()), placement, settings };
    let view = flex.view(&project.id, call, &name);
    project.flex_clusters.insert(name, flex);
    Reply::created(view)
}

pub fn update(project: &mut Project, call: &Call, name: &str) -> Result<Reply> {
    let flex = project.flex(name)?;
    flex.life.require_changeable()?;
    flex.settings = flex.settings.with(&call.request.body)?;
    flex.life.update(call.due);
    get(project, call, name)
}

pub fn delete(project: &mut Project, call: &Call, name: &str) -> Result<Reply> {
    let flex = project.flex(name)?;
    flex.life.delete(call.due, flex.settings.termination_protection_enabled)?;
    Reply::empty(204)
}
