apiVersion: atlas.mongodb.com/v1
kind: AtlasProject
metadata:
  name: my-shop
  namespace: shop
  annotations:
    hawser.dev/deletion-policy: keep
    mongodb.com/atlas-resource-policy: keep
spec:
  name: My Shop
  withDefaultAlertsSettings: false
  tags:
    - key: live
      value: "no"
---
apiVersion: atlas.mongodb.com/v1
kind: AtlasDeployment
metadata:
  name: my-shop-main
  namespace: shop
  annotations:
    hawser.dev/deletion-policy: keep
    mongodb.com/atlas-resource-policy: keep
spec:
  projectRef:
    name: my-shop
  flexSpec:
    name: Main
    providerSettings:
      backingProviderName: AWS
      regionName: US_EAST_1
---
apiVersion: v1
kind: Secret
metadata:
  name: my-shop-app-rw-password-imported
  namespace: shop
  labels:
    atlas.mongodb.com/type: credentials
stringData:
  password: "<BLANK: Atlas cannot reveal this value>"
---
apiVersion: atlas.mongodb.com/v1
kind: AtlasDatabaseUser
metadata:
  name: my-shop-app-rw
  namespace: shop
  annotations:
    hawser.dev/deletion-policy: keep
    mongodb.com/atlas-resource-policy: keep
spec:
  projectRef:
    name: my-shop
  username: app_rw
  passwordSecretRef:
    name: my-shop-app-rw-password-imported
  roles:
    - roleName: readAnyDatabase
      databaseName: admin
