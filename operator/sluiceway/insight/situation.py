"""The stored objects, and what the operator decides next about them. Nothing that is decided here is written."""

import copy
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, Protocol, TypeVar

from sluiceway.api import config, pod_rules, records, times, volumes
from sluiceway.core import manager, view
from sluiceway.insight import readers, shapes
from sluiceway.insight.text import words

Body = dict[str, Any]
Stored = Body | records.Workload
Item = TypeVar("Item")

# A stored Workload carries its priority, so these decide nothing about it.
_ONLY_FOR_NEW_JOBS = {"PriorityClass", "WorkloadPriorityClass"}
_FOR_PLACEMENT = {"Node", "Pod"}
_HOPELESS = (view.Cause.NEVER_FITS, view.Cause.INVALID)
_AFTER_ALL = 2**63 - 1  # of the Workloads that were stored in the same second


class Estimate(Protocol):
    @property
    def start(self) -> float | None: ...
    @property
    def basis(self) -> str: ...


Estimator = Callable[[list[Stored], config.Configuration, float, set[str] | None], Mapping[str, Estimate]]


@dataclass
class _WorkedOut:
    """What is kept once somebody has asked for it, for every reader."""

    at_rest: bool = False
    lines: dict[str, dict[view.WorkloadState, int]] | None = None
    plugs: dict[str, view.WorkloadState | None] = field(default_factory=dict)
    estimates: Mapping[str, Estimate] | None = None
    estimated: set[str] | None = None  # the UIDs that `estimates` was made for, or None for all

    def forget(self) -> None:
        self.lines, self.plugs, self.estimates = None, {}, None


class Situation:
    """`hidden` says by kind what could not be read. `settings` is None if the operator's Configuration is unknown."""

    def __init__(
        self,
        objects: Iterable[Stored],
        settings: config.Configuration | None,
        now: float,
        hidden: Mapping[str, str] | None = None,
        estimator: Estimator | None = None,
    ) -> None:
        self.objects: list[Stored] = list(objects)
        self.now, self.hidden, self.estimator = now, dict(hidden or {}), estimator
        self.config_known = settings is not None
        self.world = manager.Manager(settings or config.Configuration(), lambda: now)
        self.wants_estimates: set[str] | None = None  # naming UIDs saves running the queues to their end
        self.proposed: set[str] = set()  # UIDs of workloads that are not stored
        for body in self.objects:
            if isinstance(body, records.Workload):
                self.world.observe_workload(body)
            else:
                self.world.observe(body["kind"], body)
        if not self.hidden.keys() & _FOR_PLACEMENT:
            self.world.nodes_listed()
        while self.world.backlog:
            self.world.tick()
        self.world.settle()
        self.complete = not self.hidden.keys() - self._irrelevant_kinds()
        """Whether enough is known to decide. If not, the reasons are those that the operator has stored."""
        self.reader = readers.Reader()
        self._kept = _WorkedOut()

    def read_by(self, reader: readers.Reader) -> "Situation":
        """The same situation, for answers that name only what this reader may read. The two share their manager."""
        restricted = copy.copy(self)
        restricted.reader = reader
        return restricted

    @property
    def reads_all(self) -> bool:
        return self.reader.reads_all and "Workload" not in self.hidden

    def may_read(self, namespace: str) -> bool:
        """Ask before an answer shows anything that lives in this namespace, or the namespace's name."""
        return self.reader.may_read(namespace)

    @property
    def decided(self) -> manager.Manager:
        """The manager once it has come to rest. A workload that would start now has a claim, and a preemptor a hold."""
        if self.complete and not self._kept.at_rest:
            self._kept.at_rest = True
            self.world.lead()
            self._come_to_rest()
        return self.world

    def propose(self, workload: Body) -> view.WorkloadState:
        """Let a Workload arrive now, after all that are stored. Every reader of this situation then sees it."""
        uid = f"~{len(self.proposed):08}"
        born = {"uid": uid, "resourceVersion": "1", "generation": 1, "creationTimestamp": times.stamp(self.now)}
        body: Body = workload | {"metadata": workload["metadata"] | born, "status": {"arrivalVersion": _AFTER_ALL}}
        self.decided.observe("Workload", body)
        self.objects.append(body)
        self.proposed.add(uid)
        self._kept.forget()
        if self.complete:
            self._come_to_rest()
        return self.world.workloads[uid]

    def queue_of(self, entry: view.WorkloadState) -> view.ClusterQueueState | None:
        """Its ClusterQueue, if that exists."""
        queue = self.world.forest.queues.get(entry.counted.queue) if entry.counted else None
        return queue if queue and queue.model else None

    def line(self, queue: str) -> dict[view.WorkloadState, int]:
        """The workloads that take turns in a ClusterQueue, in order, each with its position from 1."""
        if self._kept.lines is None:
            world, self._kept.lines = self.decided, {}
            orders = {home: view.Line(home, self.now) for home in world.forest.queues.values()}
            ranks = {
                entry: (home.name, orders[home].rank(entry))
                for entry in (world.workloads.values() if self.complete else ())
                if (entry.equivalence_class or entry.held_quota or entry.assumed)
                and entry.counted
                and (home := self.queue_of(entry))
            }
            for entry in sorted(ranks, key=ranks.__getitem__):
                line = self._kept.lines.setdefault(ranks[entry][0], {})
                line[entry] = len(line) + 1
        return self._kept.lines.get(queue, {})

    def plug(self, entry: view.WorkloadState) -> view.WorkloadState | None:
        """The workload ahead of this one in a strict line that can never start, and so stops it for good."""
        queue = self.queue_of(entry)
        if queue is None or not queue.strict or entry not in (line := self.line(queue.name)):
            return None
        if queue.name not in self._kept.plugs:
            self._kept.plugs[queue.name] = next(filter(self._is_hopeless, line), None)
        found = self._kept.plugs[queue.name]
        return found if found and line[found] < line[entry] else None

    def estimate(self, uid: str) -> Estimate | None:
        kept, wanted = self._kept, self.wants_estimates
        if self.estimator is None or not self.complete:
            return None
        unmade = kept.estimated is not None and uid not in kept.estimated and (wanted is None or uid in wanted)
        if kept.estimates is None or unmade:
            objects = self.objects if wanted is None else self._bearing_on(wanted)
            kept.estimates, kept.estimated = self.estimator(objects, self.world.config, self.now, wanted), wanted
        return kept.estimates.get(uid)

    def report(self, kind: str, items: list[Item], notes: Iterable[str] = ()) -> shapes.Report[Item]:
        hidden, notes = list(self.hidden.values()), list(notes)
        if not self.reader.reads_all:
            hidden.append("workloads of other namespaces")
        if not self.complete:
            notes.append(
                f"You may not read {words.listed(hidden, most=len(hidden))}, "
                "so this shows only what the operator has written in the objects that you can read."
            )
        return shapes.Report(kind=kind, time=times.stamp(self.now), hidden=hidden, notes=notes, items=items)

    def _is_hopeless(self, entry: view.WorkloadState) -> bool:
        wait = entry.pending_reason
        return wait is not None and (wait.cause in _HOPELESS or view.outgrows_nodes(self.world, entry))

    def _bearing_on(self, uids: set[str]) -> list[Stored]:
        """Without those that wait in other cohort trees, unless they share nodes or users, or take turns to start."""
        world, waiting = self.world, self.world.config.wait_for_pods_ready
        if (waiting and waiting.block_admission) or world.catalog.topologies or world.user_pools:
            return self.objects
        if world.awaiting.waiters or world.sweeps.members:  # they may wait for jobs of any queue
            return self.objects
        trees = {queue.tree for uid in uids if (queue := self.queue_of(world.workloads[uid]))}
        elsewhere = {
            uid
            for uid, entry in world.workloads.items()
            if entry.requests and (queue := self.queue_of(entry)) and queue.tree not in trees
        }
        return [each for each in self.objects if _uid(each) not in elsewhere]

    def _come_to_rest(self) -> None:
        while self.world.schedule():
            pass

    def _irrelevant_kinds(self) -> set[str]:
        selectors = (queue.spec.namespace_selector for queue in self.world.forest.queues.values())
        selects = any(each and (each.match_labels or each.match_expressions) for each in selectors)
        places = any(flavor.spec.topology_name for flavor in self.world.catalog.flavors.values())
        matters = {"Namespace": selects, "Topology": places} | dict.fromkeys(_FOR_PLACEMENT, self.world.uses_topology)
        matters["UsageRecord"] = any(queue.policy.needs_ledger for queue in self.world.forest.queues.values())
        if not self.hidden.keys().isdisjoint(volumes.KINDS):
            specs = (pod_set.spec for entry in self.world.workloads.values() for pod_set in entry.record.pod_sets)
            matters |= dict.fromkeys(volumes.KINDS, any(pod_rules.of(spec).has_volumes for spec in specs))
        return _ONLY_FOR_NEW_JOBS | {kind for kind, needed in matters.items() if not needed}


def _uid(stored: Stored) -> str:
    return stored.uid if isinstance(stored, records.Workload) else str(stored["metadata"].get("uid"))
