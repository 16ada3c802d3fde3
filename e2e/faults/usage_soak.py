"""`python -m e2e.faults.usage_soak`: whether the usage ledger stays true through kills and leader changes."""

import random
import signal
import sys
import time

from e2e.faults import accounts, catalogue, invocation, rig
from e2e.support import commands
from e2e.support.waiting import wait_for

CONFIG = {"sluiceway": {"usage": {"enable": True, "flushInterval": "10s"}}}
ROUND = 10


def kill_leader(tested, pick):
    time.sleep(pick.uniform(0.5, 4))
    leader = tested.replicas.leader()
    leader.stop(signal.SIGKILL)
    leader.start_again()
    tested.plane.processes.wait_until(lambda: tested.metrics().samples("sluiceway_usage_unwritten_seconds"), "a leader")


def kill_both(tested, pick):
    time.sleep(pick.uniform(0.5, 4))
    for replica in tested.replicas.both:
        replica.stop(signal.SIGKILL)
    for replica in tested.replicas.both:
        replica.start_again()


UPHEAVALS = [kill_leader] * 6 + [kill_both, catalogue.hand_over, catalogue.freeze_leader, catalogue.land_after_the_term]
NUISANCES = [catalogue.lose_replies, catalogue.land_late, catalogue.refuse_with_409, catalogue.fail_with_5xx] * 2


def main():
    run = invocation.Invocation(invocation.parser(__doc__, 100, ROUND))
    options = run.options
    pick = random.Random(options.seed)
    stopwatch = accounts.Stopwatch()
    with rig.running(run.logs, options.seed, CONFIG, lease_seconds=options.lease) as tested:
        tested.watcher.listeners.append(stopwatch.hear)
        for done in run.rounds(ROUND):
            catalogue.strike(tested, pick.sample(UPHEAVALS, ROUND), NUISANCES, f"{options.seed}/{done}")
            tested.watcher.catch_up()
            print(f"{done:5} kills and leader changes {stopwatch.runs:6} runs", flush=True)
        tested.verify_at_rest()
        tested.remove("parked")
        wait_for(lambda: tested.metrics().samples("sluiceway_usage_unwritten_seconds")[0].value == 0)
        tested.watcher.catch_up()
        rows = commands.data(tested.plane.kubeconfig, "usage", "-A", "--period=2d", "--by=cluster-queue")["items"]
        print(f"UsageRecords: {len(tested.api.list('UsageRecord'))}")
    sys.exit(_compare({row["clusterQueue"]: row for row in rows if row["resource"] == "cpu"}, stopwatch))


def _compare(rows, stopwatch):
    print(f"{'CPU-seconds':12}{'ledger':>10}{'checker':>10}{'preempted':>12}{'checker':>10}")
    for queue, row in rows.items():
        used, lost = row["hours"] * 3600, row["preemptedHours"] * 3600
        print(f"{queue:12}{used:10.0f}{stopwatch.used[queue]:10.0f}{lost:12.0f}{stopwatch.preempted[queue]:10.0f}")
    difference = sum(row["hours"] for row in rows.values()) * 3600 / stopwatch.used.total() - 1
    print(f"The ledger differs from the checker by {difference:+.2%}.")
    return "That is more than 1%." if abs(difference) > accounts.MOST_DIFFERENCE else None


if __name__ == "__main__":
    main()
