"""The work that scheduling has done, in steps that do not depend on the machine."""

from dataclasses import dataclass

NOMINATION = 10  # a nomination costs about as much as this many other steps


@dataclass(slots=True)
class Effort:
    nominations: int = 0
    searches: int = 0  # for victims
    # The other steps, of some microseconds each.
    candidates: int = 0  # running workloads that a search or a forecast looked at
    queues: int = 0  # asked for a head or a candidate
    flavors: int = 0  # tried for one resource
    hosts: int = 0  # counted or filled by a placement

    @property
    def total(self) -> int:
        steps = self.candidates + self.queues + self.flavors + self.hosts
        return NOMINATION * (self.nominations + self.searches) + steps

    @property
    def on_quota(self) -> int:
        return self.total - self.hosts

    def spend_on_hosts(self, steps: int) -> None:
        self.hosts += steps
