//! A part that one field of a project's or a deployment's spec describes, and that succeeds or fails by itself.

use hawser_engine::{Address, ClusterError, Reader};
use schemars::JsonSchema;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::api::Lenient;
use crate::lifecycle::{Decoded, Managed, Outcome, Part, Reason, Surroundings, says_something, without_zeros};

/// Its [`Part`] is read and planned only while it [is in use](Self::is_in_use) and has no mistake.
pub trait Field<M: Managed>: Part<M> {
    type Spec: Serialize + DeserializeOwned + JsonSchema + 'static;

    /// JSON pointers to the fields of the spec that describe the part. The first names it.
    const POINTERS: &'static [&'static str];
    /// The reasons that it [declares](Reason::Declared).
    const REASONS: &'static [Reason];
    /// Whether objects that share a project each list items of their own, which the part then tells apart. If not,
    /// they must agree on the whole field, and the one without precedence reports a conflict.
    const IS_SHARED_BY_ITEM: bool = false;
    /// Whether [`Part::plan_deletion`] has anything to do when the object is deleted. If not, it is not read then.
    const GOES_FIRST: bool = false;

    fn field(spec: &M::Spec) -> Option<&Lenient<Self::Spec>>;

    fn wanted(spec: &M::Spec) -> Option<&Self::Spec> {
        Self::field(spec)?.get()
    }

    /// Whether the field has more than the empty values that Go programs write. The part then has a condition.
    fn is_set(spec: &M::Spec) -> bool {
        Self::field(spec).is_some_and(|field| says_something(field.written()))
    }

    /// Whether there may be anything to do. A part that is not in use costs no call.
    fn is_in_use(view: &Decoded<M>) -> bool {
        Self::is_set(view.spec) || view.history.had(Self::is_set) || view.has_note_of(Self::CONDITION)
    }

    /// Whether the field has been applied as it stands, so that a write repairs drift.
    fn is_unedited(view: &Decoded<M>) -> bool {
        view.history.applied.is_some()
            && view.history.all().all(|it| Self::wanted_json(it) == Self::wanted_json(view.spec))
    }

    /// The field as hawser understands it, for comparing two specs.
    fn wanted_json(spec: &M::Spec) -> Value {
        without_zeros(json!(Self::wanted(spec)))
    }

    /// Adds the objects of other kinds that may name the same items, with [`Surroundings::add_members`].
    fn find_rivals(
        _view: &Decoded<M>,
        _project_id: &str,
        _reader: &Reader,
        _surroundings: &mut Surroundings,
    ) -> impl Future<Output = Result<(), ClusterError>> + Send {
        async { Ok(()) }
    }

    /// Sets the part's own fields of the status, which are otherwise as they were. `outcome` is the whole object's.
    fn write_status(&self, _view: &Decoded<M>, _outcome: &Outcome, _status: &mut M::Status) {}

    /// Clears those fields, once the part is not in use.
    fn clear_status(_status: &mut M::Status) {}

    /// The keys under which the objects that the field refers to find their users: their addresses.
    fn claims(spec: &M::Spec, namespace: &str) -> Vec<String> {
        let referents = Self::referents(spec, namespace);
        referents.iter().filter(|it| it.type_.kind != "Secret").map(Address::to_string).collect()
    }
}

/// Declares `Fields`, which holds the [`Field`]s of a kind in the order of their work, and their `FieldAction`.
macro_rules! fields {
    ($kind:ty: $($name:ident: $variant:ident($part:ty),)*) => {
        #[derive(Default)]
        pub struct Fields {
            $(pub $name: $crate::parts::independent::Independent<$part>,)*
        }

        #[derive(Clone, Debug, PartialEq)]
        pub enum FieldAction {
            $($variant(Box<<$part as $crate::lifecycle::Part<$kind>>::Action>),)*
        }

        const _: () = {
            use hawser_engine::{Address, Applied, Invalid, Reader};
            use $crate::client::Api;
            use $crate::lifecycle::{ActionOf, Decoded, Managed, Outcome, Part, Reason, Surroundings};
            use $crate::parts::field::Field;
            use $crate::parts::independent::{self, Parts};
            type Spec = <$kind as Managed>::Spec;

            impl Fields {
                /// Adds what the parts that are in use need from Kubernetes.
                pub async fn look_around(view: &Decoded<'_, $kind>, api: &Api, reader: &Reader, around: &mut Surroundings) {
                    $(independent::look_around::<$kind, $part>(view, api, reader, around).await;)*
                }

                /// `api` is `None` while what holds the parts has yet to be made.
                pub async fn observe(view: &Decoded<'_, $kind>, api: Option<&Api>, around: &Surroundings) -> Self {
                    Self { $($name: Box::pin(independent::observe(view, api, around)).await,)* }
                }

                pub async fn read_for_deletion(view: &Decoded<'_, $kind>, api: &Api) -> Self {
                    Self { $($name: Box::pin(independent::read_for_deletion(view, api)).await,)* }
                }

                pub fn add_to(&self, parts: &mut Parts<$kind>, wrap: fn(FieldAction) -> ActionOf<$kind>) {
                    $(parts.add(&self.$name, |action| wrap(FieldAction::$variant(Box::new(action))));)*
                }

                pub async fn apply(&mut self, action: FieldAction, api: &Api) -> Applied {
                    match action {
                        $(FieldAction::$variant(action) => {
                            Box::pin(independent::apply::<$kind, _>(&mut self.$name, *action, api)).await
                        })*
                    }
                }

                pub fn write_status(
                    &self,
                    view: &Decoded<$kind>,
                    outcome: &Outcome,
                    status: &mut <$kind as Managed>::Status,
                ) {
                    $(independent::write_status(&self.$name, view, outcome, status);)*
                }

                pub fn any_in_use(view: &Decoded<$kind>) -> bool {
                    [$(<$part as Field<$kind>>::is_in_use(view)),*].contains(&true)
                }

                /// The pointers of each part.
                pub fn pointers() -> Vec<&'static [&'static str]> {
                    vec![$(<$part as Field<$kind>>::POINTERS),*]
                }

                pub fn reasons() -> Vec<Reason> {
                    [$(<$part as Field<$kind>>::REASONS),*].concat()
                }

                pub fn faults(view: &Decoded<$kind>) -> Vec<Invalid> {
                    [$(independent::faults::<$kind, $part>(view)),*].concat()
                }

                pub fn doubts(spec: &Spec) -> Vec<Invalid> {
                    [$(<$part as Part<$kind>>::doubts(spec)),*].concat()
                }

                pub fn referents(spec: &Spec, namespace: &str) -> Vec<Address> {
                    [$(<$part as Part<$kind>>::referents(spec, namespace)),*].concat()
                }

                pub fn claims(spec: &Spec, namespace: &str) -> Vec<String> {
                    [$(<$part as Field<$kind>>::claims(spec, namespace)),*].concat()
                }
            }
        };
    };
}

pub(crate) use fields;
