//! Tenants whose namespaced Objects and provider configs are a burden.

use anyhow::Context;
use base64::prelude::{BASE64_STANDARD, Engine};
use hawser_sandbox::faults::{HostileServer, Hostility};
use serde_json::Map;

use super::Spell;
use super::dice::{Deck, Dice};
use super::secrecy::SECRET;
use super::stage::Stage;
use crate::support::*;

const API_VERSION: &str = "kubernetes.m.crossplane.io/v1alpha1";
const OBJECTS_PER_SERVER: usize = 3;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Burden {
    /// A provider config whose server answers badly.
    Server(Hostility),
    /// A manifest that leaves no room for a copy of its target in the status.
    Oversized,
    Deep,
    /// References that write far beyond the ends of lists.
    Padding,
    /// A Secret with a thousand invalid keys, each of which the API server names.
    LongRefusal,
}

const BURDENS: [Burden; 7] = [
    Burden::Server(Hostility::Endless),
    Burden::Server(Hostility::Dripping),
    Burden::Server(Hostility::Hanging),
    Burden::Oversized,
    Burden::Deep,
    Burden::Padding,
    Burden::LongRefusal,
];

/// Makes one burden after another. Each must get a condition, and must go when it is deleted.
pub struct Hostile<'a> {
    stage: &'a Stage,
    namespace: String,
    burdens_made: usize,
    dice: Dice,
    deck: Deck<Burden>,
}

impl<'a> Hostile<'a> {
    pub async fn new(stage: &'a Stage, number: usize, dice: Dice) -> Result<Self> {
        let namespace = format!("hostile{number}");
        let source =
            "{apiVersion: v1, kind: ConfigMap, metadata: {name: source, labels: {given: 'true'}}, data: {a: b}}";
        stage.cluster().in_namespace(&namespace).await?.apply(source).await?;
        Ok(Self { stage, namespace, burdens_made: 0, dice, deck: Deck::of(&BURDENS) })
    }

    pub async fn act(&mut self, spell: &Spell) -> Result<()> {
        loop {
            let burden = self.deck.deal(&mut self.dice);
            self.impose(burden, spell).await.with_context(|| format!("{burden:?} in {}", self.namespace))?;
            if !spell.pause(self.dice.millis(0..8_000)).await {
                return Ok(());
            }
        }
    }

    async fn impose(&mut self, burden: Burden, spell: &Spell) -> Result<()> {
        self.burdens_made += 1;
        let (stage, name) = (self.stage, format!("burden-{}", self.burdens_made));
        let (mut config, mut objects, mut _server) = (Vec::new(), Vec::new(), None);
        if let Burden::Server(hostility) = burden {
            let server = _server.insert(HostileServer::start(hostility).await?);
            config = provider_config(&self.namespace, &name, &server.kubeconfig(&format!("{SECRET}-{name}")));
            let through_it = |number| object(&self.namespace, &format!("{name}-{number}"), through(&name, "a", "b"));
            objects.extend((0..OBJECTS_PER_SERVER).map(through_it));
        } else {
            objects.push(object(&self.namespace, &name, spec_of(burden)));
        }
        stage.journal.action(format!("Hostile: {burden:?}"), format!("{}/{name}", self.namespace));
        stage.apply(&config).await?;
        stage.apply(&objects).await?;
        // Only a timeout gives these two a condition. A kill starts it again, and the end of a spell need not wait for it.
        let is_slow = matches!(burden, Burden::Server(Hostility::Dripping | Hostility::Hanging));
        let process = stage.hawser().process_id()?;
        let is_cut_short = || spell.is_over() || stage.hawser().process_id().ok() != Some(process);
        let has_condition = |it: Option<&Value>| it.is_some_and(|it| !condition(it, "Synced").status.is_empty());
        stage.wait_for_each(&objects, "reported on", |it| has_condition(it) || is_slow && is_cut_short()).await?;
        spell.pause(self.dice.millis(0..6_000)).await;
        for manifests in [objects, config] {
            stage.delete(&manifests).await?;
            stage.wait_gone(&manifests).await?;
        }
        Ok(())
    }
}

/// Of an Object that uses hawser's own connection.
fn spec_of(burden: Burden) -> Value {
    let mut spec = json!({"providerConfigRef": {"kind": "ClusterProviderConfig", "name": "default"}});
    let (mut kind, mut data) = ("ConfigMap", json!({}));
    match burden {
        Burden::Server(_) => {}
        Burden::Oversized => data = json!({"bulk": "x".repeat(900_000)}),
        Burden::Deep => data = (0..110).fold(json!("bottom"), |inner, _| json!({"a": inner})),
        Burden::Padding => {
            let from = json!({"apiVersion": "v1", "kind": "ConfigMap", "name": "source", "fieldPath": "data.a"});
            let far =
                |number| json!({"patchesFrom": from, "toFieldPath": format!("data.k{number}{}", "[1024]".repeat(60))});
            spec["references"] = (0..250).map(far).collect();
        }
        Burden::LongRefusal => {
            let entry =
                |number| (format!("user@{number}"), json!(BASE64_STANDARD.encode(format!("{SECRET}-{number}"))));
            (kind, data) = ("Secret", Map::from_iter((0..1_000).map(entry)).into());
        }
    }
    spec["forProvider"] = json!({"manifest": {"apiVersion": "v1", "kind": kind, "data": data}});
    spec
}

/// A tenant who keeps replacing a kubeconfig, through which one Object works and another is always refused.
pub struct Remote<'a> {
    stage: &'a Stage,
    rotations: usize,
    dice: Dice,
}

impl<'a> Remote<'a> {
    const NAME: &'static str = "remote";

    pub async fn new(stage: &'a Stage, dice: Dice) -> Result<Self> {
        stage.cluster().in_namespace(Self::NAME).await?;
        let mut remote = Self { stage, rotations: 0, dice };
        remote.rotate().await?;
        Ok(remote)
    }

    pub async fn act(&mut self, spell: &Spell) -> Result<()> {
        while spell.pause(self.dice.millis(1_000..8_000)).await {
            self.rotate().await?;
        }
        Ok(())
    }

    pub fn expected(&self) -> Vec<String> {
        vec![format!("ConfigMap {}/working holds {}", Self::NAME, self.rotations)]
    }

    pub async fn leave(&self) -> Result<()> {
        self.stage.delete(&self.objects()).await?;
        self.stage.wait_gone(&self.objects()).await
    }

    async fn rotate(&mut self) -> Result<()> {
        self.rotations += 1;
        self.stage.journal.action("Replace a kubeconfig", self.rotations);
        let identity = self.stage.demo.plane.superuser(Self::NAME)?;
        self.stage.apply(&provider_config(Self::NAME, Self::NAME, identity.kubeconfig())).await?;
        self.stage.apply(&self.objects()).await
    }

    fn objects(&self) -> [Value; 2] {
        [("working", "colour"), ("refused", "not a key")]
            .map(|(name, key)| object(Self::NAME, name, through(Self::NAME, key, &self.rotations.to_string())))
    }
}

fn object(namespace: &str, name: &str, spec: Value) -> Value {
    json!({"apiVersion": API_VERSION, "kind": "Object", "metadata": {"namespace": namespace, "name": name}, "spec": spec})
}

/// The spec of an Object that keeps one key of a ConfigMap, through a config of its own namespace.
fn through(config: &str, key: &str, value: &str) -> Value {
    json!({
        "providerConfigRef": {"kind": "ProviderConfig", "name": config},
        "forProvider": {"manifest": {"apiVersion": "v1", "kind": "ConfigMap", "data": {key: value}}},
    })
}

/// The config and its Secret.
fn provider_config(namespace: &str, name: &str, kubeconfig: &str) -> Vec<Value> {
    let metadata = json!({"namespace": namespace, "name": name, "labels": {"given": "true"}});
    let credentials = json!({"source": "Secret", "secretRef": {"namespace": namespace, "name": name, "key": "config"}});
    vec![
        json!({"apiVersion": "v1", "kind": "Secret", "metadata": metadata, "stringData": {"config": kubeconfig}}),
        json!({"apiVersion": API_VERSION, "kind": "ProviderConfig", "metadata": metadata, "spec": {"credentials": credentials}}),
    ]
}
