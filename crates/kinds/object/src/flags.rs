//! The family's command-line flags.

use clap::ArgAction::Set;

#[derive(clap::Args, Debug, Default)]
pub struct ObjectFlags {
    /// Hide the data of a target Secret in its Object's status
    #[arg(long, num_args = 0..=1, require_equals = true, default_value_t, default_missing_value = "true", action = Set)]
    pub(crate) sanitize_secrets: bool,

    /// Leave managedFields out of the copy of the target in an Object's status
    #[arg(long, num_args = 0..=1, require_equals = true, default_value_t, default_missing_value = "true", action = Set)]
    pub(crate) remove_managed_fields: bool,

    /// More field managers under which provider-kubernetes once patched targets
    #[arg(long, value_name = "LIST", value_delimiter = ',')]
    pub(crate) legacy_csa_field_managers: Vec<String>,

    /// Where publishConnectionDetailsTo writes when there is no StoreConfig called default
    #[arg(long, value_name = "NS", default_value = "crossplane-system")]
    pub(crate) default_store_namespace: String,

    /// Let the credentials of cluster-scoped provider configs run programs, read files and name token endpoints
    #[arg(long, num_args = 0..=1, require_equals = true, default_value_t, default_missing_value = "true", action = Set)]
    pub(crate) allow_credential_plugins: bool,

    /// Let namespaced provider configs use InjectedIdentity and the Secrets of other namespaces
    #[arg(long, num_args = 0..=1, require_equals = true, default_value_t, default_missing_value = "true", action = Set)]
    pub(crate) trust_namespaced_provider_configs: bool,

    /// Let namespaced Objects use all of hawser's rights, with no grant
    #[arg(long, num_args = 0..=1, require_equals = true, default_value_t, default_missing_value = "true", action = Set)]
    pub(crate) trust_namespaced_objects: bool,
}
