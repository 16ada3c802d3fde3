"""The form in which a suspendable kind is described, in `kinds.yaml` or by an admin in the configuration."""

import functools
from collections.abc import Iterable, Iterator
from importlib import resources
from typing import Annotated, Any, Literal

import msgspec
import yaml

from sluiceway.jobs import objects

_STEP = r"[A-Za-z0-9_-]+"
Field = Annotated[str, msgspec.Meta(pattern=rf"^{_STEP}(\.{_STEP})*$")]
Pattern = Annotated[str, msgspec.Meta(pattern=rf"^{_STEP}(\.({_STEP}|\*))*$")]
Name = Annotated[str, msgspec.Meta(pattern=r"^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$")]
Label = Annotated[str, msgspec.Meta(pattern=r"^([-a-z0-9.]{1,253}/)?[-A-Za-z0-9_.]{1,63}$")]


class _Strict(msgspec.Struct, frozen=True, rename="camel", forbid_unknown_fields=True):
    pass


class Test(_Strict, frozen=True):
    """A True condition, or a field that is among `in`, is not among `notIn`, or else is set and not zero."""

    condition: str = ""
    path: Pattern | None = None
    among: tuple[str | bool | int, ...] | None = msgspec.field(default=None, name="in")
    not_in: tuple[str | bool | int, ...] | None = None

    def __post_init__(self) -> None:
        if bool(self.condition) == bool(self.path):
            raise ValueError("give either `condition` or `path`")
        if sum((bool(self.condition), self.among is not None, self.not_in is not None)) > 1:
            raise ValueError("give at most one of `condition`, `in` and `notIn`")

    def holds(self, body: objects.Object) -> bool:
        if not self.path:
            return objects.condition(body, self.condition) is not None
        values = [value for _, value in objects.expand(body, objects.path(self.path))] or [""]
        if self.among is not None:
            return any(value in self.among for value in values)
        if self.not_in is not None:
            return any(value not in self.not_in for value in values)
        return any(values)


class Refusal(_Strict, frozen=True):
    when: Test
    because: str
    unless_elastic: bool = False


class Factor(_Strict, frozen=True):
    """A number in the job. Each bound is a number, or a field that counts if it is set."""

    path: Field
    default: Annotated[int, msgspec.Meta(ge=0)] = 1
    at_least: int | Field = 0
    at_most: int | Field | None = None


class PodSets(_Strict, frozen=True):
    """One pod set for each place that `at` reaches. The other fields are relative to that place."""

    at: Pattern
    name: Name | None = None
    name_from: Field | None = None
    template: Field = "template"
    count: tuple[Field | Factor, ...] = ()
    none_when: tuple[Test, ...] = ()

    def __post_init__(self) -> None:
        if self.name and (self.name_from or "*" in self.at):
            raise ValueError("`name` is for a single pod set: leave out `nameFrom`, and any `*` in `at`")


class FromOne(_Strict, frozen=True):
    pod_set: Name
    when: tuple[Test, ...] = ()


class Ranks(_Strict, frozen=True):
    """The labels by which the job's controller numbers the Pods of a pod set. Neighbours are placed side by side."""

    index_label: Label
    sub_group_label: Label | None = None
    sub_group_count: Field | None = None
    from_one: FromOne | None = None

    def __post_init__(self) -> None:
        if bool(self.sub_group_label) != bool(self.sub_group_count):
            raise ValueError("`subGroupLabel` and `subGroupCount` go together")


class RestartOn(_Strict, frozen=True):
    """The edits of a running job after which its controller would make new Pods beside the old."""

    fields: tuple[Field, ...]
    but: tuple[Pattern, ...] = msgspec.field(default=(), name="except")
    unless: tuple[Test, ...] = ()

    def holds(self, old: objects.Object, new: objects.Object) -> bool:
        return not any_holds(self.unless, new) and self._watched(old) != self._watched(new)

    def _watched(self, job: objects.Object) -> list[object]:
        job = objects.copy(job)
        for pattern in self.but:
            for at, _ in list(objects.expand(job, objects.path(pattern))):
                if isinstance(holder := objects.get(job, at[:-1]), dict):
                    del holder[at[-1]]
        return [objects.get(job, objects.path(field)) for field in self.fields]


class Description(_Strict, frozen=True, kw_only=True):
    name: str = ""
    group: Name
    version: Name
    kind: Annotated[str, msgspec.Meta(pattern=r"^[A-Z][A-Za-z0-9]*$")]
    plural: Name
    suspend: Field
    managed_by: Field | None = None
    controller_name: str = ""
    pod_sets: Annotated[tuple[PodSets, ...], msgspec.Meta(min_length=1)]
    order: tuple[str, ...] = ()
    ranks: Ranks | None = None
    children: tuple[Literal["batch/job", "ray.io/raycluster"], ...] = ()
    priority_class: Field | None = None
    finished: tuple[Test, ...] = ()
    failed: tuple[Test, ...] = ()
    message: Field | None = None
    active: tuple[Test, ...] = ()
    ready: tuple[Test, ...] = ()
    ignore: tuple[Test, ...] = ()
    refuse: tuple[Refusal, ...] = ()
    elastic: bool = False
    restart_on: RestartOn | None = None
    sent_to_worker: tuple[Field, ...] = ()


def count_fields(described: Description, job: objects.Object) -> Iterator[objects.Path]:
    """The places in the job that say how many Pods it has."""
    for pod_sets in described.pod_sets:
        factors = [Factor(given) if isinstance(given, str) else given for given in pod_sets.count]
        fields = [part for one in factors for part in (one.path, one.at_least, one.at_most) if isinstance(part, str)]
        fields += [test.path for test in pod_sets.none_when if test.path]
        for at, _ in objects.expand(job, objects.path(pod_sets.at)):
            yield from (at + objects.path(field) for field in fields)


def any_holds(tests: Iterable[Test], body: objects.Object) -> bool:
    return any(test.holds(body) for test in tests)


def read(data: Any) -> Description:
    """Raises msgspec.ValidationError, which names the field."""
    description = msgspec.convert(data, Description)
    return msgspec.structs.replace(
        description, name=description.name or f"{description.group}/{description.kind.lower()}"
    )


@functools.cache
def built_in() -> dict[str, Description]:
    """By their name in `integrations.frameworks`."""
    entries = yaml.safe_load(resources.files(__package__).joinpath("kinds.yaml").read_bytes())
    return {each.name: each for each in map(read, entries)}
