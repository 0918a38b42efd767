name: atlas-network
controllers: AtlasNetworkContainer,AtlasNetworkPeering
cloud: Atlas
serves: [atlas.mongodb.com/v1/AtlasNetworkContainer, atlas.mongodb.com/v1/AtlasNetworkPeering]
touches: {v1/Secret: hawser-api-key}
random: [publicApiKey]
# A peer that is adopted is known by its id, and needs no note.
recreated: {differs: [memo.notes]}
steps:
- name: create the container
  create:
  - apiVersion: atlas.mongodb.com/v1
    kind: AtlasNetworkContainer
    metadata: {name: east, annotations: {mongodb.com/atlas-resource-policy: delete}}
    spec:
      externalProjectRef: {id: $PROJECT}
      connectionSecret: {name: hawser-api-key}
      provider: AWS
      region: US_EAST_2
      cidrBlock: 10.8.0.0/21
  shows: [holds = network container]
- name: create the peer
  create:
  - apiVersion: atlas.mongodb.com/v1
    kind: AtlasNetworkPeering
    metadata: {name: apps, annotations: {mongodb.com/atlas-resource-policy: delete}}
    spec:
      externalProjectRef: {id: $PROJECT}
      connectionSecret: {name: hawser-api-key}
      containerRef: {name: east}
      provider: AWS
      awsConfiguration:
        accepterRegionName: us-east-2
        awsAccountId: "123456789012"
        vpcId: vpc-00000000000000001
        routeTableCidrBlock: 10.0.0.0/16
  shows: [holds = peer, apps.status.status = AVAILABLE, east.status.provisioned = true]
- name: update
  patch: [[AtlasNetworkPeering, apps, {spec: {awsConfiguration: {routeTableCidrBlock: 10.0.0.0/15}}}]]
  shows: [apps.status.observedGeneration = 2, apps.status.status = AVAILABLE]
- name: delete the peer
  delete: [[AtlasNetworkPeering, apps]]
  lacks: [AtlasNetworkPeering/, holds = peer]
- name: delete the container
  delete: [[AtlasNetworkContainer, east]]
  lacks: [AtlasNetworkContainer/, network container, finalizers]
