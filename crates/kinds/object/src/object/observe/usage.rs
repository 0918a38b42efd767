//! Reads the Object's ProviderConfigUsage.

use hawser_engine::{Address, Found};
use kube::{Resource, ResourceExt};

use super::Observer;
use crate::api::{ClusterUsage, ConfigReference, NamespacedUsage};
use crate::object::view::ObjectView;
use crate::problem::Result;

#[derive(Default)]
pub enum Usage {
    /// The kind is not installed, or the pass is done with it.
    #[default]
    Untracked,
    Missing,
    Present {
        uid: String,
        config: ConfigReference,
    },
}

impl Usage {
    pub fn address(view: ObjectView) -> Address {
        match view.tenant {
            None => Address::cluster_wide::<ClusterUsage>(view.uid()),
            Some(namespace) => Address::namespaced::<NamespacedUsage>(namespace, view.uid()),
        }
    }

    fn of<T: Resource>(found: Found<T>, config: impl Fn(T) -> ConfigReference) -> Self {
        match found {
            Found::Present(usage) => Self::Present { uid: usage.uid().unwrap_or_default(), config: config(usage) },
            Found::Absent => Self::Missing,
            Found::KindNotServed => Self::Untracked,
        }
    }
}

impl Observer<'_> {
    pub(super) async fn usage(self) -> Result<Usage> {
        if self.view.uid().is_empty() {
            return Ok(Usage::Untracked);
        }
        let address = Usage::address(self.view);
        Ok(match self.view.tenant {
            None => Usage::of(self.reader.held::<ClusterUsage>(&address).await?, |it| it.spec.provider_config_ref),
            Some(_) => {
                Usage::of(self.reader.held::<NamespacedUsage>(&address).await?, |it| it.spec.provider_config_ref)
            }
        })
    }
}
