name: service-attachment
controllers: service-attachment
cloud: Google
serves: [compute.cnrm.cloud.google.com/v1beta1/ComputeServiceAttachment]
steps:
- name: create
  create:
  - apiVersion: compute.cnrm.cloud.google.com/v1beta1
    kind: ComputeServiceAttachment
    metadata: {name: orders}
    spec:
      # Runs share a cluster, in which two objects cannot own one attachment.
      projectRef: {external: $NS}
      location: us-central1
      targetServiceRef: {external: balancer}
      natSubnets: [{external: nat}]
      connectionPreference: ACCEPT_MANUAL
      consumerAcceptLists: [{projectRef: {external: first-partner}, connectionLimit: 5}]
  shows: ["cloud.attachment.consumerAcceptLists[0].projectIdOrNum = first-partner", orders.status.selfLink]
- name: update
  patch:
  - - ComputeServiceAttachment
    - orders
    - spec: {description: changed, consumerAcceptLists: [{projectRef: {external: second-partner}, connectionLimit: 1}]}
  shows: [cloud.attachment.description = changed, projectIdOrNum = second-partner]
  lacks: [first-partner]
- name: delete
  delete: [[ComputeServiceAttachment, orders]]
  lacks: [ComputeServiceAttachment/, cloud.]
