# A MongoDB Atlas database with its own key, an audit log, a maintenance window, alerts, roles, a team and search.
#
# The `delete` resource policy in this folder makes `kubectl delete` destroy the database and its data, once that is
# approved. Leave it out for anything but a trial. The Secrets hold example values; keep real ones out of Git.
apiVersion: v1
kind: Namespace
metadata:
  name: shop
  annotations:
    # In this namespace, a step that loses data, access or protection waits for `hawser approve`.
    hawser.dev/require-approval: destructive
