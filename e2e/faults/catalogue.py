"""The faults. Each strikes while Jobs come and go, makes sure that it has struck, and then lets go."""

import contextlib
import signal
import time

from e2e.faults import proxy
from e2e.support.waiting import wait_for


def kill_leader(rig, pick):
    leader = _mortal_leader(rig)
    _at_a_random_write(rig, leader, pick)
    leader.stop(signal.SIGKILL)
    _replace(rig, leader)


def hand_over(rig, pick):
    leader, successor = _mortal_leader(rig), rig.replicas.veteran
    _at_a_random_write(rig, leader, pick)
    began = time.monotonic()
    with rig.proxy.spoiling(
        lambda call: call.replica == successor.name and call.writes, proxy.Proxy.forward, 1
    ) as first:
        assert leader.stop() == 0, leader.process.last_words()
        wait_for(lambda: first.hits, "the successor's first write")
    rig.handovers.append(first.hits[0].arrived - began)
    _replace(rig, leader)


def freeze_leader(rig, pick):
    leader, successor = rig.replicas.leader(), rig.replicas.standby()
    _at_a_random_write(rig, leader, pick)
    leader.freeze()
    try:
        wait_for(lambda: rig.replicas.leader() is successor, "the standby to take the Lease")
        _at_a_random_write(rig, successor, pick)
    finally:
        leader.thaw()


def land_after_the_term(rig, pick):
    """What a leader that froze between its last look at the clock and its socket would do, made certain."""
    leader, successor = rig.replicas.leader(), rig.replicas.standby()
    _at_a_random_write(rig, leader, pick)
    with rig.proxy.spoiling(lambda call: call.replica == leader.name and call.method != "GET", proxy.drop) as lost:
        wait_for(lambda: rig.replicas.leader() is successor, "the standby to take the Lease")
        _at_a_random_write(rig, successor, pick)
    for call in {(call.path, call.body): call for call in lost.hits if call.writes}.values():
        rig.proxy.deliver(call)


def restart_api_server(rig, pick):
    _at_a_random_write(rig, rig.replicas.leader(), pick)
    # No decision is let through while the watcher is blind.
    with rig.proxy.spoiling(lambda call: call.writes, proxy.reply(503)):
        rig.plane.restart_api_server()
        rig.watcher.catch_up()


def cut_watches(rig, pick):
    """Jobs finish and Workloads are deleted meanwhile, and nobody will ever say so."""
    _at_a_random_write(rig, rig.replicas.leader(), pick)
    with watches_cut(rig):
        time.sleep(pick.uniform(0.2, 0.8))


def recreate_queue(rig, pick):
    """Behind a cut watch, a queue and its Job give way to namesakes with other quota. Its watch is back last."""
    name = f"recreated-{pick.getrandbits(32):x}"
    before, after = pick.sample(range(1, 4), 2)
    rig.add_queue(name, before)
    rig.submit(f"{name}-0", name)
    rig.wait_until_running(f"{name}-0")
    with watches_cut(rig, "/clusterqueues"):
        with watches_cut(rig):
            rig.api.delete("Job", f"{name}-0")
            for kind, gone in (("Workload", rig.workload_of(f"{name}-0")["metadata"]["name"]), ("ClusterQueue", name)):
                rig.api.delete(kind, gone)
                with contextlib.suppress(OSError):  # unless the operator was quicker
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
    _at_a_random_write(rig, rig.replicas.leader(), pick)
    for call in pick.sample(lost, len(lost)):
        if call.method != "POST":  # the Job may be gone by now, and there is no garbage collector to follow it
            rig.proxy.deliver(call)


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


def _spoil_writes(rig, pick, effect):
    with rig.proxy.spoiling(lambda call: call.writes and pick.random() < 0.6, effect, pick.randint(3, 7)) as rule:
        wait_for(lambda: len(rule.hits) == rule.times, "writes to spoil")
    return rule.hits


def _at_a_random_write(rig, replica, pick):
    enough = rig.proxy.writes[replica.name] + pick.randint(1, 6)
    wait_for(lambda: rig.proxy.writes[replica.name] >= enough, f"writes by {replica.name}")


def _mortal_leader(rig):
    """The veteran steps aside first, by losing touch with the Lease."""
    veteran, other = rig.replicas.both
    with rig.proxy.spoiling(lambda call: call.replica == veteran.name and "/leases" in call.path, proxy.drop):
        wait_for(lambda: rig.replicas.leader() is other, "the other replica to lead")
    return other


def _replace(rig, ended):
    ended.spawn()
    wait_for(lambda: rig.replicas.leader() is not ended, "the standby to take the Lease")
    ended.wait_until_ready()


def _running_in(rig, queue):
    jobs = rig.watcher.items("Job")
    return sum(name.startswith(queue) and not job["spec"]["suspend"] for name, job in jobs.items())


# With how often a long run picks each.
SPOILT_REQUESTS = {refuse_with_409: 7, refuse_with_429: 2, fail_with_5xx: 7, lose_replies: 8, land_late: 7}
UPHEAVALS = {
    freeze_leader: 1,
    kill_leader: 2,
    land_after_the_term: 1,
    hand_over: 1,
    restart_api_server: 1,
    cut_watches: 1,
    recreate_queue: 1,
    rotate_tokens: 1,
}
WEIGHTS = UPHEAVALS | SPOILT_REQUESTS


def strike(rig, fault, pick):
    """An upheaval makes the operator look at everything anew, which would hide a Job that was left waiting before."""
    rig.load.arriving = True
    if fault in UPHEAVALS:
        rig.verify()
    # A former leader's admission can land beyond quota. No Job may start on it.
    rig.overdrafts_excused |= fault in (freeze_leader, kill_leader, land_after_the_term)
    fault(rig, pick)
