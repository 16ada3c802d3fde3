"""Jobs among the manifests that would never start. They are submitted as `explain -f` submits them."""

from collections.abc import Iterator

from sluiceway.core import view
from sluiceway.insight import shapes, situation
from sluiceway.insight.explain import proposals
from sluiceway.insight.reports import rows
from sluiceway.manifests.checking import storing
from sluiceway.manifests.checking.findings import Finding, Given

_FAULTS = (view.Cause.NEVER_FITS, view.Cause.NO_QUEUE, view.Cause.INVALID, view.Cause.UNSUPPORTED)


def of(seen: situation.Situation, store: storing.Store, *, with_cluster: bool) -> Iterator[Finding]:
    """Afterwards, `seen` has their Workloads in line."""
    settings = proposals.job_settings(seen)
    accepted = [given for given in store.given.values() if not given.refused and given.key not in store.live]
    for given in accepted:
        proposals.take_in(settings, given.body, given.namespace)
    for given in accepted:
        if proposals.is_job(settings, given.body) and given.namespace in seen.world.catalog.namespaces:
            metadata = given.body["metadata"] | {"name": given.name, "namespace": given.namespace}
            outcome = proposals.submit(seen, settings, given.body | {"metadata": metadata})
            yield from _findings(seen, store, given, outcome, with_cluster=with_cluster)


def _findings(
    seen: situation.Situation, store: storing.Store, given: Given, outcome: proposals.Outcome, *, with_cluster: bool
) -> Iterator[Finding]:
    """Without a cluster, a priority class or a runtime that the files lack may well exist, and no node is known."""
    if isinstance(outcome, shapes.Explanation):
        if outcome.workload.state is shapes.State.BLOCKED:
            is_certain = with_cluster or proposals.is_own_fault(outcome)
            yield given.finding("error" if is_certain else "warning", outcome.workload.reason)
        elif outcome.workload.state is shapes.State.NOT_QUEUED and proposals.misplaces_queue_name(given.body):
            advice = (remedy.text for remedy in outcome.remedies)
            yield given.finding("warning", ". ".join((outcome.workload.reason, *advice)))
        return
    state, cause, reason = rows.verdict(seen, outcome)
    is_unknown = cause is view.Cause.NAMESPACE_MISMATCH and given.namespace in store.implied_namespaces
    if state is not shapes.State.BLOCKED or is_unknown:
        return
    if cause is view.Cause.DEPENDENCY_NEVER_MET:
        yield given.finding("error", reason)
    elif cause in (*_FAULTS, view.Cause.NAMESPACE_MISMATCH) and not reason.startswith(view.NO_NODE):
        yield given.finding("error", f"would never start: {reason}")
    elif with_cluster and view.outgrows_nodes(seen.world, outcome):
        yield given.finding("warning", f"would not start on today's nodes: {reason}")
