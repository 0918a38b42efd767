//! Decides in which account and region to look. Resources stay where they were made, whatever the spec says now.

use std::sync::Arc;

use super::Observer;
use super::lookups::Lookups;
use super::subnets::none_named;
use crate::aws::{AwsClient, Filters};
use crate::credentials::Access;
use crate::endpoint::memo::{Location, Memo, last_status_writer};
use crate::endpoint::naming::{Naming, OPERATOR_TAG};
use crate::endpoint::observation::Observation;
use crate::problem::{Problem, Reason, Result};

impl Observer<'_> {
    /// Starts the observation where the resources are, and returns the lookups that read there.
    pub async fn locate(&self, region: &str, naming: Naming) -> Result<(Lookups, Observation)> {
        let asked = self.asked_access(region);
        let location = self.memo.location.as_ref();
        // The Go operator ignores assumeRoleArn, so what it made is in the account of the base credentials.
        let role_was_ignored =
            self.memo.is_inherited(self.object) && location.is_none_or(|location| location.access.role.is_none());
        if asked.role.is_some() && role_was_ignored {
            let (lookups, mut seen) = self.look(Access { role: None, ..asked }, naming).await?;
            let note = "spec.assumeRoleArn is not used yet".to_owned();
            match seen.endpoint.get() {
                Some(_) => seen.deferred.push(note),
                None => seen.immutable_change = Some(note),
            }
            return Ok((lookups, seen));
        }
        let Some(location) = location else { return self.look(asked, naming).await };
        let Some(difference) = self.difference(&asked, location).await? else { return self.look(asked, naming).await };
        if self.open(&location.access).await?.account != location.account {
            let message = format!("{difference}, and the credentials that they were made with no longer lead there");
            return Err(Problem::stuck(Reason::ImmutableField, message));
        }
        let (lookups, seen) = self.look(location.access.clone(), naming).await?;
        Ok((lookups, Observation { immutable_change: Some(difference), ..seen }))
    }

    pub fn asked_access(&self, region: &str) -> Access {
        Access::new(region, &self.spec.aws_credential_override_ref, &self.spec.assume_role_arn)
    }

    /// Says how the spec leads to another region or account. Other credentials for the same account are no difference.
    async fn difference(&self, asked: &Access, location: &Location) -> Result<Option<String>> {
        let differs = |what, asked: &str, made: &str| {
            (asked != made).then(|| format!("the spec leads to the {what} {asked}, and the resources are in {made}"))
        };
        if let Some(difference) = differs("region", &asked.region, &location.access.region) {
            return Ok(Some(difference));
        }
        match self.open(asked).await {
            Ok(client) => Ok(differs("account", &client.account, &location.account)),
            Err(problem) if self.deleting => Ok(Some(problem.message)),
            Err(problem) => Err(problem),
        }
    }

    /// Finds the group and the endpoint in one account and region. The rest of the observation is yet to be read.
    async fn look(&self, access: Access, naming: Naming) -> Result<(Lookups, Observation)> {
        let mut managed = Filters::of(format!("tag:{}", OPERATOR_TAG.0), OPERATOR_TAG.1);
        // Each hosted control plane has a cluster tag of its own, which would leave its objects nothing to share.
        if !self.spec.is_for_control_plane() {
            managed = managed.and("tag-key", &naming.cluster_key());
        }
        let client = self.open(&access).await?;
        let shared = self.kind.lookups.clone();
        let lookups = Lookups { client, shared, reader: self.reader.clone(), naming: naming.clone(), managed };
        // The endpoint comes first, since a conflict over it says more than one over its group.
        let endpoint = Box::pin(self.own_endpoint(&lookups)).await?;
        let group = Box::pin(self.own_group(&lookups)).await?;
        // hawser writes the memo before it makes anything, and a status afterwards.
        let was_never_served = self.memo == Memo::default() && last_status_writer(self.object).is_none();
        let account = lookups.client.account.clone();
        let seen = Observation {
            location: Location { access, account, infra_id: naming.infra_id.clone(), ..Location::default() },
            naming,
            read_lag: self.kind.settings.aws_read_lag,
            inherited: endpoint.get().is_some() && (was_never_served || self.memo.is_inherited(self.object)),
            deferred: Vec::new(),
            immutable_change: None,
            service_name: None,
            vpc: Err(none_named()),
            subnets: Err(none_named()),
            node_groups: Ok(Default::default()),
            group,
            rules: Vec::new(),
            endpoint,
            heir: None,
            token_spent: false,
            dns: None,
            services: Default::default(),
            refusals: Vec::new(),
        };
        Ok((lookups, seen))
    }

    pub async fn open(&self, access: &Access) -> Result<Arc<AwsClient>> {
        self.kind.connector.open(self.reader, &self.namespace, access).await
    }
}
