//! A bare HTTP client for one project of a simulator whose slow states are held.

use std::path::PathBuf;

use reqwest::{Client, RequestBuilder, Response};
use serde_json::{Value, json};
use simulated_atlas::{Atlas, Options};

pub struct Session {
    pub atlas: Atlas,
    pub project: String,
    token: String,
}

#[derive(Debug)]
pub struct Answer {
    pub status: u16,
    pub body: Value,
}

pub fn http() -> Client {
    Client::builder().no_proxy().tls_certs_only([]).build().unwrap()
}

pub fn reference(file: &str) -> PathBuf {
    PathBuf::from(std::env::var_os("HAWSER_REFERENCE_DIR").expect("HAWSER_REFERENCE_DIR is not set"))
        .join("clouds/atlas")
        .join(file)
}

/// What real Atlas answered MongoDB's command line on a topic, in order.
pub fn recorded(topic: &str) -> Vec<Value> {
    let text = std::fs::read_to_string(reference(&format!("../atlas-cli/{topic}.json"))).unwrap();
    serde_json::from_str(&text).unwrap()
}

pub async fn ask_for_token(atlas: &Atlas, secret: &str) -> Answer {
    let request = http().post(format!("{}/api/oauth/token", atlas.url()));
    let request = request.basic_auth(atlas.service_account().client_id, Some(secret));
    Answer::read(request.form(&[("grant_type", "client_credentials")]).send().await.unwrap()).await
}

impl Session {
    pub async fn start() -> Self {
        Self::with(Options::default()).await
    }

    pub async fn with(options: Options) -> Self {
        let atlas = Atlas::start(options).await.unwrap();
        atlas.hold();
        let token = ask_for_token(&atlas, &atlas.service_account().client_secret).await.ok();
        let project = atlas.seed_project("shop").unwrap();
        Self { atlas, project, token: token["access_token"].as_str().unwrap().into() }
    }

    /// With the idle cluster `main`.
    pub async fn with_cluster(tier: &str) -> Self {
        let session = Self::start().await;
        session.atlas.seed_cluster(&session.project, "main", tier).unwrap();
        session
    }

    /// `path` is below the project, or below the API's root if it starts with a slash.
    pub fn request(&self, method: &str, path: &str, version: &str, body: &Value) -> RequestBuilder {
        let path = if path.starts_with('/') { path.into() } else { format!("/groups/{}/{path}", self.project) };
        let media_type = format!("application/vnd.atlas.{version}+json");
        let request = http().request(method.parse().unwrap(), format!("{}/api/atlas/v2{path}", self.atlas.url()));
        let request = request.bearer_auth(&self.token).header("accept", &media_type);
        if body.is_null() { request } else { request.header("content-type", media_type).body(body.to_string()) }
    }

    pub async fn send_as(&self, method: &str, path: &str, version: &str, body: &Value) -> Answer {
        Answer::read(self.request(method, path, version, body).send().await.unwrap()).await
    }

    /// As MongoDB's own operator sends it, in version 2023-01-01.
    pub async fn send_as_go_operator(&self, method: &str, path: &str, body: Value) -> Answer {
        let request = self.request(method, path, "2023-01-01", &body);
        Answer::read(request.header("user-agent", "MongoDBAtlasKubernetesOperator/2.15.0").send().await.unwrap()).await
    }

    pub async fn get(&self, path: &str) -> Answer {
        self.send("GET", path, Value::Null).await
    }

    pub async fn post(&self, path: &str, body: Value) -> Answer {
        self.send("POST", path, body).await
    }

    pub async fn patch(&self, path: &str, body: Value) -> Answer {
        self.send("PATCH", path, body).await
    }

    pub async fn put(&self, path: &str, body: Value) -> Answer {
        self.send("PUT", path, body).await
    }

    pub async fn delete(&self, path: &str) -> Answer {
        self.send("DELETE", path, Value::Null).await
    }

    pub async fn main(&self) -> Value {
        self.get("clusters/main").await.ok()
    }

    #[track_caller]
    pub fn assert_conforms(&self) {
        assert_eq!(self.atlas.violations(), Vec::<String>::new());
    }

    async fn send(&self, method: &str, path: &str, body: Value) -> Answer {
        let version = match (method, path.matches('/').count()) {
            _ if path.starts_with("backupCompliancePolicy") => "2023-10-01",
            _ if path.starts_with("flexClusters") => "2024-11-13",
            _ if !path.starts_with("clusters") || path.ends_with("/status") || path.ends_with("Upgrade") => {
                "2023-01-01"
            }
            ("POST" | "PATCH", 0 | 1) => "2024-10-23",
            ("DELETE", 1) => "2023-02-01",
            _ => "2024-08-05",
        };
        self.send_as(method, path, version, &body).await
    }
}

impl Answer {
    pub async fn read(response: Response) -> Self {
        let status = response.status().as_u16();
        Self { status, body: serde_json::from_slice(&response.bytes().await.unwrap()).unwrap_or_default() }
    }

    #[track_caller]
    pub fn ok(self) -> Value {
        assert!((200..300).contains(&self.status), "{self:?}");
        self.body
    }

    #[track_caller]
    pub fn refused(self, status: u16, code: &str) {
        assert_eq!((self.status, self.body["errorCode"].as_str()), (status, Some(code)), "{self:?}");
    }

    #[track_caller]
    pub fn invalid(self, attribute: &str) {
        assert!(self.body["detail"].as_str().is_some_and(|detail| detail.contains(attribute)), "{attribute}: {self:?}");
        self.refused(400, "INVALID_ATTRIBUTE");
    }
}

pub fn with(mut base: Value, more: Value) -> Value {
    json_patch::merge(&mut base, &more);
    base
}

/// Three M10 nodes in AWS `US_EAST_1`, but for these changes.
pub fn region(changes: Value) -> Value {
    let hardware = json!({"instanceSize": "M10", "nodeCount": 3});
    with(json!({"providerName": "AWS", "regionName": "US_EAST_1", "priority": 7, "electableSpecs": hardware}), changes)
}

pub fn topology(regions: &[Value]) -> Value {
    json!({"replicationSpecs": [{"regionConfigs": regions}]})
}

pub fn replica_set(regions: &[Value]) -> Value {
    with(topology(regions), json!({"name": "main", "clusterType": "REPLICASET"}))
}

/// One shard for each zone name.
pub fn sharded(cluster_type: &str, zones: &[&str]) -> Value {
    let shards: Vec<_> =
        zones.iter().map(|zone| json!({"zoneName": zone, "regionConfigs": [region(json!({}))]})).collect();
    json!({"name": "main", "clusterType": cluster_type, "replicationSpecs": shards})
}

pub fn first_region(cluster: &Value) -> &Value {
    &cluster["replicationSpecs"][0]["regionConfigs"][0]
}
