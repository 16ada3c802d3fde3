"""Finding the workload that a user means by job/NAME, workload/NAME or a bare name."""

from sluiceway.api import names
from sluiceway.core import view
from sluiceway.insight import situation
from sluiceway.insight.explain import growth
from sluiceway.insight.text import naming

_SHORT_NAMES = {"wl": "workload", "kwl": "workload", "po": "pod", "sts": "statefulset", "deploy": "deployment"}
_SHORT_NAMES |= {"lws": "leaderworkerset", "aw": "appwrapper", "sparkapp": "sparkapplication"}


def kind_of(word: str) -> str:
    """`Jobs.batch` is `job`."""
    word = word.lower().partition(".")[0]
    return _SHORT_NAMES.get(word) or word.removesuffix("s")


def find(seen: situation.Situation, namespace: str, kind: str, name: str) -> list[view.WorkloadState]:
    """With no kind, a Workload of that name, or else that of each kind of job that has the name, or of its replicas."""
    if not seen.may_read(namespace):
        return []
    if kind in ("", "workload") and (entry := seen.world.named(namespace, name)):
        return [entry]
    found: dict[tuple[str, int, str], view.WorkloadState] = {}
    # A job that was deleted and made again can leave its earlier Workload behind for a moment.
    for entry in sorted(_within(seen, namespace), key=_latest_last):
        for owner in entry.record.owners:
            if owner.name == name and kind in ("", kind_of(owner.kind)):
                replica = entry.record.annotations.get(names.COMPONENT_INDEX, "")
                found[owner.kind, len(replica), replica] = entry
    return list(dict.fromkeys(found[key] for key in sorted(found)))


def targets(seen: situation.Situation, namespace: str) -> list[str]:
    return sorted({naming.target(entry.record) for entry in _within(seen, namespace)})


def _latest_last(entry: view.WorkloadState) -> tuple[object, ...]:
    return not entry.record.deleting, entry.record.created, growth.newest_last(entry)


def _within(seen: situation.Situation, namespace: str) -> list[view.WorkloadState]:
    queues = seen.world.local_queues_in.get(namespace, {}) if seen.may_read(namespace) else {}
    return [entry for local in queues.values() for entry in local.workloads.values()]
