# Sends everything in the namespace to three members. Replicas are divided 3:2:1, and the rest is copied to each.
apiVersion: skerry.dev/v1alpha1
kind: PropagationPolicy
metadata:
  name: hello
  namespace: hello
spec:
  resourceSelectors:
    - {}
  mode: Divide
  clusters:
    - { name: member-1, weight: 3 }
    - { name: member-2, weight: 2 }
    - { name: member-3, weight: 1 }
