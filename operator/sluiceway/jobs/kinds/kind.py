"""Reading a suspendable job through its description. A kind that needs code overrides a method here."""

import math
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from sluiceway.api import names
from sluiceway.api.resources import Resource
from sluiceway.jobs import objects
from sluiceway.jobs.kinds import description
from sluiceway.jobs.objects import Object, Unreadable

MAX_POD_SETS = 18
DNS_LABEL = re.compile(r"[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?")


@dataclass(frozen=True, slots=True)
class Ranks:
    """How a pod set's Pods are numbered: from `offset` in each of its equal sub-groups."""

    index_label: str
    sub_group_label: str = ""
    sub_group_count: int = 1
    offset: int = 0


@dataclass(slots=True)
class Slot:
    """A pod set as the job states it: `count` pods like `template`, which the job keeps at `path`."""

    name: str
    count: int
    template: Object
    path: objects.Path = ()
    min_count: int | None = None
    uncapped_count: int | None = None
    """The count without its upper bounds, which is what Kueue and earlier releases may have reserved."""
    ranks: Ranks | None = None


class Reference(NamedTuple):
    resource: Resource
    namespace: str
    name: str


class Kind:
    controller_labels: tuple[str, ...] = ()
    """Template labels that belong to the job's own controller."""
    restores_while_running = True
    """Whether the write that suspends the job may also edit its templates."""
    patches_status = False
    derived = False
    """Whether its templates are worked out rather than read. Any edit stops such a job, so it runs as it started."""
    leaves_children = False
    """Whether its controller may leave a child running after the job is suspended."""
    refers_to: tuple[Resource, ...] = ()
    """The kinds of object that it takes its templates from. Whoever reads the cluster puts them in `known`."""
    makes: Resource | None = None
    """The kind of child that its controller makes even while it is suspended. The operator puts them in `made`."""

    def __init__(self, described: description.Description) -> None:
        self.described = described
        self.resource = Resource(described.group, described.version, described.plural, described.kind, namespaced=True)
        self.known: dict[Reference, Object] = {}
        self.made: dict[tuple[str, str], Object] = {}
        """By the namespace and the UID of the job."""
        self._suspend = objects.path(described.suspend)

    def suspended(self, job: Object) -> bool:
        return objects.get(job, self._suspend) is True

    def set_suspended(self, job: Object, suspended: bool) -> None:
        objects.put(job, self._suspend, suspended)

    def runs_on_a_worker(self, job: Object) -> bool:
        """Its own controller leaves it alone, and MultiKueue writes its status."""
        field = self.described.managed_by
        return field is not None and objects.get(job, objects.path(field)) == names.MULTIKUEUE_CONTROLLER

    def leave_to_a_worker(self, job: Object) -> None:
        field = objects.path(self.described.managed_by or "")
        if field and (objects.get(job, field) or "") in ("", self.described.controller_name):
            objects.put(job, field, names.MULTIKUEUE_CONTROLLER)

    def slots(self, job: Object) -> list[Slot]:
        """Raises Unreadable."""
        slots = list(self._slots(job))
        taken = [slot.name for slot in slots]
        if not 1 <= len(slots) <= MAX_POD_SETS:
            places = ", ".join(each.at for each in self.described.pod_sets)
            raise Unreadable(f"a queued job needs 1 to {MAX_POD_SETS} pod sets, and has {len(slots)} at {places}")
        for slot in slots:
            if not DNS_LABEL.fullmatch(slot.name):
                raise Unreadable(f"the pod set name {slot.name[:80]!r} is not a DNS label")
            if taken.count(slot.name) > 1:
                raise Unreadable(f"two pod sets are named {slot.name!r}")
            if not isinstance(objects.get(slot.template, ("spec",)), dict):
                raise Unreadable(f"there is no pod template at {_dotted(slot.path)}")
            if slot.count >= 2**31:
                raise Unreadable(f"pod set {slot.name!r} has more than {2**31 - 1} pods")
        order = self.described.order
        return sorted(slots, key=lambda slot: order.index(slot.name) if slot.name in order else len(order))

    def _slots(self, job: Object) -> Iterator[Slot]:
        for sets in self.described.pod_sets:
            template = objects.path(sets.template)
            for at, item in objects.expand(job, objects.path(sets.at)):
                name = sets.name or (objects.get(item, objects.path(sets.name_from)) if sets.name_from else at[-1])
                count = math.prod(factor(job, at, each) for each in sets.count)
                count = 0 if description.any_holds(sets.none_when, item) else count
                uncapped = math.prod(factor(job, at, each, capped=False) for each in sets.count)
                named = "" if name is None else str(name).lower()
                ranks = self._ranks(job, at, named)
                yield Slot(named, count, objects.get(item, template), at + template, None, uncapped, ranks)

    def _ranks(self, job: Object, at: objects.Path, pod_set: str) -> Ranks | None:
        if (ranks := self.described.ranks) is None:
            return None
        late = ranks.from_one
        from_one = late and late.pod_set == pod_set and (not late.when or description.any_holds(late.when, job))
        sub_groups = factor(job, at, ranks.sub_group_count) if ranks.sub_group_count else 1
        return Ranks(ranks.index_label, ranks.sub_group_label or "", sub_groups, 1 if from_one else 0)

    def stored(self, job: Object, slot: Slot) -> Object | None:
        """The template to edit and hand to `store`. None if the job leaves it to its controller."""
        template: Object | None = objects.get(job, slot.path)
        return template

    def store(self, job: Object, slot: Slot, template: Object) -> None:
        objects.put(job, slot.path, template)

    def reference(self, job: Object) -> Reference | None:
        return None

    def referred(self, job: Object) -> Object:
        """Raises Absent."""
        reference = self.reference(job)
        assert reference
        if reference not in self.known:
            raise objects.Absent(f"{reference.resource.kind} {reference.name[:253]!r} was not found")
        return self.known[reference]

    def made_for(self, job: Object) -> Object | None:
        metadata = job["metadata"]
        return self.made.get((metadata.get("namespace", ""), metadata.get("uid", "")))  # a new job has no UID yet

    def lagging_child(self, job: Object) -> tuple[Object, Object] | None:
        """A child that has not followed the job's start or stop: as it is, and as it should be."""
        return None

    def tidy(self, job: Object) -> None:
        """Make the fields that must agree do so, in a job that someone else is writing."""

    def carry_over(self, old: Object, new: Object) -> None:
        """Put back what the admission added to a running job. `kubectl apply` drops whatever is inside a list."""

    def restarts(self, old: Object, new: Object) -> bool:
        return self.described.restart_on is not None and self.described.restart_on.holds(old, new)

    def ignored(self, job: Object) -> bool:
        return description.any_holds(self.described.ignore, job)

    def check(self, job: Object) -> None:
        """Raises Unreadable if the job cannot be queued as it is."""
        for refusal in self.described.refuse:
            if refusal.when.holds(job) and not (refusal.unless_elastic and self.asks_to_be_elastic(job)):
                raise Unreadable(refusal.because)

    @staticmethod
    def asks_to_be_elastic(job: Object) -> bool:
        return objects.annotations(job).get(names.ELASTIC_JOB) == "true"

    def live_clusters(self, job: Object) -> list[str]:
        """The RayClusters whose counts stand for those of the running job."""
        return []

    def check_update(self, old: Object, new: Object) -> None:
        """Raises Unreadable for a change that only this kind forbids."""

    def priority_class(self, job: Object) -> str:
        """The PriorityClass that outranks those of the templates."""
        field = self.described.priority_class
        return str(objects.get(job, objects.path(field)) or "") if field else ""

    def outcome(self, job: Object) -> tuple[str, str] | None:
        """The reason and the message, once the job has finished."""
        test = next((test for test in self.described.finished if test.holds(job)), None)
        if test is None:
            return None
        if self.described.message:
            message = objects.get(job, objects.path(self.described.message))
        else:
            message = objects.get(objects.condition(job, test.condition), ("message",))
        return "Failed" if description.any_holds(self.described.failed, job) else "Succeeded", str(message or "")

    def active(self, job: Object) -> bool:
        return description.any_holds(self.described.active, job)

    def acknowledges_stop(self, job: Object) -> bool:
        """Whether the status of a job that was active, and is no longer, shows that its controller saw it suspended."""
        return True

    def vouches_for_pods(self, job: Object) -> bool:
        """Whether the finished job's status proves that its Pods have ended."""
        return False

    def is_ending(self, job: Object) -> bool:
        """Whether its outcome is settled, and its controller has yet to declare it."""
        return False

    def unblock_stop(self, job: Object) -> Object | None:
        """The status patch without which the controller would ignore that the job is suspended."""
        return None

    def exiting_until(self, job: Object) -> float:
        """If pods of the suspended job are still on their way out, the time after which they count as gone."""
        return 0.0

    def ready(self, job: Object) -> bool:
        # With nothing to go by, a started job must not be evicted for pods that never became ready.
        return description.any_holds(self.described.ready, job) or not self.described.ready

    def ready_with(self, job: Object, counts: Mapping[str, int]) -> bool:
        """For an elastic job, which must not be evicted for Pods beyond these that wait for quota."""
        return self.ready(job)

    def still_needed(self, job: Object) -> dict[str, int]:
        """For each pod set that has done part of its work, the most pods it will ever run again."""
        return {}

    def resize(self, job: Object, counts: Mapping[str, int]) -> None:
        """Set the counts of pod sets that may be admitted in part."""

    def unlock_templates(self, job: Object) -> Object | None:
        """The status patch that must come before the suspended job's templates can be edited."""
        return None


def children_of(kinds: Iterable[Kind]) -> dict[tuple[str, str], Kind]:
    """By group and kind, those through which the given kinds make their Pods."""
    described = (description.built_in()[name] for each in kinds for name in each.described.children)
    return {(each.group, each.kind): Kind(each) for each in described}


def factor(job: Object, at: objects.Path, given: str | description.Factor, *, capped: bool = True) -> int:
    """A count at a place in the job. Raises Unreadable."""

    def number(field: int | str | None) -> int | None:
        if not isinstance(field, str):
            return field
        place = at + objects.path(field)
        value: object = objects.get(job, place)
        if value is None or (type(value) is int and value >= 0):
            return value
        raise Unreadable(f"{_dotted(place)} must be a whole number that is not negative")

    bounded = description.Factor(given) if isinstance(given, str) else given
    value, most = number(bounded.path), number(bounded.at_most) if capped else None
    count = bounded.default if value is None else value
    return max(count if most is None else min(count, most), number(bounded.at_least) or 0)


def _dotted(at: objects.Path) -> str:
    return ".".join(map(str, at))
