apiVersion: v1
kind: ConfigMap
metadata: {name: app, labels: {app: shop}}
data: {UNRELATED: stays}
---
apiVersion: v1
kind: Secret
metadata: {name: app}
---
# hawser needs this namespace's consent, and the peer does not.
apiVersion: v1
kind: Namespace
metadata: {name: billing}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: shared, namespace: billing}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: accept-exports, namespace: billing}
rules: [{apiGroups: [""], resources: [configmaps], resourceNames: [shared], verbs: [patch]}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: accept-exports, namespace: billing}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: accept-exports}
subjects: [{kind: ServiceAccount, name: hawser-export, namespace: $NS}]
