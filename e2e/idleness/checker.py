"""At rest, every waiting workload either cannot start, or is held by a named rule that will end.

Each stored cause has a test of its own. A test passes what it cannot judge, such as pods with node selectors, or a
preemption that needs a real search. Whatever it reports is a fault.
"""

from collections import Counter

from e2e.idleness import displacing, own_holds, reserving, stored

SHORT = ("InsufficientQuota", "NoPlacement")
WIDEST_MARGIN = 125  # in percent: damping keeps no queue further below its share


def faults(bodies, now, *, fair_sharing=False, hours_used=None):
    """`hours_used(queues, budget, workload)` gives what a budget has used or set aside, if the caller kept count."""
    checker = _Checker(stored.Cluster(bodies), now, fair_sharing, hours_used)
    found = [(workload, checker.fault(workload)) for workload in checker.waiting]
    found += own_holds.wrongly_running(checker.cluster, now)
    idle = [f"{workload.name} ({workload.cause}: {workload.message}): {fault}" for workload, fault in found if fault]
    return [*checker.reserving.faults(), *idle]


class _Checker:
    def __init__(self, cluster, now, fair_sharing, hours_used):
        self.cluster = cluster
        self.now = now
        self.fair_sharing = fair_sharing
        self.hours_used = hours_used
        self.held = cluster.held()
        self.reserving = reserving.Reserving(cluster, now)
        self.waiting = [workload for workload in cluster.workloads if workload.waits]

    def fault(self, workload):
        if not workload.message or workload.message.rstrip().endswith(":") or workload.cause in (None, "NotTried"):
            return "it has no reason"
        if workload.cause in ("InsufficientQuota", "NeverFits", "Reservation") and (
            unused := self.reserving.unused_grant(workload)
        ):
            return unused
        check = {
            "Reservation": self.reserving.false_excuse,
            "InsufficientQuota": self.lacks_quota,
            "NoPlacement": self.lacks_place,
            "NeverFits": self.never_fits,
            "BehindBlockedHead": self.behind_head,
            "HeldForAnother": self.held_for_another,
            "LimitReached": self.at_limit,
            "BudgetSpent": self.out_of_budget,
            "Preempting": self.preempts,
            "NoQueue": self.has_no_queue,
            **own_holds.checks(self.cluster, self.now),
        }.get(workload.cause)
        return check and check(workload)

    # The causes

    def lacks_quota(self, workload):
        if self.stopping(workload):
            return None  # quota that looks free may be a preemptor's
        if flavors := self.flavors_with_quota(workload, self.held):
            return f"it has quota in flavor {flavors[0]}"
        return self.could_preempt(workload) or displacing.could_take_place(self, workload)

    def lacks_place(self, workload):
        if self.stopping(workload):
            return None
        if self.could_run(workload, self.held):
            return "it has quota and a place"
        return displacing.could_move_one(self, workload)

    def never_fits(self, workload):
        limits = self.policy(workload).get("limits", {}).values()
        if not any(_exceeds(limit, workload, []) for limit in limits) and self.flavors_with_quota(workload, Counter()):
            return "it would fit if nothing ran"
        return None

    def behind_head(self, workload):
        if not self.is_strict(workload.queue):
            return "its queue lets others pass"
        heads = [other for other in self.waiting if other.queue == workload.queue and self.blocks(other)]
        if not any(self.may_be_ahead(head, workload) for head in heads):
            return "no blocked workload is ahead of it"
        return None

    def held_for_another(self, workload):
        if "reserved" not in workload.message:
            keepers = (other for other in self.in_tree(workload) if other.queue != workload.queue)
            if self.stopping(workload) or any(self.is_strict(other.queue) and self.blocks(other) for other in keepers):
                return None
            return "no strict head of another queue is blocked"
        owners = [other for other in self.in_tree(workload) if self.may_have_reservation(other)]
        if any(self.binds(owner, workload) for owner in owners):
            return None
        return "no workload can have a reservation that binds it"

    def at_limit(self, workload):
        if "reserved" in workload.message:
            owners = (other for other in self.waiting if other.queue == workload.queue and other is not workload)
            if any(self.has_waited(owner) and self.may_be_ahead(owner, workload) for owner in owners):
                return None
            return "no earlier workload can have a reservation"
        return None if self.limits_reached(workload) else "no limit is reached"

    def out_of_budget(self, workload):
        return None if self.hours_used is None or self.lacks_budget(workload) else "its budgets have enough left"

    def preempts(self, workload):
        return None if self.stopping(workload) else "no victim is stopping"

    def has_no_queue(self, workload):
        return "its queues exist" if workload.queue in self.cluster.all("ClusterQueue") else None

    # What they rest on

    def policy(self, workload):
        return self.cluster.policy(workload.queue)

    def in_tree(self, workload):
        root = self.cluster.root(workload.queue)
        return [other for other in self.waiting if other is not workload and self.cluster.root(other.queue) == root]

    def stopping(self, workload):
        leaving = (other for other in self.cluster.running if "Evicted" in other.true)
        shares_nodes = bool(self.cluster.all("Topology"))
        return any(shares_nodes or self.cluster.root(o.queue) == self.cluster.root(workload.queue) for o in leaving)

    def is_strict(self, queue):
        strict = self.cluster.spec("ClusterQueue", queue).get("queueingStrategy") == "StrictFIFO"
        return strict and "backfill" not in self.cluster.policy(queue)

    def blocks(self, head):
        if head.cause == "LimitReached":
            return self.limits_reached(head) == ["queue"]
        return head.cause in (*SHORT, "NeverFits", "Preempting", "HeldForAnother", "Reservation")

    def may_be_ahead(self, first, second):
        """Only priority and age are compared, so any rule that moves the order passes."""
        policy = self.policy(first)
        scope = self.cluster.spec("ClusterQueue", first.queue).get("admissionScope")
        if scope or "aging" in policy or "budgets" in policy or "Evicted" in second.true:
            return True
        takes_turns = "turnSeconds" in policy.get("resumable", {}) or policy.get("backfill", {}).get("smallestFirst")
        if takes_turns or (policy.get("fairShare", {}).get("users") and first.user != second.user):
            return first.priority >= second.priority
        return (-first.priority, first.created) <= (-second.priority, second.created)

    def has_waited(self, workload):
        backfill = self.policy(workload).get("backfill")
        strict = self.cluster.spec("ClusterQueue", workload.queue).get("queueingStrategy") == "StrictFIFO"
        since = workload.created
        if displacing.resumption(self.policy(workload), workload):
            since += workload.status.get("accumulatedPastExecutionTimeSeconds", 0)
        return backfill is not None and (strict or since + backfill["reserveAfterSeconds"] <= self.now)

    def may_have_reservation(self, workload):
        """It must wait for nothing but what the reservation will bring."""
        if not self.has_waited(workload) or set(self.limits_reached(workload)) - {"queue"}:
            return False
        lacks_budget = self.hours_used is not None and self.lacks_budget(workload)
        return not lacks_budget and workload.cause in (*SHORT, "HeldForAnother", "LimitReached", "Reservation")

    def binds(self, owner, workload):
        if owner.queue == workload.queue:
            return not self.policy(owner)["backfill"].get("atOwnRisk") and self.may_be_ahead(owner, workload)
        if not self.stopping(workload) and self.could_run(workload, self.held, borrowing=False):
            return False
        if self.compares_shares(workload) and not self.stopping(workload):
            return self.cluster.share(self.held, owner.queue) <= self.cluster.share(self.held, workload.queue)
        return True

    def compares_shares(self, workload):
        """Only in a cohort with no other cohort above or below it, and with no past to add."""
        root = self.cluster.root(workload.queue)
        flat = all(kind == "ClusterQueue" for (kind, _), parent in self.cluster.parents.items() if parent == root)
        policies = (body["spec"] for body in self.cluster.all("QueuePolicy").values())
        with_past = any(policy.get("fairShare", {}).get("pastBorrowing") for policy in policies)
        return self.fair_sharing and root[0] == "Cohort" and flat and not with_past and not self.reserving.active

    def limits_reached(self, workload):
        holding = [*self.cluster.running, *(other for other in self.waiting if other.cause == "Preempting")]
        in_queue = [other for other in holding if other.queue == workload.queue]
        pooled = self.cluster.under_same_policy(workload.queue)
        scopes = {
            "perUser": [other for other in holding if other.user == workload.user and other.queue in pooled],
            "perLocalQueue": [other for other in in_queue if other.local == workload.local],
            "queue": in_queue,
        }
        limits = self.policy(workload).get("limits", {})
        return [name for name, others in scopes.items() if name in limits and _exceeds(limits[name], workload, others)]

    def lacks_budget(self, workload):
        declared = workload.spec.get("maximumExecutionTimeSeconds")
        for budget in self.policy(workload).get("budgets", []):
            size = workload.least()[budget["resource"]]
            if size and budget.get("whenSpent", "Wait") in ("Wait", "Stop"):
                of_user = budget.get("scope") == "User"
                queues = self.cluster.under_same_policy(workload.queue) if of_user else {workload.queue}
                left = stored.amount(budget["hours"]) - self.hours_used(queues, budget, workload)
                run = declared and declared - workload.status.get("accumulatedPastExecutionTimeSeconds", 0)
                if left <= 0 or (run and size * run > left * 3600):
                    return True
        return False

    def flavors_with_quota(self, workload, held, *, borrowing=True):
        """Those in which all its pod sets fit together. None is claimed where the choice is not that simple."""
        groups = self.cluster.spec("ClusterQueue", workload.queue).get("resourceGroups", [])
        pod_sets = [pod_set for pod_set, _, _ in workload.pod_sets()]
        if len(groups) != 1 or any(pod_set["template"]["spec"].keys() & _CHOOSY for pod_set in pod_sets):
            return []
        covered = groups[0]["coveredResources"]
        least = {name: size for name, size in workload.least().items() if name != "pods" or name in covered}
        flavors = {
            flavor["name"]: self.cluster.spec("ResourceFlavor", flavor["name"]) for flavor in groups[0]["flavors"]
        }
        if only := workload.annotations.get("kueue.x-k8s.io/workload-allowed-resource-flavors"):  # a variant
            flavors = {name: spec for name, spec in flavors.items() if name == only}
        if not least.keys() <= set(covered) or (len(pod_sets) > 1 and len(flavors) > 1):
            return []
        asks_for_place = any(pod_set.get("topologyRequest") for pod_set in pod_sets)
        placed = asks_for_place or all("topologyName" in spec for spec in flavors.values())

        def most(pair):
            free = self.cluster.available(held, workload.queue, pair)
            own = self.cluster.nominal(workload.queue, pair) - held[workload.queue, *pair]
            return free if borrowing else min(free, own)

        usable = (
            name for name, spec in flavors.items() if ("topologyName" in spec) == placed and "nodeTaints" not in spec
        )
        return [flavor for flavor in usable if all(size <= most((flavor, name)) for name, size in least.items())]

    def could_run(self, workload, held, *, borrowing=True):
        for flavor in self.flavors_with_quota(workload, held, borrowing=borrowing):
            if "topologyName" not in self.cluster.spec("ResourceFlavor", flavor):
                return True
            simple = len(workload.spec["podSets"]) == 1 and not self.cluster.all("Pod")
            if simple and self.cluster.has_place(workload, flavor):
                return True
        return False

    def could_preempt(self, workload):
        """In three plain cases, which need no search."""
        policy = self.policy(workload)
        if "chain of evictions" in workload.message or "budgets" in policy or self.cluster.all("Topology"):
            return None
        preemption = self.cluster.spec("ClusterQueue", workload.queue).get("preemption", {})
        exposed = [other for other in self.cluster.running if self.is_exposed(other)]
        if preemption.get("withinClusterQueue", "Never") != "Never" and "aging" not in policy:
            lower = [other for other in exposed if other.queue == workload.queue and other.priority < workload.priority]
            if self.flavors_with_quota(workload, self.cluster.held(without=lower), borrowing=False):
                return "it could preempt lower priorities of its own queue"
        if preemption.get("reclaimWithinCohort") != "Any":
            return None
        root = self.cluster.root(workload.queue)
        others = (
            other for other in exposed if other.queue != workload.queue and self.cluster.root(other.queue) == root
        )
        return next(filter(None, (self.could_take(workload, victim) for victim in others)), None)

    def could_take(self, workload, victim):
        after = self.cluster.held(without=[victim])
        parents = {self.cluster.parents["ClusterQueue", queue] for queue in (workload.queue, victim.queue)}
        for flavor in self.flavors_with_quota(workload, after) if len(parents) == 1 else ():
            wanted = {(flavor, name): size for name, size in workload.least().items() if name != "pods"}
            short = [p for p, size in wanted.items() if size > self.cluster.available(self.held, workload.queue, p)]
            if not all(self.held[victim.queue, *pair] > self.cluster.nominal(victim.queue, pair) for pair in short):
                continue
            if flavor in self.flavors_with_quota(workload, after, borrowing=False):
                return f"it could take its own quota back from {victim.name}"
            after.update({(workload.queue, *pair): size for pair, size in wanted.items()})
            if self.compares_shares(workload):
                ours = self.cluster.share(after, workload.queue, WIDEST_MARGIN)
                if ours < self.cluster.share(after, victim.queue):
                    return f"its queue is far below its share, and it could preempt {victim.name}"
            return None
        return None

    def is_exposed(self, workload):
        safe = self.policy(workload).get("runTime", {}).get("minSeconds", 0)
        admitted = workload.true.get("Admitted")
        queue = self.cluster.spec("ClusterQueue", workload.queue)
        if self.reserving.may_be_covered(workload.queue):
            return False
        if not admitted or not queue or queue.get("stopPolicy", "None") != "None":
            return False
        return stored.seconds(admitted["lastTransitionTime"]) + safe <= self.now


_CHOOSY = {"nodeSelector", "affinity", "resourceClaims", "initContainers", "runtimeClassName"}


def _exceeds(limit, workload, others):
    if len(others) + 1 > limit.get("runningWorkloads", len(others) + 1):
        return True
    used = Counter()
    for other in others:
        if other.admission:
            used.update(_by_resource(other.held()))
        else:  # a preemptor, at the largest size that it may have been given
            sizes = ((pod_set["count"], per_pod) for pod_set, _, per_pod in other.pod_sets())
            for count, per_pod in sizes:
                used.update({name: size * count for name, size in per_pod.items()} | {"pods": count})
    wanted = workload.least()
    return any(
        wanted[name] and used[name] + wanted[name] > stored.amount(most)
        for name, most in limit.get("resources", {}).items()
    )


def _by_resource(usage):
    total = Counter()
    for (flavor, name), size in usage.items():
        if name != "pods" or flavor is None:
            total[name] += size
    return total
