#!/bin/sh
# Runs the e2e suite on a kind cluster of its own, against the image and the chart.
# Usage, from the top of the repository: kind.sh PYTEST [ARGUMENT...]. It needs docker, kind, kubectl and helm.
set -eu

for program in docker kind kubectl helm; do
    command -v "$program" >/dev/null || { echo "make e2e-kind needs $program on the PATH." >&2; exit 1; }
done

# Each kind node offers all of the machine's CPUs. The tests' Pods only sleep, but one requests 3 and several run at once.
[ "$(nproc)" -ge 4 ] || { echo "make e2e-kind needs a machine with 4 CPUs." >&2; exit 1; }

cluster="sluiceway-e2e-$$"
namespace=sluiceway-system
state=$(mktemp -d)
forwarder=""
export KUBECONFIG="$state/kubeconfig"

finish() {
    status=$?
    set +e
    [ "$status" -eq 0 ] || kubectl logs --namespace "$namespace" --selector app.kubernetes.io/name=sluiceway --prefix --tail 200
    [ -z "$forwarder" ] || kill "$forwarder"
    kind delete cluster --name "$cluster"
    rm -rf "$state"
    exit "$status"
}
trap finish EXIT
trap 'exit 130' INT TERM

docker build --tag sluiceway:e2e .
kind create cluster --name "$cluster" --wait 5m --config - <<CLUSTER
kind: Cluster
apiVersion: kind.x-k8s.io/v1alpha4
nodes: [{role: control-plane}, {role: worker}, {role: worker}, {role: worker}]
CLUSTER
kind load docker-image --name "$cluster" sluiceway:e2e

kubectl create namespace "$namespace"
kubectl label namespace "$namespace" pod-security.kubernetes.io/enforce=restricted
helm install sluiceway charts/sluiceway --namespace "$namespace" --wait --timeout 5m \
    --set image.tag=e2e --set image.pullPolicy=Never --set metrics.secure=false

# The tests read the leader's metrics. The Lease names it as its Pod, an underscore and a random suffix.
leader=$(kubectl get lease sluiceway --namespace "$namespace" --output 'jsonpath={.spec.holderIdentity}')
kubectl port-forward --namespace "$namespace" --address 127.0.0.1 "pod/${leader%%_*}" :8443 >"$state/forwarding" &
forwarder=$!
until grep -q '^Forwarding from' "$state/forwarding"; do
    kill -0 "$forwarder"
    sleep 1
done
address=$(awk 'NR == 1 {print $3}' "$state/forwarding")

SLUICEWAY_E2E_KUBECONFIG="$KUBECONFIG" SLUICEWAY_E2E_METRICS_URL="http://$address/metrics" "$@"
