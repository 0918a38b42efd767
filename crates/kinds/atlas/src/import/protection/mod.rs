//! A project's auditing, maintenance window, certificate authority, cloud provider roles, keys and compliance policy.

#[cfg(test)]
mod tests;

use std::collections::BTreeSet;

use super::Import;
use crate::api::{
    AccessRole, AtlasBackupCompliancePolicy, Auditing, AwsKms, AzureKeyVault, ComplianceSpec, EncryptionAtRest,
    GoogleCloudKms, Lenient, MaintenanceWindow, OnDemandPolicy, Reference, RegionalEndpoints,
};
use crate::client::Api;
use crate::client::access_roles::{AWS, Role, Roles};
use crate::client::compliance::Terms;
use crate::client::encryption::{Key, Keys, Provider};
use crate::client::project_documents::{UserSecurity, Window};
use crate::project::auditing::records_all_events;
use crate::project::encryption::wanted::{ROLE_KEY, layout};
use crate::project::x509;

/// One that cannot be read is named, and holds up no other.
pub async fn add(import: &mut Import, api: &Api) {
    if let Some(auditing) = import.if_read("auditing", api.auditing().await) {
        add_auditing(import, auditing);
    }
    if let Some(window) = import.if_read("the maintenance window", api.maintenance_window().await) {
        add_window(import, &window);
    }
    if import.if_read("the regional mode of private endpoints", api.has_regional_endpoints().await) == Some(true) {
        import.project.regionalized_private_endpoint = Some(Lenient::new(&RegionalEndpoints { enabled: Some(true) }));
    }
    if let Some(security) = import.if_read("the X.509 authority", api.user_security().await) {
        add_authority(import, &security);
    }
    let roles = import.if_read("the cloud provider roles", api.access_roles().await).unwrap_or_default();
    add_roles(import, &roles);
    if let Some(keys) = import.if_read("encryption at rest", api.encryption_keys().await) {
        add_keys(import, &keys, &roles.aws_iam_roles);
    }
    if let Some(policy) = import.if_read("the backup compliance policy", api.compliance_policy().await).flatten() {
        add_policy(import, policy.terms);
    }
}

fn add_auditing(import: &mut Import, present: Auditing) {
    if present.enabled == Some(true) {
        let is_filtered = !records_all_events(&present);
        let audit_filter = present.audit_filter.filter(|_| is_filtered);
        let audit_authorization_success = present.audit_authorization_success.filter(|is_on| *is_on);
        let auditing = Auditing { enabled: Some(true), audit_authorization_success, audit_filter };
        import.project.auditing = Some(Lenient::new(&auditing));
    }
}

fn add_window(import: &mut Import, present: &Window) {
    if present.is_defined() {
        import.project.maintenance_window = Some(Lenient::new(&MaintenanceWindow {
            day_of_week: present.day_of_week,
            hour_of_day: present.hour_of_day.filter(|hour| *hour != 0),
            auto_defer: present.auto_defer_once_enabled.filter(|is_on| *is_on),
            ..MaintenanceWindow::default()
        }));
    }
    if present.protected_hours.as_ref().is_some_and(|hours| hours.start_hour_of_day.is_some()) {
        import.cannot_express("the protected hours, in which Atlas begins no maintenance");
    }
}

fn add_authority(import: &mut Import, security: &UserSecurity) {
    if let Some(pem) = security.authority() {
        let name = import.add_secret("x509-authority", &[(x509::SECRET_KEY, Some(pem))]);
        import.project.x509_cert_ref = Some(Lenient::new(&Reference { name, namespace: None }));
    }
    if security.ldap.as_ref().is_some_and(|ldap| ldap.authentication_enabled == Some(true)) {
        import.cannot_express("the project's LDAP configuration");
    }
}

/// An entry for a role that is not authorized would keep the project from being ready.
fn add_roles(import: &mut Import, roles: &Roles) {
    let mut arns = BTreeSet::new();
    for role in &roles.aws_iam_roles {
        let id = &role.role_id;
        match role.arn().filter(|_| role.is_authorized()) {
            Some(arn) if arns.insert(arn) => {}
            Some(arn) => {
                import.cannot_express(format!("the cloud provider role {id}, since another role has the ARN {arn}"))
            }
            None => import.cannot_express(format!("the cloud provider role {id}, since it has not been authorized")),
        }
    }
    let entry = |arn: &str| AccessRole { provider_name: AWS.to_owned(), iam_assumed_role_arn: Some(arn.to_owned()) };
    let entries: Vec<_> = arns.into_iter().map(entry).collect();
    import.project.cloud_provider_integrations = (!entries.is_empty()).then(|| Lenient::new(&entries));
    for (cloud, others) in [("Azure", &roles.azure_service_principals), ("Google Cloud", &roles.gcp_service_accounts)] {
        if !others.is_empty() {
            import.cannot_express(format!("the cloud provider roles for {cloud}"));
        }
    }
}

fn add_keys(import: &mut Import, keys: &Keys, roles: &[Role]) {
    let mut spec = EncryptionAtRest::default();
    for provider in Provider::ALL {
        let Some(key) = keys.of(provider) else { continue };
        let (enabled, secret_ref) = (Some(true), Some(add_key_secret(import, provider, key, roles)));
        let setting = |name: &str| key.setting(name).map(str::to_owned);
        match provider {
            Provider::Aws => {
                spec.aws_kms = Some(AwsKms { enabled, secret_ref, region: setting("region"), valid: None })
            }
            Provider::Azure => {
                spec.azure_key_vault = Some(AzureKeyVault {
                    enabled,
                    secret_ref,
                    azure_environment: setting("azureEnvironment"),
                    client_id: setting("clientID"),
                    tenant_id: setting("tenantID"),
                    resource_group_name: setting("resourceGroupName"),
                });
            }
            Provider::Google => spec.google_cloud_kms = Some(GoogleCloudKms { enabled, secret_ref }),
        }
        let title = layout(provider).title;
        if key.require_private_networking == Some(true) {
            import.cannot_express(format!("the private networking of {title}"));
        }
        if provider != Provider::Aws && key.setting("roleId").is_some() {
            import.cannot_express(format!("the cloud provider role of {title}"));
        }
    }
    if keys.enabled_for_search_nodes == Some(true) {
        import.cannot_express("the encryption of search nodes with the project's own key");
    }
    import.project.encryption_at_rest = (spec != EncryptionAtRest::default()).then(|| Lenient::new(&spec));
}

fn add_key_secret(import: &mut Import, provider: Provider, key: &Key, roles: &[Role]) -> Reference {
    let layout = layout(provider);
    let mut values: Vec<_> =
        layout.ids.iter().map(|(in_secret, in_atlas)| (*in_secret, key.setting(in_atlas))).collect();
    values.extend(layout.credential.map(|(in_secret, _)| (in_secret, None)));
    if provider == Provider::Aws {
        values.push((ROLE_KEY, roles.iter().find(|role| role.reaches_the_key()).and_then(Role::arn)));
    }
    let what = match provider {
        Provider::Aws => "aws-kms",
        Provider::Azure => "azure-key-vault",
        Provider::Google => "google-cloud-kms",
    };
    Reference { name: import.add_secret(what, &values), namespace: None }
}

fn add_policy(import: &mut Import, terms: Terms) {
    let on_demand_policy = terms
        .on_demand_policy_item
        .map(|item| OnDemandPolicy { retention_unit: item.retention_unit, retention_value: item.retention_value });
    let spec = ComplianceSpec {
        authorized_email: terms.authorized_email.unwrap_or_default(),
        authorized_user_first_name: terms.authorized_user_first_name.unwrap_or_default(),
        authorized_user_last_name: terms.authorized_user_last_name.unwrap_or_default(),
        copy_protection_enabled: terms.copy_protection_enabled.then_some(true),
        encryption_at_rest_enabled: terms.encryption_at_rest_enabled.then_some(true),
        point_in_time_enabled: terms.pit_enabled.then_some(true),
        restore_window_days: terms.restore_window_days,
        scheduled_policy_items: Some(terms.scheduled_policy_items).filter(|items| !items.is_empty()),
        on_demand_policy,
        overwrite_backup_policies: None,
    };
    // The API's older version made policies that name nobody, and the kind requires a name.
    if spec.authorized_user_first_name.is_empty() || spec.authorized_user_last_name.is_empty() {
        return import.cannot_express("the backup compliance policy, since it lacks the authorized person's name");
    }
    let name = import.add::<AtlasBackupCompliancePolicy>("compliance", &spec);
    import.project.backup_compliance_policy_ref = Some(Lenient::new(&Reference { name, namespace: None }));
}
