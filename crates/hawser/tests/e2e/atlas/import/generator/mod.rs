//! Makes a random project through the simulator's API, as a person or Terraform would. hawser has no hand in it.

mod access;
mod clusters;
mod monitoring;
mod network;
mod protection;

use anyhow::{Context, Result};
use fastrand::Rng;
use serde_json::{Value, json};
use simulated_atlas::Atlas;

/// Every secret that Atlas is given has this in it.
pub const HIDDEN: &str = "hush";

const UUID: &str = "01234567-89ab-cdef-0123-456789abcdef";
/// Each means something else to a YAML reader unless it is quoted.
const TRICKY_TEXTS: [&str; 9] = ["no", "0755", "1e3", "8.0", "null", "2030-01-31", "a: b #c", "it's \"é\"", "- [x]"];

/// A project that has been made. It always has a cluster, and a user `app` who has a password and may use any cluster.
pub struct Project {
    pub name: String,
    pub id: String,
    /// A text for each thing in it that the manifests must have.
    pub expressed: Vec<String>,
    /// A text for each thing that no manifest can have, and that the import must name.
    pub unexpressed: Vec<String>,
}

impl Project {
    /// The project of seed 0 has every optional part. That of every fourth seed from 3 has regional endpoints.
    pub fn generate(atlas: &Atlas, seed: u64) -> Result<Self> {
        let mut rng = Rng::with_seed(seed);
        let name = format!("{} {seed}", rng.choice(["Shop", "R&D (eu):", "no", "商店"]).unwrap());
        let has_alerts = rng.bool();
        let request = json!({"name": name, "orgId": atlas.api_key().org_id, "withDefaultAlertsSettings": has_alerts});
        let id = id_of(&atlas.post("groups", request)?, "id")?;
        let project = Self { name, id, expressed: Vec::new(), unexpressed: Vec::new() };
        let mut maker = Maker { atlas, rng, seed, project };
        maker.fill().with_context(|| format!("cannot make the project of seed {seed}"))?;
        Ok(maker.project)
    }
}

struct Maker<'a> {
    atlas: &'a Atlas,
    rng: Rng,
    seed: u64,
    project: Project,
}

impl Maker<'_> {
    /// In an order that Atlas takes: networks and keys before the clusters in them, and the compliance policy last.
    fn fill(&mut self) -> Result<()> {
        let tags = self.tags();
        self.atlas.patch(&format!("groups/{}", self.project.id), json!({"tags": tags}))?;
        self.switches()?;
        self.peers()?;
        let key_clouds = self.keys()?;
        let is_regional = self.seed % 4 == 3;
        let clusters = self.clusters(&key_clouds, is_regional)?;
        self.private_endpoints(is_regional)?;
        self.access_list()?;
        let roles = self.custom_roles()?;
        self.users(&clusters, &roles)?;
        self.teams()?;
        self.certificate_authority()?;
        self.audit_log()?;
        self.maintenance_window()?;
        self.integrations()?;
        self.alerts()?;
        self.compliance_policy()
    }

    fn post(&self, below: &str, body: Value) -> Result<Value> {
        self.atlas.post(&self.path(below), body)
    }

    fn patch(&self, below: &str, body: Value) -> Result<()> {
        self.atlas.patch(&self.path(below), body).map(drop)
    }

    fn path(&self, below: &str) -> String {
        format!("groups/{}/{below}", self.project.id)
    }

    fn expect(&mut self, text: impl Into<String>) {
        self.project.expressed.push(text.into());
    }

    fn expect_named(&mut self, text: impl Into<String>) {
        self.project.unexpressed.push(text.into());
    }

    /// Whether the project gets an optional part.
    fn has_part(&mut self) -> bool {
        self.rng.bool() || self.seed == 0
    }

    fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.rng.usize(..choices.len())].clone()
    }

    /// `base`, with each of the fields of `optional` or without it.
    fn with_some(&mut self, mut base: Value, optional: Value) -> Value {
        for (name, value) in optional.as_object().into_iter().flatten() {
            if self.rng.bool() {
                base[name] = value.clone();
            }
        }
        base
    }

    fn text(&mut self) -> &'static str {
        self.pick(&TRICKY_TEXTS)
    }

    fn tags(&mut self) -> Value {
        let keys = ["on", "cost centre"].into_iter().take(self.rng.usize(..3));
        keys.map(|key| json!({"key": key, "value": self.pick(&TRICKY_TEXTS[..6])})).collect()
    }

    fn hex(&mut self, digits: usize) -> String {
        (0..digits).map(|_| self.rng.digit(16)).collect()
    }

    fn secret(&mut self) -> String {
        format!("{HIDDEN}{}", self.hex(28))
    }
}

fn id_of(made: &Value, field: &str) -> Result<String> {
    Ok(made[field].as_str().with_context(|| format!("Atlas's answer has no {field}: {made}"))?.to_owned())
}

fn in_two_days() -> Result<String> {
    Ok(jiff::Timestamp::from_second(jiff::Timestamp::now().as_second() + 2 * 24 * 3600)?.to_string())
}

/// An item of a backup policy.
fn snapshots(frequency: &str, interval: u8, days: u8) -> Value {
    json!({"frequencyType": frequency, "frequencyInterval": interval, "retentionUnit": "days", "retentionValue": days})
}
