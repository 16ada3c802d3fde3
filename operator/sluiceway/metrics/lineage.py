"""Where a queue or cohort stands in the hierarchy. These work between an edit and the rebuilding of its tree, too."""

from sluiceway.api import limits
from sluiceway.core import view

ROOT = "root"
UNPLACED = "root.@unplaced@"


def cohorts_above(member: view.Member) -> tuple[str, ...]:
    """Nearest first. Cohorts that form a cycle or lie too deep share nothing, so nothing is above their members."""
    above: list[str] = []
    most = limits.COHORT_LEVELS - isinstance(member, view.Cohort)
    cohort = member.named_cohort
    while cohort:
        if len(above) == most:
            return ()
        above.append(cohort.name)
        cohort = cohort.named_cohort
    return tuple(above)


def path(name: str, above: tuple[str, ...]) -> str:
    """YuniKorn's name for it."""
    return ".".join([ROOT, *(each.replace(".", "_dot_") for each in (*reversed(above), name))])


def leaf_name(queue: view.ClusterQueueState, above: tuple[str, ...], forest: view.Forest) -> str:
    """A ClusterQueue beside a Cohort of the same name needs another, or the two would share series."""
    namesake = forest.cohorts.get(queue.name)
    return f"{queue.name}@queue" if namesake and cohorts_above(namesake) == above else queue.name
