"""How long the aggregated API and the page take to answer with very many waiting, and what that costs admissions."""

import asyncio
import contextlib
import itertools
import statistics
import time

from bench import load, page, probing
from sluiceway.api import aggregated, resources
from sluiceway.kube import client, credentials

QUEUES = 30
RUNNING_IN_EACH = 10
SAMPLES = 5
TEAM = "team"
RBAC = "rbac.authorization.k8s.io"

_VISIBILITY = f"/apis/{aggregated.VISIBILITY}/v1beta2"
_ANSWERS = f"{aggregated.ANSWERS_PATH}/namespaces/{TEAM}"


async def answers(stage, api, workloads=20_000, burst=900):
    """The user has rights in one namespace, and one Workload there: the last of its queue."""
    queues = await load.make_queues(api, QUEUES, cpu=RUNNING_IN_EACH)
    running, waiting = QUEUES * RUNNING_IN_EACH, stage.scaled(workloads)
    await load.submit(api, resources.WORKLOADS, (_timed(n, queues[n % QUEUES]) for n in range(running + waiting - 1)))
    async with client.Client(await _user(stage, api, queues[0]), timeout=120) as user:
        await load.settled(stage, api, waiting)
        proposal = {"type": "Proposed", "namespace": TEAM, "documents": [{"where": "", "manifest": load.job("j", "q")}]}
        asked = {
            "ClusterQueue's positions": lambda: api.request("GET", f"{_VISIBILITY}/clusterqueues/q0/pendingworkloads"),
            "LocalQueue's positions": lambda: user.request(
                "GET", f"{_VISIBILITY}/namespaces/{TEAM}/localqueues/q/pendingworkloads"
            ),
            "explanation": lambda: user.request("GET", f"{_ANSWERS}/explanations/mine?estimate=false"),
            "explanation and estimate": lambda: _with_estimate(user),
            "check of a job": lambda: user.request("POST", f"{_ANSWERS}/explanations?estimate=false", proposal),
        }
        async with probing.answers(stage, api) as probed:
            figures = {"ms for the first explanation": await _milliseconds(asked["explanation"])}
            for name, ask in asked.items():
                times = [await _milliseconds(ask) for _ in range(SAMPLES)]
                figures |= {f"{name}, median ms": statistics.median(times), f"{name}, longest ms": max(times)}
        figures["longest webhook answer, ms"] = 1000 * max(probed.webhook)
        figures |= await page.figures(stage, api, queues, await _token(stage, api, load.NAMESPACE))

        each = stage.scaled(burst // QUEUES)
        figures["admissions a second"] = await _admit(api, queues, RUNNING_IN_EACH + each, each)
        await load.quiet(stage)
        async with _asking_all_the_time(asked.values()):
            figures["admissions a second while asked"] = await _admit(api, queues, RUNNING_IN_EACH + 2 * each, each)
    return figures


def _timed(number, queue):
    """With a run-time limit, so that an estimate is real work."""
    workload = load.workload(f"w{number}", queue)
    workload["spec"]["maximumExecutionTimeSeconds"] = 3600 + 600 * (number % 7)
    return workload


async def _token(stage, api, namespace):
    """That of a new user with rights in this namespace."""
    rules = [
        {"apiGroups": [group], "resources": ["*"], "verbs": ["get", "list", "create"]}
        for group in (resources.WORKLOADS.group, *aggregated.VERSIONS)
    ]
    binding = {
        "roleRef": {"apiGroup": RBAC, "kind": "Role", "name": "user"},
        "subjects": [{"kind": "ServiceAccount", "name": "user", "namespace": namespace}],
    }
    named = {"metadata": {"name": "user"}}
    await api.request("POST", f"/api/v1/namespaces/{namespace}/serviceaccounts", named)
    await api.request("POST", f"/apis/{RBAC}/v1/namespaces/{namespace}/roles", named | {"rules": rules})
    await api.request("POST", f"/apis/{RBAC}/v1/namespaces/{namespace}/rolebindings", named | binding)
    return stage.plane.service_account_token(namespace, "user")


async def _user(stage, api, queue):
    """The credentials of a user of namespace TEAM."""
    await api.create(resources.NAMESPACES, "", {"metadata": {"name": TEAM}})
    await api.create(resources.LOCAL_QUEUES, TEAM, load.manifest(resources.LOCAL_QUEUES, "q", {"clusterQueue": queue}))
    await asyncio.sleep(1)  # creation times are whole seconds
    await api.create(resources.WORKLOADS, TEAM, load.workload("mine", "q"))
    plane = stage.plane
    token = await _token(stage, api, TEAM)
    return credentials.load(plane.credentials.write_kubeconfig(plane.state / "user.kubeconfig", plane.url, token))


async def _with_estimate(user):
    (explained,) = (await user.request("GET", f"{_ANSWERS}/explanations/mine"))["items"]
    if (start := explained["workload"]["estimatedStart"]) and not start["time"]:
        raise RuntimeError(f"no estimate was made: {start['basis']}")


async def _milliseconds(ask):
    await asyncio.sleep(0.5)  # within the rate limit
    started = time.perf_counter()
    await ask()
    return 1000 * (time.perf_counter() - started)


async def _admit(api, queues, quota, more_in_each):
    async with load.watching(api, resources.WORKLOADS, load.ADMITTED) as admitted:
        started, count = time.perf_counter(), more_in_each * len(queues)
        await load.edit_queues(api, queues, load.quota(quota))
        return count / (await admitted.count(count) - started)


@contextlib.asynccontextmanager
async def _asking_all_the_time(questions):
    async def keep_asking():
        for ask in itertools.cycle(questions):
            await ask()

    asking = asyncio.create_task(keep_asking())
    yield
    asking.cancel()
