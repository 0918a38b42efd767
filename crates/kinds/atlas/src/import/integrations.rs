//! A project's integrations, each as an AtlasThirdPartyIntegration with a Secret.

use serde::Deserialize;
use serde_json::{Value, json};

use super::Import;
use crate::api::{
    AtlasThirdPartyIntegration, DatadogIntegration, IntegrationSpec, LocalReference, MicrosoftTeamsIntegration,
    NewRelicIntegration, OpsGenieIntegration, PagerDutyIntegration, PrometheusIntegration, SlackIntegration,
    VictorOpsIntegration, WebhookIntegration,
};
use crate::client::integrations::Integration;
use crate::client::{self, Api};
use crate::integrations::{Settings, secret_keys};

pub async fn add(import: &mut Import, api: &Api) -> client::Result<()> {
    for (type_name, integration) in api.integrations().await? {
        let keys = secret_keys(&type_name);
        let settings = Settings::deserialize(&Value::Object(integration.fields.clone())).ok();
        let Some(settings) = settings.filter(|_| !keys.is_empty()) else {
            import.cannot_express(format!("the {type_name} integration, which hawser does not serve"));
            continue;
        };
        name_other_fields(import, &integration, &settings);
        let in_atlas = keys.iter().filter(|key| **key != "secret" || integration.hidden.contains(**key));
        let values: Vec<_> = in_atlas.map(|key| (*key, integration.fields.get(*key).and_then(Value::as_str))).collect();
        let secret = LocalReference { name: import.add_secret(&type_name, &values) };
        let spec = IntegrationSpec { project_ref: import.project_ref(), ..spec(&type_name, settings, secret) };
        import.add::<AtlasThirdPartyIntegration>(&type_name, &spec);
    }
    Ok(())
}

fn name_other_fields(import: &mut Import, Integration { type_name, fields, .. }: &Integration, settings: &Settings) {
    let known = json!(settings);
    for (name, value) in fields {
        if known[name].is_null() && !secret_keys(type_name).contains(&name.as_str()) && *value != false {
            import.cannot_express(format!("the {name} of the {type_name} integration, for which there is no field"));
        }
    }
}

fn spec(type_name: &str, settings: Settings, secret: LocalReference) -> IntegrationSpec {
    let mut spec = IntegrationSpec { type_name: type_name.to_owned(), ..IntegrationSpec::default() };
    let unless_off = |switch: Option<bool>| (switch == Some(true)).then(|| "enabled".to_owned());
    let region = settings.region.unwrap_or_default();
    match type_name {
        "DATADOG" => {
            spec.datadog = Some(DatadogIntegration {
                api_key_secret_ref: secret,
                region,
                send_collection_latency_metrics: unless_off(settings.send_collection_latency_metrics),
                send_database_metrics: unless_off(settings.send_database_metrics),
                send_query_stats_metrics: unless_off(settings.send_query_stats_metrics),
                send_user_provided_resource_tags: unless_off(settings.send_user_provided_resource_tags),
            });
        }
        "MICROSOFT_TEAMS" => spec.microsoft_teams = Some(MicrosoftTeamsIntegration { url_secret_ref: secret }),
        "NEW_RELIC" => spec.new_relic = Some(NewRelicIntegration { credentials_secret_ref: secret }),
        "OPS_GENIE" => spec.ops_genie = Some(OpsGenieIntegration { api_key_secret_ref: secret, region }),
        "PAGER_DUTY" => spec.pager_duty = Some(PagerDutyIntegration { service_key_secret_ref: secret, region }),
        "PROMETHEUS" => {
            spec.prometheus = Some(PrometheusIntegration {
                enabled: unless_off(settings.enabled).unwrap_or_else(|| "disabled".to_owned()),
                prometheus_credentials_secret_ref: secret,
                service_discovery: settings.service_discovery.unwrap_or_default(),
            });
        }
        "SLACK" => {
            spec.slack = Some(SlackIntegration {
                api_token_secret_ref: secret,
                channel_name: settings.channel_name.unwrap_or_default(),
                team_name: settings.team_name.unwrap_or_default(),
            });
        }
        "VICTOR_OPS" => {
            let routing_key = settings.routing_key.unwrap_or_default();
            spec.victor_ops = Some(VictorOpsIntegration { api_key_secret_ref: secret, routing_key });
        }
        _ => spec.webhook = Some(WebhookIntegration { url_secret_ref: secret }),
    }
    spec
}
