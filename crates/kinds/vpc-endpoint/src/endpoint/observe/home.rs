//! Decides in which account and region to look. Resources stay where they were made, whatever the spec says now.

use std::sync::Arc;

use super::Survey;
use crate::aws::Session;
use crate::credentials::Access;
use crate::endpoint::memo::Home;
use crate::endpoint::naming::Naming;
use crate::endpoint::world::Presence;
use crate::model::{Endpoint, Group};
use crate::problem::{Problem, Reason};

pub struct Located {
    pub session: Arc<Session>,
    pub access: Access,
    pub group: Presence<Group>,
    pub endpoint: Presence<Endpoint>,
    pub misfit: Option<String>,
    pub deferred: Option<String>,
}

impl Survey<'_> {
    pub async fn locate(&self, region: &str, naming: &Naming) -> Result<Located, Problem> {
        let asked = self.asked_access(region);
        let home = self.memo.home.as_ref();
        // The Go operator ignores assumeRoleArn, so what it made is in the account of the base credentials.
        let role_was_ignored =
            self.memo.is_inherited(self.object) && home.is_none_or(|home| home.access.role.is_none());
        if asked.role.is_some() && role_was_ignored {
            let mut located = self.look(Access { role: None, ..asked }, naming).await?;
            let note = if located.endpoint.get().is_some() { &mut located.deferred } else { &mut located.misfit };
            *note = Some("spec.assumeRoleArn is not used yet".to_owned());
            return Ok(located);
        }
        let Some(home) = home else { return self.look(asked, naming).await };
        let Some(misfit) = self.difference(&asked, home).await? else { return self.look(asked, naming).await };
        if self.open(&home.access).await?.account != home.account {
            let message = format!("{misfit}, and the credentials that they were made with no longer lead there");
            return Err(Problem::stuck(Reason::ImmutableField, message));
        }
        Ok(Located { misfit: Some(misfit), ..self.look(home.access.clone(), naming).await? })
    }

    pub fn asked_access(&self, region: &str) -> Access {
        Access::new(region, &self.spec.aws_credential_override_ref, &self.spec.assume_role_arn)
    }

    /// Other credentials for the same account are no difference.
    async fn difference(&self, asked: &Access, home: &Home) -> Result<Option<String>, Problem> {
        let differs = |what, asked: &str, made: &str| {
            (asked != made).then(|| format!("the spec leads to the {what} {asked}, and the resources are in {made}"))
        };
        if let Some(difference) = differs("region", &asked.region, &home.access.region) {
            return Ok(Some(difference));
        }
        match self.open(asked).await {
            Ok(session) => Ok(differs("account", &session.account, &home.account)),
            Err(problem) if self.deleting => Ok(Some(problem.message)),
            Err(problem) => Err(problem),
        }
    }

    async fn look(&self, access: Access, naming: &Naming) -> Result<Located, Problem> {
        let session = self.open(&access).await?;
        let lookups = self.lookups(&session, naming);
        // The endpoint comes first, since a conflict over it says more than one over its group.
        let endpoint = Box::pin(self.own_endpoint(&lookups, naming)).await?;
        let group = Box::pin(self.own_group(&lookups, naming)).await?;
        Ok(Located { session, access, group, endpoint, misfit: None, deferred: None })
    }

    pub async fn open(&self, access: &Access) -> Result<Arc<Session>, Problem> {
        self.observer.gateway.open(self.reader, &self.namespace, access).await
    }
}
