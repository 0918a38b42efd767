//! A project's `privateEndpoints`. The entries of one cloud and region are planned as an AtlasPrivateEndpoint is.

mod entries;
mod plan;
mod status;

use std::collections::{BTreeMap, BTreeSet};

pub use entries::{as_objects, without_effect};
use hawser_engine::{Address, Advice, Applied, ClusterError, Invalid, Notice, Reader};
pub use status::add_endpoint_condition;

use super::{ENDPOINT_CONDITION, PrivateEndpoint, SERVICE_CONDITION, State, observe, resource, spec};
use crate::api::{
    AtlasPrivateEndpoint, AtlasProject, Cloud, InlineEndpoint, Lenient, PrivateEndpointSpec, ProjectSpec, ProjectStatus,
};
use crate::client::{self, Api};
use crate::lifecycle::{Because, Decoded, Outcome, Part, Plan, Problem, Reason, Surroundings};
use crate::parts::field::Field;
use crate::parts::owned::Owned;
use crate::project::Project;

const ADVICE: Advice =
    Advice::Act("Do or correct what the message names. If it names nothing, Atlas is still at work.");
const SERVICE_NOT_READY: Reason = Reason::Declared {
    name: "ProjectPrivateEndpointServiceIsNotReadyInAtlas",
    condition: SERVICE_CONDITION,
    advice: ADVICE,
};
const ENDPOINT_REASON: &str = "ProjectPrivateEndpointIsNotReadyInAtlas";
const ENDPOINT_NOT_READY: Reason =
    Reason::Declared { name: ENDPOINT_REASON, condition: ENDPOINT_CONDITION, advice: ADVICE };
const AWAITS_ENDPOINT: Reason =
    Reason::AwaitsUser { name: ENDPOINT_REASON, condition: ENDPOINT_CONDITION, advice: ADVICE };

const BEFORE_ENDPOINT: &str = ", endpoint ";

#[derive(Default)]
pub struct InlineEndpoints {
    /// By [name](resource). Each has only the endpoints that this object lists or has listed.
    services: BTreeMap<String, State>,
    /// The [keys](endpoint_key) of the services and endpoints that other objects name.
    named_by_others: BTreeSet<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Action {
    service: String,
    action: super::Action,
}

/// A service's key is its name, which begins with its cloud. An endpoint's goes on from there.
fn endpoint_key(service: &str, endpoint: &str) -> String {
    format!("{service}{BEFORE_ENDPOINT}{endpoint}")
}

fn service_of(key: &str) -> &str {
    key.split_once(BEFORE_ENDPOINT).map_or(key, |(service, _)| service)
}

/// The keys of a service and of the endpoints that a spec lists for it.
fn keys(service: &PrivateEndpointSpec) -> Vec<String> {
    let name = resource(service, spec::is_port_mapped(service));
    let endpoints = spec::endpoint_names(service, false).into_iter().map(|endpoint| endpoint_key(&name, &endpoint));
    endpoints.chain([name.clone()]).collect()
}

fn listed_keys(spec: &ProjectSpec) -> Vec<String> {
    entries::services(spec).values().flat_map(keys).collect()
}

/// The Go operator's status lists other people's endpoints too, so it gives no right to remove one.
fn owned(view: &Decoded<Project>, is_there: impl Fn(&str) -> bool) -> Owned {
    Owned::of::<Project, InlineEndpoints>(view, view.history.all().flat_map(listed_keys), is_there)
}

impl Field<Project> for InlineEndpoints {
    type Spec = Vec<InlineEndpoint>;

    const POINTERS: &'static [&'static str] = &["/privateEndpoints"];
    const REASONS: &'static [Reason] = &[SERVICE_NOT_READY, ENDPOINT_NOT_READY];
    const IS_SHARED_BY_ITEM: bool = true;
    const GOES_FIRST: bool = true;

    fn field(spec: &ProjectSpec) -> Option<&Lenient<Vec<InlineEndpoint>>> {
        spec.private_endpoints.as_ref()
    }

    async fn find_rivals(
        view: &Decoded<'_, Project>,
        project_id: &str,
        reader: &Reader,
        around: &mut Surroundings,
    ) -> Result<(), ClusterError> {
        around.add_members::<PrivateEndpoint>(&Address::of(view.object), project_id, reader).await
    }

    fn write_status(&self, view: &Decoded<Project>, _: &Outcome, status: &mut ProjectStatus) {
        status.private_endpoints = status::items(view.spec, self);
    }

    fn clear_status(status: &mut ProjectStatus) {
        status.private_endpoints.clear();
    }
}

impl Part<Project> for InlineEndpoints {
    type Action = Action;

    const CONDITION: &'static str = SERVICE_CONDITION;
    const UNREAD: Reason = SERVICE_NOT_READY;

    async fn read(view: &Decoded<'_, Project>, api: &Api) -> client::Result<Self> {
        let Owned { removable, left_alone, .. } = owned(view, |_| true);
        let own: BTreeSet<_> = listed_keys(view.spec).into_iter().chain(removable).chain(left_alone).collect();
        let own_services: BTreeSet<_> = own.iter().map(|key| service_of(key)).collect();
        let wanted = entries::services(view.spec);
        let mut services = BTreeMap::new();
        for cloud in Cloud::ALL {
            if !own_services.iter().any(|name| name.starts_with(cloud.as_str())) {
                continue;
            }
            let mut regions = Vec::new();
            for service in api.services(cloud).await?.into_iter().filter(|service| !service.is_port_mapped()) {
                let Some(region) = service.region_name.clone() else { continue };
                let name = resource(&entries::bare_service(cloud, &region), false);
                regions.push(region);
                if own_services.contains(name.as_str()) {
                    let endpoints =
                        observe::endpoints(&service, |id| own.contains(&endpoint_key(&name, id)), api).await?;
                    services.insert(name, State { service: Some(service), endpoints, ..State::default() });
                }
            }
            for (name, _) in wanted.iter().filter(|(_, spec)| spec.provider == cloud) {
                services
                    .entry(name.clone())
                    .or_insert_with(|| State { other_regions: regions.clone(), ..State::default() });
            }
        }
        Ok(Self { services, named_by_others: BTreeSet::new() })
    }

    async fn observe(view: &Decoded<'_, Project>, api: &Api, around: &Surroundings) -> Result<Self, Problem> {
        let mut state = Self::read(view, api).await.because(SERVICE_NOT_READY)?;
        let standalone = around.rivals::<AtlasPrivateEndpoint>().into_iter().flat_map(|it| keys(&it.object.spec));
        let inline = around.rivals::<AtlasProject>().into_iter().flat_map(|it| listed_keys(&it.object.spec));
        state.named_by_others = standalone.chain(inline).collect();
        Ok(state)
    }

    fn plan(&self, view: &Decoded<Project>) -> Plan<Action> {
        plan::plan(view, self)
    }

    fn plan_deletion(&self, _: &Decoded<Project>) -> Plan<Action> {
        plan::plan_deletion(self)
    }

    async fn apply(&mut self, Action { service, action }: Action, api: &Api) -> Result<Applied, Problem> {
        self.services.entry(service).or_default().apply(action, api).await.map_err(in_words_of_a_project)
    }

    fn check(view: &Decoded<Project>) -> Vec<Invalid> {
        entries::check(view.spec)
    }

    fn doubts(spec: &ProjectSpec) -> Vec<Invalid> {
        entries::doubts(spec)
    }

    fn remarks(&self, view: &Decoded<Project>) -> Vec<Notice> {
        Vec::from_iter(Owned::remark::<Project, Self>(self.owned(view).left_alone))
    }
}

impl InlineEndpoints {
    fn owned(&self, view: &Decoded<Project>) -> Owned {
        let mut present = BTreeSet::new();
        for (name, state) in self.services.iter().filter(|(_, state)| state.service.is_some()) {
            present.extend(state.endpoints.keys().map(|id| endpoint_key(name, id)).chain([name.clone()]));
        }
        owned(view, |key| present.contains(key) && !self.named_by_others.contains(key))
    }
}

/// A project has one reason for its services and one for its endpoints, where an AtlasPrivateEndpoint has several.
fn in_words_of_a_project(problem: Problem) -> Problem {
    let reason = match problem.reason {
        Reason::AtlasAPIAccessNotConfigured => problem.reason,
        reason if reason.condition() == Some(ENDPOINT_CONDITION) => ENDPOINT_NOT_READY,
        _ => SERVICE_NOT_READY,
    };
    Problem { reason, ..problem }
}
