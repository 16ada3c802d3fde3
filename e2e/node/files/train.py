"""The program of docs/guides/resuming.md, with a chain of hashes for a model.

It saves only on SIGTERM, and slowly. It notes what it does in a journal that all jobs share, and trains until the test
says that it is enough.
"""

import hashlib
import json
import os
import signal
import sys
import threading
import time
from pathlib import Path


def step(model):
    return hashlib.sha256(model.encode()).hexdigest()


def main():
    checkpoint = Path(os.environ["CHECKPOINT"])
    state = {"done": 0, "model": ""}
    if checkpoint.exists():
        state = json.loads(checkpoint.read_text())

    def note(event):
        line = json.dumps({"job": checkpoint.stem, "event": event} | state)
        with checkpoint.with_name("journal").open("a") as journal:
            print(line, file=journal)
        print(line, flush=True)

    told_to_stop = threading.Event()
    signal.signal(signal.SIGTERM, lambda *_: told_to_stop.set())
    note("started")
    while not checkpoint.with_suffix(".enough").exists():
        time.sleep(0.5)
        state = {"done": state["done"] + 1, "model": step(state["model"])}
        if told_to_stop.is_set():
            note("saving")
            time.sleep(float(os.environ["SECONDS_TO_SAVE"]))
            checkpoint.write_text(json.dumps(state))
            note("saved")
            sys.exit(143)
    note("finished")


if __name__ == "__main__":
    main()
