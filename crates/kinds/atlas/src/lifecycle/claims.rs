//! How the kinds find each other. An object claims its project and its credentials under their addresses.

use hawser_engine::{Address, ClusterError, Kind, Reader, TypeRef};

/// The kind that the others live in. The engine finds claims by the type of their kind, so this one has to be named.
pub type Projects = super::Lifecycle<crate::project::Project>;

pub const PROJECT_KIND: &str = "AtlasProject";

/// Claimed by objects that give this id as their project.
pub fn project_id(id: &str) -> String {
    format!("project {id}")
}

/// Claimed by a deployment whose cluster is idle, so that users hear when one settles or stirs.
pub fn idle_in(project_key: &str) -> String {
    format!("idle in {project_key}")
}

/// Claimed by an AtlasDatabaseUser that names this user, or has yet to delete it after a rename.
pub fn user_in(user: &str, project_key: &str) -> String {
    format!("names {user} in {project_key}")
}

/// Claimed by an AtlasDatabaseUser while it is being deleted or renamed.
pub fn user_leaves(project_key: &str) -> String {
    format!("a user leaves {project_key}")
}

/// Claimed by an AtlasIPAccessList while its status has an entry that its spec lacks.
pub fn entry_leaves(project_key: &str) -> String {
    format!("an entry leaves {project_key}")
}

/// Claimed by an AtlasProject or AtlasNetworkPeering whose status has a peer or an endpoint service. Only those can
/// bring a private connection string, so only they are read by deployments and users, and wake them.
pub fn private_access_to(project_key: &str) -> String {
    format!("private access to {project_key}")
}

/// Claimed by an AtlasNetworkPeering while its peer is available in the container of this AtlasNetworkContainer.
pub fn peered_in(container: &Address) -> String {
    format!("peered in {container}")
}

pub async fn addresses<K: Kind>(reader: &Reader, key: &str) -> Result<Vec<Address>, ClusterError> {
    let claimants = reader.claimants::<K>(key).await?;
    Ok(claimants.into_iter().map(|claimant| claimant.address(TypeRef::of::<K::Object>())).collect())
}

pub async fn objects<K: Kind>(reader: &Reader, key: &str) -> Result<Vec<K::Object>, ClusterError> {
    let mut objects = Vec::new();
    for address in addresses::<K>(reader, key).await? {
        objects.extend(reader.get(&address).await?.into_option());
    }
    Ok(objects)
}

/// As [`objects`], for a reader that uses only their specs. It asks the API server nothing while the watch keeps up,
/// and is not woken by a status.
pub async fn specs<K: Kind>(reader: &Reader, key: &str) -> Result<Vec<K::Object>, ClusterError> {
    let mut objects = Vec::new();
    for address in addresses::<K>(reader, key).await? {
        match reader.held(&address).await?.into_option() {
            Some(object) => objects.push(object),
            None => objects.extend(reader.get(&address).await?.into_option()),
        }
    }
    Ok(objects)
}

/// The claimants among the kinds that live in a project.
pub async fn members(reader: &Reader, key: &str) -> Result<Vec<Address>, ClusterError> {
    Ok(reader.children(PROJECT_KIND, key).await?.into_iter().map(|member| member.address).collect())
}

/// Every key under which objects may claim this project: its id, and each AtlasProject that stands for it.
pub async fn project_keys(reader: &Reader, id: &str) -> Result<Vec<String>, ClusterError> {
    let by_id = project_id(id);
    let projects = addresses::<Projects>(reader, &stands_for(id)).await?;
    Ok(projects.iter().map(Address::to_string).chain([by_id]).collect())
}

/// Claimed by an AtlasProject once it has this id. Unlike its stake, this also finds one that is being deleted.
pub fn stands_for(id: &str) -> String {
    format!("stands for {id}")
}
