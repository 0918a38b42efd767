name: atlas-azure-endpoint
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
      provider: AZURE
      # Atlas lists this region as US_EAST_2.
      region: eastus2
      azureConfiguration:
      - id: /subscriptions/00000000-0000-4000-8000-000000000000/resourceGroups/shop/providers/Microsoft.Network/privateEndpoints/db
        ipAddress: 10.0.0.4
  shows: [holds = endpoint service given/US_EAST_2, holds = private endpoint given//subscriptions]
- name: delete
  delete: [[AtlasPrivateEndpoint, link]]
  lacks: [AtlasPrivateEndpoint/, endpoint service, private endpoint, finalizers]
