{{- if .Values.hub.enabled }}
{{- $server := .Values.hub.apiServer }}
{{- $it := list . "hub" }}
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "skerry.metadata" $it | nindent 2 }}
spec:
  replicas: {{ $server.replicas }}
  selector:
    matchLabels:
      {{- include "skerry.selector" $it | nindent 6 }}
  template:
    {{- include "skerry.pod" (dict "root" . "component" "hub") | nindent 4 }}
      containers:
        - name: kube-apiserver
          {{- /* The program's file has this capability, and cannot be run without it. */}}
          {{- include "skerry.container" (list . $server.image $server.resources "NET_BIND_SERVICE") | nindent 10 }}
          command: [kube-apiserver]
          args:
            - --secure-port=6443
            - --advertise-address=$(POD_IP)
            - --endpoint-reconciler-type=none
            - --tls-cert-file=/etc/skerry/tls/tls.crt
            - --tls-private-key-file=/etc/skerry/tls/tls.key
            - --client-ca-file=/etc/skerry/keys/client-ca.crt
            - --authorization-mode=RBAC
            - --etcd-servers=https://{{ include "skerry.host" (list . "etcd") }}:2379
            - --etcd-cafile=/etc/skerry/etcd/ca.crt
            - --etcd-certfile=/etc/skerry/etcd/tls.crt
            - --etcd-keyfile=/etc/skerry/etcd/tls.key
            - --service-account-issuer=https://kubernetes.default.svc
            - --service-account-key-file=/etc/skerry/keys/service-account.key
            - --service-account-signing-key-file=/etc/skerry/keys/service-account.key
            - --service-cluster-ip-range=10.96.0.0/16
            - --allow-privileged=true
            - --disable-admission-plugins=ServiceAccount,StorageObjectInUseProtection,MutatingAdmissionWebhook,ValidatingAdmissionWebhook
            - --shutdown-delay-duration=3s
            - --shutdown-watch-termination-grace-period=1s
            {{- range $server.extraArgs }}
            - {{ quote . }}
            {{- end }}
          env:
            - { name: POD_IP, valueFrom: { fieldRef: { fieldPath: status.podIP } } }
          ports:
            - { name: main, containerPort: 6443 }
          readinessProbe:
            httpGet: { path: /readyz, port: main, scheme: HTTPS }
            periodSeconds: 3
            timeoutSeconds: 10
            failureThreshold: 5
          livenessProbe:
            httpGet: { path: "/livez?exclude=etcd", port: main, scheme: HTTPS }
            periodSeconds: 20
            timeoutSeconds: 15
            failureThreshold: 9
          volumeMounts:
            {{- include "skerry.mounts" (list "tls" "keys" "etcd") | trim | nindent 12 }}
      volumes:
        {{- include "skerry.volumes" (list . (dict "tls" "hub-tls" "keys" "hub-keys" "etcd" "etcd-client")) | trim | nindent 8 }}
---
{{ include "skerry.service" (append $it .Values.hub.service) }}
---
# For the services, which keep the address that they started with.
{{ include "skerry.service" (append $it (dict "name" "hub-internal" "type" "ClusterIP" "port" 6443)) }}
---
{{ include "skerry.budget" (append $it 1) }}
---
{{- $manager := .Values.hub.controllerManager }}
{{- $it = list . "controller-manager" }}
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "skerry.metadata" $it | nindent 2 }}
spec:
  replicas: {{ $manager.replicas }}
  selector:
    matchLabels:
      {{- include "skerry.selector" $it | nindent 6 }}
  template:
    {{- include "skerry.pod" (dict "root" . "component" "controller-manager") | nindent 4 }}
      containers:
        - name: kube-controller-manager
          {{- include "skerry.container" (list . $manager.image $manager.resources) | nindent 10 }}
          command: [kube-controller-manager]
          args:
            - --kubeconfig=/etc/skerry/hub/kubeconfig
            - --controllers=namespace,garbagecollector,clusterrole-aggregation,serviceaccount,serviceaccount-token
            - --use-service-account-credentials=true
            - --service-account-private-key-file=/etc/skerry/keys/service-account.key
            - --kube-api-qps=200
            - --kube-api-burst=400
            {{- range $manager.extraArgs }}
            - {{ quote . }}
            {{- end }}
          livenessProbe:
            httpGet: { path: /healthz, port: 10257, scheme: HTTPS }
            periodSeconds: 20
            timeoutSeconds: 15
            failureThreshold: 9
          volumeMounts:
            {{- include "skerry.mounts" (list "hub" "keys") | trim | nindent 12 }}
      volumes:
        {{- include "skerry.volumes" (list . (dict "hub" "controller-manager-kubeconfig" "keys" "hub-keys")) | trim | nindent 8 }}
{{- end }}
