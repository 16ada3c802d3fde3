"""What kube-scheduler's filters about other pods leave to one pod set: ports, volumes, affinity and anti-affinity."""

from collections import Counter
from collections.abc import Iterable, Sequence

from sluiceway.api import nodes, pod_rules
from sluiceway.core.inputs.storage import Attachment
from sluiceway.core.requests.demands import Demand
from sluiceway.core.topology.domains import DomainTree
from sluiceway.core.topology.inventory import Inventory
from sluiceway.core.topology.neighbours import Meant, Neighbour
from sluiceway.core.topology.node_filter import Mask
from sluiceway.core.topology.node_trial import NodeTrial

# Topology keys that no label can be.
NODE = "(node)"
CLUSTER = "(cluster)"


def domain_of(node: nodes.Node, key: str) -> str | None:
    """None for a node that lacks the label."""
    return node.name if key == NODE else "" if key == CLUSTER else node.labels.get(key)


def applies(inventory: Inventory, demand: Demand, earlier: Sequence[Meant] = ()) -> bool:
    """Whether any other pod, or any pod of its own, can be in its way."""
    pod = demand.traits
    if pod is None:
        return False
    if pod.rules.locks or pod.rules.terms or any(inventory.neighbours.repelling(pod, earlier)):
        return True
    return pod.rules.has_volumes and bool(inventory.storage.sole_claims(pod) or inventory.storage.attachments(pod))


class Allowance:
    """`earlier` are the pods of the same workload that have their places already."""

    def __init__(
        self, inventory: Inventory, tree: DomainTree, pod: pod_rules.Traits, trial: NodeTrial, earlier: Sequence[Meant]
    ) -> None:
        self.objections: dict[str, Mask] = {}  # each rule, and the hosts that it rules out
        self.most: dict[int, int] = {}  # pods, on the hosts that have a limit
        self.apart: set[str] = set()  # topology keys, each domain of which can have one of its pods
        self.together: list[str] = []  # topology keys, on which all its pods must agree
        self.between_own: set[str] = set()  # the rules behind the last three
        self._inventory = inventory
        self._neighbours = inventory.neighbours
        self._tree = tree
        self._pod = pod
        self._trial = trial
        self._earlier = earlier
        self._locks()
        self._anti_affinity()
        self._affinity()
        self._attachments()

    def limit(self, host: int, pods: int) -> None:
        self.most[host] = max(0, min(pods, self.most.get(host, pods)))

    def object(self, rule: str, hosts: Mask) -> None:
        self.objections[rule] = self.objections.get(rule, 0) | (hosts & self._tree.filter.everything)

    def _locks(self) -> None:
        for lock in self._pod.rules.locks:
            users = self._neighbours.using(lock.name, self._earlier)
            kinds = {user.traits.rules for user in users}
            clashing = {rules for rules in kinds if any(map(lock.clashes_with, rules.locks))}
            self.object(lock.name, self._near((user for user in users if user.traits.rules in clashing), NODE))
            if lock.clashes_with(lock):
                self.apart.add(NODE)
                self.between_own.add(lock.name)
        for claim in self._inventory.storage.sole_claims(self._pod):
            users = self._neighbours.using((self._pod.namespace, claim), self._earlier)
            self.object(f"PersistentVolumeClaim {claim}, which another Pod has", self._near(users, CLUSTER))
            self.apart.add(CLUSTER)
            self.between_own.add(f"ReadWriteOncePod on {claim}")

    def _anti_affinity(self) -> None:
        for term in self._pod.rules.anti_affinity:
            selector = term.selector(self._pod)
            selected = self._neighbours.selected(selector, self._earlier)
            self.object("pod anti-affinity", self._near(selected, term.topology_key))
            if selector.matches(self._pod, self._neighbours.namespace_labels):
                self.apart.add(term.topology_key)
                self.between_own.add("pod anti-affinity")
        for key, holders in self._neighbours.repelling(self._pod, self._earlier):
            self.object("another Pod's anti-affinity", self._near(holders, key))

    def _affinity(self) -> None:
        """One Pod must match all the terms. The first of a set that match each other may go anywhere."""
        terms = self._pod.rules.affinity
        if not terms:
            return
        selectors = [term.selector(self._pod) for term in terms]
        keys = [term.topology_key for term in terms]

        def matches_all(pod: pod_rules.Traits) -> bool:
            return all(selector.matches(pod, self._neighbours.namespace_labels) for selector in selectors)

        partners = [pod for pod in self._neighbours.selected(selectors[0], self._earlier) if matches_all(pod.traits)]
        is_first = matches_all(self._pod) and not any(self._domains(partners, key, self._trial) for key in keys)
        # To ask what could be had without some workloads is not to ask that its partners go too.
        trial = self._trial if self._trial.without is None else NodeTrial()
        for key in keys:
            near = self._tree.filter.having(key) if is_first else self._near(partners, key, trial)
            self.object("pod affinity", ~near)
        if is_first:
            self.together = keys
            self.between_own.add("pod affinity")

    def _attachments(self) -> None:
        """A claim counts once on a node, however many Pods there use it."""
        storage = self._inventory.storage
        wanted = storage.attachments(self._pod)
        if not wanted:
            return
        users: dict[Attachment, list[Neighbour]] = {}
        for pod in self._neighbours.with_volumes(self._earlier):
            own = Counter[str]()
            for driver, claim in storage.attachments(pod.traits):
                own[driver] += not claim
                users.setdefault(Attachment(driver, claim or str(own[driver])), []).append(pod)
        self._inventory.spend(len(users))
        for driver in {attachment.driver for attachment in wanted}:
            shared = {attachment for attachment in wanted if attachment.driver == driver and attachment.claim}
            per_pod = wanted.count(Attachment(driver, ""))
            attached = Counter[str]()
            for attachment in users.keys() - shared:
                if attachment.driver == driver:
                    on_nodes = self._neighbours.by_node(users[attachment], self._trial)
                    attached.update(on_nodes if attachment.claim.isdigit() else on_nodes.keys())
            for number, host in enumerate(self._tree.hosts):
                if (most := storage.limits[driver].get(host.name)) is not None:
                    spare = most - attached[host.name] - len(shared)
                    if spare < per_pod:
                        self.object(f"volume limit of {driver}", 1 << number)
                    elif per_pod:
                        self.limit(number, spare // per_pod)
                        self.between_own.add(f"volume limit of {driver}")

    def _domains(self, pods: Iterable[Neighbour], key: str, trial: NodeTrial) -> set[str]:
        hosts = (self._inventory.hosts.get(name) for name in self._neighbours.by_node(pods, trial))
        domains = (domain_of(host.node, key) for host in hosts if host and host.node)
        return {domain for domain in domains if domain is not None}

    def _near(self, pods: Iterable[Neighbour], key: str, trial: NodeTrial | None = None) -> Mask:
        """The hosts that share a domain with one of these pods."""
        domains = self._domains(pods, key, trial or self._trial)
        self._inventory.spend(1 + len(domains) // 4)
        if key == CLUSTER:
            return -1 if domains else 0
        if key == NODE:
            return self._tree.filter.named(domains)
        return self._tree.filter.with_any((key, domain) for domain in domains)
