//! The sandbox's own tests. A shell script stands in for hawser, so that they do not depend on it.

mod clouds;
mod cluster;
mod command;
mod harness;
mod leftovers;

use hawser_sandbox::harness::Setup;

const STAND_IN: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/sandbox/stand-in/hawser");

fn stand_in(controllers: &str) -> Setup {
    Setup::new(STAND_IN, controllers)
}

fn config_map(name: &str) -> String {
    format!("{{apiVersion: v1, kind: ConfigMap, metadata: {{name: {name}}}, data: {{home: $NS}}}}")
}
