"""`explain -f`: from a file to an explanation, with no cluster."""

import copy
import json

import pytest
import yaml

from sluiceway.cli import subjects
from sluiceway.insight import questions, situation
from sluiceway.kube.blocking import connection
from tests.core import builders, driver
from tests.insight import scenes

LABEL = "kueue.x-k8s.io/queue-name"
POD = {"containers": [{"name": "main", "resources": {"requests": {"cpu": "1"}}}]}
JOB = {
    "apiVersion": "batch/v1",
    "kind": "Job",
    "metadata": {"name": "train", "labels": {LABEL: "q"}},
    "spec": {"parallelism": 3, "template": {"spec": POD}},
}


@pytest.fixture
def ask(tmp_path):
    def run(content, *more, namespace=None, hidden=None, config_known=True):
        world = driver.World(*builders.queue("q", {"cpu": 4}), scenes.priority_class("urgent", 9), *more)
        view = (
            scenes.seen(world, hidden) if config_known else situation.Situation(world.objects.values(), None, world.now)
        )
        file = tmp_path / "job.yaml"
        file.write_bytes(content if isinstance(content, bytes) else yaml.safe_dump_all(content).encode())
        report = questions.answer(view, None, subjects.proposal(subjects.read(file), namespace, builders.NAMESPACE))
        return report.items, report.notes

    return run


def job(**patch):
    return driver.merged(JOB, patch)


def test_jobs_in_one_file_arrive_in_turn(ask):
    service = {"apiVersion": "v1", "kind": "Service", "metadata": {"name": "web"}}
    (first, second), notes = ask([JOB, service, job(metadata={"name": None, "generateName": "more-"})])
    assert (first.workload.job, first.workload.state, first.workload.requests["cpu"].value) == (
        "job/train",
        "Starting",
        3,
    )
    assert (second.workload.cause, second.holders.first[0].job) == ("InsufficientQuota", "job/train")
    assert "v1 Service" in notes[0]


@pytest.mark.parametrize(
    ("patch", "state", "words"),
    [
        ({"metadata": {"labels": {LABEL: "qq"}}}, "Blocked", "Did you mean q?"),
        ({"metadata": {"labels": None}}, "NotQueued", "set the label"),
        ({"metadata": {"labels": None, "annotations": {LABEL: "q"}}}, "NotQueued", "own metadata.labels"),
        ({"metadata": {"labels": {"kueue.x-k8s.io/priority-class": "urgnt"}}}, "Blocked", "Did you mean urgent?"),
        ({"metadata": {"labels": {"kueue.x-k8s.io/max-exec-time-seconds": 60}}}, "Blocked", "Expected `str`"),
        ({"metadata": {"namespace": "taem"}}, "Blocked", "did you mean team?"),
        ({"spec": {"parallelism": 5}}, "Blocked", "With 4 pods in place of 5"),
        ({"spec": {"parallelism": "3"}}, "Blocked", "spec.parallelism"),
        ({"spec": None}, "Blocked", "cannot be queued"),
        ({"apiVersion": "jobset.x-k8s.io/v1alpha2", "kind": "JobSet"}, "NotQueued", "integrations.frameworks"),
    ],
)
def test_mistakes_are_named(ask, patch, state, words):
    (explained,), _ = ask([job(**patch)])
    assert explained.workload.state == state
    assert words in f"{explained.workload.reason} {scenes.advice(explained)}"


def test_a_job_without_a_queue_takes_the_default_one(ask):
    (explained,), _ = ask([job(metadata={"labels": None})], builders.local_queue("default", "q"))
    assert (explained.workload.state, explained.workload.local_queue) == ("Starting", "default")


@pytest.mark.parametrize(
    ("api_version", "kind", "spec", "cpu"),
    [
        ("v1", "Pod", POD, 1),
        ("apps/v1", "Deployment", {"replicas": 3, "template": {"spec": POD}}, 1),
        ("apps/v1", "StatefulSet", {"replicas": 3, "template": {"spec": POD}}, 3),
        ("kueue.x-k8s.io/v1beta2", "Workload", {"queueName": "q", "podSets": [{"template": {"spec": POD}}]}, 1),
    ],
)
def test_other_kinds(ask, api_version, kind, spec, cpu):
    (explained,), _ = ask([JOB | {"apiVersion": api_version, "kind": kind, "spec": spec}], config_known=False)
    assert (explained.workload.state, explained.workload.requests["cpu"].value) == ("Starting", cpu)


def test_a_restricted_user_is_told_only_what_can_be_known(ask):
    (fine, typo), _ = ask([JOB, job(metadata={"labels": {LABEL: "qq"}})], hidden=scenes.HIDDEN_FROM_USERS)
    assert (fine.workload.state, typo.workload.state) == ("Unknown", "Blocked")


@pytest.mark.parametrize(
    "content",
    [
        json.dumps(JOB).encode(),
        json.dumps(JOB, indent="\t").encode(),
        json.dumps({"apiVersion": "v1", "kind": "List", "items": [JOB]}).encode(),
        yaml.safe_dump(JOB).replace("\n", "\r\n").encode("utf-8-sig"),
        yaml.safe_dump(JOB).encode("utf-16"),
        b"---\n# nothing\n---\n" + yaml.safe_dump(job(status={"startTime": "x"}, metadata={"uid": "1"})).encode(),
    ],
)
def test_files_as_people_save_them(ask, content):
    assert ask(content) == ask([JOB])


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (b"", "it is empty"),
        (b"just words", "not a Kubernetes object"),
        (b"a: [", "line 1"),
        (b"kind: Job\nmetadata: {}", "no apiVersion"),
        ([job(kind="job")], "batch/v1 job"),
        ([JOB, job(metadata={"name": None})], "object 2: metadata.name is missing"),
        ([job(metadata={"namespace": "other"})], "-n says team"),
        (b"#" * (subjects.MAX_BYTES + 1), "larger than 3 MiB"),
        (b"a: &a [*a]", "nested more than 100 levels"),
        (b"[" * 5000, "nested more than 100 levels"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_files_are_refused_with_the_cause(ask, content, words):
    with pytest.raises((connection.Failure, questions.Unanswerable), match=words):
        ask(content, namespace="team")


def places(value, at=()):
    inner = value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ()
    for key, item in inner:
        yield (*at, key)
        yield from places(item, (*at, key))


@pytest.mark.parametrize("kind", ["batch/v1 Job", "apps/v1 StatefulSet", "v1 Pod", "kueue.x-k8s.io/v1beta2 Workload"])
def test_a_value_of_the_wrong_type_anywhere_gets_an_answer(ask, kind):
    template = {"metadata": {"labels": {"a": "b"}, "annotations": {"a": "b"}}, "spec": POD | {"priorityClassName": ""}}
    spec = {
        "parallelism": 2,
        "replicas": 2,
        "template": template,
        "queueName": "q",
        "podSets": [{"template": template}],
    }
    whole = (
        JOB | dict(zip(("apiVersion", "kind"), kind.split(), strict=True)) | {"spec": POD if "Pod" in kind else spec}
    )
    for *path, last in places(whole):
        for wrong in (None, 7, "x", ["x"]):
            manifest = holder = copy.deepcopy(json.loads(json.dumps(whole)))
            for step in path:
                holder = holder[step]
            holder[last] = wrong
            try:
                (explained,), _ = ask(json.dumps(manifest).encode(), config_known=False)
            except (connection.Failure, questions.Unanswerable):
                continue
            assert explained.workload.reason, (path, last, wrong)
