"""`make e2e-node`: the built image, installed by Helm, under a real kubelet and containerd in an emulated machine."""
