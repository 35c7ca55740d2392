{{- $values := include "values" . | fromJson }}
{{- $inSeed := ((.Values.gardener).seed).name }}
{{- /* gardenlet names the shoot, and no seed, if it installs the chart in a self-hosted shoot that is not a seed. */}}
{{- $standalone := not (or $inSeed ((.Values.gardener).shoot).name) }}
{{- $tag := $values.image.tag | default .Chart.AppVersion }}
{{- if and $inSeed (not ((.Values.gardener).garden).genericKubeconfigSecretName) }}
{{- fail "the ControllerDeployment needs injectGardenKubeconfig: true" }}
{{- end }}
{{- $requests := ($values.resources).requests | default dict }}
{{- $limits := ($values.resources).limits | default dict }}
{{- /* The seed would refuse this Deployment, and Gardener would then hold every Shoot. A chart that fails leaves the seed as it is. */}}
{{- range $resource, $limit := $limits }}
{{- if lt (include "amount" $limit | float64) (include "amount" (get $requests $resource | default 0) | float64) }}
{{- fail (printf "resources.limits.%s is less than resources.requests.%[1]s" $resource) }}
{{- end }}
{{- end }}
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ include "name" . }}
  namespace: {{ .Release.Namespace }}
  labels:
    {{- include "labels" . | nindent 4 }}
    high-availability-config.resources.gardener.cloud/type: controller
  annotations:
    # Gardener's high-availability webhook would otherwise choose the number.
    high-availability-config.resources.gardener.cloud/replicas: {{ $values.replicaCount | int | quote }}
spec:
  replicas: {{ $values.replicaCount | int }}
  revisionHistoryLimit: 2
  strategy:
    # If a new pod cannot start, the old ones carry on.
    rollingUpdate: {maxSurge: 1, maxUnavailable: 0}
  selector:
    matchLabels:
      {{- include "labels" . | nindent 6 }}
  template:
    metadata:
      annotations:
        checksum/config: {{ include "configuration" . | sha256sum }}
        {{- if $values.monitoring.scrape }}
        prometheus.io/scrape: "true"
        prometheus.io/name: {{ include "name" . }}
        prometheus.io/port: "8080"
        {{- end }}
        {{- with $values.podAnnotations }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
      labels:
        {{- include "labels" . | nindent 8 }}
        networking.gardener.cloud/to-dns: allowed
        networking.gardener.cloud/to-runtime-apiserver: allowed
        networking.resources.gardener.cloud/to-all-shoots-kube-apiserver-tcp-443: allowed
        # The garden and the receivers of notifications, wherever they are. The last two are for a garden in this cluster.
        networking.gardener.cloud/to-public-networks: allowed
        networking.gardener.cloud/to-private-networks: allowed
        networking.resources.gardener.cloud/to-garden-virtual-garden-kube-apiserver-tcp-443: allowed
        networking.resources.gardener.cloud/to-all-istio-ingresses-istio-ingressgateway-tcp-9443: allowed
        {{- with $values.podLabels }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
    spec:
      serviceAccountName: {{ include "name" . }}
      {{- with $values.priorityClassName }}
      priorityClassName: {{ quote . }}
      {{- end }}
      {{- with $values.imagePullSecrets }}
      imagePullSecrets:
        {{- toYaml . | nindent 8 }}
      {{- end }}
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        seccompProfile: {type: RuntimeDefault}
      topologySpreadConstraints:
        {{- range list "kubernetes.io/hostname" "topology.kubernetes.io/zone" }}
        - topologyKey: {{ . }}
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              {{- include "labels" $ | nindent 14 }}
        {{- end }}
      containers:
        - name: {{ include "name" . }}
          image: {{ print $values.image.repository (hasPrefix "sha256:" $tag | ternary "@" ":") $tag | quote }}
          imagePullPolicy: {{ $values.image.pullPolicy }}
          args:
            - --config=/etc/shoot-care/config.yaml
            - --log-level={{ $values.logLevel }}
          env:
            - name: LEADER_ELECTION_NAMESPACE
              valueFrom:
                fieldRef: {fieldPath: metadata.namespace}
            {{- with $limits.memory | default ($values.vpa.enabled | ternary "" $requests.memory) }}
            {{- $mebibytes := divf (include "amount" .) 0x100000 | int64 }}
            - name: GOMEMLIMIT
              value: {{ empty $limits.memory | ternary (max 310 (sub $mebibytes 90)) (div (mul $mebibytes 9) 10) }}MiB
            {{- end }}
            {{- with include "valuesError" . }}
            - name: VALUES_ERROR
              value: {{ quote . }}
            {{- end }}
            {{- if $standalone }}
            - name: SEED_NAME
              value: {{ required "without gardenlet, set standalone.seedName" $values.standalone.seedName | quote }}
            - name: GARDEN_KUBECONFIG
              value: /etc/garden/kubeconfig
            {{- end }}
            {{- range $values.extraEnv }}
            {{- /* A Secret or ConfigMap that is missing must not keep the pod from starting. */}}
            {{- range pick (.valueFrom | default dict) "secretKeyRef" "configMapKeyRef" }}
            {{- $_ := set . "optional" (dig "optional" true .) }}
            {{- end }}
            - {{ toJson . }}
            {{- end }}
          ports:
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
            {{- toYaml ($values.resources | default dict) | nindent 12 }}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          terminationMessagePolicy: FallbackToLogsOnError
          volumeMounts:
            - {name: config, mountPath: /etc/shoot-care, readOnly: true}
            {{- if $standalone }}
            - {name: garden, mountPath: /etc/garden, readOnly: true}
            {{- end }}
      volumes:
        - name: config
          configMap:
            name: {{ include "name" . }}
        {{- if $standalone }}
        - name: garden
          secret:
            secretName: {{ required "without gardenlet, set standalone.gardenKubeconfigSecret" $values.standalone.gardenKubeconfigSecret | quote }}
        {{- end }}
