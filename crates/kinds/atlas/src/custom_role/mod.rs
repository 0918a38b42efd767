//! Custom database roles. This file has AtlasCustomRole, and `inline` the `customRoles` of a project.

pub mod inline;
mod privileges;
mod roles;
#[cfg(test)]
mod tests;

use hawser_engine::{Advice, Applied, Invalid, Notice};
use inline::InlineRoles;
use roles::{Action, Roles};

use crate::api::{AtlasCustomRole, CustomRoleSpec, CustomRoleStatus, ProjectSpec};
use crate::client::{self, Api};
use crate::lifecycle::{
    Because, CORRECT, Decoded, Managed, Outcome, Part, Plan, Problem, ProjectRefs, Reason, is_true_since,
};

const CONDITION: &str = "ProjectCustomRolesReady";
const FAILED: Reason = reason(CONDITION, CORRECT);
const NOT_CREATED: Reason = reason("CustomRoleNotCreated", CORRECT);
const NOT_UPDATED: Reason = reason("CustomRoleNotUpdated", CORRECT);
const NOT_DELETED: Reason =
    reason("CustomRoleNotDeleted", Advice::Act("Take the role from the users and roles that the message names."));

const fn reason(name: &'static str, advice: Advice) -> Reason {
    Reason::Declared { name, condition: CONDITION, advice }
}

pub struct StandaloneRole;

impl Managed for StandaloneRole {
    type Object = AtlasCustomRole;
    type Spec = CustomRoleSpec;
    type Status = CustomRoleStatus;
    type State = Roles;

    const REASONS: &'static [Reason] = &[FAILED, NOT_CREATED, NOT_UPDATED, NOT_DELETED];
    const IS_NEWLY_SERVED: bool = true;
    const MEANINGFUL_ZEROS: &'static [&'static str] = &["actions", "inheritedRoles"];

    fn project_refs(spec: &CustomRoleSpec, namespace: &str) -> ProjectRefs {
        ProjectRefs::in_project(&spec.project_ref, &spec.external_project_ref, &spec.connection_secret, namespace)
    }

    fn resource(spec: &CustomRoleSpec) -> Option<String> {
        Some(roles::resource(&spec.role.name))
    }

    fn has_resource(status: &CustomRoleStatus) -> bool {
        is_true_since(&status.conditions, CONDITION).is_some()
    }

    fn status(_: &Decoded<Self>, _: &Roles, _: &Outcome) -> CustomRoleStatus {
        CustomRoleStatus::default()
    }

    fn is_inline_in(spec: &CustomRoleSpec, project: &ProjectSpec) -> bool {
        InlineRoles::listed(project).iter().any(|role| role.name == spec.role.name)
    }
}

/// It holds only the object's own role, if Atlas has that.
impl Part<StandaloneRole> for Roles {
    type Action = Action;

    const CONDITION: &'static str = CONDITION;
    const UNREAD: Reason = FAILED;

    async fn read(view: &Decoded<'_, StandaloneRole>, api: &Api) -> client::Result<Self> {
        match view.spec.role.name.as_str() {
            "" => Ok(Self::default()),
            name => api.custom_role(name).await.map(Self::of),
        }
    }

    fn plan(&self, view: &Decoded<StandaloneRole>) -> Plan<Action> {
        let put = self.put(&view.spec.role, view.is_left_alone_approved);
        Plan { steps: Vec::from_iter(put.map(|step| step.repairing(view.is_unedited()))), outcome: Outcome::Ready }
    }

    /// A role that no applied or tried spec named may be somebody else's, as after a refused adoption.
    fn plan_deletion(&self, view: &Decoded<StandaloneRole>) -> Plan<Action> {
        let is_own = !view.history.is_empty() || view.has_inherited_resource();
        let own = self.0.keys().filter(|_| is_own);
        Plan {
            steps: own.map(|name| roles::delete(name, "its object is being deleted")).collect(),
            outcome: Outcome::Ready,
        }
    }

    async fn apply(&mut self, action: Action, api: &Api) -> Result<Applied, Problem> {
        self.write(&action, api).await.because(match action {
            Action::Create(_) => NOT_CREATED,
            Action::Update(_) => NOT_UPDATED,
            Action::Delete(_) => NOT_DELETED,
        })
    }

    fn exists(&self) -> bool {
        !self.0.is_empty()
    }

    fn check(view: &Decoded<StandaloneRole>) -> Vec<Invalid> {
        Vec::from_iter(roles::check("spec.role", &view.spec.role))
    }

    fn doubts(spec: &CustomRoleSpec) -> Vec<Invalid> {
        roles::doubts("spec.role", &spec.role)
    }

    fn remarks(&self, view: &Decoded<StandaloneRole>) -> Vec<Notice> {
        self.left_alone(&view.spec.role)
    }
}
