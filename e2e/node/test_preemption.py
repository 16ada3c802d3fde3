"""The Job of the guide to resuming, in real containers, on a queue with quota for one."""

import functools
import json

import pytest
import yaml

from e2e.node import cluster as real_cluster
from e2e.node import release
from e2e.node.cluster import PATIENCE
from e2e.node.files import train
from e2e.support import commands, deployed, manifests, queueing
from e2e.support.api import condition, holds
from e2e.support.waiting import wait_for, wait_for_equal
from sluiceway.api import times

GUIDE = (deployed.ROOT / "docs/guides/resuming.md").read_text()
YEAR = 365 * 86400


@pytest.fixture
def urgent(api, unique):
    """Makes the queue and the volume, and gives the labels of a job that preempts."""
    claim = {
        "storageClassName": "checkpoints",
        "accessModes": ["ReadWriteOnce"],
        "resources": {"requests": {"storage": "1Gi"}},
    }
    volume = real_cluster.local_volume("checkpoints")
    volume["metadata"]["name"] = unique("checkpoints")
    quota = {unique("flavor"): {"nvidia.com/gpu": 1}}
    api.create_all(
        volume,
        manifests.manifest("v1", "PersistentVolumeClaim", "checkpoints", spec=claim),
        manifests.flavor(unique("flavor")),
        manifests.priority_class(unique("urgent"), 100),
        manifests.cluster_queue(unique("cq"), quota, preemption={"withinClusterQueue": "LowerPriority"}),
        manifests.local_queue("gpus", unique("cq")),
    )
    return {"kueue.x-k8s.io/priority-class": unique("urgent")}


def job_of_the_guide(name, labels=None, seconds_to_save=0, **pod_spec):
    job = yaml.safe_load(GUIDE.split("```yaml\n")[1].split("```")[0])
    job["metadata"]["name"] = name
    job["metadata"]["labels"] |= labels or {}
    job["spec"]["backoffLimit"] = 0  # so that it fails if a preemption counts against it
    job["spec"]["template"]["spec"] |= pod_spec
    job["spec"]["template"]["spec"]["containers"][0]["env"] = [
        {"name": "CHECKPOINT", "value": f"/checkpoints/{name}.json"},
        {"name": "SECONDS_TO_SAVE", "value": str(seconds_to_save)},
    ]
    return job


def wait_until_it_trains(api, job):
    def trains():
        return queueing.running_pods(api, f"job-name={job}") and "started" in api.kubectl("logs", f"job/{job}").stdout

    wait_for(trains, f"{job} to train", PATIENCE)


def finish(api, job):
    api.kubectl("exec", f"job/{job}", "--", "touch", f"/checkpoints/{job}.enough")
    wait_for(lambda: holds(api.get("Job", job), "Complete"), timeout=PATIENCE)


def journal(api, through, jobs):
    """What the containers of these jobs did, in the order in which they wrote it to their one file."""
    text = api.kubectl("exec", f"job/{through}", "--", "cat", "/checkpoints/journal").stdout
    entries = [json.loads(line) for line in text.splitlines()]
    return [entry for entry in entries if entry["job"] in jobs]


def wait_until_it_takes_over(api, preemptor, victim):
    """The kubelet reports a container's end only after it, so no Pod of the preemptor may come before that report."""

    def phases():
        return {pod["metadata"]["labels"]["job-name"]: pod["status"]["phase"] for pod in api.list("Pod")}

    def once_it_has_a_pod():
        found = phases()
        return found if preemptor in found else None

    assert wait_for(once_it_has_a_pod, timeout=PATIENCE).get(victim) in (None, "Failed")
    wait_until_it_trains(api, preemptor)


def test_a_container_saves_before_its_preemptor_starts_and_then_goes_on(api, urgent):
    api.create(job_of_the_guide("train", seconds_to_save=45))
    wait_until_it_trains(api, "train")
    api.create(job_of_the_guide("urgent", urgent))
    wait_until_it_takes_over(api, "urgent", "train")
    finish(api, "urgent")
    wait_until_it_trains(api, "train")

    entries = journal(api, "train", {"train", "urgent"})
    assert [(entry["job"], entry["event"]) for entry in entries] == [
        ("train", "started"),
        ("train", "saving"),
        ("train", "saved"),
        ("urgent", "started"),
        ("urgent", "finished"),
        ("train", "started"),
    ]
    saved = entries[2]
    assert saved["done"] > 0
    assert entries[-1] == saved | {"event": "started"}

    finish(api, "train")
    result = json.loads(api.kubectl("logs", "job/train", "--tail=1").stdout)
    assert result["done"] > saved["done"]
    assert result["model"] == functools.reduce(lambda model, _: train.step(model), range(result["done"]), "")
    assert "failed" not in api.get("Job", "train")["status"]

    def history():
        rows = commands.data(api.kubeconfig, "history", "--namespace", api.namespace)["items"]
        return sorted((row["job"], row["state"]) for row in rows)

    wait_for_equal(history, [("job/train", "Succeeded"), ("job/urgent", "Succeeded")], PATIENCE)


def test_a_container_that_would_save_for_a_year_is_killed_at_the_bound(api, urgent):
    api.create(job_of_the_guide("slow", seconds_to_save=YEAR, terminationGracePeriodSeconds=YEAR))
    wait_until_it_trains(api, "slow")
    api.create(job_of_the_guide("next", urgent))
    preempted = wait_for(lambda: condition(queueing.workload_of(api, "slow"), "Preempted"), timeout=PATIENCE)
    wait_until_it_takes_over(api, "next", "slow")
    admitted = condition(queueing.workload_of(api, "next"), "Admitted")
    had = times.seconds(admitted["lastTransitionTime"]) - times.seconds(preempted["lastTransitionTime"])
    assert had >= release.STOP_WITHIN
    finish(api, "next")

    wait_until_it_trains(api, "slow")
    assert [entry["event"] for entry in journal(api, "slow", {"slow"})] == ["started", "saving", "started"]
    finish(api, "slow")
