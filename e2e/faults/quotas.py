"""The checker's arithmetic of quota in cohort trees. Like the rest of it, it shares no code with the operator."""

import math
from typing import NamedTuple


class Member(NamedTuple):
    name: str
    is_cohort: bool = False


class Trees:
    def __init__(self, queues, cohorts):
        """Each is a spec by name. A cohort needs none."""
        self._specs = {Member(name): spec for name, spec in queues.items()}
        self._specs |= {Member(name, is_cohort=True): spec for name, spec in cohorts.items()}

    def first_flavor(self, queue):
        return next((flavor["name"] for flavor in self._flavors(Member(queue))), None)

    def excess(self, queue, pair, used, reserved):
        """What is overdrawn from the queue up to its root, in words, for a pair of a flavor and a resource.

        `used` and `reserved` are by queue. What is reserved for a queue counts against the root's total alone.
        """
        member = Member(queue)
        if member not in self._specs:
            return f"ClusterQueue {queue} does not exist"
        while parent := self._parent(member):
            most = self._quota(member, pair) + self._field(member, pair, "borrowingLimit", math.inf)
            most += self._taken(member, pair, reserved)
            if (taken := self._taken(member, pair, used)) > most:
                return f"for {pair[1]} in {pair[0]}, {member.name} uses {taken} of {most}"
            member = parent
        taken = self._taken(member, pair, used)
        most = self._quota(member, pair)
        return f"for {pair[1]} in {pair[0]}, {member.name} uses {taken} of {most}" if taken > most else ""

    def _quota(self, member, pair):
        """Its own, and what its children lend."""
        lent = (self._quota(child, pair) - self._kept(child, pair) for child in self._children(member))
        return self._field(member, pair, "nominalQuota", 0) + sum(lent)

    def _kept(self, member, pair):
        return max(0, self._quota(member, pair) - self._field(member, pair, "lendingLimit", math.inf))

    def _taken(self, member, pair, used):
        if not member.is_cohort:
            return used[member.name]
        return sum(max(0, self._taken(child, pair, used) - self._kept(child, pair)) for child in self._children(member))

    def _parent(self, member):
        name = self._specs.get(member, {}).get("parentName" if member.is_cohort else "cohortName")
        return Member(name, is_cohort=True) if name else None

    def _children(self, member):
        return [child for child in self._specs if self._parent(child) == member]

    def _flavors(self, member):
        groups = self._specs.get(member, {}).get("resourceGroups", [])
        return [flavor for group in groups for flavor in group["flavors"]]

    def _field(self, member, pair, field, default):
        for flavor in self._flavors(member):
            for quota in flavor["resources"]:
                if (flavor["name"], quota["name"]) == pair and field in quota:
                    return int(quota[field])
        return default
