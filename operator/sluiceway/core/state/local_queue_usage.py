"""Admission fair sharing: a LocalQueue's recent usage, which decays by half-lives."""

import math

from sluiceway.api import config, models, quantity, times
from sluiceway.core.quota.quota_tree import Usage
from sluiceway.core.requests import charges
from sluiceway.core.state import totals

_SMALLEST_USE = 0.001  # a millicore


class UsageHistory:
    """Amounts are in natural units: cores, bytes, devices."""

    def __init__(self) -> None:
        self.consumed: dict[str, float] = {}
        self.updated: float | None = None

    def load(self, stored: models.AdmissionFairSharingStatus) -> None:
        try:
            consumed = {name: quantity.nanos(size) / quantity.NANO for name, size in stored.consumed_resources.items()}
        except quantity.QuantityError:
            return
        self.consumed, self.updated = consumed, times.seconds(stored.last_update)

    def stored(self) -> models.AdmissionFairSharingStatus | None:
        if self.updated is None:
            return None
        consumed: dict[str, models.Quantity] = {name: _text(size) for name, size in sorted(self.consumed.items())}
        return models.AdmissionFairSharingStatus(consumed_resources=consumed, last_update=times.stamp(self.updated))

    def sample(self, settings: config.AdmissionFairSharing, held: totals.Totals, now: float) -> bool:
        """Move towards what is in use now. False if there was, and is, nothing to remember."""
        in_use = _natural(held.reserved_usage)
        for name, size in _natural(held.unsettled_usage).items():
            in_use[name] = max(0.0, in_use.get(name, 0.0) - size)
        if not self.consumed and not any(in_use.values()):
            return False
        alpha = _alpha(settings, 0.0 if self.updated is None else now - self.updated)
        moved = {
            name: (1 - alpha) * self.consumed.get(name, 0.0) + alpha * in_use.get(name, 0.0)
            for name in self.consumed | in_use
        }
        # With a long half-life one sample adds very little, so what is negligible is measured against a sample.
        negligible = max(_SMALLEST_USE * _alpha(settings, settings.usage_sampling_interval), 1 / quantity.NANO)
        self.consumed = {
            name: size for name, size in moved.items() if size >= negligible or (size and in_use.get(name))
        }
        self.updated = now
        return True

    def admit(self, settings: config.AdmissionFairSharing, usage: Usage, now: float) -> None:
        for name, size in _penalty(settings, usage).items():
            self.consumed[name] = self.consumed.get(name, 0.0) + size
        self.updated = now

    def usage(self, settings: config.AdmissionFairSharing, held: totals.Totals, weight: float) -> float:
        if not weight:
            return math.inf
        parts = [*self.consumed.items(), *_penalty(settings, held.unsettled_usage).items()]
        return sum(settings.resource_weights.get(name, 1.0) * size for name, size in parts) / weight


def _penalty(settings: config.AdmissionFairSharing, usage: Usage) -> dict[str, float]:
    """A reservation counts at once as one sampling interval of use, so that a burst cannot outrun the samples."""
    alpha = _alpha(settings, settings.usage_sampling_interval)
    return {name: alpha * size for name, size in _natural(usage).items() if alpha}


def _alpha(settings: config.AdmissionFairSharing, elapsed: float) -> float:
    half_life = settings.usage_half_life_time
    return float(1 - 0.5 ** (max(0.0, elapsed) / half_life)) if half_life else 0.0


def _text(size: float) -> str:
    """In billionths, as fine as a quantity can be, unless thousandths give seven digits."""
    billionths = round(size * 1000) * 10**6 if size >= 1000 else math.ceil(size * quantity.NANO)
    if billionths % 10**6:
        return f"{billionths}n" if billionths % 1000 else f"{billionths // 1000}u"
    return quantity.text("cpu", billionths // 10**6)


def _natural(usage: Usage) -> dict[str, float]:
    return {name: amount / quantity.scale(name) for name, amount in charges.by_resource(usage).items()}
