"""The operator answers a Question with the rights of the user that it names, so nobody may name another."""

from sluiceway.api.rules.cel import Check, Rules, When

_NOTHING = {"username": "''", "uid": "''", "groups": "[]", "extra": "{}"}
_BY_THAT_USER = " && ".join(
    f"object.spec.user.?{field}.orValue({nothing}) == request.userInfo.?{field}.orValue({nothing})"
    for field, nothing in _NOTHING.items()
)

RULES: Rules = (
    When("oldObject == null", Check(_BY_THAT_USER, "spec.user: must be you, as a SelfSubjectReview gives you")),
    When("oldObject != null", Check("object.spec == oldObject.spec", "spec: cannot be changed")),
)
