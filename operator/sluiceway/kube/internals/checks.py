"""Checking that a library still calls what we replace."""

import importlib.metadata
import inspect
import pkgutil
import types
from collections.abc import Iterator, Mapping

from sluiceway.kube import errors


def require_uses(library: str, uses: Mapping[str, str]) -> None:
    """`uses` gives, for each `module:function`, the names that its code must mention or take as parameters."""
    for function, names in uses.items():
        try:
            code = inspect.unwrap(pkgutil.resolve_name(function)).__code__
        except (ImportError, AttributeError):
            raise changed(library, f"{function} is gone") from None
        if missing := sorted(set(names.split()).difference(_names(code))):
            raise changed(library, f"{function} no longer uses {', '.join(missing)}")


def changed(library: str, how: str) -> errors.SetupError:
    return errors.SetupError(
        f"{library} {importlib.metadata.version(library)} does not work with this Sluiceway ({how}): "
        "install the version in Sluiceway's constraints.txt."
    )


def _names(code: types.CodeType) -> Iterator[str]:
    yield from (*code.co_names, *code.co_varnames, *code.co_cellvars)
    for constant in code.co_consts:
        if isinstance(constant, types.CodeType):
            yield from _names(constant)
