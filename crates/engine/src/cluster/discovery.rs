//! Finds the URL of a kind, asking only about its own group.

use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Instant;

use k8s_openapi::apimachinery::pkg::apis::meta::v1::{APIGroup, APIResourceList, APIVersions};
use kube::Resource;
use kube::api::{ApiResource, DynamicObject, GroupVersionKind};
use kube::core::Request;
use serde::de::DeserializeOwned;

use super::{Address, Cluster, ClusterError, Oversize, TypeRef, Version, decode};
use crate::own::installed::Installed;

/// How many versions of a group are looked in. Each costs a request, and a server can name any number.
const MOST_VERSIONS: usize = 64;

/// A kind as a cluster serves it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Served {
    pub resource: ApiResource,
    pub namespaced: bool,
}

impl Served {
    /// The namespace as far as it counts: a cluster-scoped kind has none.
    pub(crate) fn namespace(&self, given: Option<&str>) -> Option<String> {
        if self.namespaced { given.map(str::to_owned) } else { None }
    }

    /// Requests on the whole collection, or on one namespace of it.
    pub(crate) fn collection(&self, namespace: Option<&str>) -> Result<Request, ClusterError> {
        let namespace = self.namespace(namespace);
        if let Some(namespace) = &namespace {
            path_segment("namespace", namespace)?;
        }
        Ok(Request::new(DynamicObject::url_path(&self.resource, namespace.as_deref())))
    }

    /// Requests on the collection that holds `address`.
    pub(crate) fn collection_of(&self, address: &Address) -> Result<Request, ClusterError> {
        path_segment("name", &address.name)?;
        if self.namespaced && address.namespace.is_none() {
            return Err(ClusterError::BadAddress(format!("{address} needs a namespace")));
        }
        self.collection(address.namespace.as_deref())
    }
}

impl Cluster {
    /// `None` when the cluster confirms that it does not serve the kind.
    pub(crate) async fn resolve(&self, type_: &TypeRef) -> Result<Option<Arc<Served>>, ClusterError> {
        if let Some(served) = self.kinds.lock().get(type_) {
            return Ok(Some(served.clone()));
        }
        let asked = (self.crd_changes.load(Ordering::SeqCst), Instant::now());
        let Some(mut served) = self.discover(type_).await? else {
            let mut lacking = self.lacking.lock();
            lacking.retain(|_, (_, at)| at.elapsed() < self.poll_interval);
            lacking.insert(type_.clone(), asked);
            return Ok(None);
        };
        self.lacking.lock().remove(type_);
        let crd_name = format!("{}.{}", served.resource.plural, served.resource.group);
        if !matches!(type_.version, Version::Exact(_)) && self.own_crds.contains(&crd_name.as_str()) {
            match Installed::read(self, &crd_name).await {
                // A tenant who asks `why` may not read CRDs, and makes do with the preferred version.
                Err(error) if error.is_forbidden() => {}
                answer => served = answer?.map_or(served, |installed| installed.served),
            }
        }
        let served = Arc::new(served);
        self.kinds.lock().insert(type_.clone(), served.clone());
        Ok(Some(served))
    }

    /// Whether the kind was missing a moment ago, with no news of a CRD since. It holds only for a caller that is
    /// subscribed to such news.
    pub(crate) fn recently_lacked(&self, type_: &TypeRef) -> bool {
        let changes = self.crd_changes.load(Ordering::SeqCst);
        self.lacking.lock().get(type_).is_some_and(|(then, at)| *then == changes && at.elapsed() < self.poll_interval)
    }

    pub(crate) fn note_crd_change(&self) {
        self.crd_changes.fetch_add(1, Ordering::SeqCst);
    }

    pub(crate) fn forget_group(&self, group: &str) {
        self.kinds.lock().retain(|type_, _| type_.group != group);
    }

    async fn discover(&self, type_: &TypeRef) -> Result<Option<Served>, ClusterError> {
        let root = match type_.group.as_str() {
            "" => "/api".to_owned(),
            group => format!("/apis/{}", api_name("API group", group)?),
        };
        for version in self.versions(&root, type_).await?.into_iter().take(MOST_VERSIONS) {
            let path = format!("{root}/{}", api_name("API version", &version)?);
            let listed = self.document::<APIResourceList>(&path).await?.map(|list| list.resources).unwrap_or_default();
            if let Some(found) = listed.iter().find(|found| found.kind == type_.kind && !found.name.contains('/')) {
                let gvk = GroupVersionKind::gvk(&type_.group, &version, &type_.kind);
                let resource = ApiResource::from_gvk_with_plural(&gvk, &found.name);
                return Ok(Some(Served { resource, namespaced: found.namespaced }));
            }
        }
        Ok(None)
    }

    /// The versions to look in, most preferred first.
    async fn versions(&self, root: &str, type_: &TypeRef) -> Result<Vec<String>, ClusterError> {
        let own_group =
            self.own_crds.iter().any(|name| name.split_once('.').is_some_and(|(_, group)| group == type_.group));
        Ok(match &type_.version {
            Version::Exact(version) => vec![version.clone()],
            Version::StoredOr(version) if !own_group => vec![version.clone()],
            _ if type_.group.is_empty() => vec!["v1".to_owned()],
            _ => {
                let group = self.document::<APIGroup>(root).await?.unwrap_or_default();
                group.versions.into_iter().map(|version| version.version).collect()
            }
        })
    }

    async fn document<T: DeserializeOwned>(&self, path: &str) -> Result<Option<T>, ClusterError> {
        match self.send(get(path)?, Oversize::Refuse).await {
            Ok(text) => decode(&text, path).map(Some),
            Err(error) if error.code() == Some(404) => self.confirm_api_server().await.map(|()| None),
            Err(error) if error.code() == Some(503) => Err(ClusterError::GroupUnavailable(path.to_owned())),
            Err(error) => Err(error),
        }
    }

    /// Checks that a 404 came from an API server, and not from a misrouted proxy that answers 404 to everything.
    async fn confirm_api_server(&self) -> Result<(), ClusterError> {
        decode::<APIVersions>(&self.send(get("/api")?, Oversize::Refuse).await?, "/api").map(drop)
    }
}

fn get(path: &str) -> Result<http::Request<Vec<u8>>, ClusterError> {
    Ok(http::Request::get(path).body(Vec::new()).map_err(kube::core::request::Error::BuildRequest)?)
}

fn api_name<'a>(what: &str, text: &'a str) -> Result<&'a str, ClusterError> {
    let plain = text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b".-".contains(&byte));
    if plain { path_segment(what, text) } else { Err(invalid(what, text)) }
}

fn path_segment<'a>(what: &str, text: &'a str) -> Result<&'a str, ClusterError> {
    if matches!(text, "" | "." | "..") || text.contains(['/', '%']) { Err(invalid(what, text)) } else { Ok(text) }
}

fn invalid(what: &str, text: &str) -> ClusterError {
    ClusterError::BadAddress(format!("{text:?} is not a valid {what}"))
}

#[cfg(test)]
mod tests {
    use k8s_openapi::api::core::v1::Secret;

    use super::*;

    #[test]
    fn names_cannot_leave_their_path_segment() {
        let secrets = Served { resource: ApiResource::erase::<Secret>(&()), namespaced: true };
        for (namespace, name) in
            [("..", "a"), ("a/secrets/b", "c"), ("a", ".."), ("a", "b/status"), ("a", ""), ("", "a")]
        {
            let refusal = secrets.collection_of(&Address::namespaced::<Secret>(namespace, name));
            assert!(matches!(refusal, Err(ClusterError::BadAddress(_))), "{namespace:?} {name:?}");
        }
        assert!(api_name("API group", "apps/v1?watch=1").is_err());
    }
}
