# VpcEndpoints, as the fields of `Entry`. Unless it says otherwise, each connects to the open service from the
# cluster's subnets, and lets the nodes in on port 443.

- name: cluster-zone
  spec:
    serviceName: $NARROW_SERVICE
    securityGroup:
      ingressRules:
        - {protocol: tcp, fromPort: 9997, toPort: 9999}
        - {protocol: udp, fromPort: 53, toPort: 53, cidrIp: 192.168.0.0/24}
        - {protocol: icmp, fromPort: -1, toPort: -1, cidrIp: 10.0.0.0/8}
        - {protocol: tcp, toPort: 1023, cidrIp: 10.9.0.0/16}
      egressRules:
        - {protocol: tcp, fromPort: 8080, toPort: 8080}
        - {protocol: "-1", fromPort: -1, toPort: -1, cidrIp: 172.16.0.0/12}
  zone:
    autoDiscoverPrivateHostedZone: true
    record: {hostname: logs, externalNameService: {name: logs}}

- name: own-zone
  spec:
    securityGroup:
      useVpcCidr: true
      ingressRules: [{protocol: tcp, fromPort: 5432, toPort: 5432}]
      egressRules: [{protocol: tcp, fromPort: 443, toPort: 443}]
  zone:
    domainName: shop.example
    record: {hostname: db, externalNameService: {name: db}}
    associatedVpcs:
      - {vpcId: $OTHER_VPC, region: us-east-1, credentialsSecretRef: {name: keys, namespace: operators}}

- name: shared-zone
  spec:
    serviceName: null
    serviceNameRef: {name: $OPEN_SERVICE}
  zone:
    domainNameRef: {name: shop.example}
    record: {hostname: "*.apps"}

- name: zone-by-id
  spec:
    vpc: {autoDiscoverSubnets: true, ids: [$LINKS_VPC, $SPARE_VPC], subnetTags: [{key: tier, value: data}]}
    securityGroup: {useVpcCidr: true, ingressRules: [{protocol: tcp, fromPort: 443, toPort: 443}]}
  zone:
    id: $GIVEN_ZONE
    record: {hostname: cache, externalNameService: {name: cache}}
    associatedVpcs:
      - {vpcId: $OTHER_VPC, region: us-east-1, credentialsSecretRef: {name: role, namespace: operators}}

- name: found-zone
  spec:
    serviceName: $GATED_SERVICE
  zone:
    domainName: found.example
    record: {hostname: queue}

- name: private-dns
  spec:
    serviceName: $PRIVATE_SERVICE
    enablePrivateDns: true

# AWS switches private DNS on for the peer, which does not say.
- name: unasked-dns
  spec:
    serviceName: $NAMED_SERVICE
    assumeRoleArn: $OWN_ROLE
  zone:
    domainNameRef: {valueFrom: {dnsRef: {name: extra}}}
    record: {hostname: search}

- name: other-account
  spec:
    awsCredentialOverrideRef: {name: role, namespace: operators}
    vpc: {autoDiscoverSubnets: true, ids: [$OTHER_VPC], subnetTags: [{key: tier, value: ""}]}
    securityGroup: {ingressRules: [{protocol: tcp, fromPort: 443, toPort: 443, cidrIp: 10.0.0.0/8}]}
  zone:
    domainName: other.example
    record: {hostname: billing}

- name: given-subnets
  bringsFinalizer: true
  spec:
    region: eu-west-1
    serviceName: $FAR_SERVICE
    awsCredentialOverrideRef: {name: keys, namespace: operators}
    vpc: {subnetIds: [$FAR_SUBNET], autoDiscoverSubnets: false, ids: [], tags: []}
    securityGroup: {useVpcCidr: true, ingressRules: [{protocol: tcp, fromPort: 443, toPort: 443}]}
  zone:
    autoDiscoverPrivateHostedZone: false
    domainName: far.example
    record: {hostname: archive}

# No subnet of this account is marked private, so the peer takes all of the VPC's.
- name: every-subnet
  onlyByPeer: true
  spec:
    awsCredentialOverrideRef: {name: keys, namespace: operators}
    vpc: {autoDiscoverSubnets: true, ids: [$OTHER_VPC]}
    securityGroup: {useVpcCidr: true, ingressRules: [{protocol: tcp, fromPort: 443, toPort: 443}]}
  ignoredEdit:
    serviceName: $NAMED_SERVICE

# The peer takes the zone of `own-zone`, which is not attached to this VPC.
- name: borrowed-zone
  onlyByPeer: true
  spec:
    vpc: {autoDiscoverSubnets: true, ids: [$SPARE_VPC]}
    securityGroup: {useVpcCidr: true, ingressRules: [{protocol: tcp, fromPort: 443, toPort: 443}]}
  zone:
    domainName: shop.example
    record: {hostname: borrowed}

- name: renamed
  onlyByPeer: true
  zone:
    domainName: before.example
    record: {hostname: before, externalNameService: {name: before}}
  ignoredEdit:
    securityGroup: {ingressRules: [{protocol: tcp, fromPort: 8443, toPort: 8443}]}
    customDns:
      route53PrivateHostedZone:
        domainName: after.example
        record: {hostname: after, externalNameService: {name: after}}

# The peer puts the new zone in status, and leaves the record in the old one.
- name: rezoned
  onlyByPeer: true
  zone:
    autoDiscoverPrivateHostedZone: true
    record: {hostname: rezoned}
  ignoredEdit:
    customDns: {route53PrivateHostedZone: {autoDiscoverPrivateHostedZone: false, id: $GIVEN_ZONE}}
