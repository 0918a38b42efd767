name: atlas-deployment
controllers: AtlasProject,AtlasDeployment
cloud: Atlas
serves: [atlas.mongodb.com/v1/AtlasDeployment, atlas.mongodb.com/v1/AtlasProject]
touches: {v1/Secret: hawser-api-key}
random: [publicApiKey]
steps:
- name: create the project
  create:
  - apiVersion: atlas.mongodb.com/v1
    kind: AtlasProject
    metadata: {name: shop, annotations: {mongodb.com/atlas-resource-policy: delete}}
    spec: {name: $NS, projectIpAccessList: [{cidrBlock: 10.1.0.0/16}]}
  shows: [holds = project $NS, holds = access-list entry $NS/10.1.0.0/16, hawser-api-key.metadata.finalizers]
- name: create
  create:
  - apiVersion: atlas.mongodb.com/v1
    kind: AtlasDeployment
    metadata: {name: main, annotations: {mongodb.com/atlas-resource-policy: delete}}
    spec:
      projectRef: {name: shop}
      deploymentSpec:
        name: main
        clusterType: REPLICASET
        replicationSpecs:
        - regionConfigs:
          - {providerName: AWS, regionName: US_EAST_1, priority: 7, electableSpecs: {instanceSize: M10, nodeCount: 3}}
  shows: [holds = cluster $NS/main, main.status.connectionStrings.standardSrv]
- name: update the project
  patch: [[AtlasProject, shop, {spec: {projectIpAccessList: [{cidrBlock: 10.2.0.0/16}]}}]]
  shows: [holds = access-list entry $NS/10.2.0.0/16]
  lacks: [10.1.0.0/16]
- name: update
  patch:
  - - AtlasDeployment
    - main
    - spec:
        deploymentSpec:
          replicationSpecs:
          - regionConfigs:
            - {providerName: AWS, regionName: US_EAST_1, priority: 7, electableSpecs: {instanceSize: M30, nodeCount: 3}}
  shows: ["$NS.clusters[0].replicationSpecs[0].regionConfigs[0].electableSpecs.instanceSize = M30"]
- name: delete
  delete: [[AtlasDeployment, main]]
  lacks: [AtlasDeployment/, cluster $NS/main]
- name: delete the project
  delete: [[AtlasProject, shop]]
  lacks: [AtlasDeployment/, AtlasProject/, cloud.$NS, project $NS, finalizers]
