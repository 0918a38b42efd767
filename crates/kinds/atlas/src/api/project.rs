use hawser_engine::{Condition, Invalid};
use kube::CustomResource;

use super::*;

documents! {
    /// An Atlas project, with its access list, encryption, auditing, alerts and other settings.
    #[derive(CustomResource)]
    #[kube(
        group = "atlas.mongodb.com", version = "v1", kind = "AtlasProject", namespaced,
        status = "ProjectStatus", shortname = "ap", category = "atlas",
        doc = "A MongoDB Atlas project, which holds clusters, database users and private endpoints.",
        printcolumn = r#"{"name":"Ready","type":"string","jsonPath":".status.conditions[?(@.type==\"Ready\")].status"}"#,
        printcolumn = r#"{"name":"Atlas Name","type":"string","jsonPath":".spec.name"}"#,
        printcolumn = r#"{"name":"Atlas ID","type":"string","jsonPath":".status.id"}"#,
        printcolumn = r#"{"name":"Reason","type":"string","jsonPath":".status.conditions[?(@.type==\"Ready\")].reason"}"#,
        printcolumn = r#"{"name":"Age","type":"date","jsonPath":".metadata.creationTimestamp"}"#
    )]
    pub struct ProjectSpec {
        /// The project's name in Atlas. An existing project of that name is adopted.
        #[schemars(extend("x-kubernetes-validations" = [{"rule": "self == oldSelf", "message": "cannot be changed"}]))]
        pub name: String,
        /// The Secret with the Atlas credentials. Defaults to the operator's global Secret.
        pub connection_secret_ref: Option<Reference>,
        /// Who may connect to the project's clusters. Entries that others made stay. When unset, none is removed.
        pub project_ip_access_list: Option<Vec<AccessEntry>>,
        /// The regions that a project in Atlas for Government may use. Read on creation only.
        #[schemars(extend("enum" = ["NONE", "GOV_REGIONS_ONLY", "COMMERCIAL_FEDRAMP_REGIONS_ONLY"], "default" = "NONE"))]
        pub region_usage_restrictions: Option<String>,
        /// The project's tags. When unset, Atlas keeps those it has; an empty list removes them.
        #[schemars(length(max = 50))]
        pub tags: Option<Vec<Tag>>,
        /// Whether a new project gets Atlas's default alerts.
        #[schemars(extend("default" = true))]
        pub with_default_alerts_settings: Option<bool>,
        /// Whether alertConfigurations is applied. All alerts that it does not list are then deleted.
        pub alert_configuration_sync_enabled: Option<bool>,
        /// All of the project's alerts, if alertConfigurationSyncEnabled is true. When unset or empty, none is removed.
        pub alert_configurations: Option<Lenient<Vec<AlertConfiguration>>>,
        /// What the clusters record in their audit logs. Leaving it out does not switch auditing off.
        pub auditing: Option<Lenient<Auditing>>,
        /// The AtlasBackupCompliancePolicy to enforce. Only MongoDB's support can undo that.
        pub backup_compliance_policy_ref: Option<Lenient<Reference>>,
        /// The older name of cloudProviderIntegrations, which it replaces unless it is empty.
        pub cloud_provider_access_roles: Option<Lenient<Vec<AccessRole>>>,
        /// The AWS roles that Atlas may assume. Roles that others made stay. When unset, none is removed.
        pub cloud_provider_integrations: Option<Lenient<Vec<AccessRole>>>,
        /// Custom database roles. Roles that others made stay. When unset, none is removed.
        pub custom_roles: Option<Lenient<Vec<CustomRole>>>,
        /// Your own keys for the clusters' data. Leaving a provider out does not switch it off.
        pub encryption_at_rest: Option<Lenient<EncryptionAtRest>>,
        /// The services that Atlas sends alerts or metrics to. Those that others made stay. When unset, none is removed.
        pub integrations: Option<Lenient<Vec<InlineIntegration>>>,
        /// When Atlas does its maintenance. When unset, the window stays as Atlas has it.
        pub maintenance_window: Option<Lenient<MaintenanceWindow>>,
        /// Peering connections to your networks. Peers that others made stay. When unset, none is removed.
        pub network_peers: Option<Lenient<Vec<InlinePeer>>>,
        /// Endpoint services and their endpoints. Those that others made stay. When unset, none is removed.
        pub private_endpoints: Option<Lenient<Vec<InlineEndpoint>>>,
        /// Whether each region has private connection strings of its own. When unset, it stays as Atlas has it.
        pub regionalized_private_endpoint: Option<Lenient<RegionalEndpoints>>,
        /// The project's switches. One that is left out stays as Atlas has it.
        pub settings: Option<Lenient<ProjectSettings>>,
        /// The teams that have roles in the project. Teams that others added stay. When unset, none is removed.
        pub teams: Option<Lenient<Vec<TeamAssignment>>>,
        /// A Secret whose ca.crt has the authority that signs users' certificates. Leaving it out removes nothing.
        pub x509_cert_ref: Option<Lenient<Reference>>,
    }

    /// One address, network or security group.
    pub struct AccessEntry {
        /// A security group of a peered AWS network.
        pub aws_security_group: Option<String>,
        /// A network, like 10.0.0.0/16.
        pub cidr_block: Option<String>,
        /// A single address.
        pub ip_address: Option<String>,
        /// A note for people.
        pub comment: Option<String>,
        /// When the entry is removed, in ISO 8601 and at most a week ahead. `never` makes it permanent.
        pub delete_after_date: Option<String>,
    }

    /// What was last seen of the project.
    pub struct ProjectStatus {
        /// Ready, and the steps that lead to it.
        pub conditions: List<Condition>,
        /// The generation that this status describes.
        pub observed_generation: Option<i64>,
        /// The project's id in Atlas.
        pub id: Option<String>,
        /// The entries of the spec whose date has passed.
        pub expired_ip_access_list: List<AccessEntry>,
        /// The alerts of the spec, in its order.
        pub alert_configurations: List<AlertStatus>,
        /// SCRAM, and X509 while Atlas has the authority of x509CertRef.
        pub auth_modes: List<String>,
        /// The spec's cloud provider roles, with what their IAM trust policies need.
        pub cloud_provider_integrations: List<AccessRoleStatus>,
        /// Whether Atlas has each of the spec's custom roles.
        pub custom_roles: List<ListedRoleStatus>,
        /// The peers that this object made or adopted.
        pub network_peers: List<InlinePeerStatus>,
        /// The services and endpoints of the spec that Atlas has.
        pub private_endpoints: List<InlineEndpointStatus>,
        /// Set while the project lists a PROMETHEUS integration.
        pub prometheus: Option<PrometheusStatus>,
        /// The mode that Atlas had when the spec last stated one.
        pub regionalized_private_endpoint: Option<RegionalEndpoints>,
        /// The teams to which this object has given roles. Only these are removed when they leave the spec.
        pub teams: List<AssignmentStatus>,
    }
}

impl AtlasProject {
    pub fn id(&self) -> Option<&str> {
        self.status.as_ref()?.id.as_deref()
    }
}

impl ProjectSpec {
    pub fn mistakes(&self) -> Vec<Invalid> {
        [
            mistakes_in(&self.alert_configurations, "spec.alertConfigurations"),
            mistakes_in(&self.auditing, "spec.auditing"),
            mistakes_in(&self.backup_compliance_policy_ref, "spec.backupCompliancePolicyRef"),
            mistakes_in(&self.cloud_provider_access_roles, "spec.cloudProviderAccessRoles"),
            mistakes_in(&self.cloud_provider_integrations, "spec.cloudProviderIntegrations"),
            mistakes_in(&self.custom_roles, "spec.customRoles"),
            mistakes_in(&self.encryption_at_rest, "spec.encryptionAtRest"),
            mistakes_in(&self.integrations, "spec.integrations"),
            mistakes_in(&self.maintenance_window, "spec.maintenanceWindow"),
            mistakes_in(&self.network_peers, "spec.networkPeers"),
            mistakes_in(&self.private_endpoints, "spec.privateEndpoints"),
            mistakes_in(&self.regionalized_private_endpoint, "spec.regionalizedPrivateEndpoint"),
            mistakes_in(&self.settings, "spec.settings"),
            mistakes_in(&self.teams, "spec.teams"),
            mistakes_in(&self.x509_cert_ref, "spec.x509CertRef"),
        ]
        .concat()
    }
}
