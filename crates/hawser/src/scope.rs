//! The flags that say what is served, which `run` and `plan` share.

use anyhow::Result;
use clap::{ArgAction, ArgMatches};
use hawser_engine::{ClusterError, Controller, Definition, Settings, Setup};
use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::CustomResourceDefinition;
use kube::api::ListParams;
use kube::{Api, Client};

use crate::arguments::{Usage, object_name};
use crate::leader::LeaseScope;
use crate::{connection, families};

#[derive(clap::Args)]
#[group(id = "scope")]
pub struct Flags {
    #[command(flatten)]
    connection: connection::Flags,

    #[arg(help = format!(
        "What to serve: any of {}, or single kinds such as AtlasProject [default: all]",
        families::listed()
    ))]
    #[arg(long, value_name = "LIST", value_delimiter = ',')]
    controllers: Vec<String>,

    /// Serve namespaced kinds in this namespace only
    #[arg(long, value_name = "NS", value_parser = object_name)]
    watch_namespace: Option<String>,

    /// Serve only objects whose labels match, like `team=shop,tier!=test`
    #[arg(long, value_name = "SELECTOR")]
    watch_label_selector: Option<String>,

    /// Serve only objects annotated hawser.dev/canary=true, which the operator that hawser replaces has been told
    /// to pause or skip
    #[arg(long, value_name = "BOOL", action = ArgAction::Set, num_args = 0..=1, require_equals = true)]
    #[arg(default_value = "false", default_missing_value = "true")]
    canary: bool,

    /// The namespace that holds the operator's own Secrets [default: the pod's, or the context's]
    #[arg(long, value_name = "NS", value_parser = object_name)]
    operator_namespace: Option<String>,
}

/// All that an engine is made from.
pub struct Scope {
    pub client: Client,
    pub controllers: Vec<Controller>,
    /// Every kind that is switched on, whether or not this process serves it.
    pub definitions: Vec<Definition>,
    pub settings: Settings,
    pub setup: Setup,
}

impl Flags {
    pub fn lease_scope(&self) -> LeaseScope<'_> {
        let (namespace, selector) = (self.watch_namespace.as_deref(), self.watch_label_selector.as_deref());
        LeaseScope { controllers: &self.controllers, namespace, selector, canary: self.canary }
    }

    pub async fn open(self, family_flags: &ArgMatches) -> Result<Scope> {
        // The choice of controllers is checked first, since that needs no cluster.
        families::controllers(&self.controllers, family_flags, &mut Setup::new(String::new()))?;
        let mut setup = Setup::new(String::new());
        let client = self.connection.connect_counting(&mut setup.registry).await?;
        if let Some(selector) = &self.watch_label_selector {
            check_selector(&client, selector).await?;
        }
        setup.namespace = self.operator_namespace.unwrap_or_else(|| client.default_namespace().to_owned());
        let controllers = families::controllers(&self.controllers, family_flags, &mut setup)?;
        let settings = Settings {
            watch_namespace: self.watch_namespace,
            watch_label_selector: self.watch_label_selector,
            canary: self.canary,
            ..Settings::default()
        };
        Ok(Scope { client, controllers, definitions: families::definitions(&self.controllers), settings, setup })
    }
}

/// Has the API server parse the selector, on CRDs, which are the one kind that hawser may always list.
async fn check_selector(client: &Client, selector: &str) -> Result<(), Usage> {
    let probe = ListParams::default().labels(selector).limit(1);
    match Api::<CustomResourceDefinition>::all(client.clone()).list_metadata(&probe).await.map_err(ClusterError::from) {
        Err(error) if error.code() == Some(400) => {
            Err(Usage(format!("invalid value '{selector}' for '--watch-label-selector': {error}")))
        }
        _ => Ok(()),
    }
}
