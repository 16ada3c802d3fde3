"""Scenarios in one cohort tree, with fair sharing and preemption. Every contender gets the same seeded input."""

import asyncio
import contextlib
import itertools
import random
import time

from bench import load, probing, running
from sluiceway.api import resources

PRIORITIES = 0, 100, 200
QUEUES_IN_A_COHORT = 20
GPU = "nvidia.com/gpu"
AFTERMATH_SECONDS = 20
PREEMPTOR_SECONDS = 10  # a preemptor that has not started so long after an eviction did not get to run


async def tree(stage, api, queues=200, admitted=2000, waiting=5000, finishes=500, pace=None):
    """The tree is full. `pace` jobs finish each second. With none, one finishes whenever less than 1% is free."""
    queues, admitted, waiting, finishes = map(stage.scaled, (queues, admitted, waiting, finishes))
    rng = random.Random(1)
    first, later = _full_tree(rng, queues, admitted, waiting)
    capacity = sum(job.size for job in first)
    full = capacity - max(capacity // 100, *(job.size for job in first + later))
    await load.make_flavor(api)
    async with running.following(api, first + later) as jobs:
        await _fill(api, jobs, queues, first)
        # Held queues give every contender the same state to start from.
        busy = {job.queue for job in first}
        await load.edit_queues(api, busy, {"stopPolicy": "Hold"})
        await load.until(lambda: _all_held(api, len(busy)))
        await load.submit(api, resources.WORKLOADS, map(_cpu_workload, later))
        await load.settled(stage, api, waiting)
        meter, finished = stage.meter(), 0
        used_before = jobs.used()
        await load.edit_queues(api, busy, {"stopPolicy": "None"})
        order = itertools.cycle(rng.sample(first, len(first)))
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(stage.cap):
                while finished < finishes:
                    job = next(job for job in order if job.running)
                    jobs.finish(job)
                    await jobs.until(lambda job=job: not job.running)
                    finished += job.finished
                    if pace:
                        await asyncio.sleep(finished / pace - meter.seconds())
                    else:
                        await jobs.until(lambda: jobs.in_use > full)
        figures = meter.figures() | {
            "finishes": finished,
            "finishes a second": finished / meter.seconds(),
            "admissions": sum(len(job.starts) for job in first + later) - admitted,
            "evictions": len(jobs.evictions),
            "CPU-seconds idle": (capacity * meter.seconds() - (jobs.used() - used_before)) / 1000,
            "of the highest priority, started": sum(job.running for job in later if job.priority == PRIORITIES[-1]),
        }
        # A contender that has not got through its queues yet may still have evictions to make.
        await asyncio.sleep(AFTERMATH_SECONDS)
        # Filling the tree takes each contender a different time, which is left out.
        lost = (
            min(evicted.lost_seconds, evicted.moment - meter.started) * evicted.victim.size
            for evicted in jobs.evictions
        )
        return figures | {
            f"evictions in the next {AFTERMATH_SECONDS} s": len(jobs.evictions) - figures["evictions"],
            "CPU-seconds of work lost": sum(lost) / 1000,
        }


async def churn(stage, api, seconds=90):
    """Twelve teams of 16 GPUs ask for more than there is. One urgent job needs 64. A job takes a second to stop."""
    seconds, rng = stage.scaled(seconds), random.Random(1)
    await load.make_flavor(api)
    teams = await _make_tree(api, 12, 16, GPU)
    arrivals = [(moment, job) for moment, job in _gpu_arrivals(rng, teams) if moment < seconds]
    # At an equal weight, 64 GPUs are never its fair share, and it would not start under any contender.
    await load.edit_queues(api, teams[-1:], {"fairSharing": {"weight": 3}})
    urgent = running.Job("urgent", teams[-1], 64, priority=1000, seconds=seconds / 3)
    arrivals = sorted([*arrivals, (seconds / 6, urgent)], key=lambda arrival: arrival[0])
    await load.quiet(stage)
    async with running.following(api, [job for _, job in arrivals], seconds_to_stop=1) as jobs:
        started = time.perf_counter()
        for moment, job in arrivals:
            await asyncio.sleep(started + moment - time.perf_counter())
            await load.create(api, resources.WORKLOADS, _workload(job, {GPU: str(job.size)}))
        await asyncio.sleep(started + seconds - time.perf_counter())
        evictions, done = list(jobs.evictions), [job for _, job in arrivals if job.finished]
        if evictions:
            await asyncio.sleep(evictions[-1].moment + PREEMPTOR_SECONDS - time.perf_counter())
    return {
        "evictions": len(evictions),
        "evictions whose preemptor did not run": sum(map(_in_vain, evictions)),
        "GPU-seconds lost": sum(each.lost_seconds * each.victim.size for each in evictions),
        "GPU-seconds of finished jobs": sum(job.seconds * job.size for job in done),
        "starts of the urgent job": len(urgent.starts),
        "evictions of the urgent job": sum(each.victim is urgent for each in evictions),
    }


async def stall(stage, api, queues=20, admitted=1000, large=32, seconds=20):
    """One tenant submits large Jobs that may shrink, into a full tree in which two jobs finish each second."""
    rng = random.Random(1)
    first, _ = _full_tree(rng, queues, stage.scaled(admitted), 0)
    cpus = sum(job.size for job in first) // 1000
    await load.make_flavor(api)
    async with running.following(api, first) as jobs:
        tenant = (await _fill(api, jobs, queues, first))[-1]
        await load.quiet(stage)
        meter = stage.meter()
        async with probing.answers(stage, api) as answers:
            await load.submit(api, resources.JOBS, (_elastic_job(n, tenant, cpus) for n in range(large)))
            for _ in range(2 * seconds):
                await asyncio.sleep(0.5)
                jobs.finish(rng.choice([job for job in first if job.running]))
        return meter.figures() | answers.figures() | {"evictions": len(jobs.evictions)}


def _full_tree(rng, queues, admitted, waiting):
    """Jobs of 1 to 6 CPUs and three priorities, in every second queue. Those of the highest priorities run."""
    priorities = sorted(rng.choices(PRIORITIES, k=admitted + waiting), reverse=True)
    sizes = [size for count in (admitted, waiting) for size in rng.sample(range(1000, 6001), count)]
    busy = itertools.cycle(range(0, queues, 2))
    jobs = [running.Job(f"w{n}", f"q{next(busy)}", *each) for n, each in enumerate(zip(sizes, priorities, strict=True))]
    return jobs[:admitted], jobs[admitted:]


def _gpu_arrivals(rng, teams):
    """Twenty at once and then 2.5 a second, which is about 130% of the GPUs. The first teams ask the most."""
    moment, demand = 0.0, [1 / rank**2 for rank in range(1, len(teams) + 1)]
    for number in range(300):
        moment += rng.expovariate(2.5) if number >= 20 else 0
        team, size = rng.choices(teams, demand)[0], rng.choice((1, 2, 4, 8, 16))
        yield moment, running.Job(f"w{number}", team, size, rng.choice(PRIORITIES), rng.uniform(5, 27))


def _in_vain(eviction):
    return not any(0 < start - eviction.moment <= PREEMPTOR_SECONDS for start in eviction.preemptor.starts)


async def _fill(api, jobs, queues, first):
    capacity = sum(job.size for job in first)
    names = await _make_tree(api, queues, f"{-(-capacity // queues)}m")
    await load.submit(api, resources.WORKLOADS, map(_cpu_workload, first))
    await asyncio.wait_for(jobs.until(lambda: jobs.in_use == capacity), 900)
    return names


async def _make_tree(api, queues, nominal, resource="cpu"):
    def spec(number):
        preemption = {"reclaimWithinCohort": "Any", "withinClusterQueue": "LowerPriority"}
        place = {"cohortName": f"c{number // QUEUES_IN_A_COHORT}", "preemption": preemption}
        return place | load.quota(nominal, resource)

    for name in {spec(number)["cohortName"] for number in range(queues)}:
        await load.create(api, resources.COHORTS, load.manifest(resources.COHORTS, name, {"parentName": "root"}))
    return await load.add_queues(api, [spec(number) for number in range(queues)])


async def _all_held(api, count):
    return [each["reason"] for each in await load.conditions(api, resources.CLUSTER_QUEUES)].count("Stopped") == count


def _cpu_workload(job):
    return _workload(job, {"cpu": f"{job.size}m"})


def _workload(job, requests):
    body = load.workload(job.name, job.queue, requests)
    body["spec"]["priority"] = job.priority
    return body


def _elastic_job(number, queue, cpus):
    """Each would take about the whole tree, and would do with a fortieth."""
    body = load.job(f"large-{number}", queue)
    body["metadata"]["annotations"] = {"kueue.x-k8s.io/job-min-parallelism": str(max(1, cpus // 40))}
    body["spec"] |= {"parallelism": cpus - number, "completions": cpus - number}
    return body
