use super::*;
use crate::api::Auditing;
use crate::client::access_roles::{Role, Roles};
use crate::client::compliance::Policy;
use crate::client::project_documents::Window;
use crate::testing::from;

#[test]
#[ignore = "needs HAWSER_REFERENCE_DIR"]
fn what_real_atlas_answered_is_understood() {
    let folder = format!("{}/clouds/atlas-cli", std::env::var("HAWSER_REFERENCE_DIR").unwrap());
    for topic in ["auditing", "maintenance-window", "access-roles", "compliance-policy"] {
        let text = std::fs::read(format!("{folder}/{topic}.json")).unwrap();
        let mut understood = 0;
        for exchange in serde_json::from_slice::<Vec<Value>>(&text).unwrap() {
            let answer = exchange["response"].clone();
            let last_segment = exchange["call"].as_str().unwrap().rsplit('_').next().unwrap();
            let (kept, field) = match (exchange["method"].as_str().unwrap(), last_segment) {
                (_, "auditLog") => (json!(from::<Auditing>(answer)), "/auditFilter"),
                ("GET", "maintenanceWindow") => (json!(from::<Window>(answer)), "/autoDeferOnceEnabled"),
                ("POST", "cloudProviderAccess") => (json!(from::<Role>(answer)), "/atlasAWSAccountArn"),
                ("GET", "cloudProviderAccess") => (json!(from::<Roles>(answer)), "/awsIamRoles/0/roleId"),
                ("GET" | "PUT", "backupCompliancePolicy") => {
                    (json!(from::<Policy>(answer).terms), "/scheduledPolicyItems/0/retentionValue")
                }
                _ => continue,
            };
            assert_eq!(kept.pointer(field), exchange["response"].pointer(field), "{exchange}");
            understood += 1;
        }
        assert!(understood > 0, "{topic}");
    }
}
