"""The Active condition of an AdmissionCheck that Sluiceway answers."""

from typing import NamedTuple

from sluiceway.api import conditions, models

NOT_INSTALLED = "NotInstalled"
MISSING_PERMISSION = "MissingPermission"
BAD_PARAMETERS = "BadParametersRef"

_ANSWERED = "Sluiceway answers this check"


class Obstacle(NamedTuple):
    reason: str
    message: str


def conditions_of(check: models.AdmissionCheck, obstacle: Obstacle | None, now: float) -> conditions.Conditions:
    """The very same conditions if they are right."""
    stored = check.status.conditions
    active = conditions.true(stored, conditions.ACTIVE)
    # Kueue does not run a check whose CRD is absent, so another controller can answer under its name.
    if obstacle and obstacle.reason == NOT_INSTALLED and active and active.message != _ANSWERED:
        return stored
    reason, message = obstacle or (conditions.ACTIVE, _ANSWERED)
    generation = check.metadata.generation
    return conditions.put(stored, conditions.ACTIVE, obstacle is None, reason, message, now=now, generation=generation)


def parameters_obstacle(check: models.AdmissionCheck, group: str, kind: str, *, found: bool) -> Obstacle | None:
    """`found` is whether an object of that kind has the name that the check gives."""
    given = check.spec.parameters
    if given is None or (given.api_group, given.kind) != (group, kind):
        return Obstacle(BAD_PARAMETERS, f"spec.parameters must name a {kind}, with apiGroup {group}")
    return None if found else Obstacle(BAD_PARAMETERS, f"{kind} {given.name} does not exist")
