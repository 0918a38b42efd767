//! What the manifests' namespace holds already, and must not lose when they are applied.

use std::collections::BTreeSet;

use k8s_openapi::api::core::v1::Secret;
use kube::ResourceExt;
use kube::api::ListParams;

use super::{Import, SECRET_SUFFIX};
use crate::api::AtlasProject;

const PAGE_SIZE: u32 = 500;
const MOST_PAGES: usize = 100;

#[derive(Default)]
pub struct Occupants {
    /// The Secrets whose names an import might choose.
    pub(super) secrets: BTreeSet<String>,
    /// Each AtlasProject's own name, and that of its project in Atlas.
    pub(super) projects: Vec<(String, String)>,
}

impl Occupants {
    /// `None` if the namespace cannot be read in full, as when the user may not list its Secrets.
    pub async fn read(client: &kube::Client, namespace: &str) -> Option<Self> {
        let page = ListParams::default().limit(PAGE_SIZE);
        let projects = match kube::Api::<AtlasProject>::namespaced(client.clone(), namespace).list(&page).await {
            Ok(listed) if next_page(listed.metadata.continue_.as_deref()).is_none() => listed.items,
            // The CRD is not installed yet.
            Err(kube::Error::Api(refusal)) if refusal.code == 404 => Vec::new(),
            _ => return None,
        };
        let projects = projects.into_iter().map(|project| (project.name_any(), project.spec.name)).collect();
        Some(Self { secrets: imported_secrets(client, namespace).await?, projects })
    }

    /// Keeps the import off the names of Secrets and of other projects, and says what it has found.
    pub(super) fn make_way(&self, import: &mut Import) {
        for name in &self.secrets {
            import.reserve::<Secret>(name);
        }
        for (name, in_atlas) in &self.projects {
            if *in_atlas == import.project.name {
                import.notes.push(format!(
                    "The AtlasProject {name} manages this project already. A manifest replaces the object of its name, \
                     and competes with one of another name for the same thing in Atlas."
                ));
            } else {
                import.reserve::<AtlasProject>(name);
            }
        }
        import.project_name = import.take_name::<AtlasProject>(&import.project_name.clone());
        let prefix = format!("{}-", import.project_name);
        if self.secrets.iter().any(|name| name.starts_with(&prefix)) {
            import.notes.push(
                "The namespace has Secrets from an earlier import. The new ones have other names, so none is lost."
                    .to_owned(),
            );
        }
    }
}

/// Lists only metadata, and so reads no Secret's values.
async fn imported_secrets(client: &kube::Client, namespace: &str) -> Option<BTreeSet<String>> {
    let secrets = kube::Api::<Secret>::namespaced(client.clone(), namespace);
    let mut page = ListParams::default().limit(PAGE_SIZE);
    let mut names = BTreeSet::new();
    for _ in 0..MOST_PAGES {
        let listed = secrets.list_metadata(&page).await.ok()?;
        names.extend(listed.items.iter().map(ResourceExt::name_any).filter(|name| name.contains(SECRET_SUFFIX)));
        let Some(token) = next_page(listed.metadata.continue_.as_deref()) else { return Some(names) };
        page = page.continue_token(token);
    }
    None
}

fn next_page(token: Option<&str>) -> Option<&str> {
    token.filter(|token| !token.is_empty())
}
