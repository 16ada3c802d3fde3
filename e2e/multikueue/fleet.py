"""Three control planes. The manager reaches each worker through a proxy that can spoil its requests."""

import contextlib
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

from e2e.faults import proxy
from e2e.multikueue import checker
from e2e.support import clusters, manifests
from e2e.support.api import holds
from e2e.support.waiting import wait_for
from sluiceway.sandbox import workers

NAMES = "east", "west"
CUSTOM_KINDS = "jobset.x-k8s.io/jobset", "leaderworkerset.x-k8s.io/leaderworkerset"
FRAMEWORKS = {"integrations": {"frameworks": ["batch/job", "pod", "statefulset", *CUSTOM_KINDS]}}
USES_WORKERS = {"admissionChecksStrategy": {"admissionChecks": [{"name": workers.CHECK}]}}


@dataclass
class Fleet:
    manager: clusters.Cluster
    workers: dict[str, clusters.Cluster]
    proxies: dict[str, proxy.Proxy]
    checker: checker.Checker

    def join(self, namespace):
        """`namespace` is that of the manager's operator, which must be running."""
        for name, worker in self.workers.items():
            workers.join(self.manager.api, namespace, name, workers.kubeconfig(worker.plane, self.proxies[name].url))
        workers.add_check(self.manager.api, NAMES)
        self.wait_until_connected()

    def wait_until_connected(self):
        wait_for(lambda: all(holds(self.manager.api.get("MultiKueueCluster", name), "Active") for name in NAMES))

    def add_queue(self, name, cpus, **on_workers):
        """On all three clusters. `on_workers` gives a worker another quota."""
        for cluster_name, cluster in (("", self.manager), *self.workers.items()):
            spec = {"preemption": {"withinClusterQueue": "LowerPriority"}} | ({} if cluster_name else USES_WORKERS)
            cluster.api.apply(manifests.flavor("default"))
            cluster.api.apply(
                manifests.cluster_queue(name, {"default": {"cpu": on_workers.get(cluster_name, cpus)}}, **spec)
            )
            cluster.api.apply(manifests.local_queue(name, name))
        for cluster in (self.manager, *self.workers.values()):
            wait_for(lambda cluster=cluster: holds(cluster.api.get("LocalQueue", name), "Active"))

    def left_on_workers(self):
        kinds = "Workload", "Job", "StatefulSet", "Pod"
        return [
            f"{name}: {kind} {each['metadata']['name']}"
            for name, worker in self.workers.items()
            for kind in kinds
            for each in worker.api.list(kind)
        ]

    @contextlib.contextmanager
    def partitioned(self, name):
        with self.proxies[name].spoiling(lambda call: True, proxy.drop):
            self.proxies[name].end_watches()
            yield


@contextlib.contextmanager
def running(logs):
    """The manager has no operator yet."""
    with contextlib.ExitStack() as stack, ThreadPoolExecutor() as threads:

        def start(name, **options):
            (logs / name).mkdir()
            return stack.enter_context(clusters.private(logs / name, FRAMEWORKS, **options))

        starting = {name: threads.submit(start, name) for name in NAMES}
        manager = start("manager", start_operator=False, with_nodes=False, api_server_flags=workers.MANAGER_FLAGS)
        started = {name: each.result() for name, each in starting.items()}
        proxies = {
            name: stack.enter_context(contextlib.closing(proxy.Proxy(each.plane))) for name, each in started.items()
        }
        watching = checker.Checker({name: each.api for name, each in started.items()})
        stack.callback(watching.close)
        yield Fleet(manager, started, proxies, watching)


def template(name, **behaviour):
    result = manifests.pod_template(**behaviour)
    result["metadata"]["labels"] = {checker.JOB_LABEL: name}
    return result


def job(name, queue, count=1, labels=None, **behaviour):
    return manifests.job(name, queue, count=count, labels=labels, template=template(name, **behaviour))
