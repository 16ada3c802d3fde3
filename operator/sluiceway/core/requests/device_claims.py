"""What one ResourceClaimTemplate is charged: the most that any allocation of it can take."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from sluiceway.api import device_mappings, device_selectors, devices, limits, quantity
from sluiceway.core.inputs import device_inventory
from sluiceway.core.inputs.device_inventory import Stock

Mappings = Mapping[str, Sequence[device_mappings.DeviceClassMapping]]
"""By DeviceClass."""


class Uncountable(Exception):
    """The text says why, to the job's author."""


@dataclass(slots=True)
class Claim:
    nanos: dict[str, int] = field(default_factory=dict)
    fault: str = ""  # why it cannot be counted
    shortage: str = ""  # why the cluster cannot serve it


class Counting:
    """Of one template."""

    def __init__(
        self, mappings: Mappings, classes: Mapping[str, devices.DeviceClass], inventory: device_inventory.Inventory
    ) -> None:
        self._mappings, self._classes, self._inventory = mappings, classes, inventory
        self._steps_left = limits.SELECTOR_STEPS

    def claim(self, template: devices.ResourceClaimTemplate) -> Claim:
        claim = Claim()
        for request in template.spec.spec.devices.requests or ():
            asks = request.asks
            where = f"request {request.name} of ResourceClaimTemplate {template.metadata.name}"
            try:
                if not asks:
                    raise Uncountable("has neither `exactly` nor `firstAvailable`")
                options = [self._option(ask) for ask in asks]
            except Uncountable as error:
                return Claim(fault=f"{where} {error}")
            # The scheduler picks among alternatives only after admission, and for each Pod anew.
            for name in {name for nanos, _ in options for name in nanos}:
                claim.nanos[name] = claim.nanos.get(name, 0) + max(nanos.get(name, 0) for nanos, _ in options)
            if not any(exists for _, exists in options):
                claim.shortage = claim.shortage or f"{where} selects more devices than the cluster has of that sort"
        return claim

    def _option(self, ask: devices.Ask) -> tuple[dict[str, int], bool]:
        """Its charge, and whether there are such devices."""
        if ask.allocation_mode != "ExactCount":
            raise Uncountable(f"has allocationMode {ask.allocation_mode}, which may take any number: give a count")
        if ask.admin_access:
            raise Uncountable("has adminAccess, which no quota covers")
        if not (mappings := self._mappings.get(ask.device_class_name)):
            raise Uncountable(f"names DeviceClass {ask.device_class_name}, which resources.deviceClassMappings lacks")
        if not (ask.selectors or mappings[0].sources):
            return {mappings[0].name: max(0, ask.count) * quantity.NANO}, True
        if not (device_class := self._classes.get(ask.device_class_name)):
            raise Uncountable(f"names DeviceClass {ask.device_class_name}, which does not exist")
        selected = self._passing(self._inventory.stock(), [*device_class.spec.selectors, *ask.selectors])
        nanos = {each.name: max(0, ask.count) * self._per_device(each, selected) for each in mappings}
        return nanos, sum(each.number for each in selected) >= ask.count

    def _per_device(self, mapping: device_mappings.DeviceClassMapping, selected: list[Stock]) -> int:
        if not mapping.sources:
            return quantity.NANO
        largest = []
        for source in (each.counter for each in mapping.sources):
            of_driver = [each for each in selected if each.model.driver == source.driver]
            counters = (
                item for each in self._passing(of_driver, [source.device_selector]) for item in each.model.counters
            )
            try:
                sizes = [max(0, quantity.nanos(used.value)) for name, used in counters if name == source.name]
            except quantity.QuantityError as error:
                raise Uncountable(f"selects a device whose counter {source.name} cannot be read: {error}") from error
            largest += [max(sizes)] if sizes else []
        if not largest:
            raise Uncountable(f"selects no device that consumes the counter behind {mapping.name}")
        return sum(largest)

    def _passing(
        self, stock: list[Stock], selectors: Sequence[devices.Selector | device_mappings.DeviceSelector]
    ) -> list[Stock]:
        for each in selectors:
            if self._steps_left > 0:
                selector = device_selectors.read(each.cel.expression)
                self._steps_left -= selector.size * (len(stock) + 4)  # reading it costs as much as four models
                stock = [one for one in stock if self._steps_left < 0 or selector.may_match(one.device)]
        return stock
