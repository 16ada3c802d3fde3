"""How long Sluiceway takes to answer its webhook and its probe, and whether it keeps its Lease."""

import asyncio
import contextlib
import functools
import statistics
import time
from dataclasses import dataclass, field

from bench import contenders, load


@dataclass
class Answers:
    stage: contenders.Stage
    webhook: list[float] = field(default_factory=list)
    probe: list[float] = field(default_factory=list)

    def figures(self):
        return {
            "webhook p99 ms": 1000 * statistics.quantiles(self.webhook, n=100, method="inclusive")[-1],
            "longest webhook answer, ms": 1000 * max(self.webhook),
            "longest probe answer, ms": 1000 * max(self.probe),
            "times the Lease was lost": self.stage.operator.process.log.read_text().count("This replica stands by"),
        }


@contextlib.asynccontextmanager
async def answers(stage, api):
    """Asks the operator directly, so that the API server's own queueing is left out."""
    found, done = Answers(stage), False

    async def keep_asking(ask, delays):
        await ask()  # opens the connection
        while not done:
            started = time.perf_counter()
            await ask()
            delays.append(time.perf_counter() - started)
            await asyncio.sleep(0.01)

    async with api.credentials.session() as session, asyncio.TaskGroup() as tasks:
        tasks.create_task(keep_asking(functools.partial(_review, session, stage), found.webhook))
        tasks.create_task(keep_asking(functools.partial(_probe, session, stage), found.probe))
        yield found
        done = True


async def _probe(session, stage):
    async with session.get(f"http://{stage.operator.health_address}/healthz") as response:
        response.raise_for_status()
        await response.read()


async def _review(session, stage):
    job = load.job("probe", "q0")
    job["metadata"]["namespace"] = load.NAMESPACE
    request = {
        "uid": "probe",
        "operation": "CREATE",
        "namespace": load.NAMESPACE,
        "resource": {"group": "batch", "version": "v1", "resource": "jobs"},
        "userInfo": {"username": "bench"},
        "object": job,
    }
    review = {"apiVersion": "admission.k8s.io/v1", "kind": "AdmissionReview", "request": request}
    async with session.post(f"https://{stage.operator.webhook_address}/queue", json=review) as response:
        if not (await response.json())["response"].get("patch"):
            raise RuntimeError("the webhook did not suspend the Job")
