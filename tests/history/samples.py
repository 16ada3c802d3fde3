"""Job records for tests, and reading them back as a client does."""

import collections

import msgspec

from sluiceway.api import days, history_questions, job_records, models
from sluiceway.api.job_records import State
from sluiceway.history import answering

START = 1_800_000_000
NOW = START + 40 * days.SECONDS
GPU = "nvidia.com/gpu"


def job(name, submitted=START, wait=10, run=100, gpus=2, **fields):
    """With `run=None` it still runs."""
    ended = None if run is None else submitted + wait + run
    spans = (
        models.Span(start=submitted, end=submitted + wait, cause="InsufficientQuota"),
        models.Span(index=1, start=submitted + wait, end=ended, cluster_queue="cq", usage={"a100": {GPU: gpus}}),
    )
    defaults = {
        "uid": f"uid-{name}",
        "version": 5,
        "namespace": "team",
        "workload": f"job-{name}-12345",
        "kind": "job",
        "name": name,
        "user": "ada",
        "local_queue": "lq",
        "cluster_queue": "cq",
        "requests": {GPU: gpus},
        "ended": ended,
        "state": State.RUNNING if run is None else State.SUCCEEDED,
        "spans": spans,
    }
    return job_records.JobRecord(submitted=submitted, **defaults | fields)


def random_jobs(pick, count):
    return [
        job(
            f"j{number}",
            submitted=START + pick.randrange(30) * pick.choice((1, 3600, days.SECONDS)),
            wait=pick.choice((0, 5, 4000)),
            run=pick.choice((None, 0, 60, 90_000, 2 * days.SECONDS - 5, 9 * days.SECONDS)),
            gpus=pick.randint(1, 8),
            namespace=pick.choice(("team", "other", "third")),
            user=pick.choice(("ada", "bob", "")),
            local_queue=pick.choice(("lq", "fast")),
            labels=pick.choice(({}, {"project": "a_b"}, {"project": "axb"}, {"project": "A_B", "tier": "1"})),
        )
        for number in range(count)
    ]


def ask(database, asked, shape):
    with database.reading() as connection:
        coverage = history_questions.Coverage(time=NOW, begins=0)
        return msgspec.json.decode(answering.reply_to(connection, asked, asked.namespaces, coverage), type=shape)


def find(database, namespaces=None, **filters):
    asked = history_questions.Jobs(namespaces=namespaces, **filters)
    found = []
    while True:
        page = ask(database, asked, history_questions.JobsReply)
        found += page.jobs
        if page.next is None:
            return found
        asked = msgspec.structs.replace(asked, after=page.next)


def use(database, *by, namespaces=None, first_day=0, last_day=100_000):
    """(used, preempted) by the group's values and the resource."""
    asked = history_questions.Use(namespaces=namespaces, first_day=first_day, last_day=last_day, by=by)
    sums = collections.defaultdict(lambda: (0, 0))
    for row in ask(database, asked, history_questions.UseReply).rows:
        used, preempted = sums[*row.group, row.resource]
        sums[*row.group, row.resource] = used + row.used, preempted + row.preempted
    return dict(sums)


def waits(database, namespaces=None):
    asked = history_questions.Waits(namespaces=namespaces, first_day=0, last_day=100_000)
    return sorted(map(msgspec.structs.astuple, ask(database, asked, history_questions.WaitsReply).rows))
