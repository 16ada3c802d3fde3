"""The cluster as a whole."""

from grafana_foundation_sdk.models import dashboard

from charts.monitoring import panels, queries
from charts.monitoring.queries import leader, select, total

QUEUES = 'cluster_queue=~"$cluster_queue"'
RESOURCE = 'resource="$resource"'


def build() -> dashboard.Dashboard:
    pickers = [
        panels.picker("cluster_queue", "ClusterQueues", select("kueue_cluster_queue_info"), several=True),
        panels.picker("resource", "Resource", select("kueue_cluster_queue_nominal_quota")),
    ]
    rows = {"Now": _now(), "Waiting": _waiting(), "Quota": _quota(), "Flow": _flow(), "Preemption": _preemption()}
    return panels.board("Cluster", pickers, rows | {"Nodes and racks": _topology()})


def _now() -> list[panels.Panel]:
    for_good = "NeverFits|NoQueue|NamespaceMismatch|Invalid|Unsupported|DependencyNeverMet"
    stuck = leader("sluiceway_waiting_workloads", QUEUES, f'reason=~"{for_good}"')
    oldest = leader("sluiceway_oldest_waiting_seconds", QUEUES)
    inactive = leader("sluiceway_cluster_queue_inactive", QUEUES)
    # No series means none, but only while there is a leader to say so.
    or_none = f" or 0 * max({oldest})"
    return [
        panels.number("Pending", "Workloads in a queue.", total("", leader("kueue_pending_workloads", QUEUES))),
        panels.number(
            "Admitted", "Workloads that may run.", total("", leader("kueue_admitted_active_workloads", QUEUES))
        ),
        panels.number("Longest wait", "Of the workloads that still wait.", f"max({oldest})", "s"),
        panels.number(
            "Cannot start",
            "Workloads that will wait until somebody changes them or their queue.",
            total("", stuck) + or_none,
            good=(0, 1),
        ),
        panels.number(
            "Inactive queues", "ClusterQueues that admit nothing.", total("", inactive) + or_none, good=(0, 1)
        ),
        panels.number(
            "Preempted",
            "Workloads preempted in the time shown.",
            f"round(sum(increase({_victims()}[$__range])))",
        ),
    ]


def _waiting() -> list[panels.Panel]:
    return [
        panels.listing(
            "Who is waiting, and why?",
            "By LocalQueue. The metrics reference explains each reason.",
            "Workloads",
            total("cluster_queue, queue, reason", leader("sluiceway_local_queue_waiting_workloads", QUEUES)),
        ),
        panels.chart(
            "Why do workloads wait?",
            "With all queues picked, this includes the workloads whose queue does not exist.",
            "none",
            {"{{reason}}": total("reason", leader("sluiceway_waiting_workloads", QUEUES))},
            stacked=True,
        ),
        panels.chart(
            "Where is the wait longest?",
            "The age of each ClusterQueue's oldest pending workload, for the ten oldest.",
            "s",
            {
                "{{cluster_queue}}": "topk(10, "
                + leader("sluiceway_oldest_waiting_seconds", QUEUES, 'cluster_queue!=""')
                + " > 0)"
            },
        ),
    ]


def _quota() -> list[panels.Panel]:
    # YuniKorn's root is the one total that includes the quota that Cohorts own.
    held, most = (
        "max by (resource) (" + select("yunikorn_queue_resource", 'queue="root"', f'state="{state}"') + ")"
        for state in ("allocated", "max")
    )
    reserved = leader("kueue_cluster_queue_resource_reservation", QUEUES, RESOURCE)
    nominal = leader("kueue_cluster_queue_nominal_quota", QUEUES, RESOURCE)
    fullness = f"{total('cluster_queue', reserved)} / ({total('cluster_queue', nominal)} > 0)"
    borrowed = total("cluster_queue, resource", f"({reserved} - {nominal}) > 0")
    return [
        panels.chart(
            "How full is the cluster?",
            "What workloads hold, of all nominal quota, whichever queues are picked. vcore is CPU.",
            "percentunit",
            {"{{resource}}": f"{held} / ({most} > 0)"},
        ),
        panels.chart(
            "How full is each queue?",
            "What it holds, of its nominal quota, for the ten fullest. Above 100% it borrows.",
            "percentunit",
            {"{{cluster_queue}}": f"topk(10, {fullness})"},
        ),
        panels.chart(
            "Who borrows?",
            "What each ClusterQueue holds beyond its nominal quota.",
            panels.AMOUNT,
            {"{{cluster_queue}} {{resource}}": borrowed},
            stacked=True,
        ),
    ]


def _flow() -> list[panels.Panel]:
    return [panels.wait_times(QUEUES), panels.throughput(QUEUES), panels.consumption(QUEUES)]


def _preemption() -> list[panels.Panel]:
    lost = total("cluster_queue", f"rate({_victims()}[{queries.RATE}])")
    by_picked = 'preempting_cluster_queue=~"$cluster_queue"'
    return [
        panels.chart(
            "What was preempted?",
            "Workloads a minute, by the queue that lost them.",
            "cpm",
            {"{{cluster_queue}}": f"60 * {lost} > 0"},
        ),
        panels.listing(
            "Who preempted, and why?",
            "Victims in the time shown, by the queue that displaced them.",
            "Victims",
            queries.in_range("preempting_cluster_queue, reason", "kueue_preempted_workloads_total", by_picked),
        ),
        panels.chart(
            "Who is over its fair share?",
            "With fair sharing, the queue with the highest share is preempted first. Empty without it.",
            "none",
            {"{{cluster_queue}}": f"topk(10, {leader('kueue_cluster_queue_weighted_share', QUEUES)} > 0)"},
        ),
    ]


def _topology() -> list[panels.Panel]:
    def gauge(name: str) -> str:
        return leader(f"sluiceway_topology_{name}", RESOURCE)

    where = "{{flavor}} {{level}}"
    return [
        panels.chart(
            "How full are the nodes?",
            "What is taken of each flavor that has a Topology, by any Pod. Empty without such a flavor.",
            "percentunit",
            {"{{flavor}}": f"1 - {gauge('free')} / ({gauge('allocatable')} > 0)"},
        ),
        panels.chart(
            "How large a job fits?",
            "The most that is free in one block, rack or node: on any nodes, and on nodes that are wholly free.",
            panels.AMOUNT,
            {
                f"any nodes: {where} {{{{resource}}}}": gauge("most_free"),
                f"whole nodes: {where} {{{{resource}}}}": gauge("most_free_in_whole_nodes"),
            },
        ),
        panels.chart(
            "How many racks and nodes are unused?",
            "The domains of each level in which none of the resource is taken.",
            "none",
            {where: gauge("unused_domains")},
        ),
    ]


def _victims() -> str:
    return select("sluiceway_workload_events_total", QUEUES, 'event="preempted"')
