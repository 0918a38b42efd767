//! What a handler is given and what it returns.

use serde::{Serialize, de::DeserializeOwned};
use serde_json::{Value, json};

use crate::{
    Request,
    clock::Due,
    error::{Refusal, Result},
};

pub struct Call<'a> {
    pub request: &'a Request,
    /// When a slow state that this call starts will end.
    pub due: Due,
    pub base_url: &'a str,
    pub max_page_size: usize,
    pub clusters_need_keys: bool,
    pub pause_cooldown: std::time::Duration,
    pub accepts_peers: bool,
}

pub struct Reply {
    pub status: u16,
    /// `Null` for no body.
    pub body: Value,
}

impl Reply {
    pub fn ok(body: Value) -> Result<Self> {
        Ok(Self { status: 200, body })
    }

    pub fn created(body: Value) -> Result<Self> {
        Ok(Self { status: 201, body })
    }

    /// Atlas answers so to a deletion that it finishes later.
    pub fn accepted() -> Result<Self> {
        Ok(Self { status: 202, body: json!({}) })
    }

    pub fn empty(status: u16) -> Result<Self> {
        Ok(Self { status, body: Value::Null })
    }
}

impl Call<'_> {
    pub fn body<T: DeserializeOwned>(&self) -> Result<T> {
        decode(&self.request.body)
    }

    /// The `links` of the thing at this path below `groups/`.
    pub fn links(&self, path: &str) -> Value {
        json!([{"href": format!("{}/api/atlas/v2/groups/{path}", self.base_url), "rel": "self"}])
    }

    pub fn page(&self, items: impl ExactSizeIterator<Item = Value>) -> Result<Reply> {
        let number = self.positive("pageNum")?.unwrap_or(1);
        let size = self.positive("itemsPerPage")?.unwrap_or(100).min(self.max_page_size);
        let total = items.len();
        let link = |rel: &str, number: usize| {
            let href = format!("{}{}?pageNum={number}&itemsPerPage={size}", self.base_url, self.request.path);
            json!({"href": href, "rel": rel})
        };
        let mut links = vec![link("self", number)];
        links.extend((number > 1).then(|| link("previous", number - 1)));
        links.extend((number.saturating_mul(size) < total).then(|| link("next", number + 1)));
        let results: Vec<_> = items.skip((number - 1).saturating_mul(size)).take(size).collect();
        let mut page = json!({"links": links, "results": results});
        if self.request.parameter("includeCount") != Some("false") {
            page["totalCount"] = total.into();
        }
        Reply::ok(page)
    }

    /// Atlas reads 0 as "use the default".
    fn positive(&self, name: &str) -> Result<Option<usize>> {
        let number = self.request.parameter(name).map(str::parse).transpose();
        let number =
            number.map_err(|_| Refusal::new(400, "INVALID_QUERY_PARAMETER", format!("{name} is not a number.")))?;
        Ok(number.filter(|number| *number > 0))
    }
}

pub fn decode<T: DeserializeOwned>(value: &Value) -> Result<T> {
    serde_path_to_error::deserialize(value).map_err(|error| {
        let cause = error.inner().to_string();
        let codes = [("missing field", "MISSING_ATTRIBUTE"), ("unknown variant", "INVALID_ENUM_VALUE")];
        let code =
            codes.iter().find(|(start, _)| cause.starts_with(start)).map_or("INVALID_ATTRIBUTE", |(_, code)| code);
        Refusal::new(400, code, format!("{error}."))
    })
}

/// `current` with the fields of a PATCH body laid over it. Lists are replaced whole.
pub fn patched<T: Serialize + DeserializeOwned>(current: &T, patch: &Value) -> Result<T> {
    decode(&merged(current, patch.clone()))
}

/// One object with the fields of both. A `null` in `more` leaves its field out.
pub fn merged(base: impl Serialize, more: Value) -> Value {
    let mut base = json!(base);
    json_patch::merge(&mut base, &more);
    base
}
