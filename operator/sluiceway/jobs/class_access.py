"""Who may name which priority class.

A class is open to all, unless it is one of Kubernetes' system classes or an annotation restricts it. Then its
annotations must list the job's namespace, the submitter, or one of their groups.
"""

import fnmatch
import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import msgspec

from sluiceway.api import names, nearest
from sluiceway.jobs import objects
from sluiceway.jobs.objects import Object

FOR_WORKLOADS, FOR_PODS = "WorkloadPriorityClass", "PriorityClass"
SYSTEM_PREFIX = "system-"  # the API server lets nobody create a PriorityClass with such a name

_KEYS = (names.ALLOWED_NAMESPACES, names.ALLOWED_USERS, names.ALLOWED_GROUPS)
_POD_CLASS = re.compile(rb'"priorityClassName":"([^"]+)"')


class Class(NamedTuple):
    kind: str
    name: str

    @property
    def is_system(self) -> bool:
        return self.kind == FOR_PODS and self.name.startswith(SYSTEM_PREFIX)


class Submitter(NamedTuple):
    users: Sequence[str]
    groups: Sequence[str]


ANYBODY = Submitter((), ())


def named_in(body: Object) -> set[Class]:
    """Even a template whose class does not become the job's counts, since kube-scheduler preempts by it."""
    found = {Class(FOR_PODS, name.decode()) for name in _POD_CLASS.findall(msgspec.json.encode(body.get("spec")))}
    labelled = (body, objects.get(body, ("spec", "template")))
    labels = (objects.get(holder, ("metadata", "labels", names.PRIORITY_CLASS)) for holder in labelled)
    return found | {Class(FOR_WORKLOADS, name) for name in labels if name and isinstance(name, str)}


def refusal(named: Class, annotations: Mapping[str, str], namespace: str, submitter: Submitter | None) -> str:
    """Empty if it may be used. Without a submitter, a list of users or groups is left to the webhook.

    Any annotation of ours restricts the class, so that a misspelt key closes it and does not leave it open.
    """
    ours = [key for key in annotations if key.startswith(names.OWN_PREFIX)]
    if not (ours or named.is_system) or _lets_in(annotations, namespace, submitter):
        return ""
    whose = "is for the cluster's own components" if named.is_system else "is restricted"
    who = "you may not use it" if submitter else "may not be used"
    misspelt = (f". Its annotation {key} means nothing{nearest.hint(key, _KEYS)}" for key in ours if key not in _KEYS)
    return (
        f"{named.kind} {named.name[:253]!r} {whose}, and {who} in namespace {namespace}: name another class, or ask "
        f"an administrator to add the namespace to its annotation {names.ALLOWED_NAMESPACES}{next(misspelt, '')}"
    )


def _lets_in(annotations: Mapping[str, str], namespace: str, submitter: Submitter | None) -> bool:
    namespaces, users, groups = (_listed(annotations.get(key, "")) for key in _KEYS)
    if any(fnmatch.fnmatchcase(namespace, pattern) for pattern in namespaces):
        return True
    if submitter is None:
        return bool(users or groups)
    return not (users.isdisjoint(submitter.users) and groups.isdisjoint(submitter.groups))


def _listed(text: str) -> set[str]:
    return {entry.strip() for entry in text.split(",")} - {""}
