use hawser_engine::Condition;
use kube::CustomResource;

use super::{AccessEntry, ExternalProject, List, LocalReference, Reference};

documents! {
    /// Entries of a project's IP access list.
    #[derive(CustomResource)]
    #[kube(
        group = "atlas.mongodb.com", version = "v1", kind = "AtlasIPAccessList", namespaced,
        status = "AccessListStatus", shortname = "aip", category = "atlas",
        doc = "Addresses, networks and security groups that may connect to an Atlas project's clusters.",
        printcolumn = r#"{"name":"Ready","type":"string","jsonPath":".status.conditions[?(@.type==\"Ready\")].status"}"#,
        printcolumn = r#"{"name":"Project","type":"string","jsonPath":".spec.projectRef.name"}"#,
        printcolumn = r#"{"name":"Reason","type":"string","jsonPath":".status.conditions[?(@.type==\"Ready\")].reason"}"#,
        printcolumn = r#"{"name":"Age","type":"date","jsonPath":".metadata.creationTimestamp"}"#
    )]
    #[schemars(extend("x-kubernetes-validations" = super::project_rules()))]
    pub struct AccessListSpec {
        /// The AtlasProject that the entries belong to.
        pub project_ref: Option<Reference>,
        /// The project by its id, in place of projectRef. Needs connectionSecret.
        pub external_project_ref: Option<ExternalProject>,
        /// The Secret with the Atlas credentials. Defaults to the project's.
        pub connection_secret: Option<LocalReference>,
        /// Who may connect. Entries that others made, or that another object lists, stay.
        #[schemars(length(min = 1))]
        pub entries: Vec<AccessEntry>,
    }

    /// What was last seen of the entries.
    pub struct AccessListStatus {
        /// Ready, and the steps that lead to it.
        pub conditions: List<Condition>,
        /// The generation that this status describes.
        pub observed_generation: Option<i64>,
        /// The entries that Atlas has for this object.
        pub entries: List<AccessEntryStatus>,
        /// The project that has those entries, as the spec named it.
        pub project: Option<String>,
    }

    /// One entry in Atlas.
    pub struct AccessEntryStatus {
        /// The network or security group.
        pub entry: String,
        /// ACTIVE, PENDING or FAILED.
        pub status: String,
    }
}
