"""Rewrites the chart's generated files from the operator's code, and then manifests/operator.yaml from the chart."""

import json
import os
import subprocess
from pathlib import Path
from typing import Any

import yaml

from charts import config_schema
from sluiceway.api import admission_policies, config, crds, device_mappings, resources
from sluiceway.jobs import settings
from sluiceway.jobs.kinds import description, leader_worker_set
from sluiceway.jobs.kinds.kind import Kind
from sluiceway.jobs.webhooks import default_queue, registration, unqueued_kinds
from sluiceway.migration import standby
from sluiceway.sandbox import installation, programs

ROOT = Path(__file__).parents[1]
CHART = ROOT / "charts/sluiceway"
MANIFEST = ROOT / "manifests/operator.yaml"
NAMESPACE = "sluiceway-system"

Object = dict[str, Any]

# The chart puts each of an admin's own kinds in place of these three words.
_OWN_KIND = {"group": "own-group", "version": "own-version", "plural": "own-plural"}
_WITH_OWNER = config.Usage(enable=True, owner_kinds=(config.OwnerKind(**_OWN_KIND, kind="Own"),))
_SUBMIT = ["get", "list", "watch", "create", "update", "patch", "delete", "deletecollection"]


def chart_files() -> dict[Path, str]:
    job_kinds = {
        "builtIn": {name: _needs(_enabling(name)) for name in config.FRAMEWORKS},
        "own": _needs(_enabling(own_kind=True)),
        "children": {name: {"operator": [registration.child_rule(child)]} for name, child in _children().items()},
        "unlabelledPods": _needs(_enabling("pod", unlabelled_pods=True)),
        "devices": _needs(_enabling(devices=True)),
        "usage": _needs(_enabling(usage=config.Usage(enable=True))),
        "history": _needs(_enabling(history=True)),
        "owner": _needs_of_an_owner(),
        "known": [{"kind": each.kind, "rule": unqueued_kinds.rule(each)} for each in unqueued_kinds.known()],
        "warning": _to_fill_in(unqueued_kinds.objects(_enabling())),
        "defaultQueue": _to_fill_in(default_queue.objects(_enabling("batch/job"))),
    }
    webhooks: Object = {"labelledJobs": _entries(every_job=False), "everyJob": _entries(every_job=True)}
    webhooks["standby"] = standby.PROBE_WEBHOOK
    schema = json.loads((CHART / "values.schema.json").read_text()) | {"definitions": config_schema.definitions()}
    return {
        **{CHART / "files/crds" / name: text for name, text in crds.files().items()},
        CHART / "files/policies.yaml": crds.as_yaml(*admission_policies.objects()),
        CHART / "files/job-kinds.yaml": _as_yaml("operator/sluiceway/jobs", job_kinds),
        CHART / "files/webhooks.yaml": _as_yaml("operator/sluiceway/jobs", webhooks),
        CHART / "values.schema.json": json.dumps(schema, indent=2) + "\n",
    }


def manifest() -> str:
    """The chart with its default values, less what crds/ and manifests/policies.yaml hold.

    It has no history, since deleting it deletes the namespace, and would take the volume along.
    """
    values = {"crds": {"install": False}, "history": {"enabled": False}}
    labels = {"pod-security.kubernetes.io/enforce": "restricted"}
    namespace = {"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": NAMESPACE, "labels": labels}}
    in_policies = {each["metadata"]["name"] for each in admission_policies.objects()}
    objects = [each for each in render(values) if each["metadata"]["name"] not in in_policies]
    return _as_yaml("charts/sluiceway", namespace, *objects)


def sandbox_roles() -> str:
    """The chart's roles for people, with every built-in kind enabled. The sandbox has no Helm to fill them in."""
    everything = {"integrations": {"frameworks": list(config.FRAMEWORKS)}, "sluiceway": {"usage": {"enable": True}}}
    rendered = render({"crds": {"install": False}, "config": everything})
    roles = [role for role in rendered if role["kind"] == "ClusterRole" and _is_for_people(role["metadata"])]
    return _as_yaml("charts/sluiceway", *roles)


def _is_for_people(metadata: Object) -> bool:
    is_a_part = any(label.startswith("rbac.kueue.x-k8s.io/") for label in metadata["labels"])
    return is_a_part or metadata["name"] in ("sluiceway-batch-user", "sluiceway-batch-admin", "sluiceway-viewer")


def render(values: Object, helm: tuple[str, ...] = programs.HELM_4) -> list[Object]:
    """The chart's objects. Raises ValueError with Helm's message."""
    result = subprocess.run(
        [
            programs.fetch(helm) / "helm",
            *("template", "sluiceway", CHART, f"--namespace={NAMESPACE}", "--kube-version=1.30.0", "--values=-"),
        ],
        input=json.dumps(values),
        env=os.environ | {"KUBECONFIG": os.devnull},
        capture_output=True,
        text=True,
        check=False,
    )
    if result.returncode:
        raise ValueError(result.stderr)
    return [each for each in yaml.load_all(result.stdout, yaml.CSafeLoader) if each]


def _enabling(
    *frameworks: str,
    own_kind: bool = False,
    every_job: bool = False,
    unlabelled_pods: bool = False,
    devices: bool = False,
    usage: config.Usage | None = None,
    history: bool = False,
) -> config.Configuration:
    described = _OWN_KIND | {"kind": "Own", "suspend": "spec.suspend", "podSets": [{"at": "spec"}]}
    mapping = device_mappings.DeviceClassMapping(name="any", device_class_names=("any",))
    return config.Configuration(
        resources=config.Resources(device_class_mappings=(mapping,) if devices else ()),
        manage_jobs_without_queue_name=every_job,
        integrations=config.Integrations(frameworks=frameworks),
        sluiceway=config.Sluiceway(
            job_kinds=(described,) if own_kind else (),
            queue_unlabelled_pods=unlabelled_pods,
            usage=usage or config.Usage(),
            history=config.History(enable=history),
        ),
    )


def _children() -> dict[str, resources.Resource]:
    """The kinds that an admin's own kind may make its Pods through."""
    built_in = description.built_in()
    named = sorted({name for described in built_in.values() for name in described.children})
    return {name: Kind(built_in[name]).resource for name in named}


def _webhooks(configuration: config.Configuration) -> list[Object]:
    (only,) = registration.webhook_configurations(configuration, lambda path: {"service": {"path": path}})
    return list(only["webhooks"])


def _needs(configuration: config.Configuration) -> Object:
    """One kind's lists of rules: for the operator's role, for submitters' role, and for each webhook entry."""
    chosen = settings.read(configuration)
    submitted = [kind.resource for kind in chosen.kinds.values()]
    submitted += [each for each in chosen.pod_parents if each == leader_worker_set.RESOURCE]
    verbs = dict.fromkeys(submitted, _SUBMIT)
    verbs |= {each: ["get", "list"] for kind in chosen.kinds.values() for each in kind.refers_to}
    return {
        "operator": registration.rbac_rules(configuration),
        "submitter": [{"apiGroups": [each.group], "resources": [each.plural], "verbs": verbs[each]} for each in verbs],
        "kinds": [kind for _, kind in chosen.kinds if kind != "Own"],
        "queued": [unqueued_kinds.rule(each) for each in chosen.queued],
        **{entry["name"]: entry["rules"] for entry in _webhooks(configuration)},
    }


def _needs_of_an_owner() -> Object:
    """Submitters are recorded for the ledger or for the history, so this gives the rights of neither."""
    needs = _needs(_enabling(usage=_WITH_OWNER))
    return needs | {"operator": [rule for rule in needs["operator"] if rule["resources"] == [_OWN_KIND["plural"]]]}


def _entries(*, every_job: bool) -> list[Object]:
    """Every webhook entry there can be, less what the chart fills in."""
    return [
        {key: value for key, value in entry.items() if key not in ("rules", "namespaceSelector")}
        for entry in _webhooks(
            _enabling(*config.FRAMEWORKS, every_job=every_job, unlabelled_pods=True, devices=True, usage=_WITH_OWNER)
        )
    ]


def _to_fill_in(pair: list[Object]) -> list[Object]:
    """A policy and its binding, less what the chart fills in."""
    policy, binding = pair
    for key in ("namespaceSelector", "resourceRules"):
        del policy["spec"]["matchConstraints"][key]
    return [policy, binding]


class _Dumper(yaml.SafeDumper):
    def ignore_aliases(self, data: object) -> bool:
        return True


def _as_yaml(source: str, *documents: Object) -> str:
    header = f"# Generated from {source} by `make generate`. Do not edit.\n"
    return header + yaml.dump_all(documents, Dumper=_Dumper, sort_keys=False, default_flow_style=None, width=120)


if __name__ == "__main__":
    for path, text in chart_files().items():
        path.parent.mkdir(exist_ok=True)
        path.write_text(text)
    MANIFEST.write_text(manifest())
    installation.ROLES.write_text(sandbox_roles())
