"""The proof that Sluiceway will start: the chart is installed with `standby`, and runs beside Kueue."""

from sluiceway.api import config, resources
from sluiceway.controller import configuration
from sluiceway.jobs import settings
from sluiceway.jobs.webhooks import registration
from sluiceway.kube import client, errors
from sluiceway.kube.blocking import connection

CONFIG_MAPS = resources.Resource("", "v1", "configmaps", "ConfigMap", namespaced=True)

_NAME = "sluiceway"
_PROBED = registration.PROBED
_PROBE_LABELS = {"sluiceway.dev/probe": "true"}
# On standby this is the chart's only webhook.
PROBE_WEBHOOK = {
    "name": "probe.sluiceway.dev",
    "admissionReviewVersions": ["v1"],
    "clientConfig": {"service": {"path": registration.PROBE_PATH}},
    "failurePolicy": "Fail",
    "sideEffects": "None",
    "objectSelector": {"matchLabels": _PROBE_LABELS},
    "rules": [
        {
            "apiGroups": [_PROBED.group],
            "apiVersions": [_PROBED.version],
            "resources": [_PROBED.plural],
            "operations": ["CREATE"],
        }
    ],
}


async def configured(api: client.Client, namespace: str) -> config.Configuration | None:
    """The Configuration of the Sluiceway that is installed in this namespace, as its operator reads it."""
    if not (body := await api.get(CONFIG_MAPS, namespace, _NAME)):
        return None
    try:
        return configuration.parse(body.get("data", {}).get("config.yaml", "").encode())[0]
    except ValueError as error:
        raise connection.Failure(f"ConfigMap {namespace}/{_NAME} is not valid: {error}") from error


async def doubt(api: client.Client, namespace: str) -> str:
    """Why it is not shown that Sluiceway works here, or nothing."""
    deployment = await api.get(settings.DEPLOYMENTS, namespace, _NAME)
    webhooks = (await api.get(resources.MUTATING_WEBHOOKS, "", _NAME) or {}).get("webhooks", ())
    if not deployment or PROBE_WEBHOOK["name"] not in (each["name"] for each in webhooks):
        return f"Sluiceway is not installed on standby in namespace {namespace}"
    # A replica is ready once it has started from its image and read the whole cluster with its own permissions.
    status, wanted = deployment["status"], deployment["spec"]["replicas"]
    counts = {status.get(key, 0) for key in ("replicas", "updatedReplicas", "readyReplicas")}
    if not wanted or counts != {wanted} or status.get("observedGeneration") != deployment["metadata"]["generation"]:
        return f"Deployment {namespace}/{_NAME} is not rolled out and ready: see its Pods' events and logs"
    metadata = {"generateName": "probe-", "labels": _PROBE_LABELS}
    probe = {"apiVersion": _PROBED.api_version, "kind": _PROBED.kind, "metadata": metadata, "value": 0}
    try:
        await api.request("POST", _PROBED.path(), probe, params={"dryRun": "All"})
    except errors.ApiError as error:
        return f"the API server does not reach Sluiceway's webhook, on port 9443 of its Service: {error}"
    return ""
