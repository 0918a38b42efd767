//! Settings that can only be read, as they are until somebody changes them. MongoDB's own operator reads them all.

use serde_json::{Value, json};

use crate::{
    Request,
    call::{Call, Reply},
    error::Result,
};

pub enum Untouched {
    EmptyPage,
    Document(Value),
}

impl Untouched {
    pub fn asked_for(request: &Request) -> Option<Self> {
        let segments = request.segments();
        let segments: Vec<_> = segments.iter().map(String::as_str).collect();
        let ("GET", ["groups", project, below @ ..]) = (request.method.as_str(), &segments[..]) else { return None };
        let no_key = json!({"enabled": false, "valid": false});
        Some(Self::Document(match below {
            _ if *project == "byName" => return None,
            ["teams"] => return Some(Self::EmptyPage),
            ["backupCompliancePolicy"] => json!({}),
            ["privateEndpoint", "regionalMode"] => json!({"enabled": false}),
            ["auditLog"] => json!({"enabled": false, "auditAuthorizationSuccess": false, "configurationType": "NONE"}),
            ["encryptionAtRest"] => json!({"awsKms": no_key, "azureKeyVault": no_key, "googleCloudKms": no_key}),
            ["settings"] => json!({
                "isCollectDatabaseSpecificsStatisticsEnabled": true,
                "isDataExplorerEnabled": true,
                "isExtendedStorageSizesEnabled": false,
                "isPerformanceAdvisorEnabled": true,
                "isRealtimePerformancePanelEnabled": true,
                "isSchemaAdvisorEnabled": true,
            }),
            _ => return None,
        }))
    }

    pub fn reply(self, call: &Call) -> Result<Reply> {
        match self {
            Self::EmptyPage => call.page(std::iter::empty()),
            Self::Document(document) => Reply::ok(document),
        }
    }
}
