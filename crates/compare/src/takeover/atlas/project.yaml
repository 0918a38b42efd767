apiVersion: atlas.mongodb.com/v1
kind: AtlasProject
metadata: {name: shop}
spec:
  name: My Shop
  projectIpAccessList:
  - {cidrBlock: 203.0.113.0/24, comment: Office}
  - {ipAddress: 198.51.100.7}
  - {cidrBlock: 192.0.2.0/24, deleteAfterDate: "2020-01-01T00:00:00Z"}
