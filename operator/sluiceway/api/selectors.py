"""Label selectors, node selector requirements and tolerations, as Kubernetes matches them."""

from collections.abc import Collection, Iterable, Mapping

from sluiceway.api import models


def matches(selector: models.LabelSelector | None, labels: Mapping[str, str]) -> bool:
    """An absent selector matches nothing, and an empty one everything."""
    if selector is None:
        return False
    return all(labels.get(key) == value for key, value in selector.match_labels.items()) and all(
        satisfies(labels.get(term.key), term.operator, term.values) for term in selector.match_expressions
    )


def satisfies(label: str | None, operator: str, values: Collection[str]) -> bool:
    match operator:
        case "In":
            return label in values
        case "NotIn":
            return label not in values
        case "Exists":
            return label is not None
        case "DoesNotExist":
            return label is None
        case "Gt" | "Lt" if label is not None and len(values) == 1:
            try:
                difference = int(label) - int(*values)
            except ValueError:
                return False
            return difference > 0 if operator == "Gt" else difference < 0
    return False


def tolerates(tolerations: Iterable[models.Toleration], taint: models.Taint) -> bool:
    return any(
        (not toleration.effect or toleration.effect == taint.effect)
        and (not toleration.key or toleration.key == taint.key)
        and (toleration.operator == "Exists" or (toleration.value or "") == (taint.value or ""))
        for toleration in tolerations
    )
