"""The Configuration that Kueue runs with, and the chart values that carry it over."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

import yaml

from sluiceway.api import config, feature_gates, strict
from sluiceway.controller import configuration
from sluiceway.kube import client
from sluiceway.kube.blocking import connection
from sluiceway.migration import chart_values, standby, steps

_DEFAULTS = f"apiVersion: {config.API_VERSION}\nkind: Configuration".encode()
# The settings that decide what is admitted and what is deleted.
_DECISIVE = (
    *("integrations", "manageJobsWithoutQueueName", "managedJobsNamespaceSelector", "waitForPodsReady"),
    *("fairSharing", "admissionFairSharing", "resources", "objectRetentionPolicies"),
)


@dataclass(frozen=True)
class Carried:
    values: client.Object
    config: config.Configuration
    """As the operator will read the values."""
    warnings: list[str]
    lost_gates: list[str]
    """Feature gates that change Kueue's behaviour, and not Sluiceway's."""
    config_map: client.Object | None


async def read(api: client.Client, deployments: Sequence[client.Object], wishes: steps.Wishes) -> Carried:
    deployment = deployments[0] if deployments else None
    namespace = deployment["metadata"]["namespace"] if deployment else "kueue-system"
    config_map, key = await _mounted(api, deployment) if deployment and not wishes.kueue_config else (None, "")
    source = wishes.kueue_config or (config_map and f"ConfigMap {steps.named(config_map)}") or "Kueue's Configuration"
    try:
        if wishes.kueue_config:
            written = config.read_file(wishes.kueue_config, config.document)
        else:
            written = config.document(config_map["data"][key].encode() if config_map else _DEFAULTS)
        gates = strict.decode(written.get("featureGates") or {}, dict[str, bool], [])
        gates |= _gates_in_flags(deployment) if deployment else {}
        _, warnings = configuration.parse(yaml.safe_dump(written | {"featureGates": {}}).encode())
        fields = chart_values.from_kueue(written | {"featureGates": gates}, written.get("namespace") or namespace)
        loaded, _ = configuration.parse(yaml.safe_dump(fields | {"namespace": wishes.release_namespace}).encode())
    except config.ConfigError as error:
        raise connection.Failure(str(error)) from error
    except ValueError as error:
        raise connection.Failure(f"{source}: {error}. Pass a corrected copy with --kueue-config.") from error
    warnings += [f"the chart refuses {each}" for each in chart_values.objections(fields, loaded)]
    if not (config_map or wishes.kueue_config):
        warnings.append("Kueue's Configuration was not found, so its defaults are assumed: see --kueue-config")
    lost = [
        f"{gate}={str(on).lower()}"
        for gate, on in gates.items()
        if not feature_gates.followed(gate, gates) and on != feature_gates.DEFAULTS.get(gate)
    ]
    return Carried({"config": fields}, loaded, warnings, lost, config_map)


def write_values(values: client.Object, path: Path) -> None:
    try:
        with path.open("x", encoding="utf-8") as file:
            yaml.safe_dump(values, file, sort_keys=False)
    except OSError as error:
        raise connection.Failure(f"cannot write {path}: {error.strerror}") from error


def differences(kueues: config.Configuration, installed: config.Configuration) -> list[str]:
    attributes = dict(zip(kueues.__struct_encode_fields__, kueues.__struct_fields__, strict=True))
    return [
        f"config.{key} of the installed Sluiceway is not what Kueue runs with"
        for key in _DECISIVE
        if getattr(kueues, attributes[key]) != getattr(installed, attributes[key])
    ]


async def _mounted(api: client.Client, deployment: client.Object) -> tuple[client.Object | None, str]:
    """The ConfigMap and the key behind the --config flag."""
    pod = deployment["spec"]["template"]["spec"]
    volumes = {volume["name"]: volume.get("configMap") for volume in pod.get("volumes", ())}
    for container in pod["containers"]:
        if not (flag := _flag(container, "config")):
            continue
        path = PurePosixPath("/", flag)
        for mount in container.get("volumeMounts", ()):
            if (volume := volumes.get(mount["name"])) and path.is_relative_to(mount["mountPath"]):
                file = str(PurePosixPath(mount.get("subPath", ""), path.relative_to(mount["mountPath"])))
                key = {item["path"]: item["key"] for item in volume.get("items", ())}.get(file, file)
                body = await api.get(standby.CONFIG_MAPS, deployment["metadata"]["namespace"], volume["name"])
                if body and key in body.get("data", ()):
                    return body, key
        raise connection.Failure(f"Kueue reads {path}, which no ConfigMap holds: pass a copy with --kueue-config")
    return None, ""


def _gates_in_flags(deployment: client.Object) -> dict[str, bool]:
    flags = (_flag(each, "feature-gates") for each in deployment["spec"]["template"]["spec"]["containers"])
    pairs = (pair.partition("=") for flag in flags for pair in flag.split(",") if pair.strip())
    return {gate.strip(): value.strip().lower() in ("true", "t", "1") for gate, _, value in pairs}


def _flag(container: client.Object, name: str) -> str:
    """As Go reads it: with one dash or two, with `=` or a space, and the last one wins."""
    words, found = [*container.get("command", ()), *container.get("args", ())], ""
    for word, following in zip(words, [*words[1:], ""], strict=False):
        key, equals, value = word.partition("=")
        if key in (f"-{name}", f"--{name}"):
            found = value if equals else following
    return found
