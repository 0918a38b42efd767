//! Cloud provider access: the AWS roles that Atlas may assume for a project.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::{
    api::{common::Cloud, project::Project},
    call::{Call, Reply, merged},
    error::{Refusal, Result, check, require},
    ids,
};

/// The AWS account from which Atlas assumes roles.
const ATLAS_ACCOUNT: &str = "arn:aws:iam::536727724300:root";

#[derive(Clone, Default)]
pub struct AccessRoles(Vec<Role>);

#[derive(Clone, Serialize)]
#[serde(rename_all = "camelCase")]
struct Role {
    role_id: String,
    atlas_assumed_role_external_id: String,
    created_date: Timestamp,
    authorized_date: Option<Timestamp>,
    iam_assumed_role_arn: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct Draft {
    provider_name: Cloud,
    iam_assumed_role_arn: Option<String>,
}

impl AccessRoles {
    pub fn require_authorized(&self, id: &str) -> Result<()> {
        let is_authorized = self.0[self.position(id)?].authorized_date.is_some();
        require(is_authorized, "CLOUD_PROVIDER_ACCESS_ROLE_NOT_AUTHORIZED", &format!("Role {id} is not authorized."))
    }

    pub fn ids(&self) -> impl Iterator<Item = String> {
        self.0.iter().map(|role| role.role_id.clone())
    }

    fn position(&self, id: &str) -> Result<usize> {
        self.0.iter().position(|role| role.role_id == id).ok_or_else(|| {
            Refusal::new(404, "CLOUD_PROVIDER_ACCESS_ROLE_NOT_FOUND", format!("No role {id} exists.")).about(&[id])
        })
    }
}

/// The ARN that the body names.
fn arn_in(call: &Call) -> Result<Option<String>> {
    let draft: Draft = call.body()?;
    check(draft.provider_name == Cloud::Aws, "providerName", "the simulator has only AWS roles")?;
    Ok(draft.iam_assumed_role_arn)
}

fn view(project: &Project, role: &Role) -> Value {
    let encrypts = project.encryption.aws_role() == Some(role.role_id.as_str());
    let usages = Vec::from_iter(encrypts.then(|| json!({"featureType": "ENCRYPTION_AT_REST", "featureId": null})));
    merged(role, json!({"providerName": "AWS", "atlasAWSAccountArn": ATLAS_ACCOUNT, "featureUsages": usages}))
}

pub fn list(project: &Project) -> Value {
    let roles: Vec<_> = project.access_roles.0.iter().map(|role| view(project, role)).collect();
    json!({"awsIamRoles": roles, "azureServicePrincipals": [], "gcpServiceAccounts": []})
}

pub fn get(project: &Project, id: &str) -> Result<Reply> {
    Reply::ok(view(project, &project.access_roles.0[project.access_roles.position(id)?]))
}

pub fn create(project: &mut Project, call: &Call) -> Result<Reply> {
    check(arn_in(call)?.is_none(), "iamAssumedRoleArn", "a role is created first, and authorized afterwards")?;
    let id = ids::object_id();
    project.access_roles.0.push(Role {
        role_id: id.clone(),
        atlas_assumed_role_external_id: [8, 4, 4, 4, 12].map(ids::hex).join("-"),
        created_date: ids::now(),
        authorized_date: None,
        iam_assumed_role_arn: None,
    });
    get(project, &id)
}

pub fn authorize(project: &mut Project, call: &Call, id: &str) -> Result<Reply> {
    let position = project.access_roles.position(id)?;
    let arn = arn_in(call)?.ok_or_else(|| Refusal::missing("iamAssumedRoleArn"))?;
    let names_role = arn.starts_with("arn:aws") && arn.contains(":iam::") && arn.contains(":role/");
    require(names_role, "CANNOT_ASSUME_ROLE", &format!("Atlas cannot assume the role {arn}."))?;
    let role = &mut project.access_roles.0[position];
    (role.iam_assumed_role_arn, role.authorized_date) = (Some(arn), Some(ids::now()));
    get(project, id)
}

pub fn delete(project: &mut Project, id: &str) -> Result<Reply> {
    let position = project.access_roles.position(id)?;
    let is_unused = project.encryption.aws_role() != Some(id);
    require(is_unused, "CLOUD_PROVIDER_ACCESS_ROLE_IN_USE", &format!("Encryption at rest uses role {id}."))?;
    project.access_roles.0.remove(position);
    Reply::empty(204)
}
