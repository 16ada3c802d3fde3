"""sacct's output, and SWF logs of clusters that preempt."""

import pytest

from sluiceway.simulation import cells, sacct_traces, swf_traces, traces

GPU = "nvidia.com/gpu"
HEADER = "JobID|JobName|User|Account|Submit|Start|End|Elapsed|Timelimit|State|AllocTRES\n"
T0, T1 = "2026-01-05T10:00:00", "2026-01-05T10:05:00"
JOB = (
    f"7|train|ada|Phys_Lab|{T0}|{T1}|{T1}|1-02:03:04|2-00:00:00|COMPLETED|billing=8,cpu=8,gres/gpu=4,mem=1.50G,node=2\n"
)
MONTH = f"""{HEADER}{JOB}7.batch|batch||phys_lab|{T1}|{T1}|{T1}|1-02:03:04||COMPLETED|cpu=4,mem=1G,node=1
7.0|python||phys_lab|{T1}|{T1}|{T1}|05:00||COMPLETED|cpu=8,node=2
8_1|a|b "c|bob|bio|{T0}|{T1}|Unknown|05:30|UNLIMITED|RUNNING|cpu=3,gres/gpu:a100=1,gres/gpu:t4=2,mem=4000,node=2
8_[2-9]|sweep|bob|bio|{T0}|Unknown|Unknown|00:00:00|30:00|PENDING|
9+0|het|bob|bio|{T0}|{T1}|{T1}|00:00:10|Partition_Limit|FAILED|cpu=1,node=1
10|gone|bob|bio|{T0}|None|{T1}|00:00:00|01:00:00|CANCELLED by 1001|
11|gone|bob|bio|{T0}|{T1}|{T1}|00:00:00|01:00:00|CANCELLED by 1001|
"""


def read(text, covered=("cpu", "memory", GPU)):
    content = text if isinstance(text, bytes) else text.encode()
    assert sacct_traces.recognises(content)
    return sacct_traces.read(content, covered, cells.Reader())


def plain(trace):
    return [job._replace(line=0) for job in trace.jobs]


def test_jobs_are_read_and_their_steps_are_not():
    trace = read(MONTH)
    assert [(job.name, job.user, job.queue, job.run_seconds, job.limit) for job in trace.jobs] == [
        ("job-7", "ada", "phys_lab", 93784, 172800),
        ("job-8_1", "bob", "bio", 330, None),
        ("job-9+0", "bob", "bio", 10, None),
    ]
    assert trace.jobs[0].submit == 1767607200
    assert trace.jobs[0].pod_sets == traces.pod_sets(2, (("cpu", "4"), (GPU, "2"), ("memory", str(3 * 2**28))))
    assert trace.jobs[1].pod_sets == traces.pod_sets(1, (("cpu", "3"), (GPU, "3"), ("memory", str(4000 * 2**20))))
    assert trace.remarks == {"left out as never started": 3, "still running, so taken to end when sacct was run": 1}


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text.replace("\n", "\r\n"),
        lambda text: "\ufeff" + text,
        lambda text: text.replace("\n", "|\n"),  # --parsable
        lambda text: f"$ sacct -P\n\n{text}\n\n",
        lambda text: text + text,
        lambda text: text.replace("train", "tr\xe4in").encode("latin-1"),
    ],
)
def test_as_people_save_it(saved):
    assert plain(read(saved(MONTH))) == plain(read(MONTH))


@pytest.mark.parametrize("delimiter", ";\t,|")
def test_as_a_spreadsheet_saves_it(delimiter):
    saved = "".join(
        delimiter.join(f'"{cell}"' for cell in line.split("|")) + "\n" for line in (HEADER + JOB).splitlines()
    )
    assert plain(read(saved)) == plain(read(HEADER + JOB))


def test_other_columns_do_as_well():
    (job,) = read("JobIDRaw|Partition|Submit|Start|End|TimelimitRaw|NCPUS|NNodes\n5|gpu|100|200|260|2|8|4\n").jobs
    assert (job.queue, job.submit, job.run_seconds, job.limit, job.pod_sets[0].count) == ("gpu", 100, 60, 120, 4)


def test_what_no_queue_covers_is_not_asked_for():
    trace = read(MONTH, ["amd.com/gpu"])
    assert trace.jobs[0].pod_sets == traces.pod_sets(2, (("amd.com/gpu", "2"),)) and len(trace.jobs) == 2
    assert len(trace.warnings) == 2 and trace.remarks["left out as asking for nothing that the queues cover"] == 1


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("JobID|JobName|Partition|Account|AllocCPUS|State|ExitCode\n", "line 1: has no column Submit; make the file"),
        ("JobID    JobName  Partition  AllocCPUS\n----- ----\n", "line 1: sacct cuts its columns short"),
        (HEADER + JOB.replace("1-02:03:04", "soon"), "line 2: elapsed 'soon' is not a time"),
        (HEADER + JOB.replace("1.50G", "lots"), "line 2: alloctres .* holds no amount"),
        (HEADER + JOB.replace(T0, "46027.4"), "line 2: submit .* day number"),
        (HEADER + "7|train\n", "line 2: has 2 fields, and the header has 11"),
    ],
)
def test_a_mistake_is_named(text, cause):
    with pytest.raises(traces.InputError, match=cause):
        read(text)


def test_our_own_csv_is_not_taken_for_it():
    assert not sacct_traces.recognises(b"JobID|Submit|Elapsed|NCPUS|cpu\n")


def swf(number, submit, run, status, user=3):
    return f"{number} {submit} 0 {run} 4 -1 -1 4 900 -1 {status} {user} 1 1 1 1 -1 -1\n"


def test_the_parts_of_an_swf_job_are_added_up_unless_it_has_a_summary():
    lines = swf(1, 5, 10, 2), swf(2, 6, 50, 1, -1), swf(1, -1, 20, 2), swf(2, 6, 50, 3), swf(1, -1, 30, 4)
    trace = swf_traces.read(("; Preemption: Yes\n" + "".join(lines)).encode())
    assert [(job.name, job.submit, job.run_seconds, job.user) for job in trace.jobs] == [
        ("job-1", 5, 60, "user-3"),
        ("job-2", 6, 50, ""),
    ]
