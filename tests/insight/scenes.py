"""A core test world, as the command line would see it."""

from sluiceway.api import resources
from sluiceway.insight import situation
from sluiceway.insight.explain import explanation
from sluiceway.simulation import estimate
from tests.core import builders

# What the chart's batch-user role leaves out, when it is bound in one namespace.
HIDDEN_FROM_USERS = {each.kind: each.plural for each in resources.DECISION_INPUTS} | {
    "Workload": f"workloads outside namespace {builders.NAMESPACE}",
    "LocalQueue": f"localqueues outside namespace {builders.NAMESPACE}",
}


def seen(world, hidden=None, *, estimates=False):
    hidden = hidden or {}
    objects = [body for body in world.objects.values() if " " in hidden.get(body["kind"], " ")]
    return situation.Situation(objects, world.config, world.now, hidden, estimate.starts if estimates else None)


def own_objects(world):
    """What the command line has to go by where it may read one namespace's Workloads and LocalQueues, and no more."""
    own = [body for body in world.objects.values() if body["metadata"].get("namespace") == builders.NAMESPACE]
    return situation.Situation(own, None, world.now, HIDDEN_FROM_USERS)


def explain(world, name, hidden=None, **options):
    view = seen(world, hidden, **options)
    return explanation.of(view, view.world.named(builders.NAMESPACE, name))


def advice(explained):
    return " ".join(remedy.text for remedy in explained.remedies)


def names(some):
    return [row.name for row in some.first]


def priority_class(name, value):
    return builders.manifest("WorkloadPriorityClass", name, value=value)
