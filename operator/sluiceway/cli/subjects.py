"""What `explain` is asked about: a job in the cluster by its name, or the jobs in files."""

import contextlib
import json
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import msgspec

from sluiceway.api import nesting, strict
from sluiceway.cluster import connection
from sluiceway.cluster.connection import Body, Failure
from sluiceway.core import view
from sluiceway.insight import explanation, lookup, naming, proposals, remedies, shapes, situation, words
from sluiceway.jobs import settings

MAX_BYTES = 3 * 2**20  # what the API server takes in one request

Answer = tuple[list[shapes.Explanation], list[str]]  # and notes


class Document(NamedTuple):
    where: str
    manifest: Body


def named(seen: situation.Situation, cluster: connection.Connection, namespace: str, word: str, name: str) -> Answer:
    kind = lookup.kind_of(word)
    if found := lookup.find(seen, namespace, kind, name):
        return _explained(seen, found), []
    if seen.hidden.get("Workload") == "workloads":
        raise Failure(f"You may not list workloads in namespace {namespace}.")
    chosen = _job_settings(seen)
    by_kind = {lookup.kind_of(resource.kind): resource for resource in proposals.job_resources(chosen)}
    if kind not in ("", "workload", *by_kind):
        raise Failure(f"The operator queues no {word}. The kinds are {words.listed(['workload', *by_kind], 20)}.")
    job = None
    try:
        job = cluster.get(resource, namespace, name) if (resource := by_kind.get(kind or "job")) else None
    except Failure as failure:
        if failure.status not in (403, 404):
            raise
    if job is None:
        raise Failure(
            f"Found no {kind or 'job or workload'} {name} in namespace {namespace}.{_hint(seen, namespace, name)}"
        )
    if kind == "deployment":
        raise Failure(f"A Deployment's Pods are queued one by one: explain one of them, as pod/{name}-...")
    outcome = proposals.submit(seen, chosen, job, stored=True)
    late = "It has no Workload yet, so this is what happens once it has. If that lasts, check that the operator runs."
    return _explained(seen, [outcome]), [late] if isinstance(outcome, view.WorkloadState) else []


def proposed(seen: situation.Situation, documents: list[Document], namespace: str | None, default: str) -> Answer:
    """The jobs arrive one after another, as they would with `kubectl create`."""
    chosen, outcomes, notes = _job_settings(seen), [], []
    ignored = (each.manifest for each in documents if not proposals.is_job(chosen, each.manifest))
    others = sorted({f"{manifest['apiVersion']} {manifest['kind']}" for manifest in ignored})
    for where, manifest in (each for each in documents if proposals.is_job(chosen, each.manifest)):
        metadata = manifest["metadata"]
        own = metadata.get("namespace") or namespace or default
        if namespace and own != namespace:
            raise Failure(f"{where}: its namespace is {own}, and -n says {namespace}")
        name = metadata.get("name") or metadata.get("generateName")
        if not isinstance(name, str) or not isinstance(own, str):
            raise Failure(
                f"{where}: metadata.{'namespace' if isinstance(name, str) else 'name'} is missing, or not a string"
            )
        if "name" in metadata and lookup.find(seen, own, lookup.kind_of(manifest["kind"]), name):
            notes.append(f"{manifest['kind']} {name} exists already. This is about one more like it.")
        plain = {"name": name, "namespace": own} | {key: metadata.get(key) or {} for key in ("labels", "annotations")}
        outcomes.append(proposals.submit(seen, chosen, manifest | {"metadata": plain}))
    if not outcomes:
        raise Failure(f"Found no kind that can be queued, such as batch/v1 Job, but only: {words.listed(others)}")
    notes += [f"Only jobs are read from the file, so its {words.listed(others)} had no effect."] if others else []
    return _explained(seen, outcomes), notes


def read(file: Path) -> list[Document]:
    source = "standard input" if str(file) == "-" else str(file)
    try:
        with contextlib.nullcontext(sys.stdin.buffer) if str(file) == "-" else file.open("rb") as stream:
            content = stream.read(MAX_BYTES + 1)
        if len(content) > MAX_BYTES:
            raise ValueError("larger than 3 MiB")
        found = _documents(content)
        nesting.check_parsed(found, len(content))
        found = msgspec.json.decode(msgspec.json.encode(found))  # as kubectl sends it: dates and keys become strings
    except OSError as error:
        raise Failure(f"{source}: {error.strerror}") from error
    except RecursionError as error:
        raise Failure(f"{source}: {nesting.TOO_DEEP}") from error
    except (ValueError, TypeError) as error:
        raise Failure(f"{source}: {error}") from error
    manifests = [item for each in found for item in _items(each)]
    if not manifests:
        raise Failure(f"{source}: it is empty")
    return [
        _document(source if len(manifests) == 1 else f"{source}, object {n}", each)
        for n, each in enumerate(manifests, 1)
    ]


def _documents(content: bytes) -> list[object]:
    try:
        return [json.loads(content)]  # which, unlike YAML, may be indented with tabs
    except ValueError:
        return strict.documents(content)


def _items(document: object) -> list[object]:
    match document:
        case {"kind": str(kind), "items": list(items)} if kind.endswith("List"):
            return items
    return [document]


def _document(where: str, manifest: object) -> Document:
    if not isinstance(manifest, dict):
        raise Failure(f"{where}: not a Kubernetes object")
    for key, expected in (("apiVersion", str), ("kind", str), ("metadata", dict)):
        if not isinstance(manifest.get(key), expected):
            raise Failure(f"{where}: it has no {key}")
    return Document(where, manifest)


def _job_settings(seen: situation.Situation) -> settings.Settings:
    try:
        return proposals.job_settings(seen)
    except settings.InvalidKind as error:
        raise Failure(f"The operator's Configuration is invalid: {error}") from error


def _explained(seen: situation.Situation, outcomes: Sequence[proposals.Outcome]) -> list[shapes.Explanation]:
    seen.wants_estimates = {each.uid for each in outcomes if isinstance(each, view.WorkloadState)}
    return [explanation.of(seen, each) if isinstance(each, view.WorkloadState) else each for each in outcomes]


def _hint(seen: situation.Situation, namespace: str, name: str) -> str:
    if elsewhere := [other for other in sorted(seen.world.local_queues_in) if lookup.find(seen, other, "", name)]:
        target = naming.target(lookup.find(seen, elsewhere[0], "", name)[0].record)
        return f" Did you mean {target}{'' if elsewhere[0] == namespace else f' -n {elsewhere[0]}'}?"
    targets = {target.partition("/")[2]: target for target in lookup.targets(seen, namespace)}
    close = remedies.closest(name, targets)
    return f" Did you mean {targets[close]}?" if close else ""
