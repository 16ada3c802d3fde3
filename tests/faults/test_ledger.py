"""The fault tests' checker must be able to fail: it is fed histories with a known fault, and ones without."""

import ast
from pathlib import Path

import pytest

from e2e.faults import binding, ledger, placement, prerequisites, quotas, reading
from e2e.faults.binding import UNBOUND
from e2e.faults.ledger import BEYOND_QUOTA, DOUBLED, LOST, OVERDRAFT, RESTARTED, UNADMITTED, UNCHARGED
from e2e.faults.placement import MISPLACED, OVERCOMMITTED, SCATTERED
from e2e.faults.prerequisites import TOO_EARLY
from e2e.support import states


def change(kind, name, spec, status, *, conditions=(), labels=None, disturbed=False, deleting=False, gone=False):
    labels = (labels or {}) | ({reading.DISTURBED: "true"} if disturbed else {})
    metadata = {"name": name, "uid": name, "labels": labels} | ({"deletionTimestamp": "soon"} if deleting else {})
    metadata["ownerReferences"] = [{"uid": name[0]}]  # a job's name is one letter, and its objects begin with it
    status = status | {"conditions": [{"type": each, "status": "True"} for each in conditions]}
    return kind, {"metadata": metadata, "spec": spec, "status": status}, gone


def containers(job, cpus=1):
    return [{"name": job, "resources": {"requests": {"cpu": str(cpus)}}}]


def queue(name, cpus, cohort=None, **limits):
    spot = {"name": "spot", "resources": [{"name": "cpu", "nominalQuota": "2"}]}
    resources = [{"name": "cpu", "nominalQuota": str(cpus), **limits}, {"name": reading.GPUS, "nominalQuota": "1"}]
    groups = [{"flavors": [{"name": "plain", "resources": resources}, spot]}]
    return change("ClusterQueue", name, {"cohortName": cohort, "resourceGroups": groups}, {})


def pod(name, cpus, phase="Running", *, queue="q", gated=False, node="node", actual=None, **marks):
    spec = {"containers": containers(name[0], cpus), "nodeName": node, "schedulingGates": [{}] * gated}
    status = {"phase": phase, "containerStatuses": containers(name[0], actual or cpus)}
    return change("Pod", name, spec, status, labels={reading.QUEUE: queue}, **marks)


def workload(name, cpus, *conditions, queue="q", count=1, reclaimable=0, flavor="plain", **marks):
    """It holds no quota if `cpus` is 0."""
    spec = {"podSets": [{"name": "main", "count": count, "template": {"spec": {"containers": containers(name[0])}}}]}
    assignment = {"name": "main", "count": count, "resourceUsage": {"cpu": str(cpus)}, "flavors": {"cpu": flavor}}
    status = {
        "admission": {"clusterQueue": queue, "podSetAssignments": [assignment]},
        "reclaimablePods": [{"name": "main", "count": reclaimable}],
    }
    held = ("QuotaReserved", "Admitted") if cpus else ()
    return change("Workload", name, spec, status, conditions=held + conditions, **marks)


def job(name, *conditions, suspend=True, **marks):
    spec = {"suspend": suspend, "template": {"spec": {"containers": containers(name)}}}
    return change("Job", name, spec, {}, conditions=conditions, **marks)


def placed(name, cpus, *hosts):
    """A Workload that requires one rack, with a Pod on each of the hosts."""
    _, body, _ = made = workload(name, cpus, count=len(hosts))
    annotations = {"kueue.x-k8s.io/podset-required-topology": "rack"}
    body["spec"]["podSets"][0]["template"]["metadata"] = {"annotations": annotations}
    slices = [{"domainCount": 1, "valuesPerLevel": [{"universal": h}], "podCounts": {"universal": 1}} for h in hosts]
    body["status"]["admission"]["podSetAssignments"][0]["topologyAssignment"] = {"slices": slices}
    return made


def sent(name, cpus, host, *, bound=True, **marks):
    _, body, _ = made = pod(name, cpus, node=host if bound else None, **marks)
    body["spec"]["nodeSelector"] = {"kubernetes.io/hostname": host}
    return made


def annotated(change, key, value):
    change[1]["metadata"]["annotations"] = {f"kueue.x-k8s.io/{key}": value}
    return change


def growth(cpus):
    return annotated(workload("a-next", cpus), "workload-slice-replacement-for", "ns/a")


def enlarged(name, **traits):
    """A Pod of one CPU, with a sidecar of one more."""
    _, body, _ = made = pod(name, 1, **traits)
    body["spec"]["containers"] += containers("sidecar")
    return made


def charged_for_sidecars(name, count):
    return annotated(workload(name, count, count=count), "sluiceway-pod-requests", '{"main":{"cpu":"2"}}')


def variant(cpus, flavor):
    _, body, _ = made = workload(f"a-{flavor}", cpus, flavor=flavor)
    body["metadata"]["ownerReferences"] = [{"kind": "Workload", "uid": "a"}]
    return made


def with_spec(change, **fields):
    change[1]["spec"] |= fields
    return change


def on_spot(name, cpus):
    return with_spec(pod(name, cpus), nodeSelector={reading.POOL: "spot"})


def waiting_for(key, value):
    _, body, _ = made = job("b")
    body["metadata"]["annotations"] = {f"sluiceway.dev/{key}": value}
    return made


def drained(name, cpus, phase="Running"):
    return pod(name, cpus, phase, conditions=["DisruptionTarget"], deleting=True, disturbed=True)


def deleted_with_grace(name, cpus, seconds):
    _, body, _ = made = pod(name, cpus, deleting=True, disturbed=True)
    body["metadata"]["deletionGracePeriodSeconds"] = seconds
    return made


def judged(history, *reserved, outages=()):
    """A number in the history is so many seconds that pass."""
    checker = ledger.Ledger()
    checker.reserved += reserved
    checker.outages += outages
    limited = {"name": "plain", "resources": [{"name": "cpu", "nominalQuota": "0", "borrowingLimit": "1"}]}
    checker.cohorts = {"inner": {"parentName": "outer", "resourceGroups": [{"flavors": [limited]}]}}
    checker.placement = placement.Placement({"x": 2, "y": 2, "z": 2}, {"x": "near", "y": "near", "z": "far"})
    now = 0
    for version, step in enumerate([queue("q", 3), *history]):
        is_pause = isinstance(step, int)
        now += step if is_pause else 0
        kind, body, gone = queue("q", 3) if is_pause else step
        checker.enter(kind, body | {"metadata": body["metadata"] | {"resourceVersion": version}}, deleted=gone, now=now)
    return checker


A_RUNS, B_RUNS = [workload("a", 3), pod("a1", 3)], [workload("b", 3), pod("b1", 3)]
A_STOPS = [workload("a", 3, "Evicted"), pod("a1", 3, deleting=True)]
COHORT = [queue("q", 3, "both", borrowingLimit="1"), queue("r", 3, "both")]
NESTED = [queue("q", 3, "inner"), queue("r", 3, "outer")]

WAITS = pod("a1", 3, "Pending", node=None)

HISTORIES = {
    "a cohort borrows up to its limit": ([*NESTED, workload("a", 4), pod("a1", 4)], []),
    "a cohort borrows past its limit": ([*NESTED, workload("a", 5), pod("a1", 5)], [OVERDRAFT, BEYOND_QUOTA]),
    "a tree is overdrawn": ([*NESTED, workload("a", 4), workload("b", 3, queue="r")], [OVERDRAFT]),
    "more is borrowed than is lent": (
        [queue("q", 3, "both"), queue("r", 3, "both", lendingLimit="1"), workload("a", 5)],
        [OVERDRAFT],
    ),
    "each flavor has its own quota": ([*A_RUNS, workload("b", 2, flavor="spot"), on_spot("b1", 2)], []),
    "a second flavor is overdrawn": ([workload("a", 3, flavor="spot"), on_spot("a1", 3)], [OVERDRAFT, BEYOND_QUOTA]),
    "a Pod goes to another flavor": ([workload("a", 1), on_spot("a1", 1)], [ledger.WRONG_FLAVOR]),
    "a Pod claims more devices than there is quota for": (
        [workload("a", 1), with_spec(pod("a1", 1), resourceClaims=[{}, {}])],
        [BEYOND_QUOTA],
    ),
    "a parent takes its variant's quota over": ([variant(2, "spot"), workload("a", 2, flavor="spot")], []),
    "a variant's quota is given to another": ([variant(2, "spot"), workload("b", 1, flavor="spot")], [OVERDRAFT]),
    "a Pod runs on a variant": ([variant(2, "spot"), on_spot("a1", 2)], [UNCHARGED]),
    "a job starts after the one that it waits for": (
        [waiting_for("after-success", "job/a"), job("a", "SuccessCriteriaMet"), workload("b", 1)],
        [],
    ),
    "a job starts before that": ([waiting_for("after-end", "job/a"), job("a"), workload("b", 1)], [TOO_EARLY]),
    "a job starts after one that ran out of time": (
        [waiting_for("after-end", "job/a"), job("a"), workload("a", 0, "OutOfTime"), workload("b", 1)],
        [],
    ),
    "a job starts while that one still has its quota": (
        [waiting_for("after-end", "job/a"), job("a"), workload("a", 1, "OutOfTime"), workload("b", 1)],
        [TOO_EARLY],
    ),
    "a job starts after one that did not succeed": (
        [waiting_for("after-success", "job/a"), job("a", gone=True), workload("b", 1)],
        [TOO_EARLY],
    ),
    "a job starts at its time": ([waiting_for("not-before", "1970-01-01T00:00:09Z"), 9, workload("b", 1)], []),
    "a job starts before it": ([waiting_for("not-before", "1970-01-01T00:00:09Z"), 8, workload("b", 1)], [TOO_EARLY]),
    "quota goes back after a forced deletion": ([*A_RUNS, deleted_with_grace("a1", 3, 0), workload("a", 0)], []),
    "quota goes back within a grace period": ([*A_RUNS, deleted_with_grace("a1", 3, 1), workload("a", 0)], [UNCHARGED]),
    "a replacement starts beside a drained Pod": ([*A_RUNS, drained("a1", 3), pod("a2", 3)], [BEYOND_QUOTA, UNCHARGED]),
    "a replacement starts beside a drained Pod, in a queue with room": (
        [workload("a", 1), pod("a1", 1), drained("a1", 1), pod("a2", 1)],
        [UNCHARGED],
    ),
    "a replacement waits for a drained Pod": (
        [*A_RUNS, drained("a1", 3), pod("a2", 3, gated=True), drained("a1", 3, "Failed"), pod("a2", 3)],
        [],
    ),
    "an enlarged Pod starts before it is charged": (
        [workload("a", 1), enlarged("a1"), charged_for_sidecars("a", 1)],
        [UNCHARGED],
    ),
    "an enlarged Pod starts once it is charged": (
        [workload("a", 1), enlarged("a1", gated=True), charged_for_sidecars("a", 1), enlarged("a1")],
        [],
    ),
    "enlarged Pods are charged, and start with no room": (
        [workload("a", 2, count=2), charged_for_sidecars("a", 2), enlarged("a1"), enlarged("a2")],
        [BEYOND_QUOTA],
    ),
    "a Pod is bound in time": ([workload("a", 3), WAITS, 120, pod("a1", 3), 1000], []),
    "a Pod is bound too late": ([workload("a", 3), WAITS, 121, pod("a1", 3)], [UNBOUND]),
    "a Pod stays gated": ([workload("a", 3), pod("a1", 3, gated=True, node=None), 121, 121], [UNBOUND]),
    "an admitted job never gets a Pod": ([workload("a", 3), 121], [UNBOUND]),
    "one of two Pods is bound": ([workload("a", 2, count=2), pod("a1", 1), 121], [UNBOUND]),
    "one unbound Pod follows another": (
        [workload("a", 3), WAITS, 100, pod("a1", 3, "Failed", node=None), pod("a2", 3, "Pending", node=None), 100],
        [UNBOUND],
    ),
    "a job that cannot be bound gives its quota back": (
        [workload("a", 3), pod("a1", 3, gated=True, node=None), 100, workload("a", 0), 1000],
        [],
    ),
    "a slice and its replacement count once": ([workload("a", 2), growth(3), pod("a1", 3)], []),
    "a replacement beyond quota": ([workload("a", 2), growth(4)], [OVERDRAFT]),
    "a job runs on both of its slices": ([workload("a", 1), growth(2), pod("a1", 3)], [UNCHARGED]),
    "an elastic Job is stopped to be resized": (
        [workload("a", 1), job("a", suspend=False), annotated(job("a"), "elastic-job", "true")],
        [RESTARTED],
    ),
    "quota passes on after the Pod has stopped": (
        [*A_RUNS, *A_STOPS, pod("a1", 3, "Failed", deleting=True), workload("a", 0), *B_RUNS],
        [],
    ),
    "quota passes on while the Pod is stopping": (
        [*A_RUNS, *A_STOPS, workload("a", 0), *B_RUNS],
        [UNCHARGED, BEYOND_QUOTA],
    ),
    "the Workload is finished while its Pod runs": ([*A_RUNS, workload("a", 3, "Finished")], [UNCHARGED]),
    "the Workload is deleted while its Pod runs": ([*A_RUNS, workload("a", 3, gone=True)], [UNCHARGED]),
    "a Pod is created after its job gave the quota back": (
        [workload("a", 3), workload("a", 0), *B_RUNS, pod("a1", 3, "Pending", node=None)],
        [BEYOND_QUOTA, UNCHARGED],
    ),
    "a Pod grows in place": ([*A_RUNS, pod("a1", 8, actual=3)], [BEYOND_QUOTA, UNCHARGED]),
    "a Pod is charged less before its node has shrunk it": (
        [*A_RUNS, pod("a1", 1, actual=3), workload("a", 1)],
        [UNCHARGED],
    ),
    "a gated Pod takes nothing": ([*A_RUNS, pod("b1", 3, "Pending", gated=True)], []),
    "a gate is removed with no quota": (
        [*A_RUNS, pod("b1", 3, gated=True), pod("b1", 3)],
        [BEYOND_QUOTA, UNCHARGED],
    ),
    "a Pod that is deleted before it has a node takes nothing": (
        [
            workload("a", 3, "Evicted"),
            pod("a1", 3, node=None),
            pod("a1", 3, node=None, deleting=True),
            workload("a", 0),
        ],
        [],
    ),
    "the quota of a Pod that is done is reused": (
        [workload("a", 3, count=3), workload("a", 3, count=3, reclaimable=1), workload("b", 1)],
        [],
    ),
    "the quota of a Pod that still runs is reclaimed": (
        [workload("a", 2, count=2), pod("a1", 1), pod("a2", 1), workload("a", 2, count=2, reclaimable=1)],
        [UNCHARGED],
    ),
    "two hold the same quota": ([*A_RUNS, *B_RUNS], [OVERDRAFT, BEYOND_QUOTA]),
    "a queue borrows up to its limit": ([*COHORT, workload("a", 4), pod("a1", 4)], []),
    "a queue borrows past its limit": ([*COHORT, workload("a", 5), pod("a1", 5)], [OVERDRAFT, BEYOND_QUOTA]),
    "a cohort is overdrawn": (
        [*COHORT, *A_RUNS, workload("b", 4, queue="r"), pod("b1", 4, queue="r")],
        [OVERDRAFT, BEYOND_QUOTA],
    ),
    "a Job starts while its Workload waits": ([job("a"), workload("a", 0), job("a", suspend=False)], [UNADMITTED]),
    "a job gets a second Workload": ([workload("a1", 0), workload("a2", 0)], [DOUBLED]),
    "a Job runs to its end and is deleted": (
        [job("a"), workload("a", 1), job("a", suspend=False), job("a", "Complete"), job("a", "Complete", gone=True)],
        [],
    ),
    "a Job fails": ([job("a"), job("a", "Failed")], [LOST]),
    "a Job vanishes": ([job("a"), job("a", gone=True)], [LOST]),
    "its submitter deletes a Job": ([job("a", disturbed=True), job("a", disturbed=True, gone=True)], []),
    "a Pod is deleted with no eviction": ([*A_RUNS, pod("a1", 3, deleting=True)], [LOST]),
    "Pods go where they were placed": ([placed("a", 2, "x", "y"), sent("a1", 1, "x"), sent("a2", 1, "y")], []),
    "two Pods take one place": ([placed("a", 2, "x", "y"), sent("a1", 1, "x"), sent("a2", 1, "x")], [MISPLACED]),
    "a placed Pod may go anywhere": ([placed("a", 1, "x"), pod("a1", 1)], [MISPLACED]),
    "a job that requires one rack has two": ([placed("a", 2, "x", "z")], [SCATTERED]),
    "two jobs are sent to the same room": (
        [placed("a", 2, "x"), sent("a1", 2, "x"), placed("b", 1, "x"), sent("b1", 1, "x", bound=False)],
        [OVERCOMMITTED],
    ),
    "a replaced node comes back with its Pod, and is given away": (
        [placed("a", 2, "x"), sent("a1", 2, "x"), placed("a", 2, "y"), placed("b", 1, "x"), sent("b1", 1, "x")],
        [OVERCOMMITTED],
    ),
    "a Pod that never reached a replaced node takes no room there": (
        [
            placed("a", 2, "x"),
            placed("a", 2, "y"),
            sent("a1", 2, "x", bound=False),
            placed("b", 1, "x"),
            sent("b1", 1, "x"),
        ],
        [],
    ),
}


@pytest.mark.parametrize(("history", "rules"), HISTORIES.values(), ids=HISTORIES)
def test_the_checker_finds_just_what_is_wrong(history, rules):
    assert [finding.rule for finding in judged(history).findings] == rules


@pytest.mark.parametrize(
    ("host", "until", "deleting", "rules"),
    [
        ("x", 10, True, []),
        ("x", 9, True, [BEYOND_QUOTA, UNCHARGED]),
        ("z", 10, True, [BEYOND_QUOTA, UNCHARGED]),
        ("x", 10, False, [BEYOND_QUOTA, UNCHARGED]),
    ],
)
def test_a_placed_job_need_not_wait_for_a_pod_that_is_deleted_on_a_node_that_is_down(host, until, deleting, rules):
    old = sent("a1", 2, "x", disturbed=True, deleting=deleting)
    history = [placed("a", 2, "x"), old, placed("a", 2, "y"), 10, sent("a2", 2, "y")]
    findings = judged(history, outages=[ledger.Outage(host, 0, until)]).findings
    assert [finding.rule for finding in findings] == rules


def test_drained_and_enlarged_pods_are_counted():
    history = [charged_for_sidecars("a", 1), enlarged("a1"), drained("a1", 1), pod("a2", 1, gated=True)]
    counts = judged(history).counts
    assert counts["Pods drained"] == counts["Pods made beside a drained one"] == counts["enlarged Pods started"] == 1


def test_only_an_overdraft_names_admissions_by_which_it_could_be_excused():
    overdraft, pods = judged([*A_RUNS, *B_RUNS]).findings
    assert (overdraft.admissions, pods.admissions) == ({1, 3}, set())


def test_whatever_is_left_of_a_job_is_reported_with_its_state():
    history = [*A_RUNS, pod("a1", 3, "Succeeded"), pod("a1", 3, "Succeeded", gone=True), job("b"), job("c", gone=True)]
    assert judged(history).unfinished() == {
        "a": ["Workload a cpu=3 plain QuotaReserved Admitted"],
        "b": ["Job b suspend=True"],
    }


@pytest.mark.parametrize("module", [binding, ledger, placement, prerequisites, quotas, reading, states])
def test_the_checker_shares_no_code_with_the_operator(module):
    nodes = ast.walk(ast.parse(Path(module.__file__).read_text()))
    imports = {ast.unparse(node) for node in nodes if isinstance(node, ast.Import | ast.ImportFrom)}
    own = {
        "from e2e.faults import reading",
        "from e2e.faults import binding, placement, prerequisites, quotas, reading",
        "from e2e.support import states",
    }
    assert all(each in own or not ("sluiceway" in each or "e2e" in each) for each in imports)


@pytest.mark.parametrize(
    ("admissions", "rules"),
    [
        ({"guest": 2, "q": 1}, []),
        ({"guest": 3}, [OVERDRAFT]),
        ({"q": 2}, [ledger.ON_RESERVED]),
        ({"q": 1, "guest": 2, "other": 1}, [OVERDRAFT, ledger.ON_RESERVED]),
    ],
)
def test_a_reservation_is_for_its_queue_alone_and_adds_nothing_to_the_cohort(admissions, rules):
    queues = queue("q", 3, "all"), queue("other", 0, "all"), queue("guest", 0, "all", borrowingLimit=0)
    admitted = (workload(name, cpus, queue=name) for name, cpus in admissions.items())
    found = judged([*queues, *admitted], ledger.Reserved("guest", 2, since=0)).findings
    assert [finding.rule for finding in found] == rules
