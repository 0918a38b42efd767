//! When two spellings mean one project. Google takes a project's id or its number, and may store the other.

use std::collections::{BTreeMap, BTreeSet};

use super::link::{after_projects, is_number};

/// The project numbers whose id is known.
#[derive(Clone, Debug, Default)]
pub struct Aliases {
    ids: BTreeMap<String, String>,
    /// The reverse of `ids`.
    numbers: BTreeMap<String, BTreeSet<String>>,
}

impl Aliases {
    /// Notes that both spell one project.
    pub fn tie(&mut self, one: &str, other: &str) {
        let (number, id) = match (is_number(one), is_number(other)) {
            (true, false) => (one, other),
            (false, true) => (other, one),
            _ => return,
        };
        if let Some(earlier_id) = self.ids.insert(number.to_owned(), id.to_owned()) {
            self.numbers.entry(earlier_id).or_default().remove(number);
        }
        self.numbers.entry(id.to_owned()).or_default().insert(number.to_owned());
    }

    /// The project's id if that is known, and otherwise what was given.
    pub fn canonical<'a>(&'a self, project: &'a str) -> &'a str {
        self.ids.get(project).map_or(project, String::as_str)
    }

    /// All that has this [canonical](Self::canonical) form, numbers first.
    pub fn spellings<'a>(&'a self, canonical: &'a str) -> impl Iterator<Item = &'a str> {
        let numbers = self.numbers.get(canonical).into_iter().flatten().map(String::as_str);
        numbers.chain((!self.ids.contains_key(canonical)).then_some(canonical))
    }

    /// Equal, or a number and an id that nothing shows to be different projects.
    pub fn may_be_same(&self, one: &str, other: &str) -> bool {
        let (one, other) = (self.canonical(one), self.canonical(other));
        one == other || (is_number(one) != is_number(other) && !self.has_number(one) && !self.has_number(other))
    }

    /// Compares links whatever their host and API version. One that names no project is in `project`.
    pub fn same_resource(&self, one: &str, other: &str, project: &str) -> bool {
        let [one, other] = [one, other]
            .map(|link| after_projects(link).and_then(|path| path.split_once('/')).unwrap_or((project, link)));
        one.1 == other.1 && self.may_be_same(one.0, other.0)
    }

    fn has_number(&self, id: &str) -> bool {
        self.numbers.get(id).is_some_and(|numbers| !numbers.is_empty())
    }
}

/// A list of projects in which each look-up is quick. An accept list can have thousands of entries.
pub struct Projects<'a> {
    aliases: &'a Aliases,
    canonical: BTreeSet<&'a str>,
    /// One number whose id is not known, and one id whose number is not, if the list has such.
    half_known: [Option<&'a str>; 2],
}

impl<'a> Projects<'a> {
    pub fn of(projects: impl IntoIterator<Item = &'a str>, aliases: &'a Aliases) -> Self {
        let canonical: BTreeSet<_> = projects.into_iter().map(|project| aliases.canonical(project)).collect();
        let number = canonical.iter().copied().find(|project| is_number(project));
        let id = canonical.iter().copied().find(|project| !is_number(project) && !aliases.has_number(project));
        Self { aliases, canonical, half_known: [number, id] }
    }

    pub fn contains(&self, project: &str) -> bool {
        self.canonical.contains(self.aliases.canonical(project))
    }

    /// For a project that is not in the list: an entry that [may be the same](Aliases::may_be_same) in another spelling.
    pub fn lookalike(&self, project: &str) -> Option<&'a str> {
        self.half_known.into_iter().flatten().find(|listed| self.aliases.may_be_same(listed, project))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_number_matches_any_id_until_either_is_known_better() {
        let mut aliases = Aliases::default();
        assert!(aliases.may_be_same("shop", "1") && !aliases.may_be_same("2", "1"));
        aliases.tie("shop", "2");
        assert!(aliases.may_be_same("2", "shop") && aliases.may_be_same("bank", "1"));
        assert!(!aliases.may_be_same("shop", "1") && !aliases.may_be_same("bank", "2"));
    }

    #[test]
    fn a_list_has_a_lookalike_exactly_if_one_of_its_entries_may_be_the_same() {
        let mut aliases = Aliases::default();
        aliases.tie("ant", "1");
        aliases.tie("bee", "2");
        let all = ["ant", "bee", "cat", "dog", "1", "2", "3", "4"];
        for chosen in 0..1_u32 << all.len() {
            let list: Vec<_> =
                (0..all.len()).filter(|index| chosen >> index & 1 == 1).map(|index| all[index]).collect();
            let projects = Projects::of(list.iter().copied(), &aliases);
            for project in all.into_iter().filter(|project| !projects.contains(project)) {
                let may_be_listed = list.iter().any(|listed| aliases.may_be_same(listed, project));
                assert_eq!(projects.lookalike(project).is_some(), may_be_listed, "{project} in {list:?}");
            }
        }
    }
}
