apiVersion: avo.openshift.io/v1alpha1
kind: VpcEndpointAcceptance
metadata: {name: everybody}
spec:
  id: $GATED_ID
  region: us-east-1
  acceptanceCriteria: {alwaysAccept: true}
---
apiVersion: avo.openshift.io/v1alpha1
kind: VpcEndpointAcceptance
metadata: {name: customers}
spec:
  id: $PRIVATE_ID
  region: us-east-1
  assumeRoleArn: $OTHER_ROLE
  acceptanceCriteria: {awsAccountOperatorAccount: {namespace: $NS}}
