"""What one allocation takes of a device's capacity. A device that allows several at once has *consumable* capacity."""

from sluiceway.api import device_selectors, devices, quantity
from sluiceway.core.inputs import device_inventory
from sluiceway.core.inputs.device_inventory import Model, Stock

_STEPS_FOR_A_CAPACITY = 3


def qualified(driver: str, name: str) -> str:
    return name if "/" in name else f"{driver}/{name}"


def serving(
    inventory: device_inventory.Inventory,
    device_class: devices.DeviceClass,
    ask: devices.Ask,
    budget: device_selectors.Budget,
) -> list[Stock]:
    """The devices that a request could get. Raises NotEvaluated or QuantityError."""
    of_class = inventory.passing([selector.cel.expression for selector in device_class.spec.selectors])
    budget.spend(len(of_class))
    stock = device_inventory.narrowed(list(of_class.values()), [one.cel.expression for one in ask.selectors], budget)
    return [one for one in stock if not ask.capacity.requests or taken(one.model, ask, budget) is not None]


def taken(model: Model, ask: devices.Ask, budget: device_selectors.Budget) -> dict[str, int] | None:
    """In nanos, by qualified name. None if such a device cannot serve the request. Raises QuantityError."""
    asked = ask.capacity.requests
    budget.spend(_STEPS_FOR_A_CAPACITY * (len(asked) + len(model.capacity)))
    wanted = {qualified(model.driver, name): quantity.nanos(size) for name, size in asked.items()}
    result = {}
    for name, capacity in model.capacity:
        full_name = qualified(model.driver, name)
        whole = quantity.nanos(capacity.value)
        size = wanted.pop(full_name, None)
        share = _share(size, whole, capacity.request_policy) if model.shareable else max(size or 0, whole)
        if share is None or share > whole:
            return None
        result[full_name] = max(0, share)
    return None if wanted else result


def _share(size: int | None, whole: int, policy: devices.RequestPolicy) -> int | None:
    """Rounded up as the driver's policy says."""
    if size is None:
        return whole if policy.default is None else quantity.nanos(policy.default)
    if policy.valid_values:
        return min((valid for valid in map(quantity.nanos, policy.valid_values) if valid >= size), default=None)
    valid_range = policy.valid_range
    least = quantity.nanos(valid_range.min)
    size = max(size, least)
    if step := quantity.nanos(valid_range.step):
        size += (least - size) % step
    return None if valid_range.max is not None and size > quantity.nanos(valid_range.max) else size
