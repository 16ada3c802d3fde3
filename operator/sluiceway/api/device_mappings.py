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
    sources: tuple[Source, ...] = ()  # without any, the quota is a number of devices


def check(mappings: Sequence[DeviceClassMapping], warnings: list[str], *, counters: bool) -> None:
    """Raises Mistake."""
    taken: dict[str, list[str]] = {}
    for index, mapping in enumerate(mappings):
        where, sources = f"{_PATH}[{index}]", [each.counter for each in mapping.sources]
        if any(each.name == mapping.name for each in mappings[:index]):
            raise strict.Mistake(_PATH, f"{mapping.name!r} is listed twice")
        if sources and not counters:
            raise strict.Mistake(f"{where}.sources", "needs the gate KueueDRAIntegrationPartitionableDevices")
        if any(device_selectors.read(each.device_selector.cel.expression).tree is None for each in sources):
            warnings.append(f"{where}: a deviceSelector cannot be read, so every device of the driver passes it")
        for name in mapping.device_class_names:
            earlier = taken.setdefault(name, [])
            if earlier and (not sources or "" in earlier or sources[0].name in earlier):
                cause = f"{name!r} is mapped twice, which it can be only to different counters"
                raise strict.Mistake(f"{where}.deviceClassNames", cause)
            earlier.append(sources[0].name if sources else "")
