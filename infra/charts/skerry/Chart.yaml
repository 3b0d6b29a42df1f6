apiVersion: v2
name: skerry
description: Skerry's control plane, with its hub and its bus
type: application
version: 0.1.0
appVersion: 0.1.0
kubeVersion: ">=1.30.0-0"
