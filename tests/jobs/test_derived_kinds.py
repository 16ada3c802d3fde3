"""RayService, and the kinds whose pod sets are worked out: TrainJob, AppWrapper and SparkApplication."""

import pytest

from sluiceway.api import config
from sluiceway.jobs import objects, settings
from sluiceway.jobs.kinds import kind, train_job
from sluiceway.jobs.planners import suspendable
from sluiceway.jobs.webhooks import webhook_rules
from tests.jobs.builders import EVERYTHING, PREFIX, Cluster, job, merged, metadata, only, template

KINDS = {name: each for (_, name), each in EVERYTHING.kinds.items()}
STEP = "trainer.kubeflow.org/trainjob-ancestor-step"
SPOT = {"key": "spot", "operator": "Exists"}
OWN = {"key": "own", "operator": "Exists"}


def of_kind(name, **spec):
    body = {"apiVersion": KINDS[name].resource.api_version, "kind": name, "metadata": metadata(), "spec": spec}
    return objects.copy(body)


def spark(**spec):
    return of_kind("SparkApplication", **{"type": "Scala", "driver": {}, "executor": {"instances": 2}, **spec})


def wrapper(*components):
    return of_kind("AppWrapper", components=list(components))


def wrapped(api_version, name, pod_sets=None, **spec):
    component = {"template": {"apiVersion": api_version, "kind": name, "metadata": {"name": "w"}, "spec": spec}}
    declared = [{"path": f"template.spec.{path}", "replicas": count} for path, count in (pod_sets or {}).items()]
    return component | ({"podSets": declared} if declared else {})


def ray_cluster(**group):
    workers = [{"groupName": "gpu", "replicas": 2, "template": template(), **group}]
    return {"headGroupSpec": {"template": template()}, "workerGroupSpecs": workers}


def train(**spec):
    return of_kind("TrainJob", runtimeRef={"name": "r"}, **spec)


def replicated(name, step=None, **spec):
    pod = {"spec": {"containers": [{"name": "node", "resources": {"requests": {"cpu": "1"}}}], "tolerations": [OWN]}}
    labels = {STEP: step} if step else {}
    return {"name": name, "template": {"metadata": {"labels": labels}, "spec": {"template": pod, **spec}}}


def set_runtime(policy, *jobs):
    spec = {"mlPolicy": policy, "template": {"spec": {"replicatedJobs": list(jobs)}}}
    KINDS["TrainJob"].known[kind.Reference(train_job.CLUSTER_RUNTIMES, "", "r")] = {"spec": spec}


@pytest.fixture(autouse=True)
def _runtime():
    set_runtime({"numNodes": 2}, replicated("node", "trainer"))
    yield
    KINDS["TrainJob"].known.clear()


def slots(body):
    return KINDS[body["kind"]].slots(body)


def requests(slot):
    return slot.template["spec"]["containers"][0]["resources"]["requests"]


def reviewed(new, old=None, **facts):
    review = webhook_rules.Review(objects.copy(new), old, **facts)
    webhook_rules.job(EVERYTHING, KINDS[new["kind"]], review)
    return review


def suspended(body):
    return KINDS[body["kind"]].suspended(body)


def plan(cluster, body):
    return suspendable.plan(cluster, KINDS[body["kind"]], body)


def step(cluster, body):
    return merged(body, only(plan(cluster, body), "patch", body["kind"]).body)


def start(body):
    waiting, cluster = reviewed(body).new, Cluster()
    cluster.flavor = lambda name: ({"tier": "spot"}, [SPOT])
    cluster.create(plan(cluster, waiting)).admit()
    return cluster, waiting, step(cluster, waiting)


EXAMPLES = {
    "spark": spark(executor={"instances": 2, "labels": {"team": "a"}, "tolerations": [OWN]}),
    "spark with one selector for both roles": spark(nodeSelector={"zone": "a"}),
    "train": train(),
    "train with a patch": train(runtimePatches=[{"manager": "someone"}]),
    "wrapper": wrapper(wrapped("v1", "Service"), wrapped("ray.io/v1", "RayCluster", **ray_cluster())),
    "ray service": of_kind("RayService", serveConfigV2="one", rayClusterConfig=ray_cluster()),
}


@pytest.mark.parametrize("name", EXAMPLES)
def test_a_start_marks_every_pod_set_and_a_stop_takes_back_just_that(name):
    cluster, waiting, running = start(EXAMPLES[name])
    assert suspended(waiting) and not suspended(running)
    for before, after in zip(slots(waiting), slots(running), strict=True):
        assert objects.labels(after.template)[PREFIX + "podset"] == after.name
        was = before.template["spec"]
        assert after.template["spec"]["nodeSelector"] == was.get("nodeSelector", {}) | {"tier": "spot"}
        assert after.template["spec"]["tolerations"] == [*was.get("tolerations", ()), SPOT]
    assert not plan(cluster, running).writes

    stopped = step(cluster.admit("Evicted"), running)
    stopped = step(cluster, stopped) if running["kind"] == "TrainJob" else stopped
    assert [each.template["spec"] for each in slots(stopped)] == [each.template["spec"] for each in slots(waiting)]
    assert "podset" not in str(stopped["spec"]) and suspended(stopped)
    assert running["kind"] == "RayService" or stopped["spec"] == waiting["spec"]


def test_spark_gets_no_selector_of_a_role_beside_that_of_the_application():
    _, _, running = start(spark(nodeSelector={"zone": "a"}))
    assert running["spec"]["driver"].keys() == {"labels", "annotations", "tolerations", "template"}


@pytest.mark.parametrize("name", ["train with a patch", "wrapper", "ray service"])
def test_applying_the_manifest_again_stops_nothing(name):
    _, _, running = start(EXAMPLES[name])
    applied = merged(running, {"spec": EXAMPLES[name]["spec"] | {"serveConfigV2": "two"}})
    assert applied["spec"] != running["spec"] | {"serveConfigV2": "two"}
    assert reviewed(applied, running).new["spec"] == running["spec"] | {"serveConfigV2": "two"}


@pytest.mark.parametrize(
    ("name", "change", "stops"),
    [
        ("ray service", {"rayClusterConfig": {"rayVersion": "3"}}, True),
        ("ray service", {"rayClusterConfig": {"headGroupSpec": {"rayStartParams": {"a": "b"}}}}, True),
        ("ray service", {"rayClusterConfig": {"rayVersion": "3"}, "upgradeStrategy": {"type": "None"}}, False),
        ("ray service", {"upgradeStrategy": {"type": "NewCluster"}}, True),
        ("ray service", {"serveConfigV2": "two"}, False),
        ("spark", {"image": "other"}, True),
        ("spark", {"executor": {"labels": None}}, True),
        ("spark", {"timeToLiveSeconds": 5}, False),
        ("train", {"runtimePatches": [{"manager": PREFIX + "manager"}]}, True),
        ("wrapper", {"components": [wrapped("v1", "Pod", **template()["spec"])]}, True),
    ],
)
def test_an_edit_that_would_make_new_pods_beside_the_old_stops_the_job_first(name, change, stops):
    _, _, running = start(EXAMPLES[name])
    assert suspended(reviewed(merged(running, {"spec": change}), running).new) == stops


def test_a_controller_that_adds_its_finalizer_may_respell_the_job():
    _, _, running = start(EXAMPLES["ray service"])
    respelt = merged(running, {"spec": {"rayClusterConfig": {"headGroupSpec": {"rayStartParams": {}}}}})
    assert not suspended(reviewed(respelt, running, by_own_controller=True).new)


def test_a_spark_application_that_is_edited_after_its_end_queues_again():
    cluster, _, running = start(spark())
    cluster.admit("Finished").workload["status"]["conditions"][-1]["reason"] = "Succeeded"
    done = running | {"status": {"applicationState": {"state": "COMPLETED"}}}
    edited = reviewed(merged(done, {"spec": {"image": "other"}}), done).new | {"status": {}}
    assert suspended(edited)
    only(plan(cluster, step(cluster, edited)), "delete", "Workload")


def test_a_ray_cluster_that_is_left_running_by_an_upgrade_is_stopped():
    cluster, _, running = start(EXAMPLES["ray service"])
    cluster.show_pod("head", owner=("ray.io/v1", "RayCluster", "old"), pod_set="head")
    ready = {"status": {"conditions": [{"type": "Ready", "status": "True"}]}}
    stopped = step(cluster.admit("Evicted"), running) | ready
    assert not plan(cluster, stopped).writes
    cluster.now += 6
    late = plan(cluster, stopped)
    assert [(each.verb, each.resource.kind) for each in late.writes] == [("patch", "RayCluster"), ("delete", "Pod")]
    assert not late.reports["w"].stopped


@pytest.mark.parametrize(
    ("spec", "driver", "executor"),
    [
        ({}, ("1", "1408Mi"), ("1", "1408Mi")),
        ({"type": "Python", "executor": {"memory": "10g", "cores": 4}}, ("1", "1433Mi"), ("4", "14336Mi")),
        ({"memoryOverheadFactor": "0", "driver": {"coreRequest": "500m", "cores": 2}}, ("500m", "1408Mi"), None),
        ({"driver": {"memory": "8GB", "memoryOverhead": "100"}}, ("1", "8292Mi"), None),
        ({"sparkConf": {"spark.driver.memory": "4g", "spark.driver.cores": "3"}}, ("3", "4505Mi"), None),
        ({"sparkConf": {"spark.driver.memory": "4g"}, "driver": {"memory": "512m"}}, ("1", "896Mi"), None),
        ({"sparkConf": {"spark.executor.memoryOverheadFactor": "1"}}, ("1", "1408Mi"), ("1", "2048Mi")),
        ({"sparkConf": {"spark.executor.pyspark.memory": "1g"}, "type": "Python"}, ("1", "1433Mi"), ("1", "2457Mi")),
        (
            {"sparkConf": {"spark.memory.offHeap.enabled": "true", "spark.memory.offHeap.size": "1073741824"}},
            ("1", "1408Mi"),
            ("1", "2432Mi"),
        ),
    ],
)
def test_spark_is_charged_what_its_pods_request(spec, driver, executor):
    found = [tuple(requests(slot).values()) for slot in slots(spark(**spec))]
    assert found == [driver, executor or ("1", "1408Mi")]


def test_sparks_templates_sidecars_and_gpus_are_charged():
    given = {"spec": {"containers": [{"name": "own", "resources": {"limits": {"a.io/nic": 1}}}, {"name": "log"}]}}
    executor = {"template": given, "sidecars": [{"name": "proxy"}], "gpu": {"name": "a.io/gpu", "quantity": 2}}
    conf = {"spark.executor.resource.fpga.amount": "3", "spark.executor.resource.fpga.vendor": "b.io"}
    _, slot = slots(spark(executor=executor, sparkConf=conf | {"spark.executor.instances": "7"}))
    main, *others = slot.template["spec"]["containers"]
    assert main["resources"]["limits"] == {"a.io/nic": 1, "memory": "1408Mi", "b.io/fpga": "3", "a.io/gpu": "2"}
    assert ([each["name"] for each in others], slot.count) == (["log", "proxy"], 7)


def test_a_running_application_that_kueue_charged_less_runs_on():
    cluster, _, running = start(spark())
    for pod_set in cluster.workload["spec"]["podSets"]:
        pod_set["template"] = template()
    assert not plan(cluster, running).writes
    only(plan(cluster, merged(running, {"spec": {"suspend": True}})), "delete", "Workload")


@pytest.mark.parametrize(
    ("policy", "jobs", "nodes", "expected"),
    [
        ({"numNodes": 3}, [replicated("node", "trainer")], None, [(3, "8")]),
        ({}, [replicated("data", "dataset-initializer"), replicated("node", "trainer")], 5, [(1, "1"), (5, "8")]),
        (None, [replicated("x", parallelism=4, completions=1) | {"replicas": 2}], 5, [(8, "1")]),
        ({"mpi": {}}, [replicated("launcher", "trainer"), replicated("node")], 4, [(1, "8"), (4, "1")]),
        (
            {"mpi": {"runLauncherAsNode": True}},
            [replicated("launcher", "trainer"), replicated("node")],
            4,
            [(1, "8"), (3, "8")],
        ),
    ],
)
def test_a_train_job_is_sized_as_trainer_sizes_its_job_set(policy, jobs, nodes, expected):
    set_runtime(policy, *jobs)
    trainer = {"resourcesPerNode": {"requests": {"cpu": "8"}}} | ({"numNodes": nodes} if nodes else {})
    assert [(slot.count, requests(slot)["cpu"]) for slot in slots(train(trainer=trainer))] == expected


def test_a_train_job_waits_for_its_runtime_and_once_running_no_longer_depends_on_it():
    cluster, _, running = start(train())
    set_runtime({"numNodes": 9}, replicated("node", "trainer"))
    assert not plan(cluster, running).writes
    KINDS["TrainJob"].known.clear()
    assert not plan(cluster, running).writes
    assert not suspended(reviewed(merged(running, {"metadata": {"labels": {"a": "b"}}}), running).new)

    review = reviewed(train())
    assert suspended(review.new) and "ClusterTrainingRuntime 'r' was not found" in review.warnings[0]
    assert "was not found" in plan(Cluster(), review.new).warning.message


@pytest.mark.parametrize(
    ("component", "counts"),
    [
        (wrapped("batch/v1", "Job", **job(parallelism=5, completions=3)["spec"]), [3]),
        (wrapped("apps/v1", "Deployment", {"template": 1}, replicas=4, template=template()), [4]),
        (wrapped("a.io/v1", "Thing", {"parts[0].pod": 6}, parts=[{"pod": template()}]), [6]),
        (wrapped("ray.io/v1", "RayJob", rayClusterSpec=ray_cluster(numOfHosts=4)), [1, 8, 1]),
        (
            wrapped(
                "leaderworkerset.x-k8s.io/v1",
                "LeaderWorkerSet",
                {"leaderWorkerTemplate.leaderTemplate": 2, "leaderWorkerTemplate.workerTemplate": 3},
                replicas=2,
                leaderWorkerTemplate={"size": 3, "leaderTemplate": template(), "workerTemplate": template()},
            ),
            [2, 4],
        ),
    ],
)
def test_a_wrapper_is_charged_for_no_fewer_pods_than_it_makes(component, counts):
    found = slots(reviewed(wrapper(component)).new)
    assert [(slot.name, slot.count) for slot in found] == [(f"a-{n}", count) for n, count in enumerate(counts)]


@pytest.mark.parametrize(
    ("body", "message"),
    [
        (wrapper(wrapped("batch/v1", "CronJob", jobTemplate=job())), "would run without quota"),
        (wrapper(wrapped("a.io/v1", "Thing", {"nowhere": 1})), "no pod template at the path 'template.spec.nowhere'"),
        (wrapper(wrapped("a.io/v1", "Thing", {"a[x]": 1})), "is written like"),
        (wrapper({"template": spark()}), "cannot be counted"),
        (wrapper(wrapped("ray.io/v1", "RayCluster", enableInTreeAutoscaling=True, **ray_cluster())), "Autoscaling"),
        (wrapper({"template": {"apiVersion": "batch/v1", "kind": "Job", "spec": "x"}}), "has the wrong type"),
        (spark(driver={"template": {"spec": {"containers": ["x"]}}}), "has the wrong type"),
        (spark(mode="client"), "must be cluster"),
        (spark(dynamicAllocation={"enabled": True}), "beyond the quota"),
        (spark(sparkConf={"spark.dynamicAllocation.enabled": "True"}), "beyond the quota"),
        (spark(driver={"memory": "1.5Gi"}), "like 512m or 2g"),
        (spark(memoryOverheadFactor="nan"), "such as 0.1"),
    ],
)
def test_what_cannot_be_charged_is_refused(body, message):
    with pytest.raises(objects.Unreadable, match=message):
        reviewed(body)


@pytest.mark.parametrize(("group", "name"), [("ray.io", "RayService"), ("leaderworkerset.x-k8s.io", "LeaderWorkerSet")])
def test_an_admin_may_describe_a_built_in_kind_only_while_that_is_off(group, name):
    own = {"group": group, "version": "v1", "kind": name, "plural": f"{name.lower()}s", "suspend": "spec.off"}
    described = config.Sluiceway(job_kinds=(own | {"podSets": [{"at": "spec"}]},))

    def read(framework):
        integrations = config.Integrations(frameworks=(framework,))
        return settings.read(config.Configuration(integrations=integrations, sluiceway=described))

    with pytest.raises(settings.InvalidKind, match="is enabled already"):
        read(f"{group}/{name.lower()}")
    chosen = read("pod")
    assert [each.described.suspend for each in chosen.kinds.values()] == ["spec.off"]
