global:
  # Replaces the image's registry. It may have a path.
  imageRegistry: ""
  imagePullSecrets: []

# An empty tag is the chart's appVersion. It also takes a `digest`.
image: { registry: localhost, repository: skerry, tag: "" }
imagePullPolicy: IfNotPresent

# True where the pods' first address is IPv6.
ipv6: false

pods:
  labels: {}
  annotations: {}
  nodeSelector: {}
  # The hub takes a silent agent for a lost member, so it must not wait out the usual five minutes.
  tolerations:
    - { key: node.kubernetes.io/not-ready, operator: Exists, effect: NoExecute, tolerationSeconds: 10 }
    - { key: node.kubernetes.io/unreachable, operator: Exists, effect: NoExecute, tolerationSeconds: 10 }
  affinity: {}
  priorityClassName: ""
  securityContext:
    runAsNonRoot: true
    runAsUser: 65532
    runAsGroup: 65532
    seccompProfile: { type: RuntimeDefault }

agent:
  # As tls://HOST:PORT, if this member reaches the broker by another address than the hub names.
  natsUrl: ""
  logLevel: info
  resources:
    requests: { cpu: 100m, memory: 192Mi }
    limits: { memory: 1Gi }
  probes:
    readiness: { periodSeconds: 5, timeoutSeconds: 10 }
    liveness: { periodSeconds: 20, timeoutSeconds: 10, failureThreshold: 6 }
