"""What a namespace's LimitRanges add to a pod, and which pods they refuse, as Kubernetes' LimitRanger has it."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from sluiceway.api import pods, quantity
from sluiceway.core.inputs import catalog

Nanos = dict[str, int]


@dataclass(slots=True)
class Bounds:
    """For one container, or for a whole pod."""

    least: Nanos = field(default_factory=dict)
    most: Nanos = field(default_factory=dict)
    most_ratio: Nanos = field(default_factory=dict)

    def broken_by(self, requests: Nanos, limits: Nanos) -> Iterator[str]:
        """Each as the end of a sentence about the container or pod."""
        for name, least in self.least.items():
            if name not in requests:
                yield f"has no {name} request, which the namespace's LimitRange requires"
            elif min(requests[name], limits.get(name, least)) < least:
                yield f"asks for less {name} than the namespace's LimitRange allows"
        for name, most in self.most.items():
            if max(requests.get(name, most), limits.get(name, most)) > most:
                yield f"asks for more {name} than the namespace's LimitRange allows"
            elif name not in limits:
                yield f"has no {name} limit, which the namespace's LimitRange requires"
        for name, ratio in self.most_ratio.items():
            if not (requests.get(name) and limits.get(name)):
                yield f"needs a {name} request and limit above 0 for the namespace's LimitRange (maxLimitRequestRatio)"
            elif limits[name] * quantity.NANO > ratio * requests[name]:
                yield f"has a higher ratio of {name} limit to request than the namespace's LimitRange allows"


class NamespaceLimits:
    """A namespace's LimitRanges, merged: the first default, the highest minimum and the lowest maximum."""

    def __init__(self, ranges: Iterable[catalog.LimitRange] = ()) -> None:
        self.default_limits: Nanos = {}
        self.default_requests: Nanos = {}
        self.container, self.pod = Bounds(), Bounds()
        for item in (item for each in ranges for item in each.spec.limits or ()):
            if item.type == "Container":
                # The API server has filled these in, unless the LimitRange comes from a file.
                limits = nanos(item.max) | nanos(item.default)
                self.default_limits = limits | self.default_limits
                self.default_requests = nanos(item.min) | limits | nanos(item.default_request) | self.default_requests
            if bounds := {"Container": self.container, "Pod": self.pod}.get(item.type):
                for merged, given, stricter in (
                    (bounds.least, item.min, max),
                    (bounds.most, item.max, min),
                    (bounds.most_ratio, item.max_limit_request_ratio, min),
                ):
                    merged |= {name: stricter(size, merged.get(name, size)) for name, size in nanos(given).items()}
        # A pod that lacks one of these is given it, or is refused.
        self.resource_names = frozenset(self.default_requests).union(
            *(names for each in (self.container, self.pod) for names in (each.least, each.most, each.most_ratio))
        )


def nanos(quantities: pods.Quantities) -> Nanos:
    return {name: quantity.nanos(value) for name, value in quantities.items()}
