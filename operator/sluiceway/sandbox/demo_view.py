"""What the demo shows: the Jobs and their queue, and the gauges that moved."""

from typing import NamedTuple

from prometheus_client.parser import text_string_to_metric_families
from rich import box
from rich.table import Column, Table
from rich.text import Text

from sluiceway.kube.blocking import client

_COLOURS = {"submitted": "dim", "waiting": "yellow", "starting": "cyan", "running": "green", "finished": "blue"}


class Row(NamedTuple):
    job: str
    size: str
    state: str
    why: str


class Picture(NamedTuple):
    title: str
    rows: list[Row]


def look(api: client.Client, cluster_queue: str, order: list[str]) -> Picture:
    jobs = {job["metadata"]["name"]: job for job in api.list("Job")}
    workloads = {workload["metadata"]["ownerReferences"][0]["name"]: workload for workload in api.list("Workload")}
    strategy = api.get("ClusterQueue", cluster_queue)["spec"]["queueingStrategy"]
    rows = [_row(jobs[name], workloads.get(name, {})) for name in order if name in jobs]
    return Picture(f"ClusterQueue {cluster_queue}, {strategy}", rows)


def _row(job: client.Object, workload: client.Object) -> Row:
    conditions = {condition["type"]: condition for condition in workload.get("status", {}).get("conditions", [])}
    state, why = "submitted", ""
    if conditions.get("Finished", {}).get("status") == "True":
        state = "finished"
    elif not job["spec"]["suspend"]:
        state = "running" if job["status"].get("ready") or job["status"].get("succeeded") else "starting"
    elif conditions.get("QuotaReserved", {}).get("status") == "False":
        state, why = "waiting", conditions["QuotaReserved"]["message"]
    cpu = job["spec"]["template"]["spec"]["containers"][0]["resources"]["requests"]["cpu"]
    return Row(job["metadata"]["name"], f"{job['spec']['parallelism']} x {cpu} CPU", state, why)


def jobs_table(picture: Picture) -> Table:
    columns = [Column(heading, no_wrap=True, min_width=9) for heading in ("Job", "Pods", "State")]
    table = Table(
        *columns, "Why it waits", title=picture.title, title_justify="left", box=box.SIMPLE_HEAD, min_width=60
    )
    for row in picture.rows:
        table.add_row(row.job, row.size, Text(row.state, _COLOURS[row.state]), Text(row.why))
    return table


def gauges(exposition: str, cluster_queue: str) -> dict[str, float]:
    """This queue's Kueue gauges, each named with the labels that tell its series apart."""
    found = {}
    for family in text_string_to_metric_families(exposition):
        for sample in family.samples if family.type == "gauge" and family.name.startswith("kueue_") else ():
            if sample.labels.get("cluster_queue") == cluster_queue:
                labels = ",".join(value for key, value in sample.labels.items() if key in ("status", "resource"))
                found[f"{sample.name}{{{labels}}}" if labels else sample.name] = sample.value
    return found


def gauges_table(moments: dict[str, dict[str, float]]) -> Table:
    columns = [Column("Gauge", overflow="fold"), *(Column(moment, justify="right") for moment in moments)]
    table = Table(
        *columns, title="The gauges that moved", title_justify="left", box=box.SIMPLE_HEAD, padding=(0, 0, 0, 1)
    )
    for name in sorted({name for values in moments.values() for name in values}):
        series = [values.get(name, 0) for values in moments.values()]
        if len(set(series)) > 1:
            table.add_row(Text(name), *(f"{v / 2**30:g}Gi" if name.endswith("{memory}") else f"{v:g}" for v in series))
    return table
