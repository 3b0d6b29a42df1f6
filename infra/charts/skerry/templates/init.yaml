{{/* Not a hook: with --wait, Helm runs those only when the services are ready, and they wait for this. */}}
{{- $nats := .Values.nats }}
{{- $existingCa := and (not $nats.enabled) $nats.url $nats.existing.caKey }}
apiVersion: batch/v1
kind: Job
metadata:
  {{- include "skerry.metadata" (list . (printf "init-%s" (include "skerry.revision" .))) | nindent 2 }}
spec:
  backoffLimit: 20
  template:
    {{- include "skerry.pod" (dict "root" . "component" "init") | nindent 4 }}
      restartPolicy: OnFailure
      containers:
        - name: init
          {{- include "skerry.container" (list . .Values.image .Values.jobs.resources) | nindent 10 }}
          args:
            - init
            - --kubeconfig=/etc/skerry/hub/kubeconfig
            - --wait=10m
            - --console-url={{ .Values.console.url }}
            {{- if not .Values.console.publiclyTrusted }}
            - --console-ca-file=/etc/skerry/published/console.crt
            {{- end }}
            {{- if $nats.enabled }}
            - --events-url={{ $nats.url | default "tls://127.0.0.1:4222" | replace "://" "://reader@" }}
            - --events-password-file=/etc/skerry/published/reader
            - --events-ca-file=/etc/skerry/published/nats.crt
            {{- end }}
            {{- with $nats.url }}
            - --member-nats-url={{ . }}
            - --member-image={{ include "skerry.image" (list $ $.Values.image) }}
            {{- if or $nats.enabled $existingCa }}
            - --member-nats-ca-file=/etc/skerry/published/nats.crt
            {{- end }}
            {{- end }}
          volumeMounts:
            {{- include "skerry.mounts" (list "hub" "published") | trim | nindent 12 }}
      volumes:
        {{- include "skerry.volumes" (list . (dict "hub" "init-kubeconfig")) | trim | nindent 8 }}
        - name: published
          projected:
            sources:
              - secret:
                  name: {{ include "skerry.secret" (list . "console-tls") | quote }}
                  optional: {{ .Values.console.publiclyTrusted }}
                  items: [{ key: ca.crt, path: console.crt }]
              {{- if $nats.enabled }}
              - secret:
                  name: {{ include "skerry.secret" (list . "nats-tls") | quote }}
                  items: [{ key: ca.crt, path: nats.crt }]
              - secret:
                  name: {{ include "skerry.secret" (list . "nats-passwords") | quote }}
                  items: [{ key: reader, path: reader }]
              {{- else if $existingCa }}
              - secret:
                  name: {{ quote $nats.existing.secret }}
                  items: [{ key: {{ quote $existingCa }}, path: nats.crt }]
              {{- end }}
