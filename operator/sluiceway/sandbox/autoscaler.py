"""Stands in for a node autoscaler: answers each ProvisioningRequest by adding one Node for each of its pods.

A program of its own: `python -m sluiceway.sandbox.autoscaler KUBECONFIG`. docs/start/sandbox.md lists the parameters.
"""

import logging
import sys
import time
from pathlib import Path

from sluiceway.api import pods, quantity, resources, times
from sluiceway.core.requests import limit_ranges, pod_requests
from sluiceway.kube.blocking import client, connection
from sluiceway.sandbox import nodes

log = logging.getLogger(__name__)

REQUEST_LABEL = "sandbox.sluiceway.dev/request"
REQUEST_DETAIL = "RequestID"
DELAY, OUT_OF_STOCK, NODE_LABELS = "sandboxDelaySeconds", "sandboxOutOfStock", "sandboxNodeLabels"
MOST_NODES = 100  # for one request

_REQUESTS = resources.PROVISIONING_REQUESTS
_DEFAULT_DELAY_SECONDS = "5"
_POLL_SECONDS = 0.25


class _Failure(Exception):
    pass


def definition() -> client.Object:
    """No more of a CRD than the two sides need. A real autoscaler brings its own."""
    anything = {"type": "object", "x-kubernetes-preserve-unknown-fields": True}
    columns = [
        {"name": kind, "type": "string", "jsonPath": f".status.conditions[?(@.type=='{kind}')].status"}
        for kind in ("Accepted", "Provisioned", "Failed")
    ]
    version = {
        "name": _REQUESTS.version,
        "served": True,
        "storage": True,
        "schema": {"openAPIV3Schema": {"type": "object", "properties": {"spec": anything, "status": anything}}},
        "subresources": {"status": {}},
        "additionalPrinterColumns": columns,
    }
    names = {"kind": _REQUESTS.kind, "plural": _REQUESTS.plural, "shortNames": ["provreq"]}
    return {
        "apiVersion": resources.CRDS.api_version,
        "kind": resources.CRDS.kind,
        "metadata": {
            "name": f"{_REQUESTS.plural}.{_REQUESTS.group}",
        },
        "spec": {"group": _REQUESTS.group, "scope": "Namespaced", "names": names, "versions": [version]},
    }


def nodes_for(request: client.Object, templates: dict[str, client.Object]) -> list[client.Object]:
    """Each is just large enough for its pod, and has the labels that the pod selects."""
    uid, parameters = request["metadata"]["uid"], request["spec"].get("parameters", {})
    if sum(each["count"] for each in request["spec"]["podSets"]) > MOST_NODES:
        raise _Failure(f"The sandbox adds at most {MOST_NODES} nodes for one request")
    made: list[client.Object] = []
    for pod_set in request["spec"]["podSets"]:
        if (name := pod_set["podTemplateRef"]["name"]) not in templates:
            raise _Failure(f"PodTemplate {name} does not exist")
        needs = pods.read(templates[name]["template"]["spec"]).shape.needs
        for key, value in _labels(parameters, OUT_OF_STOCK):
            if needs.node_selector.get(key) == value:
                raise _Failure(f"Nodes with {key}={value} are out of stock")
        labels = dict(_labels(parameters, NODE_LABELS)) | needs.node_selector | {REQUEST_LABEL: uid}
        asked, _ = pod_requests.of_pod(needs, limit_ranges.NamespaceLimits())
        room = {key: quantity.text(key, quantity.from_nanos(key, size)) for key, size in asked.items()}
        for _ in range(pod_set["count"]):
            made.append(nodes.node(f"provisioned-{uid[:8]}-{len(made) + 1}", labels))
            made[-1]["status"] |= dict.fromkeys(("capacity", "allocatable"), room | {"pods": "110"})
    return made


def _labels(parameters: dict[str, str], name: str) -> list[tuple[str, str]]:
    pairs = [each.partition("=") for each in parameters.get(name, "").split(",") if each.strip()]
    if not all(equals for _, equals, _ in pairs):
        raise _Failure(f"The parameter {name} must be written label=value,label=value")
    return [(key.strip(), value.strip()) for key, _, value in pairs]


def _delay(request: client.Object) -> int:
    text = request["spec"].get("parameters", {}).get(DELAY, _DEFAULT_DELAY_SECONDS).strip()
    if not text.isdecimal():
        raise _Failure(f"The parameter {DELAY} must be a whole number")
    return int(text)


def _answer(api: client.Client, request: client.Object) -> None:
    metadata, said = request["metadata"], request.get("status", {}).get("conditions", [])
    if any(each["type"] != "Accepted" and each["status"] == "True" for each in said):
        return
    try:
        if (due := times.seconds(metadata["creationTimestamp"]) + _delay(request)) > time.time():
            if not said:
                _report(api, request, "Provisioned", f"The nodes are expected at {times.stamp(due)}", holds=False)
            return
        added = nodes_for(request, {each["metadata"]["name"]: each for each in api.list("PodTemplate")})
        for node in added:
            if not api.find("Node", node["metadata"]["name"]):
                api.create(node)
        _report(api, request, "Provisioned", f"Nodes added: {len(added)}")
    except (_Failure, connection.Failure) as error:
        if isinstance(error, connection.Failure) and error.status != 422:
            raise
        _report(api, request, "Failed", str(error))


def _report(api: client.Client, request: client.Object, kind: str, message: str, *, holds: bool = True) -> None:
    metadata, common = request["metadata"], {"reason": "Simulated", "lastTransitionTime": times.stamp(time.time())}
    status = {
        "conditions": [
            {"type": "Accepted", "status": "True", "message": ""} | common,
            {"type": kind, "status": str(holds), "message": message} | common,
        ],
        "provisioningClassDetails": {REQUEST_DETAIL: metadata["uid"]},
    }
    api.patch_status(_REQUESTS.kind, metadata["name"], status, metadata["resourceVersion"])


def _scale_down(api: client.Client, wanted: set[str]) -> None:
    """A node goes once its request has, and its pods have ended."""
    for metadata in (node["metadata"] for node in api.list("Node", labelSelector=REQUEST_LABEL)):
        running = f"spec.nodeName={metadata['name']},status.phase!=Succeeded,status.phase!=Failed"
        if metadata["labels"][REQUEST_LABEL] not in wanted and not api.list("Pod", fieldSelector=running):
            api.delete("Node", metadata["name"])


def _main(api: client.Client) -> None:
    while True:
        time.sleep(_POLL_SECONDS)
        try:
            requests = api.list(_REQUESTS.kind)
            _scale_down(api, {request["metadata"]["uid"] for request in requests})
        except connection.Failure as error:
            log.warning("The API server did not answer: %s", error)
            continue
        for request in requests:
            try:
                _answer(api.within(request["metadata"]["namespace"]), request)
            except (connection.Failure, LookupError, TypeError, AttributeError) as error:  # the CRD lets any spec in
                log.warning("%s was not answered: %r", request["metadata"]["name"], error)


if __name__ == "__main__":
    logging.basicConfig(format="%(asctime)s %(message)s")
    _main(client.Client(Path(sys.argv[1]), None))
