//! Who may do what: roles, database users, teams and the authority behind users' certificates.

use super::*;

impl Maker<'_> {
    /// Returns their names. A later role may inherit an earlier one.
    pub fn custom_roles(&mut self) -> Result<Vec<&'static str>> {
        let mut made = Vec::new();
        for name in ["Order_Reader", "auditor-2"] {
            if !self.has_part() {
                continue;
            }
            let resource =
                self.pick(&[json!({"db": "shop", "collection": "orders"}), json!({"db": "shop", "collection": ""})]);
            let actions = json!([
                {"action": "FIND", "resources": [resource]},
                {"action": "SERVER_STATUS", "resources": [{"cluster": true}]},
            ]);
            let inherited = match made.first() {
                Some(earlier) => json!([{"role": earlier, "db": "admin"}]),
                None => json!([{"role": "read", "db": "stock"}]),
            };
            let role =
                self.with_some(json!({"roleName": name, "actions": actions}), json!({"inheritedRoles": inherited}));
            self.post("customDBRoles/roles", role)?;
            self.expect(name);
            made.push(name);
        }
        Ok(made)
    }

    pub fn users(&mut self, clusters: &[String], custom_roles: &[&str]) -> Result<()> {
        let password = self.secret();
        self.atlas.seed_user(&self.project.id, "app", &password)?;
        for (name, database, method, value) in [
            ("App_Reader", "admin", "password", &*password),
            ("12345", "admin", "password", &*password),
            ("arn:aws:iam::012345678901:role/billing", "$external", "awsIAMType", "ROLE"),
            ("CN=reports,O=Acme", "$external", "x509Type", "CUSTOMER"),
            ("5d1113b25a115342acc2d1aa/analysts", "admin", "oidcAuthType", "IDP_GROUP"),
            ("CN=staff,DC=acme", "$external", "ldapAuthType", "USER"),
        ] {
            if !self.has_part() {
                continue;
            }
            let mut roles = vec![json!({"roleName": "read", "databaseName": "shop", "collectionName": "orders"})];
            if let Some(custom) = custom_roles.last().filter(|_| self.rng.bool()) {
                roles = vec![json!({"roleName": custom, "databaseName": "admin"})];
            }
            let optional = json!({
                "description": self.text(), "labels": [{"key": "note", "value": self.text()}],
                "deleteAfterDate": in_two_days()?, "scopes": [{"name": self.pick(clusters), "type": "CLUSTER"}],
            });
            let user = json!({"username": name, "databaseName": database, method: value, "roles": roles});
            let user = self.with_some(user, optional);
            self.post("databaseUsers", user)?;
            if method == "ldapAuthType" { self.expect_named(name) } else { self.expect(name) }
        }
        Ok(())
    }

    pub fn teams(&mut self) -> Result<()> {
        for (team, role) in [("On call", "GROUP_OWNER"), ("Analysts", "GROUP_READ_ONLY")] {
            if !self.has_part() {
                continue;
            }
            // Teams belong to the organization, which all seeds share.
            let (name, member) = (format!("{team} {}", self.seed), format!("{}@shop.example", self.hex(6)));
            self.atlas.seed_org_user(&member);
            let teams = format!("orgs/{}/teams", self.atlas.api_key().org_id);
            let id = id_of(&self.atlas.post(&teams, json!({"name": name, "usernames": [member]}))?, "id")?;
            self.post("teams", json!([{"teamId": id, "roleNames": [role]}]))?;
            self.expect(member);
        }
        Ok(())
    }

    pub fn certificate_authority(&mut self) -> Result<()> {
        if self.has_part() {
            let certificate = rcgen::generate_simple_self_signed(["shop.example".to_owned()])?.cert.pem();
            self.patch("userSecurity", json!({"customerX509": {"cas": certificate}}))?;
            self.expect("x509CertRef");
        }
        Ok(())
    }
}
