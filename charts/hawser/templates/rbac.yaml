{{- define "hawser.binding" }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ if .namespace }}RoleBinding{{ else }}ClusterRoleBinding{{ end }}
metadata:
  name: {{ .name | default .role | quote }}
  {{- with .namespace }}
  namespace: {{ quote . }}
  {{- end }}
  labels: {{- include "hawser.labels" .root | nindent 4 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: {{ .roleKind | default "ClusterRole" }}, name: {{ quote .role }}}
subjects:
  - {kind: ServiceAccount, name: {{ include "hawser.account" .root }}, namespace: {{ quote .root.Release.Namespace }}}
{{- end }}

{{- if .Values.rbac.create }}
{{- $name := include "hawser.name" . }}
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ $name }}
  labels: {{- include "hawser.labels" . | nindent 4 }}
rules: {{- include "hawser.rules.cluster" . | nindent 2 }}
{{- include "hawser.binding" (dict "root" . "role" $name) }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: {{ $name }}
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "hawser.labels" . | nindent 4 }}
rules: {{- include "hawser.rules.home" . | nindent 2 }}
{{- include "hawser.binding" (dict "root" . "role" $name "roleKind" "Role" "namespace" .Release.Namespace) }}
---
# A RoleBinding to this opens one namespace to hawser.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ $name }}-namespace
  labels: {{- include "hawser.labels" . | nindent 4 }}
rules: {{- print (include "hawser.rules.secrets" .) (include "hawser.rules.configMaps" .) | nindent 2 }}
{{- range .Values.rbac.namespaces }}
{{- include "hawser.binding" (dict "root" $ "role" (print $name "-namespace") "namespace" .) }}
{{- end }}

{{- if .Values.controllers.object }}
{{- range .Values.rbac.objects.clusterRoles }}
{{- include "hawser.binding" (dict "root" $ "role" . "name" (print $name "-objects-" .)) }}
{{- end }}
{{- end }}
{{- end }}
