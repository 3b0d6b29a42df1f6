{{- range $name, $own := .Values.services }}
{{- $service := mergeOverwrite (deepCopy $.Values.serviceDefaults) $own }}
{{- $it := list $ $name }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "skerry.metadata" $it | nindent 2 }}
spec:
  {{- if not $service.autoscaling.enabled }}
  replicas: {{ $service.replicas }}
  {{- end }}
  selector:
    matchLabels:
      {{- include "skerry.selector" $it | nindent 6 }}
  template:
    {{- include "skerry.pod" (dict "root" $ "component" $name "own" $service "labels" (dict "skerry.dev/metrics" "true")) | nindent 4 }}
      containers:
        - name: {{ $name }}
          {{- include "skerry.container" (list $ $.Values.image $service.resources) | nindent 10 }}
          args:
            - run
            - {{ $name }}
            {{- include "skerry.runFlags" $ | nindent 12 }}
          {{- with $service.env }}
          env:
            {{- toYaml . | nindent 12 }}
          {{- end }}
          ports:
            - { name: main, containerPort: 8443 }
          readinessProbe:
            httpGet: { path: /readyz, port: main, scheme: HTTPS }
            {{- toYaml $service.probes.readiness | nindent 12 }}
          livenessProbe:
            httpGet: { path: /livez, port: main, scheme: HTTPS }
            {{- toYaml $service.probes.liveness | nindent 12 }}
          volumeMounts:
            {{- include "skerry.mounts" (list "hub" "nats" "tls") | trim | nindent 12 }}
      volumes:
        {{- include "skerry.runVolumes" $it | trim | nindent 8 }}
{{- if $service.disruptionBudget.enabled }}
---
{{ include "skerry.budget" (append $it $service.disruptionBudget.maxUnavailable) }}
{{- end }}
{{- with $service.autoscaling }}
{{- if .enabled }}
{{- if gt (int .minReplicas) (int .maxReplicas) }}
{{- fail (printf "services.%s.autoscaling.minReplicas is more than its maxReplicas" $name) }}
{{- end }}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  {{- include "skerry.metadata" $it | nindent 2 }}
spec:
  scaleTargetRef: { apiVersion: apps/v1, kind: Deployment, name: {{ include "skerry.name" $ }}-{{ $name }} }
  minReplicas: {{ .minReplicas }}
  maxReplicas: {{ .maxReplicas }}
  metrics:
    - type: Resource
      resource:
        name: cpu
        target: { type: Utilization, averageUtilization: {{ .targetCPUUtilizationPercentage }} }
{{- end }}
{{- end }}
{{- end }}
---
{{ include "skerry.service" (list . "console" .Values.console.service) }}
---
apiVersion: v1
kind: Service
metadata:
  {{- include "skerry.metadata" (list . "metrics") | nindent 2 }}
spec:
  clusterIP: None
  publishNotReadyAddresses: true
  selector:
    app.kubernetes.io/instance: {{ quote .Release.Name }}
    skerry.dev/metrics: "true"
  ports:
    - { name: metrics, port: 8443 }
