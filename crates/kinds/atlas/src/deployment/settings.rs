//! A cluster's top-level settings: which of them to send, and what that loses.

use super::cluster::cluster_history;
use super::findings::{Findings, Switch};
use super::{Deployment, Target, target};
use crate::api::{BiConnector, ClusterSpec, ClusterType, sorted};
use crate::client::clusters::Settings;
use crate::lifecycle::{History, View};

const CONTINUOUS: &str = "CONTINUOUS";
const NO_ENCRYPTION: &str = "NONE";

/// Exactly what would be sent. A field that is `None` stays as Atlas has it.
pub fn wanted(view: &View<Deployment>, target: &Target, present: &Settings, findings: &mut Findings) -> Settings {
    let history = cluster_history(view);
    let labels = |spec| history.owned(spec, |spec| spec.labels.clone()).as_deref().map(sorted);
    let of_any_tier = Settings {
        tags: view.history.owned(view.spec, target::tags).as_deref().map(sorted),
        termination_protection_enabled: protection(view, present, findings),
        ..Settings::default()
    };
    let spec = match target {
        Target::Flex(_) => return of_any_tier,
        Target::Free(spec, _) => return Settings { labels: labels(spec), ..of_any_tier },
        Target::Dedicated(spec) => spec,
    };
    let mut comparison = Comparison { spec, history: &history, present, findings };
    let cluster_type = comparison.cluster_type();
    let is_sharded = cluster_type.or(present.cluster_type).unwrap_or_default() != ClusterType::Replicaset;
    let (backup_enabled, pit_enabled) = comparison.backups();
    Settings {
        cluster_type,
        backup_enabled,
        pit_enabled,
        bi_connector: comparison.connector(),
        config_server_management_mode: if is_sharded { spec.config_server_management_mode.clone() } else { None },
        encryption_at_rest_provider: comparison.encryption(),
        major_version: comparison.major_version(),
        version_release_system: comparison.release_system(),
        root_cert_type: spec.root_cert_type.clone(),
        labels: labels(spec),
        ..of_any_tier
    }
}

/// The schema turns an omitted field into `false`, so only a spec that had `true` can switch protection off.
pub fn protection(view: &View<Deployment>, present: &Settings, findings: &mut Findings) -> Option<bool> {
    let switch = Switch {
        field: "terminationProtectionEnabled",
        present: present.termination_protection_enabled,
        asked: Some(target::is_protected(view.spec)),
        earlier: view.history.of_part(|earlier| Some(Some(target::is_protected(earlier)))),
    };
    findings.switch(switch, "termination protection is switched off, so the cluster can be deleted")
}

struct Comparison<'a> {
    spec: &'a ClusterSpec,
    history: &'a History<&'a ClusterSpec>,
    present: &'a Settings,
    findings: &'a mut Findings,
}

impl Comparison<'_> {
    /// Whether a change that loses something goes ahead. Either way it is named.
    fn allows(&mut self, is_edited: bool, field: &str, present: &str, asked: &str, loss: String) -> bool {
        if is_edited {
            self.findings.lose(loss);
        } else {
            self.findings.leave_value(field, present, asked);
        }
        is_edited
    }

    fn is_edited<T: PartialEq>(&self, field: impl Fn(&ClusterSpec) -> &T) -> bool {
        self.history.had(|earlier| field(earlier) != field(self.spec))
    }

    fn cluster_type(&mut self) -> Option<ClusterType> {
        let asked = self.spec.cluster_type?;
        let Some(present) = self.present.cluster_type.filter(|present| *present != asked) else { return Some(asked) };
        let is_edited = self.is_edited(|spec| &spec.cluster_type);
        let loss = format!(
            "the cluster becomes {}, which cannot be undone, and applications must be restarted",
            asked.as_str()
        );
        self.allows(is_edited, "clusterType", present.as_str(), asked.as_str(), loss).then_some(asked)
    }

    /// `backupEnabled` and `pitEnabled`.
    fn backups(&mut self) -> (Option<bool>, Option<bool>) {
        let backups = Switch {
            field: "backupEnabled",
            present: self.present.backup_enabled,
            asked: self.spec.backup_enabled,
            earlier: self.history.of_part(|earlier| Some(earlier.backup_enabled)),
        };
        let backups = self.findings.switch(backups, "backups are switched off, and Atlas deletes the snapshots");
        // Point-in-time restore cannot outlast the backups.
        if backups == Some(false) && self.present.pit_enabled == Some(true) && self.spec.pit_enabled != Some(true) {
            return (backups, Some(false));
        }
        let restore = Switch {
            field: "pitEnabled",
            present: self.present.pit_enabled,
            asked: self.spec.pit_enabled,
            earlier: self.history.of_part(|earlier| Some(earlier.pit_enabled)),
        };
        (backups, self.findings.switch(restore, "the cluster can no longer be restored to a point in time"))
    }

    fn encryption(&mut self) -> Option<String> {
        let asked = self.spec.encryption_at_rest_provider.clone()?;
        let present = self.present.encryption_at_rest_provider.as_deref().unwrap_or(NO_ENCRYPTION);
        if present == NO_ENCRYPTION || present == asked {
            return Some(asked);
        }
        let is_edited = self.is_edited(|spec| &spec.encryption_at_rest_provider);
        let loss = format!("the data is no longer encrypted with your key in {present}");
        self.allows(is_edited, "encryptionAtRestProvider", present, &asked, loss).then_some(asked)
    }

    fn major_version(&mut self) -> Option<String> {
        let system = self.spec.version_release_system.as_ref().or(self.present.version_release_system.as_ref());
        if system.is_some_and(|system| system == CONTINUOUS) {
            return None;
        }
        let asked = self.spec.major_version.clone()?;
        let Some(present) = self.present.major_version.as_deref().filter(|it| *it != asked) else { return Some(asked) };
        let earlier = self.history.of_part(|earlier| Some(earlier.major_version.as_deref().and_then(version_number)));
        let number = version_number(&asked);
        let (is_edited, loss) = if number < version_number(present) {
            (earlier.had(|it| *it > number), format!("MongoDB goes down from {present} to {asked}"))
        } else {
            let loss = format!("MongoDB goes up from {present} to {asked}, which cannot be undone");
            (earlier.had(|it| *it < number), loss)
        };
        self.allows(is_edited, "mongoDBMajorVersion", present, &asked, loss).then_some(asked)
    }

    fn release_system(&mut self) -> Option<String> {
        let asked = self.spec.version_release_system.clone()?;
        match self.present.version_release_system.as_deref() {
            Some(present) if asked == CONTINUOUS && present != CONTINUOUS => {
                let is_edited = self.is_edited(|spec| &spec.version_release_system);
                let loss = "Atlas moves MongoDB up to each new release, which cannot be undone".to_owned();
                self.allows(is_edited, "versionReleaseSystem", present, &asked, loss).then_some(asked)
            }
            _ => Some(asked),
        }
    }

    fn connector(&mut self) -> Option<BiConnector> {
        let enabled = self.history.owned(&self.spec, |spec| spec.bi_connector.as_ref()?.enabled);
        let preference = self.spec.bi_connector.as_ref().and_then(|connector| connector.read_preference.clone());
        let present = self.present.bi_connector.clone().unwrap_or_default();
        if present.enabled == Some(true) && enabled == Some(false) {
            self.findings.lose("SQL tools lose their access through the BI connector");
        }
        (enabled.is_some() || preference.is_some()).then(|| {
            comparable_connector(BiConnector {
                enabled: enabled.or(present.enabled),
                read_preference: preference.or(present.read_preference),
            })
        })
    }
}

/// `8.2` as `(8, 2)`.
fn version_number(version: &str) -> Option<(u32, u32)> {
    let (major, minor) = version.split_once('.').unwrap_or((version, "0"));
    Some((major.parse().ok()?, minor.parse().ok()?))
}

/// Atlas answers in lower case, whatever its description says.
fn comparable_connector(connector: BiConnector) -> BiConnector {
    BiConnector {
        enabled: connector.enabled.or(Some(false)),
        read_preference: connector.read_preference.map(|preference| preference.to_lowercase()),
    }
}

pub fn comparable(settings: &Settings) -> Settings {
    let settings = settings.clone();
    Settings {
        backup_enabled: settings.backup_enabled.or(Some(false)),
        pit_enabled: settings.pit_enabled.or(Some(false)),
        termination_protection_enabled: settings.termination_protection_enabled.or(Some(false)),
        bi_connector: Some(comparable_connector(settings.bi_connector.unwrap_or_default())),
        tags: Some(sorted(&settings.tags.unwrap_or_default())),
        labels: Some(sorted(&settings.labels.unwrap_or_default())),
        ..settings
    }
}
