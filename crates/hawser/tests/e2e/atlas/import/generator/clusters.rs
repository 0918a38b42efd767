//! Clusters of every tier and shape, with their options, backups and search.

use super::*;

/// Each cloud with two of its regions.
const CLOUDS: [(&str, [&str; 2]); 3] = [
    ("AWS", ["US_EAST_1", "EU_WEST_1"]),
    ("AZURE", ["US_EAST_2", "EUROPE_WEST"]),
    ("GCP", ["CENTRAL_US", "WESTERN_EUROPE"]),
];

impl Maker<'_> {
    /// Returns their names. `key_clouds` have a key for encryption.
    pub fn clusters(&mut self, key_clouds: &[&str], only_sharded: bool) -> Result<Vec<String>> {
        let mut names = Vec::new();
        for shape in ["SHARDED", "GEOSHARDED", "REPLICASET", "FLEX", "FREE"] {
            let is_allowed = !only_sharded || shape.ends_with("SHARDED");
            let is_last_chance = names.is_empty() && (only_sharded || shape == "REPLICASET");
            if !(is_allowed && (self.has_part() || is_last_chance)) {
                continue;
            }
            let name = format!("{}-{}", self.pick(&["Main", "007"]), shape.to_lowercase());
            let optional = json!({"tags": self.tags(), "terminationProtectionEnabled": true});
            let mut request = self.with_some(json!({"name": name}), optional);
            let (cloud, [region, _]) = self.pick(&CLOUDS);
            match shape {
                "FLEX" => {
                    request["providerSettings"] = json!({"backingProviderName": cloud, "regionName": region});
                    self.post("flexClusters", request)?;
                }
                "FREE" => {
                    let tenant = json!({
                        "providerName": "TENANT", "backingProviderName": cloud, "regionName": region, "priority": 7,
                        "electableSpecs": {"instanceSize": "M0"},
                    });
                    request["clusterType"] = json!("REPLICASET");
                    request["replicationSpecs"] = json!([{"regionConfigs": [tenant]}]);
                    self.post("clusters", request)?;
                }
                _ => self.dedicated(&name, shape, request, key_clouds)?,
            }
            self.expect(&name);
            names.push(name);
        }
        Ok(names)
    }

    fn dedicated(&mut self, name: &str, shape: &str, mut request: Value, key_clouds: &[&str]) -> Result<()> {
        request["clusterType"] = json!(shape);
        request["replicationSpecs"] = self.shards(shape);
        let optional = json!({
            "biConnector": {"enabled": true, "readPreference": self.pick(&["primary", "secondary"])},
            "labels": [{"key": "note", "value": self.text()}],
        });
        request = self.with_some(request, optional);
        let (field, value) = self.pick(&[
            ("mongoDBMajorVersion", "7.0"),
            ("versionReleaseSystem", "CONTINUOUS"),
            ("configServerManagementMode", "FIXED_TO_DEDICATED"),
        ]);
        request[field] = json!(value);
        let has_backups = self.has_part();
        let has_oplog = has_backups && self.rng.bool();
        (request["backupEnabled"], request["pitEnabled"]) = (json!(has_backups), json!(has_oplog));
        if !key_clouds.is_empty() && self.rng.bool() {
            request["encryptionAtRestProvider"] = json!(self.pick(key_clouds));
        }
        if self.rng.u8(..6) == 0 {
            request["redactClientLogData"] = json!(true);
            self.expect_named("redactClientLogData");
        }
        let made = self.post("clusters", request)?;

        let path = format!("clusters/{name}");
        let arguments = json!({
            "defaultWriteConcern": self.pick(&["1", "majority"]), "javascriptEnabled": false, "noTableScan": true,
            "minimumEnabledTlsProtocol": "TLS1_3", "oplogSizeMB": 2000, "sampleSizeBIConnector": 500,
        });
        let arguments = self.with_some(json!({}), arguments);
        self.patch(&format!("{path}/processArgs"), arguments)?;
        if has_backups && self.has_part() {
            self.backup_schedule(&path, &made["replicationSpecs"][0]["zoneId"], has_oplog)?;
        }
        if shape == "GEOSHARDED" && self.has_part() {
            self.global_writes(&path)?;
        }
        self.search(&path)?;
        if self.rng.u8(..4) == 0 {
            self.patch(&path, json!({"paused": true}))?;
            self.expect("paused: true");
        }
        Ok(())
    }

    fn shards(&mut self, shape: &str) -> Value {
        let (cloud, [home, abroad]) = self.pick(&CLOUDS);
        let range =
            json!({"enabled": true, "scaleDownEnabled": true, "minInstanceSize": "M30", "maxInstanceSize": "M50"});
        let optional = json!({"compute": range, "diskGB": {"enabled": true}});
        let scaling = self.with_some(json!({}), optional.clone());
        let analytics_scaling = self.with_some(json!({}), optional);
        let mut disks = self.with_some(json!({}), json!({"diskSizeGB": 100}));
        // A second region of the same cloud or of another, which votes or only has nodes that serve reads.
        let second = self.pick(&[None, Some((cloud, "US_WEST_2")), Some(("GCP", "EASTERN_US"))]);
        let second = second.filter(|(other, region)| *other == "AWS" || *region == "EASTERN_US");
        if cloud == "AWS" && second.is_none() && self.rng.bool() {
            (disks["ebsVolumeType"], disks["diskIOPS"]) = (json!("PROVISIONED"), json!(3500));
        }
        let second_nodes = self.pick(&["electableSpecs", "readOnlySpecs", "analyticsSpecs"]);
        let has_analytics = self.rng.bool();
        let shard = |zone: &str, place: &str, tier: &str| {
            let nodes = |count: u8| {
                let mut nodes = disks.clone();
                (nodes["instanceSize"], nodes["nodeCount"]) = (json!(tier), json!(count));
                nodes
            };
            let region = |cloud: &str, name: &str, kind: &str, count: u8, priority: u8| {
                json!({
                    "providerName": cloud, "regionName": name, "priority": priority, kind: nodes(count),
                    "autoScaling": scaling, "analyticsAutoScaling": analytics_scaling,
                })
            };
            let mut regions = vec![region(cloud, place, "electableSpecs", 3, 7)];
            if has_analytics {
                regions[0]["analyticsSpecs"] = nodes(1);
            }
            let priority = if second_nodes == "electableSpecs" { 6 } else { 0 };
            regions.extend(second.map(|(cloud, name)| region(cloud, name, second_nodes, 2, priority)));
            json!({"zoneName": zone, "regionConfigs": regions})
        };
        let zone = self.pick(&["Zone 1", "ZoneName managed by Terraform", "on"]);
        let mut tier = || self.pick(&["M30", "M30", "M40"]);
        match shape {
            "REPLICASET" => json!([shard(zone, home, tier())]),
            "SHARDED" => json!([shard(zone, home, tier()), shard(zone, home, tier()), shard(zone, home, tier())]),
            _ => json!([shard("US", home, tier()), shard("US", home, tier()), shard("NO", abroad, tier())]),
        }
    }

    fn backup_schedule(&mut self, cluster: &str, zone: &Value, has_oplog: bool) -> Result<()> {
        let path = format!("{cluster}/backup/schedule");
        let items = [snapshots("hourly", self.pick(&[2, 12]), 8), snapshots("daily", 1, self.rng.u8(8..60))];
        let policy = json!({"id": self.atlas.get(&self.path(&path))?["policies"][0]["id"], "policyItems": items});
        let (cloud, [_, region]) = self.pick(&CLOUDS);
        let copy = json!({
            "cloudProvider": cloud, "regionName": region, "zoneId": zone, "frequencies": ["HOURLY", "DAILY"],
            "shouldCopyOplogs": has_oplog,
        });
        let optional = json!({
            "referenceHourOfDay": self.rng.u8(..24), "restoreWindowDays": self.rng.u8(1..4), "copySettings": [copy],
            "useOrgAndGroupNamesInExportPrefix": true,
        });
        let mut schedule = self.with_some(json!({"policies": [policy]}), optional);
        if self.rng.bool() {
            schedule["autoExportEnabled"] = json!(true);
            schedule["export"] = json!({"exportBucketId": self.hex(24), "frequencyType": "monthly"});
        }
        self.expect("kind: AtlasBackupSchedule");
        self.patch(&path, schedule)
    }

    fn global_writes(&mut self, cluster: &str) -> Result<()> {
        let mappings = json!([{"location": "NO", "zone": "NO"}, {"location": "US-NY", "zone": "US"}]);
        self.post(&format!("{cluster}/globalWrites/customZoneMapping"), json!({"customZoneMappings": mappings}))?;
        let namespace = json!({"db": "shop", "collection": "customers", "customShardKey": "email"});
        let namespace = self.with_some(namespace, json!({"isCustomShardKeyHashed": true, "numInitialChunks": 4}));
        self.post(&format!("{cluster}/globalWrites/managedNamespaces"), namespace)?;
        self.expect("location: US-NY");
        self.expect("customShardKey: email");
        Ok(())
    }

    fn search(&mut self, cluster: &str) -> Result<()> {
        if self.has_part() {
            let nodes = json!({"instanceSize": "S20_HIGHCPU_NVME", "nodeCount": self.rng.u8(2..4)});
            self.post(&format!("{cluster}/search/deployment"), json!({"specs": [nodes]}))?;
            self.expect("S20_HIGHCPU_NVME");
        }
        let fields = json!({"on": {"type": "string"}, "price": [{"type": "number"}]});
        let mappings = self.pick(&[json!({"dynamic": true}), json!({"dynamic": false, "fields": fields})]);
        let own =
            json!({"name": "words", "tokenizer": {"type": "whitespace"}, "tokenFilters": [{"type": "lowercase"}]});
        let optional = json!({
            "analyzer": "lucene.english",
            "analyzers": [own],
            "storedSource": {"include": ["title"]},
            "synonyms": [{"name": "alike", "analyzer": "lucene.english", "source": {"collection": "synonyms"}}],
        });
        let text = self.with_some(json!({"mappings": mappings}), optional);
        let vector =
            json!({"fields": [{"type": "vector", "path": "plot", "numDimensions": 3, "similarity": "cosine"}]});
        for (kind, definition) in [("search", text), ("vectorSearch", vector)] {
            if self.has_part() {
                let name = format!("index-{}", self.hex(6));
                let index = json!({
                    "name": name, "type": kind, "database": "shop", "collectionName": "items", "definition": definition,
                });
                self.post(&format!("{cluster}/search/indexes"), index)?;
                self.expect(name);
            }
        }
        Ok(())
    }
}
