//! What to add to an access list, what to remove from it, and what to leave alone.

use std::collections::BTreeSet;

use hawser_engine::{Address, Change, Notice, Step, Verb};
use jiff::Timestamp;
use serde_json::json;

use super::activation::Activation;
use super::entry::{self, Entries, Source, by_source, expiry, is_expired};
use super::{AccessList, Action, HasAccessList};
use crate::api::AccessEntry;
use crate::lifecycle::{Decoded, Outcome, Plan};
use crate::omitted;
use crate::parts::keyed::Keyed;
use crate::sharing::{self, Sharer};

/// The dates that still hold for temporary entries which the spec lists, but no longer with a date.
fn omitted_dates<M: HasAccessList>(view: &Decoded<M>, earlier: &[Entries], in_atlas: &Entries) -> omitted::Dates {
    let noted = omitted::recall_dates(view.metadata());
    let holding_date = |source: Source| {
        let last_listed = earlier.iter().rev().find_map(|list| list.get(&source).and_then(expiry));
        let last_known = last_listed.or(noted.get(&source.to_string()).copied())?;
        let date = in_atlas.get(&source).map_or(Some(last_known), expiry)?;
        Some((source.to_string(), date))
    };
    let (undated, dated): (Vec<&AccessEntry>, Vec<&AccessEntry>) =
        M::listed(view.spec).iter().partition(|entry| entry.delete_after_date.is_none());
    let dated = by_source(dated);
    by_source(undated).into_keys().filter(|source| !dated.contains_key(source)).filter_map(holding_date).collect()
}

/// The spec's list beside Atlas's, the object's earlier ones and those of the objects that share the project.
pub struct Comparison<'a, M: HasAccessList> {
    view: &'a Decoded<'a, M>,
    state: &'a AccessList,
    wanted: Entries,
    earlier: Vec<Entries>,
    noted: BTreeSet<String>,
    omitted_dates: omitted::Dates,
    shared: Vec<(&'a Sharer<Vec<AccessEntry>>, Entries)>,
}

impl<'a, M: HasAccessList> Comparison<'a, M> {
    pub fn of(view: &'a Decoded<'a, M>, state: &'a AccessList) -> Self {
        let earlier: Vec<Entries> = view.history.all().map(|spec| by_source(M::listed(spec))).collect();
        let mut omitted_dates = omitted_dates(view, &earlier, &state.entries);
        // An approval makes these entries permanent. It brings back none that has expired or gone.
        if view.is_left_alone_approved {
            let present: BTreeSet<_> = state.entries.keys().map(Source::to_string).collect();
            omitted_dates.retain(|source, date| *date <= view.now || !present.contains(source));
        }
        let mut wanted = entry::wanted(M::listed(view.spec), view.now);
        wanted.retain(|source, _| omitted_dates.get(&source.to_string()).is_none_or(|date| *date > view.now));
        let shared = state.sharers.iter().map(|it| (it, entry::wanted(&it.object, view.now))).collect();
        Self { view, state, wanted, earlier, noted: M::noted_sources(view), omitted_dates, shared }
    }

    /// Adds before it removes, so that a changed network never locks its users out.
    pub fn plan(&self) -> Plan<Action> {
        let keyed = self.keyed();
        let mut steps = Vec::from_iter(M::record_expired(self.view));
        steps.extend(self.additions());
        steps.extend(self.overdue().iter().map(|source| removal(source, "its deleteAfterDate has passed")));
        let mut left_over = Vec::new();
        for source in &keyed.dropped {
            match M::entries(self.view.spec) {
                Some(_) => steps.push(removal(source, "it was removed from the spec")),
                None if self.view.is_left_alone_approved => steps.push(removal(source, "its list is left out")),
                None => left_over.push(source.to_string()),
            }
        }
        steps.extend(omitted::remember(self.view.metadata(), &left_over));
        steps.extend(omitted::remember_dates(self.view.metadata(), &self.omitted_dates));

        let dispute = self.wanted.iter().find_map(|(source, entry)| Some((source, self.opponent(source, entry)?)));
        let outcome = match (dispute, keyed.missing().next()) {
            (Some((source, other)), _) => {
                sharing::conflict(&format!("values of comment or deleteAfterDate for {source}"), other)
            }
            (None, Some(source)) => Activation::Pending(source.clone()).outcome::<M>(),
            (None, None) => self.state.activation.outcome::<M>(),
        };
        Plan { steps, outcome }
    }

    /// Removes the entries that the object has applied and that no other object lists.
    pub fn plan_deletion(&self) -> Plan<Action> {
        let own = self.held().into_iter().filter(|it| self.was_listed(it) && self.listings(it).next().is_none());
        Plan { steps: own.map(|it| removal(&it, "its object is being deleted")).collect(), outcome: Outcome::Ready }
    }

    /// Atlas's entries that the object wants, or has yet to remove.
    pub fn held(&self) -> BTreeSet<Source> {
        let Keyed { wanted, dropped } = self.keyed();
        wanted.into_iter().filter_map(|(_, present)| present).chain(dropped).cloned().chain(self.overdue()).collect()
    }

    pub fn remarks(&self) -> Vec<Notice> {
        let mut remarks = Vec::new();
        let dropped: Vec<_> = self.keyed().dropped.iter().map(ToString::to_string).collect();
        if M::entries(self.view.spec).is_none() && !self.view.is_left_alone_approved && !dropped.is_empty() {
            remarks.push(format!(
                "{} is left out, so Atlas still admits {}; set it to [] to remove them",
                M::FIELD,
                dropped.join(", ")
            ));
        }
        for (source, entry) in &self.wanted {
            if let Some(date) = expiry(entry)
                && self.opponent(source, entry).is_none()
                && expiry(&self.to_send(source, entry)) != Some(date)
            {
                remarks.push(format!(
                    "Atlas would keep the access list entry {source} beyond {date}, so hawser removes it then; to keep \
                     it, remove its deleteAfterDate"
                ));
            }
        }
        for (source, date) in &self.omitted_dates {
            remarks.push(format!(
                "the deleteAfterDate of {source} is left out, so its access still ends at {date}; set it to never to \
                 make the entry permanent"
            ));
        }
        let overdue = self.overdue();
        for source in self.expired_and_present().keys().filter(|source| !overdue.contains(source)) {
            remarks.push(match self.listings(source).next() {
                Some((other, _)) => format!("the expired entry {source} stays, because {} lists it", other.address),
                None => format!(
                    "Atlas admits {source} although its deleteAfterDate has passed, and somebody else may have added \
                     it; to remove it, delete the entry from {}",
                    M::FIELD
                ),
            });
        }
        remarks.into_iter().map(Notice::left_alone).collect()
    }

    /// The spec's entries whose date has passed, once hawser has removed those that it must.
    pub fn expired(&self) -> Vec<AccessEntry> {
        let overdue = self.overdue();
        let is_overdue = |entry: &AccessEntry| Source::of(entry).is_ok_and(|source| overdue.contains(&source));
        let listed = M::listed(self.view.spec).iter();
        listed.filter(|entry| is_expired(entry, self.view.now) && !is_overdue(entry)).cloned().collect()
    }

    fn expired_and_present(&self) -> Entries {
        let mut entries = by_source(M::listed(self.view.spec));
        entries.retain(|source, _| !self.wanted.contains_key(source) && self.state.entries.contains_key(source));
        entries
    }

    /// The entries that have just expired, that Atlas has not removed, and that no other object lists.
    fn overdue(&self) -> BTreeSet<Source> {
        let mut entries = self.expired_and_present();
        M::keep_newly_expired(self.view, &mut entries);
        entries.into_keys().filter(|source| self.listings(source).next().is_none()).collect()
    }

    /// An entry counts as dropped if this object used to list it, and no object lists it now.
    fn keyed(&self) -> Keyed<&Source, &Source> {
        let listed = by_source(M::listed(self.view.spec));
        let is_listed = |source: &Source| listed.contains_key(source) || self.listings(source).next().is_some();
        let present = self.state.entries.keys();
        let owned = present.clone().filter(|source| self.was_listed(source) && !is_listed(source));
        Keyed::compare(self.wanted.keys().map(|it| (it, it)), present.map(|it| (it, it)), owned)
    }

    /// Whether a spec that the object has applied or tried listed this source.
    pub fn was_listed(&self, source: &Source) -> bool {
        self.had(source, |_| true) || self.noted.contains(&source.to_string())
    }

    /// How other objects list this source.
    fn listings(&self, source: &Source) -> impl Iterator<Item = (&Sharer<Vec<AccessEntry>>, &AccessEntry)> {
        self.shared.iter().filter_map(move |(sharer, entries)| Some((*sharer, entries.get(source)?)))
    }

    /// The object that wants this entry otherwise and has its way. No comment agrees with any comment.
    fn opponent(&self, source: &Source, entry: &AccessEntry) -> Option<&Address> {
        let differs = |theirs: &AccessEntry| {
            let has_two_comments = theirs.comment.is_some() && entry.comment.is_some();
            expiry(theirs) != expiry(entry) || (has_two_comments && theirs.comment != entry.comment)
        };
        let mut listings = self.listings(source);
        listings.find(|(sharer, theirs)| sharer.has_precedence && differs(theirs)).map(|(sharer, _)| &sharer.address)
    }

    fn additions(&self) -> Option<Step<Action>> {
        let (mut entries, mut changes, mut losses) = (Vec::new(), Vec::new(), Vec::new());
        let noted = omitted::recall_dates(self.view.metadata());
        let had_a_date =
            |source: &Source| self.had(source, |it| expiry(it).is_some()) || noted.contains_key(&source.to_string());
        for (source, entry) in self.wanted.iter().filter(|(source, entry)| self.opponent(source, entry).is_none()) {
            let (present, entry) = (self.state.entries.get(source), self.to_send(source, entry));
            match (present.and_then(expiry), expiry(&entry)) {
                (Some(from), Some(to)) if to < from => losses.push(format!("{source} loses its access earlier")),
                (Some(_), None) if had_a_date(source) => {
                    losses.push(format!("the access of {source} no longer expires"));
                }
                _ => {}
            }
            if present != Some(&entry) {
                changes.extend(Change::between(&format!("[{source}]"), &json!(present), &json!(entry)));
                entries.push(entry);
            }
        }
        let step = Step::new(Verb::Update, "access list", "entries are missing or differ")
            .changing(changes)
            .losing_if((!losses.is_empty()).then(|| losses.join(", and ")))
            .repairing(self.view.is_unedited());
        (!entries.is_empty()).then(|| step.by(Action::Add(entries)))
    }

    /// The entry as Atlas is to have it.
    fn to_send(&self, source: &Source, entry: &AccessEntry) -> AccessEntry {
        let asked = expiry(entry).or(self.omitted_dates.get(&source.to_string()).copied());
        let Some(present) = self.state.entries.get(source) else { return source.entry(entry.comment.clone(), asked) };
        let is_comment_dropped =
            self.had(source, |it| it.comment.is_some()) && self.listings(source).all(|(_, it)| it.comment.is_none());
        let kept_comment = if is_comment_dropped { None } else { present.comment.clone() };
        let date = match (expiry(present), asked) {
            // Atlas cannot make a permanent entry temporary.
            (None, _) => None,
            (Some(later), Some(date)) if date < later && !self.is_new_date(source, date) => Some(later),
            (Some(_), date) => date,
        };
        source.entry(entry.comment.clone().or(kept_comment), date)
    }

    fn had(&self, source: &Source, test: impl Fn(&AccessEntry) -> bool) -> bool {
        self.earlier.iter().any(|list| list.get(source).is_some_and(&test))
    }

    fn is_new_date(&self, source: &Source, date: Timestamp) -> bool {
        self.earlier.iter().any(|list| list.get(source).and_then(expiry) != Some(date))
    }
}

fn removal(source: &Source, why: &str) -> Step<Action> {
    Step::new(Verb::Delete, format!("access list entry {source}"), why)
        .losing(format!("clients in {source} can no longer connect, unless another entry admits them"))
        .by(Action::Remove(source.clone()))
}
