"""What `explain` and `workloads` are asked about: a job in the cluster by its name, or the jobs in files."""

import contextlib
import json
import re
import sys
from pathlib import Path

import msgspec

from sluiceway.api import job_names, names, nesting, resources, strict
from sluiceway.cluster import asking
from sluiceway.insight import questions, shapes
from sluiceway.insight.questions import Document, Explanations
from sluiceway.insight.text import words
from sluiceway.jobs import objects
from sluiceway.kube.blocking.connection import Body, Failure

MAX_BYTES = 3 * 2**20  # what the API server takes in one request

_MOST_WITHOUT_WORKLOAD = 50
_NAME = re.compile(r"[a-z0-9][-a-z0-9.]*")


def named(source: asking.Source, word: str, name: str) -> Explanations:
    """A job that has no Workload is read with the user's own rights."""
    namespace, kind = source.namespace, job_names.kind_of(word)
    try:
        return source.answer(namespace, questions.Named(word, name))
    except Failure as missing:
        resource = questions.job_resources(source.seen).get(kind or "job") if missing.status == 404 else None
        if resource is None:
            raise
        try:
            job = source.cluster.get(resource, namespace, name)
        except Failure as failure:
            raise (missing if failure.status in (403, 404) else failure) from None
    if kind == "deployment":
        raise Failure(f"A Deployment's Pods are queued one by one: explain one of them, as pod/{name}-...")
    question = questions.Proposed([Document(name, job)], namespace, stored=True)
    return source.answer(namespace, _with_references(source, question))


def proposed(source: asking.Source, documents: list[Document], namespace: str | None) -> Explanations:
    question = _with_references(source, proposal(documents, namespace, source.namespace))
    homes = (each.manifest["metadata"].get("namespace") for each in documents)
    return source.answer(
        namespace or next((each for each in homes if isinstance(each, str) and each), source.namespace), question
    )


def _with_references(source: asking.Source, question: questions.Proposed) -> questions.Proposed:
    """A TrainJob's runtime is read with the user's own rights. One in the file comes first, and counts instead."""
    try:
        wanted = questions.references(source.seen, question)
    except questions.Unanswerable as error:
        raise Failure(str(error)) from error
    found = []
    for reference in wanted:
        try:
            if _NAME.fullmatch(reference.name):
                found.append(Document(reference.name, source.cluster.get(*reference)))
        except Failure as failure:
            if failure.status != 404:
                raise
    return msgspec.structs.replace(question, documents=[*question.documents, *found])


def proposal(documents: list[Document], namespace: str | None, default: str) -> questions.Proposed:
    """A Secret or a ConfigMap in the file is no job, and its content must not be sent anywhere."""
    sent = [
        Document(each.where, {"apiVersion": "v1", "kind": each.manifest["kind"], "metadata": {}})
        if each.manifest["apiVersion"] == "v1" and each.manifest["kind"] != "Pod"
        else each
        for each in documents
    ]
    return questions.Proposed(sent, namespace or default, only_there=bool(namespace))


def with_jobs_that_lack_a_workload(
    source: asking.Source, namespace: str | None, queue: str | None, report: shapes.Report[shapes.Workload]
) -> shapes.Report[shapes.Workload]:
    """Such as one with a mistyped priority class. It waits for good, and no list of Workloads shows it."""
    scope = namespace or (source.namespace if "Workload" in source.seen.hidden else "")
    try:
        jobs, _ = source.cluster.list(
            resources.JOBS, scope, labelSelector=names.QUEUE_NAME + (f"={queue}" if queue else "")
        )
    except Failure as failure:
        if failure.status not in (400, 403):
            raise
        return report
    owners = {owner.uid for each in source.seen.world.workloads.values() for owner in each.record.owners}
    lacking = sorted((job for job in jobs if _waits(job) and job["metadata"]["uid"] not in owners), key=_created)
    if not (oldest := lacking[:_MOST_WITHOUT_WORKLOAD]):
        return report
    question = questions.Proposed([Document("", job) for job in oldest], source.namespace, stored=True)
    rows = [
        msgspec.structs.replace(each.workload, created=_created(job), local_queue=objects.labels(job)[names.QUEUE_NAME])
        for job, each in zip(oldest, source.answer(scope or None, question, estimates=False).items, strict=True)
        if each.workload.state in (shapes.State.BLOCKED, shapes.State.UNKNOWN)
    ]
    more = [f"{words.counted(len(lacking) - len(oldest), 'more Job')} with no Workload went unchecked."]
    notes = report.notes + more * (len(lacking) > len(oldest))
    return msgspec.structs.replace(report, items=report.items + rows, notes=notes)


def _waits(job: Body) -> bool:
    ended = any(each["type"] in ("Complete", "Failed") for each in job.get("status", {}).get("conditions") or ())
    return bool(job["spec"].get("suspend")) and not ended and not objects.deleting(job) and not objects.controller(job)


def _created(job: Body) -> str:
    return str(job["metadata"]["creationTimestamp"])


def read(file: Path) -> list[Document]:
    source = "standard input" if str(file) == "-" else str(file)
    try:
        with contextlib.nullcontext(sys.stdin.buffer) if str(file) == "-" else file.open("rb") as stream:
            content = stream.read(MAX_BYTES + 1)
        if len(content) > MAX_BYTES:
            raise ValueError("larger than 3 MiB")
        found = _documents(content)
        nesting.check_parsed(found, len(content))
        found = msgspec.json.decode(msgspec.json.encode(found))  # as kubectl sends it: keys become strings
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
    try:
        questions.check(document := Document(where, manifest))
    except questions.Unanswerable as error:
        raise Failure(str(error)) from error
    return document
