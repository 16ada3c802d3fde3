"""What the commands ask. They answer it themselves if they may read the cluster, and otherwise the operator does."""

from collections.abc import Callable, Sequence
from typing import Annotated, Any, NamedTuple

import msgspec

from sluiceway.api import job_names, names, nearest, resources
from sluiceway.api.models.question import Inquiry, Topic
from sluiceway.core import view
from sluiceway.insight import shapes, situation
from sluiceway.insight.explain import explanation, lookup, proposals
from sluiceway.insight.reports import overview, rows
from sluiceway.insight.situation import Body
from sluiceway.insight.text import naming, words
from sluiceway.jobs import settings
from sluiceway.jobs.kinds import leader_worker_set
from sluiceway.jobs.kinds.kind import Reference

Explanations = shapes.Report[shapes.Explanation]

_NO_WORKLOAD_YET = (
    "It has no Workload yet, so this is what happens once it has. If that lasts, check that the operator runs."
)


class Unanswerable(Exception):
    """The text is one line for the user."""


class NotFound(Unanswerable):
    pass


class Document(shapes.Shape, frozen=True):
    where: Annotated[str, msgspec.Meta(max_length=4096)]
    manifest: Body


class Named(shapes.Shape, frozen=True, tag=True):
    kind: str  # as the user typed it, or empty
    name: str


class Proposed(shapes.Shape, frozen=True, tag=True):
    """Jobs that have no Workload. They arrive one after another, as they would with `kubectl create`."""

    documents: list[Document]
    namespace: str  # of those that name none
    only_there: bool = False  # one that names another is a mistake
    stored: bool = False  # they are in the cluster already
    user: str = ""  # who would submit them


class Workloads(shapes.Shape, frozen=True, tag=True):
    queue: str | None = None
    finished: bool = False


class Queues(shapes.Shape, frozen=True, tag=True):
    pass


Question = Named | Proposed | Workloads | Queues


class View(NamedTuple):
    """One thing that can be asked, for the command, the operator's route and the request between them."""

    topic: Topic
    report: type[shapes.Report[Any]]
    answer: Callable[[situation.Situation, str | None, Any], shapes.Report[Any]]
    to_inquiry: Callable[[Any], dict[str, Any]]  # the fields that carry the question
    from_inquiry: Callable[[Inquiry], bytes]  # the question as JSON, which is decoded away from the operator's loop
    route: str = ""  # its name under `reports`, if it covers a namespace or all of them


def answer(seen: situation.Situation, namespace: str | None, question: Question) -> shapes.Report[Any]:
    """No namespace means all. Raises Unanswerable, or Hidden. A proposal stays in the situation."""
    return VIEWS[type(question)].answer(seen, namespace, question)


def inquiry_of(question: Question) -> Inquiry:
    view = VIEWS[type(question)]
    return Inquiry(topic=view.topic, **view.to_inquiry(question))


def view_of(topic: Topic) -> View:
    return next(view for view in VIEWS.values() if view.topic == topic)


def job_resources(seen: situation.Situation) -> dict[str, resources.Resource]:
    """By `job_names.kind_of`."""
    return {job_names.kind_of(resource.kind): resource for resource in _job_settings(seen).queued}


def references(seen: situation.Situation, asked: Proposed) -> list[Reference]:
    """The objects that the jobs take their templates from. The asker adds them to the documents."""
    kinds = _job_settings(seen).kinds
    found = [
        reader.reference(each.manifest | {"metadata": _plain_metadata(each, asked)})
        for each in asked.documents
        if (reader := kinds.get(settings.group_kind(each.manifest))) and reader.refers_to
    ]
    return list(dict.fromkeys(filter(None, found)))


def check(document: Document) -> None:
    for key, expected in (("apiVersion", str), ("kind", str), ("metadata", dict)):
        if not isinstance(document.manifest.get(key), expected):
            raise Unanswerable(f"{document.where}: it has no {key}")


def _named(seen: situation.Situation, namespace: str, asked: Named) -> Explanations:
    kind = job_names.kind_of(asked.kind)
    if found := lookup.find(seen, namespace, kind, asked.name):
        return _explained(seen, found, [])
    if seen.hidden.get("Workload") == "workloads":
        raise Unanswerable(f"You may not list workloads in namespace {namespace}.")
    if kind not in ("", *(kinds := ["workload", *job_resources(seen)])):
        raise Unanswerable(f"The operator queues no {asked.kind}. The kinds are {words.listed(kinds, 20)}.")
    hint = _hint(seen, namespace, asked.name)
    raise NotFound(f"Found no {kind or 'job or workload'} {asked.name} in namespace {namespace}.{hint}")


def _proposed(seen: situation.Situation, asked: Proposed) -> Explanations:
    chosen, outcomes, notes, others = _job_settings(seen), [], [], set()
    for document in asked.documents:
        check(document)
    for document in [each for each in asked.documents if not proposals.take_in(chosen, each.manifest, asked.namespace)]:
        manifest = document.manifest
        if not proposals.is_job(chosen, manifest):
            others.add(f"{manifest['apiVersion']} {manifest['kind']}")
            continue
        metadata = _plain_metadata(document, asked)
        kind = job_names.kind_of(manifest["kind"])
        if "name" in manifest["metadata"] and lookup.find(seen, metadata["namespace"], kind, metadata["name"]):
            notes.append(f"{manifest['kind']} {metadata['name']} exists already. This is about one more like it.")
        if manifest["kind"] == leader_worker_set.RESOURCE.kind:
            notes.append(f"Each replica of {metadata['name']} is queued by itself. This is about the first.")
        if chosen.records_submitters and not asked.stored and isinstance(metadata["annotations"], dict):
            metadata["annotations"] = metadata["annotations"] | {names.SUBMITTER: asked.user}
        outcomes.append(proposals.submit(seen, chosen, manifest | {"metadata": metadata}, stored=asked.stored))
    ignored = words.listed(sorted(others))
    if not outcomes:
        raise Unanswerable(f"Found no kind that can be queued, such as batch/v1 Job, but only: {ignored}")
    notes += [f"Only jobs are read from the file, so its {ignored} had no effect."] if others else []
    if asked.stored and any(isinstance(each, view.WorkloadState) for each in outcomes):
        notes.append(_NO_WORKLOAD_YET)
    return _explained(seen, outcomes, notes)


def _plain_metadata(document: Document, asked: Proposed) -> Body:
    where, metadata = document.where, document.manifest["metadata"]
    name, own = metadata.get("name") or metadata.get("generateName"), metadata.get("namespace") or asked.namespace
    if asked.only_there and own != asked.namespace:
        raise Unanswerable(f"{where}: its namespace is {own}, and -n says {asked.namespace}")
    if not isinstance(name, str) or not isinstance(own, str):
        key = "namespace" if isinstance(name, str) else "name"
        raise Unanswerable(f"{where}: metadata.{key} is missing, or not a string")
    owners = {"ownerReferences": metadata.get("ownerReferences") or []} if asked.stored else {}
    return (
        {"name": name, "namespace": own} | owners | {key: metadata.get(key) or {} for key in ("labels", "annotations")}
    )


def _workloads(seen: situation.Situation, namespace: str | None, asked: Workloads) -> shapes.Report[shapes.Workload]:
    listed = rows.in_order(seen, namespace, asked.queue, finished=asked.finished)
    if asked.queue and not listed and seen.complete:
        known = {queue.name for queue in overview.of(seen) if queue.kind != "Cohort"}
        if asked.queue not in known:
            close = nearest.among(asked.queue, known)
            raise NotFound(f"No queue is named {asked.queue}." + (f" Did you mean {close}?" if close else ""))
    seen.wants_estimates = {entry.uid for entry in listed}
    return seen.report("WorkloadList", [rows.of(seen, entry) for entry in listed], explanation.config_notes(seen))


def _job_settings(seen: situation.Situation) -> settings.Settings:
    try:
        return proposals.job_settings(seen)
    except settings.InvalidKind as error:
        raise Unanswerable(f"The operator's Configuration is invalid: {error}") from error


def _explained(seen: situation.Situation, outcomes: Sequence[proposals.Outcome], notes: list[str]) -> Explanations:
    seen.wants_estimates = {each.uid for each in outcomes if isinstance(each, view.WorkloadState)}
    found = [explanation.of(seen, each) if isinstance(each, view.WorkloadState) else each for each in outcomes]
    return seen.report("ExplanationList", found, [*notes, *explanation.config_notes(seen)])


def _hint(seen: situation.Situation, namespace: str, name: str) -> str:
    """It looks only where the reader is known to be allowed, so that a typo costs no review of every namespace."""
    for other in sorted(seen.world.local_queues_in if seen.reader.namespaces is None else seen.reader.namespaces):
        if found := lookup.find(seen, other, "", name):
            return f" Did you mean {naming.target(found[0].record)}{'' if other == namespace else f' -n {other}'}?"
    close = lookup.closest(seen, namespace, name)
    return f" Did you mean {close}?" if close else ""


VIEWS: dict[type, View] = {
    Named: View(
        "Explanation",
        Explanations,
        answer=lambda seen, namespace, asked: _named(seen, namespace or "", asked),
        to_inquiry=lambda asked: {"kind": asked.kind, "name": asked.name},
        from_inquiry=lambda inquiry: msgspec.json.encode(Named(inquiry.kind, inquiry.name)),
    ),
    Proposed: View(
        "Proposal",
        Explanations,
        answer=lambda seen, _, asked: _proposed(seen, asked),
        to_inquiry=lambda asked: {"proposal": msgspec.json.encode(asked).decode()},
        from_inquiry=lambda inquiry: inquiry.proposal.encode(),
    ),
    Workloads: View(
        "Workloads",
        shapes.Report[shapes.Workload],
        answer=_workloads,
        to_inquiry=lambda asked: {"queue": asked.queue or "", "finished": asked.finished},
        from_inquiry=lambda inquiry: msgspec.json.encode(Workloads(inquiry.queue or None, inquiry.finished)),
        route="workloads",
    ),
    Queues: View(
        "Queues",
        shapes.Report[shapes.Queue],
        answer=lambda seen, namespace, _: overview.report(seen, namespace),
        to_inquiry=lambda _: {},
        from_inquiry=lambda _: msgspec.json.encode(Queues()),
        route="queues",
    ),
}
