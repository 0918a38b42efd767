//! The FieldExport resource.
#![allow(clippy::duplicated_attributes, reason = "printer columns share their types")]

use hawser_engine::{Address, Condition, TypeRef};
use k8s_openapi::api::core::v1::{ConfigMap, Secret};
use kube::{CustomResource, ResourceExt};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// What to copy, and where to.
#[derive(Clone, Debug, CustomResource, Deserialize, Serialize, JsonSchema)]
#[kube(
    group = "services.k8s.aws",
    version = "v1alpha1",
    kind = "FieldExport",
    namespaced,
    status = "FieldExportStatus",
    category = "hawser",
    doc = "Keeps one key of a ConfigMap or Secret equal to a value taken from another resource.",
    printcolumn(
        name = "Synced",
        type_ = "string",
        json_path = r#".status.conditions[?(@.type=="ACK.ResourceSynced")].status"#
    ),
    printcolumn(
        name = "Reason",
        type_ = "string",
        json_path = r#".status.conditions[?(@.type=="ACK.ResourceSynced")].reason"#
    ),
    printcolumn(name = "Source-Kind", type_ = "string", json_path = ".spec.from.resource.kind"),
    printcolumn(name = "Source", type_ = "string", json_path = ".spec.from.resource.name"),
    printcolumn(name = "Target", type_ = "string", json_path = ".spec.to.name"),
    printcolumn(name = "Key", type_ = "string", json_path = ".spec.to.key"),
    printcolumn(name = "Age", type_ = "date", json_path = ".metadata.creationTimestamp")
)]
pub struct FieldExportSpec {
    /// Where the value comes from.
    pub from: Origin,
    /// Where the value goes. The ConfigMap or Secret must exist; only one key of it is written.
    pub to: Destination,
}

#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
pub struct Origin {
    /// The source, in this FieldExport's namespace. Most kinds are read only if RBAC lets the namespace's
    /// hawser-export service account get the resource.
    pub resource: SourceRef,
    /// A jq program that is run on the whole source, such as .status.endpoint.address. Its first result is the value.
    pub path: String,
}

#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
pub struct SourceRef {
    /// The API group, without a version. Empty for the core group.
    pub group: String,
    /// The kind, in its exact case.
    pub kind: String,
    /// The name of the resource.
    pub name: String,
}

#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
pub struct Destination {
    /// Whether the target is a ConfigMap or a Secret.
    pub kind: TargetKind,
    /// The name of the target.
    pub name: String,
    /// The namespace of the target, by default this FieldExport's. Another namespace has to consent through RBAC.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub namespace: Option<String>,
    /// The key under data, by default this FieldExport's namespace and name joined by a dot.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub key: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum TargetKind {
    ConfigMap,
    Secret,
}

/// How the last attempt to export ended.
#[derive(Clone, Debug, Default, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct FieldExportStatus {
    /// ACK.ResourceSynced is True while the target holds the value. Otherwise ACK.Recoverable or ACK.Terminal says why not.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub conditions: Vec<Condition>,
    /// The generation that the conditions describe.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub observed_generation: Option<i64>,
}

impl FieldExport {
    pub fn own_namespace(&self) -> &str {
        self.metadata.namespace.as_deref().unwrap_or_default()
    }

    pub fn source(&self) -> Address {
        let SourceRef { group, kind, name } = &self.spec.from.resource;
        TypeRef::preferred(group, kind).named(Some(self.own_namespace()), name)
    }

    pub fn target(&self) -> Address {
        let namespace = self.target_namespace();
        match self.spec.to.kind {
            TargetKind::ConfigMap => Address::namespaced::<ConfigMap>(namespace, &self.spec.to.name),
            TargetKind::Secret => Address::namespaced::<Secret>(namespace, &self.spec.to.name),
        }
    }

    pub fn target_namespace(&self) -> &str {
        self.spec.to.namespace.as_deref().filter(|namespace| !namespace.is_empty()).unwrap_or(self.own_namespace())
    }

    pub fn crosses_namespaces(&self) -> bool {
        self.target_namespace() != self.own_namespace()
    }

    pub fn key(&self) -> String {
        let given = self.spec.to.key.clone().filter(|key| !key.trim().is_empty());
        given.unwrap_or_else(|| format!("{}.{}", self.own_namespace(), self.name_any()))
    }
}

impl SourceRef {
    /// Whether one of AWS's own controllers (ACK) serves the source.
    pub fn is_ack(&self) -> bool {
        self.group.ends_with(".services.k8s.aws")
    }

    pub fn is_secret(&self) -> bool {
        self.group.is_empty() && self.kind == "Secret"
    }
}

#[cfg(test)]
pub mod tests {
    use serde_json::{Value, json};

    use super::*;

    /// An export of Service `shop/db` to key `PORT` of ConfigMap `shop/app`, with a merge patch applied.
    pub fn export(changes: Value) -> FieldExport {
        let mut object = json!({
            "metadata": {"namespace": "shop", "name": "port", "generation": 1},
            "spec": {
                "from": {"resource": {"group": "", "kind": "Service", "name": "db"}, "path": ".spec.ports[0].port"},
                "to": {"kind": "configmap", "name": "app", "key": "PORT"},
            },
        });
        json_patch::merge(&mut object, &changes);
        serde_json::from_value(object).unwrap()
    }

    #[test]
    fn a_blank_key_and_an_empty_namespace_take_their_defaults() {
        for (key, namespace) in [(json!(null), json!(null)), (json!(""), json!("")), (json!(" \t"), json!("shop"))] {
            let export = export(json!({"spec": {"to": {"key": key, "namespace": namespace}}}));
            assert_eq!((export.key().as_str(), export.target_namespace()), ("shop.port", "shop"));
            assert!(!export.crosses_namespaces());
        }
    }

    #[test]
    fn the_default_key_names_the_export_and_not_the_target() {
        assert_eq!(export(json!({"spec": {"to": {"key": null, "namespace": "other"}}})).key(), "shop.port");
    }

    #[test]
    fn only_subdomains_of_the_ack_group_are_ack() {
        let is_ack = |group: &str| SourceRef { group: group.into(), kind: "A".into(), name: "a".into() }.is_ack();
        assert!(is_ack("s3.services.k8s.aws"));
        assert!(!["services.k8s.aws", "myservices.k8s.aws", "s3.services.k8s.aws.example.com"].into_iter().any(is_ack));
    }
}
