# Carries the status and the value that hawser would have written.
apiVersion: v1
kind: Secret
metadata:
  name: app
stringData:
  default.address: db.internal
---
apiVersion: services.k8s.aws/v1alpha1
kind: FieldExport
metadata:
  name: address
spec:
  to: {kind: secret, name: app}
status:
  conditions:
    - {type: ACK.ResourceSynced, status: "True"}
