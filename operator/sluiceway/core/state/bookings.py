"""The cluster's Reservations as they stand at this time: their windows, their nodes, and which are in force."""

import math
import weakref
from dataclasses import dataclass
from typing import NamedTuple

from sluiceway.core.inputs.reservation_specs import Party, Selector, Spec
from sluiceway.core.inputs.windows import Window
from sluiceway.core.quota.quota_tree import Usage
from sluiceway.core.topology.domains import DomainTree
from sluiceway.core.topology.node_filter import Mask


@dataclass(frozen=True, eq=False, slots=True)
class Booking:
    """One Reservation, until it next starts or ends."""

    spec: Spec
    party: Party  # its selector has the flavor's labels too
    last: Window | None  # the latest that has ended
    windows: tuple[Window, ...]
    is_active: bool

    @property
    def name(self) -> str:
        return self.spec.name

    @property
    def precedence(self) -> tuple[bool, float, str]:
        """Where there is not enough for all, maintenance comes first, and then the older."""
        return not self.party.is_nobody, self.spec.created, self.spec.name

    @property
    def changes_at(self) -> float:
        if not self.windows:
            return math.inf
        return self.windows[0].end if self.is_active else self.windows[0].start

    def window_at(self, moment: float) -> Window | None:
        for window in self.windows:
            if moment < window.end:
                return window if window.start <= moment else None
        calendar = self.spec.calendar
        return calendar.meeting(Window(moment, moment + 1)) if self.windows and calendar.period else None

    def meets(self, other: "Booking") -> bool:
        """Whether both are active at some time, within a week of the later one's next start."""
        if not (self.windows and other.windows):
            return False
        earlier, later = (self, other) if self.windows[0] <= other.windows[0] else (other, self)
        known = iter(earlier.windows)
        window = next(known, None)
        for wanted in later.windows:
            while window and window.end <= wanted.start:
                window = next(known, None)
            calendar = earlier.spec.calendar
            if window.meets(wanted) if window else calendar.period and calendar.meeting(wanted):
                return True
        return False


class Metered(NamedTuple):
    """What the ledger has been told of one Reservation in one tree."""

    granted: Usage
    used: Usage


class Bookings:
    def __init__(self) -> None:
        self.by_name: dict[str, Booking] = {}
        self.problems: dict[str, str] = {}  # of those that cannot be read
        self.in_force: list[Booking] = []  # by precedence
        self.beyond_limit: set[str] = set()
        self.users: frozenset[str] = frozenset()  # all that are named
        self.hosts: dict[Selector, frozenset[str]] = {}  # the names of the selected Nodes
        self.flavors: set[str] = set()  # those that they may bear on
        self.due = math.inf  # from when all of the above must be brought up to date
        self.epoch = 0  # rises each time that it has been
        self.stale_selectors: set[Selector] = set()
        self.edited: list[Booking] = []  # their old and new versions, until their neighbours' statuses are due
        self.unwritten: set[str] = set()  # those whose status waits for some tree's books
        self.metered: dict[tuple[object, Booking], Metered] = {}  # by tree
        self.metered_until: dict[str, int] = {}
        # What the trees work out once for all of them, and keep until the next epoch.
        self.totals: dict[object, tuple[dict[object, tuple[int, int]], int]] = {}
        self.tree_totals: dict[object, int] = {}
        self.offered: dict[object, dict[str, int]] = {}
        self._masks = weakref.WeakKeyDictionary[DomainTree, dict[Selector, Mask]]()

    def mask(self, tree: DomainTree, selector: Selector) -> Mask:
        known = self._masks.setdefault(tree, {})
        if selector not in known:
            mask = tree.filter.everything
            for key, value in selector:
                mask &= tree.filter.labelled(key).get(value, 0)
            known[selector] = mask
        return known[selector]

    def next_epoch(self) -> None:
        self.epoch += 1
        self.totals = {}
        self.tree_totals = {}
        self.offered = {}
        self._masks.clear()
