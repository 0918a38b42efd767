//! `--canary`. The tests play the other operator's part themselves.

mod atlas;
mod object;
mod unmarked;

use crate::support::*;

const CANARY: &str = "hawser.dev/canary";

async fn annotate(t: &Test, kind: &str, name: &str, annotations: Value) -> Result<Value> {
    t.patch(kind, name, json!({"metadata": {"annotations": annotations}})).await
}

fn restart(t: &Test, as_canary: bool) -> Result<()> {
    t.hawser.set_env("HAWSER_CANARY", as_canary.to_string());
    t.hawser.restart()
}
