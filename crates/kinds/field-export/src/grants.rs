//! Keeps a FieldExport from borrowing hawser's rights. It acts with those of an account in its own namespace.

use hawser_engine::{Address, ClusterError, Reader};

use crate::FieldExportFlags;
use crate::api::FieldExport;

/// Leave to read an export's source and write its target. Only [`review`] gives it, and both the read and the
/// write take their addresses from it.
#[derive(Clone, Debug, PartialEq)]
pub struct Clearance {
    source: Address,
    target: Address,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Refusal {
    /// With no such kind there is nothing to ask about.
    KindNotServed,
    Source {
        cluster_scoped: bool,
    },
    /// The target's namespace has not consented.
    Target {
        flag_would_allow: bool,
    },
}

impl Clearance {
    pub fn source(&self) -> &Address {
        &self.source
    }

    pub fn target(&self) -> &Address {
        &self.target
    }

    #[cfg(test)]
    pub fn assumed(export: &FieldExport) -> Self {
        Self { source: export.source(), target: export.target() }
    }
}

/// Reads neither the source nor the target, so a refusal does not tell whether they exist.
pub async fn review(
    export: &FieldExport,
    flags: &FieldExportFlags,
    reader: &Reader,
) -> Result<Result<Clearance, Refusal>, ClusterError> {
    let mut source = export.source();
    let Some(served) = reader.resolve(&source.type_).await? else { return Ok(Err(Refusal::KindNotServed)) };
    if !served.namespaced {
        source.namespace = None;
    }
    let open = served.namespaced && flags.opens(&export.spec.from.resource);
    if !open && !reader.grants(export.own_namespace(), "get", &source).await? {
        return Ok(Err(Refusal::Source { cluster_scoped: !served.namespaced }));
    }
    let target = export.target();
    let needs_consent = export.crosses_namespaces() && !(open && flags.enable_cross_namespace);
    if needs_consent && !consents(&target, export.own_namespace(), reader).await? {
        return Ok(Err(Refusal::Target { flag_would_allow: open }));
    }
    Ok(Ok(Clearance { source, target }))
}

/// Whether the target's namespace accepts writes to it from the exports of `namespace`.
pub async fn consents(target: &Address, namespace: &str, reader: &Reader) -> Result<bool, ClusterError> {
    reader.grants(namespace, "patch", target).await
}
