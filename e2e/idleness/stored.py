"""A cluster's stored objects, read straight from the definitions of quota, limits and nodes."""

import datetime as dt
import functools
import math
from collections import Counter
from fractions import Fraction

from e2e.support import states

HOSTNAME = "kubernetes.io/hostname"


def amount(quantity):
    return Fraction(states.number(quantity))


def seconds(stamp):
    return dt.datetime.fromisoformat(stamp).timestamp()


class Workload:
    def __init__(self, body):
        metadata = body["metadata"]
        self.spec = body["spec"]
        self.status = body.get("status", {})
        self.true = states.holding(body)
        self.name = metadata["name"]
        self.local = metadata.get("namespace"), self.spec.get("queueName")
        self.user = metadata.get("annotations", {}).get("sluiceway.dev/submitter", "")
        self.annotations = metadata.get("annotations", {})
        let_in = (self.annotations.get(f"sluiceway.dev/{key}") for key in ("eligible-at", "not-before"))
        self.created = max(map(seconds, filter(None, (metadata["creationTimestamp"], *let_in))))
        self.jobs = [f"{owner['kind'].lower()}/{owner['name']}" for owner in metadata.get("ownerReferences", [])]
        self.priority = self.spec.get("priority", 0)
        self.cause = self.status.get("pendingCause")
        self.avoided = {(node["label"], node["name"]) for node in self.status.get("avoidedNodes", [])}
        reserved = [c for c in self.status.get("conditions", []) if c["type"] == "QuotaReserved"]
        self.message = reserved[0]["message"] if reserved else ""
        released = "Finished" in self.true or not (self.spec.get("active", True) or metadata.get("ownerReferences"))
        self.admission = self.status.get("admission") if "QuotaReserved" in self.true and not released else None
        self.waits = not ("QuotaReserved" in self.true or "Finished" in self.true or "deletionTimestamp" in metadata)
        self.queue = None

    @property
    def done(self):
        return Counter({pods["name"]: pods["count"] for pods in self.status.get("reclaimablePods", [])})

    def held(self):
        """By (flavor, resource), and its pods under (None, "pods")."""
        usage = Counter()
        counts = {pod_set["name"]: pod_set["count"] for pod_set in self.spec["podSets"]}
        for part in self.admission["podSetAssignments"]:
            granted = part.get("count", counts[part["name"]])
            left = max(0, min(granted, counts[part["name"]] - self.done[part["name"]]))
            usage[None, "pods"] += left
            for resource, flavor in part.get("flavors", {}).items():
                usage[flavor, resource] += amount(part["resourceUsage"][resource]) * left / (granted or 1)
        return usage

    def pod_sets(self):
        """Each with the fewest pods that it accepts, and what one of them requests."""
        for pod_set in self.spec["podSets"]:
            per_pod = Counter()
            for container in pod_set["template"]["spec"]["containers"]:
                given = container.get("resources", {})
                requests = given.get("limits", {}) | given.get("requests", {})
                per_pod.update({name: amount(size) for name, size in requests.items()})
            count = max(0, pod_set["count"] - self.done[pod_set["name"]])
            yield pod_set, min(count, pod_set.get("minCount", count)), per_pod

    def hosts(self):
        placed = (part.get("topologyAssignment", {"slices": []}) for part in self.admission["podSetAssignments"])
        return {domain.rpartition(",")[2] for placement in placed for domain in states.domains(placement)}

    def least(self):
        total = Counter()
        for _, count, per_pod in self.pod_sets():
            total.update({name: size * count for name, size in per_pod.items()} | {"pods": count})
        return +total


class Cluster:
    def __init__(self, bodies):
        self.by_kind = {}
        for body in bodies:
            metadata = body["metadata"]
            key = (metadata["namespace"], metadata["name"]) if metadata.get("namespace") else metadata["name"]
            self.by_kind.setdefault(body["kind"], {})[key] = body
        self.workloads = [Workload(body) for body in self.all("Workload").values()]
        for workload in self.workloads:
            local = self.spec("LocalQueue", workload.local)
            workload.queue = workload.admission["clusterQueue"] if workload.admission else local.get("clusterQueue")
        self.running = [workload for workload in self.workloads if workload.admission]
        self.parents = {}
        self.policy_name = functools.cache(self.policy_name)
        self.quotas = {}
        for kind, field in (("ClusterQueue", "cohortName"), ("Cohort", "parentName")):
            for name, body in self.all(kind).items():
                self._read_quota((kind, name), body["spec"], field)

    def all(self, kind):
        return self.by_kind.get(kind, {})

    def spec(self, kind, key):
        return self.all(kind).get(key, {}).get("spec") or {}

    def policy_name(self, queue):
        specs = {name: body.get("spec") or {} for name, body in self.all("QueuePolicy").items()}
        if queue in specs and "clusterQueueSelector" not in specs[queue]:
            return queue
        if queue not in self.all("ClusterQueue"):
            return None
        labels = self.all("ClusterQueue")[queue]["metadata"].get("labels", {})
        matching = []
        for name, spec in specs.items():
            if "clusterQueueSelector" in spec:
                passed = list(_label_tests(spec["clusterQueueSelector"], labels))
                matching += [(-len(passed), name)] if all(passed) else []
        return min(matching)[1] if matching else None

    def policy(self, queue):
        return self.spec("QueuePolicy", self.policy_name(queue))

    def under_same_policy(self, queue):
        name = self.policy_name(queue)
        return {queue} | {other for other in self.all("ClusterQueue") if name and self.policy_name(other) == name}

    def root(self, queue):
        node = "ClusterQueue", queue
        while node in self.parents:
            node = self.parents[node]
        return node

    def held(self, without=()):
        """By (queue, flavor, resource)."""
        total = Counter()
        for workload in self.running:
            if workload not in without:
                total.update({(workload.queue, *pair): size for pair, size in workload.held().items()})
        return total

    def nominal(self, queue, pair):
        return self._own(("ClusterQueue", queue), pair)[0]

    def available(self, held, queue, pair):
        return self._available(held, ("ClusterQueue", queue), pair)

    def share(self, held, queue, percent=100):
        """Among the queues of one cohort that has no parent, if the queue used this part of what it does."""
        node = "ClusterQueue", queue
        borrowed = Counter()
        lendable = Counter()
        for pair in {pair for member, pair in self.quotas if self.parents.get(member, member) == self.parents[node]}:
            lendable[pair[1]] += self._quota(self.parents[node], pair)
            borrowed[pair[1]] += max(0, held[queue, *pair] * Fraction(percent, 100) - self.nominal(queue, pair))
        ratio = max((size / lendable[name] for name, size in borrowed.items() if lendable[name]), default=0)
        weight = amount(self.spec("ClusterQueue", queue).get("fairSharing", {}).get("weight", 1))
        return ratio and (ratio / weight if weight else math.inf)

    def has_place(self, workload, flavor, *, without=None, on=None):
        """For a workload of one pod set, on the nodes that no placed workload takes. `on` says which may be used."""
        ((pod_set, count, per_pod),) = workload.pod_sets()
        taken = Counter()
        for other in (other for other in self.running if other is not without):
            sizes = {pod_set["name"]: per_pod for pod_set, _, per_pod in other.pod_sets()}
            for part in other.admission["podSetAssignments"]:
                for domain, pods in states.domains(part.get("topologyAssignment", {"slices": []})).items():
                    host = domain.rpartition(",")[2]
                    taken.update({(host, name): size * pods for name, size in sizes[part["name"]].items()})
        room = Counter()
        for node in self.all("Node").values():
            labels = node["metadata"]["labels"]
            ready = "Ready" in states.holding(node) and not {"unschedulable", "taints"} & node.get("spec", {}).keys()
            if (on and not on(labels[HOSTNAME])) or workload.avoided & labels.items():
                continue
            if ready and self.spec("ResourceFlavor", flavor).get("nodeLabels", {}).items() <= labels.items():
                offered = node["status"]["allocatable"]
                free = {name: amount(offered.get(name, 0)) - taken[labels[HOSTNAME], name] for name in +per_pod}
                fitting = min((max(0, size) // per_pod[name] for name, size in free.items()), default=count)
                room[labels.get(pod_set.get("topologyRequest", {}).get("required"))] += fitting
        return max(room.values(), default=0) >= count

    def _read_quota(self, node, spec, parent_field):
        if spec.get(parent_field):
            self.parents[node] = "Cohort", spec[parent_field]
        for flavor in (flavor for group in spec.get("resourceGroups", []) for flavor in group["flavors"]):
            for quota in flavor["resources"]:
                limits = (quota.get(key) for key in ("nominalQuota", "borrowingLimit", "lendingLimit"))
                self.quotas[node, (flavor["name"], quota["name"])] = [
                    None if limit is None else amount(limit) for limit in limits
                ]

    def _children(self, node):
        return [child for child, parent in self.parents.items() if parent == node]

    def _own(self, node, pair):
        return self.quotas.get((node, pair), (0, None, None))

    def _quota(self, node, pair):
        return self._own(node, pair)[0] + sum(self._quota(c, pair) - self._kept(c, pair) for c in self._children(node))

    def _kept(self, node, pair):
        lending = self._own(node, pair)[2]
        return 0 if lending is None else max(0, self._quota(node, pair) - lending)

    def _used(self, held, node, pair):
        if node[0] == "ClusterQueue":
            return held[node[1], *pair]
        return sum(max(0, self._used(held, c, pair) - self._kept(c, pair)) for c in self._children(node))

    def _available(self, held, node, pair):
        quota = self._quota(node, pair)
        kept = self._kept(node, pair)
        used = self._used(held, node, pair)
        if node not in self.parents:
            return quota - used
        borrowing = self._own(node, pair)[1]
        ceiling = math.inf if borrowing is None else quota - kept - max(0, used - kept) + borrowing
        return max(0, kept - used) + min(self._available(held, self.parents[node], pair), ceiling)


def _label_tests(selector, labels):
    yield from (labels.get(key) == value for key, value in selector.get("matchLabels", {}).items())
    for term in selector.get("matchExpressions", []):
        found = labels.get(term["key"]) in term["values"] if term.get("values") else term["key"] in labels
        yield found == (term["operator"] in ("In", "Exists"))
