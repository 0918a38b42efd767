//! A project's database users.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use serde_with::skip_serializing_none;

use super::common::{Tag, choice, expiry, is_expired};
use crate::{
    call::{Call, Reply, merged, patched},
    clock::{Due, Tick},
    error::{Refusal, Result, check, require},
};

#[derive(Clone, Default)]
pub struct Users {
    users: Vec<User>,
    /// When the last change will have reached the clusters.
    rollout: Option<Due>,
}

#[skip_serializing_none]
#[derive(Clone, Deserialize, Serialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct User {
    username: String,
    database_name: String,
    group_id: Option<String>,
    password: Option<String>,
    description: Option<String>,
    delete_after_date: Option<Timestamp>,
    roles: Vec<Role>,
    #[serde(default)]
    scopes: Vec<Scope>,
    #[serde(default)]
    labels: Vec<Tag>,
    #[serde(default, rename = "awsIAMType")]
    aws_iam_type: AwsIam,
    #[serde(default)]
    ldap_auth_type: Ldap,
    #[serde(default)]
    oidc_auth_type: Oidc,
    #[serde(default)]
    x509_type: X509,
}

#[skip_serializing_none]
#[derive(Clone, Deserialize, Serialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct Role {
    role_name: String,
    database_name: String,
    collection_name: Option<String>,
}

#[derive(Clone, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
struct Scope {
    name: String,
    r#type: ScopeType,
}

choice!(ScopeType: Cluster, DataLake, Stream);
choice!(AwsIam: None, User, Role);
choice!(Ldap: None, Group, User);
choice!(Oidc: None, IdpGroup, User);
choice!(X509: None, Customer, Managed);

impl User {
    fn check(&self, project: &str) -> Result<()> {
        check(self.group_id.as_ref().is_none_or(|id| id == project), "groupId", "it is not the group in the path")?;
        check((1..=1024).contains(&self.username.chars().count()), "username", "it has 1 to 1024 characters")?;
        let short = self.description.as_ref().is_none_or(|text| text.chars().count() <= 100);
        check(short, "description", "it has more than 100 characters")?;
        check(!self.roles.is_empty(), "roles", "a user needs at least one")?;
        self.check_authentication()
    }

    fn check_authentication(&self) -> Result<()> {
        let external = [
            self.aws_iam_type != AwsIam::None,
            self.ldap_auth_type != Ldap::None,
            self.oidc_auth_type != Oidc::None,
            self.x509_type != X509::None,
        ];
        let methods = external.iter().filter(|used| **used).count() + usize::from(self.password.is_some());
        if methods == 0 {
            return Err(Refusal::missing("password"));
        }
        check(methods == 1, "password", "a user has exactly one way to authenticate")?;
        let long = self.password.as_ref().is_none_or(|password| password.chars().count() >= 8);
        check(long, "password", "it has fewer than 8 characters")?;
        let in_admin =
            self.password.is_some() || self.ldap_auth_type == Ldap::Group || self.oidc_auth_type == Oidc::IdpGroup;
        let (database, code) = if in_admin {
            ("admin", "DATABASE_NAME_INVALID_ADMIN")
        } else {
            ("$external", "DATABASE_NAME_INVALID_EXTERNAL")
        };
        require(self.database_name == database, code, &format!("Such a user belongs in the {database} database."))
    }

    fn view(&self) -> Value {
        merged(self, json!({"password": null}))
    }
}

impl Users {
    pub fn list(&self, call: &Call) -> Result<Reply> {
        call.page(self.users.iter().map(User::view))
    }

    pub fn get(&self, database: &str, name: &str) -> Result<Reply> {
        Reply::ok(self.users[self.position(database, name)?].view())
    }

    pub fn create(&mut self, call: &Call, project: &str) -> Result<Reply> {
        let mut user: User = call.body()?;
        user.check(project)?;
        user.group_id = Some(project.to_owned());
        user.delete_after_date = expiry(user.delete_after_date)?;
        if self.position(&user.database_name, &user.username).is_ok() {
            let detail = format!("A user with username {} already exists.", user.username);
            return Err(Refusal::new(409, "USER_ALREADY_EXISTS", detail).about(&[&user.username]));
        }
        let view = user.view();
        self.users.push(user);
        self.rollout = Some(call.due);
        Reply::created(view)
    }

    pub fn update(&mut self, call: &Call, project: &str, database: &str, name: &str) -> Result<Reply> {
        let position = self.position(database, name)?;
        let mut user = patched(&self.users[position], &call.request.body)?;
        let same = user.username == name && user.database_name == database;
        require(same, "DATABASE_USERNAME_CANNOT_BE_CHANGED", "A user keeps its name and its database.")?;
        user.check(project)?;
        let was_temporary = self.users[position].delete_after_date.is_some();
        check(
            was_temporary || user.delete_after_date.is_none(),
            "deleteAfterDate",
            "a permanent user stays permanent",
        )?;
        user.delete_after_date = expiry(user.delete_after_date)?;
        self.users[position] = user;
        self.rollout = Some(call.due);
        self.get(database, name)
    }

    pub fn delete(&mut self, call: &Call, database: &str, name: &str) -> Result<Reply> {
        self.users.remove(self.position(database, name)?);
        self.rollout = Some(call.due);
        Reply::empty(204)
    }

    pub fn password(&self, name: &str) -> Option<String> {
        self.users.iter().filter(|user| user.username == name).find_map(|user| user.password.clone())
    }

    /// The names of the users who have this role and no other.
    pub fn with_no_role_but(&self, role: &str) -> Vec<&str> {
        let users = self.users.iter().filter(|user| user.roles.iter().all(|held| held.role_name == role));
        users.map(|user| user.username.as_str()).collect()
    }

    pub fn revoke(&mut self, role: &str) {
        self.users.iter_mut().for_each(|user| user.roles.retain(|held| held.role_name != role));
    }

    pub fn is_applied(&self) -> bool {
        self.rollout.is_none()
    }

    pub fn settle(&mut self, tick: Tick) {
        tick.take(&mut self.rollout);
        self.users.retain(|user| !is_expired(user.delete_after_date));
    }

    pub fn names(&self) -> impl Iterator<Item = String> {
        self.users.iter().map(|user| user.username.clone())
    }

    fn position(&self, database: &str, name: &str) -> Result<usize> {
        let found = self.users.iter().position(|user| user.database_name == database && user.username == name);
        found.ok_or_else(|| {
            Refusal::new(404, "USERNAME_NOT_FOUND", format!("No user with username {name} exists.")).about(&[name])
        })
    }
}
