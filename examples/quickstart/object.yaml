apiVersion: kubernetes.crossplane.io/v1alpha1
kind: ProviderConfig
metadata: {name: default}
spec:
  credentials: {source: InjectedIdentity}
---
# Makes a ConfigMap once the endpoint has a DNS name, and puts it back if anybody changes it.
apiVersion: kubernetes.crossplane.io/v1alpha2
kind: Object
metadata: {name: shop-payments-link}
spec:
  references:
  - patchesFrom:
      apiVersion: avo.openshift.io/v1alpha2
      kind: VpcEndpoint
      namespace: shop
      name: payments
      fieldPath: status.resourceRecordSet
    toFieldPath: data.PAYMENTS_HOST
  forProvider:
    manifest:
      apiVersion: v1
      kind: ConfigMap
      metadata: {name: payments-link, namespace: shop}
      data: {PAYMENTS_PORT: "443"}
