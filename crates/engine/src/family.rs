//! How a crate of kinds joins the binary.

use std::sync::Arc;

use futures::FutureExt;
use futures::future::BoxFuture;
use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::CustomResourceDefinition;
use kube::CustomResourceExt;
use kube::api::ObjectMeta;
use prometheus_client::registry::Registry;
use serde::Deserialize;
use serde_json::Value;

use crate::confined::Evaluator;
use crate::crd::{in_our_category, unobserved_at_first};
use crate::metrics::CloudCalls;
use crate::own::stored::Decoded;
use crate::preview::{decode, preview};
use crate::runtime::driver::Driver;
use crate::{Address, Advice, Condition, Engine, Invalid, Kind, Overlay, Preview, Stake};

/// The kinds that replace one operator. It is implemented by their command-line flags.
pub trait Family: clap::Args {
    /// The name under `--controllers`.
    const NAME: &'static str;
    /// Whether the operator that this family replaces is gone afterwards, leaving its other kinds to nobody.
    const RETIRES_PEER: bool = true;
    /// Languages that this family runs in a child process.
    const EVALUATORS: &'static [Evaluator] = &[];

    /// Every CRD of the family, with or without a controller.
    fn definitions() -> Vec<Definition>;

    /// Builds the kinds. This does no I/O: clients and credentials are built on first use.
    fn controllers(self, setup: &mut Setup) -> Vec<Controller>;
}

/// What all families are given at start.
pub struct Setup {
    /// The namespace that the operator is installed in.
    pub namespace: String,
    pub cloud_calls: CloudCalls,
    /// For a family's own metrics.
    pub registry: Registry,
}

impl Setup {
    pub fn new(namespace: String) -> Self {
        let mut registry = Registry::default();
        Self { namespace, cloud_calls: CloudCalls::register(&mut registry), registry }
    }
}

/// What is known of a kind with no cluster and no flags.
pub struct Definition {
    /// The CRD's name, `plural.group`.
    pub name: &'static str,
    pub crd: fn() -> CustomResourceDefinition,
    pub group: String,
    pub kind: String,
    /// `None` for a kind that has no loop.
    pub logic: Option<Logic>,
}

/// A kind's pure functions.
#[derive(Clone, Copy)]
pub struct Logic {
    /// The condition that sums up the others, if the kind has one.
    pub ready: Option<&'static str>,
    /// Takes a whole object with its defaults filled in. The error is `path: problem`.
    pub inspect: fn(&Value) -> Result<Inspection, String>,
    pub supplies: fn(&Value, &Address, Option<&ObjectMeta>) -> bool,
    pub advice: fn(&Condition) -> Option<Advice>,
}

/// What an object alone shows.
#[derive(Clone, Debug, Default)]
pub struct Inspection {
    pub faults: Vec<Invalid>,
    pub doubts: Vec<Invalid>,
    pub stakes: Vec<Stake>,
    pub dependencies: Vec<Address>,
    pub unhandled: Vec<String>,
}

fn supplies<K: Kind>(object: &Value, resource: &Address, live: Option<&ObjectMeta>) -> bool {
    K::Object::deserialize(object).is_ok_and(|object| K::supplies(&object, resource, live))
}

fn inspect<K: Kind>(object: &Value) -> Result<Inspection, String> {
    let Decoded { object, unknown_fields } = decode::<K>(object)?;
    let unhandled = [K::unhandled(&object), unknown_fields].concat();
    Ok(Inspection {
        faults: K::check(&object),
        doubts: K::doubts(&object),
        stakes: K::stakes(&object),
        dependencies: K::dependencies(&object),
        unhandled,
    })
}

impl Definition {
    pub fn of<K: Kind>() -> Self {
        let logic = Logic {
            ready: K::REPORTS_READINESS.then_some(K::READY),
            supplies: supplies::<K>,
            inspect: inspect::<K>,
            advice: K::advice,
        };
        Self { logic: Some(logic), ..Self::passive::<K::Object>(|| in_our_category(unobserved_at_first(K::crd()))) }
    }

    /// A kind that others read or write and that has no loop of its own.
    pub fn passive<T: CustomResourceExt>(crd: fn() -> CustomResourceDefinition) -> Self {
        let resource = T::api_resource();
        Self { name: T::crd_name(), crd, group: resource.group, kind: resource.kind, logic: None }
    }
}

/// A kind with its types erased, ready to run.
pub struct Controller {
    /// The kind's name, such as `AtlasProject`.
    pub kind: String,
    pub group: String,
    pub(crate) inner: Arc<dyn AnyKind>,
}

impl Controller {
    pub fn new<K: Kind>(kind: K) -> Self {
        let resource = K::Object::api_resource();
        Self { kind: resource.kind, group: resource.group, inner: Arc::new(kind) }
    }

    /// What a pass over `object` would do. Nothing is persisted. The error says why it could not be observed.
    pub async fn preview(
        &self,
        engine: &Arc<Engine>,
        overlay: &Arc<Overlay>,
        object: Value,
    ) -> Result<Preview, String> {
        self.inner.preview(engine, overlay, object).await
    }
}

type Previewing<'a> = BoxFuture<'a, Result<Preview, String>>;

pub(crate) trait AnyKind: Send + Sync {
    /// Registers the kind with the engine at once, and returns its loop.
    fn drive(self: Arc<Self>, engine: &Arc<Engine>) -> BoxFuture<'static, ()>;

    fn preview<'a>(&'a self, engine: &'a Arc<Engine>, overlay: &'a Arc<Overlay>, object: Value) -> Previewing<'a>;
}

impl<K: Kind> AnyKind for K {
    fn drive(self: Arc<Self>, engine: &Arc<Engine>) -> BoxFuture<'static, ()> {
        Driver::new(self, engine.clone()).run().boxed()
    }

    fn preview<'a>(&'a self, engine: &'a Arc<Engine>, overlay: &'a Arc<Overlay>, object: Value) -> Previewing<'a> {
        preview(self, engine, overlay, object).boxed()
    }
}
