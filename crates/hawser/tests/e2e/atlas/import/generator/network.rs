//! How clients reach the clusters: peers, private endpoints and the access list.

use super::*;

impl Maker<'_> {
    pub fn peers(&mut self) -> Result<()> {
        let vpc = format!("vpc-{}", self.hex(17));
        let aws = json!({
            "accepterRegionName": self.pick(&["us-east-1", "eu-west-1"]), "awsAccountId": "012345678901", "vpcId": vpc,
            "routeTableCidrBlock": "10.0.0.0/16",
        });
        let azure = json!({
            "azureDirectoryId": UUID, "azureSubscriptionId": UUID, "resourceGroupName": "shop", "vnetName": "apps-vnet",
        });
        let gcp = json!({"gcpProjectId": "my-shop", "networkName": "web-network"});
        for (mut container, mut peer, cloud, network) in [
            (json!({"regionName": "US_EAST_1", "atlasCidrBlock": "10.8.0.0/21"}), aws, "AWS", &*vpc),
            (json!({"region": "US_EAST_2", "atlasCidrBlock": "10.9.0.0/21"}), azure, "AZURE", "apps-vnet"),
            (json!({"atlasCidrBlock": "10.10.0.0/18"}), gcp, "GCP", "web-network"),
        ] {
            if !self.has_part() {
                continue;
            }
            container["providerName"] = json!(cloud);
            let container = self.post("containers", container)?;
            if self.has_part() {
                (peer["providerName"], peer["containerId"]) = (json!(cloud), container["id"].clone());
                self.post("peers", peer)?;
                self.expect(network);
            }
        }
        self.atlas.accept_peers();
        Ok(())
    }

    pub fn private_endpoints(&mut self, is_regional: bool) -> Result<()> {
        if is_regional {
            self.patch("privateEndpoint/regionalMode", json!({"enabled": true}))?;
            self.expect("regionalizedPrivateEndpoint");
        }
        let vpce = format!("vpce-{}", self.hex(17));
        let azure =
            format!("/subscriptions/{UUID}/resourceGroups/shop/providers/Microsoft.Network/privateEndpoints/db");
        let rule = json!({"endpointName": "atlas-rule", "ipAddress": "10.0.0.5"});
        let group = json!({"endpointGroupName": "atlas-group", "gcpProjectId": "my-shop", "endpoints": [rule]});
        for (cloud, region, optional, endpoint, name) in [
            ("AWS", "us-east-1", json!({"supportedRemoteRegions": ["EU_WEST_1"]}), json!({"id": vpce}), &*vpce),
            ("AZURE", "eastus2", json!({}), json!({"id": azure, "privateEndpointIPAddress": "10.0.0.4"}), &*azure),
            ("GCP", "us-central1", json!({"portMappingEnabled": true}), group, "atlas-rule"),
        ] {
            if self.has_part() {
                let service = self.with_some(json!({"providerName": cloud, "region": region}), optional);
                let id = id_of(&self.post("privateEndpoint/endpointService", service)?, "id")?;
                self.post(&format!("privateEndpoint/{cloud}/endpointService/{id}/endpoint"), endpoint)?;
                self.expect(name);
            }
        }
        Ok(())
    }

    pub fn access_list(&mut self) -> Result<()> {
        for (field, source) in [("cidrBlock", "10.1.0.0/16"), ("ipAddress", "203.0.113.7"), ("cidrBlock", "0.0.0.0/0")]
        {
            if self.has_part() {
                let optional = json!({"comment": self.text(), "deleteAfterDate": in_two_days()?});
                let entry = self.with_some(json!({field: source}), optional);
                self.post("accessList", json!([entry]))?;
                self.expect(source);
            }
        }
        Ok(())
    }
}
