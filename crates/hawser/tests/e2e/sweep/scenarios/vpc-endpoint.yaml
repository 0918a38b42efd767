name: vpc-endpoint
controllers: VpcEndpoint
cloud: Aws
serves: [avo.openshift.io/v1alpha2/VpcEndpoint]
touches: {v1/Service: ""}
steps:
- name: create
  create:
  - apiVersion: avo.openshift.io/v1alpha2
    kind: VpcEndpoint
    metadata: {name: payments}
    spec:
      serviceName: com.amazonaws.vpce.us-east-1.vpce-svc-0123456789abcdef0
      vpc: {autoDiscoverSubnets: true, subnetTags: [{key: zone, value: a}]}
      securityGroup: {useVpcCidr: true, ingressRules: [{protocol: tcp, fromPort: 443, toPort: 443}]}
      customDns:
        route53PrivateHostedZone:
          domainName: shop.internal
          record: {hostname: first, externalNameService: {name: first}}
  shows: [state = available, "from_port: 443", records = first.shop.internal, externalName = first.shop.internal]
  lacks: [east-1b]
- name: update
  patch:
  - - VpcEndpoint
    - payments
    - spec:
        vpc: {subnetTags: null}
        securityGroup: {ingressRules: [{protocol: tcp, fromPort: 5432, toPort: 5432}]}
        customDns: {route53PrivateHostedZone: {record: {hostname: second, externalNameService: {name: second}}}}
  shows: [east-1b, "from_port: 5432", records = second.shop.internal, externalName = second.shop.internal]
  lacks: ["from_port: 443", first]
- name: delete
  delete: [[VpcEndpoint, payments]]
  lacks: [VpcEndpoint/, Service/, cloud.]
recreated:
  # The new object finds the group and the endpoint by their tags, and notes that it took them over.
  differs: [memo.takenOverAt]
  # The garbage collector takes the former object's.
  extra: {created services: 1}
