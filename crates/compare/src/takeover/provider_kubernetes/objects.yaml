# The target takes the Object's name.
apiVersion: kubernetes.crossplane.io/v1alpha2
kind: Object
metadata: {name: plain}
spec:
  watch: true
  forProvider:
    manifest:
      apiVersion: v1
      kind: ConfigMap
      metadata: {namespace: $NS, labels: {app: shop}, annotations: {example.org/note: kept}}
      data: {kept: "1", dropped: "2", text: "two\nlines, <é>\n"}
      binaryData: {bytes: /wA=}
---
apiVersion: kubernetes.crossplane.io/v1alpha2
kind: Object
metadata: {name: data}
spec:
  forProvider:
    manifest:
      apiVersion: v1
      kind: Secret
      metadata: {name: data, namespace: $NS}
      type: kubernetes.io/basic-auth
      data: {username: YXBw, password: czNjcmV0}
  connectionDetails:
  - {apiVersion: v1, kind: Secret, namespace: $NS, name: data, fieldPath: 'data.password', toConnectionSecretKey: password}
  - {apiVersion: v1, kind: Service, namespace: $NS, name: web, fieldPath: 'spec.ports[0].port', toConnectionSecretKey: port}
  - {apiVersion: v1, kind: Service, namespace: $NS, name: web, fieldPath: 'spec.clusterIP', toConnectionSecretKey: host}
  - {apiVersion: v1, kind: Service, namespace: $NS, name: web, fieldPath: 'spec.ports[0]', toConnectionSecretKey: entry}
  - {apiVersion: v1, kind: Service, namespace: $NS, name: web, fieldPath: 'spec.selector', toConnectionSecretKey: selector}
  writeConnectionSecretToRef: {namespace: $NS, name: connection}
---
# With nothing but stringData, the peer cannot read its own target.
apiVersion: kubernetes.crossplane.io/v1alpha2
kind: Object
metadata: {name: string-data}
spec:
  forProvider:
    manifest:
      apiVersion: v1
      kind: Secret
      metadata: {name: string-data, namespace: $NS}
      type: Opaque
      stringData: {kept: one, dropped: two}
---
apiVersion: kubernetes.crossplane.io/v1alpha2
kind: Object
metadata: {name: mixed-data}
spec:
  forProvider:
    manifest:
      apiVersion: v1
      kind: Secret
      metadata: {name: mixed-data, namespace: $NS}
      data: {encoded: b25l}
      stringData: {plain: two}
  writeConnectionSecretToRef: {namespace: $NS, name: empty-connection}
---
# The server rewrites its quantities and fills in many defaults.
apiVersion: kubernetes.crossplane.io/v1alpha2
kind: Object
metadata: {name: deployment}
spec:
  forProvider:
    manifest:
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: web, namespace: $NS, creationTimestamp: null}
      spec:
        replicas: 2
        strategy: {}
        selector: {matchLabels: {app: web}}
        template:
          metadata: {labels: {app: web}}
          spec:
            containers:
            - name: web
              image: web:1
              env: [{name: KEPT, value: "1"}, {name: EMPTY, value: ""}]
              ports: [{containerPort: 8080}]
              resources: {requests: {cpu: 0.5, memory: 1024Mi}}
            - {name: sidecar, image: "sidecar:1"}
  readiness: {policy: DeriveFromCelQuery, celQuery: 'object.spec.replicas >= 2 && has(object.spec.strategy.type)'}
---
apiVersion: kubernetes.crossplane.io/v1alpha2
kind: Object
metadata: {name: service}
spec:
  providerConfigRef: {name: remote}
  forProvider:
    manifest:
      apiVersion: v1
      kind: Service
      metadata: {name: web, namespace: $NS}
      spec:
        selector: {app: web}
        ports: [{name: http, port: 80, targetPort: 8080}]
---
apiVersion: kubernetes.crossplane.io/v1alpha2
kind: Object
metadata: {name: priority}
spec:
  forProvider:
    manifest:
      apiVersion: scheduling.k8s.io/v1
      kind: PriorityClass
      metadata: {name: urgent}
      value: 1000000
---
apiVersion: kubernetes.crossplane.io/v1alpha2
kind: Object
metadata: {name: widget}
spec:
  forProvider:
    manifest:
      apiVersion: example.org/v1
      kind: Widget
      metadata: {name: derived, namespace: $NS}
      spec: {ratio: 0.25, big: 9007199254740993, list: [1, {a: true}], empty: {}}
  readiness: {policy: DeriveFromObject}
---
apiVersion: kubernetes.crossplane.io/v1alpha2
kind: Object
metadata: {name: all-true}
spec:
  forProvider:
    manifest:
      apiVersion: example.org/v1
      kind: Widget
      metadata: {name: all-true, namespace: $NS}
      spec: {size: large}
  readiness: {policy: AllTrue}
---
apiVersion: kubernetes.crossplane.io/v1alpha2
kind: Object
metadata: {name: patched}
spec:
  references:
  - patchesFrom: {apiVersion: v1, kind: ConfigMap, namespace: $NS, name: settings, fieldPath: data.region}
    toFieldPath: data.region
  - patchesFrom: {apiVersion: kubernetes.crossplane.io/v1alpha2, kind: Object, name: service, fieldPath: status.atProvider.manifest.spec.clusterIP}
    toFieldPath: data[service.ip]
  - dependsOn: {apiVersion: kubernetes.crossplane.io/v1alpha2, kind: Object, name: plain}
  forProvider:
    manifest:
      apiVersion: v1
      kind: ConfigMap
      metadata: {name: patched, namespace: $NS}
---
apiVersion: kubernetes.crossplane.io/v1alpha2
kind: Object
metadata: {name: from-secret}
spec:
  references:
  - patchesFrom: {apiVersion: v1, kind: Secret, namespace: $NS, name: vault, fieldPath: data.password}
    toFieldPath: data.password
  forProvider:
    manifest:
      apiVersion: v1
      kind: Secret
      metadata: {name: from-secret, namespace: $NS}
---
apiVersion: kubernetes.crossplane.io/v1alpha2
kind: Object
metadata: {name: named}
spec:
  references:
  - patchesFrom: {apiVersion: v1, kind: ConfigMap, namespace: $NS, name: settings, fieldPath: data.target}
    toFieldPath: metadata.name
  forProvider:
    manifest:
      apiVersion: v1
      kind: ConfigMap
      metadata: {namespace: $NS}
      data: {a: "1"}
---
# Its referent is another Object's target.
apiVersion: kubernetes.crossplane.io/v1alpha2
kind: Object
metadata: {name: follower}
spec:
  references:
  - dependsOn: {apiVersion: v1, kind: ConfigMap, namespace: $NS, name: pinned}
  forProvider:
    manifest:
      apiVersion: v1
      kind: ConfigMap
      metadata: {name: follower, namespace: $NS}
      data: {a: "1"}
---
apiVersion: kubernetes.crossplane.io/v1alpha2
kind: Object
metadata: {name: pinned}
spec:
  forProvider:
    manifest:
      apiVersion: v1
      kind: ConfigMap
      metadata: {name: pinned, namespace: $NS}
      data: {kept: "1", dropped: "2"}
---
apiVersion: kubernetes.crossplane.io/v1alpha2
kind: Object
metadata: {name: observed}
spec:
  managementPolicies: [Observe]
  forProvider:
    manifest:
      apiVersion: v1
      kind: ConfigMap
      metadata: {name: observed, namespace: $NS}
---
apiVersion: kubernetes.crossplane.io/v1alpha2
kind: Object
metadata: {name: adopted}
spec:
  managementPolicies: [Observe, Create, Update]
  forProvider:
    manifest:
      apiVersion: v1
      kind: ConfigMap
      metadata: {name: adopted, namespace: $NS}
      data: {both: "2", ours: "3"}
---
apiVersion: kubernetes.crossplane.io/v1alpha2
kind: Object
metadata: {name: orphan}
spec:
  deletionPolicy: Orphan
  forProvider:
    manifest:
      apiVersion: v1
      kind: ConfigMap
      metadata: {name: orphan, namespace: $NS}
      data: {a: "1"}
---
apiVersion: kubernetes.crossplane.io/v1alpha2
kind: Object
metadata: {name: created-once}
spec:
  managementPolicies: [Observe, Create, Delete]
  forProvider:
    manifest:
      apiVersion: v1
      kind: ConfigMap
      metadata: {name: created-once, namespace: $NS}
      data: {a: "1"}
---
apiVersion: kubernetes.m.crossplane.io/v1alpha1
kind: Object
metadata: {name: tenant}
spec:
  providerConfigRef: {kind: ClusterProviderConfig, name: default}
  references:
  - patchesFrom: {apiVersion: v1, kind: ConfigMap, namespace: $NS, name: settings, fieldPath: data.region}
    toFieldPath: data.region
  forProvider:
    manifest:
      apiVersion: v1
      kind: ConfigMap
      metadata: {name: tenant, namespace: $NS}
      data: {kept: "1", dropped: "2"}
  connectionDetails:
  - {apiVersion: v1, kind: ConfigMap, namespace: $NS, name: tenant, fieldPath: 'data.kept', toConnectionSecretKey: kept}
  writeConnectionSecretToRef: {name: tenant-connection}
---
apiVersion: kubernetes.m.crossplane.io/v1alpha1
kind: Object
metadata: {name: tenant-remote}
spec:
  providerConfigRef: {kind: ProviderConfig, name: own}
  references:
  - dependsOn: {namespace: $NS, name: tenant}
  forProvider:
    manifest:
      apiVersion: v1
      kind: Secret
      metadata: {name: tenant-remote, namespace: $NS}
      type: Opaque
      stringData: {token: abc}
---
apiVersion: kubernetes.m.crossplane.io/v1alpha1
kind: Object
metadata: {name: tenant-observed}
spec:
  managementPolicies: [Observe]
  forProvider:
    manifest:
      apiVersion: v1
      kind: ConfigMap
      metadata: {name: observed, namespace: $NS}
  readiness: {policy: DeriveFromCelQuery, celQuery: 'object.data.all(key, key != "")'}
