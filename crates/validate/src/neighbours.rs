//! The kinds that other operators serve in hawser's API groups. They are skipped, and are no misspellings.

/// Config Connector adds kinds to this group too often to list them.
const OPEN_GROUP: &str = "compute.cnrm.cloud.google.com";

pub fn are_all_known(group: &str) -> bool {
    group != OPEN_GROUP
}

pub fn of(group: &str) -> &'static [&'static str] {
    match group {
        "atlas.mongodb.com" => &[
            "AtlasBackupCompliancePolicy",
            "AtlasCustomRole",
            "AtlasDataFederation",
            "AtlasFederatedAuth",
            "AtlasIPAccessList",
            "AtlasNetworkContainer",
            "AtlasNetworkPeering",
            "AtlasOrgSettings",
            "AtlasSearchIndexConfig",
            "AtlasStreamConnection",
            "AtlasStreamInstance",
            "AtlasTeam",
            "AtlasThirdPartyIntegration",
        ],
        "avo.openshift.io" => &["AvoConfig"],
        "kubernetes.crossplane.io" | "kubernetes.m.crossplane.io" => &["ObservedObjectCollection"],
        "services.k8s.aws" => &["AdoptedResource", "IAMRoleSelector"],
        _ => &[],
    }
}
