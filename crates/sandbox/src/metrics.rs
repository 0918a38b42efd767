//! One scrape of hawser's `/metrics`.

use std::collections::BTreeMap;

use anyhow::Result;

use crate::wait::patience;

/// The text of a scrape, and the numbers in it.
pub struct Metrics(String);

impl Metrics {
    pub(crate) async fn scrape(address: &str) -> Result<Self> {
        let client = reqwest::Client::builder().no_proxy().tls_certs_only([]).timeout(patience()).build()?;
        let reply = client.get(format!("http://{address}/metrics")).send().await?.error_for_status()?;
        Ok(Self(reply.text().await?))
    }

    pub fn text(&self) -> &str {
        &self.0
    }

    /// For each controller, the sum of the metric's series that have `label`, like `state="ready"`; `""` for all.
    pub fn by_controller(&self, metric: &str, label: &str) -> BTreeMap<&str, f64> {
        let samples = self.0.lines().filter_map(|line| {
            let (labels, value) = line.strip_prefix(metric)?.strip_prefix('{')?.rsplit_once("} ")?;
            let (controller, _) = labels.split_once("controller=\"")?.1.split_once('"')?;
            labels.contains(label).then_some((controller, value.parse::<f64>().ok()?))
        });
        let mut sums = BTreeMap::new();
        for (controller, value) in samples {
            *sums.entry(controller).or_default() += value;
        }
        sums
    }
}
