"""What a replica with the old configuration does with the reviews that a new one asks for."""

import pytest

from sluiceway.api import config, names, resources
from sluiceway.jobs import keys, settings
from sluiceway.jobs.webhooks import coverage

QUEUED = {names.QUEUE_NAME: "q"}
JOBS_ONLY = config.Configuration()


def enabling(*frameworks, **fields):
    return config.Configuration(integrations=config.Integrations(frameworks=("batch/job", *frameworks)), **fields)


def creation(resource, labels):
    target = {"group": resource.group, "version": resource.version, "resource": resource.plural}
    return {"operation": "CREATE", "resource": target, "object": {"metadata": {"labels": labels}}, "oldObject": None}


@pytest.mark.parametrize("framework", [name for name in config.FRAMEWORKS if name != "batch/job"])
def test_a_kind_gets_a_verdict_only_from_a_replica_that_queues_it(framework):
    added = set(settings.read(enabling(framework)).queued) - {resources.JOBS}
    assert added
    for resource in added:
        assert coverage.Coverage(enabling(framework)).includes("/queue", creation(resource, QUEUED))
        assert not coverage.Coverage(JOBS_ONLY).includes("/queue", creation(resource, QUEUED))


@pytest.mark.parametrize(
    ("old", "new", "path", "resource"),
    [
        (JOBS_ONLY, enabling(manage_jobs_without_queue_name=True), "/queue", resources.JOBS),
        (
            enabling("pod"),
            enabling("pod", sluiceway=config.Sluiceway(queue_unlabelled_pods=True)),
            "/default-queue",
            resources.PODS,
        ),
        (
            JOBS_ONLY,
            enabling(sluiceway=config.Sluiceway(usage=config.Usage(enable=True))),
            "/owner",
            resources.CRON_JOBS,
        ),
    ],
)
def test_so_does_what_a_new_setting_covers(old, new, path, resource):
    assert coverage.Coverage(new).includes(path, creation(resource, {}))
    assert not coverage.Coverage(old).includes(path, creation(resource, {}))


def test_what_both_cover_gets_a_verdict_also_by_its_old_labels_or_a_subresource():
    covered = coverage.Coverage(JOBS_ONLY)
    assert covered.includes("/queue", creation(resources.JOBS, QUEUED))
    unlabelling = creation(resources.JOBS, {}) | {"operation": "UPDATE", "oldObject": {"metadata": {"labels": QUEUED}}}
    assert covered.includes("/queue", unlabelling)
    resize = creation(resources.PODS, {keys.POD_SET: "main"}) | {"operation": "UPDATE", "subResource": "resize"}
    assert covered.includes("/started-pod", resize)
    assert not covered.includes("/of-a-later-release", resize)
