apiVersion: atlas.mongodb.com/v1
kind: AtlasSearchIndexConfig
metadata: {name: english}
spec: {analyzer: lucene.english, searchAnalyzer: lucene.english}
---
apiVersion: atlas.mongodb.com/v1
kind: AtlasDeployment
metadata: {name: catalogue}
spec:
  projectRef: {name: production}
  deploymentSpec:
    name: catalogue
    clusterType: SHARDED
    backupEnabled: true
    encryptionAtRestProvider: AWS
    replicationSpecs:
    - numShards: 1
      regionConfigs:
      - {providerName: AWS, regionName: US_EAST_1, priority: 7, electableSpecs: {instanceSize: M30, nodeCount: 3}}
    searchNodes: [{instanceSize: S20_HIGHCPU_NVME, nodeCount: 2}]
    searchIndexes:
    - name: products
      DBName: shop
      collectionName: products
      type: search
      search: {searchConfigurationRef: {name: english, namespace: trial}, mappings: {dynamic: true}}
    - name: pictures
      DBName: shop
      collectionName: products
      type: vectorSearch
      vectorSearch: {fields: [{type: vector, path: picture, numDimensions: 512, similarity: cosine}]}
---
apiVersion: atlas.mongodb.com/v1
kind: AtlasIPAccessList
metadata: {name: office}
spec:
  projectRef: {name: production}
  entries: [{cidrBlock: 203.0.113.0/24, comment: Office}]
---
apiVersion: atlas.mongodb.com/v1
kind: AtlasCustomRole
metadata: {name: auditor}
spec:
  projectRef: {name: production}
  role:
    name: auditor
    inheritedRoles: [{name: read, database: audit}]
    actions: [{name: LIST_SESSIONS, resources: [{cluster: true, database: "", collection: ""}]}]
---
apiVersion: atlas.mongodb.com/v1
kind: AtlasThirdPartyIntegration
metadata: {name: datadog}
spec:
  projectRef: {name: production}
  type: DATADOG
  datadog: {region: US, apiKeySecretRef: {name: production}, sendDatabaseMetrics: enabled}
---
apiVersion: atlas.mongodb.com/v1
kind: AtlasNetworkContainer
metadata: {name: google}
spec: {projectRef: {name: production}, provider: GCP, cidrBlock: 10.128.0.0/18}
---
apiVersion: atlas.mongodb.com/v1
kind: AtlasNetworkPeering
metadata: {name: google}
spec:
  projectRef: {name: production}
  containerRef: {name: google}
  provider: GCP
  gcpConfiguration: {gcpProjectId: shop-production, networkName: default}
---
apiVersion: atlas.mongodb.com/v1
kind: AtlasBackupCompliancePolicy
metadata: {name: one-week}
spec:
  authorizedEmail: compliance@example.com
  authorizedUserFirstName: Compliance
  authorizedUserLastName: Office
  restoreWindowDays: 2
  onDemandPolicy: {retentionUnit: days, retentionValue: 3}
  scheduledPolicyItems: [{frequencyType: daily, frequencyInterval: 1, retentionUnit: days, retentionValue: 7}]
