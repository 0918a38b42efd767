name: atlas-zone-mappings
controllers: AtlasDeployment
cloud: Atlas
serves: [atlas.mongodb.com/v1/AtlasDeployment]
touches: {v1/Secret: hawser-api-key}
random: [publicApiKey]
steps:
- name: create
  create:
  - apiVersion: atlas.mongodb.com/v1
    kind: AtlasDeployment
    metadata: {name: main, annotations: {mongodb.com/atlas-resource-policy: delete}}
    spec:
      externalProjectRef: {id: $PROJECT}
      connectionSecret: {name: hawser-api-key}
      deploymentSpec:
        name: main
        clusterType: GEOSHARDED
        replicationSpecs:
        - zoneName: America
          regionConfigs:
          - {providerName: AWS, regionName: US_EAST_1, priority: 7, electableSpecs: {instanceSize: M30, nodeCount: 3}}
        - zoneName: Europe
          regionConfigs:
          - {providerName: AWS, regionName: EU_WEST_1, priority: 7, electableSpecs: {instanceSize: M30, nodeCount: 3}}
        customZoneMapping: [{location: DE, zone: Europe}]
  shows: [holds = cluster given/main, given.zoneMappings.DE]
- name: replace a mapping beside somebody else's
  post_to_atlas:
  - [clusters/main/globalWrites/customZoneMapping, {customZoneMappings: [{location: FR, zone: Europe}]}]
  patch: [[AtlasDeployment, main, {spec: {deploymentSpec: {customZoneMapping: [{location: CA, zone: America}]}}}]]
  shows: [given.zoneMappings.CA, given.zoneMappings.FR]
  lacks: [given.zoneMappings.DE]
- name: delete
  delete: [[AtlasDeployment, main]]
  lacks: [AtlasDeployment/, cluster given/main, finalizers]
