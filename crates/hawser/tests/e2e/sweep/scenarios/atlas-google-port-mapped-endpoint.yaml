name: atlas-google-port-mapped-endpoint
controllers: AtlasPrivateEndpoint
cloud: Atlas
serves: [atlas.mongodb.com/v1/AtlasPrivateEndpoint]
touches: {v1/Secret: hawser-api-key}
random: [publicApiKey]
steps:
- name: create
  create:
  - apiVersion: atlas.mongodb.com/v1
    kind: AtlasPrivateEndpoint
    metadata: {name: link, annotations: {mongodb.com/atlas-resource-policy: delete}}
    spec:
      externalProjectRef: {id: $PROJECT}
      connectionSecret: {name: hawser-api-key}
      provider: GCP
      # Atlas lists this region as WESTERN_EUROPE.
      region: europe-west1
      portMappingEnabled: true
      gcpConfiguration: [{groupName: group, projectId: shop, endpoints: [{name: rule, ipAddress: 10.0.0.4}]}]
  shows: [holds = endpoint service given/WESTERN_EUROPE, holds = private endpoint given/rule]
- name: delete
  delete: [[AtlasPrivateEndpoint, link]]
  lacks: [AtlasPrivateEndpoint/, endpoint service, private endpoint, finalizers]
