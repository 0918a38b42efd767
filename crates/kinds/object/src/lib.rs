//! Object: any Kubernetes resource, patched from other resources.
