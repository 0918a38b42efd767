# What all teams share.
apiVersion: kubernetes.crossplane.io/v1alpha1
kind: ProviderConfig
metadata: {name: default}
spec: {credentials: {source: InjectedIdentity}}
---
apiVersion: kubernetes.m.crossplane.io/v1alpha1
kind: ClusterProviderConfig
metadata: {name: default}
spec: {credentials: {source: InjectedIdentity}}
---
apiVersion: avo.openshift.io/v1alpha1
kind: VpcEndpointAcceptance
metadata: {name: orders, namespace: hawser-system}
spec:
  id: vpce-svc-0fedcba9876543210
  region: us-east-1
  acceptanceCriteria: {alwaysAccept: true}
---
apiVersion: avo.openshift.io/v1alpha2
kind: VpcEndpointTemplate
metadata: {name: hosted, namespace: hawser-system}
spec:
  type: HostedControlPlane
  selector: {matchLabels: {purpose: hosted}}
  template:
    metadata: {labels: {purpose: hosted}}
    spec:
      serviceName: com.amazonaws.vpce.us-east-1.vpce-svc-0123456789abcdef0
      vpc: {autoDiscoverSubnets: true}
      securityGroup: {useVpcCidr: true, ingressRules: [{protocol: tcp, fromPort: 6443, toPort: 6443}]}
