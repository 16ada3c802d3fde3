"""What Reservations cost the core, with no API server: `python -m bench.reservations`."""

import argparse
import gc
import random

from bench import core_cluster, growth
from sluiceway.api import limits, names, times

DAY = 86400


def add_nodes(cluster, count):
    """In racks of 8, with a little more than the quota."""
    cluster.add("Topology", "racks", {"levels": [{"nodeLabel": "rack"}, {"nodeLabel": names.HOSTNAME}]})
    cluster.add("ResourceFlavor", "f0", {"topologyName": "racks", "nodeLabels": {"pool": "all"}})
    status = {"allocatable": {"cpu": 8, "pods": 110}, "conditions": [{"type": "Ready", "status": "True"}]}
    for number in range(count):
        labels = {"pool": "all", "rack": f"r{number // 8}", names.HOSTNAME: f"n{number}"}
        cluster.manager.observe("Node", {"metadata": {"name": f"n{number}", "labels": labels}, "status": status})
    cluster.manager.nodes_listed()


def reserve(cluster, number, seeded, queues, nodes):
    """Half of them repeat daily. They are for a queue, for a user or for nobody, and some lend."""
    start = cluster.now + seeded.randrange(-3600, DAY)
    spec = {
        "start": times.stamp(start),
        "end": times.stamp(start + seeded.randrange(600, 4 * 3600)),
        "flavor": "f0",
        "resources": {"cpu": seeded.randrange(1, 20)},
    }
    if nodes:
        spec |= {"resources": {}, "nodeSelector": {names.HOSTNAME: f"n{seeded.randrange(nodes // 2)}"}}
    if number % 2:
        spec["repeat"] = {"every": "Day", "timeZone": "Europe/Berlin"}
    if number % 10:
        whom = {"clusterQueues": [f"q{seeded.randrange(queues)}"]} if number % 5 else {"users": [f"u{number % 50}"]}
        spec |= whom | {"lendWhileIdle": number % 3 == 0}
    cluster.add("Reservation", f"r{number}", spec, creationTimestamp=times.stamp(cluster.now))


def write_statuses(cluster):
    due = [key for key in cluster.manager.due_statuses if key[0] == "Reservation"]
    cluster.manager.due_statuses.clear()
    for key in due:
        cluster.measured(cluster.manager.status_write, *key)


def phases(count, queues, waiting, minutes, *, of_nodes):
    seeded = random.Random(1)
    cluster = core_cluster.Cluster(queues, 35, "classic")
    nodes = 5 * queues if of_nodes else 0
    if nodes:
        add_nodes(cluster, nodes)

    def submit():
        fields = {
            "max_run_seconds": seeded.choice((3600, 4 * 3600, DAY, None)),
            "submitter": f"u{seeded.randrange(200)}",
        }
        fields |= {"checkpoint_seconds": 0} if seeded.random() < 0.3 else {}
        cluster.submit(f"q{seeded.randrange(queues)}", seeded.choice((1000, 2000, 4000)), seeded.randrange(2), **fields)

    for _ in range(15 * queues + waiting):
        submit()
    cluster.settle()
    cluster.take_cost()
    for number in range(count):
        reserve(cluster, number, seeded, queues, nodes)
    cluster.settle()
    yield "They are created", cluster.take_cost()
    write_statuses(cluster)
    yield "Each status is worked out", cluster.take_cost()
    for _ in range(6 * minutes):
        cluster.now += 10
        cluster.finish(seeded.choice(list(cluster.running)))
        submit()
        cluster.measured(cluster.manager.tick)
        cluster.settle()
        write_statuses(cluster)
    yield f"{6 * minutes} finishes, 10 s apart", cluster.take_cost()
    cluster.measured(cluster.manager.stand_down)
    cluster.measured(cluster.manager.lead)
    cluster.settle()
    yield "Another leader", cluster.take_cost()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--reservations", type=int, default=limits.RESERVATIONS)
    parser.add_argument("--queues", type=int, default=100)
    parser.add_argument("--waiting", type=int, default=5000)
    parser.add_argument("--minutes", type=int, default=2)
    parser.add_argument("--nodes", action="store_true", help="Reserve nodes in place of quota")
    asked = parser.parse_args()
    gc.disable()  # its pauses are the operator's matter
    rows = (
        (name, f"{cost.seconds:.2f}", f"{cost.longest_seconds * 1000:.0f}", cost.admissions, cost.evictions)
        for name, cost in phases(asked.reservations, asked.queues, asked.waiting, asked.minutes, of_nodes=asked.nodes)
    )
    title = (
        f"{asked.reservations:,} Reservations in one cohort of {asked.queues} queues, with {asked.waiting:,} waiting"
    )
    growth.table(title, ("", "CPU s", "Longest step, ms", "Admissions", "Evictions"), rows)


if __name__ == "__main__":
    main()
