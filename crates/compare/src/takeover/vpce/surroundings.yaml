# What the endpoints refer to, and a template with its control plane.
apiVersion: v1
kind: Secret
metadata: {name: keys, namespace: operators}
stringData: {aws_access_key_id: $OTHER_KEY_ID, aws_secret_access_key: $OTHER_KEY_SECRET}
---
apiVersion: v1
kind: Secret
metadata: {name: role, namespace: operators}
stringData: {role_arn: $OTHER_ROLE}
---
apiVersion: config.openshift.io/v1
kind: DNS
metadata: {name: extra}
spec: {baseDomain: extra.example}
---
apiVersion: aws.managed.openshift.io/v1alpha1
kind: Account
metadata: {name: customer}
spec: {awsAccountID: "$ACCOUNT"}
---
apiVersion: hypershift.openshift.io/v1beta1
kind: AWSEndpointService
metadata: {name: router}
status: {endpointServiceName: $OPEN_SERVICE}
---
apiVersion: hypershift.openshift.io/v1beta1
kind: HostedControlPlane
metadata: {name: hosted}
spec:
  infraID: hosted-x1
  services:
    - service: APIServer
      servicePublishingStrategy: {type: Route, route: {hostname: api.hosted.example}}
---
apiVersion: avo.openshift.io/v1alpha2
kind: VpcEndpointTemplate
metadata: {name: hosted, namespace: operators}
spec:
  type: HostedControlPlane
  selector: {matchLabels: {purpose: hosted}}
  template:
    metadata: {labels: {purpose: hosted}}
    spec:
      serviceNameRef: {valueFrom: {awsEndpointServiceRef: {name: router}}}
      vpc: {autoDiscoverSubnets: true, tags: [{key: purpose, value: links}]}
      securityGroup: {useVpcCidr: true, ingressRules: [{protocol: tcp, fromPort: 443, toPort: 443}]}
      customDns:
        route53PrivateHostedZone:
          domainNameRef: {valueFrom: {hostedControlPlaneRef: {namespaceFieldRef: {fieldPath: .metadata.namespace}}}}
          record: {hostname: api}
