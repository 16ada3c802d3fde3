"""What the long runs share: their options, their logs, and an early end."""

import argparse
import random
import signal
import tempfile
import threading
from pathlib import Path

from e2e.faults import replicas


def parser(description, faults, in_a_round):
    made = argparse.ArgumentParser(description=description, epilog="SIGTERM ends it after the round, with its report.")
    made.add_argument("--faults", type=int, default=faults, help=f"rounded up to a multiple of {in_a_round}")
    made.add_argument("--seed", type=int, default=random.randrange(10**6), help="fixes the order, not the timing")
    text = "seconds; lengthen it where a busy machine makes the leader lose it by itself"
    made.add_argument("--lease", type=int, default=replicas.LEASE_SECONDS, help=text)
    return made


class Invocation:
    def __init__(self, parser):
        self.options = parser.parse_args()
        if self.options.faults < 1:
            parser.error("--faults must be at least 1")
        self.logs = Path(tempfile.mkdtemp(prefix="sluiceway-soak-"))
        self._stopping = threading.Event()
        signal.signal(signal.SIGTERM, lambda *_: self._stopping.set())
        print(f"Seed {self.options.seed}. The logs are in {self.logs}.")

    def rounds(self, size):
        """Before each round, the number of faults that there will have been after it."""
        for done in range(size, self.options.faults + size, size):
            yield done
            if self._stopping.is_set():
                return
