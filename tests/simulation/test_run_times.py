import msgspec
import pytest

from sluiceway.api import records
from sluiceway.simulation import run_times
from tests.core import builders


def record(user, cpus):
    return msgspec.structs.replace(records.workload(builders.workload("w", "q", cpus)), submitter=user)


@pytest.mark.parametrize(
    ("user", "cpus", "so_far", "seconds"),
    [("ann", 1, None, 10), ("bob", 1, None, 500), ("bob", 2, None, 500), ("cat", 1, None, 500), ("ann", 1, 10, 500)],
)
def test_the_submitters_own_jobs_count_first(user, cpus, so_far, seconds):
    history = run_times.RunTimes(())
    for submitter, size, ran in [("ann", 1, 10), ("ann", 2, 20), ("bob", 1, 400), ("bob", 1, 500), ("bob", 1, 600)]:
        history.add(record(submitter, size), "q", ran)
    assert history.typical(record(user, cpus), "q", so_far) == seconds
