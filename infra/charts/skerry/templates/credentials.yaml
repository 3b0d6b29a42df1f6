{{/* The keys are made in the cluster, so that rendering is repeatable and no release holds one. */}}
{{- define "skerry.credentialsJob" -}}
{{- $values := .Values -}}
{{- $local := "localhost,127.0.0.1" -}}
backoffLimit: 20
template:
  {{- include "skerry.pod" (dict "root" . "component" "credentials" "account" (printf "%s-credentials" (include "skerry.name" .))) | nindent 2 }}
    restartPolicy: OnFailure
    containers:
      - name: credentials
        {{- include "skerry.container" (list . $values.image $values.jobs.resources) | nindent 8 }}
        args:
          - credentials
          - --secrets={{ include "skerry.name" . }}
          - --namespace={{ .Release.Namespace }}
          - --days={{ $values.credentials.days }}
          {{- $metrics := include "skerry.host" (list . "metrics") }}
          - --host=metrics={{ $metrics }}
          - --host=console={{ include "skerry.host" (list . "console") }},{{ include "skerry.hostOf" $values.console.url }},{{ $metrics }},{{ $local }}
          {{- if $values.hub.enabled }}
          - --hub-url=https://{{ include "skerry.host" (list . "hub-internal") }}:6443
          - --admin-url={{ $values.hub.url }}
          - --host=hub={{ include "skerry.host" (list . "hub") }},{{ $local }}
          - --host=etcd={{ include "skerry.host" (list . "etcd") }},*.{{ include "skerry.host" (list . "etcd-peers") }},{{ $local }}
          {{- end }}
          {{- if $values.nats.enabled }}
          - --host=nats={{ include "skerry.host" (list . "nats") }},{{ with $values.nats.url }}{{ include "skerry.hostOf" . }},{{ end }}{{ $local }}
          - --host=routes=*.{{ include "skerry.host" (list . "nats-peers") }}
          {{- end }}
          {{- range $set, $secret := $values.credentials.existingSecrets }}
          - --existing={{ $set }}={{ $secret }}
          {{- end }}
{{- end }}
{{- $it := list . "credentials" }}
{{- $name := printf "%s-credentials" (include "skerry.name" .) }}
apiVersion: v1
kind: ServiceAccount
metadata:
  {{- include "skerry.metadata" $it | nindent 2 }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  {{- include "skerry.metadata" $it | nindent 2 }}
rules:
  - { apiGroups: [""], resources: [secrets], verbs: [create] }
  - apiGroups: [""]
    resources: [secrets]
    verbs: [get, update]
    resourceNames:
      {{- range list "authorities" "hub-keys" "etcd-client" "nats-passwords" "nats-client" }}
      - {{ include "skerry.name" $ }}-{{ . }}
      {{- end }}
      {{- range list "hub" "etcd" "nats" "routes" "console" "metrics" }}
      - {{ include "skerry.name" $ }}-{{ . }}-tls
      {{- end }}
      {{- range concat (keys .Values.services | sortAlpha) (list "gatekeeper" "controller-manager" "init" "admin") }}
      - {{ include "skerry.name" $ }}-{{ . }}-kubeconfig
      {{- end }}
  {{- with values .Values.credentials.existingSecrets }}
  - { apiGroups: [""], resources: [secrets], verbs: [get], resourceNames: {{ sortAlpha . | uniq | toJson }} }
  {{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  {{- include "skerry.metadata" $it | nindent 2 }}
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: Role, name: {{ $name }} }
subjects:
  - { kind: ServiceAccount, name: {{ $name }}, namespace: {{ quote .Release.Namespace }} }
---
apiVersion: batch/v1
kind: Job
metadata:
  {{- include "skerry.metadata" (list . (printf "credentials-%s" (include "skerry.revision" .))) | nindent 2 }}
spec:
  {{- include "skerry.credentialsJob" . | nindent 2 }}
---
apiVersion: batch/v1
kind: CronJob
metadata:
  {{- include "skerry.metadata" $it | nindent 2 }}
spec:
  schedule: {{ quote .Values.credentials.schedule }}
  concurrencyPolicy: Replace
  successfulJobsHistoryLimit: 1
  jobTemplate:
    spec:
      {{- include "skerry.credentialsJob" . | nindent 6 }}
