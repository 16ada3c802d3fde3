"""Finding the workload that a user means by job/NAME, workload/NAME or a bare name."""

from sluiceway.api import job_names, names, nearest
from sluiceway.core import view
from sluiceway.insight import situation
from sluiceway.insight.explain import growth
from sluiceway.insight.text import naming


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
            if owner.name == name and kind in ("", job_names.kind_of(owner.kind)):
                replica = entry.record.annotations.get(names.COMPONENT_INDEX, "")
                found[owner.kind, len(replica), replica] = entry
    return list(dict.fromkeys(found[key] for key in sorted(found)))


def closest(seen: situation.Situation, namespace: str, name: str) -> str | None:
    """The job that somebody may have meant."""
    by_name = {target.partition("/")[2]: target for target in targets(seen, namespace)}
    close = nearest.among(name, by_name)
    return by_name[close] if close else None


def targets(seen: situation.Situation, namespace: str) -> list[str]:
    return sorted({naming.target(entry.record) for entry in _within(seen, namespace)})


def _latest_last(entry: view.WorkloadState) -> tuple[object, ...]:
    return not entry.record.deleting, entry.record.created, growth.newest_last(entry)


def _within(seen: situation.Situation, namespace: str) -> list[view.WorkloadState]:
    queues = seen.world.local_queues_in.get(namespace, {}) if seen.may_read(namespace) else {}
    return [entry for local in queues.values() for entry in local.workloads.values()]
