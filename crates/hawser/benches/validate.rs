//! Times `hawser validate` on growing numbers of the examples' manifests: `cargo bench --bench validate`.

use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use serde_json::Value;

const COUNTS: [usize; 3] = [1_000, 10_000, 20_000];
const RUNS: usize = 3;

fn main() -> Result<()> {
    let examples = hawser_manifests::read(&[Path::new(env!("CARGO_MANIFEST_DIR")).join("../../examples")])?;
    let is_ours = |object: &Value| object.get("spec").is_some();
    let objects: Vec<_> = examples.into_iter().map(|manifest| manifest.value).filter(is_ours).collect();
    println!("manifests  seconds  microseconds each");
    for count in COUNTS {
        let file = tempfile::NamedTempFile::new()?;
        std::fs::write(&file, copies(&objects, count)?)?;
        let mut times = (0..RUNS).map(|_| time(file.path(), count)).collect::<Result<Vec<_>>>()?;
        times.sort();
        let median = times[RUNS / 2].as_secs_f64();
        println!("{count:>9}  {median:>7.2}  {:>17.0}", median * 1e6 / count as f64);
    }
    Ok(())
}

fn copies(objects: &[Value], count: usize) -> Result<String> {
    let copy = |(number, object): (usize, &Value)| {
        let mut object = object.clone();
        object["metadata"]["name"] = format!("copy-{number}").into();
        Ok(format!("---\n{}", serde_saphyr::to_string(&object)?))
    };
    objects.iter().cycle().take(count).enumerate().map(copy).collect()
}

fn time(file: &Path, count: usize) -> Result<Duration> {
    let start = Instant::now();
    let output = Command::new(env!("CARGO_BIN_EXE_hawser")).args(["validate", "-o", "json"]).arg(file).output()?;
    let time = start.elapsed();
    let report: Value = serde_json::from_slice(&output.stdout)?;
    ensure!(
        report["valid"] == true && report["checked"] == count,
        "not all were checked and valid: {}",
        report["findings"][0]
    );
    Ok(time)
}
