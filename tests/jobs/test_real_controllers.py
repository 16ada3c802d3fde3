"""What the kinds' own controllers do that their APIs do not say."""

import pytest

from sluiceway.api import config
from sluiceway.jobs import objects, settings
from sluiceway.jobs.kinds import jobset, kind, train_job
from sluiceway.jobs.planners import lagging_children, suspendable
from sluiceway.jobs.webhooks import webhook_rules
from tests.jobs.builders import JOB, PREFIX, Cluster, job, merged, metadata, only, template
from tests.jobs.test_derived_kinds import (
    EXAMPLES,
    KINDS,
    OWN,
    SPOT,
    of_kind,
    plan,
    replicated,
    requests,
    reviewed,
    slots,
    start,
    step,
    suspended,
    train,
)

RAY_CLUSTER = {"apiVersion": "ray.io/v1", "kind": "RayCluster", "uid": "gone", "controller": True}
TRAINER = KINDS["TrainJob"]
BEFORE_SNAPSHOTS = ["trainer.kubeflow.org/resource-in-use"]


def set_runtime(node, finalizers=()):
    spec = {"mlPolicy": {"numNodes": 2}, "template": {"spec": {"replicatedJobs": [node]}}}
    reference = kind.Reference(train_job.CLUSTER_RUNTIMES, "", "r")
    TRAINER.known[reference] = {"metadata": {"finalizers": finalizers}, "spec": spec}


def node(resources=None, **pod):
    made = replicated("node", "trainer", parallelism=2, completions=2)
    spec = objects.get(made, jobset.POD_TEMPLATE)["spec"]
    spec["containers"][0]["resources"] = resources or {"requests": {"cpu": "1"}}
    spec |= pod
    return made


def make_job_set(of):
    TRAINER.made["ns", "uid-a"] = {"metadata": metadata(), "spec": {"suspend": True, "replicatedJobs": [of]}}


def mend_job_set(cluster, body):
    (write,) = [write for write in plan(cluster, body).writes if write.resource == jobset.RESOURCE]
    made = TRAINER.made["ns", "uid-a"] = merged(TRAINER.made["ns", "uid-a"], write.body)
    return made["spec"]["suspend"], objects.get(made["spec"]["replicatedJobs"][0], jobset.POD_TEMPLATE)


@pytest.fixture(autouse=True)
def _runtime():
    set_runtime(node())
    yield
    TRAINER.known.clear()
    TRAINER.made.clear()


@pytest.mark.parametrize(("finalizers", "limits"), [((), {"a.io/gpu": "8"}), (BEFORE_SNAPSHOTS, None)])
def test_resources_per_node_are_merged_or_replaced_as_that_trainer_does(finalizers, limits):
    set_runtime(node({"requests": {"cpu": "1"}, "limits": {"a.io/gpu": "8"}}), finalizers)
    (slot,) = slots(train(trainer={"resourcesPerNode": {"requests": {"memory": "1Gi"}}}))
    assert slot.template["spec"]["containers"][0]["resources"].get("limits") == limits
    assert requests(slot) == {"memory": "1Gi"} | ({"cpu": "1"} if limits else {})


@pytest.mark.parametrize(("finalizers", "zone"), [((), "old"), (BEFORE_SNAPSHOTS, "new")])
def test_a_train_job_is_charged_for_its_job_set_whatever_has_become_of_its_runtime(finalizers, zone):
    make_job_set(node({"requests": {"cpu": "8"}}, nodeSelector={"zone": "old"}))
    set_runtime(node(nodeSelector={"zone": "new"}), finalizers)
    (slot,) = slots(train(trainer={"resourcesPerNode": {"requests": {"cpu": "2"}}}))
    assert (slot.count, requests(slot), slot.template["spec"]["nodeSelector"]) == (2, {"cpu": "8"}, {"zone": zone})


def test_a_train_job_whose_runtime_is_gone_asks_for_no_quota_although_its_job_set_is_there():
    make_job_set(node())
    TRAINER.known.clear()
    waits = plan(Cluster(), reviewed(train()).new)
    assert not waits.writes and "was not found" in waits.warning.message


def test_a_job_set_that_trainer_cannot_update_is_started_stopped_and_restored():
    make_job_set(node())
    cluster, _, running = start(train())
    assert not plan(cluster, running).writes
    cluster.now += lagging_children.START_PATIENCE_SECONDS
    is_suspended, started = mend_job_set(cluster, running)
    assert not is_suspended and objects.labels(started)[PREFIX + "podset"] == "node"
    assert (started["spec"]["nodeSelector"], started["spec"]["tolerations"]) == ({"tier": "spot"}, [OWN, SPOT])
    assert not plan(cluster, running).writes

    stopped = step(cluster.admit("Evicted"), running)
    assert mend_job_set(cluster, stopped) == (True, started)
    restored = step(cluster, stopped)
    is_suspended, idle = mend_job_set(cluster, restored)
    assert is_suspended and idle["spec"] == objects.get(node(), jobset.POD_TEMPLATE)["spec"]
    assert "podset" not in str(idle) and not plan(cluster, restored).writes


def test_the_job_set_of_an_evicted_train_job_is_not_started():
    make_job_set(node())
    cluster, _, running = start(train())
    cluster.now += lagging_children.START_PATIENCE_SECONDS
    only(plan(cluster.admit("Evicted"), running), "patch", "TrainJob")


@pytest.mark.parametrize("parent_is_suspended", [False, True])
def test_a_resumed_job_loses_what_an_earlier_admission_added_and_nothing_else(parent_is_suspended):
    exclusive = {"alpha.jobset.sigs.k8s.io/namespaced-job": "a"}
    no_schedule = {"key": "alpha.jobset.sigs.k8s.io/no-schedule", "operator": "Exists"}
    source = template(nodeSelector={"new": "yes"}, tolerations=[OWN])
    source["metadata"] = {"labels": {PREFIX + "podset": "w"}}
    spec = {
        "suspend": parent_is_suspended,
        "replicatedJobs": [{"name": "w", "template": {"spec": {"template": source}}}],
    }
    resumed = template(
        nodeSelector={"old": "yes", "new": "yes"} | exclusive,
        tolerations=[no_schedule, OWN, SPOT],
        schedulingGates=[{"name": PREFIX + "topology"}, {"name": "a.io/gate"}],
    )
    resumed["metadata"] = {
        "labels": {PREFIX + "podset": "w", "job-name": "a"},
        "annotations": {"autoscaling.x-k8s.io/consume-provisioning-request": "old"},
    }
    child = {"metadata": {"labels": {jobset.REPLICATED_JOB: "w"}}, "spec": {"template": objects.copy(resumed)}}
    jobset.align_child(child, {"spec": spec})

    aligned = template(
        nodeSelector={"new": "yes"} | exclusive, tolerations=[no_schedule, OWN], schedulingGates=[{"name": "a.io/gate"}]
    )
    aligned["metadata"] = {"labels": resumed["metadata"]["labels"]}
    assert child["spec"]["template"] == (resumed if parent_is_suspended else aligned)


def suspend_fields(service):
    return service["spec"].get("suspend"), service["spec"]["rayClusterConfig"]["suspend"]


@pytest.mark.parametrize("crd_has_the_field", [True, False])
def test_a_ray_service_is_stopped_and_started_under_old_and_new_kuberay(crd_has_the_field):
    cluster, waiting, running = start(EXAMPLES["ray service"])
    assert (suspend_fields(waiting), suspend_fields(running)) == ((True, True), (None, False))
    stopped = step(cluster.admit("Evicted"), running)
    assert suspend_fields(stopped) == (True, True)
    stored = stopped if crd_has_the_field else merged(stopped, {"spec": {"suspend": None}})
    assert suspended(stored) and not plan(cluster, stored).writes


@pytest.mark.parametrize("change", [{"suspend": None}, {"rayClusterConfig": {"suspend": False}}])
def test_neither_suspend_field_of_a_waiting_ray_service_can_be_cleared(change):
    waiting = reviewed(EXAMPLES["ray service"]).new
    assert suspend_fields(reviewed(merged(waiting, {"spec": change}), waiting).new) == (True, True)


@pytest.mark.parametrize(("node_type", "stopped"), [("redis-cleanup", False), ("head", True)])
def test_of_a_stopped_clusters_jobs_only_the_redis_cleanup_runs_on(node_type, stopped):
    child = job(suspend=False)
    child["metadata"]["labels"]["ray.io/node-type"] = node_type
    child["metadata"]["ownerReferences"] = [RAY_CLUSTER]
    assert bool(suspendable.plan_child(Cluster(), JOB, child, "gone").writes) == stopped


@pytest.mark.parametrize("by_kuberay", [True, False])
def test_a_job_that_only_looks_like_the_redis_cleanup_is_queued(by_kuberay):
    child = job(suspend=False)
    child["metadata"]["labels"]["ray.io/node-type"] = "redis-cleanup"
    child["metadata"]["ownerReferences"] = [RAY_CLUSTER]
    frameworks = ("batch/job", "ray.io/rayservice")
    chosen = settings.read(config.Configuration(integrations=config.Integrations(frameworks=frameworks)))
    review = webhook_rules.Review(child, queued_ancestor=True, by_owners_controller=by_kuberay)
    webhook_rules.job(chosen, JOB, review)
    assert suspended(review.new) != by_kuberay


@pytest.mark.parametrize(("given", "stored"), [(0.5, "500m"), (1.25, "1250m"), (1e-6, "1u"), (2, 2), ("0.5", "0.5")])
def test_a_fraction_is_respelt_wherever_it_is_a_quantity(given, stored):
    def xgboost(cpu):
        return of_kind("XGBoostJob", ratio=0.5, xgbReplicaSpecs={"Master": {"template": template(cpu)}})

    assert reviewed(xgboost(given)).new["spec"] == xgboost(stored)["spec"] | {"runPolicy": {"suspend": True}}
    trainer = reviewed(train(trainer={"resourcesPerNode": {"limits": {"cpu": given}}})).new["spec"]["trainer"]
    assert trainer == {"resourcesPerNode": {"limits": {"cpu": stored}}}
