name: atlas-access
controllers: AtlasProject,AtlasCustomRole,AtlasIPAccessList,AtlasTeam
cloud: Atlas
serves:
- atlas.mongodb.com/v1/AtlasCustomRole
- atlas.mongodb.com/v1/AtlasIPAccessList
- atlas.mongodb.com/v1/AtlasProject
- atlas.mongodb.com/v1/AtlasTeam
touches: {v1/Secret: hawser-api-key}
random: [publicApiKey]
# An assignment that is adopted needs no note.
recreated: {differs: [memo.notes]}
steps:
- name: create the project and its team
  create:
  - apiVersion: atlas.mongodb.com/v1
    kind: AtlasTeam
    metadata: {name: operators}
    spec: {name: operators, usernames: [admin@example.com]}
  - apiVersion: atlas.mongodb.com/v1
    kind: AtlasProject
    metadata: {name: shop, annotations: {mongodb.com/atlas-resource-policy: delete}}
    spec: {name: $NS, teams: [{teamRef: {name: operators}, roles: [GROUP_READ_ONLY]}]}
  shows: [holds = team assignment $NS/operators, "operators.status.projects[0].name = $NS"]
- name: create
  create:
  - apiVersion: atlas.mongodb.com/v1
    kind: AtlasCustomRole
    metadata: {name: reader, annotations: {mongodb.com/atlas-resource-policy: delete}}
    spec: {projectRef: {name: shop}, role: {name: reader, inheritedRoles: [{name: read, database: shop}]}}
  - apiVersion: atlas.mongodb.com/v1
    kind: AtlasIPAccessList
    metadata: {name: office, annotations: {mongodb.com/atlas-resource-policy: delete}}
    spec: {projectRef: {name: shop}, entries: [{cidrBlock: 10.1.0.0/16}]}
  shows: [holds = custom role $NS/reader, holds = access-list entry $NS/10.1.0.0/16]
- name: update the members
  patch: [[AtlasTeam, operators, {spec: {usernames: [builder@example.com]}}]]
  shows: [teams.operators.members = builder@example.com]
  lacks: [admin@example.com]
- name: delete
  delete: [[AtlasCustomRole, reader], [AtlasIPAccessList, office], [AtlasProject, shop], [AtlasTeam, operators]]
  lacks: [AtlasCustomRole/, AtlasIPAccessList/, AtlasProject/, AtlasTeam/, cloud.$NS, project $NS, finalizers]
