//! The pure planner of a collection.

use hawser_engine::{Address, FirstWrites, MetadataEdit, Outcome, Phase, Plan, ResourceWrite, Step, Verb, WriteEffect};

use super::Action;
use super::member::{FIELD_MANAGER, Member, Template, is_as_made_by};
use super::observe::Observed;
use super::view::CollectionView;
use crate::object::{ResourceId, SYNCED};
use crate::problem::{Problem, Reason, as_outcome};

/// For the wait after an upgrade, the whole collection is one part.
const WHOLE: &str = "spec";

pub fn plan(view: CollectionView, phase: Phase, observed: &Observed) -> Plan<Action, Reason> {
    if phase != Phase::Live {
        return Outcome::Ready.into();
    }
    if observed.is_paused {
        return Outcome::Paused.into();
    }
    let first_writes =
        FirstWrites::of(view.metadata, observed.is_older_than_upgrade, || vec![(WHOLE.to_owned(), view.spec)]);
    let edit = first_writes.stored_by(MetadataEdit::default());
    let mut steps =
        Vec::from_iter(Step::edit_if_needed(edit, view.metadata, "note whether the first write needs approval"));
    if let (None, Ok(config)) = (&observed.problem, view.config()) {
        let writes = writes(view, &Template::new(view, config), observed);
        steps.extend(writes.into_iter().map(|step| first_writes.guard(WHOLE, step.unannounced())));
    }
    let problem = observed.problem.clone().or_else(|| match_without_member(view, observed));
    Plan { steps, outcome: problem.map_or(Outcome::Ready, as_outcome) }
}

/// Harmless deletions come first, since they make room under a quota. Those that lose something come last, so that their
/// wait for approval holds up nothing else.
fn writes(view: CollectionView, template: &Template, observed: &Observed) -> Vec<Step<Action>> {
    let unwanted = unmatched(observed).filter(|object| is_as_made_by(view.name(), object.view()));
    let (destructive, mut steps): (Vec<_>, Vec<_>) =
        unwanted.map(|member| delete(view, member)).partition(|step| step.intent.is_destructive());
    for (name, id) in &observed.matches {
        match observed.objects.get(name) {
            None => steps.push(apply(view, template, Verb::Create, name, id)),
            Some(member) if member.belongs_to(view) && !member.is_terminating() => {
                let changes = template.changes(member, id);
                if !changes.is_empty() {
                    let update = apply(view, template, Verb::Update, name, id);
                    steps.push(update.changing(changes).repairing(view.shows(SYNCED)));
                }
            }
            Some(_) => {}
        }
    }
    steps.extend(destructive);
    steps
}

/// The Objects that have the collection's label and no match, and are not yet being deleted.
pub fn unmatched(observed: &Observed) -> impl Iterator<Item = &Member> {
    let is_unmatched =
        |name: &String, object: &Member| !observed.matches.contains_key(name) && !object.is_terminating();
    observed.objects.iter().filter(move |(name, object)| is_unmatched(name, object)).map(|(_, object)| object)
}

pub fn address(view: CollectionView, name: &str) -> Address {
    view.member_type().named(view.tenant, name)
}

fn apply(view: CollectionView, template: &Template, verb: Verb, name: &str, id: &ResourceId) -> Step<Action> {
    let (member, manifest) = (address(view, name), template.manifest(name, id));
    let (reason, if_refused) = match verb {
        Verb::Create => (format!("{id} matches, and has no Object"), Reason::Create),
        _ => ("it differs from what the collection makes".to_owned(), Reason::Update),
    };
    let effect = WriteEffect::Applied { manifest: manifest.clone().into(), manager: FIELD_MANAGER.to_owned() };
    Step::new(verb, member.to_string(), reason)
        .writing(Some(ResourceWrite { address: member.clone(), effect }))
        .by(Action::Apply { member, manifest, if_refused })
}

/// A member holds only a copy, so its deletion loses nothing unless somebody has given it a connection Secret.
fn delete(view: CollectionView, stored: &Member) -> Step<Action> {
    let (spec, uid) = (&stored.spec, stored.view().uid().to_owned());
    let member = address(view, stored.view().name());
    let has_secret = spec.write_connection_secret_to_ref.is_some() || spec.publish_connection_details_to.is_some();
    let target = ResourceId::of(&spec.for_provider.manifest).unwrap_or_default();
    Step::new(Verb::Delete, member.to_string(), format!("{target} is gone or no longer matches"))
        .with_id(&uid)
        .losing_if(has_secret.then(|| format!("the connection Secret of {member} is deleted with it")))
        .writing(Some(ResourceWrite { address: member.clone(), effect: WriteEffect::Deleted }))
        .by(Action::Delete { member, uid })
}

/// Why the first match that cannot have its member has none.
fn match_without_member(view: CollectionView, observed: &Observed) -> Option<Problem> {
    let blocked = observed.matches.iter().find_map(|(name, id)| {
        let why = match observed.objects.get(name)? {
            object if !object.belongs_to(view) => "exists, and is not this collection's",
            object if object.is_terminating() => "is being deleted, and is made again once it has gone",
            _ => return None,
        };
        Some(format!("{id} has no Object: {} {why}", address(view, name)))
    });
    let displaced = |id| format!("{id} has no Object: the Object of another match has the same name");
    blocked.or(observed.displaced.first().map(displaced)).map(|message| Problem::waiting(Reason::Create, message))
}
