name: atlas-private-endpoint
controllers: AtlasPrivateEndpoint
cloud: Atlas
serves: [atlas.mongodb.com/v1/AtlasPrivateEndpoint]
touches: {v1/Secret: hawser-api-key}
# Atlas adds the private connection string in its own time.
random: [publicApiKey, connectionStrings.privateEndpoint]
steps:
- name: create
  create:
  - apiVersion: atlas.mongodb.com/v1
    kind: AtlasPrivateEndpoint
    metadata: {name: link, annotations: {mongodb.com/atlas-resource-policy: delete}}
    spec:
      externalProjectRef: {id: $PROJECT}
      connectionSecret: {name: hawser-api-key}
      provider: AWS
      region: us-east-1
      awsConfiguration: [{id: vpce-00000000000000001}]
  shows: [holds = endpoint service, holds = private endpoint]
- name: update
  patch: [[AtlasPrivateEndpoint, link, {spec: {awsConfiguration: [{id: vpce-00000000000000002}]}}]]
  shows: [link.status.observedGeneration = 2, holds = private endpoint]
- name: delete
  delete: [[AtlasPrivateEndpoint, link]]
  lacks: [AtlasPrivateEndpoint/, endpoint service, private endpoint, finalizers]
