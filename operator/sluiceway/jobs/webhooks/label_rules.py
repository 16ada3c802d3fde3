"""The values that the queueing labels and annotations may take, and when they may change."""

import re

from sluiceway.api import names
from sluiceway.jobs import keys, objects
from sluiceway.jobs.kinds import kind
from sluiceway.jobs.objects import Object, Unreadable
from sluiceway.jobs.planners import ownership
from sluiceway.jobs.pods import pods
from sluiceway.jobs.workload import resuming

_SUBDOMAIN = re.compile(r"(?=.{1,253}$)[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*")
_GATE = re.compile(r"(?=.{1,63}$)[a-z0-9]([-a-z0-9.]*[a-z0-9])?/[-A-Za-z0-9_./]+")


def check(job: Object) -> None:
    """Raises Unreadable."""
    labels = objects.labels(job)
    for key, name in (
        (names.QUEUE_NAME, labels.get(names.QUEUE_NAME)),
        (keys.PREBUILT_WORKLOAD, ownership.prebuilt(job)),
        (keys.GROUP_NAME, pods.group_name(job)),
    ):
        if name and not _SUBDOMAIN.fullmatch(name):
            raise Unreadable(f"{key} must be a name of lower-case letters, digits, '-' and '.', not {name[:80]!r}")
    if names.MAX_EXEC_TIME in labels:
        objects.positive(labels[names.MAX_EXEC_TIME], names.MAX_EXEC_TIME)
    resuming.check(job)
    gates = _gates(job)
    if len(set(gates)) < len(gates) or not all(map(_GATE.fullmatch, gates)):
        raise Unreadable(f"{names.ADMISSION_GATED_BY} must list distinct names such as example.com/approval")


def check_update(old: Object, new: Object, *, was_idle: bool, idle: bool, has_default_queue: bool) -> None:
    """Raises Unreadable. `idle` means suspended, gated, or with no ready replica."""
    before, after = objects.labels(old), objects.labels(new)
    gets_slices = ownership.from_a_manager(old) and kind.Kind.asks_to_be_elastic(old)
    frozen = {
        names.QUEUE_NAME: not idle and before.get(names.QUEUE_NAME) != after.get(names.QUEUE_NAME),
        names.PRIORITY_CLASS: not idle and names.PRIORITY_CLASS in after.keys() - before.keys(),
        keys.PREBUILT_WORKLOAD: not (idle or gets_slices) and ownership.prebuilt(old) != ownership.prebuilt(new),
    }
    for key, violated in frozen.items():
        if violated:
            raise Unreadable(f"{key} cannot be set or changed while the {new['kind']} is running")
    if before.get(names.MAX_EXEC_TIME) != after.get(names.MAX_EXEC_TIME) and not (idle and was_idle):
        _check_extension(old, new)
    removed = {key for key, value in before.items() if value and not after.get(key)}
    if names.PRIORITY_CLASS in removed:
        raise Unreadable(f"{names.PRIORITY_CLASS} can be changed but not removed")
    if names.QUEUE_NAME in removed and has_default_queue:
        raise Unreadable(f"{names.QUEUE_NAME} cannot be removed in a namespace that has a default LocalQueue")
    if names.QUEUE_NAME in before and set(_gates(new)) - set(_gates(old)):
        raise Unreadable(f"entries of {names.ADMISSION_GATED_BY} can only be removed")


def check_pod(pod: Object) -> None:
    """Raises Unreadable."""
    annotations, group = objects.annotations(pod), pods.group_name(pod)
    if bool(group) != (keys.GROUP_TOTAL in annotations):
        raise Unreadable(f"{keys.GROUP_NAME} and the annotation {keys.GROUP_TOTAL} go together")
    if group:
        objects.positive(annotations[keys.GROUP_TOTAL], keys.GROUP_TOTAL)
    if group and ownership.prebuilt(pod) not in ("", group):
        raise Unreadable(f"{keys.PREBUILT_WORKLOAD} must be the same as {keys.GROUP_NAME}")
    if not kind.DNS_LABEL.fullmatch(annotations.get(keys.ROLE_HASH, "main")):
        raise Unreadable(f"{keys.ROLE_HASH} must be a DNS label")


def check_pod_update(old: Object, new: Object) -> None:
    """Raises Unreadable. A Pod that could change its group or its role would leave its quota to another."""
    before, after = objects.annotations(old), objects.annotations(new)
    for key in (keys.GROUP_NAME, keys.GROUP_TOTAL, keys.ROLE_HASH, keys.SUSPENDING_PARENT, keys.POD_SET):
        if (before.get(key), objects.labels(old).get(key)) != (after.get(key), objects.labels(new).get(key)):
            raise Unreadable(f"{key} cannot be changed on a queued Pod")
    if before.get(keys.DEPLOYMENT_UID) != after.get(keys.DEPLOYMENT_UID):
        raise Unreadable(f"{keys.DEPLOYMENT_UID} cannot be changed on a queued Pod")
    if before.get(keys.RETRIABLE_IN_GROUP) == "false" != after.get(keys.RETRIABLE_IN_GROUP):
        raise Unreadable(f"{keys.RETRIABLE_IN_GROUP} cannot be taken back")


def _check_extension(old: Object, new: Object) -> None:
    if new["kind"] == "Deployment" or ownership.prebuilt(new):
        raise Unreadable(f"{names.MAX_EXEC_TIME} cannot be set or changed while this {new['kind']} is running")
    before = objects.labels(old).get(names.MAX_EXEC_TIME, "")
    after = objects.labels(new).get(names.MAX_EXEC_TIME, "")
    if new["kind"] == "Pod" and pods.group_name(new):
        before = ""  # its group's limit counts, which the caller knows
    if not after or objects.positive(after, names.MAX_EXEC_TIME) < (int(before) if before.isdecimal() else 0):
        raise Unreadable(f"{names.MAX_EXEC_TIME} can only be raised while the {new['kind']} is running")


def _gates(job: Object) -> list[str]:
    text = objects.annotations(job).get(names.ADMISSION_GATED_BY, "")
    return [each.strip() for each in text.split(",")] if text else []
