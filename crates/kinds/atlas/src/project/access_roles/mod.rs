//! A project's `cloudProviderIntegrations`, or `cloudProviderAccessRoles` by their older name.
//!
//! Atlas makes a role with an external id. The user writes that into the trust policy of an IAM role, and Atlas is then
//! given the IAM role's ARN, which authorizes the role.

mod last_create;
mod pairing;
mod status;

use std::collections::{BTreeMap, BTreeSet};

use hawser_engine::{Advice, Applied, Change, Invalid, Notice, Step, Verb};
use pairing::Pair;

use super::Project;
use crate::api::{AccessRole, AccessRoleStatus, AtlasProject, Lenient, ProjectSpec, ProjectStatus};
use crate::client::access_roles::{AWS, Role};
use crate::client::{self, Api, AtlasError};
use crate::lifecycle::{Because, Decoded, Outcome, Part, Plan, Problem, Reason, Surroundings, says_something};
use crate::naming::listed;
use crate::parts::field::Field;
use crate::parts::owned::Owned;
use crate::parts::protection::may_be_unseen;

const CONDITION: &str = "CloudProviderIntegrationReady";
const NOT_READY: Reason = Reason::Declared {
    name: "ProjectCloudIntegrationsIsNotReadyInAtlas",
    condition: CONDITION,
    advice: Advice::Act(
        "Let an IAM role trust the account and external id in status.cloudProviderIntegrations, and put its ARN in \
         the spec; or correct what the message names.",
    ),
};

#[derive(Default)]
pub struct AccessRoles {
    roles: Vec<Role>,
    /// The ids and ARNs that other objects name.
    spared: BTreeSet<String>,
    /// The ids of the roles that this pass has made or authorized.
    written: BTreeSet<String>,
    /// What has failed in this pass. The plan goes on with the other roles.
    refused_create: Option<Problem>,
    refused_authorizations: BTreeMap<String, Problem>,
    /// Whether the create that failed is certain to have made nothing.
    has_made_nothing: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Action {
    Create,
    Authorize { id: String, arn: String },
    Delete { id: String },
}

impl Field<Project> for AccessRoles {
    type Spec = Vec<AccessRole>;

    const POINTERS: &'static [&'static str] = &["/cloudProviderIntegrations", "/cloudProviderAccessRoles"];
    const REASONS: &'static [Reason] = &[NOT_READY];
    const IS_SHARED_BY_ITEM: bool = true;

    fn field(spec: &ProjectSpec) -> Option<&Lenient<Vec<AccessRole>>> {
        let (current, older) = (spec.cloud_provider_integrations.as_ref(), spec.cloud_provider_access_roles.as_ref());
        if uses_older_name(spec) { older } else { current.or(older) }
    }

    fn is_in_use(view: &Decoded<Project>) -> bool {
        Self::is_set(view.spec)
            || view.history.had(Self::is_set)
            || view.has_note_of(CONDITION)
            || !published(view).is_empty()
    }

    fn write_status(&self, view: &Decoded<Project>, outcome: &Outcome, status: &mut ProjectStatus) {
        status.cloud_provider_integrations = self.status(view, outcome);
    }
}

impl Part<Project> for AccessRoles {
    type Action = Action;

    const CONDITION: &'static str = CONDITION;
    const UNREAD: Reason = NOT_READY;

    async fn read(_: &Decoded<'_, Project>, api: &Api) -> client::Result<Self> {
        Ok(Self { roles: api.access_roles().await?.aws_iam_roles, ..Self::default() })
    }

    async fn observe(view: &Decoded<'_, Project>, api: &Api, around: &Surroundings) -> Result<Self, Problem> {
        let mut spared = BTreeSet::new();
        for rival in around.rivals::<AtlasProject>() {
            spared.extend(arns(&rival.object.spec).map(str::to_owned));
            // Only an entry that has no ARN yet needs its role's id. The others may be on their way out.
            let items = rival.object.status.into_iter().flat_map(|status| status.cloud_provider_integrations);
            let is_waiting = entries(&rival.object.spec).iter().any(|entry| entry.iam_assumed_role_arn.is_none());
            spared.extend(items.filter(|_| is_waiting).filter_map(|item| item.role_id));
        }
        let state = Self { spared, ..Self::read(view, api).await.because(NOT_READY)? };
        if state.may_lack_a_new_role(view) {
            return Err(Problem::waiting(NOT_READY, "waiting for Atlas to list the role that it has just made"));
        }
        Ok(state)
    }

    fn plan(&self, view: &Decoded<Project>) -> Plan<Action> {
        let pairs = self.pairs(view);
        let owned = self.owned(view, &pairs);
        let creates = pairs.iter().filter(|pair| pair.role.is_none()).map(|pair| self.create(pair));
        let authorizations = pairs.iter().filter_map(|pair| self.authorize(pair));
        let mut steps = Vec::from_iter(owned.record::<Project, Self, _>(view, |_| false));
        steps.extend(self.note_of_create(view, &pairs));
        steps.extend(creates.chain(authorizations));
        steps.sort_by_key(|step| !step.can_be_taken());

        // These come last, so that a role stays until the one that replaces it is authorized.
        let dropped = self.roles.iter().filter(|role| owned.removable.contains(&role.role_id));
        let (unused, in_use): (Vec<_>, Vec<_>) = dropped.partition(|role| role.feature_usages.is_empty());
        steps.extend(unused.iter().map(|role| delete(role).by(Action::Delete { id: role.role_id.clone() })));
        steps.extend(in_use.iter().map(|role| delete(role)));

        let refusal = self.refused_create.iter().chain(self.refused_authorizations.values()).next().cloned();
        let problem = refusal.or_else(|| lacks_arn(&pairs)).or_else(|| in_use.first().map(|role| still_used(role)));
        Plan { steps, outcome: problem.map_or(Outcome::Ready, Outcome::from) }
    }

    async fn apply(&mut self, action: Action, api: &Api) -> Result<Applied, Problem> {
        match action {
            Action::Create => match api.create_access_role().await {
                Ok(role) => self.record(role),
                Err(error) => {
                    let is_refusal = matches!(&error, AtlasError::Refused { status, .. } if status.is_client_error());
                    self.has_made_nothing = is_refusal || error.is_about_credentials() || error.wait().is_some();
                    self.refused_create = Err::<(), _>(error).because(NOT_READY).err();
                    return Ok(Applied::Unconfirmed);
                }
            },
            Action::Authorize { id, arn } => match api.authorize_access_role(&id, &arn).await.because(NOT_READY) {
                Ok(role) => self.record(role),
                Err(problem) => {
                    self.refused_authorizations.insert(id, problem.within(format!("cannot authorize {arn}")));
                    return Ok(Applied::Unconfirmed);
                }
            },
            Action::Delete { id } => {
                api.delete_access_role(&id).await.because(NOT_READY)?;
                self.roles.retain(|role| role.role_id != id);
            }
        }
        Ok(Applied::Recorded)
    }

    fn check(view: &Decoded<Project>) -> Vec<Invalid> {
        let list = if uses_older_name(view.spec) { "cloudProviderAccessRoles" } else { "cloudProviderIntegrations" };
        let others = entries(view.spec).iter().enumerate().filter(|(_, entry)| entry.provider_name != AWS);
        let fault = |(index, _)| Invalid::new(format!("spec.{list}[{index}].providerName"), "must be AWS");
        others.map(fault).collect()
    }

    fn remarks(&self, view: &Decoded<Project>) -> Vec<Notice> {
        let left_alone = self.owned(view, &self.pairs(view)).left_alone;
        let roles = self.roles.iter().filter(|role| left_alone.contains(&role.role_id));
        Vec::from_iter(Owned::remark::<Project, Self>(roles.map(|role| name(role).to_owned())))
    }
}

impl AccessRoles {
    fn pairs<'a>(&'a self, view: &Decoded<'a, Project>) -> Vec<Pair<'a>> {
        pairing::pair(entries(view.spec), &self.roles, published(view))
    }

    /// Whether an entry may be without a role only because the list is behind. A second create would double the role.
    fn may_lack_a_new_role(&self, view: &Decoded<Project>) -> bool {
        let ids: BTreeSet<_> = self.roles.iter().map(|role| &role.role_id).collect();
        let unlisted = published(view).iter().filter(|item| item.role_id.as_ref().is_some_and(|id| !ids.contains(id)));
        let mut dates = unlisted.filter_map(|item| item.created_date.as_deref());
        (dates.any(|date| may_be_unseen(date, view.now)) || last_create::is_unlisted(view, &self.roles))
            && self.pairs(view).iter().any(|pair| pair.role.is_none())
    }

    /// The note stays after a create that worked, since a crash could keep the role out of the status.
    fn note_of_create(&self, view: &Decoded<Project>, pairs: &[Pair]) -> Option<Step<Action>> {
        if pairs.is_empty() || self.has_made_nothing {
            return last_create::forget(view);
        }
        let is_due = self.refused_create.is_none() && pairs.iter().any(|pair| pair.role.is_none());
        last_create::record(view, &self.roles).filter(|_| is_due)
    }

    /// The object's own roles that no entry has, by their ids.
    fn owned(&self, view: &Decoded<Project>, pairs: &[Pair]) -> Owned {
        let paired: BTreeSet<_> = pairs.iter().filter_map(|pair| Some(pair.role?.role_id.as_str())).collect();
        let is_spared = |role: &Role| self.spared.contains(&role.role_id) || self.spared.contains(name(role));
        let free = self.roles.iter().filter(|role| !paired.contains(role.role_id.as_str()) && !is_spared(role));
        let free: BTreeSet<_> = free.map(|role| role.role_id.as_str()).collect();

        // The status is written after the role, so an earlier spec's ARN counts too while the status lacks it.
        let in_status = published(view).iter().filter_map(|item| item.iam_assumed_role_arn.as_deref());
        let accounted_for: BTreeSet<_> = arns(view.spec).chain(in_status).collect();
        let earlier = view.history.all().flat_map(|spec| pairing::pair(entries(spec), &self.roles, &[]));
        let earlier = earlier.filter_map(|pair| pair.role.filter(|role| role.arn().is_some()));
        let earlier = earlier.filter(|role| !accounted_for.contains(name(role))).map(|role| role.role_id.clone());
        let claimed = published(view).iter().filter_map(|item| item.role_id.clone()).chain(earlier);
        Owned::of::<Project, Self>(view, claimed, |id| free.contains(id))
    }

    fn create(&self, pair: &Pair) -> Step<Action> {
        let step = Step::new(Verb::Create, resource(pair), "Atlas has no role for this entry");
        let action = self.refused_create.is_none().then_some(Action::Create);
        step.changing([Change::set("providerName", AWS)]).by_if_known(action)
    }

    fn authorize(&self, pair: &Pair) -> Option<Step<Action>> {
        let arn = pair.arn.filter(|_| !pair.role.is_some_and(Role::is_authorized))?;
        let role = pair.role.filter(|role| !self.refused_authorizations.contains_key(&role.role_id));
        let action = role.map(|role| Action::Authorize { id: role.role_id.clone(), arn: arn.to_owned() });
        let step = Step::new(Verb::Update, resource(pair), "it is not authorized yet");
        Some(step.changing([Change::set("iamAssumedRoleArn", arn)]).by_if_known(action))
    }

    fn record(&mut self, role: Role) {
        self.written.insert(role.role_id.clone());
        match self.roles.iter_mut().find(|known| known.role_id == role.role_id) {
            Some(known) => *known = role,
            None => self.roles.push(role),
        }
    }
}

fn resource(pair: &Pair) -> String {
    format!("cloud provider role {}", pair.arn.map_or_else(|| format!("number {}", pair.number), str::to_owned))
}

fn delete(role: &Role) -> Step<Action> {
    Step::new(Verb::Delete, format!("cloud provider role {}", name(role)), "it was removed from the spec")
        .losing("Atlas can no longer assume the IAM role, and a new role would have another external id")
        .with_id(&role.role_id)
}

fn lacks_arn(pairs: &[Pair]) -> Option<Problem> {
    let pair = pairs.iter().find(|pair| pair.arn.is_none() && !pair.role.is_some_and(Role::is_authorized))?;
    let how = "the IAM role must trust the account and external id in status.cloudProviderIntegrations";
    Some(Problem::waiting(NOT_READY, format!("waiting for the iamAssumedRoleArn of {}; {how}", resource(pair))))
}

fn still_used(role: &Role) -> Problem {
    let features: Vec<_> = role.feature_usages.iter().filter_map(|usage| usage.feature_type.clone()).collect();
    let message = format!("cloud provider role {} is not removed while Atlas uses it for", name(role));
    Problem::retry(NOT_READY, format!("{message} {}", listed(&features)))
}

/// Its ARN, or its id while it has none.
fn name(role: &Role) -> &str {
    role.arn().unwrap_or(&role.role_id)
}

/// The older field replaces the current one unless it is empty.
fn uses_older_name(spec: &ProjectSpec) -> bool {
    spec.cloud_provider_access_roles.as_ref().is_some_and(|older| says_something(older.written()))
}

/// Names the current field if the older one replaces it.
pub fn without_effect(spec: &ProjectSpec) -> Option<String> {
    let has_current = spec.cloud_provider_integrations.as_ref().is_some_and(|it| says_something(it.written()));
    (has_current && uses_older_name(spec)).then(|| "spec.cloudProviderIntegrations".to_owned())
}

pub fn entries(spec: &ProjectSpec) -> &[AccessRole] {
    AccessRoles::wanted(spec).map_or(&[], Vec::as_slice)
}

fn arns(spec: &ProjectSpec) -> impl Iterator<Item = &str> {
    entries(spec).iter().filter_map(|entry| entry.iam_assumed_role_arn.as_deref())
}

pub fn published<'a>(view: &Decoded<'a, Project>) -> &'a [AccessRoleStatus] {
    view.object.status.as_ref().map_or(&[], |status| &status.cloud_provider_integrations)
}
