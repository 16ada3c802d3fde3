"""`resources.deviceClassMappings`: the quota to which the devices of each DeviceClass are charged."""

from collections.abc import Sequence
from typing import Annotated

import msgspec

from sluiceway.api import device_selectors, strict
from sluiceway.api.models import Model, schema

_PATH = "resources.deviceClassMappings"

_Key = Annotated[str, msgspec.Meta(pattern=schema.QUALIFIED_NAME)]


class Cel(Model, frozen=True, kw_only=True):
    expression: Annotated[str, msgspec.Meta(pattern=r"\S")]


class DeviceSelector(Model, frozen=True, kw_only=True):
    cel: Cel


class Measure(Model, frozen=True, kw_only=True):
    name: Annotated[str, msgspec.Meta(pattern=f"^{schema.DNS_LABEL}$")]
    driver: Annotated[str, msgspec.Meta(pattern=f"^{schema.DNS_SUBDOMAIN}$")]
    device_selector: DeviceSelector


class CapacityMeasure(Measure, frozen=True, kw_only=True):
    name: Annotated[str, msgspec.Meta(pattern=f"^({schema.DNS_SUBDOMAIN}/)?[A-Za-z_][A-Za-z0-9_]*$")]


class Source(Model, frozen=True, kw_only=True):
    counter: Measure | None = None
    capacity: CapacityMeasure | None = None

    @property
    def measure(self) -> Measure:
        measure = self.counter or self.capacity
        assert measure is not None
        return measure


class DeviceClassMapping(Model, frozen=True, kw_only=True):
    name: _Key
    device_class_names: Annotated[tuple[_Key, ...], msgspec.Meta(min_length=1)]
    sources: tuple[Source, ...] = ()  # without any, the quota is a number of devices


def check(mappings: Sequence[DeviceClassMapping], *, counters: bool) -> None:
    """Raises Mistake."""
    taken: dict[str, list[str]] = {}
    for index, mapping in enumerate(mappings):
        where = f"{_PATH}[{index}]"
        if any(other.name == mapping.name for other in mappings[:index]):
            raise strict.Mistake(_PATH, f"{mapping.name!r} is listed twice")
        for position, source in enumerate(mapping.sources):
            _check_source(source, f"{where}.sources[{position}]", counters=counters)
        measured = mapping.sources[0].measure.name if mapping.sources else ""
        for name in mapping.device_class_names:
            earlier = taken.setdefault(name, [])
            if earlier and (not measured or "" in earlier or measured in earlier):
                cause = f"{name!r} is mapped twice, which it can be only to different counters or capacities"
                raise strict.Mistake(f"{where}.deviceClassNames", cause)
            earlier.append(measured)


def _check_source(source: Source, where: str, *, counters: bool) -> None:
    if bool(source.counter) == bool(source.capacity):
        raise strict.Mistake(where, "needs exactly one of counter and capacity")
    if source.counter and not counters:
        raise strict.Mistake(f"{where}.counter", "needs the gate KueueDRAIntegrationPartitionableDevices")
    try:
        device_selectors.read(source.measure.device_selector.cel.expression)
    except device_selectors.NotEvaluated as error:
        raise strict.Mistake(where, f"has a deviceSelector that {error}") from error
