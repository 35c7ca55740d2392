apiVersion: v1
kind: Service
metadata:
  name: {{ include "name" . }}
  namespace: {{ .Release.Namespace }}
  labels:
    {{- include "labels" . | nindent 4 }}
  annotations:
    # From this, gardener-resource-manager makes the network policies that let gardener-apiserver in.
    networking.resources.gardener.cloud/from-all-webhook-targets-allowed-ports: '[{"port":10250,"protocol":"TCP"}]'
spec:
  selector:
    {{- include "labels" . | nindent 4 }}
  ports:
    - {name: webhook, port: 443, targetPort: 10250, protocol: TCP}
