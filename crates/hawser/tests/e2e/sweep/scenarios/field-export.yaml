# The source is of an ACK kind, since only those exports get a finalizer.
name: field-export
controllers: field-export
serves: [services.k8s.aws/v1alpha1/FieldExport]
touches: {v1/ConfigMap: export-, v1/Secret: export-}
given:
- apiVersion: apiextensions.k8s.io/v1
  kind: CustomResourceDefinition
  metadata: {name: queues.sweep.services.k8s.aws}
  spec:
    group: sweep.services.k8s.aws
    scope: Namespaced
    names: {kind: Queue, plural: queues}
    versions:
    - name: v1alpha1
      served: true
      storage: true
      schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}
- apiVersion: sweep.services.k8s.aws/v1alpha1
  kind: Queue
  metadata: {name: orders}
  status: {url: first, conditions: [{type: ACK.ResourceSynced, status: "True"}]}
- {apiVersion: v1, kind: ConfigMap, metadata: {name: export-plain}, data: {other: kept}}
- {apiVersion: v1, kind: Secret, metadata: {name: export-secret}}
steps:
- name: create
  create:
  - apiVersion: services.k8s.aws/v1alpha1
    kind: FieldExport
    metadata: {name: url}
    spec:
      from: {resource: {group: sweep.services.k8s.aws, kind: Queue, name: orders}, path: .status.url}
      to: {kind: configmap, name: export-plain, key: URL}
  shows: [export-plain.data.URL = first, export-plain.data.other = kept]
- name: update the source
  patch: [[Queue, orders, {status: {url: second}}]]
  shows: [export-plain.data.URL = second]
- name: update the target
  patch: [[FieldExport, url, {spec: {to: {kind: secret, name: export-secret}}}]]
  shows: [export-secret.data.URL = second]
- name: delete
  delete: [[FieldExport, url]]
  shows: [export-plain.data.other = kept]
  lacks: [FieldExport/url]
