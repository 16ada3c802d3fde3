apiVersion: v2
name: sluiceway
description: Decides when batch jobs may start on a shared cluster. It serves Kueue's API.
type: application
version: 0.3.0
appVersion: 0.3.0
kubeVersion: ">=1.30.0-0"
keywords: [batch, queue, quota, kueue]
