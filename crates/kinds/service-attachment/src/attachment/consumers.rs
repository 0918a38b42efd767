//! Compares accept and reject lists, in any order and with each project under its id or its number.

use std::collections::BTreeMap;

use serde::Serialize;

use super::wire::Accepted;
use crate::google::Aliases;
use crate::google::link::is_number;

/// The consumers of one list with their connection limits.
#[derive(Serialize)]
pub struct Consumers<'a>(BTreeMap<&'a str, Option<u32>>);

#[derive(Debug, PartialEq, Eq)]
pub enum Likeness {
    Same,
    /// The same if ids on one side stand for numbers on the other, which only Google can tell.
    Respelled,
    Different,
}

impl<'a> Consumers<'a> {
    pub fn accepted(entries: &'a [Accepted], aliases: &'a Aliases) -> Self {
        Self(entries.iter().map(|entry| (aliases.canonical(entry.consumer()), entry.connection_limit)).collect())
    }

    pub fn rejected(projects: &'a [String], aliases: &'a Aliases) -> Self {
        Self(projects.iter().map(|project| (aliases.canonical(project), None)).collect())
    }

    pub fn contains(&self, consumer: &str) -> bool {
        self.0.contains_key(consumer)
    }

    pub fn limit(&self, consumer: &str) -> Option<u32> {
        *self.0.get(consumer)?
    }

    /// A wanted entry without a limit matches any; a live one without a limit has zero.
    pub fn likeness(&self, live: &Self) -> Likeness {
        let fits = |wanted: Option<u32>, live: Option<u32>| wanted.is_none_or(|limit| limit == live.unwrap_or(0));
        let conflicts = self.0.iter().any(|(who, limit)| live.0.get(who).is_some_and(|live| !fits(*limit, *live)));
        if conflicts || self.0.len() != live.0.len() {
            return Likeness::Different;
        }
        let (mut missing, mut surplus) = (self.not_in(live), live.not_in(self));
        if missing.is_empty() {
            return Likeness::Same;
        }
        // Entries that insist on a limit choose their counterpart first.
        missing.sort_by_key(|(_, limit)| limit.is_none());
        for (by_number, limit) in missing {
            match surplus.iter().position(|(other_by_number, live)| *other_by_number != by_number && fits(limit, *live))
            {
                Some(counterpart) => surplus.swap_remove(counterpart),
                None => return Likeness::Different,
            };
        }
        Likeness::Respelled
    }

    /// For each entry that `other` lacks: whether it is a number, and its limit.
    fn not_in(&self, other: &Self) -> Vec<(bool, Option<u32>)> {
        let lacking = self.0.iter().filter(|(who, _)| !other.0.contains_key(*who));
        lacking.map(|(who, limit)| (is_number(who), *limit)).collect()
    }
}
