apiVersion: v2
name: skerry-member
description: The agent of a member that joins Skerry by pull
type: application
version: 0.1.0
appVersion: 0.1.0
kubeVersion: ">=1.30.0-0"
