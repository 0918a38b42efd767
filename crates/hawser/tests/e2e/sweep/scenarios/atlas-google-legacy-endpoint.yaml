name: atlas-google-legacy-endpoint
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
      # Atlas lists this region as CENTRAL_US.
      region: us-central1
      gcpConfiguration:
      - groupName: group
        projectId: shop
        endpoints: [{name: rule-0, ipAddress: 10.0.0.4}, {name: rule-1, ipAddress: 10.0.0.5}]
  shows: [holds = endpoint service given/CENTRAL_US, holds = private endpoint given/group]
- name: delete
  delete: [[AtlasPrivateEndpoint, link]]
  lacks: [AtlasPrivateEndpoint/, endpoint service, private endpoint, finalizers]
