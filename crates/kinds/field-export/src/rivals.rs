//! Decides between exports that aim at one key.

use std::collections::HashSet;

use hawser_engine::{Claimant, ClusterError, Reader};
use kube::ResourceExt;

use crate::api::FieldExport;
use crate::{Exporter, FieldExportFlags, grants};

/// An older export that has the key.
#[derive(Clone, Debug, PartialEq)]
pub struct Rival {
    pub namespace: String,
    pub name: String,
}

pub fn claim(export: &FieldExport) -> String {
    format!("{} {}", export.target(), export.key())
}

/// An export that may not write to the target is passed over, or any tenant could block another's key.
pub async fn find(
    export: &FieldExport,
    flags: &FieldExportFlags,
    reader: &Reader,
) -> Result<Option<Rival>, ClusterError> {
    let mut refused = HashSet::new();
    for rival in ahead_of(export, reader.claimants::<Exporter>(&claim(export)).await?) {
        if refused.contains(&rival.namespace) {
            continue;
        }
        let needs_consent = rival.namespace != export.target_namespace() && !flags.enable_cross_namespace;
        if !needs_consent || grants::consents(&export.target(), &rival.namespace, reader).await? {
            return Ok(Some(rival));
        }
        refused.insert(rival.namespace);
    }
    Ok(None)
}

/// The claimants need not include the export itself. One that is not stored yet comes last.
fn ahead_of(export: &FieldExport, claimants: Vec<Claimant>) -> Vec<Rival> {
    let created = export.metadata.creation_timestamp.as_ref().map(|time| time.0.to_string());
    let name = export.name_any();
    let own = (export.own_namespace(), name.as_str());
    let ahead = claimants.iter().filter(|claimant| !claimant.deleting).filter_map(|claimant| {
        let (namespace, name) = (claimant.namespace.as_deref()?, &*claimant.name);
        let first = created.as_deref().is_none_or(|created| (&*claimant.created, (namespace, name)) < (created, own));
        (first && (namespace, name) != own).then(|| Rival { namespace: namespace.to_owned(), name: name.to_owned() })
    });
    ahead.collect()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::api::tests::export;

    const NOON: &str = "2026-01-01T12:00:00Z";

    fn ahead(created: Option<&str>) -> Vec<String> {
        let claimant = |created: &str, namespace: &str, name: &str| Claimant {
            created: created.into(),
            namespace: Some(namespace.into()),
            name: name.into(),
            uid: name.into(),
            deleting: name == "leaving",
        };
        let claimants = vec![
            claimant("2025-01-01T00:00:00Z", "shop", "leaving"),
            claimant("2026-01-01T11:59:59Z", "zoo", "older"),
            claimant(NOON, "bank", "same-second"),
            claimant(NOON, "shop", "port"),
            claimant(NOON, "shop", "port-2"),
            claimant("2026-01-01T12:00:01Z", "bank", "younger"),
        ];
        let export = export(json!({"metadata": {"creationTimestamp": created}}));
        ahead_of(&export, claimants).into_iter().map(|rival| rival.name).collect()
    }

    #[test]
    fn age_decides_and_then_namespace_and_name() {
        assert_eq!(ahead(Some(NOON)), ["older", "same-second"]);
    }

    #[test]
    fn an_export_that_is_not_stored_yields_to_all_but_its_stored_self() {
        assert_eq!(ahead(None), ["older", "same-second", "port-2", "younger"]);
    }
}
