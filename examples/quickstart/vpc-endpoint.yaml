# A PrivateLink endpoint to a payment provider. Applications call it at payments.shop.svc.
apiVersion: avo.openshift.io/v1alpha2
kind: VpcEndpoint
metadata:
  name: payments
  namespace: shop
spec:
  serviceName: com.amazonaws.vpce.us-east-1.vpce-svc-0123456789abcdef0
  vpc:
    autoDiscoverSubnets: true
  securityGroup:
    useVpcCidr: true
    ingressRules:
      - {protocol: tcp, fromPort: 443, toPort: 443}
  customDns:
    route53PrivateHostedZone:
      domainName: shop.internal
      record:
        hostname: payments
        externalNameService:
          name: payments
