//! Integrations and alerts, most of which have secrets that Atlas masks.

use super::*;

impl Maker<'_> {
    pub fn integrations(&mut self) -> Result<()> {
        let (key, url) = (self.secret(), self.webhook());
        let prometheus = json!({"username": "scraper", "password": key, "serviceDiscovery": "http", "enabled": true});
        for (kind, required, optional) in [
            ("DATADOG", json!({"apiKey": key}), json!({"region": "EU", "sendDatabaseMetrics": true})),
            ("MICROSOFT_TEAMS", json!({"microsoftTeamsWebhookUrl": url}), json!({})),
            ("OPS_GENIE", json!({"apiKey": key}), json!({"region": "EU"})),
            ("PAGER_DUTY", json!({"serviceKey": key}), json!({"region": "EU"})),
            ("PROMETHEUS", prometheus, json!({})),
            ("SLACK", json!({"apiToken": key, "channelName": "alerts"}), json!({"teamName": "shop"})),
            ("VICTOR_OPS", json!({"apiKey": key}), json!({"routingKey": "database"})),
            ("WEBHOOK", json!({"url": url}), json!({"secret": key})),
        ] {
            if self.has_part() {
                let mut integration = self.with_some(required, optional);
                integration["type"] = json!(kind);
                self.post(&format!("integrations/{kind}"), integration)?;
                self.expect(format!("type: {kind}"));
            }
        }
        Ok(())
    }

    pub fn alerts(&mut self) -> Result<()> {
        let (key, url) = (self.secret(), self.webhook());
        let channels = [
            json!({"typeName": "GROUP", "roles": ["GROUP_OWNER"], "emailEnabled": true}),
            json!({"typeName": "EMAIL", "emailAddress": "oncall@shop.example", "intervalMin": 15}),
            json!({"typeName": "SMS", "mobileNumber": "+15555550100"}),
            json!({"typeName": "DATADOG", "datadogApiKey": key, "datadogRegion": "EU"}),
            json!({"typeName": "PAGER_DUTY", "serviceKey": key}),
            json!({"typeName": "SLACK", "apiToken": key, "channelName": "alerts"}),
        ];
        let webhook = json!({"typeName": "WEBHOOK", "webhookUrl": url});
        let limit = self.pick(&[0.5, 90.0]);
        let metric =
            json!({"metricName": "ASSERT_REGULAR", "operator": "GREATER_THAN", "threshold": limit, "units": "RAW"});
        let window = json!({"operator": "LESS_THAN", "threshold": 1, "units": "HOURS"});
        let matchers =
            json!({"matchers": [{"fieldName": "REPLICA_SET_NAME", "operator": "EQUALS", "value": self.text()}]});
        for (mut alert, optional, text) in [
            (json!({"eventTypeName": "JOINED_GROUP"}), json!({}), "JOINED_GROUP"),
            (
                json!({"eventTypeName": "OUTSIDE_METRIC_THRESHOLD", "metricThreshold": metric}),
                json!({}),
                "ASSERT_REGULAR",
            ),
            (
                json!({"eventTypeName": "REPLICATION_OPLOG_WINDOW_RUNNING_OUT", "threshold": window}),
                matchers,
                "OPLOG_WINDOW",
            ),
        ] {
            if self.has_part() {
                let notifications = [self.pick(&channels), self.pick(&channels)];
                let notifications = notifications.map(|channel| self.with_some(channel, json!({"delayMin": 5})));
                (alert["enabled"], alert["notifications"]) = (json!(self.rng.bool()), json!(notifications));
                let alert = self.with_some(alert, optional);
                self.post("alertConfigs", alert)?;
                self.expect(text);
            }
        }
        // The CRD has no field for a webhook's address.
        if self.rng.u8(..4) == 0 {
            self.post(
                "alertConfigs",
                json!({"eventTypeName": "HOST_DOWN", "enabled": true, "notifications": [webhook]}),
            )?;
            self.expect_named("HOST_DOWN");
        }
        Ok(())
    }

    fn webhook(&mut self) -> String {
        format!("https://hooks.shop.example/{}", self.secret())
    }
}
