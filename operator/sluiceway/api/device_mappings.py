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


class CounterSource(Model, frozen=True, kw_only=True):
    name: Annotated[str, msgspec.Meta(pattern=f"^{schema.DNS_LABEL}$")]
    driver: Annotated[str, msgspec.Meta(pattern=f"^{schema.DNS_SUBDOMAIN}$")]
    device_selector: DeviceSelector


class Source(Model, frozen=True, kw_only=True):
    counter: CounterSource


class DeviceClassMapping(Model, frozen=True, kw_only=True):
    name: _Key
    device_class_names: Annotated[tuple[_Key, ...], msgspec.Meta(min_length=1)]
    sources: Annotated[tuple[Source, ...], msgspec.Meta(max_length=1)] = ()

    @property
    def counter(self) -> CounterSource | None:
        """Without one, the quota is a number of devices."""
        return self.sources[0].counter if self.sources else None


def check(mappings: Sequence[DeviceClassMapping], warnings: list[str], *, counters: bool) -> None:
    """Raises Mistake."""
    taken: dict[str, list[str]] = {}
    for index, mapping in enumerate(mappings):
        where, counter = f"{_PATH}[{index}]", mapping.counter
        if any(each.name == mapping.name for each in mappings[:index]):
            raise strict.Mistake(_PATH, f"{mapping.name!r} is listed twice")
        if counter and not counters:
            raise strict.Mistake(f"{where}.sources", "needs the gate KueueDRAIntegrationPartitionableDevices")
        if counter and device_selectors.read(counter.device_selector.cel.expression).tree is None:
            warnings.append(f"{where}: its deviceSelector cannot be read, so every device of the driver passes it")
        for name in mapping.device_class_names:
            earlier = taken.setdefault(name, [])
            if earlier and (counter is None or "" in earlier or counter.name in earlier):
                cause = f"{name!r} is mapped twice, which it can be only to different counters"
                raise strict.Mistake(f"{where}.deviceClassNames", cause)
            earlier.append(counter.name if counter else "")
