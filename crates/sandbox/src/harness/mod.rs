//! The harness of the end-to-end tests.
//!
//! ```text
//! use crate::support::*;
//!
//! #[tokio::test]
//! async fn exports_a_field() -> Result<()> {
//!     let t = hawser("field-export").resync("200ms").start().await?;
//!     t.apply(MANIFESTS).await?;
//!     t.wait_ready("FieldExport", "port").await?;
//!     assert_eq!(t.config_map("app").await?["PORT"], "5432");
//!
//!     t.patch("ConfigMap", "source", json!({"data": {"port": "5433"}})).await?;
//!     t.wait_value("ConfigMap", "app", "PORT", "5433").await?;
//!     t.stays_quiet().await?;
//!
//!     t.delete("FieldExport", "port").await?;
//!     t.wait_gone("FieldExport", "port").await
//! }
//! ```
//!
//! # What a test gets
//!
//! Tests share one control plane, which has hawser's CRDs, and one moto. Each gets its own namespace, its own
//! simulators and its own `hawser run`, which serves only that namespace. [`Setup`] lists the choices. A [`Test`] is
//! also a [`Cluster`], acting as the admin in the test's namespace: apply, get, patch, delete, the waits, events and
//! kubectl are there. All of them return errors, so `t.apply(..).await.unwrap_err()` is the API server's refusal.
//!
//! `$NS` in a manifest, patch, name or flag stands for the test's namespace. Put it in the name of anything
//! cluster-scoped (`name: $NS-config`), and use `t.in_namespace("$NS-other")` to make a second namespace.
//!
//! A namespace does not confine cluster-scoped kinds. So when the `object` controller is on, or after
//! [`Setup::all_namespaces`], hawser serves only objects labelled `test: $NS`, and `t.apply` adds that label. Write it
//! yourself on a served kind that arrives another way: through kubectl, or in an Object's manifest.
//!
//! A test that changes what others would see (deleting a CRD, a cluster-wide singleton, stopping the API server) asks
//! for [`Setup::private`]. That costs seconds of processor time. The garbage collector takes up to 30 s to notice a
//! kind whose CRD a test applies.
//!
//! | To | Use |
//! | --- | --- |
//! | reach a simulator | `t.atlas()`, `t.aws()`, `t.google()`, after the [`Setup`] method of that name |
//! | crash or stop hawser | `t.hawser.restart()`, `kill()`, `stop()`, `start()`, `log()`; see [`Operator`] |
//! | make one write go wrong, hang a cloud, break watches | [`FaultProxy`](crate::faults::FaultProxy) |
//! | run a subcommand | `t.hawser.run(&["plan"], "")` |
//! | act as a tenant | `t.as_user("alice")`, or `t.acting_as(&t.plane.service_account(ns, name).await?)` |
//! | run hawser under RBAC | `t.hawser.set_identity(..)`, then `restart()` |
//! | see hawser's Kubernetes requests | `let audit = t.audit()?`, later `audit.writes()` or `audit.requests()` |
//! | get a second cluster | `ControlPlane::start(&Crds::None)`, `Cluster::connect(plane.admin())`, `plane.admin().kubeconfig()` |
//! | wait for anything else | [`eventually`](crate::eventually) |
//!
//! # When a test fails
//!
//! The output ends with hawser's latest log lines; `--log-level=debug` gives more. A wait ends at once if hawser
//! dies, and otherwise after a minute, or `HAWSER_SANDBOX_PATIENCE` seconds. A test also fails if a simulator saw
//! traffic that its API description forbids, which is checked when `HAWSER_REFERENCE_DIR` is set.

mod quiet;
mod setup;

use std::ops::Deref;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use simulated_atlas::Atlas;
use simulated_aws::Aws;
use simulated_google::Google;

use crate::control_plane::audit::Audit;
use crate::{Clouds, Cluster, ControlPlane, Operator, Output};
pub use setup::{Setup, shared_moto};

/// One test's part of the sandbox. Dropping it kills hawser.
pub struct Test {
    pub hawser: Arc<Operator>,
    pub clouds: Clouds,
    pub plane: Arc<ControlPlane>,
    cluster: Cluster,
    resync: Option<Duration>,
}

impl Test {
    #[track_caller]
    pub fn atlas(&self) -> &Atlas {
        self.clouds.atlas.as_ref().expect("the test's setup did not ask for Atlas")
    }

    #[track_caller]
    pub fn aws(&self) -> &Aws {
        self.clouds.aws.as_ref().expect("the test's setup did not ask for AWS")
    }

    #[track_caller]
    pub fn google(&self) -> &Google {
        self.clouds.google.as_ref().expect("the test's setup did not ask for Google")
    }

    /// A handle on the test's namespace for a user who may do only what RBAC grants. `$NS` works in the name.
    pub async fn as_user(&self, name: &str) -> Result<Cluster> {
        self.acting_as(&self.plane.user(&self.expand(name))?).await
    }

    /// The Kubernetes requests that this test's hawser makes from now on.
    pub fn audit(&self) -> Result<Audit> {
        self.plane.audit(&self.hawser.user())
    }
}

impl Deref for Test {
    type Target = Cluster;

    fn deref(&self) -> &Cluster {
        &self.cluster
    }
}

impl Drop for Test {
    fn drop(&mut self) {
        self.hawser.kill();
        // The test runner shows this only if the test failed.
        eprintln!("The end of hawser's log:\n{}", Output::tail(&self.hawser.log()));
        let violations = self.clouds.violations();
        if !violations.is_empty() {
            eprintln!("Traffic that the API descriptions forbid:\n{}", violations.join("\n"));
            assert!(std::thread::panicking(), "a simulator saw traffic that its API description forbids");
        }
    }
}
