//! FieldExport: one field of a resource into a ConfigMap or Secret.
