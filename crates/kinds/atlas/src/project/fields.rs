//! The fields of a project that are parts of their own, in the order of their work.

use super::Project;
use crate::parts::field::fields;

fields! {
    Project:
    settings: Settings(super::settings::Settings),

    // What others build on: cloud provider roles, then encryption, then the compliance policy.

    // Who may do what: custom roles.

    // Teams.

    // Where Atlas reports to: integrations.

    // Alerts, which name teams and integrations.

    // The network: peers, then private endpoints.
}
