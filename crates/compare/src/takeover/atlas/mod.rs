//! Two projects' worth of clusters, users and private endpoints, and a third project with all else.

pub mod production;

use anyhow::Result;
use hawser_sandbox::{Cluster, condition, eventually};
use production::{ACCESS_LIST, COMPLIANCE, CONTAINER, INDEX_CONFIG, INTEGRATION, PEERING, ROLE, TEAM};
use serde_json::{Value, json};

use super::set::path;
use super::witness::{BY_THE_SERVER, Disturbance};
use super::{Mode, Trial};
use crate::peers::AtlasOperator;
use crate::stage::Stage;

const PROJECT: &str = "atlas.mongodb.com/v1/AtlasProject";
const DEPLOYMENT: &str = "atlas.mongodb.com/v1/AtlasDeployment";
const USER: &str = "atlas.mongodb.com/v1/AtlasDatabaseUser";
const ENDPOINT: &str = "atlas.mongodb.com/v1/AtlasPrivateEndpoint";
const SCHEDULE: &str = "atlas.mongodb.com/v1/AtlasBackupSchedule";
const POLICY: &str = "atlas.mongodb.com/v1/AtlasBackupPolicy";

const SHOP: &str = "My Shop";
const PARTNER_KEY: &str = "partner-key";
const PARTNER_KEY_SECRET: &str = "v1/Secret trial/partner-key";
/// The peer keeps a service account's token here. The key's Secret owns it, and hawser leaves it alone.
const PARTNER_TOKEN_SECRET: &str = "v1/Secret trial/atlas-access-token-partner-key-569578d7cd5f5776668";
const WITH_SERVICE_ACCOUNT: [&str; 2] = ["AtlasDeployment trial/shared", "AtlasDatabaseUser trial/guest"];
const CONNECTION_SECRETS: &str = "v1/Secret trial/my-shop-";
/// How the names of the connection Secrets end whose user has a `+` in its password, or no password.
const HAS_ODD_LOGIN: [&str; 4] = ["-app-rw", "-cn-batch-o-shop", "-role-app", "-engineers"];
const IN_USE_FINALIZER: &str = "hawser.dev/atlas-credentials-in-use";
const NEW_PASSWORD: &str = "second password";

impl Trial for AtlasOperator {
    const KINDS: &[&str] = &[
        USER,
        DEPLOYMENT,
        ENDPOINT,
        SCHEDULE,
        POLICY,
        INDEX_CONFIG,
        ACCESS_LIST,
        ROLE,
        INTEGRATION,
        PEERING,
        CONTAINER,
        PROJECT,
        TEAM,
        COMPLIANCE,
    ];
    const KEPT: &[&str] = &[
        PARTNER_KEY_SECRET,
        PARTNER_TOKEN_SECRET,
        "v1/Secret trial/app-password",
        "v1/Secret trial/other-password",
        production::SECRET,
    ];

    /// In stages, since the peer waits up to a minute before it tries again.
    async fn create(stage: &Stage<Self>, set: &Cluster) -> Result<()> {
        let (atlas, partner) = (stage.atlas()?, stage.project_id(Self::GIVEN_PROJECT)?);
        let account = atlas.service_account();
        let key = json!({
            "apiVersion": "v1",
            "kind": "Secret",
            "metadata": { "name": PARTNER_KEY, "labels": { "atlas.mongodb.com/type": "credentials" } },
            "stringData": { "orgId": account.org_id, "clientId": account.client_id, "clientSecret": account.client_secret },
        });
        set.apply_object(key).await?;
        set.apply(include_str!("project.yaml")).await?;
        set.wait_ready(PROJECT, "shop").await?;
        // Under the peer's CRDs, hawser would hold the first writes of an object that came before its start.
        production::create_project(stage, set).await?;

        set.apply(&include_str!("clusters.yaml").replace("$PARTNER", &partner)).await?;
        set.wait_ready(DEPLOYMENT, "archive").await?;
        set.patch(DEPLOYMENT, "archive", json!({ "spec": { "deploymentSpec": { "paused": true } } })).await?;
        // The peer can lose a new cluster's shards from its status, and then refuses snapshot copies for ever.
        set.wait_ready(DEPLOYMENT, "orders").await?;
        set.patch(DEPLOYMENT, "orders", json!({ "spec": { "backupRef": { "name": "nightly" } } })).await?;
        for kind in [DEPLOYMENT, ENDPOINT] {
            for object in set.list(kind).await? {
                set.wait_ready(kind, &path(&object)).await?;
            }
        }
        production::create_members(set).await?;
        let shop = stage.project_id(SHOP)?;
        atlas.autoscale_tier(&shop, "elastic", "M30")?;
        atlas.autoscale_disk(&shop, "elastic", 64.0)?;
        set.apply(&include_str!("users.yaml").replace("$PARTNER", &partner)).await
    }

    async fn edit(stage: &Stage<Self>, set: &Cluster) -> Result<()> {
        let (atlas, shop) = (stage.atlas()?, stage.project_id(SHOP)?);
        let edits = edits();
        for Edit { kind, name, spec, .. } in &edits {
            set.patch(kind, name, json!({ "spec": spec })).await?;
        }
        set.patch("v1/Secret", "app-password", json!({ "stringData": { "password": NEW_PASSWORD } })).await?;

        for Edit { name, shows: (path, pointer, value), .. } in &edits {
            let is_shown = async || Ok(atlas.get(&format!("groups/{shop}/{path}"))?.pointer(pointer) == Some(value));
            eventually(&format!("Atlas shows the edit of {name}"), is_shown).await?;
        }
        eventually("Atlas has the password", async || {
            Ok(atlas.password(&shop, "app_rw").as_deref() == Some(NEW_PASSWORD))
        })
        .await?;
        set.wait_value("v1/Secret", "my-shop-events-app-rw", "password", NEW_PASSWORD).await?;
        set.wait_gone("v1/Secret", "my-shop-preview-reports").await?;

        production::edit(stage, set).await?;

        for kind in [USER, DEPLOYMENT, ENDPOINT, ACCESS_LIST, ROLE, INTEGRATION, PEERING, CONTAINER, PROJECT] {
            for object in set.list(kind).await? {
                let annotations = json!({ "mongodb.com/atlas-resource-policy": "delete" });
                set.patch(kind, &path(&object), json!({ "metadata": { "annotations": annotations } })).await?;
            }
        }
        Ok(())
    }

    async fn prepare_deletion(stage: &Stage<Self>, set: &Cluster) -> Result<()> {
        production::delete_cluster(stage, set).await
    }

    /// The peer gives backup schedules and policies, and the other kinds that are only referred to, no condition. It marks them as in use.
    fn is_ready(object: &Value) -> bool {
        match object["kind"].as_str() {
            Some(
                "AtlasBackupSchedule" | "AtlasBackupPolicy" | "AtlasBackupCompliancePolicy" | "AtlasSearchIndexConfig",
            ) => object["metadata"]["finalizers"].is_array() && condition(object, "Ready").status != "False",
            _ => hawser_sandbox::is_ready(object),
        }
    }

    fn excuse(disturbance: &Disturbance, _mode: &Mode) -> Option<&'static str> {
        match disturbance {
            Disturbance::Target { name, fields } if name == PARTNER_TOKEN_SECRET && fields == &["its existence"] => {
                Some("it keeps a service account's token in a Secret")
            }
            Disturbance::NotReady { name } if name.starts_with(PROJECT) => {
                Some("it stores a project's status halfway through every pass")
            }
            Disturbance::NotReady { name } if WITH_SERVICE_ACCOUNT.iter().any(|object| name.ends_with(object)) => {
                Some("it fails a pass while it has no token for the service account yet")
            }
            Disturbance::CloudWrite(write) if write.contains("/clusters/world/globalWrites/customZoneMapping ") => {
                Some("it clears and sets the zone mappings in every pass")
            }
            Disturbance::Target { name, fields } if name.starts_with(CONNECTION_SECRETS) => {
                let mut own_fields = fields.iter().filter(|field| !BY_THE_SERVER.contains(&field.as_str()));
                let is_only_strings = own_fields.all(|field| field.starts_with("data.connectionString"));
                (is_only_strings && HAS_ODD_LOGIN.iter().any(|user| name.ends_with(user)))
                    .then_some("it writes a `+` in a password, and a login without a password, in its own way")
            }
            other => production::excuse(other),
        }
    }

    fn announced(disturbance: &Disturbance) -> Option<&'static str> {
        let Disturbance::Target { name, fields } = disturbance else { return None };
        let own_fields = fields.iter().filter(|field| !BY_THE_SERVER.contains(&field.as_str()));
        (name == PARTNER_KEY_SECRET && own_fields.eq(["metadata.finalizers"]))
            .then_some("an object with the policy `delete` holds on to its credentials")
    }

    /// The peer would never take hawser's finalizer off.
    async fn prepare_hand_back(stage: &Stage<Self>) -> Result<()> {
        for secret in stage.cluster.list_everywhere("v1/Secret").await? {
            if secret["metadata"]["finalizers"] == json!([IN_USE_FINALIZER]) {
                stage.cluster.patch("v1/Secret", &path(&secret), json!({ "metadata": { "finalizers": null } })).await?;
            }
        }
        Ok(())
    }
}

struct Edit {
    kind: &'static str,
    name: &'static str,
    spec: Value,
    /// A path in the project's API, a pointer into its answer, and what will be there.
    shows: (&'static str, &'static str, Value),
}

fn edits() -> Vec<Edit> {
    let edit = |kind, name, spec, shows| Edit { kind, name, spec, shows };
    let nodes = json!({ "instanceSize": "M20", "nodeCount": 3 });
    let region = json!({ "providerName": "AWS", "regionName": "US_EAST_1", "priority": 7, "electableSpecs": nodes });
    let daily =
        json!({ "frequencyType": "daily", "frequencyInterval": 1, "retentionUnit": "days", "retentionValue": 9 });
    let (scopes, tags) = (json!([{ "name": "Orders", "type": "CLUSTER" }]), json!([{ "key": "team", "value": "web" }]));
    vec![
        edit(
            PROJECT,
            "shop",
            json!({ "projectIpAccessList": [{ "cidrBlock": "203.0.113.0/25" }] }),
            ("accessList", "/totalCount", json!(1)),
        ),
        edit(
            DEPLOYMENT,
            "orders",
            json!({ "deploymentSpec": { "replicationSpecs": [{ "regionConfigs": [region] }] } }),
            ("clusters/Orders", "/replicationSpecs/0/regionConfigs/0/electableSpecs/instanceSize", json!("M20")),
        ),
        edit(
            DEPLOYMENT,
            "archive",
            json!({ "deploymentSpec": { "paused": null } }),
            ("clusters/archive", "/paused", json!(false)),
        ),
        edit(
            DEPLOYMENT,
            "world",
            json!({ "deploymentSpec": { "managedNamespaces": null } }),
            ("clusters/world/globalWrites", "/managedNamespaces", json!([])),
        ),
        edit(DEPLOYMENT, "preview", json!({ "flexSpec": { "tags": tags } }), ("flexClusters/preview", "/tags", tags)),
        edit(
            POLICY,
            "tiered",
            json!({ "items": [daily] }),
            ("clusters/Orders/backup/schedule", "/policies/0/policyItems/0/retentionValue", json!(9)),
        ),
        edit(USER, "reports", json!({ "scopes": scopes }), ("databaseUsers/admin/reports", "/scopes", scopes)),
        edit(
            ENDPOINT,
            "aws",
            json!({ "awsConfiguration": [{ "id": "vpce-0000000000000000b" }] }),
            ("privateEndpoint/AWS/endpointService", "/0/interfaceEndpoints", json!(["vpce-0000000000000000b"])),
        ),
    ]
}
