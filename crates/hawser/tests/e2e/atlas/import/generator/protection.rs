//! The project's own documents: its switches, keys, audit log, maintenance window and compliance policy.

use super::*;

impl Maker<'_> {
    pub fn switches(&mut self) -> Result<()> {
        if self.has_part() {
            let optional = json!({"isExtendedStorageSizesEnabled": true, "isSchemaAdvisorEnabled": false});
            let switches = self.with_some(json!({"isDataExplorerEnabled": false}), optional);
            self.patch("settings", switches)?;
            self.expect("isDataExplorerEnabled: false");
        }
        Ok(())
    }

    /// Returns the clouds that have a key.
    pub fn keys(&mut self) -> Result<Vec<&'static str>> {
        let mut keys = Vec::new();
        if self.has_part() {
            let arn = "arn:aws:iam::012345678901:role/atlas-keys";
            let role = self.atlas.seed_access_role(&self.project.id, arn)?;
            self.expect(arn);
            keys.push(("AWS", "awsKms", json!({"customerMasterKeyID": UUID, "region": "US_EAST_1", "roleId": role})));
        }
        let vault = json!({
            "azureEnvironment": "AZURE", "clientID": UUID, "keyIdentifier": "https://shop.vault.example/keys/atlas/1",
            "keyVaultName": "shop", "resourceGroupName": "shop", "secret": self.secret(), "subscriptionID": UUID,
            "tenantID": UUID,
        });
        let version = "projects/my-shop/locations/us/keyRings/shop/cryptoKeys/atlas/cryptoKeyVersions/1";
        let account = json!({"type": "service_account", "private_key": self.secret()}).to_string();
        keys.push(("AZURE", "azureKeyVault", vault));
        keys.push(("GCP", "googleCloudKms", json!({"keyVersionResourceID": version, "serviceAccountKey": account})));
        let mut clouds = Vec::new();
        for (cloud, field, mut key) in keys {
            if self.has_part() {
                key["enabled"] = json!(true);
                self.patch("encryptionAtRest", json!({field: key}))?;
                self.expect(field);
                clouds.push(cloud);
            }
        }
        Ok(clouds)
    }

    pub fn audit_log(&mut self) -> Result<()> {
        if self.has_part() {
            let filter =
                self.pick(&[r#"{"atype": "authenticate"}"#, "{\n  \"atype\": {\"$in\": [\"dropDatabase\"]}\n}"]);
            let optional = json!({"auditAuthorizationSuccess": true, "auditFilter": filter});
            let log = self.with_some(json!({"enabled": true}), optional);
            self.patch("auditLog", log)?;
            self.expect("auditing:");
        }
        Ok(())
    }

    pub fn maintenance_window(&mut self) -> Result<()> {
        if self.has_part() {
            let window = json!({"dayOfWeek": self.rng.u8(1..=7), "hourOfDay": self.pick(&[0, 3, 23])});
            let window = self.with_some(window, json!({"autoDeferOnceEnabled": true}));
            self.patch("maintenanceWindow", window)?;
            self.expect("dayOfWeek");
        }
        Ok(())
    }

    pub fn compliance_policy(&mut self) -> Result<()> {
        if self.has_part() {
            let policy = json!({
                "authorizedEmail": "security@shop.example", "authorizedUserFirstName": "Compliance",
                "authorizedUserLastName": "No", "scheduledPolicyItems": [snapshots("daily", 1, 7)], "restoreWindowDays": 2,
            });
            let optional = json!({"copyProtectionEnabled": true, "pitEnabled": true, "onDemandPolicyItem": snapshots("ondemand", 0, 7)});
            let policy = self.with_some(policy, optional);
            self.atlas.put(&self.path("backupCompliancePolicy"), policy)?;
            self.expect("kind: AtlasBackupCompliancePolicy");
        }
        Ok(())
    }
}
