apiVersion: v2
name: palmforge
description: Synthetic palmprint datasets, made by a gateway and pools of GPU workers
type: application
version: 0.1.0
appVersion: 0.1.0
kubeVersion: ">=1.30.0-0"
