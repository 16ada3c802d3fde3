"""The future: how full the tree will be when a Reservation starts, if every workload runs to its limit."""

from collections import Counter
from collections.abc import Iterable, Sequence

from sluiceway.core import caps
from sluiceway.core.inputs.reservation_specs import Party
from sluiceway.core.inputs.windows import Window
from sluiceway.core.quota.quota_tree import FlavorResource, Usage
from sluiceway.core.rules.reservations.shares import Share
from sluiceway.core.state.bookings import Booking

Sizes = dict[tuple[Party, FlavorResource], int]


def granted(shares: Iterable[Share], total: Usage) -> dict[Booking, Usage]:
    """What those get that are active together. They come by precedence, and the last go short."""
    left = dict(total)
    found: dict[Booking, Usage] = {}
    for share in shares:
        usage = found[share.booking] = {}
        for pair, amount in share.usage.items():
            usage[pair] = min(amount, left[pair])
            left[pair] -= usage[pair]
    return found


class Load:
    """What is set aside, and the usage that it does not cover. A workload counts for one party at most."""

    def __init__(self, sizes: Sizes, base: "Load | None" = None) -> None:
        self.sizes = sizes
        self._base = base
        self._used: Sizes = {}
        self.set_aside: Counter[FlavorResource] = base.set_aside if base else Counter()
        for (_, pair), size in () if base else sizes.items():
            self.set_aside[pair] += size
        self.total: Usage = dict(base.total if base else self.set_aside)

    def trial(self) -> "Load":
        return Load(self.sizes, self)

    def size_for(self, parties: Sequence[Party], pair: FlavorResource) -> int:
        key = self._key(parties, pair)
        return self.sizes[key] if key else 0

    def idle_for(self, parties: Sequence[Party], pair: FlavorResource) -> int:
        key = self._key(parties, pair)
        return max(0, self.sizes[key] - self._in_use(key)) if key else 0

    def add(self, parties: Sequence[Party], usage: Usage, sign: int) -> None:
        for pair, amount in usage.items():
            change = amount * sign
            if parties and (key := self._key(parties, pair)):
                before = self._in_use(key)
                self._used[key] = before + change
                change = max(self.sizes[key], before + change) - max(self.sizes[key], before)
            self.total[pair] = self.total.get(pair, 0) + change

    def _in_use(self, key: tuple[Party, FlavorResource]) -> int:
        if key in self._used or self._base is None:
            return self._used.get(key, 0)
        return self._base._in_use(key)

    def _key(self, parties: Sequence[Party], pair: FlavorResource) -> tuple[Party, FlavorResource] | None:
        for party in parties:
            if (party, pair) in self.sizes:
                return party, pair
        return None


class Moment:
    def __init__(self, at: float, shares: Iterable[Share], total: Usage) -> None:
        self.at = at
        self.granted = granted((share for share in shares if share.booking.window_at(at)), total)
        sizes: Sizes = {}
        self.blamed: dict[FlavorResource, tuple[float, Booking]] = {}  # the one that starts last, and when
        for booking, usage in self.granted.items():
            window = booking.window_at(at)
            assert window is not None
            for pair, amount in usage.items():
                if amount:
                    sizes[booking.party, pair] = sizes.get((booking.party, pair), 0) + amount
                    if pair not in self.blamed or window.start > self.blamed[pair][0]:
                        self.blamed[pair] = window.start, booking
        self.firm = Load(sizes)  # of the firm workloads alone
        self.all = Load({key: size for key, size in sizes.items() if not key[0].lends})

    def add(self, parties: Sequence[Party], usage: Usage, sign: int, *, yields: bool) -> None:
        self.all.add(parties, usage, sign)
        if not yields:
            self.firm.add(parties, usage, sign)


class Outlook:
    """One sweep over the windows: the starts that matter, and when more is asked for than there is."""

    def __init__(self) -> None:
        self.overbooked: dict[FlavorResource, list[tuple[Window, int]]] = {}  # each with what is asked for then
        self._changes: dict[FlavorResource, dict[float, int]] = {}
        self._starts: set[float] = set()
        self._highs: set[float] = set()

    def add(self, share: Share) -> None:
        windows = share.booking.windows
        self._starts.update(window.start for window in windows[share.booking.is_active :])
        for pair in share.main:
            changes = self._changes.setdefault(pair, {})
            for start, end in windows:
                changes[start] = changes.get(start, 0) + share.usage[pair]
                changes[end] = changes.get(end, 0) - share.usage[pair]

    @property
    def pairs(self) -> list[FlavorResource]:
        return list(self._changes)

    def sweep(self, pair: FlavorResource, total: int) -> None:
        changes = sorted(self._changes[pair].items())
        asked = 0
        highest = 0
        for (moment, change), (following, _) in zip(changes, changes[1:], strict=False):  # noqa: RUF007
            asked += change
            if asked > total:
                self.overbooked.setdefault(pair, []).append((Window(moment, following), asked))
            if moment in self._starts and min(asked, total) > highest:
                highest = min(asked, total)
                self._highs.add(moment)

    def starts(self) -> list[float]:
        """The next ones, and of the later ones those at which more is set aside than at any before."""
        near = sorted(self._starts)[: caps.NEXT_STARTS]
        far = sorted(self._highs.difference(near), reverse=True)
        return near + sorted(far[:: -(-len(far) // caps.FULLER_STARTS) or 1])
