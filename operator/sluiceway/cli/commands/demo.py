"""`sluiceway demo`: real Jobs through real queues, on a cluster that is gone afterwards."""

import shutil
import tempfile
from pathlib import Path

from sluiceway.cli.commands import sandbox


def demo() -> None:
    """Watch Jobs wait, start and finish on a local Kubernetes cluster. Takes under a minute after the download."""
    with sandbox.ending_cleanly(interrupted_status=130):
        from rich.console import Console

        from sluiceway.sandbox import cluster
        from sluiceway.sandbox.demo import Demo

        console = Console()
        logs = Path(tempfile.mkdtemp(prefix="sluiceway-demo-"))
        try:
            starting = cluster.running(
                logs, history_database=str(logs / "history.db"), report=lambda step: console.print(step, style="dim")
            )
            with starting as running:
                Demo(running, console).play()
        except KeyboardInterrupt:
            shutil.rmtree(logs)
            raise
        shutil.rmtree(logs)  # After a failure they stay, and its message points to them.
        console.print("The cluster is gone. For one that stays up: sluiceway sandbox --dir .sandbox", highlight=False)
