//! Containers and peers against the simulator.

mod container;
mod inline;
mod peering;

use hawser_engine::{Address, Intent};
use hawser_test_kit::{Played, Rig, pass};
use kube::Resource;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::lifecycle::{Decoded, Managed, Outcome, Reason};
use crate::passes::Simulated;
use crate::project::Project;
use crate::sharing::Sharer;
use crate::testing::from;

const UUID: &str = "01234567-89ab-cdef-0123-456789abcdef";

/// The user's side of a peer, as both Atlas and a project's list spell it. Each number is another VPC.
pub fn aws_peer(number: u8) -> Value {
    json!({
        "accepterRegionName": "us-east-1", "awsAccountId": "123456789012", "vpcId": format!("vpc-{number:017}"),
        "routeTableCidrBlock": format!("10.{number}.0.0/16"),
    })
}

pub fn azure_peer() -> Value {
    json!({"azureDirectoryId": UUID, "azureSubscriptionId": UUID, "resourceGroupName": "shop", "vnetName": "apps"})
}

pub fn gcp_peer() -> Value {
    json!({"gcpProjectId": "my-shop", "networkName": "default"})
}

pub fn aws_container(region: &str, block: &str) -> Value {
    json!({"providerName": "AWS", "regionName": region, "atlasCidrBlock": block})
}

pub fn with(mut base: Value, edits: Value) -> Value {
    json_patch::merge(&mut base, &edits);
    base
}

pub fn path<M: Managed>(scene: &Simulated<M>, below: &str) -> String {
    format!("groups/{}/{below}", scene.api.project_id())
}

/// Makes a container with available peers in Atlas. Returns its id, and then theirs.
pub fn by_hand<M: Managed>(scene: &Simulated<M>, container: Value, peers: &[Value]) -> Vec<String> {
    let container = scene.atlas.post(&path(scene, "containers"), container).unwrap();
    let link = json!({"providerName": container["providerName"], "containerId": container["id"]});
    let add = |peer: &Value| scene.atlas.post(&path(scene, "peers"), with(peer.clone(), link.clone())).unwrap();
    let made = [container].into_iter().chain(peers.iter().map(add));
    made.map(|it| it["id"].as_str().unwrap().to_owned()).collect()
}

/// Adds the object `shop/other`, which has precedence.
pub fn add_rival<K: Resource<DynamicType = ()> + Serialize + DeserializeOwned>(
    scene: &mut Simulated<Project>,
    spec: Value,
) {
    let object: K = from(json!({"metadata": {"namespace": "shop", "name": "other"}, "spec": spec}));
    scene.around.add_rival(&Sharer { address: Address::of(&object), object, has_precedence: true });
}

pub fn status<M: Managed>(scene: &Simulated<M>) -> Value {
    scene.test_object.viewed(|view: &Decoded<M>| json!(view.status()))
}

/// What Atlas has besides the project.
pub async fn holdings<M: Managed>(scene: &Simulated<M>) -> Vec<String> {
    let all = scene.atlas.leftovers().await.into_iter().filter(|line| line != "project shop");
    all.map(|line| line.replacen("shop/", "", 1)).collect()
}

/// Plays passes, and does the user's part, until the object no longer waits. Returns the writes.
pub async fn complete<M: Managed>(scene: &mut Simulated<M>) -> Vec<Intent> {
    let mut writes = Vec::new();
    for _ in 0..10 {
        let played = pass(scene).await;
        writes.extend(played.writes().cloned());
        if !matches!(played.outcome, Outcome::Waiting(_)) {
            assert_eq!(played.outcome, Outcome::Ready, "after {writes:#?}");
            return writes;
        }
        scene.atlas.accept_peers();
        scene.wait().await;
    }
    panic!("still waiting after {writes:#?}");
}

/// Each write up to the first of the words that name its network's owner.
pub fn briefly(writes: &[Intent]) -> Vec<String> {
    writes.iter().map(|write| write.to_string().split(" of the ").next().unwrap().to_owned()).collect()
}

/// Checks that a pass writes nothing, and that it ends for this reason with `text` in the message.
#[track_caller]
pub fn assert_only_tells(played: &Played<Reason>, reason: &str, text: &str) {
    let cause = played.outcome.cause().unwrap_or_else(|| panic!("{played:#?}"));
    assert!(
        played.writes().count() == 0 && cause.reason.name() == reason && cause.message.contains(text),
        "{played:#?}"
    );
}
