apiVersion: services.k8s.aws/v1alpha1
kind: FieldExport
metadata: {name: arn}
spec:
  from:
    resource: {group: sns.services.k8s.aws, kind: Topic, name: orders}
    path: '.status.ackResourceMetadata.arn'
  to: {kind: configmap, name: app}
---
apiVersion: services.k8s.aws/v1alpha1
kind: FieldExport
metadata: {name: blank-key}
spec:
  from:
    resource: {group: sns.services.k8s.aws, kind: Topic, name: orders}
    path: '.status.ackResourceMetadata.ownerAccountID'
  to: {kind: configmap, name: app, namespace: "", key: " "}
---
apiVersion: services.k8s.aws/v1alpha1
kind: FieldExport
metadata: {name: title}
spec:
  from:
    resource: {group: sns.services.k8s.aws, kind: Topic, name: orders}
    path: '.spec.displayName'
  to: {kind: configmap, name: app, key: TITLE}
---
apiVersion: services.k8s.aws/v1alpha1
kind: FieldExport
metadata: {name: empty}
spec:
  from:
    resource: {group: sns.services.k8s.aws, kind: Topic, name: audit}
    path: '.spec.displayName // ""'
  to: {kind: configmap, name: app, key: EMPTY}
---
apiVersion: services.k8s.aws/v1alpha1
kind: FieldExport
metadata: {name: tags}
spec:
  from:
    resource: {group: sns.services.k8s.aws, kind: Topic, name: orders}
    path: '[.spec.tags[] | select(.key | test("^(team|days)$"))] | length'
  to: {kind: configmap, name: app, key: TAGS}
---
apiVersion: services.k8s.aws/v1alpha1
kind: FieldExport
metadata: {name: retention}
spec:
  from:
    resource: {group: sns.services.k8s.aws, kind: Topic, name: orders}
    path: '.spec.tags[] | select(.key == "days") | (.value | tonumber) * 24'
  to: {kind: configmap, name: app, key: RETENTION}
---
apiVersion: services.k8s.aws/v1alpha1
kind: FieldExport
metadata: {name: is-fifo}
spec:
  from:
    resource: {group: sns.services.k8s.aws, kind: Topic, name: orders}
    path: '.spec.name | endswith(".fifo")'
  to: {kind: configmap, name: app, key: IS_FIFO}
---
apiVersion: services.k8s.aws/v1alpha1
kind: FieldExport
metadata: {name: owner}
spec:
  from:
    resource: {group: sns.services.k8s.aws, kind: Topic, name: orders}
    path: '.metadata.annotations["example.org/owner"]'
  to: {kind: configmap, name: app, key: OWNER}
---
apiVersion: services.k8s.aws/v1alpha1
kind: FieldExport
metadata: {name: key}
spec:
  from:
    resource: {group: sns.services.k8s.aws, kind: Topic, name: audit}
    path: '.spec.kmsMasterKeyID // "none"'
  to: {kind: configmap, name: app, key: KEY}
---
apiVersion: services.k8s.aws/v1alpha1
kind: FieldExport
metadata: {name: generation}
spec:
  from:
    resource: {group: sns.services.k8s.aws, kind: Topic, name: audit}
    path: '.metadata.generation'
  to: {kind: configmap, name: app, key: GENERATION}
---
apiVersion: services.k8s.aws/v1alpha1
kind: FieldExport
metadata: {name: secret-arn}
spec:
  from:
    resource: {group: sns.services.k8s.aws, kind: Topic, name: audit}
    path: '.status.ackResourceMetadata.arn'
  to: {kind: secret, name: app}
---
apiVersion: services.k8s.aws/v1alpha1
kind: FieldExport
metadata: {name: url}
spec:
  from:
    resource: {group: sns.services.k8s.aws, kind: Topic, name: orders}
    path: '"sns://\(.status.ackResourceMetadata.region)/\(.spec.name)"'
  to: {kind: secret, name: app, key: url}
---
apiVersion: services.k8s.aws/v1alpha1
kind: FieldExport
metadata: {name: team}
spec:
  from:
    resource: {group: sns.services.k8s.aws, kind: Topic, name: orders}
    path: '.spec.tags[] | select(.key == "team") | .value'
  to: {kind: configmap, name: shared, namespace: billing, key: TEAM}
