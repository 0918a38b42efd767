apiVersion: v2
name: hawser
description: One small operator that ties a Kubernetes cluster to private cloud services
type: application
version: 0.1.0
appVersion: 0.1.0
