"""The list of teams: `vision: 3`, or `vision: {share: 3, namespaces: [...], groups: [...], users: [...]}`.

Every word in it is read as text, so a team may be called `no` or `007`.
"""

import re
from fractions import Fraction
from typing import Any, NamedTuple

from sluiceway.api import strict
from sluiceway.api.models import schema
from sluiceway.manifests import located

MOST_TEAMS = 1000

_KEYS = ("share", "namespaces", "groups", "users")
_SHARE = re.compile(r"([0-9]{1,9}(?:\.[0-9]{1,6})?|\.[0-9]{1,6})\s*(%?)")
_EXAMPLE = "write one team to a line, with its share, as in `vision: 3`"
_UNQUEUED = re.compile("kube-.*|sluiceway-system|kueue-system")


class Team(NamedTuple):
    name: str
    share: str  # a decimal number
    namespaces: tuple[str, ...]
    groups: tuple[str, ...]
    users: tuple[str, ...]


def read(content: bytes) -> list[Team]:
    """Raises Unreadable."""
    found = located.documents(content, str)
    if len(found) != 1 or not isinstance(found[0].value, dict) or not found[0].value:
        raise located.Unreadable(found[-1].place.line if found else 0, f"not a list of teams: {_EXAMPLE}")
    entries, place = found[0]
    if len(entries) > MOST_TEAMS:
        raise located.Unreadable(0, f"more than {MOST_TEAMS:,} teams")
    teams = [_team(name, entry, place.below[name]) for name, entry in entries.items()]
    _check_namespaces(teams, place)
    _check_shares(teams, place)
    return [team._replace(share=team.share.removesuffix("%")) for team in teams]


def objection(name: str) -> str:
    """Why this cannot name a queue and a namespace, or nothing."""
    if len(name) <= 63 and re.fullmatch(schema.DNS_LABEL, name):
        return ""
    fitting = as_name(name)
    rule = f"{name[:80]!r} cannot be a name: use up to 63 lower-case letters, digits and dashes"
    return f"{rule}, as in {fitting}" if fitting else rule


def as_name(text: str) -> str:
    return re.sub("[^a-z0-9]+", "-", text.lower())[:63].strip("-")


def _team(name: str, entry: Any, place: located.Place) -> Team:
    if why := objection(name):
        raise located.Unreadable(place.line, why)
    fields = entry if isinstance(entry, dict) else {"share": entry}
    if name == "teams" and "share" not in fields:
        raise located.Unreadable(place.line, f"leave this line out, and {_EXAMPLE}")
    for key in fields:
        if key not in _KEYS:
            raise located.Unreadable(place.below[key].line, str(strict.unknown(f"{name}.{key}", "key", key, _KEYS)))
    share = _SHARE.fullmatch(str(fields.get("share", "")).strip())
    if share is None:
        line = place.below.get("share", place).line
        raise located.Unreadable(line, f"{name} needs a share that is a number such as 3, 0.5 or 25%")
    groups = _names(name, fields, "groups", place)
    users = _names(name, fields, "users", place)
    names_people = "groups" in fields or "users" in fields
    namespaces = _names(name, fields, "namespaces", place) or (name,)
    return Team(name, share[1] + share[2], namespaces, groups if names_people else (name,), users)


def _names(team: str, fields: dict[str, Any], key: str, place: located.Place) -> tuple[str, ...]:
    given = fields.get(key, [])
    listed = given if isinstance(given, list) else [given]
    lacks_brackets = isinstance(given, str) and "," in given
    if lacks_brackets or not all(isinstance(name, str) and name and name.isprintable() for name in listed):
        raise located.Unreadable(place.below[key].line, f"{team}.{key} must be a list of names, such as [a, b]")
    return tuple(dict.fromkeys(listed))


def _check_namespaces(teams: list[Team], place: located.Place) -> None:
    owners: dict[str, str] = {}
    for team in teams:
        line = place.below[team.name].line
        for namespace in team.namespaces:
            if why := objection(namespace):
                raise located.Unreadable(line, why)
            if _UNQUEUED.fullmatch(namespace):
                raise located.Unreadable(
                    line, f"namespace {namespace} is the system's: give {team.name} other `namespaces`"
                )
            if owners.setdefault(namespace, team.name) != team.name:
                raise located.Unreadable(line, f"namespace {namespace} belongs to {owners[namespace]} already")


def _check_shares(teams: list[Team], place: located.Place) -> None:
    """Shares count against each other, so percentages that leave a part unowned would not mean what they say."""
    in_percent = teams[0].share.endswith("%")
    for team in teams:
        if team.share.endswith("%") != in_percent:
            raise located.Unreadable(place.below[team.name].line, "write every share with %, or none")
    total = sum(Fraction(team.share.removesuffix("%")) for team in teams)
    if not total:
        raise located.Unreadable(0, "every share is 0")
    if in_percent and abs(total - 100) > 1:
        raise located.Unreadable(0, f"the shares add up to {float(total):g}%: make it 100%, or leave out the % signs")
