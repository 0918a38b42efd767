use hawser_engine::Condition;
use kube::CustomResource;

use super::{List, Reference};

/// The roles that an AtlasProject can give a team.
pub const TEAM_ROLES: [&str; 6] = [
    "GROUP_OWNER",
    "GROUP_CLUSTER_MANAGER",
    "GROUP_DATA_ACCESS_ADMIN",
    "GROUP_DATA_ACCESS_READ_WRITE",
    "GROUP_DATA_ACCESS_READ_ONLY",
    "GROUP_READ_ONLY",
];

documents! {
    /// A team of an organization's people. It is applied only while an AtlasProject's teams name it.
    #[derive(CustomResource)]
    #[kube(
        group = "atlas.mongodb.com", version = "v1", kind = "AtlasTeam", namespaced,
        status = "TeamStatus", shortname = "at", category = "atlas",
        doc = "A team of people in an Atlas organization, to which projects give roles.",
        printcolumn = r#"{"name":"Name","type":"string","jsonPath":".spec.name"}"#,
        printcolumn = r#"{"name":"Ready","type":"string","jsonPath":".status.conditions[?(@.type==\"Ready\")].status"}"#,
        printcolumn = r#"{"name":"Atlas ID","type":"string","jsonPath":".status.id"}"#,
        printcolumn = r#"{"name":"Reason","type":"string","jsonPath":".status.conditions[?(@.type==\"Ready\")].reason"}"#,
        printcolumn = r#"{"name":"Age","type":"date","jsonPath":".metadata.creationTimestamp"}"#
    )]
    pub struct TeamSpec {
        /// The team's name in Atlas. An existing team of that name is adopted, and an edit renames it.
        pub name: String,
        /// The email addresses of the members, who must be in the organization. Members that others added stay.
        pub usernames: Vec<String>,
    }

    /// What was last seen of the team.
    pub struct TeamStatus {
        /// Ready, and TeamUnmanaged while no project names the team.
        pub conditions: List<Condition>,
        /// The generation that this status describes.
        pub observed_generation: Option<i64>,
        /// The team's id in Atlas.
        pub id: Option<String>,
        /// The projects that name the team and have given it roles.
        pub projects: List<TeamProject>,
    }

    /// A project in which the team has roles.
    #[derive(Eq, PartialOrd, Ord)]
    pub struct TeamProject {
        /// The project's id in Atlas.
        pub id: String,
        /// The project's name in Atlas.
        pub name: String,
    }

    /// A team and its roles in the project.
    pub struct TeamAssignment {
        /// The AtlasTeam.
        pub team_ref: Reference,
        /// What its members may do in the project. Roles that others gave the team stay.
        #[schemars(extend("items" = {"type": "string", "enum": TEAM_ROLES}))]
        pub roles: Vec<String>,
    }

    /// A team to which the project has given roles.
    pub struct AssignmentStatus {
        /// The team's id in Atlas.
        pub id: Option<String>,
        /// The AtlasTeam.
        pub team_ref: Option<Reference>,
    }
}

impl AtlasTeam {
    pub fn id(&self) -> Option<&str> {
        self.status.as_ref()?.id.as_deref()
    }
}
