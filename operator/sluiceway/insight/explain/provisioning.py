"""What an explanation says about a workload whose nodes an autoscaler is to make."""

from collections.abc import Iterator

from sluiceway.api import conditions, names, times
from sluiceway.checks.provisioning import requests
from sluiceway.core import view
from sluiceway.insight import shapes, situation
from sluiceway.insight.text import words


def objection(seen: situation.Situation, entry: view.WorkloadState, queue: view.ClusterQueueState, flavor: str) -> str:
    """A flavor that is out of stock is still used by a workload that has no other."""
    mark = next((each for each in entry.record.status.out_of_stock_flavors if each.name == flavor), None)
    groups = view.usable_flavors(queue, entry.requests).groups if mark and entry.requests else ()
    if not (mark and groups) or any(name == flavor for group in groups for _, name in group.flavors):
        return ""
    return f"was out of stock, and is passed over for another {words.duration(times.seconds(mark.until) - seen.now)}"


def notes(entry: view.WorkloadState) -> list[str]:
    """Its reason is by now about quota or a back-off, and no longer says what a check answered."""
    evicted = entry.record.is_true(conditions.EVICTED)
    return [f"{evicted.message}."] if evicted and evicted.reason == "AdmissionCheck" and not entry.charge else []


def remedies(seen: situation.Situation, entry: view.WorkloadState) -> Iterator[shapes.Remedy]:
    record = entry.record
    for state in record.status.admission_checks if record.status.admission else ():
        check = seen.world.catalog.admission_checks.get(state.name)
        if state.state == "Pending" and check and check.spec.controller_name == names.PROVISIONING_CONTROLLER:
            name = requests.request_name(record, state)
            command = f"kubectl describe -n {record.namespace} provisioningrequest {name}"
            text = f"Wait for the autoscaler to add its nodes. For details, an admin can run: {command}"
            yield shapes.Remedy(shapes.Action.WAIT, text)
