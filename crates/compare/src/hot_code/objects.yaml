apiVersion: kubernetes.crossplane.io/v1alpha1
kind: ProviderConfig
metadata: {name: default}
spec: {credentials: {source: InjectedIdentity}}
---
apiVersion: kubernetes.crossplane.io/v1alpha1
kind: ProviderConfig
metadata: {name: remote}
spec: {credentials: {source: Secret, secretRef: {namespace: $NS, name: remote, key: kubeconfig}}}
---
apiVersion: kubernetes.m.crossplane.io/v1alpha1
kind: ClusterProviderConfig
metadata: {name: default}
spec: {credentials: {source: InjectedIdentity}}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: tenant}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: cluster-admin}
subjects: [{kind: ServiceAccount, name: hawser-export, namespace: $NS}]
---
apiVersion: v1
kind: ConfigMap
metadata: {name: release}
data: {image: registry.example.com/app:1.0.0}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: exported}
---
apiVersion: kubernetes.crossplane.io/v1alpha2
kind: Object
metadata: {name: settings}
spec:
  forProvider:
    manifest: {apiVersion: v1, kind: ConfigMap, metadata: {namespace: $NS}, data: {port: "443"}}
---
apiVersion: kubernetes.crossplane.io/v1alpha2
kind: Object
metadata: {name: app}
spec:
  providerConfigRef: {name: remote}
  references:
  - patchesFrom: {apiVersion: v1, kind: ConfigMap, namespace: $NS, name: release, fieldPath: data.image}
    toFieldPath: spec.template.spec.containers[0].image
  readiness: {policy: DeriveFromCelQuery, celQuery: object.spec.replicas == 2}
  forProvider:
    manifest:
      apiVersion: apps/v1
      kind: Deployment
      metadata: {namespace: $NS}
      spec:
        replicas: 2
        selector: {matchLabels: {app: app}}
        template:
          metadata: {labels: {app: app}}
          spec: {containers: [{name: app, image: unset}]}
---
apiVersion: kubernetes.m.crossplane.io/v1alpha1
kind: Object
metadata: {name: tenant}
spec:
  forProvider:
    manifest: {apiVersion: v1, kind: ConfigMap, data: {port: "443"}}
---
apiVersion: services.k8s.aws/v1alpha1
kind: FieldExport
metadata: {name: port}
spec:
  from: {resource: {group: "", kind: ConfigMap, name: settings}, path: .data.port}
  to: {kind: configmap, name: exported, key: port}
