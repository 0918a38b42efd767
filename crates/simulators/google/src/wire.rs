//! An attachment as JSON, read from requests and written into answers.

use jiff::{Timestamp, tz};
use serde_json::{Value, json};

use crate::{
    Attachment, Endpoint, Options, Settings,
    cloud::Cloud,
    error::ApiError,
    link::{BETA, Collection, Link},
};

/// Fields that are no part of [`Settings`]: Google fills them in, or they are read from the body directly.
const NOT_SETTINGS: [&str; 9] = [
    "connectedEndpoints",
    "creationTimestamp",
    "fingerprint",
    "id",
    "kind",
    "name",
    "pscServiceAttachmentId",
    "region",
    "selfLink",
];

/// Applies a request body to `base` as a JSON merge patch.
pub fn merge(base: &Settings, body: &Value) -> Result<Settings, ApiError> {
    let Some(mut fields) = body.as_object().cloned() else {
        return Err(ApiError::bad_request(
            "parseError",
            "Invalid JSON payload received. Root element must be a message.",
        ));
    };
    fields.retain(|field, _| !NOT_SETTINGS.contains(&field.as_str()));
    if let Some(deprecated) = fields.remove("producerForwardingRule") {
        fields.entry("targetService").or_insert(deprecated);
    }
    let mut merged = json!(base);
    json_patch::merge(&mut merged, &Value::Object(fields));
    serde_path_to_error::deserialize(merged).map_err(|error| {
        let message = format!("Invalid JSON payload received. At 'resource.{}': {}", error.path(), error.inner());
        ApiError::bad_request("invalid", message)
    })
}

/// Compute reports times at a Pacific offset, to the millisecond.
pub fn time(at: Timestamp) -> String {
    format!("{:.3}", at.display_with_offset(tz::offset(-8)))
}

impl Cloud {
    pub fn render(&self, link: &Link, attachment: &Attachment) -> Value {
        let mut body = json!(self.as_read_back(link, attachment.settings.clone()));
        let filled_in = json!({
            "kind": "compute#serviceAttachment",
            "id": attachment.id.to_string(),
            "name": link.name,
            "selfLink": link.url(),
            "region": link.region_url(),
            "creationTimestamp": time(attachment.created),
            "fingerprint": attachment.fingerprint,
            "pscServiceAttachmentId": {"high": attachment.psc_id_high.to_string(), "low": attachment.id.to_string()},
            "connectedEndpoints": attachment.endpoints.iter().map(render_endpoint).collect::<Vec<_>>(),
        });
        json_patch::merge(&mut body, &filled_in);
        prune(&mut body, &self.options);
        body
    }

    fn as_read_back(&self, home: &Link, mut settings: Settings) -> Settings {
        let respell = |collection, text: &mut String| {
            let Some(link) = home.resolve(collection, text) else { return };
            let link = Link { project: self.projects.spell(&link.project, self.options.linked_projects), ..link };
            *text = if self.options.beta_links { format!("{BETA}{link}") } else { link.url() };
        };
        respell(Collection::ForwardingRules, &mut settings.target_service);
        for subnet in &mut settings.nat_subnets {
            respell(Collection::Subnetworks, subnet);
        }
        let accepted = settings.consumer_accept_lists.iter_mut().filter_map(|entry| entry.project_id_or_num.as_mut());
        for project in accepted.chain(&mut settings.consumer_reject_lists) {
            *project = self.projects.spell(project, self.options.consumer_projects);
        }
        if self.options.reorder_lists {
            settings.nat_subnets.reverse();
            settings.consumer_accept_lists.reverse();
            settings.consumer_reject_lists.reverse();
        }
        settings
    }
}

fn render_endpoint(endpoint: &Endpoint) -> Value {
    let id = endpoint.psc_connection_id.to_string();
    json!({"endpoint": endpoint.link, "pscConnectionId": id, "status": endpoint.status})
}

/// Drops the fields that Google does not echo.
fn prune(value: &mut Value, options: &Options) {
    let is_echoed = |value: &Value| match value {
        Value::Null => false,
        Value::Array(items) => !items.is_empty(),
        Value::Object(fields) => !fields.is_empty(),
        scalar => !(options.omit_zero_values && [json!(""), json!(false), json!(0)].contains(scalar)),
    };
    match value {
        Value::Array(items) => items.iter_mut().for_each(|item| prune(item, options)),
        Value::Object(fields) => fields.retain(|_, field| {
            prune(field, options);
            is_echoed(field)
        }),
        _ => {}
    }
}
