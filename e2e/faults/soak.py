"""`python -m e2e.faults.soak`: many faults in a seeded order, with every feature on."""

import collections
import itertools
import random
import statistics
import sys
import time
import traceback

from e2e.faults import accounts, administrator, catalogue, invocation, jam, rig, tally

ROUND = 50  # faults
UPHEAVALS_IN_A_ROUND = 8
ACTS_IN_A_ROUND = 4
MOST_GROWTH = 1.05
LONG_RUN = 500  # faults, after which every feature must have acted


def main():
    run = invocation.Invocation(invocation.parser(__doc__, 1000, ROUND))
    options = run.options
    with rig.running(run.logs, options.seed, everything=True, lease_seconds=options.lease) as tested:
        soak = Soak(tested, options.seed)
        try:
            for done in run.rounds(ROUND):
                soak.run_round(done)
        finally:
            soak.print_figures()
        failures = soak.failures()
    if failures:
        sys.exit("\n".join(failures))
    print("No Pod ran beyond quota, no node was over-committed, and no job was lost, stuck or left unbound.")
    print("At rest, no workload waited that could have started. The history and the ledger are true.")


class Soak:
    def __init__(self, tested, seed):
        self.struck = collections.Counter()
        self._rig = tested
        self._seed = seed
        self._began = time.monotonic()
        pick = random.Random(seed)
        self._upheavals = _dealt(catalogue.SOAK_UPHEAVALS, pick)
        self._nuisances = _dealt(catalogue.NUISANCES | catalogue.NODE_FAILURES, pick)
        self._acts = _dealt(administrator.ACTS, pick)
        self._found = collections.Counter()
        self._memory = []
        self._tally = tally.Tally(tested.watcher.ledger.counts)
        self._witness = accounts.Witness()
        self._stopwatch = accounts.Stopwatch()
        tested.watcher.listeners += [self._tally.hear, self._witness.hear, self._stopwatch.hear]

    def run_round(self, number):
        heavy = list(itertools.islice(self._upheavals, UPHEAVALS_IN_A_ROUND))
        light = list(itertools.islice(self._nuisances, ROUND - len(heavy)))
        acts = list(itertools.islice(self._acts, ACTS_IN_A_ROUND))
        seed = f"{self._seed}/{number}"
        try:
            catalogue.strike(self._rig, heavy, light, seed, acts)
            self.struck.update(fault.__name__ for fault in heavy + light)
            self._rig.note("rest")
            self._rig.come_to_rest()
            self._rig.note("jam")
            for fault in jam.idleness(self._rig, seed):
                self._report("idleness", fault)
            self._rig.come_to_rest()
        except rig.Stuck as stuck:
            self._report("round with a stuck job", stuck)
            self._clear_up()
        except AssertionError:
            self._report("round with a wait that ran out", traceback.format_exc())
            self._clear_up()
        finally:
            self._report_findings()
        self._rig.watcher.ledger.reserved.clear()  # nothing is left that ran on one
        self._memory.append(self._rig.replicas.veteran.resident_megabytes())
        progress = f"{self.struck.total():5} faults {time.monotonic() - self._began:5.0f} s"
        print(f"{progress} {self._rig.load.done.total():6} jobs done {self._memory[-1]:7.1f} MiB", flush=True)

    def print_figures(self):
        ledger = self._rig.watcher.ledger
        for title, counts in (
            ("Faults", self.struck),
            ("Jobs", self._rig.load.done),
            ("Edits", self._rig.load.edits),
            ("Seen", ledger.counts),
        ):
            print(f"{title}: {_listed(counts)}")
        print(f"Longest that an admitted job was short of bound Pods: {ledger.binding.longest:.0f} s")
        print(f"Clean handovers: {', '.join(f'{seconds:.2f} s' for seconds in sorted(self._rig.handovers))}")
        if quarters := ", ".join(f"{quarter:.1f}" for quarter in self._quarters()):
            print(f"Memory of the replica that lived throughout, by quarter: {quarters} MiB")

    def failures(self):
        failures = accounts.audit(self._rig, self._witness, self._stopwatch)
        if self._found:
            failures.append(f"Found: {_listed(self._found)}")
        if self.struck.total() >= LONG_RUN and (idle := self._tally.idle_features()):
            failures.append(f"These features were not seen to act in full: {', '.join(idle)}.")
        quarters = self._quarters()
        if quarters and quarters[3] > quarters[1] * MOST_GROWTH:  # the first quarter is the warm-up
            failures.append("Memory grew by more than 5% from the second quarter to the last.")
        return failures

    def _report(self, rule, detail):
        self._found[rule] += 1
        print(f"  {rule}: {detail}", flush=True)

    def _report_findings(self):
        for finding in self._rig.findings():
            self._report(finding.rule, finding.detail)

    def _clear_up(self):
        """What the checker finds in these deletions is no fault."""
        self._report_findings()
        self._rig.load.arriving = False
        for job in list(self._rig.load.open.values()):
            job.withdraw()
        self._rig.findings()
        self._rig.come_to_rest()

    def _quarters(self):
        rounds = len(self._memory)
        if rounds < 4:
            return []
        return [statistics.median(self._memory[n * rounds // 4 : (n + 1) * rounds // 4]) for n in range(4)]


def _dealt(weights, pick):
    """From shuffled decks, so that every fault comes as often as its weight says."""
    deck = list(collections.Counter(weights).elements())
    while True:
        yield from pick.sample(deck, len(deck))


def _listed(counts):
    return ", ".join(f"{count} {name}" for name, count in sorted(counts.items()))


if __name__ == "__main__":
    main()
