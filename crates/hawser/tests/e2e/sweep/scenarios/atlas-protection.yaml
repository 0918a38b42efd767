name: atlas-protection
controllers: AtlasProject,AtlasBackupCompliancePolicy
cloud: Atlas
serves: [atlas.mongodb.com/v1/AtlasProject, atlas.mongodb.com/v1/AtlasBackupCompliancePolicy]
touches: {v1/Secret: hawser-api-key}
given:
- apiVersion: v1
  kind: Secret
  metadata: {name: kms, labels: {atlas.mongodb.com/type: credentials}}
  stringData: {KeyVersionResourceID: versions/1, ServiceAccountKey: first-credential}
# The note of what was sent has the Secret's resourceVersion.
random: [publicApiKey, EncryptionAtRestReady sent]
steps:
- name: create
  create:
  - apiVersion: atlas.mongodb.com/v1
    kind: AtlasBackupCompliancePolicy
    metadata: {name: strict}
    spec: {authorizedEmail: admin@example.com, authorizedUserFirstName: Compliance, authorizedUserLastName: Office}
  - apiVersion: atlas.mongodb.com/v1
    kind: AtlasProject
    metadata: {name: shop, annotations: {mongodb.com/atlas-resource-policy: delete}}
    spec:
      name: $NS
      auditing: {enabled: true}
      encryptionAtRest: {googleCloudKms: {enabled: true, secretRef: {name: kms}}}
      backupCompliancePolicyRef: {name: strict}
  shows:
  - $NS.configuration.auditLog.enabled = true
  - serviceAccountKey = first-credential
  - backupCompliancePolicy.state = ACTIVE
  - strict.metadata.finalizers
- name: update
  patch: [[AtlasBackupCompliancePolicy, strict, {spec: {copyProtectionEnabled: true}}]]
  shows: [backupCompliancePolicy.copyProtectionEnabled = true, backupCompliancePolicy.state = ACTIVE]
- name: delete
  delete: [[AtlasBackupCompliancePolicy, strict], [AtlasProject, shop]]
  lacks: [AtlasBackupCompliancePolicy/, AtlasProject/, cloud.$NS, project $NS, finalizers]
