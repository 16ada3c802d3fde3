"""Reservations, read a second time from their definition: what must hold at rest, and when they are no excuse."""

import datetime as dt
import math
import re
import zoneinfo
from collections import Counter

from e2e.idleness import stored

DAYS = "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"
SLACK = 10
COMPANIONS = "cpu", "memory", "ephemeral-storage", "pods"


class Reservation:
    def __init__(self, body, now):
        self.name = body["metadata"]["name"]
        self.spec = body["spec"]
        self.queues = self.spec.get("clusterQueues", [])
        self.users = self.spec.get("users", [])
        self.lends = self.spec.get("lendWhileIdle", False)
        self.selector = self.spec.get("nodeSelector", {})
        self.amounts = {
            (self.spec["flavor"], name): stored.amount(size) for name, size in self.spec.get("resources", {}).items()
        }
        self.windows = [(start, end) for start, end in _windows(self.spec, now) if end > now]
        self.is_active = any(start <= now for start, _ in self.windows)
        self.next_start = min((start for start, _ in self.windows if start > now), default=math.inf)

    def names(self, queue, user):
        return bool(self.queues or self.users) and queue in (self.queues or [queue]) and user in (self.users or [user])

    def is_for(self, workload):
        return self.names(workload.queue, workload.user)


class Reserving:
    def __init__(self, cluster, now):
        self.cluster = cluster
        self.now = now
        every = (Reservation(body, now) for body in cluster.all("Reservation").values())
        self.live = [reservation for reservation in every if reservation.windows]
        self.active = [reservation for reservation in self.live if reservation.is_active]
        self.staying = [workload for workload in cluster.running if "Evicted" not in workload.true]

    def faults(self):
        """Nobody else is on what is active, unless it is being evicted."""
        for reservation in self.active:
            others = [
                workload
                for workload in self.staying
                if not any(one.is_for(workload) for one in self.active)
                and not (reservation.lends and self.yields(workload))
            ]
            for workload in others if reservation.selector else ():
                if workload.hosts() & self.hosts(reservation):
                    yield f"{workload.name} runs on the nodes of Reservation {reservation.name}"
            for pair, size in reservation.amounts.items():
                if root := self.only_tree(reservation, pair):
                    held = sum(other.held()[pair] for other in others if self.cluster.root(other.queue) == root)
                    if held > max(0, self.total(root, pair) - size):
                        yield f"others hold {held} {pair[1]}, which leaves too little for {reservation.name}"

    def may_be_covered(self, queue):
        running = (workload for workload in self.cluster.running if workload.queue == queue)
        return any(reservation.is_for(workload) for workload in running for reservation in self.active)

    def false_excuse(self, workload):
        """For one that is said to wait for a Reservation."""
        named = re.search(r"Reservation ([-a-z0-9.]+)", workload.message)
        if not named or named[1] not in {reservation.name for reservation in self.live}:
            return "it names no Reservation that is active or will be"
        if "too large" in workload.message:
            return None if any(one.is_for(workload) for one in self.live) else "no Reservation is for it"
        lead = max(_grace(other) for other in (workload, *self.cluster.running)) + SLACK
        reach = lead if self.yields(workload) else max(lead, self.limit(workload) + _grace(workload) + SLACK)
        bearing = [one for one in self.live if one.is_active or one.next_start <= self.now + reach]
        if not bearing:
            return "no Reservation is active, or starts while it could not give way"
        if self.cluster.all("Topology") or len(self.cluster.running) > len(self.staying):
            return None
        root = self.cluster.root(workload.queue)
        held = Counter()
        for other in self.cluster.running:
            if self.cluster.root(other.queue) == root:
                held.update(other.held())
        if any(one.selector for one in bearing) or any(other.cause == "Preempting" for other in self.cluster.workloads):
            return None
        wanted = workload.least()
        if any(name not in COMPANIONS for one in bearing for _, name in one.amounts) and wanted.keys() & {
            "cpu",
            "memory",
        }:
            return None  # devices bring their share of those
        pairs = [(pair, size) for one in bearing for pair, size in one.amounts.items()]
        aside = {pair: sum(size for other, size in pairs if other == pair) for pair, _ in pairs}
        if all(held[pair] + wanted[pair[1]] + size <= self.total(root, pair) for pair, size in aside.items()):
            return "it fits beside all Reservations at once"
        return None

    def unused_grant(self, workload):
        """In the plain case: one Reservation, of all that the workload asks for, with nothing else to hold it back."""
        if len(self.live) != 1 or not self.active or len(self.cluster.running) > len(self.staying):
            return None
        (reservation,) = self.active
        wanted = {name: size for name, size in workload.least().items() if name != "pods"}
        flavor = reservation.spec.get("flavor")
        if not reservation.is_for(workload) or {(flavor, name) for name in wanted} - reservation.amounts.keys():
            return None
        if self.cluster.all("Topology") or (self.cluster.all("QueuePolicy") and workload.cause != "Reservation"):
            return None
        if "chain of evictions" in workload.message or reservation.next_start < self.now + 3600:
            return None
        if any(other.cause == "Preempting" for other in self.cluster.workloads):
            return None
        for name, size in wanted.items():
            pair = flavor, name
            root = self.only_tree(reservation, pair)
            if (
                root != self.cluster.root(workload.queue)
                or (("ClusterQueue", workload.queue), pair) not in self.cluster.quotas
            ):
                return None
            theirs = (
                other for other in self.staying if reservation.is_for(other) and self.cluster.root(other.queue) == root
            )
            if sum(other.held()[pair] for other in theirs) + size > min(
                reservation.amounts[pair], self.total(root, pair)
            ):
                return None
        return f"Reservation {reservation.name} has enough for it"

    def yields(self, workload):
        by_queue = self.cluster.policy(workload.queue).get("resumable", {}).get("checkpoint")
        resumes = by_queue or "sluiceway.dev/checkpoint" in workload.annotations
        return bool(resumes) or workload.annotations.get("sluiceway.dev/at-own-risk") == "true"

    def limit(self, workload):
        """No less than the run that it is granted."""
        if self.cluster.spec("ClusterQueue", workload.queue).get("admissionChecksStrategy"):
            return math.inf
        run = self.cluster.policy(workload.queue).get("runTime", {})
        declared = workload.spec.get("maximumExecutionTimeSeconds") or run.get("defaultSeconds") or math.inf
        return min(declared, run.get("maxSeconds", math.inf))

    def hosts(self, reservation):
        labels = self.cluster.spec("ResourceFlavor", reservation.spec.get("flavor")).get("nodeLabels", {})
        wanted = {*reservation.selector.items(), *labels.items()}
        every = (node["metadata"]["labels"] for node in self.cluster.all("Node").values())
        return {node[stored.HOSTNAME] for node in every if wanted <= node.items()}

    def total(self, root, pair):
        def root_of(node):
            return root_of(self.cluster.parents[node]) if node in self.cluster.parents else node

        return sum(
            quota[0] for (node, of), quota in self.cluster.quotas.items() if of == pair and root_of(node) == root
        )

    def only_tree(self, reservation, pair):
        """None if it is spread over several."""
        queues = reservation.queues or self.cluster.all("ClusterQueue")
        roots = {self.cluster.root(queue) for queue in queues if (("ClusterQueue", queue), pair) in self.cluster.quotas}
        return roots.pop() if len(roots) == 1 else None


def _grace(workload):
    return max(
        pod_set["template"]["spec"].get("terminationGracePeriodSeconds", 30) for pod_set in workload.spec["podSets"]
    )


def _windows(spec, now):
    """Day by day from the first, until two weeks from now."""
    start, end = (dt.datetime.fromisoformat(spec[key]) for key in ("start", "end"))
    repeat = spec.get("repeat")
    if not repeat:
        yield start.timestamp(), end.timestamp()
        return
    zone = zoneinfo.ZoneInfo(repeat["timeZone"])
    start, end = start.astimezone(zone), end.astimezone(zone)
    last = min(max(now, start.timestamp()) + 14 * 86400, stored.seconds(repeat.get("until", "9000-01-01T00:00:00Z")))
    step = dt.timedelta(days=1 if repeat["every"] == "Day" else 7)
    while start.timestamp() <= last:
        if DAYS[start.weekday()] in repeat.get("days", DAYS):
            yield start.timestamp(), end.timestamp()
        start += step
        end += step
