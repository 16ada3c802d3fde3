"""The parts of Kubernetes' objects for dynamic resource allocation (DRA) that decide a claim's charge and its node."""

import msgspec

from sluiceway.api import models

IMPLICIT_RESOURCE = "deviceclass.resource.kubernetes.io/"  # with a class's name, Kubernetes takes it for that class

Quantity = int | float | str


class _Part(msgspec.Struct, frozen=True, rename="camel", kw_only=True, omit_defaults=True):
    pass


class Cel(_Part, frozen=True):
    expression: str = ""


class Selector(_Part, frozen=True):
    cel: Cel = Cel()


class DeviceClassSpec(_Part, frozen=True):
    selectors: tuple[Selector, ...] = ()
    extended_resource_name: str = ""


class DeviceClass(_Part, frozen=True):
    metadata: models.ObjectMeta
    spec: DeviceClassSpec = DeviceClassSpec()


class CapacityRequests(_Part, frozen=True):
    requests: dict[str, Quantity] = {}


class Ask(_Part, frozen=True):
    """Some devices of one class."""

    device_class_name: str = ""
    selectors: tuple[Selector, ...] = ()
    allocation_mode: str = "ExactCount"
    count: int = 1
    admin_access: bool = False
    capacity: CapacityRequests = CapacityRequests()


class Request(_Part, frozen=True):
    name: str = ""
    exactly: Ask | None = None
    first_available: tuple[Ask, ...] = ()

    @property
    def asks(self) -> tuple[Ask, ...]:
        return (self.exactly,) if self.exactly else self.first_available


class DeviceClaim(_Part, frozen=True):
    requests: tuple[Request, ...] | None = None


class ClaimSpec(_Part, frozen=True):
    devices: DeviceClaim = DeviceClaim()


class TemplateSpec(_Part, frozen=True):
    spec: ClaimSpec = ClaimSpec()


class ResourceClaimTemplate(_Part, frozen=True):
    metadata: models.ObjectMeta
    spec: TemplateSpec = TemplateSpec()


class Amount(_Part, frozen=True):
    value: Quantity = 0


class ValidRange(_Part, frozen=True):
    min: Quantity = 0
    max: Quantity | None = None
    step: Quantity = 0


class RequestPolicy(_Part, frozen=True):
    default: Quantity | None = None
    valid_values: tuple[Quantity, ...] = ()
    valid_range: ValidRange = ValidRange()


class Capacity(_Part, frozen=True):
    value: Quantity = 0
    request_policy: RequestPolicy = RequestPolicy()


class Attribute(_Part, frozen=True):
    number: int | None = msgspec.field(default=None, name="int")
    flag: bool | None = msgspec.field(default=None, name="bool")
    string: str | None = None
    version: str | None = None
    ints: tuple[int, ...] = ()
    bools: tuple[bool, ...] = ()
    strings: tuple[str, ...] = ()
    versions: tuple[str, ...] = ()


class CounterSet(_Part, frozen=True):
    name: str = ""
    counters: dict[str, Amount] = {}


class Consumption(_Part, frozen=True):
    counter_set: str = ""
    counters: dict[str, Amount] = {}


class Device(_Part, frozen=True):
    name: str = ""
    attributes: dict[str, Attribute] = {}
    capacity: dict[str, Capacity] = {}
    allow_multiple_allocations: bool = False
    consumes_counters: tuple[Consumption, ...] = ()


class Pool(_Part, frozen=True):
    name: str = ""
    generation: int = 0
    resource_slice_count: int = 1


class SliceSpec(_Part, frozen=True):
    driver: str = ""
    pool: Pool = Pool()
    node_name: str = ""
    shared_counters: tuple[CounterSet, ...] = ()
    devices: tuple[Device, ...] | None = None


class ResourceSlice(_Part, frozen=True):
    metadata: models.ObjectMeta
    spec: SliceSpec = SliceSpec()


class Result(_Part, frozen=True):
    driver: str = ""
    pool: str = ""
    device: str = ""
    admin_access: bool | None = None
    consumed_capacity: dict[str, Quantity] = {}


class Results(_Part, frozen=True):
    results: tuple[Result, ...] = ()


class Allocation(_Part, frozen=True):
    devices: Results = Results()


class Consumer(_Part, frozen=True):
    uid: str = ""


class ClaimStatus(_Part, frozen=True):
    allocation: Allocation = Allocation()
    reserved_for: tuple[Consumer, ...] = ()


class ResourceClaim(_Part, frozen=True):
    metadata: models.ObjectMeta
    status: ClaimStatus = ClaimStatus()

    @property
    def allocated(self) -> list[Result]:
        """The devices, or shares of them, that no other claim can have."""
        return [result for result in self.status.allocation.devices.results if not result.admin_access]

    @property
    def pods(self) -> list[str]:
        """The UIDs of those that use it."""
        return [consumer.uid for consumer in self.status.reserved_for]


KINDS: dict[str, type[DeviceClass | ResourceClaimTemplate | ResourceSlice | ResourceClaim]] = {
    kind.__name__: kind for kind in (DeviceClass, ResourceClaimTemplate, ResourceSlice, ResourceClaim)
}
