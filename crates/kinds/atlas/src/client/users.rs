//! Database users.

use std::fmt;

use jiff::Timestamp;
use reqwest::Method;
use secrecy::{ExposeSecret, SecretString};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::call::FIRST_VERSION;
use super::{Api, Call, Result, unless, unless_there};
use crate::api::{Label, Role};

const USERS: &str = "groups/{project}/databaseUsers";
const USER: &str = "groups/{project}/databaseUsers/{}/{}";
const ABSENT: &[&str] = &["USERNAME_NOT_FOUND", "USER_NOT_FOUND"];

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
pub struct UserId {
    #[serde(rename = "databaseName")]
    pub database: String,
    #[serde(rename = "username")]
    pub name: String,
}

impl fmt::Display for UserId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "database user {}/{}", self.database, self.name)
    }
}

/// All but a user's identity and password.
#[serde_with::skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Profile {
    pub roles: Vec<Role>,
    pub scopes: Vec<UserScope>,
    pub labels: Vec<Label>,
    pub description: String,
    pub delete_after_date: Option<Timestamp>,
    #[serde(rename = "awsIAMType")]
    pub aws_iam_type: Option<String>,
    pub oidc_auth_type: Option<String>,
    pub x509_type: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct UserScope {
    pub name: String,
    #[serde(rename = "type")]
    pub kind: String,
}

/// A user as the project's list shows it.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ListedUser {
    #[serde(flatten)]
    pub id: UserId,
    #[serde(flatten)]
    pub profile: Profile,
    pub ldap_auth_type: Option<String>,
}

impl Api {
    pub async fn user(&self, id: &UserId) -> Result<Option<Profile>> {
        unless(ABSENT, self.fetch(about("getDatabaseUser", Method::GET, id)).await)
    }

    pub async fn user_ids(&self) -> Result<Vec<UserId>> {
        self.fetch_all(list()).await
    }

    pub async fn users(&self) -> Result<Vec<ListedUser>> {
        self.fetch_all(list()).await
    }

    /// Creates the user, or changes it when `before` shows that it exists. `None` when a new user turns out to be
    /// there already.
    pub async fn put_user(
        &self,
        id: &UserId,
        before: Option<&Profile>,
        profile: &Profile,
        password: Option<&SecretString>,
    ) -> Result<Option<()>> {
        let password = password.map(ExposeSecret::expose_secret);
        let mut body = json!(profile);
        body["groupId"] = json!(self.project);
        body["databaseName"] = json!(id.database);
        body["username"] = json!(id.name);
        if let Some(password) = password {
            body["password"] = json!(password);
        }
        if before.is_some_and(|before| before.delete_after_date.is_some()) && profile.delete_after_date.is_none() {
            body["deleteAfterDate"] = Value::Null;
        }
        let call = match before {
            Some(_) => about("updateDatabaseUser", Method::PATCH, id),
            None => Call::new("createDatabaseUser", Method::POST, FIRST_VERSION, USERS, &[]),
        };
        let sent = self.send(call.body(body).hiding(password)).await;
        if before.is_some() { sent.map(Some) } else { unless_there(sent, self.user(id)).await }
    }

    pub async fn delete_user(&self, id: &UserId) -> Result<()> {
        unless(ABSENT, self.send(about("deleteDatabaseUser", Method::DELETE, id)).await).map(drop)
    }
}

fn list() -> Call {
    Call::new("listDatabaseUsers", Method::GET, FIRST_VERSION, USERS, &[])
}

fn about(operation: &'static str, method: Method, id: &UserId) -> Call {
    Call::new(operation, method, FIRST_VERSION, USER, &[&id.database, &id.name])
}
