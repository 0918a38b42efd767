//! Turns the generated schemas into each kind's CRD.

use hawser_engine::crd::also_serving;
use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::{
    CustomResourceColumnDefinition as Column, CustomResourceDefinition as Crd, JSON, JSONSchemaProps as Schema,
    JSONSchemaPropsOrArray, ValidationRule,
};
use kube::CustomResourceExt;
use serde_json::{Value, json};

use super::{
    ClusterCollection, ClusterObject, ClusterUsage, GROUP, NAMESPACED_GROUP, NamespacedCollection, NamespacedObject,
    NamespacedUsage,
};

// A client that knows one version drops the other's policy field when it replaces an Object, which would widen
// the policy. Each rule admits that only when the client's own field was set on purpose or is no wider.
const KEEPS_POLICY_LIST: &str = "has(self.managementPolicies) \
    || !has(oldSelf.managementPolicies) || oldSelf.managementPolicies == ['*'] \
    || (has(self.managementPolicy) && (self.managementPolicy == 'Observe' \
        || !(has(oldSelf.managementPolicy) && oldSelf.managementPolicy == self.managementPolicy)))";
const KEEPS_SINGLE_POLICY: &str = "has(self.managementPolicy) \
    || !has(oldSelf.managementPolicy) || oldSelf.managementPolicy == 'Default' \
    || (has(self.managementPolicies) && (\
        !(has(oldSelf.managementPolicies) && oldSelf.managementPolicies == self.managementPolicies) \
        || self.managementPolicies.all(action, action in ['Observe', 'LateInitialize'] \
            || oldSelf.managementPolicy.contains(action))))";

pub fn cluster_object() -> Crd {
    let crd = object::<ClusterObject>(GROUP, |spec| {
        for path in ["providerConfigRef", "providerRef", "publishConnectionDetailsTo.configRef"] {
            remove(at(spec, path), &["kind"]);
        }
        default(at(spec, "providerConfigRef"), json!({"name": "default"}));
        default(at(spec, "publishConnectionDetailsTo.configRef"), json!({"name": "default"}));
        require(at(spec, "writeConnectionSecretToRef"), "namespace");
        // The rules read these strings. Before Kubernetes 1.29, an enum does not bound a rule's estimated cost.
        at(spec, "managementPolicy").max_length = Some(32);
        if let Some(JSONSchemaPropsOrArray::Schema(action)) = &mut at(spec, "managementPolicies").items {
            action.max_length = Some(16);
        }
    });
    let mut crd = also_serving(crd, "v1alpha1", true);
    let rules = [(KEEPS_POLICY_LIST, "managementPolicies"), (KEEPS_SINGLE_POLICY, "managementPolicy")];
    for (root, (rule, field)) in schemas(&mut crd).zip(rules) {
        let message = Some(format!("dropping {field} would allow more than before; keep it, or set a policy anew"));
        let rule = ValidationRule { rule: rule.to_owned(), message, ..Default::default() };
        at(root, "spec").x_kubernetes_validations = Some(vec![rule]);
    }
    crd
}

pub fn namespaced_object() -> Crd {
    object::<NamespacedObject>(NAMESPACED_GROUP, |spec| {
        remove(spec, &["deletionPolicy", "managementPolicy", "providerRef", "publishConnectionDetailsTo"]);
        remove(at(spec, "writeConnectionSecretToRef"), &["namespace"]);
        default(at(spec, "managementPolicies"), json!(["*"]));
        at(spec, "managementPolicies").max_items = None;
        tenants_config(at(spec, "providerConfigRef"));
    })
}

pub fn cluster_collection() -> Crd {
    collection::<ClusterCollection>(|config| {
        remove(config, &["kind"]);
        default(config, json!({"name": "default"}));
    })
}

pub fn namespaced_collection() -> Crd {
    collection::<NamespacedCollection>(tenants_config)
}

pub fn config<T: CustomResourceExt>() -> Crd {
    let columns = [
        column("SOURCE", ".spec.credentials.source"),
        Column { type_: "integer".to_owned(), ..column("USERS", ".status.users") },
        wide("SECRET-NAME", ".spec.credentials.secretRef.name"),
        age(),
        column("READY", ".status.conditions[?(@.type=='Ready')].status"),
        column("REASON", ".status.conditions[?(@.type=='Ready')].reason"),
    ];
    generate::<T>(columns, |_| ())
}

pub fn cluster_usage() -> Crd {
    usage::<ClusterUsage>(|config| remove(config, &["kind"]))
}

pub fn namespaced_usage() -> Crd {
    usage::<NamespacedUsage>(with_kind)
}

fn object<T: CustomResourceExt>(group: &str, trim: impl Fn(&mut Schema)) -> Crd {
    let columns = [
        column("KIND", ".spec.forProvider.manifest.kind"),
        wide("APIVERSION", ".spec.forProvider.manifest.apiVersion"),
        wide("METANAME", ".spec.forProvider.manifest.metadata.name"),
        wide("METANAMESPACE", ".spec.forProvider.manifest.metadata.namespace"),
        column("PROVIDERCONFIG", ".spec.providerConfigRef.name"),
        column("SYNCED", ".status.conditions[?(@.type=='Synced')].status"),
        column("READY", ".status.conditions[?(@.type=='Ready')].status"),
        age(),
        // Either of the two conditions may be the one that fails.
        column("REASON", ".status.conditions[?(@.status=='False')].reason"),
    ];
    generate::<T>(columns, |root| {
        let spec = at(root, "spec");
        for referent in ["references.dependsOn", "references.patchesFrom"] {
            default(at(at(spec, referent), "apiVersion"), json!(format!("{group}/v1alpha1")));
            default(at(at(spec, referent), "kind"), json!("Object"));
        }
        remove(at(spec, "references.dependsOn"), &["fieldPath"]);
        require(at(spec, "references.patchesFrom"), "fieldPath");
        trim(spec);
    })
}

fn collection<T: CustomResourceExt>(trim_config: impl Fn(&mut Schema)) -> Crd {
    let columns = [
        column("KIND", ".spec.observeObjects.kind"),
        wide("APIVERSION", ".spec.observeObjects.apiVersion"),
        column("PROVIDERCONFIG", ".spec.providerConfigRef.name"),
        column("SYNCED", ".status.conditions[?(@.type=='Synced')].status"),
        column("READY", ".status.conditions[?(@.type=='Ready')].status"),
        age(),
        column("REASON", ".status.conditions[?(@.status=='False')].reason"),
    ];
    generate::<T>(columns, |root| {
        trim_config(at(root, "spec.providerConfigRef"));
        at(root, "spec.observeObjects.selector").x_kubernetes_map_type = Some("atomic".to_owned());
        root.x_kubernetes_validations = Some(vec![ValidationRule {
            rule: "size(self.metadata.name) < 64".to_owned(),
            message: Some("the name may have at most 63 characters, because it becomes a label".to_owned()),
            ..Default::default()
        }]);
    })
}

fn usage<T: CustomResourceExt>(trim_config: impl Fn(&mut Schema)) -> Crd {
    let columns = [
        column("CONFIG-NAME", ".providerConfigRef.name"),
        column("RESOURCE-KIND", ".resourceRef.kind"),
        column("RESOURCE-NAME", ".resourceRef.name"),
        age(),
    ];
    generate::<T>(columns, |root| trim_config(at(root, "providerConfigRef")))
}

fn generate<T: CustomResourceExt>(columns: impl Into<Vec<Column>>, trim: impl Fn(&mut Schema)) -> Crd {
    let columns: Vec<Column> = columns.into();
    let mut crd = T::crd();
    for version in &mut crd.spec.versions {
        version.additional_printer_columns = Some(columns.clone());
    }
    for root in schemas(&mut crd) {
        prune_nulls(root);
        trim(root);
    }
    crd
}

fn schemas(crd: &mut Crd) -> impl Iterator<Item = &mut Schema> {
    crd.spec.versions.iter_mut().filter_map(|version| version.schema.as_mut()?.open_api_v3_schema.as_mut())
}

/// Has the API server drop a null, so that it takes its default and no rule mistakes it for a value.
fn prune_nulls(schema: &mut Schema) {
    schema.nullable = None;
    schema.enum_.iter_mut().for_each(|values| values.retain(|value| !value.0.is_null()));
    schema.properties.iter_mut().flat_map(|properties| properties.values_mut()).for_each(prune_nulls);
    if let Some(JSONSchemaPropsOrArray::Schema(item)) = &mut schema.items {
        prune_nulls(item);
    }
}

/// The schema of a field, through any lists on the way.
fn at<'a>(schema: &'a mut Schema, path: &str) -> &'a mut Schema {
    path.split('.').fold(schema, |schema, name| {
        let properties = match &mut schema.items {
            Some(JSONSchemaPropsOrArray::Schema(item)) => &mut item.properties,
            _ => &mut schema.properties,
        };
        properties.get_or_insert_default().entry(name.to_owned()).or_default()
    })
}

/// The `providerConfigRef` of a namespaced kind.
fn tenants_config(config: &mut Schema) {
    with_kind(config);
    default(config, json!({"kind": "ClusterProviderConfig", "name": "default"}));
}

fn with_kind(config: &mut Schema) {
    remove(config, &["policy"]);
    require(config, "kind");
}

fn remove(schema: &mut Schema, names: &[&str]) {
    schema.properties.iter_mut().for_each(|properties| properties.retain(|name, _| !names.contains(&name.as_str())));
}

fn require(schema: &mut Schema, name: &str) {
    schema.required.get_or_insert_default().push(name.to_owned());
}

fn default(schema: &mut Schema, value: Value) {
    schema.default = Some(JSON(value));
}

fn column(name: &str, path: &str) -> Column {
    Column { name: name.to_owned(), json_path: path.to_owned(), type_: "string".to_owned(), ..Default::default() }
}

fn age() -> Column {
    Column { type_: "date".to_owned(), ..column("AGE", ".metadata.creationTimestamp") }
}

fn wide(name: &str, path: &str) -> Column {
    Column { priority: Some(1), ..column(name, path) }
}
