name: object
controllers: object
serves: [kubernetes.crossplane.io/v1alpha2/Object, kubernetes.crossplane.io/v1alpha1/ProviderConfig]
touches: {v1/ConfigMap: object-, v1/Secret: object-, kubernetes.crossplane.io/v1alpha1/ProviderConfigUsage: ""}
given:
- {apiVersion: v1, kind: ConfigMap, metadata: {name: object-first-source}, data: {host: first}}
- {apiVersion: v1, kind: ConfigMap, metadata: {name: object-second-source}, data: {host: second}}
steps:
- name: create the config
  create:
  - apiVersion: kubernetes.crossplane.io/v1alpha1
    kind: ProviderConfig
    metadata: {name: $NS}
    spec: {credentials: {source: InjectedIdentity}}
  shows: [ProviderConfig/$NS.metadata.finalizers]
- name: create
  create:
  - apiVersion: kubernetes.crossplane.io/v1alpha2
    kind: Object
    metadata: {name: $NS}
    spec:
      providerConfigRef: {name: $NS}
      references:
      - patchesFrom: {apiVersion: v1, kind: ConfigMap, namespace: $NS, name: object-first-source, fieldPath: data.host}
        toFieldPath: data.host
      forProvider:
        manifest: {apiVersion: v1, kind: ConfigMap, metadata: {namespace: $NS, name: object-target}, data: {port: "1"}}
      connectionDetails:
      - {apiVersion: v1, kind: ConfigMap, namespace: $NS, name: object-target, fieldPath: data.host, toConnectionSecretKey: host}
      writeConnectionSecretToRef: {namespace: $NS, name: object-owned}
      publishConnectionDetailsTo: {name: object-published}
  shows:
  - object-target.data.host = first
  - object-owned.data.host = first
  - object-published.data.host = first
  - object-first-source.metadata.finalizers
  - ProviderConfig/$NS.status.users = 1
- name: update
  patch:
  - - Object
    - $NS
    - spec:
        references:
        - patchesFrom: {apiVersion: v1, kind: ConfigMap, namespace: $NS, name: object-second-source, fieldPath: data.host}
          toFieldPath: data.host
        forProvider: {manifest: {data: {port: null}}}
  shows: [object-target.data.host = second, object-owned.data.host = second, object-published.data.host = second]
  lacks: [object-target.data.port, object-first-source.metadata.finalizers = kubernetes.crossplane.io/referred-by-object-<id>]
- name: delete
  delete: [[Object, $NS]]
  lacks: [Object/, object-target, object-owned, object-published, referred-by-object-<id>, ProviderConfigUsage/, users = 1]
- name: delete the config
  delete: [[ProviderConfig, $NS]]
  lacks: [Object/, object-target, object-owned, object-published, referred-by-object-<id>, ProviderConfig]
recreated:
  # A published Secret has no owner reference, and only the Object that made it may change it.
  also_delete: [[v1/Secret, object-published]]
  # Nobody is left to take the former Object's finalizer off.
  differs: [referred-by-object-FORMER]
  shows: [object-first-source.metadata.finalizers = kubernetes.crossplane.io/referred-by-object-FORMER]
  # The garbage collector takes the former Object's.
  extra: {created providerconfigusages: 1, created secrets: 2}
