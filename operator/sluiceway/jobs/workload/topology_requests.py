"""From a pod template's annotations to its pod set's `topologyRequest`, and what makes them malformed."""

import collections
import re
from collections.abc import Sequence

import msgspec

from sluiceway.jobs import keys, objects
from sluiceway.jobs.kinds import kind
from sluiceway.jobs.objects import Object, Unreadable

MODES = (keys.REQUIRED_TOPOLOGY, keys.PREFERRED_TOPOLOGY, keys.UNCONSTRAINED_TOPOLOGY)
_ANNOTATIONS = (*MODES, keys.SLICE_TOPOLOGY, keys.SLICE_SIZE, keys.SLICE_LAYERS, keys.POD_SET_GROUP, keys.INDEX_OFFSET)
_LONGEST_LEVEL, _LONGEST_GROUP_NAME, _MOST_LAYERS = 63, 256, 3  # as in the Workload's schema
_DNS_LABEL = r"[a-z0-9]([-a-z0-9]*[a-z0-9])?"
_LABEL_KEY = re.compile(rf"({_DNS_LABEL}(\.{_DNS_LABEL})*/)?[A-Za-z0-9]([-A-Za-z0-9_.]*[A-Za-z0-9])?")
_BOOLEANS = dict.fromkeys(("1", "t", "T", "true", "True", "TRUE"), True)
_BOOLEANS |= dict.fromkeys(("0", "f", "F", "false", "False", "FALSE"), False)


class _Layer(msgspec.Struct, forbid_unknown_fields=True):
    topology: str
    size: int


def annotations(template: Object) -> dict[str, str]:
    return {key: value for key, value in objects.annotations(template).items() if key in _ANNOTATIONS}


def has_mode(template: Object) -> bool:
    return not objects.annotations(template).keys().isdisjoint(MODES)


def implied_offset(template: Object, ranks: kind.Ranks | None) -> dict[str, str]:
    """The annotation for Pods that do not count from 0. The workers of a group are known to follow their leader."""
    stated = not objects.annotations(template).keys().isdisjoint((keys.INDEX_OFFSET, keys.POD_SET_GROUP))
    return {keys.INDEX_OFFSET: str(ranks.offset)} if ranks and ranks.offset and not stated else {}


def of(slot: kind.Slot) -> Object:
    """Empty if there is nothing to say. Raises Unreadable."""
    request = asked(slot)
    if slot.ranks:  # even with nothing asked, since a queue whose flavors all have a topology places every job
        request["podIndexLabel"] = slot.ranks.index_label
        if slot.ranks.sub_group_label:
            request |= {"subGroupIndexLabel": slot.ranks.sub_group_label, "subGroupCount": slot.ranks.sub_group_count}
    return request


def check(slots: Sequence[kind.Slot], before: Sequence[kind.Slot] = ()) -> None:
    """Raises Unreadable. What was accepted `before` passes, so that a job of an earlier release can still be edited."""
    if _stated(slots) == _stated(before):
        return
    groups: dict[str, list[kind.Slot]] = collections.defaultdict(list)
    for slot in slots:
        request = asked(slot)
        layers = request.get("podsetSliceRequiredTopologyConstraints")
        key, size = (
            (keys.SLICE_LAYERS, layers[0]["size"]) if layers else (keys.SLICE_SIZE, request.get("podSetSliceSize"))
        )
        if size and size > slot.count > 0:
            raise Unreadable(f"{_where(slot)}: {key} asks for slices of {size} Pods, and there are only {slot.count}")
        if name := request.get("podSetGroupName"):
            groups[name].append(slot)
    for name, members in groups.items() if len(slots) > 1 else ():  # a lone Pod's partner is another object
        _check_group(name, members)


def _stated(slots: Sequence[kind.Slot]) -> list[object]:
    return [(slot.name, slot.count, found) for slot in slots if (found := annotations(slot.template))]


def _check_group(name: str, members: Sequence[kind.Slot]) -> None:
    levels = [[annotations(slot.template).get(key) for key in MODES] for slot in members]
    if len(members) != 2:
        problem = f"must be on exactly 2 pod sets, and is on {len(members)}"
    elif all(slot.count != 1 for slot in members):
        problem = "needs a pod set of one Pod, to lead the other"
    elif levels[0] != levels[1]:
        problem = f"needs the same {keys.REQUIRED_TOPOLOGY} or {keys.PREFERRED_TOPOLOGY} on both pod sets"
    else:
        return
    raise Unreadable(f"{_where(members[0])}: {keys.POD_SET_GROUP} {name!r} {problem}")


def _where(slot: kind.Slot) -> str:
    return ".".join(map(str, (*slot.path, "metadata", "annotations")))


def asked(slot: kind.Slot) -> Object:
    if not (given := annotations(slot.template)):
        return {}
    try:
        for key, value in given.items():
            if not isinstance(value, str):
                raise Unreadable(f"{key} must be a string: put it in quotes")
        if offset(given) is None:
            raise Unreadable(f"{keys.INDEX_OFFSET} must be a whole number, not {given[keys.INDEX_OFFSET][:40]!r}")
        return _mode(given) | _slices(given) | _group(given)
    except Unreadable as error:
        raise Unreadable(f"{_where(slot)}: {error}") from None


def offset(given: dict[str, str]) -> int | None:
    """The index of a pod set's first Pod, or None if the annotation is not a number."""
    text = given.get(keys.INDEX_OFFSET, "0")
    return int(text) if re.fullmatch(r"[-+]?[0-9]{1,10}", text) else None


def _mode(given: dict[str, str]) -> Object:
    match [key for key in MODES if key in given]:
        case []:
            return {}
        case [keys.REQUIRED_TOPOLOGY as key]:
            return {"required": _level(given[key], key)}
        case [keys.PREFERRED_TOPOLOGY as key]:
            return {"preferred": _level(given[key], key)}
        case [key] if given[key] in _BOOLEANS:
            return {"unconstrained": _BOOLEANS[given[key]]}
        case [key]:
            raise Unreadable(f'{key} must be "true" or "false", not {given[key][:40]!r}')
        case several:
            raise Unreadable(f"give only one of {' and '.join(several)}")


def _level(text: str, key: str) -> str:
    if len(text) > _LONGEST_LEVEL or not _LABEL_KEY.fullmatch(text):
        raise Unreadable(f"{key} must name a node label of at most {_LONGEST_LEVEL} characters, not {text[:80]!r}")
    return text


def _slices(given: dict[str, str]) -> Object:
    single = [key for key in (keys.SLICE_TOPOLOGY, keys.SLICE_SIZE) if key in given]
    if keys.SLICE_LAYERS in given:
        if single:
            raise Unreadable(f"{keys.SLICE_LAYERS} cannot be used with {single[0]}")
        return {"podsetSliceRequiredTopologyConstraints": _layers(given[keys.SLICE_LAYERS])}
    if len(single) == 1:
        raise Unreadable(f"{keys.SLICE_TOPOLOGY} and {keys.SLICE_SIZE} go together")
    if not single:
        return {}
    return {
        "podSetSliceRequiredTopology": _level(given[keys.SLICE_TOPOLOGY], keys.SLICE_TOPOLOGY),
        "podSetSliceSize": objects.positive(given[keys.SLICE_SIZE], keys.SLICE_SIZE),
    }


def _layers(text: str) -> list[Object]:
    key = keys.SLICE_LAYERS
    try:
        layers = msgspec.json.decode(text, type=list[_Layer])
    except msgspec.DecodeError as error:
        example = '[{"topology": "example.com/rack", "size": 8}]'
        raise Unreadable(f"{key} must be a JSON list such as {example}: {str(error)[:200]}") from None
    if not 1 <= len(layers) <= _MOST_LAYERS:
        raise Unreadable(f"{key} must have 1 to {_MOST_LAYERS} entries, and has {len(layers)}")
    for index, layer in enumerate(layers):
        _level(layer.topology, f"{key}[{index}].topology")
        objects.positive(str(layer.size), f"{key}[{index}].size")
        if any(wider.topology == layer.topology for wider in layers[:index]):
            raise Unreadable(f"{key}[{index}].topology repeats {layer.topology}")
        if index and layers[index - 1].size % layer.size:
            raise Unreadable(f"{key}[{index}].size must divide {layers[index - 1].size}, the size before it")
    return [msgspec.structs.asdict(layer) for layer in layers]


def _group(given: dict[str, str]) -> Object:
    key = keys.POD_SET_GROUP
    if (name := given.get(key)) is None:
        return {}
    if not 0 < len(name) <= _LONGEST_GROUP_NAME or (name.isascii() and name.isdigit()):
        raise Unreadable(f"{key} must be a name of 1 to {_LONGEST_GROUP_NAME} characters that is not a number")
    if keys.REQUIRED_TOPOLOGY not in given and keys.PREFERRED_TOPOLOGY not in given:
        raise Unreadable(f"{key} needs {keys.REQUIRED_TOPOLOGY} or {keys.PREFERRED_TOPOLOGY}")
    return {"podSetGroupName": name}
