//! Makes a client from a kubeconfig that somebody else wrote. No message here quotes it.

use hawser_engine::{client_builder, non_empty};
use kube::client::RustlsTlsError;
use kube::config::{AuthInfo, Kubeconfig, KubeconfigError};
use kube::{Client, Config};

use super::identity::{Audience, Bearer, CloudIdentity};
use crate::ObjectFlags;

/// What the author of some credentials may make hawser do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Trust {
    /// Talk to a server, over TLS only.
    Tenant,
    /// Talk to a server.
    Administrator,
    /// Also run programs, read files and ask any endpoint for tokens.
    Plugins,
}

impl Trust {
    pub fn of_administrator(flags: &ObjectFlags) -> Self {
        if flags.allow_credential_plugins { Self::Plugins } else { Self::Administrator }
    }

    /// `what` is something that only plugins may do.
    pub fn allow(self, what: &str) -> Result<(), String> {
        match self {
            Self::Plugins => Ok(()),
            Self::Administrator => Err(format!("{what}, which needs --allow-credential-plugins")),
            Self::Tenant => Err(format!("{what}, which a namespaced config may never do")),
        }
    }
}

pub async fn client(text: &str, identity: Option<&CloudIdentity>, trust: Trust) -> Result<Client, String> {
    let (config, audience) = load(text, identity.is_some(), trust)?;
    let bearer = identity.map(|identity| Bearer::new(identity, audience, trust)).transpose()?;
    let uses_system_roots = config.root_cert.is_none();
    // Building a client reads the system's certificates, and runs a plugin if there is one.
    let builder = tokio::task::spawn_blocking(|| client_builder(config).map_err(Box::new)).await;
    let builder = builder.map_err(|error| error.to_string())?.map_err(|error| unusable(&error, uses_system_roots))?;
    Ok(match bearer {
        Some(bearer) => bearer.authorize(builder.build()),
        None => builder.build(),
    })
}

/// The settings of the current context, and what a cloud identity needs to know of it.
fn load(text: &str, has_identity: bool, trust: Trust) -> Result<(Config, Audience), String> {
    let mut kubeconfig = Kubeconfig::from_yaml(text).map_err(|_| "the kubeconfig is not valid YAML of that kind")?;
    let current = non_empty(&kubeconfig.current_context).ok_or("the kubeconfig sets no current-context")?;
    let context = kubeconfig.contexts.iter().find(|context| context.name == current);
    let context = context.and_then(|it| it.context.clone()).ok_or("the kubeconfig lacks its current context")?;

    for cluster in kubeconfig.clusters.iter_mut().filter_map(|named| named.cluster.as_mut()) {
        cluster.certificate_authority = None;
    }
    kubeconfig.auth_infos.retain(|user| Some(&user.name) == context.user.as_ref());
    let mut audience = Audience { cluster_name: context.cluster, plugin_arguments: Vec::new() };
    for user in kubeconfig.auth_infos.iter_mut().filter_map(|named| named.auth_info.as_mut()) {
        audience.plugin_arguments = user.exec.as_ref().and_then(|exec| exec.args.clone()).unwrap_or_default();
        disarm(user, has_identity, trust)?;
    }

    let config = Config::try_from(kubeconfig).map_err(|error| match error {
        KubeconfigError::LoadClusterOfContext(_) => "the kubeconfig lacks the cluster of its current context",
        KubeconfigError::MissingClusterUrl | KubeconfigError::ParseClusterUrl(_) => {
            "the kubeconfig has no valid server"
        }
        KubeconfigError::ParseProxyUrl(_) => "the kubeconfig's proxy-url is not valid",
        _ => "the kubeconfig's certificate-authority-data is not valid",
    })?;
    if trust == Trust::Tenant && config.cluster_url.scheme_str() != Some("https") {
        return Err("the server of a namespaced config's kubeconfig must use https".to_owned());
    }
    Ok((config, audience))
}

/// Removes or refuses whatever would reach beyond the kubeconfig itself.
fn disarm(user: &mut AuthInfo, has_identity: bool, trust: Trust) -> Result<(), String> {
    user.client_certificate = None;
    user.client_key = None;
    if has_identity {
        let without_plugins = AuthInfo { exec: None, auth_provider: None, token_file: None, ..user.clone() };
        *user = AuthInfo { token: None, username: None, password: None, ..without_plugins };
    }
    let plugins = [
        ("exec", user.exec.is_some()),
        ("auth-provider", user.auth_provider.is_some()),
        ("tokenFile", user.token_file.is_some()),
    ];
    let mut used = plugins.into_iter().filter(|(_, used)| *used);
    used.try_for_each(|(field, _)| trust.allow(&format!("the kubeconfig uses {field}")))
}

fn unusable(error: &kube::Error, uses_system_roots: bool) -> &'static str {
    match error {
        // The library does not pass on why it could read none.
        kube::Error::RustlsTls(RustlsTlsError::AddRootCertificate(_)) if uses_system_roots => {
            "hawser could not read the system's certificate authorities: it has run out of file descriptors, \
             or its image has none"
        }
        kube::Error::Auth(_) => "the kubeconfig's token is not valid, or its plugin failed",
        kube::Error::RustlsTls(_) => "the kubeconfig's certificates, key or tls-server-name are not valid",
        kube::Error::ProxyProtocolUnsupported { .. } => "the kubeconfig's proxy-url has an unsupported scheme",
        _ => "the kubeconfig's user has a value that cannot be sent",
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    fn kubeconfig(cluster: Value, user: Value) -> String {
        let mut with_server = json!({"server": "https://127.0.0.1:1"});
        json_patch::merge(&mut with_server, &cluster);
        let kubeconfig = json!({
            "current-context": "c",
            "contexts": [{"name": "c", "context": {"cluster": "k", "user": "u"}}],
            "clusters": [{"name": "k", "cluster": with_server}],
            "users": [{"name": "u", "user": user}, {"name": "unused", "user": {"tokenFile": "t"}}],
        });
        kubeconfig.to_string()
    }

    #[test]
    fn inline_settings_are_honoured_and_paths_are_dropped() {
        let cluster = json!({
            "insecure-skip-tls-verify": true, "tls-server-name": "api", "proxy-url": "http://127.0.0.1:2",
            "certificate-authority": "missing",
        });
        let user = json!({
            "username": "u", "password": "p", "as": "a", "as-groups": ["g"], "as-user-extra": {"e": ["v"]},
            "client-certificate": "missing", "client-key": "missing",
        });
        let (config, audience) = load(&kubeconfig(cluster, user), false, Trust::Tenant).unwrap();
        assert_eq!((audience.cluster_name.as_str(), config.tls_server_name.as_deref()), ("k", Some("api")));
        assert!(config.accept_invalid_certs && config.root_cert.is_none());
        let kept =
            json!({"username": "u", "password": "p", "as": "a", "as-groups": ["g"], "as-user-extra": {"e": ["v"]}});
        assert_eq!(json!(config.auth_info), kept);
    }

    #[test]
    fn plugins_are_refused_by_name_and_give_way_to_an_identity() {
        for (field, value) in
            [("exec", json!({"command": "x"})), ("auth-provider", json!({"name": "x"})), ("tokenFile", json!("x"))]
        {
            let text = kubeconfig(json!({}), json!({field: value}));
            for trust in [Trust::Tenant, Trust::Administrator] {
                assert!(load(&text, false, trust).unwrap_err().starts_with(&format!("the kubeconfig uses {field},")));
                assert_eq!(json!(load(&text, true, trust).unwrap().0.auth_info), json!({}));
            }
            assert!(json!(load(&text, false, Trust::Plugins).unwrap().0.auth_info).get(field).is_some());
        }
    }

    #[test]
    fn a_kubeconfig_without_an_authority_is_not_blamed_for_the_systems() {
        let error = kube::Error::RustlsTls(RustlsTlsError::AddRootCertificate("none were loaded".into()));
        assert!(unusable(&error, true).contains("run out of file descriptors"));
        assert!(unusable(&error, false).starts_with("the kubeconfig's certificates"));
    }

    #[test]
    fn a_broken_kubeconfig_is_described_and_not_quoted() {
        for (text, expected) in [
            ("users: hunter2".to_owned(), "not valid YAML"),
            ("clusters: []".to_owned(), "no current-context"),
            ("current-context: hunter2".to_owned(), "lacks its current context"),
            (kubeconfig(json!({"server": "hunter2 "}), json!({})), "no valid server"),
            (kubeconfig(json!({"certificate-authority-data": "hunter2!"}), json!({})), "certificate-authority-data"),
            (kubeconfig(json!({"server": "http://127.0.0.1:1/hunter2"}), json!({})), "must use https"),
        ] {
            let problem = load(&text, false, Trust::Tenant).unwrap_err();
            assert!(problem.contains(expected) && !problem.contains("hunter2"), "{problem}");
        }
    }
}
