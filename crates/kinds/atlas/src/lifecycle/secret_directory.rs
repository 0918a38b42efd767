//! Finds a user's connection Secrets under whatever names they have.
//!
//! Only its data says whose a Secret is, so that takes a list of all of the project's. The users of a project in one
//! namespace share one such list, of which only the names are kept.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;
use std::time::{Duration, Instant};

use hawser_engine::{ClusterError, Reader, TypeRef};
use k8s_openapi::api::core::v1::Secret;
use kube::ResourceExt;
use parking_lot::Mutex;
use tokio::sync::OnceCell;

use super::markers::{PROJECT_LABEL, is_project_id};
use super::secret_text;

/// Users note the names that they write to, so a new list adds only what somebody else has made.
const LIFETIME: Duration = Duration::from_mins(10);

type NamesByUser = HashMap<String, BTreeSet<String>>;

/// By namespace and project id.
#[derive(Default)]
pub struct SecretDirectory(Mutex<HashMap<(String, String), Arc<Listing>>>);

struct Listing {
    begun: Instant,
    names: OnceCell<Mutex<NamesByUser>>,
}

impl SecretDirectory {
    /// The names under which `user` may have a Secret, with those that it is `about_to_use`.
    pub async fn names(
        &self,
        namespace: &str,
        project_id: &str,
        user: &str,
        about_to_use: &[String],
        reader: &Reader,
    ) -> Result<BTreeSet<String>, ClusterError> {
        let listing = self.listing(namespace, project_id);
        let read = async || list(namespace, project_id, reader).await.map(|secrets| Mutex::new(by_user(&secrets)));
        let mut names = listing.names.get_or_try_init(read).await?.lock();
        let own = names.entry(user.to_owned()).or_default();
        own.extend(about_to_use.iter().cloned());
        Ok(own.clone())
    }

    fn listing(&self, namespace: &str, project_id: &str) -> Arc<Listing> {
        let mut listings = self.0.lock();
        listings.retain(|_, listing| listing.begun.elapsed() < LIFETIME);
        let new = || Arc::new(Listing { begun: Instant::now(), names: OnceCell::new() });
        listings.entry((namespace.to_owned(), project_id.to_owned())).or_insert_with(new).clone()
    }
}

fn by_user(secrets: &[Secret]) -> NamesByUser {
    let mut names = NamesByUser::new();
    for secret in secrets {
        if let Some(user) = secret_text(secret, "username") {
            names.entry(user.to_owned()).or_default().insert(secret.name_any());
        }
    }
    names
}

/// The project's connection Secrets as they are now. A subscription to this list would turn every change to a Secret
/// in the namespace into calls to Atlas.
pub async fn list(namespace: &str, project_id: &str, reader: &Reader) -> Result<Vec<Secret>, ClusterError> {
    // A mistyped id may not fit in a selector, and must not hold up the object's deletion.
    if !is_project_id(project_id) {
        return Ok(Vec::new());
    }
    let selector = format!("{PROJECT_LABEL}={project_id}");
    let listed = reader.list_once(&TypeRef::of::<Secret>(), Some(namespace), Some(&selector)).await?;
    Ok(listed.into_option().unwrap_or_default())
}
