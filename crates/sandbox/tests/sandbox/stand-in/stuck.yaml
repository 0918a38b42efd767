apiVersion: services.k8s.aws/v1alpha1
kind: FieldExport
metadata:
  name: stuck
status:
  conditions:
    - {type: ACK.ResourceSynced, status: "False"}
    - {type: ACK.Recoverable, status: "True", message: the source is missing}
