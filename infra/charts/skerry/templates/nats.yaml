{{/* The reference configuration, with the members' accounts on the durable volume. */}}
{{- define "skerry.natsConfig" -}}
{{ .Files.Get "files/nats.conf" | replace "include \"members.conf\"" "include \"../../../var/lib/nats/members.conf\"" }}
server_name: $POD_NAME
https_port: 8222
{{- if gt (int .Values.nats.replicas) 1 }}

cluster {
  name: skerry
  port: 6222
  advertise: $NATS_ADVERTISE
  # Clients keep to the address that they were given.
  no_advertise: true
  routes: [
    {{- range until (int .Values.nats.replicas) }}
    "tls://{{ include "skerry.name" $ }}-nats-{{ . }}.{{ include "skerry.host" (list $ "nats-peers") }}:6222"
    {{- end }}
  ]
  tls {
    cert_file: "/etc/skerry/routes/tls.crt"
    key_file: "/etc/skerry/routes/tls.key"
    ca_file: "/etc/skerry/routes/ca.crt"
    verify: true
  }
}
{{- end }}
{{- end }}
{{- if .Values.nats.enabled }}
{{- $nats := .Values.nats }}
{{- $it := list . "nats" }}
{{- $name := printf "%s-nats" (include "skerry.name" .) }}
{{- $config := include "skerry.natsConfig" . }}
apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "skerry.metadata" $it | nindent 2 }}
data:
  nats.conf: |
    {{- $config | nindent 4 }}
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  {{- include "skerry.metadata" $it | nindent 2 }}
spec:
  replicas: {{ $nats.replicas }}
  serviceName: {{ $name }}-peers
  podManagementPolicy: Parallel
  selector:
    matchLabels:
      {{- include "skerry.selector" $it | nindent 6 }}
  template:
    {{- include "skerry.pod" (dict "root" . "component" "nats" "labels" (dict "skerry.dev/metrics" "true") "annotations" (dict "skerry.dev/config" (sha256sum $config))) | nindent 4 }}
      shareProcessNamespace: true
      initContainers:
        # It starts first, to make the file that the broker includes. It has no readiness probe, since it
        # can be ready only after the broker is.
        - name: gatekeeper
          restartPolicy: Always
          {{- include "skerry.container" (list . .Values.image $nats.gatekeeper.resources) | nindent 10 }}
          args:
            - run
            - gatekeeper
            - --nats-accounts-file=/var/lib/nats/members.conf
            - --nats-pid-file=/run/nats/pid
            - --nats-watch-files=/etc/skerry/broker/tls.crt,/etc/skerry/routes/tls.crt
            {{- include "skerry.runFlags" . | nindent 12 }}
          startupProbe:
            httpGet: { path: /livez, port: 8443, scheme: HTTPS }
            periodSeconds: 1
            timeoutSeconds: 5
            failureThreshold: 180
          livenessProbe:
            httpGet: { path: /livez, port: 8443, scheme: HTTPS }
            {{- toYaml .Values.serviceDefaults.probes.liveness | nindent 12 }}
          volumeMounts:
            - { name: data, mountPath: /var/lib/nats }
            - { name: run, mountPath: /run/nats }
            {{- include "skerry.mounts" (list "hub" "nats" "tls" "broker" "routes") | trim | nindent 12 }}
      containers:
        - name: nats
          {{- include "skerry.container" (list . $nats.image $nats.resources) | nindent 10 }}
          command: [nats-server, --config, /etc/skerry/config/nats.conf]
          env:
            - { name: POD_NAME, valueFrom: { fieldRef: { fieldPath: metadata.name } } }
            # Go would let garbage grow as large as all that lives, the broker's block cache included.
            - { name: GOGC, value: "25" }
            - { name: NATS_LISTEN, value: "4222" }
            - { name: NATS_ADVERTISE, value: '"$(POD_NAME).{{ include "skerry.host" (list . "nats-peers") }}:6222"' }
            - { name: NATS_PID_FILE, value: '"/run/nats/pid"' }
            - { name: NATS_STORE_DIR, value: '"/var/lib/nats"' }
            - { name: NATS_CERT_FILE, value: '"/etc/skerry/broker/tls.crt"' }
            - { name: NATS_KEY_FILE, value: '"/etc/skerry/broker/tls.key"' }
            {{- range list "services" "publisher" "reader" }}
            - name: NATS_{{ upper . }}_PASSWORD
              valueFrom:
                secretKeyRef: { name: {{ include "skerry.secret" (list $ "nats-passwords") | quote }}, key: {{ . }} }
            {{- end }}
          ports:
            - { name: main, containerPort: 4222 }
            - { name: health, containerPort: 8222 }
          # A node has caught up on every stream before a rolling restart takes the next.
          startupProbe:
            httpGet: { path: /healthz, port: health, scheme: HTTPS }
            periodSeconds: 3
            timeoutSeconds: 5
            failureThreshold: 600
          # From then on, one stream or consumer that trails must not keep the clients of all others from the node.
          readinessProbe:
            httpGet: { path: "/healthz?js-server-only=true", port: health, scheme: HTTPS }
            periodSeconds: 3
            timeoutSeconds: 5
            failureThreshold: 10
          volumeMounts:
            - { name: data, mountPath: /var/lib/nats }
            - { name: run, mountPath: /run/nats }
            {{- include "skerry.mounts" (list "config" "broker" "routes") | trim | nindent 12 }}
      volumes:
        - { name: run, emptyDir: {} }
        - { name: config, configMap: { name: {{ $name }} } }
        {{- include "skerry.volumes" (list . (dict "broker" "nats-tls" "routes" "routes-tls")) | trim | nindent 8 }}
        {{- include "skerry.runVolumes" (list . "gatekeeper") | trim | nindent 8 }}
  volumeClaimTemplates:
    {{- include "skerry.claim" $nats.storage | nindent 4 }}
---
{{ include "skerry.service" (append $it $nats.service) }}
---
{{ include "skerry.peers" (append $it 6222) }}
---
{{ include "skerry.budget" (append $it 1) }}
---
# The health port asks for no credential, and also lists connections and streams. Only the kubelet needs it.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  {{- include "skerry.metadata" $it | nindent 2 }}
spec:
  podSelector:
    matchLabels:
      {{- include "skerry.selector" $it | nindent 6 }}
  policyTypes: [Ingress]
  ingress:
    - ports: [{ port: 4222 }, { port: 6222 }, { port: 8443 }]
{{- end }}
