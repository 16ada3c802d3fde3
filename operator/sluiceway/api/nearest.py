"""The name that somebody may have meant."""

import difflib
from collections.abc import Iterable


def short_name(name: str) -> str:
    """`gpu` for nvidia.com/gpu, and a LocalQueue's name without its namespace."""
    return name.rpartition("/")[2]


def among(word: str, known: Iterable[str]) -> str | None:
    names = sorted(known)
    word = word.strip().lower()
    by_short_name = {short_name(name).lower(): name for name in reversed(names)}
    if word in by_short_name:
        return by_short_name[word]
    if close := difflib.get_close_matches(word, names, n=1):
        return close[0]
    close = difflib.get_close_matches(short_name(word), by_short_name, n=1)
    return by_short_name[close[0]] if close else None


def hint(word: str, known: Iterable[str]) -> str:
    """For the end of a sentence."""
    close = among(word, known)
    return f" (did you mean {close}?)" if close else ""
