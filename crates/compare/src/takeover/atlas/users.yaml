apiVersion: v1
kind: Secret
metadata:
  name: app-password
  labels: {atlas.mongodb.com/type: credentials}
stringData: {password: "p@ss w/rd:?#%&=+~é!*'()"}
---
apiVersion: v1
kind: Secret
metadata:
  name: other-password
  labels: {atlas.mongodb.com/type: credentials}
stringData: {password: example-only}
---
apiVersion: atlas.mongodb.com/v1
kind: AtlasDatabaseUser
metadata: {name: app}
spec:
  projectRef: {name: shop}
  username: app_rw
  passwordSecretRef: {name: app-password}
  roles: [{roleName: readWrite, databaseName: shop}, {roleName: read, databaseName: audit, collectionName: log}]
---
apiVersion: atlas.mongodb.com/v1
kind: AtlasDatabaseUser
metadata: {name: reports}
spec:
  projectRef: {name: shop, namespace: $NS}
  username: reports
  description: Monthly reports
  labels: [{key: team, value: finance}]
  passwordSecretRef: {name: other-password}
  roles: [{roleName: readAnyDatabase, databaseName: admin}]
  scopes: [{name: preview, type: CLUSTER}, {name: Orders, type: CLUSTER}]
---
apiVersion: atlas.mongodb.com/v1
kind: AtlasDatabaseUser
metadata: {name: certificate}
spec:
  projectRef: {name: shop}
  username: CN=batch,O=Shop
  databaseName: $external
  x509Type: CUSTOMER
  roles: [{roleName: read, databaseName: shop}]
  scopes: [{name: events, type: CLUSTER}]
---
apiVersion: atlas.mongodb.com/v1
kind: AtlasDatabaseUser
metadata: {name: role}
spec:
  projectRef: {name: shop}
  username: arn:aws:iam::123456789012:role/app
  databaseName: $external
  awsIamType: ROLE
  roles: [{roleName: read, databaseName: shop}]
  scopes: [{name: Orders, type: CLUSTER}]
---
apiVersion: atlas.mongodb.com/v1
kind: AtlasDatabaseUser
metadata: {name: group}
spec:
  projectRef: {name: shop}
  username: 0123456789abcdef01234567/engineers
  oidcAuthType: IDP_GROUP
  roles: [{roleName: read, databaseName: shop}]
  scopes: [{name: world, type: CLUSTER}]
---
apiVersion: atlas.mongodb.com/v1
kind: AtlasDatabaseUser
metadata: {name: guest}
spec:
  externalProjectRef: {id: "$PARTNER"}
  connectionSecret: {name: partner-key}
  username: guest
  passwordSecretRef: {name: other-password}
  roles: [{roleName: read, databaseName: catalog}]
