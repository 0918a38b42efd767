//! A project's network containers and peers.

use std::collections::BTreeMap;

use ipnet::Ipv4Net;

use super::Import;
use crate::api::{
    AtlasNetworkContainer, AtlasNetworkPeering, AwsNetwork, AzureNetwork, Cloud, ContainerReference, ContainerSpec,
    GcpNetwork, PeeringSpec,
};
use crate::client::network::{Container, Peer, Remote};
use crate::client::{self, Api};
use crate::network::peer::Stage;
use crate::network::place::Place;

/// Where Atlas puts a container that it makes for a cluster. On GCP it takes all of this, and elsewhere a /21.
const DEFAULT_RANGE: Ipv4Net = Ipv4Net::new_assert(std::net::Ipv4Addr::new(192, 168, 0, 0), 16);

pub async fn add(import: &mut Import, api: &Api) -> client::Result<()> {
    for cloud in Cloud::ALL {
        let mut containers = api.containers(cloud).await?;
        if containers.is_empty() {
            continue;
        }
        containers.sort_by_key(Place::of);
        let mut peers = BTreeMap::<_, Vec<_>>::new();
        for peer in api.peers(cloud).await? {
            peers.entry(peer.container_id.clone()).or_default().push(peer);
        }
        for container in containers {
            let peers = peers.remove(&container.id).unwrap_or_default();
            if !peers.is_empty() || !looks_made_for_a_cluster(&container) {
                add_container(import, &container, peers);
            }
        }
    }
    Ok(())
}

/// Atlas does not say who made a container.
fn looks_made_for_a_cluster(container: &Container) -> bool {
    let size = if container.settings.provider_name == Cloud::Gcp { 16 } else { 21 };
    let block = container.settings.atlas_cidr_block.as_deref().and_then(|block| block.parse::<Ipv4Net>().ok());
    container.is_provisioned()
        && block.is_some_and(|block| DEFAULT_RANGE.contains(&block) && block.prefix_len() == size)
}

fn add_container(import: &mut Import, container: &Container, mut peers: Vec<Peer>) {
    let (place, settings) = (Place::of(container), &container.settings);
    let spec = ContainerSpec {
        project_ref: import.project_ref(),
        provider: place.cloud,
        region: settings.any_region().map(str::to_owned),
        cidr_block: settings.atlas_cidr_block.clone(),
        ..ContainerSpec::default()
    };
    let name = import.add::<AtlasNetworkContainer>(&place.to_string(), &spec);
    if !settings.regions.is_empty() {
        let (container, regions) = (place.container_name(), settings.regions.join(", "));
        import.cannot_express(format!(
            "that the {container} is limited to {regions}, since no manifest has such a field"
        ));
    }
    peers.sort_by_key(|peer| peer.remote.network());
    for peer in peers {
        if matches!(Stage::of(&peer), Stage::Failed | Stage::Leaving) {
            let (network, state) = (peer.remote.network(), peer.state().unwrap_or("FAILED"));
            import.cannot_express(format!("the peer from {place} to {network}, since it is {state}"));
            continue;
        }
        let mut spec = PeeringSpec {
            project_ref: import.project_ref(),
            container_ref: ContainerReference { name: Some(name.clone()), id: None },
            provider: place.cloud,
            ..PeeringSpec::default()
        };
        describe_network(&mut spec, peer.remote.clone(), container);
        import.add::<AtlasNetworkPeering>(peer.remote.short_name(), &spec);
    }
}

fn describe_network(spec: &mut PeeringSpec, remote: Remote, container: &Container) {
    match remote {
        Remote::Aws { accepter_region_name, aws_account_id, route_table_cidr_block, vpc_id } => {
            let of_container = || container.settings.any_region().unwrap_or_default().to_lowercase().replace('_', "-");
            let accepter_region_name = accepter_region_name.unwrap_or_else(of_container);
            spec.aws_configuration =
                Some(AwsNetwork { accepter_region_name, aws_account_id, route_table_cidr_block, vpc_id });
        }
        Remote::Azure { azure_directory_id, azure_subscription_id, resource_group_name, vnet_name } => {
            spec.azure_configuration =
                Some(AzureNetwork { azure_directory_id, azure_subscription_id, resource_group_name, vnet_name });
        }
        Remote::Gcp { gcp_project_id, network_name } => {
            spec.gcp_configuration = Some(GcpNetwork { gcp_project_id, network_name });
        }
    }
}

#[cfg(test)]
mod tests {
    use hawser_engine::Address;
    use hawser_test_kit::pass;
    use serde_json::{Value, json};

    use super::*;
    use crate::lifecycle::fixture::TestObject;
    use crate::lifecycle::{Managed, Outcome};
    use crate::network::container::NetworkContainer;
    use crate::network::peering::Peering;
    use crate::network::tests::{aws_peer, azure_peer, by_hand, gcp_peer};
    use crate::passes::Simulated;

    async fn assert_ready_as_it_is<M: Managed>(scene: &mut Simulated<M>, object: &Value) {
        scene.test_object = TestObject::of(object["spec"].clone());
        assert_eq!(scene.test_object.faults::<M>(), [""; 0]);
        let played = pass(scene).await;
        assert_eq!((played.writes().count(), &played.outcome), (0, &Outcome::Ready), "{object}");
    }

    #[tokio::test]
    async fn what_people_made_is_imported_without_ids_and_needs_no_write() {
        let mut peering = Simulated::<Peering>::start(Value::Null).await;
        let project = peering.api.project_id().to_owned();
        peering.atlas.seed_cluster(&project, "main", "M10").unwrap();
        let aws = json!({"providerName": "AWS", "regionName": "EU_WEST_1", "atlasCidrBlock": "10.8.0.0/21"});
        let mut near = aws_peer(1);
        near["accepterRegionName"] = json!("eu-west-1");
        let failed = by_hand(&peering, aws, &[near, aws_peer(2), aws_peer(3)]).pop().unwrap();
        peering.atlas.fail_peer(&project, &failed, "no").unwrap();
        let azure = json!({"providerName": "AZURE", "region": "US_EAST_2", "atlasCidrBlock": "192.168.248.0/21"});
        by_hand(&peering, azure, &[azure_peer()]);
        let gcp = json!({"providerName": "GCP", "atlasCidrBlock": "10.9.0.0/21", "regions": ["CENTRAL_US"]});
        by_hand(&peering, gcp, &[gcp_peer()]);

        let mut import = Import::default();
        import.project_name = "shop".to_owned();
        add(&mut import, &peering.api).await.unwrap();
        let name = |object: &Value| object["metadata"]["name"].as_str().unwrap().to_owned();
        assert_eq!(
            Vec::from_iter(import.objects.iter().map(name)),
            [
                "shop-aws-eu-west-1",
                "shop-vpc-00000000000000001",
                "shop-vpc-00000000000000002",
                "shop-gcp",
                "shop-default",
                "shop-azure-us-east-2",
                "shop-apps"
            ]
        );
        assert_eq!(import.objects[1]["spec"]["awsConfiguration"]["accepterRegionName"], "eu-west-1");
        assert!(!json!(import.objects).to_string().contains("\"id\""));
        assert!(import.unexpressed[0].contains("is FAILED") && import.unexpressed[1].contains("CENTRAL_US"));

        let mut container = Simulated::<NetworkContainer>::start(Value::Null).await;
        container.api = peering.api.clone();
        for object in &import.objects {
            if object["kind"] == "AtlasNetworkContainer" {
                assert_ready_as_it_is(&mut container, object).await;
                peering
                    .around
                    .insert(Address::namespaced::<AtlasNetworkContainer>("shop", &name(object)), object.clone());
            } else {
                assert_ready_as_it_is(&mut peering, object).await;
                assert_eq!(json!(peering.test_object.object::<Peering>().status)["status"], "AVAILABLE");
            }
        }
        assert_eq!(peering.atlas.writes().len(), 0);
    }
}
