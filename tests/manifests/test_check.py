"""`sluiceway check`, with no cluster. e2e/test_check.py compares it with the API server."""

import copy
import json
import random
from pathlib import Path

import pytest
import yaml

from sluiceway.api import admission_policies, crds
from sluiceway.manifests.checking import cel, files, review, schemas
from tests.manifests.running import node, run

ROOT = Path(__file__).parents[2]
KUEUE = "apiVersion: kueue.x-k8s.io/v1beta2"
EIGHT = "8 nvidia.com/gpu in all queues"
GOOD = f"""\
{KUEUE}
kind: ResourceFlavor
metadata: {{name: a100}}
spec: {{nodeLabels: {{pool: a100}}}}
---
{KUEUE}
kind: ClusterQueue
metadata:
  name: vision
spec:
  cohortName: research
  namespaceSelector: {{matchLabels: {{kubernetes.io/metadata.name: team}}}}
  resourceGroups:
    - coveredResources: [memory, nvidia.com/gpu]
      flavors:
        - name: a100
          resources:
            - name: memory
              nominalQuota: 64Gi
            - name: nvidia.com/gpu
              nominalQuota: 8
              lendingLimit: 4
---
{KUEUE}
kind: ClusterQueue
metadata: {{name: speech}}
spec:
  cohortName: "research"
  namespaceSelector: {{}}
---
{KUEUE}
kind: LocalQueue
metadata: {{name: jobs, namespace: team}}
spec:
  clusterQueue: vision
---
{KUEUE}
kind: LocalQueue
metadata: {{name: talk, namespace: team}}
spec: {{clusterQueue: speech}}
---
apiVersion: sluiceway.dev/v1alpha1
kind: QueuePolicy
metadata:
  name: "vision"
spec:
  limits:
    queue:
      resources:
        memory: 32Gi
        nvidia.com/gpu: 6
---
apiVersion: batch/v1
kind: Job
metadata:
  name: train
  namespace: team
  labels: {{kueue.x-k8s.io/queue-name: jobs}}
spec:
  template:
    spec:
      containers: [{{name: main, image: busybox, resources: {{limits: {{nvidia.com/gpu: 2}}}}}}]
"""


def check(tmp_path, text, *options, status=0):
    (tmp_path / "q.yaml").write_text(text)
    return json.loads(run("check", "-f", tmp_path / "q.yaml", "-o", "json", *options, status=status).stdout)["items"]


def line_of(text, part):
    return text[: text.index(part)].count("\n") + 1


def added(kind, name, spec):
    return (
        "apiVersion: batch/v1",
        f"{KUEUE}\nkind: {kind}\nmetadata: {{name: {name}}}\nspec: {spec}\n---\napiVersion: batch/v1",
    )


def reservation(spec, start="2999-01-01", end="2999-01-02"):
    times = f"start: {start}T00:00:00Z, end: {end}T00:00:00Z"
    old, new = added("Reservation", "demo", f"{{{times}, {spec}}}")
    return old, new.replace(KUEUE, "apiVersion: sluiceway.dev/v1alpha1")


FOUR = "flavor: a100, resources: {nvidia.com/gpu: 4}, clusterQueues: [vision]"


def cohort_quota(resource):
    quota = f"{{name: a100, resources: [{{name: {resource}, nominalQuota: 1}}]}}"
    return added("Cohort", "research", f"{{resourceGroups: [{{coveredResources: [{resource}], flavors: [{quota}]}}]}}")


# What is replaced, by what, the text on the line that is named, and a part of the message.
ERRORS = [
    ("- name: a100", "- name: a10", "a10\n", "ResourceFlavor a10 does not exist (did you mean a100?)"),
    (
        "clusterQueue: speech",
        "clusterQueue: speach",
        "speach",
        "ClusterQueue speach does not exist (did you mean speech?)",
    ),
    ('name: "vision"', "name: visoin", "visoin", "there is no ClusterQueue named visoin (did you mean vision?)"),
    ("nvidia.com/gpu: 6", "gpu: 6", "gpu: 6", "has no quota for gpu (did you mean nvidia.com/gpu?)"),
    ("lendingLimit: 4", "lendingLimit: 9", "lendingLimit", "lendingLimit: must not exceed nominalQuota"),
    ("lendingLimit: 4", "lendinglimit: 4", "lendinglimit", "unknown field (did you mean lendingLimit?)"),
    ("64Gi", "64GB", "64GB", "'64GB' is not a quantity such as"),
    ("64Gi", "-1", "nominalQuota: -1", "must be a quantity that is not negative"),
    ("{pool: a100}", "{pool: yes}", "pool: yes", "must be text, and YAML reads it as true: put it in quotes"),
    ("{pool: a100}}", "{pool: a100}, topologyName: racks}", "racks", "Topology racks does not exist"),
    ("name: talk", "name: Talk", "Talk", "metadata.name: 'Talk' is not a name"),
    (
        "namespaceSelector: {}",
        "namespaceSelector: {}\n  admissionChecks: [c]",
        "[c]",
        "AdmissionCheck c does not exist",
    ),
    ("namespaceSelector: {}", "cohortName: twice", "twice", "'cohortName' is set twice"),
    ("    queue:", "\tqueue:", "\t", "The file has tabs"),
    ("sluiceway.dev/v1alpha1", "kueue.x-k8s.io/v1beta1", "v1beta1", "must be sluiceway.dev/v1alpha1"),
    ("kind: QueuePolicy", "kind: QueuePolicies", "QueuePolicies", "did you mean QueuePolicy?"),
    ("nvidia.com/gpu: 2", "amd.com/gpu: 2", "train", "it has no quota for amd.com/gpu"),
    ("queue-name: jobs", "queue-name: job", "train", "LocalQueue job"),
    (*cohort_quota("nvidia.com/gpus"), "gpus", "no ClusterQueue covers nvidia.com/gpus (did you mean nvidia.com/gpu?)"),
    (*reservation(FOUR, end="2998-01-01"), "2998", "spec.end: must be after start"),
    (*reservation(FOUR.replace("vision", "visoin")), "visoin", "ClusterQueue visoin does not exist"),
    (*reservation(FOUR.replace("nvidia.com/", "")), "demo", "has quota for gpu in flavor a100"),
    (*reservation(f"{FOUR}, repeat: {{every: Week, timeZone: Europe/Bern}}"), "Bern", "must be a time zone"),
]
WARNINGS = [
    (*reservation(FOUR.replace("4", "9")), "demo", "would be overbooked"),
    (*reservation(FOUR, "2020-01-01", "2020-01-02"), "demo", "It ended at 2020-01-02"),
    ("namespaceSelector: {}", "", "{name: speech}", "so it admits nothing"),
    ("namespaceSelector: {}", "namespaceSelector: {}\n  stopPolicy: Hold", "{name: speech}", "it is stopped"),
    ("64Gi", "64", "nominalQuota: 64", "less than 1Mi"),
    ("nominalQuota: 8", "nominalQuota: 7.5", "7.5", "is rounded up"),
    ("{clusterQueue: speech}", "{clusterQueue: vision}", "{name: speech}", "no LocalQueue leads to it"),
    ("    queue:", "    perUser:", 'name: "vision"', "sluiceway.usage.enable is not set"),
    (*added("ResourceFlavor", "h100", "{}"), "h100", "no ClusterQueue lists it"),
    (*added("ResourceFlavor", '"a100"', "{}"), '"a100"', "replaces the one at"),
    (*added("Cohort", "other", "{}"), "other", "no ClusterQueue or Cohort is in it"),
    (
        *added("LocalQueue", "far, namespace: far", "{clusterQueue: vision, stopPolicy: None}"),
        "stopPolicy",
        "does not select namespace far",
    ),
]


@pytest.mark.parametrize(
    ("severity", "case"), [*(("error", case) for case in ERRORS), *(("warning", case) for case in WARNINGS)]
)
def test_one_fault_is_reported_once_at_its_line(tmp_path, severity, case):
    old, new, written, message = case
    text = GOOD.replace(old, new)
    found = check(tmp_path, text, status=int(severity == "error"))
    (finding,) = (finding for finding in found if finding["severity"] == severity)
    assert message in finding["message"]
    assert (finding["file"], finding["line"]) == (str(tmp_path / "q.yaml"), line_of(text, written))


def test_sound_manifests_have_no_findings(tmp_path):
    assert check(tmp_path, GOOD, "--strict") == []
    for spec in (FOUR, f"{FOUR}, repeat: {{every: Week, timeZone: Europe/Berlin}}", "nodeSelector: {rack: r1}"):
        assert check(tmp_path, GOOD.replace(*reservation(spec))) == []


def test_several_faults_are_all_reported_in_the_order_of_their_lines(tmp_path):
    text = GOOD
    for old, new, *_ in ERRORS[:2] + ERRORS[3:5]:
        text = text.replace(old, new)
    (tmp_path / "q.yaml").write_text(text)
    printed = run("check", "-f", tmp_path, status=1).stdout.replace(f"{tmp_path}/", "").splitlines()
    errors = [line.split(": ")[0] for line in printed if ": error: " in line]
    assert errors == [f"q.yaml:{line_of(text, part)}" for part in ("a10\n", "lendingLimit", "speach", "gpu: 6")]
    assert printed[-1] == "Checked 7 objects with no cluster: 4 errors, 2 warnings."


def test_a_cohort_of_one_is_doubted_only_if_its_name_is_nearly_anothers(tmp_path):
    text = GOOD.replace('"research"', "reserch")
    found = check(tmp_path, text)
    assert (
        line_of(text, "reserch"),
        "is alone in cohort reserch, so it shares with nobody (did you mean research?)",
    ) in [(finding["line"], finding["message"]) for finding in found]
    check(tmp_path, text, "--strict", status=1)
    assert check(tmp_path, GOOD.replace('"research"', "products")) == []


def test_kueues_alpha_features_are_warned_of(tmp_path):
    text = GOOD.replace("{name: speech}", "{name: speech, annotations: {kueue.x-k8s.io/preemption-config-name: a}}")
    config = "apiVersion: kueue.x-k8s.io/v1alpha1\nkind: PreemptionConfig\nmetadata: {name: a}\nspec: {rules: []}\n"
    found = check(tmp_path, f"{config}---\n{text}")
    assert [(finding["severity"], "makeRoom" in finding["message"]) for finding in found] == [("warning", True)] * 2


def test_a_job_that_only_its_reservation_makes_room_for_is_no_error(tmp_path):
    lender = "resourceGroups: [{coveredResources: [nvidia.com/gpu], flavors: [{name: a100, resources: [QUOTA]}]}]"
    text = GOOD.replace("lendingLimit: 4", "borrowingLimit: 0").replace("nvidia.com/gpu: 2", "nvidia.com/gpu: 12")
    text = text.replace("nvidia.com/gpu: 6", "nvidia.com/gpu: 16").replace(
        "Selector: {}", f"Selector: {{}}\n  {lender}"
    )
    text = text.replace("QUOTA", "{name: nvidia.com/gpu, nominalQuota: 8}")
    check(tmp_path, text, status=1)
    assert check(tmp_path, text.replace(*reservation(FOUR.replace("4", "12")))) == []


def test_a_cycle_of_cohorts_is_an_error(tmp_path):
    text = GOOD.replace(*added("Cohort", "research", "{parentName: top}")).replace(
        *added("Cohort", "top", "{parentName: research}")
    )
    named = {finding["object"] for finding in check(tmp_path, text, status=1)}
    assert named == {"Cohort research", "Cohort top", "ClusterQueue vision", "ClusterQueue speech"}


def test_a_configuration_among_the_files_or_beside_them_is_used(tmp_path):
    text = GOOD.replace("    queue:", "    perUser:")
    configuration = (
        "apiVersion: config.kueue.x-k8s.io/v1beta2\nkind: Configuration\nsluiceway:\n  usage: {enable: true}\n"
    )
    (tmp_path / "config").write_text(configuration)
    assert (
        check(tmp_path, text, "--config", tmp_path / "config") == check(tmp_path, f"{configuration}---\n{text}") == []
    )
    (finding,) = check(tmp_path, f"{configuration.replace('usage', 'usages')}---\n{GOOD}", status=1)
    assert finding["line"] == 4


@pytest.mark.parametrize(
    ("nodes", "message"),
    [
        ([node("a", {"pool": "a100"}, gpus=8)], None),
        ([node("a", {"pool": "h100"}, gpus=8)], "no node has the labels of spec.nodeLabels"),
        (
            [node("a", {"pool": "a100"}, gpus=4), node("b", {"pool": "a100"}, gpus=4, cordoned=True)],
            f"its quota exceeds its nodes: {EIGHT}, and 4 on the nodes. Nodes not counted: 1 cordoned",
        ),
        (
            [node("a", {"pool": "a100"}, gpus=9)],
            f"some of its nodes would idle: {EIGHT}, and 9 on the nodes",
        ),
    ],
)
def test_quota_is_compared_with_saved_nodes(tmp_path, nodes, message):
    (tmp_path / "nodes.json").write_text(json.dumps({"kind": "List", "items": nodes}, indent="\t"))
    found = check(tmp_path, GOOD, "-f", tmp_path / "nodes.json")
    assert [finding["message"] for finding in found] == ([message] if message else [])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("just words", "it has no kind"),
        ("kind: Cohort", "has no apiVersion"),
        (f"{KUEUE}\nkind: Cohort", "has no metadata.name"),
        (
            f"{KUEUE}\nkind: Cohort\nmetadata: {{name: {{{{ .Values.name }}}}}}",
            "if this is a template, render it first",
        ),
        ("[" * 150 + "]" * 150, "nested more than 100 levels"),
        ("a: &a [*a]", "comes before any &a"),
        ("a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n},' * 9}]\n" for n in range(9)), "too large once"),
    ],
)
def test_what_is_no_manifest_gets_one_error(tmp_path, text, message):
    (finding,) = check(tmp_path, text, status=1)
    assert message in finding["message"]


def test_no_value_in_any_place_makes_it_crash():
    def places(value):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield value, key
            if isinstance(value[key], dict | list):
                yield from places(value[key])

    text = GOOD.replace(*cohort_quota("memory"))
    sound = [*yaml.safe_load_all(text), node("a", taints=["a=b:NoSchedule"])]
    sound.append({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "team", "labels": {"a": "b"}}})
    chance = random.Random(0)
    for number in range(len(list(places(sound)))):
        spoilt = copy.deepcopy(sound)
        holder, key = list(places(spoilt))[number]
        holder[key] = chance.choice([None, "", "A b", -1, 0.5, True, [], [None], [[]], {}, {"x": {}}])
        given = files.Files("default")
        given.add("q.json", json.dumps({"kind": "List", "items": spoilt}).encode())
        assert all(finding.message for finding in review.of(given, None, None, 0))


def test_nothing_to_check_is_no_success(tmp_path):
    assert "found no manifests" in run("check", "-f", tmp_path, status=1).stderr
    assert "No such file" in run("check", "-f", tmp_path / "none.yaml", status=1).stdout


def test_a_name_cannot_command_the_terminal(tmp_path):
    (tmp_path / "q.yaml").write_text(GOOD.replace("name: talk", 'name: "a\\e[2Jb\\n"'))
    assert "LocalQueue team/a\\x1b[2Jb" in run("check", "-f", tmp_path, status=1).stdout


@pytest.mark.parametrize(
    "examples", [["queues.yaml", "jobs.yaml"], ["provisioning"], ["topology"], ["multikueue/worker-queues.yaml"]]
)
def test_the_examples_have_no_errors(examples):
    run("check", *(part for file in examples for part in ("-f", ROOT / "examples" / file)))


def test_every_keyword_and_rule_of_the_crds_and_policies_is_understood():
    def visit(schema):
        assert schema.keys() <= schemas.KEYWORDS
        assert schema.get("format", "int32") in ("int32", "int64", "date-time")
        for rule in schema.get("x-kubernetes-validations", ()):
            assert rule.keys() <= {"rule", "message", "fieldPath"}
            cel.compiled(rule["rule"])
        for below in (*schema.get("properties", {}).values(), schema.get("items"), schema.get("additionalProperties")):
            if below:
                visit(below)

    for definition in crds.definitions():
        visit(definition["spec"]["versions"][0]["schema"]["openAPIV3Schema"])
    for policy in admission_policies.objects():
        if "validations" in policy["spec"] and "-status." not in policy["metadata"]["name"]:
            assert "variables" not in policy["spec"]
            for rule in (*policy["spec"]["validations"], *policy["spec"]["matchConditions"]):
                cel.compiled(rule["expression"])
                cel.compiled(rule.get("messageExpression", "''"))


@pytest.mark.parametrize(
    ("written", "severity", "said"),
    [
        ("jobs}\n  annotations: {sluiceway.dev/after-success: prepare}", "error", "must list jobs such as"),
        ("jobs, kueue.x-k8s.io/max-exec-time-seconds: 1h}", "error", "must be a whole number"),
        ("jobs, kueue.x-k8s.io/priority-class: elsewhere}", "warning", "does not exist"),
    ],
)
def test_a_job_that_the_webhook_would_refuse_is_an_error_with_no_cluster_too(tmp_path, written, severity, said):
    text = GOOD.replace("queue-name: jobs}", f"queue-name: {written}")
    (finding,) = check(tmp_path, text, status=int(severity == "error"))
    assert finding["severity"] == severity
    assert said in finding["message"]


def test_a_queue_name_that_is_not_among_the_jobs_own_labels_is_warned_of(tmp_path):
    (finding,) = check(tmp_path, GOOD.replace("  labels: {kueue", "  annotations: {kueue"))
    assert "Move kueue.x-k8s.io/queue-name to the Job's own metadata.labels" in finding["message"]
    assert check(tmp_path, GOOD.replace("  labels: {kueue.x-k8s.io/queue-name: jobs}\n", "")) == []
