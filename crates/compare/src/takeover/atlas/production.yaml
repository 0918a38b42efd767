# A project with every field that is a part of its own, and a cluster with search.
apiVersion: v1
kind: Secret
metadata: {name: production, labels: {atlas.mongodb.com/type: credentials}}
stringData:
  CustomerMasterKeyID: 1234abcd-12ab-34cd-56ef-1234567890ab
  RoleID: arn:aws:iam::123456789012:role/atlas
  ServiceKey: 0123456789abcdef0123456789abcdef
  password: 0123456789abcdef0123456789abcdef
  apiKey: fedcba9876543210fedcba9876543210
  ca.crt: $CERTIFICATE
---
apiVersion: atlas.mongodb.com/v1
kind: AtlasTeam
metadata: {name: admins}
spec: {name: Admins, usernames: [on-call@example.com]}
---
apiVersion: atlas.mongodb.com/v1
kind: AtlasProject
metadata: {name: production}
spec:
  name: Production
  withDefaultAlertsSettings: false
  settings: {isDataExplorerEnabled: false}
  auditing: {enabled: true, auditFilter: '{"atype": "authenticate"}'}
  maintenanceWindow: {dayOfWeek: 1, hourOfDay: 3}
  regionalizedPrivateEndpoint: {enabled: true}
  x509CertRef: {name: production}
  cloudProviderIntegrations: [{providerName: AWS, iamAssumedRoleArn: "arn:aws:iam::123456789012:role/atlas"}]
  encryptionAtRest:
    awsKms: {enabled: true, region: US_EAST_1, secretRef: {name: production}}
  # The peer sends a role again in every pass unless it states all that Atlas returns.
  customRoles:
  - name: order-taker
    inheritedRoles: [{name: read, database: shop}]
    actions: [{name: INSERT, resources: [{cluster: false, database: shop, collection: orders}]}]
  teams: [{teamRef: {name: admins}, roles: [GROUP_READ_ONLY]}]
  integrations: [{type: OPS_GENIE, region: EU, apiKeyRef: {name: production}}]
  alertConfigurationSyncEnabled: true
  alertConfigurations:
  - eventTypeName: OUTSIDE_METRIC_THRESHOLD
    enabled: true
    metricThreshold: {metricName: CONNECTIONS, operator: GREATER_THAN, threshold: "500", units: RAW, mode: AVERAGE}
    notifications: [{typeName: EMAIL, emailAddress: on-call@example.com, intervalMin: 60, delayMin: 5}]
  - eventTypeName: NO_PRIMARY
    enabled: true
    notifications: [{typeName: PAGER_DUTY, delayMin: 0, serviceKeyRef: {name: production}}]
  privateEndpoints: [{provider: AWS, region: us-east-1, id: vpce-0000000000000000c}]
