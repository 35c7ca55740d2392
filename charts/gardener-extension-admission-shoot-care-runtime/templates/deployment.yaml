{{- $gardenNamespace := ((.Values.gardener).virtualCluster).namespace }}
{{- $standalone := not $gardenNamespace }}
{{- $tag := .Values.image.tag | default .Chart.AppVersion }}
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ include "name" . }}
  namespace: {{ .Release.Namespace }}
  labels:
    {{- include "labels" . | nindent 4 }}
    high-availability-config.resources.gardener.cloud/type: server
  annotations:
    # Gardener's high-availability webhook would otherwise choose the number.
    high-availability-config.resources.gardener.cloud/replicas: {{ .Values.replicaCount | int | quote }}
spec:
  replicas: {{ .Values.replicaCount | int }}
  revisionHistoryLimit: 2
  strategy:
    rollingUpdate: {maxSurge: 1, maxUnavailable: 0}
  selector:
    matchLabels:
      {{- include "labels" . | nindent 6 }}
  template:
    metadata:
      labels:
        {{- include "labels" . | nindent 8 }}
        networking.gardener.cloud/to-dns: allowed
        networking.gardener.cloud/to-runtime-apiserver: allowed
        networking.resources.gardener.cloud/to-virtual-garden-kube-apiserver-tcp-443: allowed
        {{- with .Values.podLabels }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
    spec:
      serviceAccountName: {{ include "name" . }}
      {{- with ((.Values.gardener).runtimeCluster).priorityClassName }}
      priorityClassName: {{ quote . }}
      {{- end }}
      {{- with .Values.imagePullSecrets }}
      imagePullSecrets:
        {{- toYaml . | nindent 8 }}
      {{- end }}
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: {{ include "name" . }}
          image: {{ print .Values.image.repository (hasPrefix "sha256:" $tag | ternary "@" ":") $tag | quote }}
          imagePullPolicy: {{ .Values.image.pullPolicy }}
          command: [/{{ include "name" . }}]
          args:
            # The Service is in this cluster and not in the garden, so gardener-apiserver calls it by its DNS name.
            - --webhook-config-mode=url
            - --webhook-config-url={{ include "name" . }}.{{ .Release.Namespace }}
            - --webhook-config-owner-namespace={{ $gardenNamespace | default .Values.standalone.gardenNamespace | required "without gardener-operator, set standalone.gardenNamespace" }}
            - --log-level={{ .Values.logLevel }}
          env:
            - name: LEADER_ELECTION_NAMESPACE
              valueFrom:
                fieldRef: {fieldPath: metadata.namespace}
            {{- if $standalone }}
            - name: GARDEN_KUBECONFIG
              value: /etc/garden/kubeconfig
            {{- end }}
          ports:
            - {name: webhook, containerPort: 10250}
            - {name: metrics, containerPort: 8080}
            - {name: health, containerPort: 8081}
          livenessProbe:
            httpGet: {path: /healthz, port: health}
            initialDelaySeconds: 15
            timeoutSeconds: 5
          readinessProbe:
            httpGet: {path: /readyz, port: health}
            timeoutSeconds: 5
          resources:
            {{- toYaml (.Values.resources | default dict) | nindent 12 }}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          terminationMessagePolicy: FallbackToLogsOnError
          volumeMounts:
            - {name: certificates, mountPath: /tmp/certificates}
            {{- if $standalone }}
            - {name: garden, mountPath: /etc/garden, readOnly: true}
            {{- end }}
      volumes:
        - name: certificates
          emptyDir: {medium: Memory, sizeLimit: 1Mi}
        {{- if $standalone }}
        - name: garden
          secret:
            secretName: {{ required "without gardener-operator, set standalone.gardenKubeconfigSecret" .Values.standalone.gardenKubeconfigSecret | quote }}
        {{- end }}
