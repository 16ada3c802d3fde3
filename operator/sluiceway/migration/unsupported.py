"""What this cluster uses of Kueue that Sluiceway would not do."""

import collections
from collections.abc import Iterator, Sequence

from sluiceway.api import conditions, config, names, records, variants
from sluiceway.core.requests import workload_requests
from sluiceway.jobs import settings
from sluiceway.kube import client
from sluiceway.migration import built_in_checks, definitions, steps


async def find(
    api: client.Client, crds: Sequence[client.Object], installed: config.Configuration
) -> tuple[list[str], list[str]]:
    """What is in use, and what is only defined."""
    kinds = {crd["spec"]["names"]["kind"]: definitions.resource_of(crd) for crd in crds}
    queues, checks = [
        await steps.listed(api, kinds[kind]) if kind in kinds else [] for kind in ("ClusterQueue", "AdmissionCheck")
    ]
    users = collections.defaultdict(list)
    for queue in queues:
        for reference in set(_references(queue.get("spec", {}))):
            users[reference].append(steps.named(queue))
    lacking = [
        (each, "is answered by Kueue itself")
        for each in checks
        if each["spec"]["controllerName"].startswith(names.PREFIX)
        and each["spec"]["controllerName"] not in built_in_checks.CONTROLLERS
    ]
    in_use, unused = [], []
    for body, why in lacking:
        text = f"{body['kind']} {steps.named(body)} {why}"
        if using := users[body["kind"], steps.named(body)]:
            in_use.append(f"{text}, so Workloads would wait for good in ClusterQueue {_some(using)}")
        else:
            unused.append(f"{text}, which is not supported. No ClusterQueue uses it")

    chosen, workloads = settings.read(installed), collections.defaultdict(list)
    async for page in api.pages(kinds["Workload"]):
        for workload in map(records.workload, page):
            for finding in {*_findings(workload, chosen), *_of_devices(workload, installed)}:
                workloads[finding].append(workload.key)
    return in_use + [f"{finding} (Workload {_some(keys)})" for finding, keys in sorted(workloads.items())], unused


def _references(spec: client.Object) -> Iterator[tuple[str, str]]:
    yield from (("AdmissionCheck", name) for name in spec.get("admissionChecks") or ())
    for rule in (spec.get("admissionChecksStrategy") or {}).get("admissionChecks") or ():
        yield "AdmissionCheck", rule["name"]


def _findings(workload: records.Workload, chosen: settings.Settings) -> Iterator[str]:
    owners = [(owner.api_version.rpartition("/")[0], owner.kind) for owner in workload.owners]
    through_pods = [(each.group, each.kind) for each in chosen.pod_parents] + [("", "Pod")] * chosen.pods
    # A finished Workload counts here: it shows that people submit this kind.
    for group, kind in () if variants.is_variant(workload) else owners:
        if not chosen.can_own_workload((group, kind)) and (group, kind) not in through_pods:
            name = f"{kind}.{group}".rstrip(".")
            yield f"Sluiceway would not queue {name}, so new ones would start without quota"
    if not workload.is_true(conditions.FINISHED) and (refusal := workload_requests.refusal_of(workload)):
        yield refusal.message


def _of_devices(workload: records.Workload, installed: config.Configuration) -> Iterator[str]:
    claims = any(each.spec.shape.needs.resource_claims for each in workload.pod_sets)
    if claims and not (installed.device_mappings or workload.is_true(conditions.FINISHED)):
        yield "Sluiceway is installed without resources.deviceClassMappings, so it would admit nothing with claims"


def _some(found: Sequence[str]) -> str:
    return found[0] + f" and {len(found) - 1} more" * (len(found) > 1)
