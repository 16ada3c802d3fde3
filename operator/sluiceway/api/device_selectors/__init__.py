"""Whether a device passes a DRA selector, which is written in CEL.

Tenants write selectors, and they are evaluated on the operator's loop. No CEL library for Python bounds the cost of an
evaluation, so this one counts its steps. The tests compare it with the CEL project's runtime on generated expressions.
"""

from sluiceway.api.device_selectors.evaluation import Selector, read
from sluiceway.api.device_selectors.values import Budget, Domains, NotEvaluated, OneOf, amount, version

__all__ = ["Budget", "Domains", "NotEvaluated", "OneOf", "Selector", "amount", "read", "version"]
