# The rights that examples/quickstart needs. The namespace must exist before the install.
rbac:
  namespaces: [shop]
  objects:
    resources:
      - {apiGroups: [""], resources: [configmaps]}
