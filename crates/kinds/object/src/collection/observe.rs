//! Reads a collection's matches and its Objects.

use std::collections::BTreeMap;

use hawser_engine::bounds::KIB;
use hawser_engine::{ClusterError, Invalid, Reader, TypeRef, non_empty};
use serde::Deserialize;

use super::check::{faults, selector_terms};
use super::member::{MEMBERSHIP_LABEL, Member, member_name, membership_key};
use super::view::{AnyCollection, CollectionView};
use crate::ObjectFlags;
use crate::connect::{ConfigName, Connection, connect_to};
use crate::object::{Guard, ResourceId};
use crate::problem::{Problem, Reason, Result};

/// Replacing all of so many members takes as many steps as a pass has.
pub const MOST_MATCHES: usize = 500;
/// No API server stores a longer name and namespace, but a provider config may lead to any server.
const LONGEST_IDENTITY: usize = 2 * KIB;

#[derive(Default)]
pub struct Observed {
    pub is_paused: bool,
    pub is_older_than_upgrade: bool,
    /// Why the matches or the Objects could not be read in full. Nothing may then be written.
    pub problem: Option<Problem>,
    /// By the name of their member.
    pub matches: BTreeMap<String, ResourceId>,
    /// Matches that get no member, because a later one has the same member name.
    pub displaced: Vec<ResourceId>,
    /// By name, the Objects that have the collection's label, and any others that have the name of a member.
    pub objects: BTreeMap<String, Member>,
}

/// All that is kept of a listed resource, which may be a Secret.
#[derive(Clone, Deserialize)]
struct Listed {
    metadata: Identity,
}

#[derive(Clone, Deserialize)]
struct Identity {
    name: String,
    namespace: Option<String>,
}

impl Observed {
    pub async fn read<C: AnyCollection>(
        &mut self,
        view: CollectionView<'_>,
        reader: &Reader,
        flags: &ObjectFlags,
    ) -> Result<()> {
        if let Some(faults) = Invalid::summarize(&faults(view)) {
            return Err(Problem::stuck(Reason::Observe, faults));
        }
        let config = view.config().map_err(|fault| Problem::stuck(Reason::Connect, fault))?;
        let is_optional = view.spec.provider_config_ref.as_ref().is_some_and(|reference| reference.is_optional());
        let connection = connect_to(&config, is_optional, reader, flags).await?;
        for id in list_matches(view, &connection, reader, flags).await? {
            self.add_match(view, id);
        }
        self.read_objects::<C>(view, &config, reader).await
    }

    pub fn add_match(&mut self, view: CollectionView, id: ResourceId) {
        self.displaced.extend(self.matches.insert(member_name(view.name(), &id), id));
    }

    async fn read_objects<C: AnyCollection>(
        &mut self,
        view: CollectionView<'_>,
        config: &ConfigName,
        reader: &Reader,
    ) -> Result<()> {
        // Asked only to be woken when a member is edited or goes. A watched list would wake for every Object's status.
        reader.claimants::<C::Members>(&membership_key(view.tenant, view.name(), config)).await?;
        let (type_, selector) = (view.member_type(), format!("{MEMBERSHIP_LABEL}={}", view.name()));
        let labelled = reader.list_once::<Member>(&type_, view.tenant, Some(&selector)).await?.into_option();
        let labelled = labelled.ok_or_else(|| ClusterError::NotServed(type_.clone()))?;
        self.objects = labelled.into_iter().map(|object| (object.view().name().to_owned(), object)).collect();

        let missing: Vec<String> =
            self.matches.keys().filter(|name| !self.objects.contains_key(*name)).cloned().collect();
        for name in missing {
            let namesake = reader.get::<Member>(&type_.clone().named(view.tenant, &name)).await?.into_option();
            self.objects.extend(namesake.map(|object| (name, object)));
        }
        Ok(())
    }
}

async fn list_matches(
    view: CollectionView<'_>,
    connection: &Connection,
    reader: &Reader,
    flags: &ObjectFlags,
) -> Result<Vec<ResourceId>> {
    let criteria = &view.spec.observe_objects;
    let (type_, namespace) = (TypeRef::exact(&criteria.api_version, &criteria.kind), non_empty(&criteria.namespace));
    Guard::new(view.tenant, connection, reader, flags).admit_list(&type_, namespace).await?;

    let mut terms = selector_terms(&criteria.selector);
    // A collection of Objects would otherwise find its own members, and make more of them without end.
    if connection.is_own() && type_.kind == "Object" && type_.group == view.member_type().group {
        terms.push(format!("{MEMBERSHIP_LABEL}!={}", view.name()));
    }
    let selector = (!terms.is_empty()).then(|| terms.join(","));
    let cluster = connection.reader(reader);
    let listed = cluster.list_first::<Listed>(MOST_MATCHES + 1, &type_, namespace, selector.as_deref()).await?;
    let listed = listed.into_option().ok_or_else(|| ClusterError::NotServed(type_.clone()))?;
    if listed.len() > MOST_MATCHES {
        let message = format!("more resources match than hawser's limit of {MOST_MATCHES}; narrow spec.observeObjects");
        return Err(Problem::retry(Reason::Observe, message));
    }

    let mut matches = Vec::new();
    for Listed { metadata: Identity { name, namespace } } in listed {
        let namespace = namespace.filter(|namespace| !namespace.is_empty());
        if name.is_empty() || name.len() + namespace.as_ref().map_or(0, String::len) > LONGEST_IDENTITY {
            return Err(Problem::retry(Reason::Observe, "the server lists a resource whose name is empty or too long"));
        }
        matches.push(ResourceId {
            api_version: criteria.api_version.clone(),
            kind: criteria.kind.clone(),
            namespace,
            name,
        });
    }
    Ok(matches)
}
