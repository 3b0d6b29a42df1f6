{{- if .Values.hub.enabled }}
{{- $etcd := .Values.hub.etcd }}
{{- $it := list . "etcd" }}
{{- $name := printf "%s-etcd" (include "skerry.name" .) }}
{{- $peers := include "skerry.host" (list . "etcd-peers") }}
{{- $any := .Values.ipv6 | ternary "[::]" "0.0.0.0" }}
{{- /* On the claim, since that outlives the release. New members would form a second, empty cluster beside the old. */}}
{{- with lookup "v1" "PersistentVolumeClaim" .Release.Namespace (printf "data-%s-0" $name) }}
{{- $first := dig "metadata" "annotations" "skerry.dev/members" (toString $etcd.replicas) . }}
{{- if ne $first (toString $etcd.replicas) }}
{{- fail (printf "hub.etcd.replicas must stay %s. To change it, restore a backup into a new release" $first) }}
{{- end }}
{{- end }}
apiVersion: apps/v1
kind: StatefulSet
metadata:
  {{- include "skerry.metadata" $it | nindent 2 }}
spec:
  replicas: {{ $etcd.replicas }}
  serviceName: {{ $name }}-peers
  podManagementPolicy: Parallel
  selector:
    matchLabels:
      {{- include "skerry.selector" $it | nindent 6 }}
  template:
    {{- include "skerry.pod" (dict "root" . "component" "etcd") | nindent 4 }}
      containers:
        - name: etcd
          {{- include "skerry.container" (list . $etcd.image $etcd.resources) | nindent 10 }}
          command: [etcd]
          args:
            - --name=$(POD_NAME)
            - --data-dir=/var/lib/etcd/data
            - --listen-client-urls=https://{{ $any }}:2379
            - --advertise-client-urls=https://$(POD_NAME).{{ $peers }}:2379
            - --listen-metrics-urls=http://{{ $any }}:2381
            {{- if eq (int $etcd.replicas) 1 }}
            - --listen-peer-urls=https://127.0.0.1:2380
            - --initial-advertise-peer-urls=https://127.0.0.1:2380
            - --initial-cluster=$(POD_NAME)=https://127.0.0.1:2380
            {{- else }}
            {{- $members := list }}
            {{- range until (int $etcd.replicas) }}
            {{- $members = append $members (printf "%s-%d=https://%s-%d.%s:2380" $name . $name . $peers) }}
            {{- end }}
            - --listen-peer-urls=https://{{ $any }}:2380
            - --initial-advertise-peer-urls=https://$(POD_NAME).{{ $peers }}:2380
            - --initial-cluster={{ join "," $members }}
            {{- end }}
            {{- range list "" "peer-" }}
            - --{{ . }}cert-file=/etc/skerry/tls/tls.crt
            - --{{ . }}key-file=/etc/skerry/tls/tls.key
            - --{{ . }}trusted-ca-file=/etc/skerry/tls/ca.crt
            - --{{ . }}client-cert-auth=true
            {{- end }}
            - --logger=zap
            {{- range $etcd.extraArgs }}
            - {{ quote . }}
            {{- end }}
          env:
            - { name: POD_NAME, valueFrom: { fieldRef: { fieldPath: metadata.name } } }
          ports:
            - { name: main, containerPort: 2379 }
            - { name: health, containerPort: 2381 }
          readinessProbe:
            httpGet: { path: /health, port: health }
            periodSeconds: 3
            timeoutSeconds: 5
            failureThreshold: 5
          volumeMounts:
            - { name: data, mountPath: /var/lib/etcd }
            {{- include "skerry.mounts" (list "tls") | trim | nindent 12 }}
      volumes:
        {{- include "skerry.volumes" (list . (dict "tls" "etcd-tls")) | trim | nindent 8 }}
  volumeClaimTemplates:
    {{- include "skerry.claim" (merge (dict "members" $etcd.replicas) $etcd.storage) | nindent 4 }}
---
{{ include "skerry.service" (append $it (dict "type" "ClusterIP" "port" 2379)) }}
---
{{ include "skerry.peers" (append $it 2380) }}
---
{{ include "skerry.budget" (append $it 1) }}
{{- end }}
