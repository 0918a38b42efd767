//! One request, before it has a host or credentials.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use reqwest::Method;
use serde::Serialize;
use serde_json::json;
use url::Url;

use super::pace::EndpointSet;
use super::{AtlasError, Result};

const SEGMENT: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.').remove(b'~');
const PROJECT: &str = "{project}";

/// The version of the calls that have only ever had one.
pub const FIRST_VERSION: &str = "2023-01-01";

#[derive(Clone)]
pub struct Call {
    /// Names the call in metrics and messages.
    pub operation: &'static str,
    pub method: Method,
    pub body: Option<String>,
    /// The secret values in the body.
    pub secrets: Vec<String>,
    version: &'static str,
    path: &'static str,
    names: Vec<String>,
    query: Vec<(&'static str, String)>,
}

impl Call {
    /// `path` lies below `/api/atlas/v2/`. Each `{}` that begins a segment stands for one of `names`.
    pub fn new(
        operation: &'static str,
        method: Method,
        version: &'static str,
        path: &'static str,
        names: &[&str],
    ) -> Self {
        let names = names.iter().map(ToString::to_string).collect();
        Self { operation, method, body: None, secrets: Vec::new(), version, path, names, query: Vec::new() }
    }

    #[must_use]
    pub fn body(self, body: impl Serialize) -> Self {
        Self { body: Some(json!(body).to_string()), ..self }
    }

    /// Masks these values in an error, since Atlas may quote a value that it refuses.
    #[must_use]
    pub fn hiding<'a>(mut self, secrets: impl IntoIterator<Item = &'a str>) -> Self {
        self.secrets.extend(secrets.into_iter().filter(|secret| !secret.is_empty()).map(str::to_owned));
        self
    }

    #[must_use]
    pub fn query(mut self, name: &'static str, value: &str) -> Self {
        self.query.push((name, value.to_owned()));
        self
    }

    pub fn endpoint_set(&self) -> EndpointSet {
        EndpointSet::of(self.path)
    }

    pub fn media_type(&self) -> String {
        format!("application/vnd.atlas.{}+json", self.version)
    }

    pub fn url(&self, base: &Url, project: &str) -> Result<Url> {
        let mut names = self.names.iter();
        let segments = self.path.split('/').map(|segment| match segment {
            PROJECT => encode(project),
            _ => match segment.strip_prefix("{}") {
                Some(action) => Ok(encode(names.next().map_or("", String::as_str))? + action),
                None => Ok(segment.to_owned()),
            },
        });
        let mut url = below(base, &format!("api/atlas/v2/{}", segments.collect::<Result<Vec<_>>>()?.join("/")));
        if !self.query.is_empty() {
            url.query_pairs_mut().extend_pairs(&self.query);
        }
        Ok(url)
    }
}

pub fn below(base: &Url, path: &str) -> Url {
    let mut url = base.clone();
    url.set_path(&format!("{}/{path}", base.path().trim_end_matches('/')));
    url
}

/// No encoding keeps an empty or dotted segment from naming the parent, so those are refused.
fn encode(name: &str) -> Result<String> {
    match name {
        "" | "." | ".." => Err(AtlasError::BadName(name.to_owned())),
        _ => Ok(utf8_percent_encode(name, SEGMENT).to_string()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn url(name: &str) -> Result<String> {
        let call = Call::new("test", Method::GET, FIRST_VERSION, "groups/{project}/users/{}", &[name]);
        Ok(call.query("db", "a&b=c").url(&"http://localhost/behind/".parse().unwrap(), "p")?.to_string())
    }

    #[test]
    fn a_name_stays_one_segment() {
        let expected = "http://localhost/behind/api/atlas/v2/groups/p/users/a%2F..%3F%23%252e%20%C3%A9?db=a%26b%3Dc";
        assert_eq!(url("a/..?#%2e é").unwrap(), expected);
    }

    #[test]
    fn a_name_that_would_mean_the_parent_is_refused() {
        for name in ["", ".", ".."] {
            assert!(matches!(url(name), Err(AtlasError::BadName(_))), "{name:?}");
        }
    }
}
