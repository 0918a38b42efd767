//! Database users. One that logs in with a password gets a Secret with a blank.

use std::collections::BTreeSet;

use super::Import;
use crate::api::{AtlasDatabaseUser, LocalReference, Scope, ScopeKind, UserSpec};
use crate::client::users::{ListedUser, UserScope};
use crate::client::{self, Api};

const DEFAULT_DATABASE: &str = "admin";

pub async fn add(import: &mut Import, api: &Api) -> client::Result<()> {
    let mut users = api.users().await?;
    users.sort_by(|one, other| one.id.cmp(&other.id));
    // Clusters that cannot be read have been named as such already, and the users' scopes are then taken on trust.
    let clusters = api.clusters().await.ok().map(|all| all.into_iter().map(|cluster| cluster.name).collect());
    for user in users {
        let what = short_name(&user.id.name).to_owned();
        match spec_of(&user, clusters.as_ref()) {
            Ok(mut spec) => {
                if [&spec.aws_iam_type, &spec.oidc_auth_type, &spec.x509_type].iter().all(|method| method.is_none()) {
                    let name = import.add_secret(&format!("{what}-password"), &[("password", None)]);
                    spec.password_secret_ref = Some(LocalReference { name });
                }
                spec.project_ref = import.project_ref();
                import.add::<AtlasDatabaseUser>(&what, &spec);
            }
            Err(why) => import.cannot_express(format!("the database user {:?}, since {why}", user.id.name)),
        }
    }
    Ok(())
}

/// The end of an ARN or of an OIDC name, which begin with an account or a provider's id.
fn short_name(username: &str) -> &str {
    username.rsplit('/').find(|part| !part.is_empty()).unwrap_or(username)
}

/// The error says why no spec can describe the user.
fn spec_of(user: &ListedUser, clusters: Option<&BTreeSet<String>>) -> Result<UserSpec, String> {
    let ListedUser { id, profile, ldap_auth_type } = user;
    let in_use = |method: &Option<String>| method.clone().filter(|method| method != "NONE");
    if in_use(ldap_auth_type).is_some() {
        return Err("it logs in through LDAP".to_owned());
    }
    if profile.roles.is_empty() {
        return Err("it has no role".to_owned());
    }
    let scopes = profile.scopes.iter().map(|it| scope(it, clusters)).collect::<Result<Vec<_>, _>>()?;
    Ok(UserSpec {
        username: id.name.clone(),
        database_name: (id.database != DEFAULT_DATABASE).then(|| id.database.clone()),
        roles: profile.roles.clone(),
        scopes: (!scopes.is_empty()).then_some(scopes),
        labels: (!profile.labels.is_empty()).then(|| profile.labels.clone()),
        description: (!profile.description.is_empty()).then(|| profile.description.clone()),
        delete_after_date: profile.delete_after_date.map(|date| date.to_string()),
        aws_iam_type: in_use(&profile.aws_iam_type),
        oidc_auth_type: in_use(&profile.oidc_auth_type),
        x509_type: in_use(&profile.x509_type),
        ..UserSpec::default()
    })
}

fn scope(UserScope { name, kind }: &UserScope, clusters: Option<&BTreeSet<String>>) -> Result<Scope, String> {
    let known = [ScopeKind::Cluster, ScopeKind::DataLake].into_iter().find(|known| known.as_str() == kind);
    match known {
        None => Err(format!("its scope {name:?} is of the type {kind}")),
        Some(ScopeKind::Cluster) if clusters.is_some_and(|clusters| !clusters.contains(name)) => {
            Err(format!("its scopes name a cluster {name:?} that the project does not have"))
        }
        Some(kind) => Ok(Scope { name: name.clone(), kind }),
    }
}
