"""A CRD takes a quantity as a whole number or a string, so it would refuse the `cpu: 0.5` that a Job may have."""

from sluiceway.api import quantity
from sluiceway.jobs.objects import Unreadable

_SUFFIXES = (("m", 10**6), ("u", 10**3), ("n", 1))


def respell(value: object, field: str = "") -> None:
    """Turn each fraction that stands for a quantity, anywhere in the value, into a string. Raises Unreadable."""
    if isinstance(value, list):
        for item in value:
            respell(item)
    elif isinstance(value, dict):
        if field in ("resources", "resourcesPerNode"):
            _respell_amounts(value.get("requests"))
            _respell_amounts(value.get("limits"))
        elif field in ("overhead", "emptyDir"):
            _respell_amounts(value)
        for key, inner in value.items():
            respell(inner, key)


def _respell_amounts(amounts: object) -> None:
    if isinstance(amounts, dict):
        for name, amount in amounts.items():
            if isinstance(amount, float) and not amount.is_integer():
                amounts[name] = _spelling(amount)


def _spelling(amount: float) -> str:
    """That of Kubernetes, so that a controller which writes the job back changes nothing."""
    try:
        nanos = quantity.nanos(amount)
    except quantity.QuantityError as error:
        raise Unreadable(str(error)) from error
    return next(f"{nanos // size}{suffix}" for suffix, size in _SUFFIXES if nanos % size == 0)
