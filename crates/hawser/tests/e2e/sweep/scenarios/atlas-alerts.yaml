name: atlas-alerts
controllers: AtlasProject,AtlasThirdPartyIntegration
cloud: Atlas
serves: [atlas.mongodb.com/v1/AtlasProject, atlas.mongodb.com/v1/AtlasThirdPartyIntegration]
touches: {v1/Secret: ""}
given:
- apiVersion: v1
  kind: Secret
  metadata: {name: keys, labels: {atlas.mongodb.com/type: credentials}}
  stringData: {apiKey: first-datadog-key, ServiceKey: first-pager-key}
# The notes hold the Secret's resourceVersion.
random: [publicApiKey, memo.notes]
needs_current_reads: true
steps:
- name: create the project
  create:
  - apiVersion: atlas.mongodb.com/v1
    kind: AtlasProject
    metadata: {name: shop, annotations: {mongodb.com/atlas-resource-policy: delete}}
    spec:
      name: $NS
      alertConfigurationSyncEnabled: true
      alertConfigurations:
      - {eventTypeName: NO_PRIMARY, enabled: true, notifications: [{typeName: EMAIL, emailAddress: ops@example.com}]}
      - {eventTypeName: HOST_DOWN, enabled: true, notifications: [{typeName: PAGER_DUTY, serviceKeyRef: {name: keys}}]}
  shows: [serviceKey = first-pager-key, default alerts changed or deleted = 3]
- name: create
  create:
  - apiVersion: atlas.mongodb.com/v1
    kind: AtlasThirdPartyIntegration
    metadata: {name: datadog, annotations: {mongodb.com/atlas-resource-policy: delete}}
    spec:
      projectRef: {name: shop}
      type: DATADOG
      datadog: {apiKeySecretRef: {name: keys}, region: US}
  shows: ["integration[0].apiKey = first-datadog-key", datadog.metadata.finalizers = mongodb.com/finalizer]
- name: update the keys
  patch: [[Secret, keys, {stringData: {apiKey: second-datadog-key, ServiceKey: second-pager-key}}]]
  shows: ["integration[0].apiKey = second-datadog-key", serviceKey = second-pager-key]
- name: delete
  delete: [[AtlasThirdPartyIntegration, datadog]]
  lacks: [AtlasThirdPartyIntegration/, "integration[0]"]
- name: delete the project
  delete: [[AtlasProject, shop]]
  lacks: [AtlasProject/, cloud.$NS, project $NS, finalizers]
