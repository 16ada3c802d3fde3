"""A real Prometheus scrapes two replicas over TLS, and answers the committed dashboards' queries and alert rules."""

import json
import re
import time
from pathlib import Path

import pytest
import requests
import yaml

from e2e.support import manifests, racks
from e2e.support.api import ApiError, holds
from e2e.support.waiting import wait_for, wait_for_equal
from sluiceway.api import times
from sluiceway.sandbox import local_operator, loopback, programs, workers

pytestmark = pytest.mark.sandbox

FILES = Path(__file__).parents[1] / "charts/sluiceway/files"
RBAC = "rbac.authorization.k8s.io"
ALERT_WINDOW = "8s"
# What Grafana would fill in. Rates look back over the whole scenario, so that a slow machine gives the same series.
VARIABLES = {"job": "sluiceway", "resource": "cpu", "queue": ".*", "__range": "10m", "__rate_interval": "10m"}
VARIABLES |= {"__interval": "1s", "__interval_ms": "1000"}
WORK = "workloads", "reasons", "statuses", "jobs", "ungater", "multikueue", "multikueue_checks", "multikueue_clusters"
WORK += ("usage", "dependencies", "failing_nodes")
PICKED = {"cluster": ".*", "queue": "borrower", "operator": ""}


class Positive:
    """Stands for a value that depends on timing."""

    def __init__(self, above=0):
        self.above = above

    def __eq__(self, value):
        return value > self.above

    def __repr__(self):
        return f"> {self.above}"

    __hash__ = None


SOME, ANY, HOURS = Positive(), Positive(-1), Positive(7000)


class Prometheus:
    def __init__(self, plane, replicas, token, folder):
        rules = yaml.safe_load(re.sub(r"\[\d+m\]", f"[{ALERT_WINDOW}]", (FILES / "alerts.yaml").read_text()))
        for rule in rules["groups"][0]["rules"]:
            rule["for"], rule["expr"] = "1s", rule["expr"].replace("> 900", "> 6").replace("> 300", "> 6")
        self.alerts = {rule["alert"] for rule in rules["groups"][0]["rules"]}
        targets = [{"targets": [each.metrics_address], "labels": {"instance": each.name}} for each in replicas]
        job = {"job_name": "sluiceway", "scheme": "https", "static_configs": targets}
        job |= {"authorization": {"credentials": token}, "tls_config": {"ca_file": str(plane.credentials.ca_file)}}
        often = {"scrape_interval": "1s", "evaluation_interval": "1s"}
        settings = {"global": often, "rule_files": ["rules.yaml"], "scrape_configs": [job]}
        for name, document in (("rules", rules), ("prometheus", settings)):
            (folder / f"{name}.yaml").write_text(yaml.safe_dump(document))
        self._address = f"{loopback.HOST}:{loopback.claim_port()}"
        plane.spawn(
            "prometheus",
            programs.fetch(programs.PROMETHEUS) / "prometheus",
            f"--config.file={folder / 'prometheus.yaml'}",
            f"--storage.tsdb.path={folder / 'data'}",
            f"--web.listen-address={self._address}",
        )
        plane.processes.wait_until(lambda: local_operator.fetch(f"http://{self._address}/-/ready"), "Prometheus")

    def query(self, expression):
        """[(labels, value)]"""
        reply = get(f"http://{self._address}/api/v1/query", params={"query": expression}).json()
        if reply["status"] != "success":
            pytest.fail(f"{expression}: {reply['error']}")
        return [(each["metric"], float(each["value"][1])) for each in reply["data"]["result"]]

    def firing(self, *, since=None):
        """Each alert with its ClusterQueue: those that fire now, or did at any time since then."""
        series = 'ALERTS{alertstate="firing"}'
        found = self.query(f"max_over_time({series}[{int(time.time() - since) + 1}s])" if since else series)
        return {(labels["alertname"].removeprefix("Sluiceway"), labels.get("cluster_queue")) for labels, _ in found}

    def panels(self, name):
        """{title: {legend: value}}, as Grafana would show it. A table's legend is its row, and a number's is empty."""
        shown = {}
        for panel in (each for each in dashboard(name)["panels"] if each["type"] != "row"):
            lines = [
                (legend(target, labels), value)
                for target in panel["targets"]
                for labels, value in self.query(filled(target["expr"], name))
            ]
            shown[panel["title"]] = dict(lines)
            assert len(dict(lines)) == len(lines), f"{panel['title']} shows a line twice: {lines}"
        return shown

    def pickers(self, name):
        offered = {}
        for variable in dashboard(name)["templating"]["list"][1:]:
            series, label = re.fullmatch(r"label_values\((.*), (\w+)\)", variable["query"]).groups()
            offered[variable["name"]] = {labels[label] for labels, _ in self.query(filled(series, name))}
        return offered


def get(url, **options):
    with requests.Session() as session:
        session.trust_env = False
        return session.get(url, timeout=60, **options)


def dashboard(name):
    return json.loads((FILES / f"dashboards/{name}.json").read_text())


def filled(expression, name):
    values = VARIABLES | {"cluster_queue": PICKED[name]}
    return re.sub(r"\$(\w+)", lambda match: values[match[1]], expression)


def legend(target, labels):
    if "legendFormat" in target:
        return re.sub(r"\{\{(\w+)\}\}", lambda match: labels.get(match[1], ""), target["legendFormat"]).strip()
    return " ".join(value for _, value in sorted(labels.items()))


def scraper_tokens(cluster):
    """Of an account that may read the metrics, and of one that may not."""
    rules = [{"nonResourceURLs": ["/metrics"], "verbs": ["get"]}]
    role = {"apiGroup": RBAC, "kind": "ClusterRole", "name": "metrics"}
    subject = {"kind": "ServiceAccount", "name": "prometheus", "namespace": "default"}
    cluster.api.create_all(
        *(manifests.manifest("v1", "ServiceAccount", name) for name in ("prometheus", "other")),
        manifests.manifest(f"{RBAC}/v1", "ClusterRole", "metrics", rules=rules),
        manifests.manifest(f"{RBAC}/v1", "ClusterRoleBinding", "metrics", roleRef=role, subjects=[subject]),
    )
    return [cluster.plane.service_account_token("default", name) for name in ("prometheus", "other")]


def make_queues(api):
    """`borrower` has 2 CPUs and may borrow 12 of `owner`'s 14, which takes them back."""
    quota = {"nominalQuota": "2", "borrowingLimit": "12"}
    policy = {"backfill": {"reserveAfterSeconds": 0}, "runTime": {"defaultSeconds": 9000}}
    policy["limits"] = {"queue": {"runningWorkloads": 20}}
    policy["budgets"] = [{"name": "tiny", "resource": "cpu", "hours": "1m", "rollingDays": 2, "whenSpent": "Warn"}]
    api.create_all(
        manifests.flavor("default"),
        *(racks.node(f"node-{cpus}", {racks.RACK: "a", "pool": "racked"}, {"cpu": cpus}) for cpus in (2, 8)),
        racks.topology("racks"),
        manifests.flavor("racked", nodeLabels={"pool": "racked"}, topologyName="racks"),
        manifests.cluster_queue("borrower", {"default": {"cpu": quota}}, cohortName="all"),
        manifests.cluster_queue(
            "owner", {"default": {"cpu": 14}}, cohortName="all", preemption={"reclaimWithinCohort": "Any"}
        ),
        manifests.cluster_queue("broken", {"missing": {"cpu": 4}}),
        manifests.manifest("sluiceway.dev/v1alpha1", "QueuePolicy", "borrower", spec=policy),
        *(manifests.local_queue(name, name) for name in ("borrower", "owner", "broken")),
    )


def submit_long_ago(api, name, queue, cpu):
    """A wait is counted from the Requeued condition, if there is one."""
    api.create(manifests.workload(name, queue, {"cpu": cpu}, active=False))
    wait_for(lambda: api.get("Workload", name)["status"]["conditions"])
    requeued = {"type": "Requeued", "status": "True", "reason": "Reactivated", "message": ""}
    requeued["lastTransitionTime"] = times.stamp(time.time() - 7200)
    api.patch_status("Workload", name, {"conditions": [requeued]})
    api.patch("Workload", name, {"spec": {"active": True}})


def admitted(api):
    return sum(holds(each, "Admitted") for each in api.list("Workload"))


def release_victims(api):
    """As whoever runs a bare Workload does once its pods have stopped."""
    for each in api.list("Workload"):
        if holds(each, "Evicted") and holds(each, "QuotaReserved"):
            ended = {"QuotaReserved": {"status": "False", "reason": "Pending"}, "Admitted": {"status": "False"}}
            conditions = [condition | ended.get(condition["type"], {}) for condition in each["status"]["conditions"]]
            api.patch_status("Workload", each["metadata"]["name"], {"admission": None, "conditions": conditions})


def refuse_borrowers_writes(api):
    version = "admissionregistration.k8s.io/v1"
    rule = {"apiGroups": ["kueue.x-k8s.io"], "apiVersions": ["*"], "operations": ["UPDATE"]}
    policy = {"matchConstraints": {"resourceRules": [rule | {"resources": ["workloads/status"]}]}}
    policy["matchConstraints"]["resourceRules"].append(
        rule | {"apiGroups": ["sluiceway.dev"], "resources": ["usagerecords"]}
    )
    policy["validations"] = [{"expression": "dyn(object).spec.?queueName.orValue('borrower') != 'borrower'"}]
    binding = {"policyName": "frozen", "validationActions": ["Deny"]}
    api.create_all(
        manifests.manifest(version, "ValidatingAdmissionPolicy", "frozen", spec=policy),
        manifests.manifest(version, "ValidatingAdmissionPolicyBinding", "frozen", spec=binding),
    )

    def in_force():
        try:
            api.patch("Workload", "huge/status", {"status": {}}, dryRun="All")
        except ApiError as error:
            return "frozen" in str(error)
        return False

    wait_for(in_force)


def expected_panels(leader):
    """`owner` took 13 of the 16 CPUs, so 11 of `borrower`'s 14 running workloads were preempted."""
    waits, replicas = {"median": SOME, "p95": SOME}, dict.fromkeys(("one", "two"), SOME)
    reasons = {"InsufficientQuota": 11, "NeverFits": 1}
    flow = {"admitted": SOME, "preempted": SOME, "finished": 0, "evicted": 0}
    cluster = {
        "Pending": {"": 13},
        "Admitted": {"": 4},
        "Longest wait": {"": HOURS},
        "Cannot start": {"": 2},
        "Inactive queues": {"": 1},
        "Preempted": {"": Positive(10)},
        "Who is waiting, and why?": {f"borrower default/borrower {reason}": n for reason, n in reasons.items()}
        | {"broken default/broken QueueInactive": 1},
        "Why do workloads wait?": reasons | {"QueueInactive": 1, "NoQueue": 1},
        "Where is the wait longest?": {"borrower": HOURS, "broken": HOURS},
        "How full is the cluster?": {"vcore": 16 / 20},
        "How full is each queue?": {"borrower": 3 / 2, "owner": 13 / 14, "broken": 0},
        "Who borrows?": {"borrower cpu": 1},
        "How long did admitted workloads wait?": waits,
        "How much gets through?": flow,
        "Who consumed how much?": {"default/borrower cpu": SOME, "default/owner cpu": SOME},
        "What was preempted?": {"borrower": SOME},
        "Who preempted, and why?": {"owner InCohortReclamation": 11},
        "Who is over its fair share?": {"borrower": 1000 / 16},
        "How full are the nodes?": {"racked": 0},
        "How large a job fits?": {
            f"{nodes} nodes: racked {level} cpu": cpus
            for nodes in ("any", "whole")
            for level, cpus in ((racks.RACK, 10), (racks.HOSTNAME, 8))
        },
        "How many racks and nodes are unused?": {f"racked {racks.RACK}": 1, f"racked {racks.HOSTNAME}": 2},
    }
    queue = {
        "Active": {"": 1},
        "Pending": {"": 12},
        "Admitted": {"": 3},
        "Longest wait": {"": HOURS},
        "Who is waiting?": {"default/borrower": 12},
        "Why do they wait?": reasons,
        "How long have they waited?": {"default/borrower": HOURS},
        "How full is it?": {"held: default cpu": 3, "nominal: default cpu": 2, "with borrowing: default cpu": 14},
        "How much more is wanted?": {"pending cpu": 111},
        "Who consumed how much?": {"default/borrower cpu": SOME},
        "How long did admitted workloads wait?": waits,
        "How much gets through?": flow,
        "What was evicted, and why?": {"Preempted": 11},
        "Is it at its limit?": {"hold quota": 3, "limit": 20},
        "When can the blocked workload start?": {"reserved start": HOURS},
        "How much was used this month?": {"default/borrower cpu": SOME},
        "How much was lost to preemption?": {"default/borrower cpu": SOME},
        "How much of each budget is used?": {"tiny": Positive(1)},
    }
    operator = {
        "Admitting": {"": 1},
        "Synced": {"": 2},
        "Who leads?": {name: int(name == leader) for name in replicas},
        "Do writes keep up?": dict.fromkeys((*WORK, "in flight"), ANY),
        "How much does it ask of the API server?": {"GET": ANY, "POST": SOME, "PATCH": SOME, "DELETE": 0},
        "What fails?": {"PATCH 422": SOME, "dropped Events": ANY},
        "Is it responsive?": replicas,
        "How long does a decision take?": {"p99": SOME},
        "How much CPU does it use?": replicas,
        "How much memory?": replicas,
        "Which workers are connected?": {"near": 1, "far": 0},
        "What is on each worker?": {"near pending": 0, "near admitted": 0},
    }
    return {"cluster": cluster, "queue": queue, "operator": operator}


def wait_for_panels(prometheus, leader):
    def wrong(name, expected):
        shown = prometheus.panels(name)
        for usual in ("PATCH 404", "PATCH 409"):  # they come from races
            shown.get("What fails?", {}).pop(usual, None)
        return {title: shown.get(title) for title in shown | expected if shown.get(title) != expected.get(title)}

    for name, expected in expected_panels(leader).items():
        wait_for_equal(lambda name=name, expected=expected: wrong(name, expected), {})


def test_every_panel_and_alert(make_cluster, tmp_path):
    settings = {"namespace": "default", "fairSharing": {"preemptionStrategies": ["LessThanOrEqualToFinalShare"]}}
    settings["sluiceway"] = {"usage": {"enable": True, "flushInterval": "1s"}, "history": {"enable": True}}
    cluster = make_cluster(settings, start_operator=False, controllers=False, with_nodes=False)
    api, plane, started = cluster.api, cluster.plane, time.time()
    one, two = (
        local_operator.LocalOperator(plane, cluster.operator.config_file, name=name, flags=["--metrics-secure"])
        for name in ("one", "two")
    )
    token, other_token = scraper_tokens(cluster)
    prometheus = Prometheus(plane, (one, two), token, tmp_path)
    make_queues(api)
    workers.join(api, "default", "near", workers.kubeconfig(plane))  # it is sent nothing, so the same cluster will do
    workers.join(api, "default", "far", "not a kubeconfig")
    workers.add_check(api, ["near", "far"])
    backlog = manifests.manifest("sluiceway.dev/v1alpha1", "HistoryBatch", "large", spec={"format": 1})
    backlog["metadata"]["annotations"] = {"sluiceway.dev/bytes": str(2**30)}
    api.create(backlog)

    wait_for(lambda: ("NoLeader", None) in prometheus.firing())
    one.start()
    wait_for(lambda: api.list("Lease"))
    two.spawn()
    url, trusted = f"https://{one.metrics_address}/metrics", str(plane.credentials.ca_file)
    for credential, status in ((token, 200), (other_token, 403), ("made-up", 401), ("", 401)):
        assert get(url, verify=trusted, headers={"Authorization": f"Bearer {credential}"}).status_code == status

    submit_long_ago(api, "huge", "borrower", 100)
    submit_long_ago(api, "stranded", "broken", 1)
    api.create_all(manifests.workload("lost", "typo"), manifests.workload("first", "borrower"))
    # Rates need a sample from before the events.
    wait_for(lambda: prometheus.query('kueue_admitted_workloads_total{cluster_queue="borrower"}'))
    api.create_all(*(manifests.workload(f"w{number}", "borrower") for number in range(13)))
    wait_for_equal(lambda: admitted(api), 14)

    # The evictions are refused until the alert fires, so each is sent several times, and must count once.
    wait_for(lambda: api.list("UsageRecord"))
    refuse_borrowers_writes(api)
    api.create(manifests.workload("rightful", "owner", {"cpu": 13}))
    wait_for(lambda: {("WritesStalled", None), ("UsageUnwritten", None)} <= prometheus.firing(since=started))
    api.delete("ValidatingAdmissionPolicyBinding", "frozen")
    wait_for(lambda: release_victims(api) or holds(api.get("Workload", "rightful"), "Admitted"))

    wait_for_panels(prometheus, "one")
    queues = {"job": {"sluiceway"}, "cluster_queue": {"borrower", "owner", "broken"}, "resource": {"cpu"}}
    assert prometheus.pickers("cluster") == queues
    assert prometheus.pickers("queue") == queues | {"queue": {"default/borrower"}}
    assert prometheus.pickers("operator") == {"job": {"sluiceway"}}
    lasting = {("QueueStarving", "borrower"), ("QueueInactive", "broken"), ("WorkerDisconnected", None)}
    lasting |= {("BudgetLow", "borrower"), ("HistoryBehind", None), ("HistoryGap", None)}
    fired = lasting | {
        ("UsageUnwritten", None),
        ("NoLeader", None),
        ("WritesStalled", None),
        ("RepeatedPreemption", "borrower"),
    }
    wait_for_equal(lambda: prometheus.firing(since=started), fired)
    assert {f"Sluiceway{name}" for name, _ in fired} == prometheus.alerts

    one.stop()
    wait_for_equal(lambda: prometheus.panels("operator")["Who leads?"], {"two": 1})
    one.spawn()
    wait_for_panels(prometheus, "two")
    wait_for_equal(prometheus.firing, lasting)

    api.delete("Workload", "huge")
    api.delete("MultiKueueCluster", "far")
    api.patch("QueuePolicy", "borrower", {"spec": {"budgets": None}})
    api.create(manifests.flavor("missing"))
    wait_for_equal(lambda: api.delete("HistoryBatch") or prometheus.firing(), set())  # as a recorder would
    cluster.check()
