//! EKS tokens: a signed request for the caller's identity, which the cluster sends to STS.

use std::time::{Duration, SystemTime};

use aws_config::SdkConfig;
use aws_credential_types::Credentials;
use aws_credential_types::provider::ProvideCredentials;
use aws_sigv4::http_request::{SignableBody, SignableRequest, SignatureLocation, SigningSettings, sign};
use aws_sigv4::sign::v4::SigningParams;
use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use hawser_engine::describe;
use tokio::sync::OnceCell;
use tower::BoxError;

const LIFETIME: Duration = Duration::from_mins(15);

pub struct Issuer {
    cluster: String,
    ambient: OnceCell<SdkConfig>,
}

impl Issuer {
    /// `aws eks update-kubeconfig` names a cluster by its ARN.
    pub fn new(cluster_name: &str) -> Self {
        let in_arn = cluster_name.strip_prefix("arn:").and_then(|arn| arn.split_once(":cluster/"));
        Self { cluster: in_arn.map_or(cluster_name, |(_, name)| name).to_owned(), ambient: OnceCell::new() }
    }

    pub async fn token(&self) -> Result<String, String> {
        let config = self.ambient.get_or_init(aws_config::load_from_env).await;
        let provider = config.credentials_provider().ok_or("hawser has no AWS credentials")?;
        let credentials = provider.provide_credentials().await.map_err(|error| describe(&error))?;
        let region = config.region().map_or("us-east-1", AsRef::as_ref);
        self.presign(credentials, region, SystemTime::now()).map_err(|error| error.to_string())
    }

    fn presign(&self, credentials: Credentials, region: &str, now: SystemTime) -> Result<String, BoxError> {
        let domain = if region.starts_with("cn-") { "amazonaws.com.cn" } else { "amazonaws.com" };
        let url = format!("https://sts.{region}.{domain}/?Action=GetCallerIdentity&Version=2011-06-15");
        let mut settings = SigningSettings::default();
        settings.signature_location = SignatureLocation::QueryParams;
        settings.expires_in = Some(LIFETIME);
        let identity = credentials.into();
        let params = SigningParams::builder().identity(&identity).region(region).name("sts").time(now);
        let headers = [("x-k8s-aws-id", self.cluster.as_str())];
        let signable = SignableRequest::new("GET", &url, headers.into_iter(), SignableBody::empty())?;
        let (signature, _) = sign(signable, &params.settings(settings).build()?.into())?.into_parts();

        let mut request = http::Request::get(&url).body(())?;
        signature.apply_to_request_http1x(&mut request);
        Ok(format!("k8s-aws-v1.{}", BASE64_URL_SAFE_NO_PAD.encode(request.uri().to_string())))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_signature_is_the_one_botocore_makes() {
        for name in ["shop", "arn:aws:eks:eu-west-1:123456789012:cluster/shop"] {
            let credentials = Credentials::new("dummy-id", "dummy-secret", None, None, "test");
            let now = SystemTime::UNIX_EPOCH + Duration::from_secs(1_767_225_600);
            let token = Issuer::new(name).presign(credentials, "eu-west-1", now).unwrap();
            let url = BASE64_URL_SAFE_NO_PAD.decode(token.strip_prefix("k8s-aws-v1.").unwrap()).unwrap();
            let url = String::from_utf8(url).unwrap();
            assert!(url.starts_with("https://sts.eu-west-1.amazonaws.com/?Action=GetCallerIdentity&"), "{url}");
            assert!(
                url.contains("X-Amz-Signature=74d504adab22b205209280f900d1b4663e09f0c363388ef82de201ad8d460ee6"),
                "{url}"
            );
        }
    }
}
