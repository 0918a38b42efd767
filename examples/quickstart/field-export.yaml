# The application reads these two, for example with envFrom. An export writes one key, and never creates its target.
apiVersion: v1
kind: ConfigMap
metadata: {name: app-config, namespace: shop}
---
apiVersion: v1
kind: Secret
metadata: {name: app-secrets, namespace: shop}
---
apiVersion: services.k8s.aws/v1alpha1
kind: FieldExport
metadata: {name: payments-endpoint-id, namespace: shop}
spec:
  from:
    resource: {group: avo.openshift.io, kind: VpcEndpoint, name: payments}
    path: .status.vpcEndpointId
  to: {kind: configmap, name: app-config, key: PAYMENTS_ENDPOINT_ID}
---
apiVersion: services.k8s.aws/v1alpha1
kind: FieldExport
metadata: {name: orders-attachment, namespace: shop}
spec:
  from:
    resource: {group: compute.cnrm.cloud.google.com, kind: ComputeServiceAttachment, name: orders}
    path: .status.selfLink
  to: {kind: configmap, name: app-config, key: ORDERS_SERVICE_ATTACHMENT}
---
apiVersion: services.k8s.aws/v1alpha1
kind: FieldExport
metadata: {name: orders-database, namespace: shop}
spec:
  from:
    resource: {group: atlas.mongodb.com, kind: AtlasDeployment, name: orders}
    path: .status.connectionStrings.standardSrv
  to: {kind: secret, name: app-secrets, key: MONGODB_URI}
