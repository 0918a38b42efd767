//! What `cargo sandbox --once` does.

use std::time::Duration;

use hawser_sandbox::demo;

use super::*;

#[tokio::test]
async fn the_quickstart_exports_three_values_and_goes_back_to_nothing() -> Result<()> {
    let logs = tempfile::tempdir()?;
    let options = demo::Options {
        hawser: HAWSER.into(),
        example: folder("quickstart").into(),
        once: true,
        timeout: Duration::from_secs(120),
        failure_logs: logs.path().to_owned(),
    };
    let mut printed = Vec::new();
    let result = demo::run(&options, &mut printed).await;
    let printed = String::from_utf8(printed)?;
    result.context(printed.clone())?;
    for expected in [
        " = vpce-",
        " = https://www.googleapis.com/compute/beta/projects/sandbox-project/regions/us-central1/serviceAttachments/orders",
        " = mongodb+srv://orders.",
        "the clouds are empty again",
    ] {
        assert!(printed.contains(expected), "no {expected:?} in:\n{printed}");
    }
    Ok(())
}
