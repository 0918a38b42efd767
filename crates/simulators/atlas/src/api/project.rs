//! A project and what it holds.

use std::collections::BTreeMap;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{
    Cluster,
    access_list::AccessList,
    cluster::Progress,
    collection::Collections,
    common::{Tag, check_tags},
    flex::Flex,
    maintenance::Maintenance,
    network::Network,
    private_link::PrivateLink,
    search::Search,
    security::{
        access_roles::{self, AccessRoles},
        compliance::Compliance,
        encryption::Encryption,
    },
    settings::Settings,
    users::Users,
};
use crate::{
    call::{Call, Reply, merged},
    clock::Tick,
    error::{Refusal, Result, check, require},
    ids,
};

#[derive(Clone)]
pub struct Project {
    pub id: String,
    org_id: String,
    created: Timestamp,
    region_usage_restrictions: Option<String>,
    pub profile: Profile,
    pub clusters: BTreeMap<String, Cluster>,
    pub flex_clusters: BTreeMap<String, Flex>,
    pub access_list: AccessList,
    pub users: Users,
    pub network: Network,
    pub search: Search,
    pub private_link: PrivateLink,
    pub collections: Collections,
    pub settings: Settings,
    pub maintenance: Maintenance,
    pub access_roles: AccessRoles,
    pub encryption: Encryption,
    pub compliance: Compliance,
}

/// What a PATCH may change.
#[derive(Clone, Deserialize, Serialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Profile {
    pub name: String,
    #[serde(default)]
    tags: Vec<Tag>,
    with_default_alerts_settings: Option<bool>,
}

impl Profile {
    pub fn wants_default_alerts(&self) -> bool {
        self.with_default_alerts_settings.unwrap_or(true)
    }

    pub fn check(&self) -> Result<()> {
        let allowed = |character: char| character.is_alphanumeric() || " -_.(),:&@+'".contains(character);
        let valid = (1..=64).contains(&self.name.chars().count()) && self.name.chars().all(allowed);
        check(valid, "name", "a project's name has 1 to 64 letters, digits, spaces and signs out of -_.(),:&@+'")?;
        check_tags(&self.tags)
    }
}

impl Project {
    pub fn new(org_id: String, profile: Profile, region_usage_restrictions: Option<String>) -> Self {
        Self {
            id: ids::object_id(),
            org_id,
            created: ids::now(),
            region_usage_restrictions,
            profile,
            clusters: BTreeMap::new(),
            flex_clusters: BTreeMap::new(),
            access_list: AccessList::default(),
            users: Users::default(),
            network: Network::default(),
            search: Search::default(),
            private_link: PrivateLink::default(),
            collections: Collections::default(),
            settings: Settings::default(),
            maintenance: Maintenance::default(),
            access_roles: AccessRoles::default(),
            encryption: Encryption::default(),
            compliance: Compliance::default(),
        }
    }

    pub fn view(&self, call: &Call) -> Value {
        let filled_in = json!({
            "id": self.id,
            "orgId": self.org_id,
            "created": self.created,
            "clusterCount": self.clusters.len() + self.flex_clusters.len(),
            "regionUsageRestrictions": self.region_usage_restrictions,
            "withDefaultAlertsSettings": self.profile.wants_default_alerts(),
            "links": call.links(&self.id),
        });
        merged(&self.profile, filled_in)
    }

    /// The domain under which this project's clusters have their hosts.
    pub fn domain(&self) -> String {
        format!("{}.mongodb.net", &self.id[..6])
    }

    pub fn cluster(&mut self, name: &str) -> Result<&mut Cluster> {
        let detail = format!("Flex cluster {name} cannot be used in the Cluster API.");
        require(!self.flex_clusters.contains_key(name), "CANNOT_USE_FLEX_CLUSTER_IN_CLUSTER_API", &detail)?;
        self.clusters.get_mut(name).ok_or_else(|| no_cluster(&self.id, name))
    }

    pub fn flex(&mut self, name: &str) -> Result<&mut Flex> {
        let detail = format!("Cluster {name} cannot be used in the Flex API.");
        require(!self.clusters.contains_key(name), "CANNOT_USE_NON_FLEX_CLUSTER_IN_FLEX_API", &detail)?;
        self.flex_clusters.get_mut(name).ok_or_else(|| no_cluster(&self.id, name))
    }

    pub fn check_new_cluster_name(&self, name: &str) -> Result<()> {
        let allowed = name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-');
        let valid = allowed && (1..=64).contains(&name.len()) && !name.starts_with('-');
        check(valid, "name", "a cluster's name has 1 to 64 ASCII letters, digits and hyphens, and no hyphen first")?;
        let detail = format!("A cluster named {name} is already present in group {}.", self.id);
        require(!self.has_cluster(name), "DUPLICATE_CLUSTER_NAME", &detail)
    }

    pub fn change_status(&self, cluster: &str) -> Result<Reply> {
        if !self.has_cluster(cluster) {
            return Err(no_cluster(&self.id, cluster));
        }
        Reply::ok(json!({"changeStatus": if self.users.is_applied() { "APPLIED" } else { "PENDING" }}))
    }

    pub fn require_empty(&self) -> Result<()> {
        let (code, what) = if !self.clusters.is_empty() || !self.flex_clusters.is_empty() {
            ("CANNOT_CLOSE_GROUP_ACTIVE_ATLAS_CLUSTERS", "clusters")
        } else if self.network.has_peers() {
            ("CANNOT_CLOSE_GROUP_ACTIVE_PEERING_CONNECTIONS", "peering connections")
        } else if !self.private_link.is_empty() {
            ("CANNOT_CLOSE_GROUP_ACTIVE_PRIVATE_ENDPOINT_SERVICES", "private endpoint services")
        } else if self.compliance.retains_snapshots {
            ("CANNOT_CLOSE_GROUP_ACTIVE_BACKUP_COMPLIANCE_POLICY", "snapshots that its compliance policy keeps")
        } else {
            return Ok(());
        };
        Err(Refusal::new(409, code, format!("The group cannot be closed while it has {what}.")))
    }

    pub fn settle(&mut self, tick: Tick) {
        self.access_list.settle(tick);
        self.users.settle(tick);
        self.maintenance.settle(tick);
        self.compliance.settle(tick);
        self.clusters.retain(|_, cluster| match cluster.life.settle(tick) {
            Progress::Stays => true,
            Progress::Gone => false,
            Progress::Becomes(successor) => {
                *cluster = *successor;
                true
            }
        });
        self.flex_clusters.retain(|name, flex| match flex.life.settle(tick) {
            Progress::Stays => true,
            Progress::Gone => false,
            Progress::Becomes(successor) => {
                self.clusters.insert(name.clone(), *successor);
                false
            }
        });
        self.search.settle(tick, |name| self.clusters.contains_key(name) || self.flex_clusters.contains_key(name));
        self.settle_network(tick);
    }

    /// Security groups are reached through peers, so they leave the access list with the last one.
    fn settle_network(&mut self, tick: Tick) {
        let had_peers = self.network.has_peers();
        let dedicated = self.clusters.values().filter(|cluster| !cluster.is_free());
        self.network.settle(tick, dedicated.flat_map(Cluster::places));
        if had_peers && !self.network.has_peers() {
            self.access_list.drop_security_groups();
        }
    }

    pub fn inventory(&self) -> Vec<String> {
        let project = &self.profile.name;
        let contents = (self.clusters.keys().map(|name| ("cluster", name.clone())))
            .chain(self.flex_clusters.keys().map(|name| ("Flex cluster", name.clone())))
            .chain(self.users.names().map(|name| ("database user", name)))
            .chain(self.access_list.names().map(|name| ("access-list entry", name)))
            .chain(self.network.inventory())
            .chain(self.search.inventory())
            .chain(self.private_link.inventory())
            .chain(self.collections.inventory())
            .chain(self.access_roles.ids().map(|id| ("access role", id)))
            .chain(self.compliance.exists().then(|| ("policy", "backup compliance".to_owned())))
            .map(|(kind, name)| format!("{kind} {project}/{name}"));
        [format!("project {project}")].into_iter().chain(contents).collect()
    }

    /// See [`Atlas::configuration`](crate::Atlas::configuration).
    pub fn configuration(&self) -> Value {
        let documents = json!({
            "settings": self.settings.switches(),
            "auditLog": self.settings.audit_log(),
            "regionalMode": self.settings.regional_mode,
            "userSecurity": self.settings.user_security(),
            "maintenanceWindow": self.maintenance.view(),
            "cloudProviderAccess": access_roles::list(self),
            "encryptionAtRest": self.encryption.unmasked(),
            "backupCompliancePolicy": self.compliance.view(),
        });
        merged(documents, self.collections.contents())
    }

    fn has_cluster(&self, name: &str) -> bool {
        self.clusters.contains_key(name) || self.flex_clusters.contains_key(name)
    }
}

fn no_cluster(project: &str, name: &str) -> Refusal {
    let detail = format!("No cluster named {name} exists in group {project}.");
    Refusal::new(404, "CLUSTER_NOT_FOUND", detail).about(&[name, project])
}
