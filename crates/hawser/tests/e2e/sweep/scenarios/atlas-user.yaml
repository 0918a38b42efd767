name: atlas-user
controllers: AtlasDatabaseUser
cloud: Atlas
serves: [atlas.mongodb.com/v1/AtlasDatabaseUser]
touches: {v1/Secret: ""}
given:
- apiVersion: v1
  kind: Secret
  metadata: {name: password, labels: {atlas.mongodb.com/type: credentials}}
  stringData: {password: first-password}
random: [publicApiKey]
steps:
- name: create
  create:
  - apiVersion: atlas.mongodb.com/v1
    kind: AtlasDatabaseUser
    metadata: {name: app, annotations: {mongodb.com/atlas-resource-policy: delete}}
    spec:
      externalProjectRef: {id: $PROJECT}
      connectionSecret: {name: hawser-api-key}
      username: app
      passwordSecretRef: {name: password}
      roles: [{roleName: read, databaseName: shop}]
  shows: [cloud.given.password = first-password, given-given-app.data.password = first-password]
- name: update the password
  patch: [[Secret, password, {stringData: {password: second-password}}]]
  shows: [cloud.given.password = second-password, given-given-app.data.password = second-password]
- name: update the name
  patch: [[AtlasDatabaseUser, app, {spec: {username: shop}}]]
  shows: [holds = database user given/shop, given-given-shop.data.password = second-password]
  lacks: [database user given/app, given-given-app]
- name: delete
  delete: [[AtlasDatabaseUser, app]]
  lacks: [AtlasDatabaseUser/, database user, given-given-, finalizers]
