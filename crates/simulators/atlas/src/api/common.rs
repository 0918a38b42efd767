//! Values and rules that several resources share.

use std::{collections::HashSet, hash::Hash};

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use crate::{
    error::{Result, check, require},
    ids,
};

#[derive(Clone, Copy, Debug, Deserialize, Eq, Hash, PartialEq, Serialize)]
#[serde(rename_all = "UPPERCASE")]
pub enum Cloud {
    Aws,
    Azure,
    Gcp,
}

#[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
#[serde(deny_unknown_fields)]
pub struct Tag {
    key: String,
    value: String,
}

pub fn check_tags(tags: &[Tag]) -> Result<()> {
    let fits = |text: &str| (1..=255).contains(&text.chars().count());
    check(
        tags.iter().all(|tag| fits(&tag.key) && fits(&tag.value)),
        "tags",
        "keys and values have 1 to 255 characters",
    )?;
    check(distinct(tags.iter().map(|tag| &tag.key)), "tags", "a key is repeated")
}

pub fn distinct<T: Eq + Hash>(items: impl IntoIterator<Item = T>) -> bool {
    let mut seen = HashSet::new();
    items.into_iter().all(|item| seen.insert(item))
}

pub fn uniform<T: PartialEq>(items: impl IntoIterator<Item = T>) -> bool {
    let mut items = items.into_iter();
    items.next().is_none_or(|first| items.all(|item| item == first))
}

/// Checks a `deleteAfterDate`, and returns it as Atlas will show it.
pub fn expiry(date: Option<Timestamp>) -> Result<Option<Timestamp>> {
    let Some(date) = date else { return Ok(None) };
    let ahead = date.duration_since(Timestamp::now());
    require(ahead.is_positive(), "EXPIRATION_DATE_IN_PAST", "deleteAfterDate is in the past.")?;
    let week = SignedDuration::from_hours(7 * 24);
    require(ahead <= week, "EXPIRATION_DATE_EXCEEDS_MAX", "deleteAfterDate is more than a week ahead.")?;
    Ok(Some(ids::whole_seconds(date)))
}

pub fn is_expired(date: Option<Timestamp>) -> bool {
    date.is_some_and(|date| date <= Timestamp::now())
}

pub fn check_region_name(name: &str) -> Result<()> {
    let allowed = |byte: u8| byte.is_ascii_uppercase() || byte.is_ascii_digit() || byte == b'_';
    let detail = format!("No region {name} exists: Atlas spells them like US_EAST_1.");
    require(!name.is_empty() && name.bytes().all(allowed), "INVALID_REGION", &detail)
}

/// Declares an enum whose variants Atlas spells in upper case. The first is the default.
macro_rules! choice {
    ($name:ident: $first:ident $(, $other:ident)*) => {
        #[derive(Clone, Copy, Debug, Default, serde::Deserialize, PartialEq, PartialOrd, serde::Serialize)]
        #[serde(rename_all = "SCREAMING_SNAKE_CASE")]
        pub enum $name { #[default] $first $(, $other)* }
    };
}
pub(super) use choice;
