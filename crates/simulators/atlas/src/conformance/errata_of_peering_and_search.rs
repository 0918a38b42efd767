//! Corrects the description of containers, peers, search nodes and search indexes.

use serde_json::{Value, json};

use super::errata::drop_keyword;

/// A place in the schemas, and the keyword to drop there.
const TOO_STRICT: [(&str, &str); 13] = [
    // MongoDB's own operator never sends a GCP container's regions.
    ("GCPCloudProviderContainer", "required"),
    // The pattern refuses a prefix length.
    ("AwsNetworkPeeringConnectionSettings/properties/routeTableCidrBlock", "pattern"),
    // Recorded: `dynamic` is a boolean, and a field's mapping may be a list.
    ("SearchMappings/properties/dynamic", "type"),
    ("Fields", "type"),
    // MongoDB's manual: `storedSource` may be a boolean, and a custom analyzer may stand for a built-in one.
    ("TextSearchIndexDefinition/properties/storedSource", "type"),
    ("VectorSearchIndexDefinition/properties/storedSource", "type"),
    ("TextSearchIndexDefinition/properties/analyzer", "enum"),
    ("TextSearchIndexDefinition/properties/searchAnalyzer", "enum"),
    ("SearchSynonymMappingDefinition/properties/analyzer", "enum"),
    // Filters, tokenizers and vector fields hold strings and numbers, not only objects.
    ("BasicDBObject", "additionalProperties"),
    ("AtlasSearchAnalyzer/properties/tokenizer", "additionalProperties"),
    // MongoDB's own operator sends null for a mapping without fields.
    ("SearchMappings/properties/fields", "type"),
    // An old VPC has an id of 8 digits.
    ("AwsNetworkPeeringConnectionSettings/properties/vpcId", "pattern"),
];

/// Fields that are null until they are set. A peer's region is null if it is the container's.
const NULLABLE: [(&str, &[&str]); 6] = [
    ("AWSCloudProviderContainer/allOf/1", &["vpcId"]),
    ("AzureCloudProviderContainer/allOf/1", &["azureSubscriptionId", "vnetName"]),
    ("GCPCloudProviderContainer/allOf/1", &["gcpProjectId", "networkName"]),
    ("AwsNetworkPeeringConnectionSettings", &["accepterRegionName", "connectionId", "errorStateName"]),
    ("AzureNetworkPeeringConnectionSettings", &["errorState"]),
    ("GCPNetworkPeeringConnectionSettings", &["errorMessage"]),
];

const SEARCH: &str = "/api/atlas/v2/groups/{groupId}/clusters/{clusterName}/search";

pub fn apply(document: &mut Value) {
    for (place, keyword) in TOO_STRICT {
        drop_keyword(document.pointer_mut(&format!("/components/schemas/{place}")), keyword);
    }
    for (schema, fields) in NULLABLE {
        for field in fields {
            if let Some(field) = document.pointer_mut(&format!("/components/schemas/{schema}/properties/{field}")) {
                field["nullable"] = json!(true);
            }
        }
    }
    let paths = &mut document["paths"];
    // Only the oldest version, which the simulator does not serve, answers these with 200.
    if let Some(nodes) = paths.get_mut(format!("{SEARCH}/deployment")) {
        drop_keyword(nodes.pointer_mut("/post/responses"), "200");
        drop_keyword(nodes.pointer_mut("/delete/responses"), "200");
    }
    // MongoDB's SDK lists the indexes of one collection, and our excerpt of the description lacks that call.
    let of_collection = format!("{SEARCH}/indexes/{{databaseName}}/{{collectionName}}");
    if let Some(by_name) = paths.get(format!("{of_collection}/{{indexName}}")) {
        let responses = &paths[format!("{SEARCH}/indexes")]["get"]["responses"];
        let list = json!({"get": {"parameters": by_name["get"]["parameters"], "responses": responses}});
        paths[of_collection] = list;
    }
}
