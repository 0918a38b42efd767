//! A project's network containers, and the peering connections between them and the user's networks.

mod container;
mod peer;
mod remote;

use ipnet::Ipv4Net;
use serde_json::{Value, json};

use self::{
    container::{Container, ContainerDraft},
    peer::Peer,
    remote::PeerDraft,
};
use super::common::Cloud;
use crate::{
    call::{Call, Reply, decode},
    clock::{Due, Tick},
    error::{Refusal, Result, check},
};

#[derive(Clone, Default)]
pub struct Network {
    containers: Vec<Container>,
}

impl Network {
    pub fn serve(&mut self, call: &Call, method: &str, path: &[&str]) -> Result<Reply> {
        match (method, path) {
            ("GET", ["containers"]) => {
                let listed: Vec<_> = self.on(asked_cloud(call)?).map(Container::view).collect();
                call.page(listed.into_iter())
            }
            ("GET", ["containers", "all"]) => call.page(self.containers.iter().map(Container::view)),
            ("POST", ["containers"]) => self.create_container(call),
            ("GET", ["containers", id]) => Reply::ok(self.container(id)?.view()),
            ("PATCH", ["containers", id]) => self.update_container(call, id),
            ("DELETE", ["containers", id]) => {
                self.container(id)?.require_unused()?;
                self.containers.retain(|container| container.id != *id);
                Reply::empty(204)
            }

            ("GET", ["peers"]) => {
                let listed: Vec<_> = self.on(asked_cloud(call)?).flat_map(Container::peer_views).collect();
                call.page(listed.into_iter())
            }
            ("POST", ["peers"]) => self.create_peer(call),
            ("GET", ["peers", id]) => {
                let (container, position) = self.locate_peer(id)?;
                Reply::ok(container.peers[position].view(container))
            }
            ("PATCH", ["peers", id]) => self.update_peer(call, id),
            ("DELETE", ["peers", id]) => {
                let (container, position) = self.locate_peer(id)?;
                container.peers[position].delete(call.due)?;
                Reply::accepted()
            }
            _ => Err(Refusal::no_resource(&call.request.path)),
        }
    }

    pub fn has_peers(&self) -> bool {
        self.containers.iter().any(|container| !container.peers.is_empty())
    }

    /// Whether the container of this place has a peer that carries traffic.
    pub fn is_peered(&self, cloud: Cloud, region: &str) -> bool {
        let there = self.containers.iter().filter(|container| container.covers(cloud, Some(region)));
        there.flat_map(|container| &container.peers).any(Peer::is_available)
    }

    /// Moves the peers on, and gives a container to each place where a dedicated cluster has nodes.
    pub fn settle<'a>(&mut self, tick: Tick, cluster_places: impl Iterator<Item = (Cloud, &'a str)>) {
        for container in &mut self.containers {
            container.peers.retain_mut(|peer| peer.settle(tick));
            container.has_clusters = false;
        }
        for (cloud, region) in cluster_places {
            match self.containers.iter_mut().find(|container| container.covers(cloud, Some(region))) {
                Some(container) => container.has_clusters = true,
                None => self.containers.push(Container::for_cluster(cloud, region, self.free_block(cloud))),
            }
        }
    }

    pub fn accept_peers(&mut self, due: Due) {
        self.containers.iter_mut().flat_map(|container| &mut container.peers).for_each(|peer| peer.accept(due));
    }

    pub fn fail_peer(&mut self, id: &str, message: &str) -> Result<()> {
        let (container, position) = self.locate_peer(id)?;
        container.peers[position].fail(message);
        Ok(())
    }

    /// Leaves out the containers that Atlas made by itself, which no client has to remove.
    pub fn inventory(&self) -> impl Iterator<Item = (&'static str, String)> {
        self.containers.iter().flat_map(|container| {
            let peers = container.peers.iter().map(|peer| ("peer", peer.remote.name().to_owned()));
            (!container.made_by_atlas).then(|| ("network container", container.name())).into_iter().chain(peers)
        })
    }

    fn create_container(&mut self, call: &Call) -> Result<Reply> {
        let draft: ContainerDraft = call.body()?;
        let container = Container::new(&draft, self.free_block(draft.provider_name))?;
        if self.containers.iter().any(|other| other.covers(container.cloud, container.region.as_deref())) {
            let detail = format!("The group already has the container {}.", container.name());
            return Err(Refusal::new(409, "CONTAINER_ALREADY_EXISTS", detail));
        }
        self.require_own_block(&container)?;
        let view = container.view();
        self.containers.push(container);
        Reply::ok(view)
    }

    fn update_container(&mut self, call: &Call, id: &str) -> Result<Reply> {
        let changed = self.container(id)?.with(&call.body()?)?;
        self.require_own_block(&changed)?;
        let view = changed.view();
        *self.container(id)? = changed;
        Reply::ok(view)
    }

    fn create_peer(&mut self, call: &Call) -> Result<Reply> {
        let draft = PeerDraft::read(json!({"providerName": Cloud::Aws}), &call.request.body)?;
        let container = self.container(&draft.container_id)?;
        draft.remote.check_fits(container, None)?;
        let peer = Peer::new(draft.remote, call);
        let view = peer.view(container);
        container.peers.push(peer);
        Reply::ok(view)
    }

    fn update_peer(&mut self, call: &Call, id: &str) -> Result<Reply> {
        let (container, position) = self.locate_peer(id)?;
        let draft = PeerDraft::read(json!(container.peers[position].remote), &call.request.body)?;
        check(draft.container_id == container.id, "containerId", "a peer cannot move to another container")?;
        draft.remote.check_fits(container, Some(id))?;
        container.peers[position].update(draft.remote, call)?;
        Reply::ok(container.peers[position].view(container))
    }

    fn on(&self, cloud: Cloud) -> impl Iterator<Item = &Container> {
        self.containers.iter().filter(move |container| container.cloud == cloud)
    }

    fn container(&mut self, id: &str) -> Result<&mut Container> {
        let absent = || Refusal::new(404, "CLOUD_PROVIDER_CONTAINER_NOT_FOUND", format!("No container {id} exists."));
        self.containers.iter_mut().find(|container| container.id == id).ok_or_else(absent)
    }

    /// The container of a peer, and the peer's position among its peers.
    fn locate_peer(&mut self, id: &str) -> Result<(&mut Container, usize)> {
        let found = self.containers.iter_mut().find_map(|container| {
            let position = container.peers.iter().position(|peer| peer.id == id)?;
            Some((container, position))
        });
        found.ok_or_else(|| Refusal::new(404, "PEER_NOT_FOUND", format!("No peer {id} exists.")).about(&[id]))
    }

    fn require_own_block(&self, container: &Container) -> Result<()> {
        let mut others = self.on(container.cloud).filter(|other| other.id != container.id);
        if others.any(|other| overlap(other.block, container.block)) {
            return Err(overlaps_atlas(container.block));
        }
        Ok(())
    }

    /// The block that Atlas picks: all of 192.168.0.0/16 on GCP, and elsewhere its highest free /21.
    fn free_block(&self, cloud: Cloud) -> Ipv4Net {
        let whole = Ipv4Net::new_assert([192, 168, 0, 0].into(), 16);
        let parts = (0..32).rev().map(|part| Ipv4Net::new_assert([192, 168, part * 8, 0].into(), 21));
        let mut free = parts.filter(|part| !self.on(cloud).any(|container| overlap(container.block, *part)));
        if cloud == Cloud::Gcp { whole } else { free.next().unwrap_or(whole) }
    }
}

/// A list shows one cloud, which is AWS unless the query names another.
fn asked_cloud(call: &Call) -> Result<Cloud> {
    decode(&Value::from(call.request.parameter("providerName").unwrap_or("AWS")))
}

fn parse_block(attribute: &str, text: &str) -> Result<Ipv4Net> {
    let block = text.parse::<Ipv4Net>().ok().filter(|block| block.trunc() == *block);
    block.ok_or_else(|| Refusal::invalid(attribute, "it is not a network in CIDR notation"))
}

fn overlap(one: Ipv4Net, other: Ipv4Net) -> bool {
    one.contains(&other) || other.contains(&one)
}

fn overlaps_atlas(block: Ipv4Net) -> Refusal {
    Refusal::new(409, "OVERLAPPING_ATLAS_CIDR_BLOCK", format!("The block {block} overlaps one of Atlas's own."))
}
