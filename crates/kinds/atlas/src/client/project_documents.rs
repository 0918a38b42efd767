//! A project's audit log, maintenance window, regional mode and certificate authority.

use reqwest::Method;
use serde_json::{Map, Value, json};

use super::call::FIRST_VERSION;
use super::{Api, Call, Result, SecretText};
use crate::api::{Auditing, RegionalEndpoints, documents};

const AUDIT_LOG: &str = "groups/{project}/auditLog";
const WINDOW: &str = "groups/{project}/maintenanceWindow";
const REGIONAL_MODE: &str = "groups/{project}/privateEndpoint/regionalMode";
const USER_SECURITY: &str = "groups/{project}/userSecurity";

documents! {
    /// A project with no window has no day.
    pub struct Window {
        pub day_of_week: Option<i64>,
        pub hour_of_day: Option<i64>,
        pub auto_defer_once_enabled: Option<bool>,
        /// Only read.
        #[serde(skip_serializing)]
        pub protected_hours: Option<ProtectedHours>,
    }

    pub struct ProtectedHours {
        pub start_hour_of_day: Option<i64>,
    }

    pub struct UserSecurity {
        pub customer_x509: Option<CustomerX509>,
        pub ldap: Option<Ldap>,
    }

    pub struct CustomerX509 {
        pub cas: Option<String>,
    }

    pub struct Ldap {
        pub authentication_enabled: Option<bool>,
    }
}

impl Window {
    pub fn is_defined(&self) -> bool {
        self.day_of_week.is_some_and(|day| day != 0)
    }
}

impl UserSecurity {
    /// The certificates of the project's own authority, as PEM.
    pub fn authority(&self) -> Option<&str> {
        self.customer_x509.as_ref()?.cas.as_deref()
    }
}

impl Api {
    pub async fn auditing(&self) -> Result<Auditing> {
        self.fetch(Call::new("getAuditLog", Method::GET, FIRST_VERSION, AUDIT_LOG, &[])).await
    }

    pub async fn update_auditing(&self, body: &Map<String, Value>) -> Result<Auditing> {
        self.fetch(Call::new("updateAuditLog", Method::PATCH, FIRST_VERSION, AUDIT_LOG, &[]).body(body)).await
    }

    pub async fn maintenance_window(&self) -> Result<Window> {
        self.fetch(Call::new("getMaintenanceWindow", Method::GET, FIRST_VERSION, WINDOW, &[])).await
    }

    pub async fn set_maintenance_window(&self, window: &Window) -> Result<()> {
        self.send(Call::new("updateMaintenanceWindow", Method::PATCH, FIRST_VERSION, WINDOW, &[]).body(window)).await
    }

    pub async fn remove_maintenance_window(&self) -> Result<()> {
        self.send(Call::new("resetMaintenanceWindow", Method::DELETE, FIRST_VERSION, WINDOW, &[])).await
    }

    /// Atlas takes this request only together with a window, so it is given the one that it has.
    pub async fn start_maintenance(&self, window: &Window) -> Result<()> {
        let mut body = json!(window);
        body["startASAP"] = json!(true);
        self.send(Call::new("startMaintenance", Method::PATCH, FIRST_VERSION, WINDOW, &[]).body(body)).await
    }

    pub async fn defer_maintenance(&self) -> Result<()> {
        let path = "groups/{project}/maintenanceWindow/defer";
        self.send(Call::new("deferMaintenance", Method::POST, FIRST_VERSION, path, &[])).await
    }

    pub async fn has_regional_endpoints(&self) -> Result<bool> {
        let call = Call::new("getRegionalMode", Method::GET, FIRST_VERSION, REGIONAL_MODE, &[]);
        Ok(self.fetch::<RegionalEndpoints>(call).await?.enabled.unwrap_or_default())
    }

    pub async fn set_regional_endpoints(&self, enabled: bool) -> Result<()> {
        let call = Call::new("setRegionalMode", Method::PATCH, FIRST_VERSION, REGIONAL_MODE, &[]);
        self.send(call.body(RegionalEndpoints { enabled: Some(enabled) })).await
    }

    pub async fn user_security(&self) -> Result<UserSecurity> {
        self.fetch(Call::new("getUserSecurity", Method::GET, FIRST_VERSION, USER_SECURITY, &[])).await
    }

    pub async fn set_certificate_authority(&self, pem: &SecretText) -> Result<()> {
        let call = Call::new("updateUserSecurity", Method::PATCH, FIRST_VERSION, USER_SECURITY, &[]);
        self.send(call.body(json!({"customerX509": {"cas": pem}})).hiding([pem.expose().trim()])).await
    }

    pub async fn remove_certificate_authority(&self) -> Result<()> {
        let path = "groups/{project}/userSecurity/customerX509";
        self.send(Call::new("disableCustomerX509", Method::DELETE, FIRST_VERSION, path, &[])).await
    }
}
