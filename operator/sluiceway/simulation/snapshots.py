"""A cluster's queues and Workloads in one file, and the trace that they make."""

import dataclasses
import math
import re
from collections import Counter

import msgspec

from sluiceway.api import (
    checkpoints,
    conditions,
    config,
    devices,
    grace_periods,
    names,
    nesting,
    pod_labels,
    pod_rules,
    ready_timeouts,
    records,
    resources,
    times,
    variants,
    volumes,
)
from sluiceway.api.dependencies import Outcome
from sluiceway.core import view
from sluiceway.jobs.dependencies import outcomes
from sluiceway.simulation import node_objects, run_times, setups, snapshot_controls, traces

_KIND = "Snapshot"
_JSON = re.compile(rb"(?:\xef\xbb\xbf)?\s*\{")
_KEPT_METADATA = ("name", "namespace", "uid", "creationTimestamp")
_KEPT_ANNOTATIONS = (
    names.ELASTIC_JOB,
    names.SLICE_NAME,
    names.SLICE_REPLACEMENT_FOR,
    names.SUBMITTER,
    names.ADMISSION_GATED_BY,
    ready_timeouts.ANNOTATION,
    *checkpoints.READERS,
)
_KEPT_STATUS = (
    "avoidedNodes",
    "admission",
    "reclaimablePods",
    "accumulatedPastExecutionTimeSeconds",
    "preemptions",
    "requeueState",
    "overBudget",
)
_KEPT_SETTINGS = ("fairSharing", "admissionFairSharing", "resources", "waitForPodsReady")


def take(objects: list[setups.Body], settings: config.Configuration, now: float) -> setups.Body:
    """Only what decides admission is kept: no image, command, environment variable or annotation of a user's."""
    kept = [body for body in node_objects.without_claims_of_workloads(objects) if _is_input(body)]
    minded = _minded_labels(kept)
    known = snapshot_controls.names_in(kept)
    return {
        "apiVersion": resources.QUEUE_POLICIES.api_version,
        "kind": _KIND,
        "taken": times.stamp(now),
        "configuration": {key: value for key, value in msgspec.to_builtins(settings).items() if key in _KEPT_SETTINGS},
        "items": [_slim(body, minded, known) for body in kept],
    }


def read(content: bytes) -> tuple[traces.Trace, setups.Setup]:
    """Also takes what `kubectl get -o json` or `-o yaml` prints."""
    try:
        traces.check_utf_8(content)
        is_json = _JSON.match(content)
        documents = [nesting.decode(content[is_json.end() - 1 :])] if is_json else setups.documents(content)
        bodies = list(setups.flattened(documents))
        header: setups.Body = next((each for each in documents if each.get("kind") == _KIND), {})
        if header:
            bodies = list(map(_migrated, bodies))
        setup = setups.Setup().with_documents(body for body in bodies if body["kind"] != "Workload")
        if "configuration" in header:
            setup = dataclasses.replace(setup, settings=msgspec.convert(header["configuration"], config.Configuration))
        workloads = [_record(body) for body in bodies if body["kind"] == "Workload"]
        workloads = [record for record in workloads if not variants.is_variant(record)]
        return _trace(workloads, times.seconds(str(header.get("taken", ""))), setup), setup
    except ValueError as error:
        raise traces.InputError(str(error)) from error


def _migrated(body: setups.Body) -> setups.Body:
    """A snapshot of release 0.2 may name a packing. The API server drops that field too."""
    spec = body.get("spec")
    if body["kind"] != "QueuePolicy" or not isinstance(spec, dict):
        return body
    return body | {"spec": {key: value for key, value in spec.items() if key != "placement"}}


def _record(body: setups.Body) -> records.Workload:
    metadata, spec = body.get("metadata"), body.get("spec")
    if not (isinstance(metadata, dict) and isinstance(spec, dict) and metadata.get("creationTimestamp")):
        raise traces.InputError("a Workload has no spec or no creationTimestamp, so it is not from a cluster")
    return records.workload(msgspec.to_builtins(body))


def _is_input(body: setups.Body) -> bool:
    if body["kind"] == "Workload":  # a replay makes its own variants
        return variants.ALLOWED_FLAVOR not in (body["metadata"].get("annotations") or {})
    return body["kind"] != "Pod" or node_objects.is_foreign(body)


def _minded_labels(objects: list[setups.Body]) -> set[str]:
    """The labels of pods that some affinity term or spread constraint asks about."""
    specs = [body.get("spec") or {} for body in objects if body["kind"] == "Pod"]
    for workload in (body for body in objects if body["kind"] == "Workload"):
        specs += [pod_set.get("template", {}).get("spec") or {} for pod_set in workload["spec"].get("podSets", ())]
    return {key for spec in specs for term in pod_rules.read(spec).terms for key in term.label_keys}


def _template(record: records.Workload, pod_set: records.PodSet, minded: set[str]) -> setups.Body:
    rules = pod_rules.of(pod_set.spec)
    spec = pod_rules.added_to(msgspec.to_builtins(pod_set.spec.shape.needs, order="deterministic"), rules)
    if (grace := grace_periods.of_pod_set(pod_set)) != grace_periods.DEFAULT_SECONDS:
        spec["terminationGracePeriodSeconds"] = grace
    labels = {key: value for key, value in pod_labels.expected(record, pod_set, rules).items() if key in minded}
    return {"metadata": {"labels": labels}, "spec": spec} if labels else {"spec": spec}


def _slim(body: setups.Body, minded: set[str], known: snapshot_controls.WorkloadNames) -> setups.Body:
    if body["kind"] in (*node_objects.KINDS, *volumes.KINDS, "ResourceClaim"):
        slim: setups.Body = {"apiVersion": "v1"} | node_objects.slim(body)
        if body["kind"] == "Pod":
            labels = {key: value for key, value in slim["metadata"].pop("labels", {}).items() if key in minded}
            slim["metadata"] |= {"labels": labels} if labels else {}
        return slim
    kept = (*_KEPT_METADATA, "labels") if body["kind"] in ("Namespace", "ClusterQueue") else _KEPT_METADATA
    slim = {key: value for key, value in body.items() if key != "status"}
    slim["metadata"] = {key: body["metadata"][key] for key in kept if key in body["metadata"]}
    if form := devices.KINDS.get(body["kind"]):  # a driver's own settings are left out
        slim["spec"] = msgspec.to_builtins(msgspec.convert(body, form)).get("spec", {})
    if body["kind"] == "Topology" and (avoided := (body.get("status") or {}).get("avoidedNodes")):
        slim["status"] = {"avoidedNodes": avoided}
    if body["kind"] == "Workload":
        record, status = records.workload(body), body.get("status") or {}
        given = body["metadata"].get("annotations") or {}
        annotations = {key: given[key] for key in _KEPT_ANNOTATIONS if given.get(key)}
        annotations |= snapshot_controls.annotations(record, known)
        if annotations:
            slim["metadata"]["annotations"] = annotations
        needs = ({"template": _template(record, pod_set, minded)} for pod_set in record.pod_sets)
        pod_sets = [whole | part for whole, part in zip(body["spec"].get("podSets", ()), needs, strict=False)]
        slim["spec"] = body["spec"] | {"podSets": pod_sets}
        slim["status"] = {"conditions": [each | {"message": ""} for each in status.get("conditions") or ()]}
        slim["status"] |= {key: status[key] for key in _KEPT_STATUS if status.get(key)}
        slim["status"]["arrivalVersion"] = record.arrival
        if record.status.granted_run_time_seconds is not None:
            slim["status"]["grantedRunTimeSeconds"] = record.status.granted_run_time_seconds
        if record.status.predicted_run_time_seconds:
            slim["status"]["predictedRunTimeSeconds"] = record.status.predicted_run_time_seconds
    return slim


def _trace(workloads: list[records.Workload], taken: float, setup: setups.Setup) -> traces.Trace:
    trace = traces.Trace()
    history = run_times.RunTimes(workloads, others=setup.objects.values())
    replayed = []
    # A replay breaks a tie within one second by the order of the trace.
    for record in sorted(workloads, key=lambda record: (record.created, record.arrival, record.uid)):
        seconds, remark = _run_time(record, history, taken)
        submitted, admitted = record.created, record.is_true(conditions.ADMITTED)
        if names.SLICE_REPLACEMENT_FOR in record.annotations and not record.condition(conditions.EVICTED):
            # Each size of an elastic job is replayed as a job of its own, which arrives as the one before it ends.
            if admitted:
                submitted = conditions.since(admitted)
            else:
                seconds, remark = None, "left out as growth of an elastic job that has not been admitted"
        if remark:
            trace.remarks[remark] += 1
        if seconds is not None:
            replayed.append((record, _submission(record, int(submitted), int(seconds))))
    known = snapshot_controls.workload_names(record for record, _ in replayed)
    trace.jobs = [snapshot_controls.submitted(job, record, known) for record, job in replayed]
    trace.jobs.sort(key=lambda job: job.submit)
    trace.present = _present(workloads, history, taken)
    return trace


def _submission(record: records.Workload, submit: int, run_seconds: int) -> traces.Submission:
    return traces.Submission(
        line=0,
        name=record.name,
        submit=submit,
        run_seconds=run_seconds,
        pod_sets=record.pod_sets,
        queue=record.queue_name,
        namespace=record.namespace,
        priority=record.priority,
        limit=record.max_run_seconds,
        user=record.submitter,
        checkpoint=record.checkpoint_seconds,
        restart=record.restart_seconds,
        fails=outcomes.of_workload(record) in (Outcome.FAILED, Outcome.DELETED),
    )


def _present(workloads: list[records.Workload], history: run_times.RunTimes, taken: float) -> traces.Present:
    """What `kubectl get` prints has no time, so the latest in it stands for that."""
    moments = (
        moment for each in workloads for moment in (each.created, *map(conditions.since, each.status.conditions))
    )
    present = traces.Present(taken or max(moments, default=0.0), [], Counter())
    for record in sorted(workloads, key=lambda record: (record.created, record.arrival, record.uid)):
        if not record.is_true(conditions.FINISHED) and (record.active or record.status.admission):
            seconds, remark = _expected_run_time(record, history, present.time)
            present.workloads.append((record, math.inf if seconds is None else seconds))
            present.remarks[remark or "taken to run for ever, with no run-time limit and no similar finished one"] += 1
    return present


def _run_time(record: records.Workload, history: run_times.RunTimes, taken: float) -> tuple[float | None, str]:
    if (seconds := view.last_admission(record)) is not None:  # each slice of an elastic job is replayed by itself
        return run_times.saved_as_declared(record) + seconds, ""
    evicted, admitted = record.is_true(conditions.EVICTED), record.is_true(conditions.ADMITTED)
    if evicted and evicted.reason.endswith("MaximumExecutionTimeExceeded") and record.max_run_seconds:
        return record.max_run_seconds + 1, ""
    if record.problem or not record.active or record.is_true(conditions.FINISHED):
        return None, "left out as invalid, deactivated, or finished without running"
    if (expected := _expected_run_time(record, history, taken))[0] is not None:
        return expected
    if admitted and taken:
        so_far = history.saved(record) + max(0.0, taken - conditions.since(admitted))
        return so_far, "not finished, so taken to end when the snapshot was made"
    return None, "left out as not finished, with no run-time limit and no similar finished workload"


def _expected_run_time(record: records.Workload, history: run_times.RunTimes, now: float) -> tuple[float | None, str]:
    if record.max_run_seconds:
        return record.max_run_seconds, "not finished, so taken to run to the declared limit"
    admitted = record.is_true(conditions.ADMITTED)
    so_far = max(0.0, now - conditions.since(admitted)) if admitted else None
    queue = record.status.admission.cluster_queue if record.status.admission else ""
    seconds = history.typical(record, queue, so_far)
    return seconds, "" if seconds is None else "not finished, so taken to run as long as similar finished ones"
