"""`python -m e2e.faults.history_soak`: whether the history stays true through kills and outages of its database."""

import random
import signal
import sys
import time

from e2e.faults import accounts, catalogue, invocation, rig, usage_soak
from e2e.support import postgres
from sluiceway.sandbox import local_history

CONFIG = {"sluiceway": {"usage": {"enable": True, "flushInterval": "10s"}, "history": {"enable": True}}}
ROUND = 6


def main():
    parser = invocation.parser(__doc__, 120, ROUND)
    parser.add_argument("--outage", type=float, default=3600, help="seconds without a database, under load, at the end")
    run = invocation.Invocation(parser)
    options = run.options
    pick = random.Random(options.seed)
    witness = accounts.Witness()
    stopwatch = accounts.Stopwatch()
    with (
        postgres.running() as server,
        rig.running(run.logs, options.seed, CONFIG, lease_seconds=options.lease) as tested,
    ):
        tested.watcher.listeners += [witness.hear, stopwatch.hear]
        recorder = local_history.LocalHistory(
            tested.plane, tested.replicas.veteran.config_file, server.url(), "recorder"
        )
        recorder.start()

        def kill_recorder(tested, pick):
            time.sleep(pick.uniform(0.5, 4))
            recorder.stop(signal.SIGKILL)
            time.sleep(pick.uniform(0, 4))
            recorder.start()

        def crash_database(tested, pick):
            server.crash()
            time.sleep(pick.uniform(2, 10))
            server.start()

        def kill_everything(tested, pick):
            server.crash()
            recorder.stop(signal.SIGKILL)
            usage_soak.kill_both(tested, pick)
            recorder.start()
            server.start()

        def long_outage(tested, pick):
            server.crash()
            until = time.monotonic() + options.outage
            while time.monotonic() < until:
                time.sleep(min(60, options.outage / 3))
                usage_soak.kill_leader(tested, pick)
                tested.watcher.catch_up()
            print(f"After the outage, {len(tested.api.list('HistoryBatch'))} batches wait.")
            server.start()

        upheavals = [kill_recorder, kill_recorder, crash_database, kill_everything, *[usage_soak.kill_leader] * 2]
        for done in run.rounds(ROUND):
            catalogue.strike(tested, pick.sample(upheavals, ROUND), usage_soak.NUISANCES, f"{options.seed}/{done}")
            tested.watcher.catch_up()
            print(
                f"{done:5} kills and outages {len(witness.workloads):6} workloads {stopwatch.runs:6} runs", flush=True
            )
        catalogue.strike(tested, [long_outage], [], f"{options.seed}/outage")
        tested.verify_at_rest()
        found = accounts.audit(tested, witness, stopwatch)
        recorder.stop()
    sys.exit("\n".join(found) or None)


if __name__ == "__main__":
    main()
