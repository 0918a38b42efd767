//! Asks the API server what a tenant's namespace has been granted.

use k8s_openapi::api::authorization::v1::{ResourceAttributes, SubjectAccessReview, SubjectAccessReviewSpec};
use kube::api::PostParams;

use crate::cluster::decode;
use crate::{Address, ClusterError, Reader, Served, TypeRef};

/// The service account that stands for a namespace in grants. It need not exist.
pub const GRANT_ACCOUNT: &str = "hawser-export";

impl Reader {
    /// Whether a tenant's namespace has been granted `verb` on a resource, through its [`GRANT_ACCOUNT`] and with no
    /// groups. No watch covers the answer. A preview that may not ask assumes the grant.
    pub async fn grants(&self, tenant: &str, verb: &str, address: &Address) -> Result<bool, ClusterError> {
        let served = self.served(&address.type_).await?;
        served.collection_of(address)?;
        let on_all = attributes(verb, &served, address.namespace.as_deref());
        self.review(tenant, ResourceAttributes { name: Some(address.name.clone()), ..on_all }).await
    }

    /// As [`grants`](Self::grants), for every resource of a kind in one namespace, or with `None` in the whole cluster.
    pub async fn grants_on_all(
        &self,
        tenant: &str,
        verb: &str,
        type_: &TypeRef,
        namespace: Option<&str>,
    ) -> Result<bool, ClusterError> {
        let served = self.served(type_).await?;
        self.review(tenant, attributes(verb, &served, namespace)).await
    }

    async fn review(&self, tenant: &str, attributes: ResourceAttributes) -> Result<bool, ClusterError> {
        let spec = SubjectAccessReviewSpec {
            user: Some(format!("system:serviceaccount:{tenant}:{GRANT_ACCOUNT}")),
            resource_attributes: Some(attributes),
            ..Default::default()
        };
        let review = SubjectAccessReview { spec, ..Default::default() };
        let reply = match self.cluster.post(None, &PostParams::default(), &review).await {
            Err(error) if self.may_assume_after(&error) => {
                self.assumptions.lock().has_assumed_grant = true;
                return Ok(true);
            }
            reply => reply?,
        };
        let answer: SubjectAccessReview = decode(&reply, "an access review")?;
        Ok(answer.status.is_some_and(|status| status.allowed))
    }
}

fn attributes(verb: &str, served: &Served, namespace: Option<&str>) -> ResourceAttributes {
    ResourceAttributes {
        verb: Some(verb.to_owned()),
        group: Some(served.resource.group.clone()),
        resource: Some(served.resource.plural.clone()),
        namespace: served.namespace(namespace),
        ..Default::default()
    }
}
