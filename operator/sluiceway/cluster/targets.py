"""What a command's words name: `job/train`, `job train`, `train`, `vision/train` or `vision/job/train`."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from sluiceway.api import config, job_names, resources
from sluiceway.jobs import settings
from sluiceway.kube.blocking import connection
from sluiceway.kube.blocking.connection import Failure

# A submitter may not read the operator's Configuration. The jobs of any other kind are judged by their Workloads.
BUILT_IN = settings.read(config.Configuration(integrations=config.Integrations(frameworks=config.FRAMEWORKS)))
KINDS = {job_names.kind_of(resource.kind): resource for resource in (*BUILT_IN.queued, resources.WORKLOADS)}

_NAMESPACE = re.compile(r"[a-z0-9][-a-z0-9]{0,62}")
_DISCOVERY = {"Accept": "application/json;g=apidiscovery.k8s.io;v=v2;as=APIGroupDiscoveryList"}


class Target(NamedTuple):
    kind: str  # as the user typed it, or empty for any
    name: str


def read(
    cluster: connection.Connection, words: Sequence[str], namespace: str | None, default_kind: str = ""
) -> tuple[str | None, list[Target]]:
    """With their namespace, if they or the option `namespace` name one. Raises Failure."""
    if len(words) > 1 and "/" not in "".join(words) and job_names.kind_of(words[0]) in KINDS:
        default_kind, *words = words
    found = [_read_one(cluster, word, default_kind) for word in words]
    named = {home for home, _ in found if home}
    if named:
        homes = {home or namespace or cluster.namespace for home, _ in found} | set(filter(None, [namespace]))
        if len(homes) > 1:
            raise Failure(f"name jobs of one namespace, and not of {' and '.join(sorted(homes))}")
    return next(iter(named), namespace), list(dict.fromkeys(target for _, target in found))


def served_kinds(cluster: connection.Connection) -> Iterator[tuple[str, resources.Resource]]:
    """Under each of their names. A group's preferred version comes last."""
    for group in cluster.request("GET", "/apis", headers=_DISCOVERY).json()["items"]:
        for version in reversed(group["versions"]):
            for served in version.get("resources", ()):
                kind = served["responseKind"]["kind"]
                if served["scope"] == "Namespaced":
                    address = group["metadata"]["name"], version["version"], served["resource"]
                    resource = resources.Resource(*address, kind, namespaced=True)
                    for word in (kind, served["resource"], *served.get("shortNames", ())):
                        yield job_names.kind_of(word), resource


def _read_one(cluster: connection.Connection, word: str, default_kind: str) -> tuple[str, Target]:
    match word.split("/"):
        case [name] if name:
            return "", Target(default_kind, name)
        case [first, name] if first and name:
            return (first, Target("", name)) if _is_namespace(cluster, first) else ("", Target(first, name))
        case [namespace, kind, name] if _NAMESPACE.fullmatch(namespace) and kind and name:
            return namespace, Target(kind, name)
    raise Failure(f"{word[:80]!r} is not a name: write one as in job/train")


def _is_namespace(cluster: connection.Connection, word: str) -> bool:
    """A kind goes first, and a word that is neither is taken for a misspelt kind."""
    kind = job_names.kind_of(word)
    if kind in KINDS or not _NAMESPACE.fullmatch(word) or kind in dict(served_kinds(cluster)):
        return False
    status = _status_of(cluster, resources.NAMESPACES.path("", word))
    if status == 403:  # a submitter may not read even their own
        status = _status_of(cluster, resources.WORKLOADS.path(word))
    return status == 200


def _status_of(cluster: connection.Connection, path: str) -> int:
    try:
        cluster.read(path, limit=1)
    except Failure as failure:
        if failure.status not in (403, 404):
            raise
        return failure.status
    return 200
