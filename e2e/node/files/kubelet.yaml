apiVersion: kubelet.config.k8s.io/v1beta1
kind: KubeletConfiguration
containerRuntimeEndpoint: unix:///run/containerd/containerd.sock
tlsCertFile: /etc/kubelet-server.pem
tlsPrivateKeyFile: /etc/kubelet-server.pem
authentication:
  x509: {clientCAFile: /etc/ca.crt}
makeIPTablesUtilChains: false
# Less to emulate.
nodeStatusUpdateFrequency: 30s
nodeLeaseDurationSeconds: 600
eventRecordQPS: 1
eventBurst: 10

imageGCHighThresholdPercent: 100  # an image that is removed could not be pulled again
