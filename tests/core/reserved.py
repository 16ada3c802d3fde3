"""Reservations, and the workloads around them, in as few words as a test needs. Times count from the world's start."""

from sluiceway.api import names, times
from tests.core import builders, driver

HOUR = 3600
LEAD = 40  # the default grace period, and the slack


def at(seconds):
    return times.stamp(driver.START + seconds)


def reservation(name, start, end, gpus=None, **spec):
    amounts = {"flavor": "default", "resources": {"gpu": gpus}} if gpus else {}
    return builders.manifest("Reservation", name, spec={"start": at(start), "end": at(end)} | amounts | spec)


def job(name, queue, gpus, *, seconds=None, user="", grace=None, **more):
    requests = gpus if isinstance(gpus, dict) else {"gpu": gpus}
    limit = {"maximumExecutionTimeSeconds": seconds} if seconds else {}
    made = builders.workload(name, queue, requests, **limit, **more)
    if grace is not None:
        made["spec"]["podSets"][0]["template"]["spec"]["terminationGracePeriodSeconds"] = grace
    return builders.owned(builders.of_user(user, made))


def resumable(workload):
    return driver.merged(workload, {"metadata": {"annotations": {names.CHECKPOINT: "OnSIGTERM"}}})


def at_own_risk(workload):
    return driver.merged(workload, {"metadata": {"annotations": {names.AT_OWN_RISK: "true"}}})


def teams(*manifests, quotas=None, configuration=driver.PATIENT, **spec):
    """A cohort of 16 GPUs, in which `vision` has 4 and may not borrow."""
    quotas = quotas or {"vision": (4, 0), "speech": 6, "text": 6}
    world = driver.World(**configuration)
    for name, quota in quotas.items():
        world.create(
            *builders.queue(name, quota if isinstance(quota, dict) else {"gpu": quota}, cohortName="all", **spec)
        )
    world.apply(*manifests)
    return world


def until(world, seconds):
    world.wait(driver.START + seconds - world.now)


def cause(world, name):
    return world.status("Workload", name).get("pendingCause")


def status(world, name):
    """As after the operator's next look at it."""
    world.manager.due_statuses["Reservation", name] = None
    world.settle()
    return world.status("Reservation", name)


def verdict(world, name, kind):
    status(world, name)
    found = driver.condition(world.objects["Reservation", name], kind)
    return found["status"], found["reason"]
