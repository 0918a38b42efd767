//! The Atlas Admin API.

mod auth;
mod call;
pub mod clusters;
mod error;
pub mod overview;
pub mod private_link;
pub mod projects;
#[cfg(test)]
mod recordings;
pub mod settings;
#[cfg(test)]
mod tests;
mod throttle;
mod transport;
pub mod users;

use std::sync::Arc;

pub use auth::{Credentials, Grant};
use call::Call;
pub use error::AtlasError;
use serde::Deserialize;
use serde::de::DeserializeOwned;
pub use transport::Transport;

pub type Result<T> = std::result::Result<T, AtlasError>;

const PAGE_SIZE: &str = "500";
const MOST_PAGES: u32 = 1000;

/// The API as one set of credentials sees it, within one project.
#[derive(Clone)]
pub struct Api {
    transport: Arc<Transport>,
    login: Arc<auth::Login>,
    /// Empty until the project is known.
    project: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Page<T> {
    results: Vec<T>,
    total_count: Option<usize>,
    #[serde(default)]
    links: Vec<Link>,
}

#[derive(Deserialize)]
struct Link {
    rel: Option<String>,
}

impl Api {
    pub fn new(transport: &Arc<Transport>, credentials: Credentials) -> Self {
        Self { transport: transport.clone(), login: transport.logins.of(credentials), project: String::new() }
    }

    #[must_use]
    pub fn in_project(&self, id: &str) -> Self {
        Self { project: id.to_owned(), ..self.clone() }
    }

    pub fn project_id(&self) -> &str {
        &self.project
    }

    /// Atlas for Government has no Flex clusters.
    pub fn is_government(&self) -> bool {
        self.transport.base.host_str().is_some_and(|host| host.ends_with("mongodbgov.com"))
    }

    async fn send(&self, call: Call) -> Result<()> {
        self.transport.send(&self.login, &self.project, &call).await.map(drop)
    }

    async fn fetch<T: DeserializeOwned>(&self, call: Call) -> Result<T> {
        let body = self.transport.send(&self.login, &self.project, &call).await?;
        serde_path_to_error::deserialize(&mut serde_json::Deserializer::from_slice(&body))
            .map_err(|error| AtlasError::Unexpected(format!("{} has an odd value at {}", call.operation, error.path())))
    }

    /// Every page of a list, or an error: callers take what is missing from it to be gone.
    async fn fetch_all<T: DeserializeOwned>(&self, call: Call) -> Result<Vec<T>> {
        let (mut items, mut first_total) = (Vec::new(), None);
        for number in 1..=MOST_PAGES {
            let paged = call.clone().query("itemsPerPage", PAGE_SIZE).query("pageNum", &number.to_string());
            let page: Page<T> = self.fetch(paged).await?;
            let (total, was_empty) = (*first_total.get_or_insert(page.total_count), page.results.is_empty());
            items.extend(page.results);
            let is_short = total.is_some_and(|total| items.len() < total);
            if page.total_count != total || (was_empty && is_short) {
                break;
            }
            if was_empty || !(is_short || page.links.iter().any(|link| link.rel.as_deref() == Some("next"))) {
                return Ok(items);
            }
        }
        Err(AtlasError::Unexpected(format!("the pages of {} do not add up", call.operation)))
    }
}

/// Only these error codes show that something does not exist. A bare 404 may come from anything on the way.
fn unless<T>(absent: &[&str], result: Result<T>) -> Result<Option<T>> {
    match result {
        Ok(value) => Ok(Some(value)),
        Err(error) if error.is(absent) => Ok(None),
        Err(error) => Err(error),
    }
}
