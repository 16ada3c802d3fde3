"""The faults. Each strikes while jobs come and go, makes sure that it has struck, and then lets go."""

import contextlib
import random
import signal
import time
from concurrent.futures import ThreadPoolExecutor

from e2e.faults import features, ledger, proxy, reading
from e2e.faults import rig as rigs
from e2e.support import manifests, queueing
from e2e.support.api import ApiError, holds
from e2e.support.waiting import wait_for
from sluiceway.api import times
from sluiceway.sandbox import nodes, pods

_DRAIN_SECONDS = 15  # the Job controller waits 10 s before it replaces a Pod
_RECOVERY_SECONDS = 5  # until a node has said that it is back, and the operator has heard


def kill_leader(rig, pick):
    leader = _mortal_leader(rig)
    _at_a_random_write(rig, pick)
    leader.stop(signal.SIGKILL)
    leader.start_again()
    _at_a_random_write(rig, pick)


def kill_leader_as_a_reservation_starts(rig, pick):
    """It is for a queue that has no quota, and takes a quarter of what the load's tree has."""
    leader = _mortal_leader(rig)
    reserved = ledger.Reserved("guest", 4)
    rig.watcher.ledger.reserved.append(reserved)
    nothing = {"plain": {"cpu": {"nominalQuota": "0", "borrowingLimit": "0"}}}
    rig.api.create(manifests.cluster_queue("guest", nothing, cohortName="both"))
    rig.api.apply(manifests.local_queue("guest", "guest"))
    start = int(time.time()) + 3
    spec = {"start": times.stamp(start), "end": times.stamp(start + 3600), "clusterQueues": ["guest"]}
    spec |= {"flavor": "plain", "resources": {"cpu": reserved.cpus}}
    rig.api.create(manifests.manifest("sluiceway.dev/v1alpha1", "Reservation", "guest", spec=spec))
    job = f"guest-{pick.randrange(10**6)}"
    rig.submit(job, "guest", reserved.cpus)
    wait_for(lambda: time.time() >= start, "the start")
    leader.stop(signal.SIGKILL)
    leader.start_again()
    rig.wait_until_running(job)
    reserved.since = int(rig.workload_of(job)["metadata"]["resourceVersion"])
    rig.api.delete("Job", job, propagationPolicy="Background")
    _at_a_random_write(rig, pick)
    last = rig.api.patch("Reservation", "guest", {"metadata": {"labels": {"ending": "true"}}})
    reserved.until = int(last["metadata"]["resourceVersion"])
    rig.api.delete("Reservation", "guest")
    rig.remove("guest")


def kill_recorder(rig, pick):
    rig.recorder.stop(signal.SIGKILL)
    _at_a_random_write(rig, pick)
    rig.recorder.spawn()


def hand_over(rig, pick):
    leader, successor = _mortal_leader(rig), rig.replicas.veteran
    _at_a_random_write(rig, pick)
    began, before = time.monotonic(), rig.proxy.writes[successor.name]
    leader.process.popen.terminate()
    leader.process.stopped, leader.serving = True, False
    wait_for(lambda: rig.proxy.writes[successor.name] > before, "the successor's first write")
    rig.handovers.append(time.monotonic() - began)
    assert leader.process.popen.wait(60) == 0, leader.process.last_words()
    leader.start_again()


def freeze_leader(rig, pick):
    _at_a_random_write(rig, pick)
    leader = rig.replicas.leader()
    leader.freeze()
    try:
        wait_for(lambda: rig.replicas.leader() is not leader, "the standby to take the Lease")
        _at_a_random_write(rig, pick)
    finally:
        leader.thaw()


def land_after_the_term(rig, pick):
    """What a leader that froze between its last look at the clock and its socket would do, made certain."""
    first, silenced = pick.choice((b'"podSetAssignments"', b'"suspend":false')), []

    def from_an_admission_or_a_start_on(call):
        if not silenced and first in call.body:
            silenced.append(call.replica)
        return call.replica in silenced and call.method != "GET"

    with rig.proxy.spoiling(from_an_admission_or_a_start_on, proxy.drop) as lost:
        wait_for(lambda: silenced and rig.replicas.leader().name not in silenced, "the standby to take the Lease")
        _at_a_random_write(rig, pick)
    for call in {(call.path, call.body): call for call in lost.hits if call.writes}.values():
        rig.proxy.deliver(call)


def restart_api_server(rig, pick):
    """Only the operator's. Pods start and end meanwhile."""
    _at_a_random_write(rig, pick)
    rig.api_server.restart()


def cut_watches(rig, pick):
    """Jobs finish and Workloads are deleted meanwhile, and nobody will ever say so."""
    _at_a_random_write(rig, pick)
    with watches_cut(rig):
        time.sleep(pick.uniform(0.2, 0.8))


def recreate_queue(rig, pick):
    """Behind a cut watch, a queue and its Job give way to namesakes with other quota. Its watch is back last."""
    name = f"recreated-{pick.getrandbits(32):x}"
    before, after = pick.sample(range(1, 4), 2)
    rig.add_queue(name, before)
    rig.submit(f"{name}-0", name)
    rig.wait_until_running(f"{name}-0")
    workload = rig.workload_of(f"{name}-0")["metadata"]["name"]
    with watches_cut(rig, "/clusterqueues"):
        with watches_cut(rig):
            rig.api.delete("Job", f"{name}-0")
            wait_for(lambda: not _running_in(rig, name), "the first Job's Pod to stop")
            for kind, gone in (("Workload", workload), ("ClusterQueue", name)):
                with contextlib.suppress(ApiError):  # unless the operator was quicker
                    rig.api.delete(kind, gone)
                    rig.api.patch(kind, gone, {"metadata": {"finalizers": None}})
            rig.add_queue(name, after)
            for number in range(4):
                rig.submit(f"{name}-{number}", name)
        wait_for(lambda: _running_in(rig, name) >= after, f"{after} Jobs to run in {name}")
    rig.remove(name)


def refuse_with_409(rig, pick):
    _spoil_writes(rig, pick, proxy.reply(409))


def refuse_with_429(rig, pick):
    with rig.proxy.spoiling(lambda call: call.writes, proxy.reply(429), pick.randint(1, 2)) as rule:
        wait_for(lambda: len(rule.hits) == rule.times, "a write to throttle")


def fail_with_5xx(rig, pick):
    """Reads and the Lease fail too."""
    effect = proxy.reply(pick.choice((500, 502, 503, 504)))
    with rig.proxy.spoiling(lambda call: not call.writes, effect, pick.randint(1, 3)):
        _spoil_writes(rig, pick, effect)


def lose_replies(rig, pick):
    _spoil_writes(rig, pick, proxy.lose_reply)


def land_late(rig, pick):
    """Writes get no answer, and reach the API server after the operator has gone on."""
    lost = _spoil_writes(rig, pick, proxy.drop)
    _at_a_random_write(rig, pick)
    for call in pick.sample(lost, len(lost)):
        rig.proxy.deliver(call)


def delay_a_watch(rig, pick):
    """The operator hears of one kind late, and of the others on time."""
    with rig.proxy.lagging(pick.choice(("/pods", "/pods", "/jobs", "/workloads", "/statefulsets"))):
        time.sleep(pick.uniform(0.3, 1.5))


def lose_the_node(rig, pick):
    """Its Pods neither end nor stop until it is back."""
    rig.api.patch("Node", rigs.NODE, {"spec": {"taints": [{"key": nodes.UNREACHABLE, "effect": "PreferNoSchedule"}]}})
    try:
        wait_for(lambda: not holds(rig.api.get("Node", rigs.NODE), "Ready"), "the node to go silent")
        time.sleep(pick.uniform(0.5, 2))
    finally:
        rig.api.patch("Node", rigs.NODE, {"spec": {"taints": None}})


def fail_racked_nodes(rig, pick):
    """One or two go silent, and Kubernetes deletes their Pods, which stay until the nodes are back."""
    hosts = pick.sample(sorted(features.RACKS), pick.randint(1, 2))
    with contextlib.ExitStack() as stack:
        for host in hosts:
            stack.enter_context(_outage(rig, host))
            rig.api.patch("Node", host, {"spec": {"taints": [{"key": nodes.UNREACHABLE, "effect": "NoExecute"}]}})
            stack.callback(rig.api.patch, "Node", host, {"spec": {"taints": None}})
        for name, pod in rig.watcher.items("Pod").items():
            job = rig.load.open.get(reading.job_of("Pod", pod))
            if job and pod["spec"].get("nodeName") in hosts and not reading.ended(pod):
                job.pods_may_end_early = True
                with contextlib.suppress(ApiError):  # unless it is gone
                    rig.api.patch("Pod", name, {"metadata": {"labels": {reading.DISTURBED: "true"}}})
                    rig.api.delete("Pod", name)
        time.sleep(pick.uniform(0.5, 2))


def recreate_a_racked_node(rig, pick):
    """Its Pods run on, as they do when a kubelet registers again."""
    host = pick.choice(sorted(features.RACKS))
    with _outage(rig, host):
        rig.api.delete("Node", host)
        time.sleep(pick.uniform(0.3, 1.5))
        rig.api.create(features.racked_node(host))


def drain_pods(rig, pick):
    """Two Pods are evicted as `kubectl drain` does it, and are slow to stop. One is a Job's that has no gate."""

    def is_plain_job(job):
        return job.kind == "Job" and job.topology is None

    wait_for(lambda: _drain_a_pod(rig, pick, is_plain_job), "a Job's Pod to drain", rigs.REST_SECONDS)
    wait_for(lambda: _drain_a_pod(rig, pick, lambda job: not is_plain_job(job)), "a Pod to drain", rigs.REST_SECONDS)


def rotate_tokens(rig, pick):
    """The old tokens stop working a moment before the new ones are on disk."""
    with rig.proxy.spoiling(lambda call: not call.replica, proxy.Proxy.forward) as unknown:
        rig.proxy.tokens.clear()
        rig.proxy.end_watches()
        wait_for(lambda: len(unknown.hits) > pick.randint(0, 30), "a request with an old token")
    for replica in rig.replicas.both:
        replica.issue_token()


@contextlib.contextmanager
def watches_cut(rig, suffix=""):
    """The watches stay down until the block ends, and have expired by then."""

    def matches(call):
        return call.watches and call.path.endswith(suffix)

    with rig.proxy.spoiling(matches, proxy.reply(503)) as cut:
        ended = rig.proxy.end_watches(matches)
        wait_for(lambda: cut.hits, "a watch to be tried again")
        yield
        rig.proxy.expire_watches(ended + cut.hits)
        before = rig.proxy.expiries
    wait_for(lambda: rig.proxy.expiries > before, "a watch to expire")


@contextlib.contextmanager
def _outage(rig, host):
    outage = ledger.Outage(host, time.time())
    rig.watcher.ledger.outages.append(outage)
    try:
        yield
    finally:
        outage.until = time.time() + _RECOVERY_SECONDS


def _spoil_writes(rig, pick, effect):
    with rig.proxy.spoiling(lambda call: call.writes and pick.random() < 0.6, effect, pick.randint(3, 7)) as rule:
        wait_for(lambda: len(rule.hits) == rule.times, "writes to spoil")
    return rule.hits


def _at_a_random_write(rig, pick):
    enough = rig.proxy.writes.total() + pick.randint(1, 6)
    wait_for(lambda: rig.proxy.writes.total() >= enough, "the operator to write")


def _mortal_leader(rig):
    """The veteran steps aside first, by losing touch with the Lease."""
    veteran, other = rig.replicas.both
    with rig.proxy.spoiling(lambda call: call.replica == veteran.name and "/leases" in call.path, proxy.drop):
        wait_for(lambda: rig.replicas.leader() is other, "the other replica to lead")
    return other


def _drain_a_pod(rig, pick, is_wanted):
    """False if there was none, or it ended first."""
    jobs = [job for job in rig.load.open.copy().values() if is_wanted(job)]
    running = [(job, pod["metadata"]["name"]) for job in jobs for pod in job.pods() if _runs(pod)]
    if not running:
        return False
    job, name = pick.choice(running)
    job.pods_may_end_early = True
    slow = {pods.RUN_SECONDS: "never", pods.STOP_SECONDS: str(_DRAIN_SECONDS)}
    try:
        pod = rig.api.patch("Pod", name, {"metadata": {"labels": {reading.DISTURBED: "true"}, "annotations": slow}})
        if not reading.ended(pod):
            queueing.drain(rig.api, name)
    except ApiError as error:
        if error.status != 404:
            raise
        return False
    return _runs(pod)


def _runs(pod):
    return reading.is_on_a_node(pod) and reading.phase(pod) == "Running"


def _running_in(rig, queue):
    seen = rig.watcher.items("Pod").values()
    return sum(reading.requested(pod) for pod in seen if reading.label(pod, reading.QUEUE) == queue)


# With how often a long run picks each.
NUISANCES = {
    refuse_with_409: 8,
    refuse_with_429: 2,
    fail_with_5xx: 8,
    lose_replies: 9,
    land_late: 9,
    delay_a_watch: 5,
    lose_the_node: 1,
}
# Nuisances for a rig with placed jobs, whose Jobs outlive the loss of a Pod.
NODE_FAILURES = {fail_racked_nodes: 5, recreate_a_racked_node: 3, drain_pods: 3}
UPHEAVALS = dict.fromkeys(
    (
        freeze_leader,
        kill_leader,
        land_after_the_term,
        hand_over,
        restart_api_server,
        cut_watches,
        recreate_queue,
        rotate_tokens,
    ),
    1,
)
SOAK_UPHEAVALS = UPHEAVALS | {kill_leader_as_a_reservation_starts: 1, kill_recorder: 1}


def strike(rig, upheavals, nuisances, seed, acts=()):
    """One round: the upheavals one after another, and beside them the nuisances and an administrator's acts.

    An upheaval makes the operator look at everything anew, which would hide a job that it had lost sight of. So the
    last nuisances come after them, and then all jobs must finish with no further help.
    """

    def one_after_another(faults, lane):
        for number, fault in enumerate(faults):
            rig.note(fault.__name__)
            fault(rig, random.Random(f"{seed}/{lane}/{number}"))

    beside = len(nuisances) * 3 // 4
    rig.load.arriving = True
    with ThreadPoolExecutor(2) as threads:
        nuisance_lane = threads.submit(one_after_another, nuisances[:beside], "beside")
        administrator_lane = threads.submit(one_after_another, acts, "acts")
        one_after_another(upheavals, "upheavals")
        nuisance_lane.result()
        administrator_lane.result()
    one_after_another(nuisances[beside:], "after")
