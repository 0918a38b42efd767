name: atlas-search
controllers: AtlasDeployment,AtlasSearchIndexConfig
cloud: Atlas
serves: [atlas.mongodb.com/v1/AtlasDeployment, atlas.mongodb.com/v1/AtlasSearchIndexConfig]
touches: {v1/Secret: hawser-api-key}
random: [publicApiKey]
steps:
- name: create the configuration
  create:
  - apiVersion: atlas.mongodb.com/v1
    kind: AtlasSearchIndexConfig
    metadata: {name: words}
    spec: {analyzer: lucene.english}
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
        replicationSpecs:
        - regionConfigs:
          - {providerName: AWS, regionName: US_EAST_1, priority: 7, electableSpecs: {instanceSize: M10, nodeCount: 3}}
        searchNodes: [{instanceSize: S20_HIGHCPU_NVME, nodeCount: 2}]
        searchIndexes:
        - name: titles
          DBName: shop
          collectionName: products
          type: search
          search: {mappings: {dynamic: true}, searchConfigurationRef: {name: words}}
  shows: [holds = search nodes given/main, holds = search index given/main/shop.products/titles, words.metadata.finalizers]
- name: move the index, and remove the nodes
  patch:
  - - AtlasDeployment
    - main
    - spec:
        deploymentSpec:
          searchNodes: []
          searchIndexes:
          - name: titles
            DBName: shop
            collectionName: books
            type: search
            search: {mappings: {dynamic: true}, searchConfigurationRef: {name: words}}
  shows: [holds = search index given/main/shop.books/titles]
  lacks: [search nodes given/main, shop.products]
- name: delete
  delete: [[AtlasDeployment, main]]
  lacks: [AtlasDeployment/, cluster given/main, search index, finalizers]
- name: delete the configuration
  delete: [[AtlasSearchIndexConfig, words]]
  lacks: [AtlasSearchIndexConfig/]
