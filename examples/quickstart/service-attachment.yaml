# Publishes the orders load balancer to one partner through Google's Private Service Connect.
apiVersion: compute.cnrm.cloud.google.com/v1beta1
kind: ComputeServiceAttachment
metadata:
  name: orders
  namespace: shop
spec:
  projectRef:
    external: sandbox-project
  location: us-central1
  description: The orders API, for partners
  targetServiceRef:
    external: orders-ilb
  natSubnets:
    - external: psc-nat
  connectionPreference: ACCEPT_MANUAL
  consumerAcceptLists:
    - projectRef:
        external: partner-project
      connectionLimit: 5
