import json
import random

import msgspec
import pytest
import yaml

from sluiceway.api import limits, nesting

TEXTS = ("", "[[[{", "]}", '"', "\\", '\\"[', '\\\\"', "\n", "é{", '""')


def depth(value):
    inner = list(value.values()) if isinstance(value, dict) else value
    return 1 + max(map(depth, inner), default=0) if isinstance(inner, list) else 0


def cut(value, levels):
    if not isinstance(value, dict | list):
        return value
    if not levels:
        return None
    if isinstance(value, list):
        return [cut(inner, levels - 1) for inner in value]
    return {key: cut(inner, levels - 1) for key, inner in value.items()}


def document(chance, levels):
    value = chance.choice(TEXTS)
    for _ in range(levels):
        items = [value, *(chance.choice((*TEXTS, 1, None)) for _ in range(chance.randrange(3)))]
        chance.shuffle(items)
        value = chance.choice((items, {chance.choice(TEXTS) + str(n): item for n, item in enumerate(items)}))
    return value


@pytest.mark.parametrize("levels", [0, 1, 98, 99, 100, 108, 109, 110, 200])
def test_brackets_and_quotes_in_strings_are_no_levels(levels):
    chance = random.Random(levels)
    for _ in range(20):
        value = [document(chance, levels), {"sibling": "kept"}, document(chance, levels)]
        encoded = json.dumps(value, indent=chance.choice((None, 0)), ensure_ascii=chance.random() < 0.5).encode()
        assert nesting.too_deep(encoded) == (depth(value) > limits.NESTING)
        assert nesting.decode(encoded) == cut(value, limits.NESTING + 10)


def test_an_object_that_lost_a_part_is_still_too_deep_and_its_neighbours_are_whole():
    deep = b'{"a":' * 9990 + b"1" + b"}" * 9990
    first, second = nesting.decode(b'{"items":[%s,{"b":[2]}]}' % deep)["items"]
    assert nesting.too_deep(msgspec.json.encode(first))
    assert second == {"b": [2]}


@pytest.mark.parametrize("broken", [b"[" * 100_000, b"[" * 200 + b'"' + b"[" * 100_000, b"]" * 200 + b"[" * 5000])
def test_broken_json_is_an_ordinary_error(broken):
    with pytest.raises(msgspec.DecodeError):
        nesting.decode(broken)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("&a [*a]", "nested more than 100 levels"),
        ("- &a0 []\n" + "".join(f"- &a{n + 1} [*a{n}]\n" for n in range(1200)), "nested more than 100 levels"),
        ("- &a0 []\n" + "".join(f"- &a{n + 1} [*a{n}, *a{n}]\n" for n in range(50)), "too large"),
    ],
    ids=["endless", "a chain", "doubling"],
)
def test_what_aliases_stand_for_is_bounded(text, cause):
    with pytest.raises(ValueError, match=cause):
        nesting.check_parsed([yaml.safe_load(text)], len(text))
