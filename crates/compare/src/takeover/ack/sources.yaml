apiVersion: sns.services.k8s.aws/v1alpha1
kind: Topic
metadata:
  name: orders
  annotations: {example.org/owner: checkout}
spec:
  name: orders
  displayName: Orders, "née" <sales>
  tags: [{key: team, value: shop}, {key: days, value: "30"}]
---
apiVersion: sns.services.k8s.aws/v1alpha1
kind: Topic
metadata: {name: audit}
spec: {name: audit}
