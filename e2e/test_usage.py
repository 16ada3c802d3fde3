"""Submitters, the usage ledger and budgets, installed by the chart, for people who have one namespace."""

import contextlib
import json
import time

import pytest

from e2e.support import browser, commands, deployed, elastic, manifests, queueing, versions
from e2e.support.api import Api, ApiError, holds
from e2e.support.waiting import wait_for, wait_for_equal
from sluiceway.api import days, limits, names, times, usage_records

V1BETA2 = f"{names.GROUP}/v1beta2"
RBAC = "rbac.authorization.k8s.io"
CONFIG = {
    "integrations": {"frameworks": ["batch/job", "pod", "deployment"]},
    "sluiceway": {"usage": {"enable": True, "flushInterval": "1s"}},
}
FORGED = {"metadata": {"annotations": {names.SUBMITTER: "somebody-else"}}}


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    with deployed.plain_cluster(tmp_path_factory.mktemp("usage")) as plain:
        yield plain


@pytest.fixture(scope="module")
def release(cluster):
    values = "--set-json", f"config={json.dumps(CONFIG)}", "--set", "replicas=1"
    deployed.helm(cluster, "install", "sluiceway", "charts/sluiceway", "--create-namespace", *values)
    with deployed.Deployed(cluster) as running:
        running.follow()
        yield running


@pytest.fixture
def people(cluster, release, api, tmp_path):
    """Ada and Bob may submit jobs and edit the usual objects, in one namespace."""

    def log_in(name):
        api.create(manifests.manifest("v1", "ServiceAccount", name))
        subjects = [{"kind": "ServiceAccount", "name": name, "namespace": api.namespace}]
        for role in ("edit", "sluiceway-batch-user"):
            reference = {"apiGroup": RBAC, "kind": "ClusterRole", "name": role}
            api.create(
                manifests.manifest(f"{RBAC}/v1", "RoleBinding", f"{name}-{role}", roleRef=reference, subjects=subjects)
            )
        kubeconfig = deployed.service_account_kubeconfig(cluster.plane, api.namespace, name, tmp_path / name)
        client = stack.enter_context(contextlib.closing(Api(kubeconfig, api.namespace)))
        client.user, client.login = f"system:serviceaccount:{api.namespace}:{name}", kubeconfig
        cluster.plane.processes.wait_until(lambda: client.list("Workload") == client.list("CronJob"), "the roles")
        return client

    with contextlib.ExitStack() as stack:
        yield log_in("ada"), log_in("bob")
    assert release.refusals() == []


def submitter(body):
    return body["metadata"].get("annotations", {}).get(names.SUBMITTER)


def forged(manifest):
    return manifest | {"metadata": manifest["metadata"] | FORGED["metadata"]}


def policy(name, **spec):
    return manifests.manifest("sluiceway.dev/v1alpha1", "QueuePolicy", name, spec=spec)


def test_the_submitter_cannot_be_forged_edited_or_removed(api, unique, people):
    ada, bob = people
    queueing.Queue(api, unique, cpu=0)
    pod = manifests.manifest("v1", "Pod", "pod", {names.QUEUE_NAME: "q"}, spec=manifests.pod_template()["spec"])
    for manifest in (manifests.job("job", "q"), pod):
        kind, name = manifest["kind"], manifest["metadata"]["name"]
        assert submitter(ada.create(forged(manifest))) == ada.user
        for edit in (FORGED, {"metadata": {"annotations": {names.SUBMITTER: None}}}):
            assert submitter(bob.patch(kind, name, edit)) == ada.user
        assert submitter(queueing.workload_of(api, name)) == ada.user
    with pytest.raises(ApiError, match="cannot be changed"):
        api.patch("Workload", queueing.workload_of(api, "job")["metadata"]["name"], FORGED)

    ada.create(forged(manifests.job("unqueued", None, suspend=True)))
    assert submitter(bob.patch("Job", "unqueued", {"metadata": {"labels": {names.QUEUE_NAME: "q"}}})) == bob.user


def test_only_an_operator_may_make_a_workload_in_anothers_name(cluster, api, people):
    ada, _ = people
    rule = {"apiGroups": [names.GROUP], "resources": ["workloads"], "verbs": ["create"]}
    subjects, reference = [{"kind": "User", "name": ada.user}], {"apiGroup": RBAC, "kind": "Role", "name": "workloads"}
    api.create(manifests.manifest(f"{RBAC}/v1", "Role", "workloads", rules=[rule]))
    api.create(manifests.manifest(f"{RBAC}/v1", "RoleBinding", "workloads", roleRef=reference, subjects=subjects))
    cluster.plane.processes.wait_until(lambda: ada.create(manifests.workload("own", "q")), "the role")
    with pytest.raises(ApiError, match="can only be your own name"):
        ada.create(forged(manifests.workload("forged", "q")))


def test_what_a_controller_makes_counts_for_whoever_created_its_owner(api, unique, people):
    ada, bob = people
    queueing.Queue(api, unique, cpu=0)
    template = {
        "metadata": {"labels": {names.QUEUE_NAME: "q"}} | FORGED["metadata"],
        "spec": manifests.job("", "q")["spec"],
    }
    cron = ada.create(
        forged(
            manifests.manifest("batch/v1", "CronJob", "cron", spec={"schedule": "* * * * *", "jobTemplate": template})
        )
    )
    assert submitter(bob.patch("CronJob", "cron", FORGED)) == ada.user
    api.patch_status("CronJob", "cron", {"lastScheduleTime": times.stamp(time.time() - 120)})
    assert submitter(wait_for(lambda: api.list("Workload"))[0]) == ada.user

    by_hand = manifests.job("by-hand", "q")
    owner = {
        "apiVersion": "batch/v1",
        "kind": "CronJob",
        "name": "cron",
        "uid": cron["metadata"]["uid"],
        "controller": True,
    }
    by_hand["metadata"]["ownerReferences"] = [owner]
    assert submitter(bob.create(by_hand)) == bob.user

    pods = {
        "metadata": {"labels": {"app": "web"}} | FORGED["metadata"],
        "spec": manifests.pod_template()["spec"] | {"restartPolicy": "Always"},
    }
    spec = {"selector": {"matchLabels": {"app": "web"}}, "template": pods}
    bob.create(manifests.manifest("apps/v1", "Deployment", "web", {names.QUEUE_NAME: "q"}, spec=spec))
    pod = wait_for(lambda: api.list("Pod", labelSelector="app=web"))[0]
    assert submitter(queueing.workload_of(api, pod["metadata"]["name"])) == bob.user


def test_one_user_cannot_fill_the_queue(api, unique, people, tmp_path):
    ada, bob = people
    queue = queueing.Queue(api, unique, cpu=9)
    api.create(policy(queue.name, limits={"perUser": {"runningWorkloads": 1}}, fairShare={"users": True}))
    wait_for(lambda: holds(api.get("QueuePolicy", queue.name), "Active"))
    ada.create(manifests.job("a1", "q"))
    queueing.wait_for_running_pods(api, 1)
    ada.create(manifests.job("a2", "q"))
    queueing.wait_until_it_waits(api, "a2")
    (tmp_path / "job.json").write_text(json.dumps(manifests.job("next", "q")))
    for person, cause in ((ada, "LimitReached"), (bob, None)):
        (answer,) = commands.data(person.login, "explain", "-n", api.namespace, "-f", tmp_path / "job.json")["items"]
        assert answer["workload"]["cause"] == cause
    bob.create(manifests.job("b1", "q"))
    wait_for_equal(lambda: sorted(pod["metadata"]["name"][:2] for pod in queueing.running_pods(api)), ["a1", "b1"])


def test_a_users_limit_holds_over_the_queues_that_one_policy_selects(api, unique, people):
    ada, _ = people
    first = queueing.Queue(api, unique, cpu=9).name
    queues = [first, f"{first}-other"]
    api.create(manifests.manifest(V1BETA2, "ClusterQueue", queues[1], spec=api.get("ClusterQueue", first)["spec"]))
    api.create(manifests.manifest(V1BETA2, "LocalQueue", "other", spec={"clusterQueue": queues[1]}))
    with pytest.raises(ApiError, match="In and NotIn need values"):
        api.create(policy(first, clusterQueueSelector={"matchExpressions": [{"key": "team", "operator": "In"}]}))
    selector = {"matchLabels": {"team": first}}
    api.create(policy(f"{first}-all", clusterQueueSelector=selector, limits={"perUser": {"runningWorkloads": 1}}))
    for name in queues:
        api.patch("ClusterQueue", name, {"metadata": {"labels": {"team": first}}})
    wait_for_equal(lambda: api.get("QueuePolicy", f"{first}-all").get("status", {}).get("clusterQueues"), queues)

    ada.create(manifests.job("a1", "q"))
    queueing.wait_for_running_pods(api, 1)
    ada.create(manifests.job("a2", "other"))
    queueing.wait_until_it_waits(api, "a2")
    (answer,) = commands.data(ada.login, "explain", "-n", api.namespace, "job/a2")["items"]
    assert answer["workload"]["cause"] == "LimitReached"
    assert f"QueuePolicy {first}-all" in json.dumps(answer)
    ada.delete("Job", "a1")
    wait_for_equal(lambda: [pod["metadata"]["name"][:2] for pod in queueing.running_pods(api)], ["a2"])


def test_a_running_job_that_is_deleted_is_counted_before_its_workload_goes(api, unique, people):
    ada, _ = people
    queueing.Queue(api, unique, cpu=1)
    ada.create(manifests.job("first", "q"))
    queueing.wait_for_running_pods(api, 1)
    ada.create(manifests.job("second", "q"))

    def counted_until():
        records = (each for each in api.list("UsageRecord") if each["metadata"]["name"].startswith(f"{api.namespace}."))
        return max((times.seconds(each["spec"]["countedUntil"]) for each in records), default=0)

    wait_for(counted_until)
    deleted_at = int(time.time())
    ada.delete("Job", "first")
    wait_for(lambda: not any("first" in each["metadata"]["name"] for each in api.list("Workload")))
    assert counted_until() >= deleted_at
    wait_for_equal(lambda: [pod["metadata"]["name"][:6] for pod in queueing.running_pods(api)], ["second"])


def test_the_write_that_shrinks_an_elastic_job_says_what_it_held(api, unique, people):
    ada, _ = people
    queueing.Queue(api, unique, cpu=3)
    job = manifests.job("a", "q", count=3, completions=100)
    job["metadata"]["annotations"] = elastic.ELASTIC
    ada.create(job)
    queueing.wait_for_running_pods(api, 3)
    wait_for(lambda: api.list("UsageRecord", labelSelector=f"{names.USAGE_NAMESPACE}={api.namespace}"))
    ada.patch("Job", "a", {"spec": {"parallelism": 1}})
    wait_for_equal(lambda: queueing.workload_of(api, "a")["spec"]["podSets"][0]["count"], 1)
    first, *_ = json.loads(queueing.workload_of(api, "a")["metadata"]["annotations"][names.PAST_SIZES])
    assert first["ranOn"] and [(held["resource"], held["amount"]) for held in first["usage"]] == [("cpu", "3")]


@versions.MANAGED_BY.needed
def test_a_job_and_a_pod_that_ended_long_before_the_operator_saw_it_are_charged_until_then(api, unique, people):
    ada, _ = people
    queueing.Queue(api, unique, cpu=2)
    long_ago = times.stamp(time.time() - 3600)
    ada.create(manifests.job("job", "q", managedBy="example.com/test"))
    ada.create(manifests.manifest("v1", "Pod", "pod", {names.QUEUE_NAME: "q"}, spec=manifests.pod_template()["spec"]))
    queueing.wait_for_running_pods(api, 1)
    wait_for(lambda: not api.get("Job", "job")["spec"]["suspend"])
    done = [{"type": name, "status": "True", "lastTransitionTime": long_ago} for name in ("FailureTarget", "Failed")]
    api.patch_status("Job", "job", {"startTime": long_ago, "conditions": done})
    exited = {"name": "main", "image": "none", "state": {"terminated": {"exitCode": 0, "finishedAt": long_ago}}}
    api.patch_status("Pod", "pod", {"phase": "Succeeded", "containerStatuses": [exited]})
    for owner in ("job", "pod"):
        wait_for(lambda owner=owner: holds(queueing.workload_of(api, owner), "Finished"))
        assert queueing.workload_of(api, owner)["metadata"]["annotations"][names.JOB_ENDED_AT] == long_ago


def test_a_submitter_can_follow_the_remedy_for_a_job_that_reached_its_own_limit(api, unique, people):
    ada, _ = people
    queueing.Queue(api, unique, cpu=1)
    ada.create(manifests.job("a", "q", labels={names.MAX_EXEC_TIME: "1"}))
    wait_for(lambda: queueing.workload_of(api, "a")["status"]["pendingCause"] == "Deactivated")
    (answer,) = commands.data(ada.login, "explain", "-n", api.namespace, "job/a", status=3)["items"]
    own, of_admins = (remedy["text"] for remedy in answer["remedies"])
    assert own == f"Delete the job and submit it again, with a longer limit in the label {names.MAX_EXEC_TIME}."
    assert of_admins.startswith("An admin can run: kubectl patch")
    ada.delete("Job", "a")
    ada.create(manifests.job("a", "q", labels={names.MAX_EXEC_TIME: "3600"}))
    queueing.wait_for_running_pods(api, 1)


def test_a_month_goes_on_in_further_records_and_past_the_limit_a_new_user_is_refused(api, unique, people):
    ada, bob = people
    queueing.Queue(api, unique, cpu=1)
    now = int(time.time())

    def store(part, users):
        used = {usage_records.Series("earlier", user, "earlier", "cpu"): (1,) for user in users}
        month = days.month_of(days.of(now))
        api.create(usage_records.UsageRecord(api.namespace, "q", month, now, used, {}, part=part).body())

    others = [f"user-{number}" for number in range(limits.USAGE_USERS - 1)]
    store(0, others[:1000])
    store(1, others[1000:10_000])
    store(2, others[10_000:])
    ada.create(manifests.job("last", "q"))
    name = f"{api.namespace}.q.{days.date(days.of(now)):%Y-%m}.3"
    (entry,) = wait_for(lambda: api.find("UsageRecord", name))["spec"]["entries"]
    assert entry["user"] == ada.user
    wait_for(lambda: "has had 20,000 users this month" in refusal(bob, manifests.job("one-too-many", "q")))
    assert not refusal(ada, manifests.job("more", "q"))


def test_a_system_class_is_refused_on_every_path(api, unique, people):
    ada, _ = people
    queue = queueing.Queue(api, unique, cpu=0)
    critical = manifests.pod_template(priorityClassName="system-node-critical")
    serving = {"metadata": {"labels": {"app": "web"}}, "spec": critical["spec"] | {"restartPolicy": "Always"}}
    deployment = {"selector": {"matchLabels": {"app": "web"}}, "template": serving}
    for manifest in (
        manifests.job("a", "q", template=critical),
        manifests.job("a", "q", template=critical, labels={names.PRIORITY_CLASS: queue.urgent}),
        manifests.manifest("v1", "Pod", "a", {names.QUEUE_NAME: "q"}, spec=critical["spec"]),
        manifests.manifest("apps/v1", "Deployment", "a", {names.QUEUE_NAME: "q"}, spec=deployment),
    ):
        assert "'system-node-critical' is for the cluster's own components" in refusal(ada, manifest)
    ada.create(manifests.job("later", None, template=critical, suspend=True))
    with pytest.raises(ApiError, match="cluster's own components"):
        ada.patch("Job", "later", {"metadata": {"labels": {names.QUEUE_NAME: "q"}}})
    api.create(manifests.local_queue("default", queue.name))
    wait_for(lambda: "cluster's own components" in refusal(ada, manifests.job("a", None, template=critical)))
    assert not refusal(ada, manifests.job("a", "q", labels={names.PRIORITY_CLASS: queue.urgent}))


def test_an_annotation_keeps_a_class_for_some_users_or_namespaces(api, unique, people, tmp_path):
    ada, bob = people
    queueing.Queue(api, unique, cpu=0)
    label = {names.PRIORITY_CLASS: unique("kept")}
    kept = manifests.job("kept", "q", labels=label)

    def allow(annotations):
        api.patch("WorkloadPriorityClass", unique("kept"), {"metadata": {"annotations": annotations}})

    api.create(manifests.priority_class(unique("kept"), 9))
    allow({names.ALLOWED_NAMESPACES: "production"})
    wait_for(lambda: "is restricted" in refusal(ada, kept))
    (tmp_path / "job.json").write_text(json.dumps(kept))
    for login in (ada.login, api.kubeconfig):
        told = commands.data(login, "explain", "-n", api.namespace, "-f", tmp_path / "job.json", status=3)
        assert "is restricted" in told["items"][0]["workload"]["reason"]

    allow({names.ALLOWED_USERS: f"somebody, {ada.user}"})
    wait_for(lambda: not refusal(ada, kept))
    ada.create(kept)
    assert queueing.workload_of(api, "kept")["spec"]["priority"] == 9
    bob.patch("Job", "kept", {"metadata": {"labels": {"edited": "yes"}}})
    bob.create(manifests.job("plain", "q"))
    with pytest.raises(ApiError, match="is restricted"):
        bob.patch("Job", "plain", {"metadata": {"labels": label}})

    allow({names.ALLOWED_NAMESPACES: "*-ns"})
    wait_for(lambda: not refusal(bob, manifests.job("another", "q", labels=label)))


def refusal(client, manifest):
    try:
        client.create(manifest, dryRun="All")
    except ApiError as error:
        return str(error)
    return ""


def test_a_budget_runs_out_and_the_usage_outlives_the_job_and_the_operator(
    cluster, release, api, unique, people, tmp_path
):
    ada, bob = people
    queue = queueing.Queue(api, unique, cpu=9)
    budget = {"name": "small", "scope": "User", "resource": "cpu", "hours": "1m", "rollingDays": 7, "whenSpent": "Stop"}
    api.create(policy(queue.name, budgets=[budget]))
    ada.create(manifests.job("long", "q"))
    wait_for(lambda: queueing.workload_of(api, "long")["status"]["pendingCause"] == "BudgetSpent")
    queueing.wait_for_running_pods(api, 0)
    wait_for(lambda: f"of user {ada.user}, for cpu, is spent" in queueing.warnings_about(cluster.api, queue.name))
    (run,) = queueing.workload_of(api, "long")["status"]["pastRuns"]
    seconds = times.seconds(run["end"]) - times.seconds(run["start"])
    ada.delete("Job", "long")

    def report(*options):
        return commands.data(bob.login, "usage", "-n", api.namespace, "--period=2d", "--by=user", *options)

    wait_for(lambda: round(report()["items"][0]["hours"] * 3600) in (seconds, seconds + 1))
    release.api.delete("Pod", labelSelector="app.kubernetes.io/component=operator")
    release.follow()
    ada.create(manifests.job("next", "q"))
    wait_for(lambda: queueing.workload_of(api, "next")["status"]["pendingCause"] == "BudgetSpent")
    everywhere = report("-A", "--price=cpu=3600")
    (row,) = everywhere["items"]
    assert (row["user"], everywhere["hidden"]) == (ada.user, ["usage of other namespaces"])
    assert row["cost"] in (seconds, seconds + 1) and seconds >= 3
    assert "could not be asked" in commands.run(bob.login, "usage", "-n", "default", status=1).stderr
    for login in (bob.login, cluster.kubeconfig):
        assert "In budget small" in commands.run(login, "explain", "-n", api.namespace, "next").stdout
    assert f"{api.namespace}/q" in commands.run(cluster.kubeconfig, "usage", "-A", "--period=2d").stdout

    with commands.running(cluster.kubeconfig, "ui") as next_line, browser.page(tmp_path / "b") as page:
        page.open(f"{next_line()}#usage=user")
        wait_for(lambda: ada.user in page.text("#explanation") and page.shows(".columns"))


@pytest.mark.parametrize(
    ("spec", "field"),
    [
        ({"hours": "-5"}, r"spec.budgets\[b\].hours"),
        ({"hours": "lots"}, r"spec.budgets\[0\].hours"),
        ({"period": "Week", "rollingDays": 7}, r"spec.budgets\[b\].rollingDays"),
        ({"names": ["ada"]}, r"spec.budgets\[b\].names"),
        ({"scope": "LocalQueue", "names": ["q"]}, r"spec.budgets\[b\].names"),
        ({"whenSpent": "Panic"}, r"spec.budgets\[0\].whenSpent"),
    ],
)
def test_a_bad_budget_is_refused_with_its_field_named(release, api, unique, spec, field):
    with pytest.raises(ApiError, match=field):
        api.create(policy(unique("q"), budgets=[{"name": "b", "resource": "cpu", "hours": 1} | spec]))
