"""Who asks. An answer names nothing from a namespace that its reader may not read."""

from collections.abc import Iterable


class Hidden(Exception):
    """An answer was asked for about a workload that the reader may not know of."""


class Reader:
    """`namespaces` is None for one who may read them all."""

    def __init__(self, namespaces: Iterable[str] | None = None) -> None:
        self.namespaces = None if namespaces is None else frozenset(namespaces)
        self.withheld: set[str] = set()
        """The namespaces that answers have left out, for a caller who looks up rights only where they matter."""

    @property
    def reads_all(self) -> bool:
        return self.namespaces is None

    def may_read(self, namespace: str) -> bool:
        if self.namespaces is None or namespace in self.namespaces:
            return True
        self.withheld.add(namespace)
        return False
