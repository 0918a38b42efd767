# Objects that are deleted just after they are made, beside a team's. NAME is in the name of all that they make.
apiVersion: atlas.mongodb.com/v1
kind: AtlasProject
metadata: {name: $NAME, namespace: $HOME, annotations: {mongodb.com/atlas-resource-policy: delete}}
spec: {name: $NAME, projectIpAccessList: [{cidrBlock: 10.9.0.0/16}]}
---
apiVersion: atlas.mongodb.com/v1
kind: AtlasDeployment
metadata: {name: $NAME, namespace: $HOME, annotations: {mongodb.com/atlas-resource-policy: delete}}
spec:
  projectRef: {name: project$SUFFIX}
  deploymentSpec:
    name: $NAME
    replicationSpecs:
    - regionConfigs:
      - {providerName: AWS, regionName: US_EAST_1, priority: 7, electableSpecs: {instanceSize: M10, nodeCount: 3}}
---
apiVersion: atlas.mongodb.com/v1
kind: AtlasDatabaseUser
metadata: {name: $NAME, namespace: $HOME, annotations: {mongodb.com/atlas-resource-policy: delete}}
spec:
  projectRef: {name: project$SUFFIX}
  username: $NAME
  passwordSecretRef: {name: password}
  roles: [{roleName: read, databaseName: shop}]
  scopes: [{name: main, type: CLUSTER}]
---
apiVersion: avo.openshift.io/v1alpha2
kind: VpcEndpoint
metadata: {name: $NAME, namespace: $HOME}
spec:
  serviceName: com.amazonaws.vpce.us-east-1.vpce-svc-0123456789abcdef0
  vpc: {autoDiscoverSubnets: true}
  securityGroup: {useVpcCidr: true, ingressRules: [{protocol: tcp, fromPort: 443, toPort: 443}]}
---
apiVersion: compute.cnrm.cloud.google.com/v1beta1
kind: ComputeServiceAttachment
metadata: {name: $NAME, namespace: $HOME}
spec:
  projectRef: {external: $NAME}
  location: us-central1
  targetServiceRef: {external: balancer}
  natSubnets: [{external: nat}]
  connectionPreference: ACCEPT_AUTOMATIC
---
apiVersion: kubernetes.crossplane.io/v1alpha2
kind: Object
metadata: {name: $NAME}
spec:
  references:
  - dependsOn: {apiVersion: v1, kind: ConfigMap, namespace: default, name: $NAME-referent}
  forProvider:
    manifest: {apiVersion: v1, kind: ConfigMap, metadata: {namespace: default}, data: {colour: grey}}
