# A member's name ends with a hash of its match, so the matches are two that every run shares.
name: object-collection
controllers: object
serves:
- kubernetes.crossplane.io/v1alpha2/Object
- kubernetes.crossplane.io/v1alpha1/ObservedObjectCollection
- kubernetes.crossplane.io/v1alpha1/ProviderConfig
touches: {kubernetes.crossplane.io/v1alpha1/ProviderConfigUsage: ""}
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
  - apiVersion: kubernetes.crossplane.io/v1alpha1
    kind: ObservedObjectCollection
    metadata: {name: $NS}
    spec:
      providerConfigRef: {name: $NS}
      observeObjects: {apiVersion: v1, kind: Namespace, selector: {matchLabels: {kubernetes.io/metadata.name: default}}}
      objectTemplate: {metadata: {labels: {test: $NS}}}
  shows: [Object/$NS-c7c6a57.status.atProvider.manifest.metadata.name = default, ProviderConfig/$NS.status.users = 1]
- name: update
  patch:
  - - kubernetes.crossplane.io/v1alpha1/ObservedObjectCollection
    - $NS
    - spec: {observeObjects: {selector: {matchLabels: {kubernetes.io/metadata.name: kube-public}}}}
  shows: [Object/$NS-6b7b811.status.atProvider.manifest.metadata.name = kube-public, ProviderConfig/$NS.status.users = 1]
  lacks: [c7c6a57]
- name: delete
  delete: [[kubernetes.crossplane.io/v1alpha1/ObservedObjectCollection, $NS]]
  lacks: [Object/, ObservedObjectCollection/, ProviderConfigUsage/, users = 1]
- name: delete the config
  delete: [[ProviderConfig, $NS]]
  lacks: [Object/, ObservedObjectCollection/, ProviderConfig]
recreated:
  extra: {created objects: 1, created providerconfigusages: 1}
