{{/*
A pod template, as far as the beginning of its spec.
(dict "root" $ "component" NAME), and perhaps "own" (a service's values), "labels", "annotations" and "account".
*/}}
{{- define "skerry.pod" -}}
{{- $ := .root -}}
{{- $pods := $.Values.pods -}}
{{- $own := .own | default dict -}}
{{- $selector := include "skerry.selector" (list $ .component) -}}
metadata:
  labels:
    {{- merge (fromYaml $selector) (.labels | default dict) $pods.labels | toYaml | nindent 4 }}
  {{- with merge (.annotations | default dict) $pods.annotations }}
  annotations:
    {{- toYaml . | nindent 4 }}
  {{- end }}
spec:
  {{- with .account }}
  serviceAccountName: {{ . }}
  {{- end }}
  automountServiceAccountToken: {{ not (empty .account) }}
  # They would begin with SKERRY_, as the settings do.
  enableServiceLinks: false
  securityContext:
    {{- toYaml $pods.securityContext | nindent 4 }}
  {{- with $.Values.global.imagePullSecrets }}
  imagePullSecrets:
    {{- range . }}
    - name: {{ quote . }}
    {{- end }}
  {{- end }}
  {{- with $pods.priorityClassName }}
  priorityClassName: {{ quote . }}
  {{- end }}
  {{- range $field := list "nodeSelector" "tolerations" "affinity" }}
  {{- with get $own $field | default (get $pods $field) }}
  {{ $field }}:
    {{- toYaml . | nindent 4 }}
  {{- end }}
  {{- end }}
  topologySpreadConstraints:
    - topologyKey: kubernetes.io/hostname
      maxSkew: 1
      whenUnsatisfiable: ScheduleAnyway
      labelSelector:
        matchLabels:
          {{- $selector | nindent 10 }}
{{- end }}

{{/* (list $ IMAGE RESOURCES CAPABILITY...) */}}
{{- define "skerry.container" -}}
image: {{ include "skerry.image" (slice . 0 2) | quote }}
imagePullPolicy: {{ (first .).Values.imagePullPolicy }}
terminationMessagePolicy: FallbackToLogsOnError
resources:
  {{- index . 2 | toYaml | nindent 2 }}
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities:
    drop: [ALL]
    {{- with slice . 3 }}
    add: {{ toJson . }}
    {{- end }}
{{- end }}

{{/* The names of volumes. Each is mounted in /etc/skerry. */}}
{{- define "skerry.mounts" -}}
{{- range . }}
- { name: {{ . }}, mountPath: /etc/skerry/{{ . }}, readOnly: true }
{{- end }}
{{- end }}

{{/* (list $ (dict VOLUME SET ...)) */}}
{{- define "skerry.volumes" -}}
{{- $root := first . }}
{{- range $name, $set := last . }}
- name: {{ $name }}
  secret: { secretName: {{ include "skerry.secret" (list $root $set) | quote }} }
{{- end }}
{{- end }}

{{/* (list $ COMPONENT MAX_UNAVAILABLE) */}}
{{- define "skerry.budget" -}}
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  {{- include "skerry.metadata" (slice . 0 2) | nindent 2 }}
spec:
  maxUnavailable: {{ last . }}
  # Every service is unready while the hub or the bus is away, which must not hold up a drain.
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      {{- include "skerry.selector" (slice . 0 2) | nindent 6 }}
{{- end }}

{{/* (list $ COMPONENT SERVICE), for the pods' port named `main`. SERVICE may have a `name`. */}}
{{- define "skerry.service" -}}
{{- $service := last . -}}
{{- if and $service.nodePort (eq $service.type "ClusterIP") -}}
{{- fail (printf "%s.service.nodePort needs the type NodePort or LoadBalancer" (index . 1)) -}}
{{- end -}}
apiVersion: v1
kind: Service
metadata:
  {{- include "skerry.metadata" (list (first .) ($service.name | default (index . 1))) | nindent 2 }}
  {{- with $service.annotations }}
  annotations:
    {{- toYaml . | nindent 4 }}
  {{- end }}
spec:
  type: {{ $service.type }}
  selector:
    {{- include "skerry.selector" (slice . 0 2) | nindent 4 }}
  ports:
    - name: main
      port: {{ $service.port }}
      targetPort: main
      {{- with $service.nodePort }}
      nodePort: {{ . }}
      {{- end }}
{{- end }}

{{/* (list $ COMPONENT PORT). It names each pod of a StatefulSet before it is ready, so that they find each other. */}}
{{- define "skerry.peers" -}}
apiVersion: v1
kind: Service
metadata:
  {{- include "skerry.metadata" (list (first .) (printf "%s-peers" (index . 1))) | nindent 2 }}
spec:
  clusterIP: None
  publishNotReadyAddresses: true
  selector:
    {{- include "skerry.selector" (slice . 0 2) | nindent 4 }}
  ports:
    - { name: peers, port: {{ last . }} }
{{- end }}

{{- define "skerry.claim" -}}
- metadata:
    name: data
    {{- with .members }}
    annotations: { skerry.dev/members: {{ quote . }} }
    {{- end }}
  spec:
    accessModes: [ReadWriteOnce]
    {{- with .className }}
    storageClassName: {{ quote . }}
    {{- end }}
    resources:
      requests: { storage: {{ quote .size }} }
{{- end }}
