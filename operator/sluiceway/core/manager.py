"""The queue manager: objects and reports go in, writes come out.

manager.observe(kind, body)        # for each version of each object, in any order between objects
manager.lead()                     # once everything that is stored has been observed
while manager.schedule(): ...      # decide; quota is charged at once
write = manager.next_write()       # send it, then say how it ended: `written`, `superseded` or `refused`
"""

import math
import sys
from collections.abc import Callable, Iterable
from typing import Any

import msgspec

from sluiceway.api import conditions, config, models, nodes, records
from sluiceway.core import pending_reasons, queue_status, timers, writes
from sluiceway.core.inputs import catalog, job_report
from sluiceway.core.lifecycle import resending, workload_writes
from sluiceway.core.pending import own_holds
from sluiceway.core.preemption import held_quota
from sluiceway.core.requests import bound_pods
from sluiceway.core.scheduler import assign_reasons, cycle, second_pass, tree_order
from sluiceway.core.state import observers, workload_state
from sluiceway.core.state.cluster_state import ClusterState
from sluiceway.core.state.queues import CohortTree
from sluiceway.core.state.workload_state import WorkloadState
from sluiceway.core.sync import (
    accounting,
    backlog,
    dead_ends,
    metering,
    node_inputs,
    node_updates,
    queue_updates,
    reservation_updates,
    workload_updates,
)

REASON_DELAY = 0.5  # seconds; a workload that starts sooner is never told why it waited
LONGEST_BACKOFF = 60.0


class Manager(ClusterState):
    def __init__(self, settings: config.Configuration, clock: Callable[[], float]) -> None:
        super().__init__(settings, clock)
        self.advance = cycle.advance  # the tests put the reference here
        self._labelling_annotations = settings.metrics.workload_annotation_keys
        self._by_namespace: dict[str, dict[str, WorkloadState]] = {}  # and then by name
        self._by_owner: dict[str, tuple[str, ...]] = {}

    # What is stored

    def observe(self, kind: str, body: dict[str, Any]) -> None:
        if kind == "Workload":
            self.observe_workload(records.workload(body, self._labelling_annotations))
        elif kind == "Node":
            self.set_node(nodes.read(body))
        elif kind == "Pod":
            metadata = body["metadata"]
            self.set_bound_pod(
                metadata.get("uid") or f"{metadata.get('namespace')}/{metadata['name']}", bound_pods.read(body)
            )
        else:
            self._follow(self.catalog.put(kind, body))

    def observe_workload(self, record: records.Workload) -> None:
        """An older version changes nothing, so a late event never undoes a charge."""
        workload = self.workloads.get(record.uid)
        old = workload.record if workload else None
        if old and old.version >= record.version:
            return
        workload = workload or self.workloads.setdefault(record.uid, WorkloadState(record))
        namesake = self.named(record.namespace, record.name)
        if namesake is None or namesake.record.version < record.version:
            self._by_namespace.setdefault(record.namespace, {})[record.name] = workload
        if old is None or old.owners != record.owners:
            if old:
                self._unindex(old)
            self._index(record)
        workload_updates.store(self, workload, old, record)

    def forget(self, kind: str, uid: str) -> None:
        if kind == "Node":
            self.remove_node(uid)
        elif kind == "Pod":
            self.set_bound_pod(uid, None)
        elif kind != "Workload":
            self._follow(self.catalog.remove(kind, uid))
        elif workload := self.workloads.pop(uid, None):
            self._forget_name(workload)
            self._unindex(workload.record)
            workload_updates.drop(self, workload)

    def named(self, namespace: str, name: str) -> WorkloadState | None:
        by_name = self._by_namespace.get(namespace)
        return by_name.get(name) if by_name else None

    def owned_by(self, owner_uid: str) -> list[WorkloadState]:
        return [self.workloads[uid] for uid in self._by_owner.get(owner_uid, ())]

    # Nodes

    @property
    def uses_topology(self) -> bool:
        """Whether it needs to be told of Nodes and bound Pods."""
        return bool(self.nodes.layouts or self.node_share_queues or self.bookings.hosts)

    def set_node(self, node: nodes.Node) -> None:
        if self.nodes.names.get(node.uid, node.name) != node.name:
            self.remove_node(node.uid)
        node_updates.set_node(self, node.name, node)

    def remove_node(self, uid: str) -> None:
        if name := self.nodes.names.get(uid):
            node_updates.set_node(self, name, None)

    def set_bound_pod(self, uid: str, pod: bound_pods.BoundPod | None) -> None:
        node_updates.set_bound_pod(self, uid, pod)

    def want_places(
        self, uid: str, pod_set: str, pods: int, since: float, refused: Iterable[models.AvoidedNode] = ()
    ) -> None:
        node_updates.want_places(self, uid, pod_set, pods, since, refused)

    def nodes_listed(self) -> None:
        """It has been told of them all. Until then nothing is placed, and no node counts as failed."""
        node_updates.set_listed(self, listed=True)

    def drop_nodes(self) -> None:
        """Forget every Node and Pod, since they are no longer followed."""
        node_updates.set_listed(self, listed=False)
        for uid in list(self.nodes.names):
            self.remove_node(uid)
        self.nodes.forget_pods()

    # Jobs

    def report(self, uid: str, report: job_report.JobReport) -> None:
        if workload := self.workloads.get(uid):
            record, before = workload.record, workload.report
            stopped = report.stopped and bool(
                record.is_true(conditions.EVICTED) and workload.charge and not workload.assumed
            )
            if (report, stopped) != (before, workload.stopped):
                workload.report, workload.stopped, self.due_writes[uid] = report, stopped, None
                if report.on_hold != (workload.pending_reason == pending_reasons.ON_HOLD):
                    accounting.update(self, workload)

    def may_start(self, uid: str) -> bool:
        """The only licence to start pods."""
        workload = self.workloads.get(uid)
        if (
            workload is None
            or workload.charge is None
            or workload.charge.assumed
            or workload.charge.admitted_at is None
            or workload.outgrown_template
            or own_holds.eviction(workload.record, self.clock())
            or _gives_up_quota(workload.writing, workload.record)
        ):
            return False
        return workload.record.active and not workload.record.deleting and not workload.evicted

    def recheck(self, uid: str) -> None:
        """Nothing has started on this workload's stored admission, so revoke it if the quota is not there."""
        workload_updates.revoke_if_beyond_quota(self, self.workloads[uid], None)

    # Deciding

    def lead(self) -> None:
        """Start deciding. What is stored by now is taken as it is; later admissions by others are checked."""
        self.leading = True
        self.settle()
        self.due_writes.clear()
        node_updates.recheck_all(self)
        self.unchecked = list(self.workloads)[::-1]
        for workload in self.workloads.values():
            preempting = workload.record.pending_cause == pending_reasons.Cause.PREEMPTING
            if preempting and workload.equivalence_class and workload.counted:
                self.forest.queues[workload.counted.queue].resuming[workload.uid] = workload
        for queue in self.forest.queues.values():
            queue.pending.requeue_all()
            self.mark_dirty(queue, freed=True)
        kinds = ((kind, each) for kind, each in self.catalog.by_kind.items() if kind != "UsageRecord")
        self.due_statuses.update({(kind, key): None for kind, each in kinds for key in each})
        self._sample_usage()

    def stand_down(self) -> None:
        """Stop deciding, and keep only what is stored."""
        self.leading = False
        for tree in self.dirty_trees:
            tree.cycle.remainder = None
        self.tree_on_nodes = None
        self.sweep.clear()
        reservation_updates.next_epoch(self)
        self.unreviewed.clear()
        for workload in self.workloads.values():
            if workload.held_quota:
                held_quota.end(self, workload.held_quota, spare_victims=False)
                accounting.update(self, workload)
        for workload in self.workloads.values():
            on_hold = workload.report and workload.report.on_hold
            decided = workload.assumed or workload.revoked or workload.preemption or workload.second_pass or on_hold
            workload.assumed = workload.preemption = workload.second_pass = workload.writing = workload.report = None
            workload.revoked = workload.stopped = False
            if decided:
                accounting.update(self, workload)

    def settle(self) -> None:
        """Call before reading quota or trees."""
        if self.node_shares_stale:
            queue_updates.follow_node_shares(self)
        if self.bookings.due < math.inf and self.bookings.due <= self.clock():
            queue_updates.follow_reservations(self)
        if self.forest.loose:
            queue_updates.settle(self)

    def tick(self) -> None:
        """Act on the deadlines that have passed. Call again at `timers.next_due`, and at once if a backlog is left."""
        now = self.clock()
        if due := self.timers.pop_due(now):
            backlog.add(
                self, (self.workloads[key] for kind, key in due if kind == timers.WORKLOAD and key in self.workloads)
            )
            for kind, key in due:
                if kind == timers.QUEUE and key in self.forest.queues:
                    self.mark_dirty(self.forest.queues[key], freed=True)
                elif kind == timers.NOT_BEFORE:
                    backlog.add(self, self.awaiting.due(key))
                elif kind == timers.NODES:
                    node_inputs.follow_failing_nodes(self)
                elif kind == timers.RESERVATIONS:
                    self.settle()
        backlog.work_off(self)
        if self.timers.next_sample is not None and self.timers.next_sample <= now:
            self._sample_usage()

    @property
    def has_work(self) -> bool:
        for_nodes = node_updates.has_work(self) or node_inputs.is_behind(self)
        return bool(self.dirty_trees or self.backlog) or for_nodes or self.awaiting.has_work

    def schedule(self, steps: int = 10_000) -> bool:
        """Work for about this many steps (see `effort`), taking the trees that changed in turn. True if any is left."""
        node_inputs.catch_up(self)
        if self.awaiting.has_work:
            dead_ends.review(self)
        backlog.work_off(self)
        self.settle()
        effort = self.forest.effort
        behind = tree_order.held_up(self, backlog.trees_behind(self)) if self.backlog else ()
        until = effort.total + steps
        node_updates.refresh_claims(self)
        while not (self.claims.stale or node_inputs.is_behind(self)) and effort.total < until:
            if self.tree_on_nodes not in self.dirty_trees:
                self.tree_on_nodes = None
            if self.nodes.gained and not self.tree_on_nodes:
                node_updates.offer_room(self)
            if not self.tree_on_nodes and node_updates.may_run_second_pass(self):
                second_pass.run_next(self)
                continue
            if not self.dirty_trees:
                break
            tree = next(iter(self.dirty_trees))
            self.dirty_trees.move_to_end(tree)
            effort.queues += 1
            if tree not in behind:
                self._work_on(tree, until)
        return self.has_work

    def review_reasons(self, steps: int = 1000) -> bool:
        """Bring some reasons up to date that a pass had no cause to look at. True if more are left."""
        self.settle()
        if not self.backlog:
            assign_reasons.review(self, steps)
        return bool(self.unreviewed)

    def _work_on(self, tree: CohortTree, until: int) -> None:
        """Trees take turns at each pause, unless the order of their decisions could matter to each other."""
        meets_others = tree_order.meets_others(self, tree)
        if meets_others and self.tree_on_nodes not in (None, tree):
            return
        if meets_others and self.user_pools and tree.cycle.due and not self.tree_on_nodes:
            tree = tree_order.next_due(self)
        if self.advance(self, tree, until):
            if meets_others:
                self.tree_on_nodes = tree if tree.cycle.remainder else None
        elif not assign_reasons.advance(self, tree, until):
            del self.dirty_trees[tree]

    # Writing

    @property
    def has_writes(self) -> bool:
        """Whether some Workloads may need an urgent write."""
        return bool(self.due_writes or self.unchecked)

    def next_write(self, *, reasons_too: bool = True, most: int = sys.maxsize) -> writes.Write | None:
        """The most urgent write to a Workload that has none in flight. It looks at no more than `most` of them."""
        self.settle()
        for _ in range(most):
            with_reason = False
            if self.due_writes:
                uid = self.due_writes.popitem(last=False)[0]
            elif self.unchecked:
                if workload := self.workloads.get(uid := self.unchecked.pop()):
                    queue_updates.follow_priority_class(self, workload)
            elif reasons_too and (due := self.next_reason_due()) is not None and due <= self.clock():
                uid, with_reason = self.due_reasons.popitem(last=False)[0], True
            else:
                break
            if write := self._begin(uid, with_reason=with_reason):
                return write
        return None

    def next_reason_due(self) -> float | None:
        return next(iter(self.due_reasons.values())) + REASON_DELAY if self.due_reasons else None

    def status_write(self, kind: str, key: str) -> writes.Write | None:
        """The write that brings an object named in `due_statuses` up to date, if it needs one."""
        self.settle()
        return queue_status.next_write(self, kind, key)

    def may_land(self, write: writes.Write) -> bool:
        """False once the Workload is known to have moved past the version that the write depends on."""
        workload = self.workloads.get(write.uid)
        return workload is not None and workload.writing is write and workload.sending

    def to_resend(self, write: writes.Write) -> writes.Write:
        """What to send in place of a write that has failed, and may yet land."""
        self.settle()
        if not self.may_land(write):
            return write
        workload = self.workloads[write.uid]
        workload.writing = resending.restamped(self, workload, write)
        return workload.writing

    def written(self, write: writes.Write, version: int = 0) -> None:
        """It landed, as this version. After a patch that is not to the status, observe the reply first."""
        if workload := self._end(write):
            workload.refusal = None
            workload.expired |= write.action in (writes.Action.DELETE, writes.Action.DELETE_OWNERS)
            if write.status and version > workload.record.version:
                self.observe_workload(msgspec.structs.replace(workload.record, status=write.status, version=version))
            elif workload.assumed:
                accounting.update(self, workload)

    def superseded(self, write: writes.Write) -> None:
        """The object has moved past the write's version, with or without it, and that has been observed."""
        if workload := self._end(write):
            accounting.update(self, workload)

    def refused(self, write: writes.Write, message: str) -> None:
        """It did not land and never will. An admission is refunded, and the workload is tried again later."""
        if workload := self._end(write):
            count = workload.refusal.count + 1 if workload.refusal else 1
            until = self.clock() + min(0.25 * 2 ** min(count, 16), LONGEST_BACKOFF)
            workload.refusal, workload.assumed = workload_state.Refusal(message, count, until), None
            accounting.update(self, workload)
            self.timers.set((timers.WORKLOAD, workload.uid), until)
            for observer in self.observers if _gives_up_quota(write, workload.record) else ():
                observer.workload_changed(observers.Transition(workload.record, workload.record, workload, None))

    def _begin(self, uid: str, *, with_reason: bool) -> writes.Write | None:
        workload = self.workloads.get(uid)
        if workload is None or workload.writing:
            return None  # it is looked at again when the write ends
        if workload.outdated:
            accounting.update(self, workload)
        if workload.refusal and workload.refusal.until > self.clock():
            self.timers.set((timers.WORKLOAD, uid), workload.refusal.until)
            return None
        workload.writing = workload_writes.next_write(self, workload, with_reason=with_reason)
        return workload.writing

    def _end(self, write: writes.Write) -> WorkloadState | None:
        workload = self.workloads.get(write.uid)
        if workload is None or workload.writing is not write:
            return None
        workload.writing, self.due_writes[workload.uid] = None, None
        return workload

    def _follow(self, change: catalog.Change | None) -> None:
        if change:
            queue_updates.follow(self, change)
            for observer in self.observers:
                observer.catalog_changed(change)
            backlog.work_off(self)

    def _forget_name(self, workload: WorkloadState) -> None:
        record = workload.record
        if self.named(record.namespace, record.name) is workload:
            del self._by_namespace[record.namespace][record.name]
            if not self._by_namespace[record.namespace]:
                del self._by_namespace[record.namespace]

    def _index(self, record: records.Workload) -> None:
        for owner in {owner.uid for owner in record.owners}:
            self._by_owner[owner] = (*self._by_owner.get(owner, ()), record.uid)

    def _unindex(self, record: records.Workload) -> None:
        for owner in {owner.uid for owner in record.owners}:
            if others := tuple(uid for uid in self._by_owner.pop(owner) if uid != record.uid):
                self._by_owner[owner] = others

    def keep_until_recorded(self, uid: str, version: int) -> bool:
        """Its job is done with this version. True if the finalizer must stay for now; the manager then removes it."""
        workload = self.workloads.get(uid)
        if workload is None or workload.record.version != version:
            return False
        keep = bool(workload.metered and workload.record.deleting) or metering.must_stay(self, workload)
        if self.history and (workload.record.deleting or workload.record.is_true(conditions.FINISHED)):
            keep |= not self.history.has_end(uid)
        if keep:
            workload.vacated, self.due_writes[uid] = workload.record.deleting, None
        return keep

    def _sample_usage(self) -> None:
        settings, now = self.config.admission_fair_sharing, self.clock()
        self.timers.next_sample = None
        if settings is None or not self.leading:
            return
        for local in self.local_queues.values():
            if local.queue and local.queue.orders_by_usage and local.history.sample(settings, local.totals, now):
                self.due_statuses["LocalQueue", local.key] = None
                self.mark_dirty(local.queue)
        self.timers.next_sample = now + settings.usage_sampling_interval


def _gives_up_quota(write: writes.Write | None, record: records.Workload) -> bool:
    """Whether the write can still land, and would leave the Workload without the quota that it holds."""
    if not (write and write.status and write.version == record.version and record.status.admission):
        return False
    return write.status.admission is None or any(each.type == conditions.FINISHED for each in write.status.conditions)
