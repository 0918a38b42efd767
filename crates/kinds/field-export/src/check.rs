//! Faults that the spec alone shows.

use hawser_engine::{Faults, Invalid, is_dns_label, is_subdomain};

use crate::api::{FieldExport, TargetKind};
use crate::query::Query;

const LONGEST_NAME: usize = 253;

/// Everything that is sure to keep the export from working.
pub fn all(export: &FieldExport) -> Vec<Invalid> {
    let path = Query::parse(&export.spec.from.path).err();
    let path = path.map(|error| Invalid::new("spec.from.path", error.to_string()));
    references(export).into_iter().chain(path).chain(key(export)).collect()
}

/// Faults in the names of the source and the target.
pub fn references(export: &FieldExport) -> Vec<Invalid> {
    let source = &export.spec.from.resource;
    let to = &export.spec.to;
    let mut faults = Faults::default();
    let group_rule = "must be an API group in lower case and with no version, or empty for the core group";
    faults.when(!source.group.is_empty() && !is_subdomain(&source.group), "spec.from.resource.group", group_rule);
    faults.when(source.kind.is_empty(), "spec.from.resource.kind", "must not be empty");
    let source_rule = "must be the name of a resource, with no namespace";
    faults.when(!is_path_segment(&source.name), "spec.from.resource.name", source_rule);
    faults.when(!is_subdomain(&to.name), "spec.to.name", "must be a name of lower-case letters, digits, '-' and '.'");
    let is_bad_namespace = export.crosses_namespaces() && !is_dns_label(export.target_namespace());
    faults.when(is_bad_namespace, "spec.to.namespace", "must be a name of lower-case letters, digits and '-'");
    let exposes_secret = source.is_secret() && to.kind != TargetKind::Secret;
    faults.when(exposes_secret, "spec.to.kind", "a value from a Secret can be exported only to a secret");
    faults.0
}

/// The operator leaves this one to the API server, whose refusal it reports.
fn key(export: &FieldExport) -> Option<Invalid> {
    let key = export.key();
    let plain = key.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_.".contains(&byte));
    let valid = plain && key.len() <= LONGEST_NAME && key != "." && !key.starts_with("..");
    let problem = format!("a key is at most {LONGEST_NAME} letters, digits, '-', '_' and '.', and not '.' or '..*'");
    (!valid).then(|| Invalid::new("spec.to.key", problem))
}

fn is_path_segment(name: &str) -> bool {
    !matches!(name, "" | "." | "..") && !name.contains(['/', '%'])
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;
    use crate::api::tests::export;

    fn faulty_fields(spec: Value) -> Vec<String> {
        all(&export(json!({ "spec": spec }))).into_iter().map(|fault| fault.path).collect()
    }

    #[test]
    fn each_fault_names_its_field() {
        for (spec, field) in [
            (json!({"from": {"resource": {"group": "apps/v1"}}}), "spec.from.resource.group"),
            (json!({"from": {"resource": {"kind": ""}}}), "spec.from.resource.kind"),
            (json!({"from": {"resource": {"name": "other/db"}}}), "spec.from.resource.name"),
            (json!({"from": {"resource": {"kind": "Secret"}}}), "spec.to.kind"),
            (json!({"from": {"path": "{.status.id}"}}), "spec.from.path"),
            (json!({"to": {"name": "App"}}), "spec.to.name"),
            (json!({"to": {"namespace": "shop/../other"}}), "spec.to.namespace"),
            (json!({"to": {"key": "two words"}}), "spec.to.key"),
            (json!({"to": {"key": "..data"}}), "spec.to.key"),
        ] {
            assert_eq!(faulty_fields(spec), [field]);
        }
    }

    #[test]
    fn sound_specs_have_no_fault() {
        for spec in [
            json!({}),
            json!({"from": {"resource": {"kind": "Secret"}}, "to": {"kind": "secret", "key": ".dockerconfigjson"}}),
            json!({"from": {"resource": {"group": "example.com", "kind": "Secret"}}}),
            json!({"from": {"resource": {"group": "rbac.authorization.k8s.io", "kind": "Role", "name": "system:A"}}}),
        ] {
            assert_eq!(faulty_fields(spec), [""; 0]);
        }
    }
}
