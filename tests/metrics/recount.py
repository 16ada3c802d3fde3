"""Every gauge worked out a second time, from the stored objects alone. It shares no code with the manager."""

import math
from collections import Counter, defaultdict
from datetime import datetime

from tests.core.builders import NAMESPACE
from tests.core.driver import condition, holds

UNPLACED = "root.@unplaced@"


def number(quantity):
    return float(quantity[:-1]) / 1000 if str(quantity).endswith("m") else float(quantity)


class Recount:
    """`series` is {name: {label values: value}}, with or without zeros. It holds for a world that has settled."""

    def __init__(self, world):
        self.world, self.series, self.held = world, defaultdict(Counter), Counter()
        self.queues, self.local_queues, cohorts = (
            {name: body for (each, name), body in world.objects.items() if each == kind}
            for kind in ("ClusterQueue", "LocalQueue", "Cohort")
        )
        self.specs = {name: body["spec"] for name, body in (self.queues | cohorts).items()}
        self.parents = {name: s.get("cohortName") or s.get("parentName") for name, s in self.specs.items()}
        self.cohorts = set(cohorts) | set(filter(None, self.parents.values()))
        for name in self.queues:
            self._queue(name)
        for name in self.local_queues:
            self._local(name)
        for name in self.cohorts:
            self._cohort(name)
        for name in (*self.queues, *self.cohorts):
            for (_, resource), (nominal, *_) in self._quotas(name).items():
                self._yunikorn([self._path(each) for each in self._lineage(name)], "guaranteed", resource, nominal)
                self._yunikorn(["root"], "max", resource, nominal)
        for body in world.workloads().values():
            self._workload(body)
        if world.config.fair_sharing:
            self._shares()

    def _lineage(self, name):
        return [name, *self._lineage(self.parents.get(name))] if name else []

    def _path(self, name):
        return ".".join(["root", *reversed(self._lineage(name))])

    def _children(self, name):
        return [child for child, parent in self.parents.items() if parent == name]

    def _quotas(self, name):
        fields = "nominalQuota", "borrowingLimit", "lendingLimit"
        return {
            (flavor["name"], each["name"]): [each.get(field, math.inf) for field in fields]
            for group in self.specs.get(name, {}).get("resourceGroups", [])
            for flavor in group["flavors"]
            for each in flavor["resources"]
        }

    def _own(self, name, pair):
        return self._quotas(name).get(pair, (0, math.inf, math.inf))

    def _pairs(self, name):
        return set(self._quotas(name)).union(*map(self._pairs, self._children(name)))

    def _total(self, name, pair):
        return self._own(name, pair)[0] + sum(self._total(child, pair) for child in self._children(name))

    def _quota(self, name, pair):
        lent = (self._quota(child, pair) - self._kept(child, pair) for child in self._children(name))
        return self._own(name, pair)[0] + sum(lent)

    def _kept(self, name, pair):
        return max(0, self._quota(name, pair) - self._own(name, pair)[2])

    def _cap(self, name, pair):
        if not (parent := self.parents.get(name)):
            return self._quota(name, pair)
        return min(self._kept(name, pair) + self._cap(parent, pair), self._quota(name, pair) + self._own(name, pair)[1])

    def _yunikorn(self, paths, state, resource, amount):
        for path in paths:
            labels, scale = ((path, state, "vcore"), 1000) if resource == "cpu" else ((path, state, resource), 1)
            self.series["yunikorn_queue_resource"][labels] += amount * scale

    def _queue(self, name):
        body, parent, series = self.queues[name], self.parents[name] or "", self.series
        active = condition(body, "Active")
        status = "active" if active["status"] == "True" else "pending"
        series["kueue_cluster_queue_status"][name, "terminating" if _deleting(body) else status] = 1
        series["sluiceway_cluster_queue_inactive"][name, active["reason"]] = int(status != "active")
        series["kueue_cluster_queue_info"][name, parent, parent and self._lineage(name)[-1]] = 1
        for pair, amounts in self._quotas(name).items():
            for field, amount in zip(("nominal_quota", "borrowing_limit", "lending_limit"), amounts, strict=True):
                series[f"kueue_cluster_queue_{field}"][parent, name, *pair] = amount
            self._yunikorn([self._path(name)], "max", pair[1], self._cap(name, pair))

    def _local(self, name):
        self.series["kueue_local_queue_status"][
            name, NAMESPACE, condition(self.local_queues[name], "Active")["status"]
        ] = 1

    def _cohort(self, name):
        self.series["kueue_cohort_info"][name, self.parents.get(name) or "", self._lineage(name)[-1]] = 1
        for pair in self._pairs(name):
            self.series["kueue_cohort_subtree_quota"][name, *pair] = self._quota(name, pair)
            most = self._cap(name, pair) + self._total(name, pair) - self._quota(name, pair)
            self._yunikorn([self._path(name)], "max", pair[1], most)

    def _workload(self, body):
        spec, admission = body["spec"], body.get("status", {}).get("admission")
        local = spec["queueName"] if spec["queueName"] in self.local_queues else None
        fed = local and self.local_queues[local]["spec"]["clusterQueue"]
        home = admission["clusterQueue"] if admission else fed
        queue = home if home in self.queues else None
        paths = ["root", *(map(self._path, self._lineage(queue)) if queue else [UNPLACED])]
        own = (fed, f"{NAMESPACE}/{local}") if fed in self.queues else None

        def count(name):
            self.series[f"kueue_{name}"][queue,] += bool(queue)
            self.series[f"kueue_local_queue_{name}"][local, NAMESPACE] += bool(local)

        if holds(body, "Finished"):
            count("finished_workloads")
            return
        if admission:
            state = self._holder(body, queue, local, paths, count)
        else:
            state = "accepted" if queue and spec.get("active", True) else "new"
            self._waiter(body, queue, local, own, paths, count)
        self.series["yunikorn_queue_app"][paths[1], state] += 1
        self.series["yunikorn_scheduler_application_total"][state,] += state not in ("new", "accepted")

    def _holder(self, body, queue, local, paths, count):
        series, evicted, cohorts = self.series, holds(body, "Evicted"), self._lineage(queue)[1:]
        count("reserving_active_workloads")
        count("admitted_active_workloads")
        for cohort in cohorts:
            series["kueue_cohort_subtree_admitted_active_workloads"][cohort,] += 1
        pods = 0
        for each in body["status"]["admission"]["podSetAssignments"]:
            left = min(each["count"], _wanted(body)[each["name"]])
            pods += left
            held = {
                name: number(amount) * left / (each["count"] or 1) for name, amount in each["resourceUsage"].items()
            }
            for resource, amount in (held | {"pods": left}).items():
                for state in ("allocated", "preempting")[: 2 if evicted and evicted["reason"] == "Preempted" else 1]:
                    self._yunikorn(paths, state, resource, amount)
            for resource, flavor in each["flavors"].items():
                pair, amount = (flavor, resource), held[resource]
                self.held[queue, pair] += amount
                for kind in ("reservation", "usage"):
                    if queue and pair in self._pairs(queue):
                        series[f"kueue_cluster_queue_resource_{kind}"][self.parents[queue] or "", queue, *pair] += (
                            amount
                        )
                    if local and pair in self._pairs_of_local(local):
                        series[f"kueue_local_queue_resource_{kind}"][local, NAMESPACE, *pair] += amount
                for cohort in cohorts:
                    series["kueue_cohort_subtree_resource_reservations"][cohort, *pair] += amount
        return "resuming" if evicted else "running" if pods else "completing"

    def _waiter(self, body, queue, local, own, paths, count):
        series = self.series
        series["sluiceway_waiting_workloads"][queue or "",] += 1
        series["sluiceway_local_queue_waiting_workloads"][own] += bool(own)
        why = tuple(condition(body, kind)["reason"] for kind in ("Admitted", "QuotaReserved"))
        series["kueue_unadmitted_workloads"][queue, *why] += bool(queue)
        series["kueue_local_queue_unadmitted_workloads"][local, NAMESPACE, queue or "", *why] += bool(local)
        if not body["spec"].get("active", True):
            return
        if local and self.local_queues[local]["spec"].get("stopPolicy", "None") != "None":
            return
        count("pending_workloads")
        series["sluiceway_pending_workloads"][own] += bool(own)
        requeued = condition(body, "Requeued")
        since = requeued["lastTransitionTime"] if requeued else body["metadata"]["creationTimestamp"]
        age = self.world.now - datetime.fromisoformat(since).timestamp()
        for name, labels in (("sluiceway", (queue or "",)), ("sluiceway_local_queue", own)):
            ages = series[f"{name}_oldest_waiting_seconds"]
            ages[labels] = max(ages[labels], age if labels else 0)
        for pod_set in body["spec"]["podSets"]:
            pods, (container,) = _wanted(body)[pod_set["name"]], pod_set["template"]["spec"]["containers"]
            self._yunikorn(paths, "pending", "pods", pods)
            for resource, amount in container["resources"]["requests"].items():
                self._yunikorn(paths, "pending", resource, amount * pods)
                series["kueue_cluster_queue_resource_pending"][queue, resource] += amount * pods * bool(queue)

    def _pairs_of_local(self, local):
        queue = self.local_queues[local]["spec"]["clusterQueue"]
        return self._pairs(queue) if queue in self.queues else ()

    def _used(self, name, pair):
        if name in self.queues:
            return self.held[name, pair]
        return sum(max(0, self._used(child, pair) - self._kept(child, pair)) for child in self._children(name))

    def _shares(self):
        for name, parent in self.parents.items():
            borrowed, lendable = Counter(), Counter()
            for pair in self._pairs(self._lineage(name)[-1]) if parent else ():
                lendable[pair[1]] += self._cap(parent, pair)
                if pair in self._pairs(name):
                    borrowed[pair[1]] += max(0, self._used(name, pair) - self._quota(name, pair))
            ratio = max((1000 * borrowed[each] / amount for each, amount in lendable.items() if amount), default=0)
            weight = self.specs[name].get("fairSharing", {}).get("weight", 1)
            if name in self.queues:
                share = ratio and (ratio / weight if weight else math.nan)
                self.series["kueue_cluster_queue_weighted_share"][name, parent] = share
            else:
                self.series["kueue_cohort_weighted_share"][name,] = ratio


def _deleting(body):
    return "deletionTimestamp" in body["metadata"]


def _wanted(body):
    done = {each["name"]: each["count"] for each in body.get("status", {}).get("reclaimablePods", [])}
    return {each["name"]: max(0, each["count"] - done.get(each["name"], 0)) for each in body["spec"]["podSets"]}
