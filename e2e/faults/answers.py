"""Whether the aggregated API and the metrics' custom labels say what is stored, while the queues rest."""

import collections

from e2e.faults import features, reading
from e2e.support.api import ApiError

RIGHT = "queues whose positions and labelled metrics were right"
AGED = "lines in which aging had put a lower priority first"
AGING_QUEUE = features.QUEUES[0]
AGING_PAIR = ("routine", "urgent")  # in the names of two Jobs that differ in priority alone, the older first

_POSITIONS = "/apis/visibility.kueue.x-k8s.io/v1beta2/clusterqueues/{}/pendingworkloads"
_EXPLANATION = "/apis/answers.sluiceway.dev/v1alpha1/namespaces/default/explanations/{}"
_IN_LINE = ("InsufficientQuota", "NoPlacement", "HeldForAnother", "LimitReached", "Reservation")


def faults(rig, queue, workloads):
    """For one ClusterQueue, with all its Workloads."""
    try:
        return [*_wrong_labels(rig, queue, workloads), *_wrong_positions(rig, queue, workloads)]
    except (ApiError, OSError) as error:
        return [f"there was no answer about {queue}: {error}"]


def _wrong_labels(rig, queue, workloads):
    running = (reading.job_of("Workload", body) for body in workloads if reading.holds(body, "Admitted"))
    jobs = rig.watcher.items("Job")
    policy = reading.label(rig.watcher.items("ClusterQueue")[queue], "policy")
    expected = collections.Counter((policy, reading.label(jobs[job], features.PURPOSE)) for job in running)
    served = collections.Counter()
    for sample in rig.metrics().samples("kueue_admitted_active_workloads", cluster_queue=queue):
        served[sample.labels["custom_policy"], sample.labels["custom_purpose"]] += sample.value
    if served != expected:
        yield f"the metrics have {served} running in {queue}, and not {expected}"


def _wrong_positions(rig, queue, workloads):
    waiting = {body["metadata"]["name"]: body for body in workloads if not reading.reserved(body)}
    jobs = (name for name, body in waiting.items() if not reading.parent_of(body))
    in_line = {name for name in jobs if waiting[name]["status"]["pendingCause"] in _IN_LINE}
    items = rig.api.request("GET", _POSITIONS.format(queue)).json().get("items") or []
    listed = {item["metadata"]["name"] for item in items}
    if not in_line <= listed <= waiting.keys():
        yield f"the aggregated API lists {sorted(listed)} in {queue}, where {sorted(in_line)} are in line"
    if [item["positionInClusterQueue"] for item in items] != list(range(len(items))):
        yield f"the positions in {queue} have a gap"
    pair = [word for item in items for word in AGING_PAIR if word in item["metadata"]["name"]]
    if queue == AGING_QUEUE and pair != list(AGING_PAIR):
        yield f"aging has not put the older, lower priority first in {queue}: {pair}"
    for name in sorted(in_line)[:1]:
        (explained,) = rig.api.request("GET", _EXPLANATION.format(name)).json()["items"]
        if name not in str(explained):
            yield f"the explanation of {name} is about something else"
