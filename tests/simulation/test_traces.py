"""Reading CSV and SWF."""

import re

import pytest

from sluiceway.simulation import cells, csv_traces, swf_traces, traces

CLEAN = "name,submit,runtime,limit,pods,cpu\nå,2025-01-13T09:00:00Z,5400,7200,2,1.5\n"


def jobs(text, spelling=None):
    found = csv_traces.read(text if isinstance(text, bytes) else text.encode(), ["cpu", "amd.com/gpu"], spelling).jobs
    return [job._replace(line=0) for job in found]


def test_a_clean_row():
    assert jobs(CLEAN) == [
        traces.Submission(0, "å", 1736758800, 5400, traces.pod_sets(2, (("cpu", "1.5"),)), limit=7200)
    ]


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", " , "),
        "sep=;\n" + CLEAN.replace(",", ";").replace("1.5", "1,5"),
        "Jobs in January,,,,,\n,,,,,\n" + CLEAN + ",,,,,\n\nTotal,,5400,7200,2,1.5\n",
        CLEAN.replace("name,submit,runtime,limit,pods,cpu", "Job Name,Submit Time,Run time (s),TIME_LIMIT,Pods,CPUs"),
        CLEAN.replace("5400,7200,2,", "1:30:00,2h,2.0,"),
        CLEAN.replace("5400,7200", "5 400,7.2E+03"),
        CLEAN.replace("2025-01-13T09:00:00Z", "2025/1/13 9:00"),
        CLEAN.replace("2025-01-13T09:00:00Z", "13.01.2025 09:00"),
        CLEAN.replace("2025-01-13T09:00:00Z", "2025-01-13 10:00:00+01:00"),
        CLEAN.replace("2025-01-13T09:00:00Z", "1736758800"),
    ],
)
def test_csv_as_spreadsheets_save_it(text):
    assert jobs(text) == jobs(CLEAN)


def test_options_settle_what_is_ambiguous():
    text = CLEAN.replace("2025-01-13T09:00:00Z", "1/13/2025 9:00").replace("5400", '"5,400"')
    assert jobs(text, cells.Reader("%m/%d/%Y %H:%M", ".")) == jobs(CLEAN)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("5400", "soon", "line 2: runtime 'soon' is not a duration"),
        ("5400", "10:30", "line 2: runtime '10:30' is not a duration"),
        ("5400", "-1", "line 2: runtime '-1' is not between"),
        ("5400", "", "line 2: runtime is empty"),
        ("5400", '"5,400"', "line 2: runtime '5,400' is ambiguous"),
        (",2,", ",0,", "line 2: pods '0' is not a whole number"),
        ("1.5", "4 GB", "line 2: cpu '4 GB' is not a quantity"),
        ("1.5", "1,5", "line 2: has more cells"),
        ("1.5", "", "line 2: asks for no cpu"),
        ("1.5", '1\n\n"two\nlines",0,1,1,1,1', "line 4: submit mixes dates and seconds"),
        ("2025-01-13T09:00:00Z", "01/02/2025", "--date-format"),
        ("2025-01-13T09:00:00Z", "45670.375", "day numbers"),
        ("2025-01-13T09:00:00Z", "1736758800000", "out of range"),
        ("runtime", "length", "no header row"),
        ("cpu", "cores", "no column names a resource"),
        ("limit", "duration", "both give the runtime"),
    ],
)
def test_a_bad_row_is_named(old, new, message):
    with pytest.raises(traces.InputError, match=re.escape(message)):
        jobs(CLEAN.replace(old, new))


def test_another_encoding_is_named():
    with pytest.raises(traces.InputError, match="line 2: not UTF-8"):
        jobs(CLEAN.encode("latin-1"))


def test_gpu_means_the_one_kind_that_the_queues_have_and_other_columns_are_named():
    trace = csv_traces.read(b"submit,runtime,GPU,limt\n0,1,2,3\n", ["amd.com/gpu"])
    assert trace.jobs[0].pod_sets == traces.pod_sets(1, (("amd.com/gpu", "2"),))
    assert trace.warnings == ["column 'limt' is ignored"]


SWF = """; Computer: Universit\xe9
 1  0 5 3600 100 -1 -1 96 7200 -1 1 1 1 -1 2 -1 -1 -1
 2 30 5 12.5  64 .5 -1 -1   -1 -1 0 1 1 -1 1 -1 -1 -1
 3 60 5   -1   8 -1 -1  8  900 -1 5 1 1 -1 2 -1 -1 -1
 1 90 5  100   8 -1 -1  8  900 -1 2 1 1 -1 2 -1 -1 -1
"""


def test_swf():
    trace = swf_traces.read(SWF.encode("latin-1"))
    assert [(j.name, j.submit, j.run_seconds, j.pod_sets[0].count, j.limit, j.queue) for j in trace.jobs] == [
        ("job-1", 0, 3600, 96, 7200, "2"),
        ("job-2", 30, 13, 64, None, "1"),
    ]
    assert list(trace.remarks.values()) == [1, 1]


@pytest.mark.parametrize(("new", "message"), [("", "has 17 fields"), ("nan", "field 4"), ("1e30", "field 4")])
def test_a_bad_swf_line_is_named(new, message):
    with pytest.raises(traces.InputError, match=f"line 2: {message}"):
        swf_traces.read(SWF.replace("3600", new).encode())


def mapped(text, spelling=None, **columns):
    return csv_traces.read(text.encode(), ["amd.com/gpu"], spelling, mapped=columns, node_sizes={"amd.com/gpu": 8})


@pytest.mark.parametrize(
    ("text", "columns"),
    [
        ("job_id,submission_time,duration,num_gpu\na,5,60,16\n", {}),
        ("job_id,submit_time,real_duration,duration_s,num_chips,num_nodes\na,5,7,60.0,16,2\n", {}),
        ("name,submit,submission_time,runtime,pods,gpu,num_gpu\na,5,9,60,2,8,99\n", {}),
        ("name,at,Wall Time,cards\na,5,60,16\n", {"at": "submit", "wall_time": "runtime", "cards": "total-gpus"}),
        ("name,submit,runtime,duration,gpu_num,priority\na,5,9,60,16,high\n", {"duration": "runtime", "priority": ""}),
    ],
)
def test_columns_go_by_other_names(text, columns):
    assert mapped(text, **columns).jobs == [
        traces.Submission(2, "a", 5, 60, traces.pod_sets(2, (("amd.com/gpu", "8"),)))
    ]


@pytest.mark.parametrize(
    ("total", "nodes", "pods", "gpus"),
    [(8, "", 1, 8), (12, "", 2, 6), (9, "", 3, 3), (16, 4, 4, 4), (8, 3, 4, 2), (1, 2, 1, 1)],
)
def test_a_total_of_gpus_is_split_into_equal_pods(total, nodes, pods, gpus):
    (job,) = mapped(f"submit,runtime,num_gpu,num_nodes\n0,1,{total},{nodes}\n").jobs
    assert job.pod_sets == traces.pod_sets(pods, (("amd.com/gpu", str(gpus)),))


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ({}, "no header row with a column for runtime; say which of yours it is with --column TITLE=runtime"),
        ({"lenght": "runtime"}, "the header has no column 'lenght' (did you mean length?)"),
        ({"runtime": "length"}, "--column runtime=length: after the = comes one of name, submit, runtime"),
        ({"length": "runtime", "n": "total-gpus"}, "both total-gpus and amd.com/gpu"),
    ],
)
def test_a_bad_mapping_is_named(columns, message):
    with pytest.raises(traces.InputError, match=re.escape(message)):
        mapped("submit,length,gpu,n\n0,1,1,1\n", **columns)


def test_microseconds_are_not_taken_for_seconds():
    text = "submit,runtime,gpu\n5000000,1d1h,1\n900000000,1,1\n"
    with pytest.raises(traces.InputError, match="--submit-unit"):
        mapped(text)
    found = mapped(text, cells.Reader(submit_unit="us")).jobs
    assert [(job.submit, job.run_seconds) for job in found] == [(5, 90000), (900, 1)]


@pytest.mark.parametrize(("last", "names"), [("Total,30,2,2", ["a", "b"]), ("total,25,2,2", ["a", "b", "total"])])
def test_a_row_that_adds_up_the_times_of_submission_is_no_job(last, names):
    assert [job.name for job in jobs(f"name,submit,runtime,cpu\na,10,1,1\nb,20,1,1\n{last}\n")] == names
