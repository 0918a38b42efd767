apiVersion: v1
kind: Service
metadata:
  name: {{ include "hawser.name" . }}-metrics
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "hawser.labels" . | nindent 4 }}
spec:
  clusterIP: None
  selector: {{- include "hawser.selector" . | nindent 4 }}
  ports:
    - {name: metrics, port: {{ .Values.listen.metricsPort }}, targetPort: metrics}
