"""Holds, dependencies, times and sweeps, judged by the annotations alone."""

import functools

from e2e.idleness import stored

_MET_BY = {"success": {"Succeeded"}, "failure": {"Failed", "Deleted"}, "end": {"Succeeded", "Failed", "Deleted"}}
_OUT_OF_LINE = "Held", "Dependency", "DependencyNeverMet", "NotBefore", "SweepLimit", "Deactivated", "BackingOff"


def checks(cluster, now):
    """By cause."""
    return {
        "Held": lambda workload: None if _is_held(workload) else "it has no hold",
        "NotBefore": lambda workload: None if _is_early(workload, now) else "its time has come",
        "Dependency": functools.partial(_waits, cluster, stuck=False),
        "DependencyNeverMet": functools.partial(_waits, cluster, stuck=True),
        "SweepLimit": functools.partial(_sweep_is_full, cluster),
    }


def wrongly_running(cluster, now):
    """Each with its fault."""
    running = (workload for workload in cluster.running if "Evicted" not in workload.true)
    kept_out = (one for one in running if _is_held(one) or _is_early(one, now) or _unmet(one))
    return [(workload, "it holds quota that its annotations forbid") for workload in kept_out]


def _said(workload, key):
    return workload.annotations.get(f"sluiceway.dev/{key}", "")


def _is_held(workload):
    return any(_said(workload, key) not in ("", "false") for key in ("hold", "admin-hold"))


def _is_early(workload, now):
    return bool(_said(workload, "not-before")) and stored.seconds(_said(workload, "not-before")) > now


def _unmet(workload):
    """By job, how it is recorded to have ended, or None."""
    ended = dict(entry.split("=") for entry in _said(workload, "earlier-jobs").split(",") if entry)
    listed = ((job, met_by) for key, met_by in _MET_BY.items() for job in _said(workload, f"after-{key}").split(","))
    return {job: ended.get(job) for job, met_by in listed if job and ended.get(job) not in met_by}


def _waits(cluster, workload, *, stuck):
    if not _unmet(workload):
        return "its dependencies are met"
    if _is_stuck(cluster, workload, ()) != stuck:
        return "its dependencies can still be met" if stuck else "its dependencies can never be met"
    return None


def _is_stuck(cluster, workload, path):
    unmet = _unmet(workload)
    if workload in path or set(unmet.values()) - {None, "NotFound"}:
        return True
    neighbours = (other for other in cluster.workloads if other.waits and other.local[0] == workload.local[0])
    earlier = (other for other in neighbours if unmet.keys() & {f"workload/{other.name}", *other.jobs})
    return any(_is_stuck(cluster, other, (*path, workload)) for other in earlier)


def _sweep_is_full(cluster, workload):
    def sweep_of(member):
        return member.local[0], _said(member, "sweep")

    members = [other for other in cluster.workloads if sweep_of(other) == sweep_of(workload)]
    placed = [other for other in members if other.admission or (other.waits and other.cause not in _OUT_OF_LINE)]
    counted = placed + [other for other in members if other.waits and other.cause == "SweepLimit"]
    limits = [int(_said(other, "sweep-limit")) for other in counted if _said(other, "sweep-limit")]
    return None if limits and len(placed) >= min(limits) else "its sweep has a place left"
