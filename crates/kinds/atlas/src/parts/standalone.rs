//! Serves one part as a kind of its own.

use hawser_engine::{Applied, ClusterError, Invalid, Notice, Reader, Writer};
use jiff::Timestamp;
use kube::core::object::{HasSpec, HasStatus};
use kube::{CustomResourceExt, Resource};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::Part;
use crate::client::{self, Api};
use crate::lifecycle::{
    Because, Home, Installation, Managed, Outcome, Plan, Problem, Reason, Successor, View, ownership,
};

/// A kind that is one part and nothing else. This makes it [`Managed`], where the items of the same names are explained.
pub trait Standalone: Send + Sync + Sized + 'static {
    type Object: Resource<DynamicType = ()>
        + CustomResourceExt
        + HasSpec<Spec = Self::Spec>
        + HasStatus<Status = Self::Status>
        + DeserializeOwned
        + Send
        + Sync;
    type Spec: Serialize + DeserializeOwned + Send + Sync;
    type Status: Serialize + DeserializeOwned + Clone + Default + Send;
    type Part: Part<Self>;

    const REASONS: &'static [Reason];
    /// If objects share the resource, the part itself must spare what the others name.
    const IS_SHARED: bool = false;

    fn home(spec: &Self::Spec, namespace: &str) -> Home;

    fn resource(spec: &Self::Spec) -> String;

    fn has_resource(status: &Self::Status) -> bool;

    fn status(view: &View<Self>, part: &Self::Part) -> Self::Status;

    /// What the spec makes in Atlas, for the warning that it stays there.
    fn contents(spec: &Self::Spec, _now: Timestamp) -> String {
        Self::resource(spec)
    }

    /// Adds what the part needs from Kubernetes, such as the other objects that name its items.
    fn read_kubernetes(
        _view: &View<Self>,
        _part: &mut Self::Part,
        _api: &Api,
        _reader: &Reader,
    ) -> impl Future<Output = Result<(), ClusterError>> + Send {
        async { Ok(()) }
    }
}

impl<K: Standalone> Managed for K {
    type Object = K::Object;
    type Spec = K::Spec;
    type Status = K::Status;
    type State = K::Part;
    type Action = <K::Part as Part<K>>::Action;

    const CONDITIONS: &'static [&'static str] = &[K::Part::CONDITION];
    const REASONS: &'static [Reason] = K::REASONS;
    const IS_SHARED: bool = K::IS_SHARED;

    fn home(spec: &K::Spec, namespace: &str) -> Home {
        K::home(spec, namespace)
    }

    fn resource(spec: &K::Spec) -> Option<String> {
        Some(K::resource(spec))
    }

    fn has_resource(status: &K::Status) -> bool {
        K::has_resource(status)
    }

    fn exists(part: &K::Part) -> bool {
        part.exists()
    }

    fn check(view: &View<K>) -> Vec<Invalid> {
        K::Part::check(view.spec)
    }

    async fn observe(view: &View<'_, K>, api: &Api, reader: &Reader, _: &Installation) -> Result<K::Part, Problem> {
        let mut part = Self::find(view, api).await.because(K::Part::UNREAD)?;
        K::read_kubernetes(view, &mut part, api, reader).await?;
        Ok(part)
    }

    async fn find(view: &View<'_, K>, api: &Api) -> client::Result<K::Part> {
        K::Part::read(&here(view), api).await
    }

    fn plan(view: &View<K>, part: &K::Part) -> Plan<Self::Action> {
        let mut plan = part.plan(&here(view));
        if let Some(former) = view.history.all().next_back().filter(|latest| is_elsewhere(view, latest)) {
            let warning = stays(view, former, "the spec names another project or resource");
            plan.steps.splice(..0, view.record_attempt().map(|step| step.announcing(warning)));
        }
        plan
    }

    fn plan_deletion(view: &View<K>, part: &K::Part) -> Plan<Self::Action> {
        part.plan_deletion(&here(view))
    }

    async fn apply(action: Self::Action, part: &mut K::Part, api: &Api, _: &Writer) -> Result<Applied, Problem> {
        part.apply(action, api).await.map(|()| Applied::Recorded)
    }

    fn status(view: &View<K>, part: &K::Part, _: &Outcome) -> K::Status {
        K::status(&here(view), part)
    }

    async fn successor(
        view: &View<'_, K>,
        part: &mut K::Part,
        api: &Api,
        reader: &Reader,
    ) -> Result<Option<Successor>, Problem> {
        let successor = ownership::successor(&here(view), api, reader).await?;
        K::read_kubernetes(view, part, api, reader).await?;
        Ok(if K::IS_SHARED && matches!(successor, Some(Successor::Heir(_))) { None } else { successor })
    }

    fn left_behind(view: &View<K>) -> Option<Notice> {
        K::has_resource(&view.status()).then(|| stays(view, view.spec, "the resource policy keeps it"))
    }

    fn remarks(view: &View<K>, part: &K::Part) -> Vec<Notice> {
        part.remarks(&here(view))
    }

    fn doubts(spec: &K::Spec) -> Vec<Invalid> {
        K::Part::doubts(spec)
    }

    fn expiries(spec: &K::Spec) -> Vec<Timestamp> {
        K::Part::expiries(spec)
    }
}

/// Whether an earlier spec named another project or resource than the present one.
pub fn is_elsewhere<K: Standalone>(view: &View<K>, earlier: &K::Spec) -> bool {
    let place = |spec| (K::home(spec, view.namespace()).project_key(), K::resource(spec));
    place(earlier) != place(view.spec)
}

/// The view without such specs. What they made stays, and they give no right to remove anything here.
fn here<'a, K: Standalone>(view: &View<'a, K>) -> View<'a, K> {
    let mut here = View::<K>::of(view.object, view.now);
    here.history.applied.take_if(|spec| is_elsewhere(view, spec));
    here.history.tried.retain(|spec| !is_elsewhere(view, spec));
    here
}

fn stays<K: Standalone>(view: &View<K>, spec: &K::Spec, why: &str) -> Notice {
    Notice::warning("LeftInAtlas", format!("{} stays in Atlas, because {why}", K::contents(spec, view.now))).for_plans()
}
