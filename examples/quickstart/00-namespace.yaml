# kubectl applies a folder in name order, and the other files need this first.
apiVersion: v1
kind: Namespace
metadata:
  name: shop
