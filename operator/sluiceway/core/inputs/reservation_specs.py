"""A Reservation, read into integers and checked."""

from dataclasses import dataclass
from typing import NamedTuple

from sluiceway.api import models, times
from sluiceway.core.inputs import specs, windows

Selector = frozenset[tuple[str, str]]  # labels that a node must all have


class Party(NamedTuple):
    """For whom something is set aside, and how. Reservations that agree in all of this add up."""

    queues: frozenset[str]
    users: frozenset[str]
    lends: bool
    selector: Selector  # empty if it is for any nodes

    @property
    def is_nobody(self) -> bool:
        return not (self.queues or self.users)

    def names(self, queue: str, user: str) -> bool:
        if self.is_nobody:
            return False
        return (not self.queues or queue in self.queues) and (not self.users or user in self.users)


@dataclass(frozen=True, slots=True)
class Spec:
    name: str
    created: float
    calendar: windows.Calendar
    flavor: str
    amounts: dict[str, int]
    party: Party
    evicts_at_end: bool


def read(stored: models.Reservation) -> Spec:
    """Raises InvalidSpecError. The API server refuses the same, but a file has not been through it."""
    spec = stored.spec
    if bool(spec.resources) == bool(spec.node_selector):
        raise specs.InvalidSpecError("spec.resources: exactly one of resources and nodeSelector must be set")
    if spec.resources and not spec.flavor:
        raise specs.InvalidSpecError("spec.flavor: is needed beside resources")
    selector = frozenset(spec.node_selector.items())
    party = Party(frozenset(spec.cluster_queues), frozenset(spec.users), spec.lend_while_idle, selector)
    if party.lends and party.is_nobody:
        raise specs.InvalidSpecError("spec.lendWhileIdle: needs clusterQueues or users: maintenance lends nothing")
    amounts = {name: specs.amount(f"spec.resources[{name}]", name, size) for name, size in spec.resources.items()}
    return Spec(
        name=stored.metadata.name,
        created=times.seconds(stored.metadata.creation_timestamp),
        calendar=windows.read(spec),
        flavor=spec.flavor or "",
        amounts=amounts,
        party=party,
        evicts_at_end=spec.at_end == "Evict",
    )
