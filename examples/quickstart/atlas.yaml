# A MongoDB Atlas project with one cluster. The API key is the operator's global Secret.
#
# The `delete` resource policy makes `kubectl delete` destroy the database and its data. Leave it out for anything
# but a trial.
apiVersion: atlas.mongodb.com/v1
kind: AtlasProject
metadata:
  name: shop
  namespace: shop
  annotations: {mongodb.com/atlas-resource-policy: delete}
spec:
  name: shop
---
apiVersion: atlas.mongodb.com/v1
kind: AtlasDeployment
metadata:
  name: orders
  namespace: shop
  annotations: {mongodb.com/atlas-resource-policy: delete}
spec:
  projectRef: {name: shop}
  deploymentSpec:
    name: orders
    clusterType: REPLICASET
    replicationSpecs:
    - regionConfigs:
      - providerName: AWS
        regionName: US_EAST_1
        priority: 7
        electableSpecs: {instanceSize: M10, nodeCount: 3}
