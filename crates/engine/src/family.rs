//! How a crate of kinds joins the binary.

use std::sync::Arc;

use futures::FutureExt;
use futures::future::BoxFuture;
use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::CustomResourceDefinition;
use kube::{CustomResourceExt, Resource};
use prometheus_client::registry::Registry;

use crate::confined::Evaluator;
use crate::metrics::CloudCalls;
use crate::runtime::driver::Driver;
use crate::{Engine, Kind};

/// The kinds that replace one operator. It is implemented by their command-line flags.
pub trait Family: clap::Args {
    /// The name under `--controllers`.
    const NAME: &'static str;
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
}

impl Definition {
    pub fn of<K: Kind>() -> Self {
        Self { name: K::Object::crd_name(), crd: K::crd }
    }

    /// A kind that others read or write and that has no loop of its own.
    pub fn passive<T: CustomResourceExt>(crd: fn() -> CustomResourceDefinition) -> Self {
        Self { name: T::crd_name(), crd }
    }
}

/// A kind with its types erased, ready to run.
pub struct Controller {
    /// The kind's name, such as `AtlasProject`.
    pub kind: String,
    pub(crate) inner: Arc<dyn AnyKind>,
}

impl Controller {
    pub fn new<K: Kind>(kind: K) -> Self {
        Self { kind: K::Object::kind(&()).into_owned(), inner: Arc::new(kind) }
    }
}

pub(crate) trait AnyKind: Send + Sync {
    /// Registers the kind with the engine at once, and returns its loop.
    fn drive(self: Arc<Self>, engine: &Arc<Engine>) -> BoxFuture<'static, ()>;
}

impl<K: Kind> AnyKind for K {
    fn drive(self: Arc<Self>, engine: &Arc<Engine>) -> BoxFuture<'static, ()> {
        Driver::new(self, engine.clone()).run().boxed()
    }
}
