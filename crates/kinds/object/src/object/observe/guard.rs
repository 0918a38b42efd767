//! Keeps a namespaced Object from borrowing hawser's rights.
//!
//! Outside its namespace it may do only what RBAC grants to that namespace's export account. Nobody can grant
//! what they lack, so that account never has more than the people who set it up.

use hawser_engine::{Address, ClusterError, GRANT_ACCOUNT, Reader, TypeRef};
use serde_json::Value;

use crate::ObjectFlags;
use crate::connect::Connection;
use crate::problem::{Problem, Reason, Result};

const RBAC: &str = "rbac.authorization.k8s.io";
/// Kinds that set a tenant's own limits. Writing them needs a grant even in its namespace.
const LIMITING_KINDS: [(&str, &str); 4] =
    [(RBAC, "Role"), (RBAC, "RoleBinding"), ("", "ResourceQuota"), ("", "LimitRange")];

pub struct Guard<'a> {
    /// `None` lets everything through.
    pub tenant: Option<&'a str>,
    pub reader: &'a Reader,
}

impl<'a> Guard<'a> {
    /// Confines a tenant that uses hawser's own connection. A kubeconfig brings its own limits.
    pub fn new(tenant: Option<&'a str>, connection: &Connection, reader: &'a Reader, flags: &ObjectFlags) -> Self {
        let is_confined = connection.is_own() && !flags.trust_namespaced_objects;
        Self { tenant: tenant.filter(|_| is_confined), reader }
    }

    /// A list shows names that no Object could tell, and each becomes an Object that reads its resource. So it takes both
    /// verbs, on all that it could find.
    pub async fn admit_list(&self, type_: &TypeRef, namespace: Option<&str>) -> Result<()> {
        let Some(tenant) = self.tenant else { return Ok(()) };
        let is_namespaced = self.is_namespaced(type_).await?;
        let place = match namespace.filter(|_| is_namespaced) {
            Some(namespace) if namespace == tenant => return Ok(()),
            Some(namespace) => format!("the namespace {namespace}"),
            None if is_namespaced => format!("all namespaces, or set spec.observeObjects.namespace to {tenant}"),
            None => "the cluster".to_owned(),
        };
        for verb in ["list", "get"] {
            if !self.reader.grants_on_all(tenant, verb, type_, namespace).await? {
                let message = format!(
                    "a namespaced collection needs a grant for this: let the service account {tenant}/{GRANT_ACCOUNT} \
                     list and get every {} in {place}",
                    type_.kind
                );
                return Err(Problem::retry(Reason::Observe, message));
            }
        }
        Ok(())
    }

    /// Ask before reading, so that a refusal does not tell whether the resource exists.
    pub async fn admit_read(&self, address: &Address) -> Result<()> {
        if self.is_in_namespace(address).await? { Ok(()) } else { self.demand("get", address).await }
    }

    /// Whether the Object may put its finalizer on a referent. That holds up a deletion, so reading is not enough.
    pub async fn may_add_finalizer(&self, address: &Address) -> Result<bool> {
        Ok(self.is_in_namespace(address).await? || self.is_granted("patch", address).await?)
    }

    pub async fn admit_write(&self, verb: &str, address: &Address) -> Result<()> {
        if self.is_free_to_write(address).await? { Ok(()) } else { self.demand(verb, address).await }
    }

    /// As [`admit_write`](Self::admit_write), where a refusal is an answer and no problem.
    pub async fn may_write(&self, verb: &str, address: &Address) -> Result<bool> {
        Ok(self.is_free_to_write(address).await? || self.is_granted(verb, address).await?)
    }

    /// For a role or a binding, demands the verb that waives the API server's check of a new grant against its
    /// writer's rights. Here those would be hawser's.
    pub async fn admit_content(&self, address: &Address, manifests: &[&Value]) -> Result<()> {
        match waiver(address, manifests) {
            Some((verb, role)) => self.demand(verb, &role).await,
            None => Ok(()),
        }
    }

    /// Whether the account could have made a resource that exists, with the rights that it gives.
    pub async fn may_create(&self, address: &Address, live: &Value) -> Result<bool> {
        if !self.may_write("create", address).await? {
            return Ok(false);
        }
        match waiver(address, &[live]) {
            Some((verb, role)) => self.is_granted(verb, &role).await,
            None => Ok(true),
        }
    }

    async fn is_free_to_write(&self, address: &Address) -> Result<bool> {
        let sets_limits = LIMITING_KINDS.contains(&(address.type_.group.as_str(), address.type_.kind.as_str()));
        Ok(!sets_limits && self.is_in_namespace(address).await?)
    }

    /// A cluster-scoped kind lies in no namespace, whatever its manifest says.
    async fn is_in_namespace(&self, address: &Address) -> Result<bool> {
        let Some(tenant) = self.tenant else { return Ok(true) };
        Ok(self.is_namespaced(&address.type_).await? && address.namespace.as_deref() == Some(tenant))
    }

    /// A kind that is not served is an error here, since it could arrive with either scope before the read.
    async fn is_namespaced(&self, type_: &TypeRef) -> Result<bool> {
        let served = self.reader.resolve(type_).await?;
        Ok(served.ok_or_else(|| ClusterError::NotServed(type_.clone()))?.namespaced)
    }

    async fn demand(&self, verb: &str, address: &Address) -> Result<()> {
        if self.is_granted(verb, address).await? {
            return Ok(());
        }
        let account = format!("the service account {}/{GRANT_ACCOUNT}", self.tenant.unwrap_or_default());
        let message = format!("a namespaced Object needs a grant for this: let {account} {verb} {address}");
        Err(Problem::retry(Reason::Observe, message))
    }

    async fn is_granted(&self, verb: &str, address: &Address) -> Result<bool> {
        let Some(tenant) = self.tenant else { return Ok(true) };
        Ok(self.reader.grants(tenant, verb, address).await?)
    }
}

/// For a role or a binding, the verb that waives the API server's check of its rights, and the role to hold it on.
fn waiver(address: &Address, manifests: &[&Value]) -> Option<(&'static str, Address)> {
    match (address.type_.group.as_str(), address.type_.kind.as_str()) {
        (RBAC, "Role" | "ClusterRole") => Some(("escalate", address.clone())),
        (RBAC, "RoleBinding" | "ClusterRoleBinding") => {
            let field = |name| manifests.iter().find_map(|it| it["roleRef"][name].as_str()).unwrap_or_default();
            let kind = if field("kind") == "Role" { "Role" } else { "ClusterRole" };
            let namespace = if kind == "Role" { address.namespace.as_deref() } else { None };
            Some(("bind", TypeRef::preferred(RBAC, kind).named(namespace, field("name"))))
        }
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_binding_takes_the_right_to_bind_its_role() {
        let live = json!({"roleRef": {"kind": "ClusterRole", "name": "admin"}});
        let binding = TypeRef::preferred(RBAC, "RoleBinding").named(Some("shop"), "on-call");
        let role = TypeRef::preferred(RBAC, "ClusterRole").named(None, "admin");
        assert_eq!(waiver(&binding, &[&live]), Some(("bind", role)));
        assert_eq!(waiver(&TypeRef::preferred("", "ConfigMap").named(Some("shop"), "a"), &[&live]), None);
    }
}
