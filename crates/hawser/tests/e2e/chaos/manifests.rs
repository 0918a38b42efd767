//! Applying and deleting sets of objects, and waiting for them.

use hawser_sandbox::is_ready;

use super::stage::Stage;
use crate::support::*;

pub fn parse(yaml: &str) -> Result<Vec<Value>> {
    Ok(serde_saphyr::from_multiple(yaml)?)
}

/// The kind and the name, as a [`Cluster`] takes them.
pub fn address(manifest: &Value) -> (String, String) {
    let text = |pointer| manifest.pointer(pointer).and_then(Value::as_str).unwrap_or("default");
    let kind = format!("{}/{}", text("/apiVersion"), text("/kind"));
    (kind, format!("{}/{}", text("/metadata/namespace"), text("/metadata/name")))
}

impl Stage {
    pub async fn apply(&self, manifests: &[Value]) -> Result<()> {
        for manifest in manifests {
            self.cluster().apply_object(manifest.clone()).await?;
        }
        Ok(())
    }

    pub async fn delete(&self, manifests: &[Value]) -> Result<()> {
        for (kind, name) in manifests.iter().map(address) {
            self.cluster().delete(&kind, &name).await?;
        }
        Ok(())
    }

    pub async fn wait_gone(&self, manifests: &[Value]) -> Result<()> {
        self.wait_for_each(manifests, "gone", |object| object.is_none()).await
    }

    pub async fn wait_ready(&self, manifests: &[Value]) -> Result<()> {
        // Backup schedules and policies show in the cluster that follows them.
        let is_backup = |object: &Value| object["kind"].as_str().is_some_and(|kind| kind.starts_with("AtlasBackup"));
        self.wait_for_each(manifests, "ready", |object| object.is_some_and(|it| is_ready(it) || is_backup(it))).await
    }

    /// A wait that times out shows the object, without the bulk of a hostile one.
    pub async fn wait_for_each(
        &self,
        manifests: &[Value],
        state: &str,
        holds: impl Fn(Option<&Value>) -> bool,
    ) -> Result<()> {
        for (kind, name) in manifests.iter().map(address) {
            let flaws = async || {
                let object = self.cluster().find(&kind, &name).await?;
                Ok(Vec::from_iter((!holds(object.as_ref())).then(|| object.map_or("gone".to_owned(), outline))))
            };
            self.wait_until(&format!("{kind} {name} is {state}"), flaws).await?;
        }
        Ok(())
    }
}

fn outline(mut object: Value) -> String {
    object["metadata"]["managedFields"].take();
    format!("{:.4000}\n{:.4000}", object["metadata"].to_string(), object["status"]["conditions"].to_string())
}
