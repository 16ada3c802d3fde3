"""`sluiceway simulate` with Reservations among the manifests."""

import pytest
import yaml

from sluiceway.api import times
from tests.core import builders as b

DAY = 86400
DAILY = {"every": "Day", "timeZone": "UTC"}


def down(start, end, **spec):
    spec |= {"start": times.stamp(start), "end": times.stamp(end), "flavor": "default", "resources": {"cpu": 6}}
    return [b.manifest("Reservation", "down", spec=spec)]


def test_what_a_maintenance_would_do(report):
    trace = "name,submit,runtime,limit,cpu\nshort,0,100,100,10\nlong,0,2000,2000,10\nsmall,0,2000,,4\n"
    found = report("--what-if", "down.yaml", trace=trace, down=down(1000, 3000))
    assert [[job["start"] for job in jobs] for jobs in found["jobs"]] == [[0, 100, 2100], [0, 3000, 100]]


def test_one_that_repeats_lets_a_job_that_resumes_finish_and_ends_a_run_that_gets_nowhere(report):
    trace = f"name,submit,runtime,checkpoint,cpu\nresumes,0,{30 * DAY},OnSIGTERM,10\nnever,0,10,,10\n"
    found = report("-f", "down.yaml", trace=trace, down=down(3600, 7200, repeat=DAILY))
    resumes, never = found["jobs"][0]
    assert (resumes["outcome"], resumes["end"], never["start"]) == ("finished", 30 * DAY + 32 * 3640, None)


def test_a_mistake_is_named_and_one_that_misses_the_trace_is_warned_of(simulate):
    assert (
        "spec.end: must be after start"
        in simulate("jobs.csv", "-f", "queues.yaml", "-f", "down.yaml", down=down(9, 9), status=1).output
    )
    assert (
        "after the last job has ended"
        in simulate("jobs.csv", "-f", "queues.yaml", "-f", "down.yaml", down=down(DAY, 2 * DAY)).output
    )


def test_its_times_need_no_quotes(report, tmp_path):
    text = yaml.safe_dump_all(down(0, 3000)).replace("'", "").replace("00:50:00Z", "01:50:00+01:00")
    assert "end: 1970-01-01T01:50:00+01:00" in text
    (tmp_path / "bare.yaml").write_text(text)
    found = report("-f", "bare.yaml", trace="submit,runtime,cpu\n0,100,10\n")
    assert found["jobs"][0][0]["start"] == 3000


@pytest.mark.parametrize(
    ("manifests", "warning"),
    [
        (down(0, 50), ""),
        (down(0, 50, users=["ada"]), ""),
        (down(0, 50, clusterQueues=["typo"]), "Reservation down is not enforced: There is no ClusterQueue typo"),
        (down(0, DAY, clusterQueues=["typo"]), "Reservation down is not enforced: There is no ClusterQueue typo"),
        (down(2 * 10**9, 2 * 10**9 + DAY), "plain seconds count from 1970"),
    ],
)
def test_one_that_cannot_do_what_was_meant_is_warned_of(simulate, manifests, warning):
    said = simulate("jobs.csv", "-f", "queues.yaml", "-f", "down.yaml", down=manifests).stderr
    assert warning in said
    assert bool(said) == bool(warning)
