//! The fields of a project that are parts of their own, in the order of their work.

use super::Project;
use crate::parts::field::fields;

fields! {
    Project:
    settings: Settings(super::settings::Settings),
    auditing: Auditing(super::auditing::AuditLog),
    maintenance: Maintenance(super::maintenance::Maintenance),
    regional_endpoints: RegionalEndpoints(super::regional_endpoints::RegionalMode),
    x509: X509(super::x509::Authority),
    access_roles: AccessRoles(super::access_roles::AccessRoles),
    encryption: Encryption(super::encryption::Encryption),
    compliance: Compliance(super::compliance::Compliance),
    custom_roles: CustomRoles(crate::custom_role::inline::InlineRoles),
    teams: Teams(crate::team::assignments::Assignments),
    integrations: Integrations(crate::integrations::Inline),
    alerts: Alerts(crate::alerts::Alerts),
    network_peers: NetworkPeers(crate::network::inline::InlinePeers),
    private_endpoints: PrivateEndpoints(crate::private_endpoint::inline::InlineEndpoints),
}
