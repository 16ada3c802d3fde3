"""Two replicas of the operator that reach the API server through the proxy, and share one webhook address."""

import resource
import secrets
import signal
from pathlib import Path

from e2e.support import clusters, forwarder
from e2e.support.waiting import wait_for
from sluiceway.sandbox import api_services, errors, local_operator, loopback

LEASE = "sluiceway"
LEASE_SECONDS = 3


def _leader_election(seconds):
    periods = {"leaseDuration": seconds, "renewDeadline": seconds * 5 / 6, "retryPeriod": seconds * 2 / 15}
    written = {name: f"{period * 1000:.0f}ms" for name, period in periods.items()}
    return {"leaderElection": {"leaderElect": True, "resourceName": LEASE} | written}


CONFIG = _leader_election(LEASE_SECONDS) | {
    "namespace": "kube-system",
    "integrations": {"frameworks": ["batch/job", "pod", "statefulset"]},
    "metrics": {"enableClusterQueueResources": True},
}


class Replica(local_operator.LocalOperator):
    def __init__(self, plane, proxy, name, config, *, aggregated):
        # Not `visibility_port`, with which each replica would register the aggregated API as its own.
        self.aggregated_port = loopback.claim_port()
        flags = [f"--visibility-address={loopback.HOST}:{self.aggregated_port}"] if aggregated else []
        super().__init__(plane, clusters.config_file(config, plane.state), name=name, flags=flags)
        self.kubeconfig = plane.state / f"{name}.kubeconfig"
        self.serving = False
        self._proxy = proxy
        self.issue_token()

    def issue_token(self):
        token = secrets.token_hex(16)
        self._proxy.tokens[token] = self.name
        self._plane.credentials.write_kubeconfig(self.kubeconfig, self._proxy.url, token)

    def wait_until_ready(self):
        self.serving = True
        super().wait_until_ready()

    def start_again(self):
        """It exits if a fault spoils one of its first requests, and is then restarted as the kubelet would."""
        while True:
            self.spawn()
            try:
                return self.wait_until_ready()
            except errors.SandboxError:
                self.process.stopped = True
                if "injected" not in self.process.last_words().splitlines()[-1] or self.process.popen.poll() is None:
                    raise

    def stop(self, how=signal.SIGTERM):
        self.serving = False
        return super().stop(how)

    def freeze(self):
        self.serving = False
        self.process.popen.send_signal(signal.SIGSTOP)

    def thaw(self):
        self.process.popen.send_signal(signal.SIGCONT)
        self.serving = True

    def resident_megabytes(self):
        pages = int(Path(f"/proc/{self.process.pid}/statm").read_text().split()[1])
        return pages * resource.getpagesize() / 2**20


class Replicas:
    """The veteran is never ended by a fault, so that its memory shows what all the faults together have left."""

    def __init__(self, plane, proxy, more_config=None, *, aggregated=False, lease_seconds=LEASE_SECONDS):
        proxy.lapse_seconds = lease_seconds * 2 / 3
        config = CONFIG | _leader_election(lease_seconds) | (more_config or {})
        self.both = tuple(Replica(plane, proxy, name, config, aggregated=aggregated) for name in ("veteran", "other"))
        self.veteran, self.other = self.both
        self._plane, self._proxy = plane, proxy
        address = loopback.HOST, loopback.claim_port()
        self._services = [forwarder.Forwarder(address, self._backends)]
        front = local_operator.LocalOperator(plane, self.veteran.config_file, name="service")
        front.webhook_address = "{}:{}".format(*address)
        front.register_webhooks()
        self.start()
        if aggregated:
            port = loopback.claim_port()
            self._services.append(forwarder.Forwarder((loopback.HOST, port), self._aggregated_backends))
            api_services.register(plane, port)

    def start(self):
        for replica in self.both:
            replica.spawn()
        for replica in self.both:
            replica.wait_until_ready()

    def leader(self):
        """The replica that the API server last let write the Lease."""
        return wait_for(lambda: next((r for r in self.both if r.name == self._proxy.leader), None), "a leader")

    def standby(self):
        return self.other if self.leader() is self.veteran else self.veteran

    def close(self):
        for replica in self.both:
            replica.stop(signal.SIGKILL)
        for service in self._services:
            service.close()

    def _aggregated_backends(self):
        return [(loopback.HOST, replica.aggregated_port) for replica in self.both if replica.serving]

    def _backends(self):
        return [(loopback.HOST, int(each.webhook_address.rpartition(":")[2])) for each in self.both if each.serving]
