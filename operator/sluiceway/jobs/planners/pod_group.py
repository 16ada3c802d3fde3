"""The life of a pod group: Pods that share a name and one Workload, and start together.

A Pod that is being deleted always loses our finalizer. If it had succeeded, that is first noted on the Workload.
"""

import collections
import dataclasses
from collections.abc import Sequence

from sluiceway.api import conditions, names, records, resources
from sluiceway.core.inputs.job_report import JobReport
from sluiceway.jobs import keys, objects, plans
from sluiceway.jobs.kinds import kind
from sluiceway.jobs.objects import Object, Unreadable
from sluiceway.jobs.planners import evicted_groups, gang, ownership
from sluiceway.jobs.pods import pods
from sluiceway.jobs.workload import job_controls, workloads


def plan(cluster: plans.Cluster, members: Sequence[Object]) -> plans.Plan:
    group = _Group(cluster, sorted(members, key=pods.age))
    with group.plan.explaining(group.leader):
        group.run()
    return group.plan


def _succeeded(pod: Object) -> bool:
    """An evicted Pod may well exit 0, and one that has lost our finalizer was counted in an earlier group."""
    kept = pods.held(pod) or (keys.SUSPENDING_PARENT in objects.annotations(pod) and not objects.deleting(pod))
    return pods.phase(pod) == "Succeeded" and kept and not pods.evicted(pod)


@dataclasses.dataclass
class _Group:
    cluster: plans.Cluster
    members: list[Object]
    plan: plans.Plan = dataclasses.field(default_factory=plans.Plan)

    def __post_init__(self) -> None:
        self.alive = [pod for pod in self.members if pods.alive(pod)]
        self.leader = (self.alive or self.members)[0]
        self.name = pods.group_name(self.leader)
        self.serving = objects.annotations(self.leader).get(keys.GROUP_SERVING) == "true"
        self.uniform = objects.annotations(self.leader).get(keys.GROUP_FAST_ADMISSION) == "true"
        self.succeeded = [] if self.serving else [pod for pod in self.members if _succeeded(pod)]

    def run(self) -> None:
        namespace = self.leader["metadata"]["namespace"]
        workload = self.cluster.named(namespace, self.name)
        ours = workload and (names.IS_GROUP_WORKLOAD in workload.annotations or self._may_adopt(workload))
        if not (workload and ours):
            self._free_leavers(sparing=[pod for pod in self.succeeded if self.alive and not objects.deleting(pod)])
            self.plan.awaits_workload = f"{namespace}/{self.name}"
            if workload:
                self.plan.warn(self.leader, "WorkloadNameConflict", f"Workload {self.name} belongs to something else")
            elif pods.stop_all(self.cluster, self.plan, self.members, None) and self.alive:
                self._compose()
        elif workload.is_true(conditions.FINISHED) or workload.deleting:
            self._disband(workload)
        else:
            self._follow(workload)

    def _may_adopt(self, workload: records.Workload) -> bool:
        return ownership.prebuilt(self.leader) == self.name and all(each.kind == "Pod" for each in workload.owners)

    def _free_leavers(self, sparing: Sequence[Object] = ()) -> None:
        spared = {pod["metadata"]["uid"] for pod in sparing}
        for pod in self.members:
            if not pods.alive(pod) and pod["metadata"]["uid"] not in spared:
                pods.free(self.plan, pod)

    def _compose(self) -> None:
        if ownership.prebuilt(self.leader):
            raise Unreadable(f"The prebuilt Workload {self.name} does not exist")
        runnable = sorted(self.alive + self.succeeded, key=pods.age)
        for key, values in (
            (keys.GROUP_TOTAL, {objects.annotations(pod).get(keys.GROUP_TOTAL, "") for pod in runnable}),
            (names.QUEUE_NAME, {objects.labels(pod).get(names.QUEUE_NAME, "") for pod in runnable}),
        ):
            if len(values) > 1:
                raise Unreadable(f"The Pods of group {self.name} disagree on {key}: {', '.join(sorted(values)[:5])}")
        if key := job_controls.disputed(runnable):
            raise Unreadable(f"The Pods of group {self.name} disagree on {key}")
        total = objects.positive(objects.annotations(self.leader).get(keys.GROUP_TOTAL, ""), keys.GROUP_TOTAL)
        if len(runnable) < total and not self.uniform:
            raise Unreadable(f"Group {self.name} is queued once all of its {total} Pods exist")
        roles: dict[str, list[Object]] = collections.defaultdict(list)
        for pod in runnable[: 1 if self.uniform else total]:
            roles[objects.annotations(pod).get(keys.ROLE_HASH) or pods.role_hash(pod)].append(pod)
        if len(roles) > kind.MAX_POD_SETS:
            raise Unreadable(f"Group {self.name} has {len(roles)} shapes of Pod, and may have {kind.MAX_POD_SETS}")
        # Flavors are given in this order, so it must not depend on the names that a client chose for the roles.
        in_order = sorted(roles, key=lambda role: (pods.role_hash(roles[role][0]), len(roles[role]), role))
        slots = [
            pods.slot(roles[role][0], role, total if self.uniform else len(roles[role]), kind.Ranks(keys.GROUP_INDEX))
            for role in in_order
        ]
        owners = [workloads.reference(resources.PODS, pod, controller=False) for pod in runnable[:total]]
        request = workloads.Request(self.leader, slots, members=self.alive)
        marks = {names.IS_GROUP_WORKLOAD: "true"}
        self.plan.create_workload(workloads.new(self.cluster, request, self.name, owners, marks), self.leader)

    def _disband(self, workload: records.Workload) -> None:
        """Gated Pods that the Workload does not name belong to the next group of this name."""
        self._free_leavers()
        owners = {owner.uid for owner in workload.owners}
        named = [pod for pod in self.alive if pod["metadata"]["uid"] in owners or not pods.gated(pod)]
        if finished := workload.is_true(conditions.FINISHED):
            if len(named) < len(self.alive):
                self.plan.drop_workload(workload)
            elif finished.reason == "Succeeded":
                # The replacement of a Pod that then succeeded while it stopped would wait at its gate for ever.
                for pod in filter(pods.gated, named):
                    notice = plans.Notice(pod, "ExcessPodDeleted", f"Group {self.name} has finished without it")
                    self.plan.delete(resources.PODS, pod, notice)
            return
        for pod in filter(pods.gated, named):
            pods.evict(self.cluster, self.plan, pod, workload)
        if pods.stop_all(self.cluster, self.plan, self.members, workload) and not named:
            self.plan.release_workload(workload)

    def _follow(self, workload: records.Workload) -> None:
        if self.alive:
            job_controls.follow(self.cluster, self.plan, workload, self.alive)
        roles = gang.by_role(workload, self.members, uniform=self.uniform)
        done, changes = self._count_successes(workload, roles)
        final = any(objects.annotations(pod).get(keys.RETRIABLE_IN_GROUP) == "false" for pod in self.members)
        complete = all(done[pod_set.name] >= pod_set.count for pod_set in workload.pod_sets)
        if not self.serving and (complete or (final and not self.alive)):
            self._finish(workload, done.total(), changes, complete=complete)
            return
        # The eviction of a group that has not started deletes no Pod, so its Workload keeps its owners.
        loses_pods = not workload.owners or not all(map(pods.gated, self.members))
        replaceable = self.serving or (loses_pods and not final)
        outlives = replaceable and evicted_groups.outlives_its_pods(workload, serving=self.serving)
        if outlives and workload.owners:
            self._cut_loose(workload)
            return
        if outlives and workload.active and self._reshaped(workload, roles):
            self.plan.drop_workload(workload)
            return

        surplus = self._delete_surplus(workload, roles, done)
        kept = {role: [pod for pod in each if pod["metadata"]["uid"] not in surplus] for role, each in roles.items()}
        gang.run(self.cluster, self.plan, workload, kept, done, uniform=self.uniform)
        owners = {owner.uid for owner in workload.owners} | surplus
        staying = self.alive + [pod for pod in self.succeeded if not objects.deleting(pod)]
        joined = [pod for pod in staying if pod["metadata"]["uid"] not in owners]
        if joined and not outlives:
            references = [workloads.reference(resources.PODS, pod, controller=False) for pod in joined]
            changes.setdefault("metadata", {}).update(workloads.with_owners(workload, references))
        if not changes and len({objects.labels(pod).get(names.QUEUE_NAME) for pod in self.alive}) == 1:
            request = workloads.Request(self.leader, [], members=self.alive)
            changes = workloads.edits(self.cluster, workload, request, pod_sets=False)
        self.plan.patch_workload(workload, changes)

    def _finish(self, workload: records.Workload, successes: int, changes: Object, *, complete: bool) -> None:
        if not workload.owners:  # it was cut loose, and nothing would collect it once it has finished
            references = [workloads.reference(resources.PODS, pod, controller=False) for pod in self.members]
            self.plan.patch_workload(workload, {"metadata": workloads.with_owners(workload, references)})
            return
        total = sum(pod_set.count for pod_set in workload.pod_sets)
        outcome = "Succeeded", f"{min(successes, total)} of {total} Pods succeeded"
        stopped = pods.stop_all(self.cluster, self.plan, self.members, workload)
        self.plan.reports[workload.uid] = JobReport(finished=outcome if stopped else None, ready=complete)
        self.plan.patch_workload(workload, changes)

    def _cut_loose(self, workload: records.Workload) -> None:
        marks = {names.IS_GROUP_WORKLOAD: "true"}  # a prebuilt one has none, and is known only by its owners
        if self.serving:
            marks[keys.GROUP_SERVING] = "true"
        self.plan.patch_workload(workload, {"metadata": {"ownerReferences": None, "annotations": marks}})

    def _reshaped(self, workload: records.Workload, roles: dict[str, list[Object]]) -> bool:
        """Whether the Pods that came after the eviction make up another group than the Workload asks for."""
        if workload.is_true(conditions.QUOTA_RESERVED) or ownership.prebuilt(self.leader) or not self.alive:
            return False
        totals = {objects.annotations(pod).get(keys.GROUP_TOTAL) for pod in self.alive}
        fitting = [pod for role, each in roles.items() if role for pod in each if pods.alive(pod)]
        return not fitting or str(sum(each.count for each in workload.pod_sets)) not in totals

    def _count_successes(
        self, workload: records.Workload, roles: dict[str, list[Object]]
    ) -> tuple[collections.Counter[str], Object]:
        """By role, with the Workload patch that notes those being deleted. Frees the Pods that need not stay."""
        noted = set(workload.annotations.get(keys.SUCCEEDED_PODS, "").split())
        present = {
            f"{role}/{pod['metadata']['uid'][:13]}": pod
            for role, each in roles.items()
            for pod in each
            if role and not self.serving and _succeeded(pod)
        }
        self._free_leavers(sparing=[pod for entry, pod in present.items() if entry not in noted])
        leaving = {entry for entry, pod in present.items() if objects.deleting(pod)}
        note = {"metadata": {"annotations": {keys.SUCCEEDED_PODS: " ".join(sorted(noted | leaving))}}}
        done = collections.Counter(entry.partition("/")[0] for entry in noted | present.keys())
        return done, note if leaving - noted else {}

    def _delete_surplus(
        self, workload: records.Workload, roles: dict[str, list[Object]], done: collections.Counter[str]
    ) -> set[str]:
        """The UIDs of those that were still gated. The others use quota until they are gone."""
        gated = set()
        for pod_set in workload.pod_sets:
            alive = [pod for pod in roles.get(pod_set.name, ()) if pods.alive(pod)]
            for pod in alive[max(0, pod_set.count - done[pod_set.name]) :]:
                if not (pods.gated(pod) or workloads.entitled(workload)):
                    continue  # it is being evicted anyway
                notice = plans.Notice(pod, "ExcessPodDeleted", f"Group {self.name} has enough Pods of this role")
                self.plan.delete(resources.PODS, pod, notice)
                if pods.gated(pod):
                    gated.add(pod["metadata"]["uid"])
        return gated
