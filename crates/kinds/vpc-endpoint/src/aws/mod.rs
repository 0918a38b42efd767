//! The AWS client. No type of the SDK leaves this module.

mod client;
mod document;
mod endpoints;
mod error;
mod groups;
mod network;
mod paging;
#[cfg(test)]
mod recordings;
mod records;
mod services;
mod transport;
mod zones;

use std::collections::BTreeSet;

use aws_sdk_ec2::types::{Filter, ResourceType, Tag, TagSpecification, UnsuccessfulItem};
pub use client::{AwsClient, ClientCache, Identity, Keys};
pub use error::AwsError;
pub use records::RecordChange;
pub use zones::{AssociationCall, ZONES_PER_CALL};

use crate::model::Tags;

pub type Result<T, E = AwsError> = std::result::Result<T, E>;

/// The most that EC2 gives in one page.
const PAGE_SIZE: i32 = 1000;
/// The most filter values that EC2 takes in one call.
pub const FILTER_VALUES: usize = 200;

/// EC2 filters: an item must fit every one, and one value of each. `*` and `?` are wildcards to EC2, so a caller
/// that passes on users' text checks the answer again.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Filters(Vec<(String, Vec<String>)>);

impl Filters {
    pub fn of(name: impl Into<String>, value: &str) -> Self {
        Self::default().and(name, value)
    }

    pub fn any_of(name: &str, values: &[String]) -> Self {
        Self(vec![(name.to_owned(), values.to_vec())])
    }

    pub fn and(mut self, name: impl Into<String>, value: &str) -> Self {
        self.0.push((name.into(), vec![value.to_owned()]));
        self
    }

    fn to_sdk(&self) -> Option<Vec<Filter>> {
        let filter = |(name, values): &(String, Vec<String>)| {
            Filter::builder().name(name).set_values(Some(values.clone())).build()
        };
        (!self.0.is_empty()).then(|| self.0.iter().map(filter).collect())
    }
}

fn read_tags(tags: Option<Vec<Tag>>) -> Tags {
    tags.into_iter().flatten().filter_map(|tag| Some((tag.key?, tag.value.unwrap_or_default()))).collect()
}

fn write_tags(tags: &Tags) -> Option<Vec<Tag>> {
    Some(tags.iter().map(|(key, value)| Tag::builder().key(key).value(value).build()).collect())
}

fn tagged(type_: ResourceType, tags: &Tags) -> TagSpecification {
    TagSpecification::builder().resource_type(type_).set_tags(write_tags(tags)).build()
}

/// Converts every entry of a list. To skip one that lacks a field would be to say that it does not exist.
fn complete<L, T>(
    operation: &'static str,
    listed: impl Iterator<Item = L>,
    convert: impl Fn(L) -> Option<T>,
) -> Result<Vec<T>> {
    listed.map(convert).collect::<Option<Vec<T>>>().ok_or_else(|| AwsError::incomplete(operation))
}

/// Turns these errors, which say that the thing is not there, into `None`.
fn unless<T>(codes: &[&str], result: Result<T>) -> Result<Option<T>> {
    match result {
        Err(error) if error.is(codes) => Ok(None),
        other => other.map(Some),
    }
}

/// Ids as a parameter of a call, which leaves an empty list out.
fn listed(ids: &BTreeSet<String>) -> Option<Vec<String>> {
    (!ids.is_empty()).then(|| ids.iter().cloned().collect())
}

fn all_done(operation: &'static str, unsuccessful: &[UnsuccessfulItem]) -> Result<()> {
    unsuccessful.first().map_or(Ok(()), |item| Err(AwsError::of_item(operation, item)))
}
