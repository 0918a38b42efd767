//! Takes down what no other object wants: records, zones, the endpoint, the group. The garbage collector takes the
//! Service.

use hawser_engine::{MetadataEdit, Notice, Step, Verb};

use super::draft::{Chain, Draft, Part, step};
use super::{Action, EndpointAction, GroupAction, associations, endpoint, group, leftovers, remember, service};
use crate::endpoint::FINALIZER;
use crate::endpoint::world::Presence;
use crate::problem::{Problem, Reason};

pub fn plan(draft: &mut Draft, reason: &str) {
    let mut chain = Chain::of(Part::Record);
    match &draft.world.dns {
        Some(Ok(dns)) => {
            associations::retire(draft, dns, true, true);
            leftovers::remove(draft, &mut chain, dns, reason);
            service::pass_on(draft, &mut chain, dns);
        }
        Some(Err(problem)) => draft.flag(Part::Record, problem.clone()),
        None => {}
    }
    if let Some(notice) = hand_over(draft) {
        return draft.notices.push(notice);
    }
    // Only the endpoint shows that a record is this object's, so it goes after them. Its place in the plan sees to
    // that, and lets the undoing of a create pass over a record or a zone that was adopted.
    let mut chain = Chain { part: Part::Endpoint, open: draft.is_unhindered() };
    // Once the endpoint has gone, nothing else tells in which account the Go operator's group is.
    if draft.is_done() && draft.world.group.get().is_some() {
        draft.memo.home.get_or_insert_with(|| draft.world.home.clone());
    }
    remove_endpoint(draft, &mut chain, reason);
    remove_group(draft, &mut Chain { part: Part::Group, ..chain }, reason);
}

fn wait(draft: &mut Draft, chain: &mut Chain, reason: Reason, message: String) {
    draft.flag(chain.part, Problem::waiting(reason, message));
    chain.open = false;
}

/// An endpoint that a lost reply has hidden needs no wait here: it keeps its group from being deleted.
fn remove_endpoint(draft: &mut Draft, chain: &mut Chain, reason: &str) {
    let (world, known_id) = (draft.world, draft.status.vpc_endpoint_id.clone());
    let is_hidden = draft.memo.new_endpoint.as_ref().is_some_and(|creation| creation.hides(&known_id, draft.now));
    match world.endpoint.get() {
        Some(endpoint) if endpoint.is_live() => {
            let step = step(Verb::Delete, format!("{} ({})", endpoint::resource(draft), endpoint.id), reason).losing(
                "every connection through the endpoint is cut, and a new one gets another id and other addresses",
            );
            let step = step.keyed(endpoint::resource(draft));
            draft.add(chain, step, Some(EndpointAction::Delete { id: endpoint.id.clone() }));
        }
        Some(endpoint) => {
            wait(draft, chain, Reason::State(endpoint.state.clone()), format!("{} is being deleted", endpoint.id));
        }
        None if is_hidden && world.endpoint == Presence::Unseen => {
            wait(draft, chain, Reason::Deleting, format!("EC2 does not show {known_id} yet"));
        }
        None => {}
    }
}

fn remove_group(draft: &mut Draft, chain: &mut Chain, reason: &str) {
    let world = draft.world;
    let may_be_hidden = draft.memo.new_group.as_ref().is_some_and(|creation| creation.is_recent(draft.now));
    match world.group.get() {
        Some(group) => {
            let step = step(Verb::Delete, format!("{} ({})", group::resource(draft), group.id), reason)
                .keyed(group::resource(draft))
                .losing("the group's rules go with it, those added by hand too");
            draft.add(chain, step, Some(GroupAction::Delete { id: group.id.clone() }));
        }
        None if may_be_hidden && world.group == Presence::Unseen => {
            let message = "a recent request may have made a security group that EC2 does not show yet";
            wait(draft, chain, Reason::Deleting, message.to_owned());
        }
        None => {}
    }
}

/// Says that the endpoint stays for another object, if it does.
fn hand_over(draft: &Draft) -> Option<Notice> {
    let heir = draft.world.endpoint_heir()?;
    Some(Notice::handed_over(&format!("{} with its security group", endpoint::resource(draft)), heir))
}

/// The steps of a deletion, which end with the finalizer once AWS shows that nothing is left.
pub fn finish(mut draft: Draft) -> Vec<Step<Action>> {
    if draft.is_done() {
        let notes = draft.notices.iter().map(|notice| format!(". {}", notice.message));
        let complete = format!("Nothing of this object's is left in AWS{}", String::from_iter(notes));
        let release = MetadataEdit::default().remove_finalizer(FINALIZER).needed_on(&draft.object.metadata);
        let release = release.map(|edit| Step::edit_metadata(edit, "nothing is left to delete in AWS"));
        let notice = hand_over(&draft).unwrap_or(Notice::normal("CleanupComplete", complete));
        return Vec::from_iter(release.map(|step| step.announcing(notice)));
    }
    let is_first = !std::mem::replace(&mut draft.memo.cleanup_started, true);
    let notice = is_first.then(|| Notice::normal("CleanupStarted", "Deleting this object's resources in AWS"));
    let remember = remember(&draft).map(|step| Step { notice, ..step });
    remember.into_iter().chain(draft.take_steps()).collect()
}
