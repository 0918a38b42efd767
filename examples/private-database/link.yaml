# From Atlas to AWS: the name of Atlas's service becomes a VpcEndpoint.
apiVersion: kubernetes.crossplane.io/v1alpha2
kind: Object
metadata:
  name: shop-endpoint
spec:
  references:
  - patchesFrom:
      apiVersion: atlas.mongodb.com/v1
      kind: AtlasPrivateEndpoint
      namespace: shop
      name: main
      fieldPath: status.serviceName
    toFieldPath: spec.serviceName
  readiness:
    policy: DeriveFromObject
  forProvider:
    manifest:
      apiVersion: avo.openshift.io/v1alpha2
      kind: VpcEndpoint
      metadata:
        name: shop-atlas
        namespace: shop
      spec:
        vpc:
          autoDiscoverSubnets: true
        securityGroup:
          useVpcCidr: true
          # Atlas gives each node a port in this range.
          ingressRules:
          - protocol: tcp
            fromPort: 1024
            toPort: 65535
---
# From AWS to Atlas: the endpoint's id, so that Atlas accepts the connection. This Object owns that one field,
# and neither creates nor deletes its target.
apiVersion: kubernetes.crossplane.io/v1alpha2
kind: Object
metadata:
  name: shop-endpoint-id
spec:
  managementPolicies: [Observe, Update]
  references:
  - patchesFrom:
      apiVersion: avo.openshift.io/v1alpha2
      kind: VpcEndpoint
      namespace: shop
      name: shop-atlas
      fieldPath: status.vpcEndpointId
    toFieldPath: spec.awsConfiguration[0].id
  readiness:
    policy: DeriveFromObject
  forProvider:
    manifest:
      apiVersion: atlas.mongodb.com/v1
      kind: AtlasPrivateEndpoint
      metadata:
        name: main
        namespace: shop
