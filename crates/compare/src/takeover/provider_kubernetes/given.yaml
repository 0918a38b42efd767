# What the Objects use, refer to or adopt.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: widgets.example.org}
spec:
  group: example.org
  names: {kind: Widget, plural: widgets}
  scope: Namespaced
  versions:
  - name: v1
    served: true
    storage: true
    subresources: {status: {}}
    schema:
      openAPIV3Schema:
        type: object
        properties:
          spec:
            type: object
            x-kubernetes-preserve-unknown-fields: true
            properties: {size: {type: string, default: small}}
          status: {type: object, x-kubernetes-preserve-unknown-fields: true}
---
apiVersion: kubernetes.crossplane.io/v1alpha1
kind: ProviderConfig
metadata: {name: remote}
spec:
  credentials: {source: Secret, secretRef: {namespace: $NS, name: kubeconfig, key: value}}
---
apiVersion: kubernetes.crossplane.io/v1alpha1
kind: ProviderConfig
metadata: {name: unused}
spec: {credentials: {source: InjectedIdentity}}
---
apiVersion: kubernetes.m.crossplane.io/v1alpha1
kind: ClusterProviderConfig
metadata: {name: default}
spec: {credentials: {source: InjectedIdentity}}
---
apiVersion: kubernetes.m.crossplane.io/v1alpha1
kind: ProviderConfig
metadata: {name: own}
spec:
  credentials: {source: Secret, secretRef: {namespace: $NS, name: kubeconfig, key: value}}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: settings}
data: {region: eu-west-1, target: named-by-a-patch}
---
apiVersion: v1
kind: Secret
metadata: {name: vault}
stringData: {password: correct-horse}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: observed}
data: {theirs: "1"}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: adopted}
data: {theirs: "1", both: "2"}
