//! The loop of the provider configs: count the Objects that use one, and keep it until they are gone.

use std::marker::PhantomData;

use hawser_engine::{
    Address, Advice, Applied, Condition, CrdObject, Describe, Invalid, Kind, MetadataEdit, Notice, Outcome, Phase,
    Plan, Problem, Reader, Report, Step, Subject, Timing, Writer,
};
use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::CustomResourceDefinition;
use kube::ResourceExt;

use crate::api::{
    ClusterObject, ClusterProviderConfig, ConfigSpec, ConfigStatus, NamespacedObject, NamespacedProviderConfig,
    ProviderConfig, crds,
};
use crate::connect::{ConfigName, Route};
use crate::object::Objects;

const IN_USE: &str = "in-use.crossplane.io";

pub trait AnyConfig: CrdObject {
    /// The kind of Object that can use this config.
    type Users: Kind;

    fn config_name(&self) -> ConfigName;
    fn config(&self) -> &ConfigSpec;
}

impl AnyConfig for ProviderConfig {
    type Users = Objects<ClusterObject>;

    fn config_name(&self) -> ConfigName {
        ConfigName::Cluster(self.name_any())
    }

    fn config(&self) -> &ConfigSpec {
        &self.spec
    }
}

impl AnyConfig for ClusterProviderConfig {
    type Users = Objects<NamespacedObject>;

    fn config_name(&self) -> ConfigName {
        ConfigName::Shared(self.name_any())
    }

    fn config(&self) -> &ConfigSpec {
        &self.spec.0
    }
}

impl AnyConfig for NamespacedProviderConfig {
    type Users = Objects<NamespacedObject>;

    fn config_name(&self) -> ConfigName {
        ConfigName::Tenant { namespace: self.namespace().unwrap_or_default(), name: self.name_any() }
    }

    fn config(&self) -> &ConfigSpec {
        &self.spec.0
    }
}

pub struct Configs<C>(pub PhantomData<C>);

impl<C: AnyConfig> Describe for Configs<C> {
    type Object = C;

    // provider-kubernetes gives a config no Ready condition, so its absence says nothing.
    const REPORTS_READINESS: bool = false;

    fn undecodable(problem: &str) -> Vec<Condition> {
        vec![Condition::new("Ready", false, "Unavailable", problem)]
    }

    fn crd() -> CustomResourceDefinition {
        crds::config::<C>()
    }

    fn check(config: &C) -> Vec<Invalid> {
        Route::of(config.config()).err().into_iter().collect()
    }

    fn dependencies(config: &C) -> Vec<Address> {
        Route::of(config.config()).map(|route| route.secrets()).unwrap_or_default()
    }

    fn advice(condition: &Condition) -> Option<Advice> {
        match condition.reason.as_str() {
            "InUse" => Some(Advice::Act("Delete the Objects that use this config, or point them at another.")),
            "Unavailable" => Some(Advice::Act("Correct the field that the message names.")),
            _ => None,
        }
    }
}

impl<C: AnyConfig> Kind for Configs<C> {
    type Status = ConfigStatus;
    /// How many Objects use the config. Usages would not do: a foreground deletion collects the usage while its Object
    /// still needs the config.
    type Observed = usize;
    type Action = std::convert::Infallible;
    type Reason = ();

    const FINALIZERS: &'static [&'static str] = &[IN_USE];
    const TIMING: Timing = Timing { resync: None, ..Timing::DEFAULT };

    async fn observe(&self, subject: &Subject<C>, reader: &Reader) -> Result<usize, Problem<()>> {
        if subject.phase == Phase::Released {
            return Ok(0);
        }
        Ok(reader.count_claimants::<C::Users>(&subject.object.config_name().key()).await?)
    }

    fn plan(subject: &Subject<C>, users: &usize) -> Plan<Self::Action, ()> {
        let edit = MetadataEdit::default();
        let (edit, why) = match subject.phase {
            Phase::Live => (edit.add_finalizer(IN_USE), "Objects may come to need it"),
            _ if *users > 0 => return Outcome::waiting((), in_use(*users)).into(),
            _ => (edit.remove_finalizer(IN_USE), "no Object needs it"),
        };
        let step = Step::edit_if_needed(edit, subject.object.meta(), why);
        let fault = Invalid::summarize(&Self::check(&subject.object));
        Plan { steps: Vec::from_iter(step), outcome: fault.map_or(Outcome::Ready, |fault| Outcome::stuck((), fault)) }
    }

    async fn apply(&self, action: Self::Action, _: &mut usize, _: &Writer) -> Result<Applied, Problem<()>> {
        match action {}
    }

    fn report(subject: &Subject<C>, users: Option<&usize>, outcome: &Outcome<()>) -> Report<ConfigStatus> {
        if *outcome == Outcome::Paused {
            return Report::default();
        }
        let status = users.map(|users| ConfigStatus { users: Some(*users as i64), ..ConfigStatus::default() });
        let mut report = Report { status, retired: vec!["Terminating"], ..Report::default() };
        match outcome {
            Outcome::Waiting(cause) => {
                report.conditions.push(Condition::new("Terminating", true, "InUse", &cause.message));
                report.notices.push(Notice::warning("UsageAccounting", "Objects that use this config hold it back"));
            }
            Outcome::Retry(cause) | Outcome::Stuck(cause) => report.conditions = Self::undecodable(&cause.message),
            _ if subject.phase == Phase::Live => report.conditions.push(Condition::new("Ready", true, "Available", "")),
            _ => {}
        }
        report
    }
}

fn in_use(users: usize) -> String {
    format!("still used by {users} Object{}", if users == 1 { "" } else { "s" })
}
