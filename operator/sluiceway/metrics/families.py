"""What a metric family is. Serving, switching off and the reference page all go by these declarations."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field

from sluiceway.metrics import ledger, snapshots

Labels = ledger.Labels
Rows = Iterable[tuple[Labels, float]]
Reader = Callable[[snapshots.Snapshot], Rows]

SHORT = (0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10)
WAITS = (1, *(2.5 * 2**power for power in range(13)))
LONG_WAITS = (*WAITS, 20480, 40960)


@dataclass(frozen=True, slots=True, eq=False)
class Family:
    name: str
    type: str
    labels: Labels
    help: str
    has_role: bool
    read: Reader | None = None  # None: it counts events, and its values are in the ledger
    buckets: Sequence[float] = ()


@dataclass
class Table:
    """Families that belong together. Labels are given as one string, separated by spaces."""

    title: str
    has_role: bool = True
    leader_only: bool = False
    needs_sync: bool = True  # numbers from half a cluster are worse than none
    families: list[Family] = field(default_factory=list)

    def reads(self, name: str, labels: str, kind: str = "gauge") -> Callable[[Reader], Reader]:
        """Declares a family that is read from a snapshot. The function's docstring is its help."""

        def declare(read: Reader) -> Reader:
            self.add(name, kind, labels, read.__doc__ or "", read)
            return read

        return declare

    def gauge(self, name: str, labels: str, text: str, read: Reader) -> Family:
        return self.add(name, "gauge", labels, text, read)

    def counter(self, name: str, labels: str, text: str) -> Family:
        return self.add(name, "counter", labels, text)

    def histogram(self, name: str, labels: str, text: str, buckets: Sequence[float]) -> Family:
        return self.add(name, "histogram", labels, text, None, buckets)

    def add(
        self, name: str, kind: str, labels: str, text: str, read: Reader | None = None, buckets: Sequence[float] = ()
    ) -> Family:
        family = Family(name, kind, tuple(labels.split()), " ".join(text.split()), self.has_role, read, buckets)
        self.families.append(family)
        return family
