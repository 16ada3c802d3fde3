"""Where a workload's pods were placed, or why the nodes have no room for them."""

from collections.abc import Iterator, Mapping

import msgspec

from sluiceway.api import levels, placements, times
from sluiceway.core import view
from sluiceway.insight import shapes, situation
from sluiceway.insight.explain import making_room
from sluiceway.insight.reports import rows
from sluiceway.insight.shapes import Action, Remedy
from sluiceway.insight.text import words

_ABOUT_ROOM = (
    view.Cause.NO_PLACEMENT,
    view.Cause.INSUFFICIENT_QUOTA,
    view.Cause.HELD_FOR_ANOTHER,
    view.Cause.BEHIND_BLOCKED_HEAD,
    view.Cause.NEVER_FITS,
)


def of(seen: situation.Situation, entry: view.WorkloadState) -> list[shapes.Placed]:
    """It needs only the Workload. With the Nodes, it also names the racks that the hosts are in."""
    admission = entry.assumed.admission if entry.assumed else entry.record.status.admission
    found = []
    for each in admission.pod_set_assignments if admission and entry.charge else ():
        if (placement := placements.read(each.topology_assignment)) and placement.leaves:
            flavors, known = sorted(each.flavors.values()), view.placed_flavors(seen.world)
            flavor = next((name for name in flavors if name in known), flavors[0] if flavors else "")
            labels, paths = _whole_paths(seen, flavor, placement)
            spread = [_spread(label, [path[: depth + 1] for path in paths]) for depth, label in enumerate(labels)]
            pods = sum(count for _, count in placement.leaves)
            summary = f"{words.counted(pods, 'pod')} in {'; '.join(map(_spread_text, spread))}"
            found.append(shapes.Placed(pod_set=each.name, flavor=flavor, pods=pods, levels=spread, summary=summary))
    return found


def obstacles(seen: situation.Situation, entry: view.WorkloadState, cause: view.Cause | None) -> list[shapes.NoRoom]:
    """One for each topology flavor that the workload may use, and that has no room for it now."""
    if cause not in _ABOUT_ROOM or not seen.world.uses_topology:
        return []
    found = [_no_room(seen, unplaced) for unplaced in view.why_unplaced(seen.world, entry)]
    if cause is view.Cause.NO_PLACEMENT and not entry.charge:
        return [_with_nodes_to_clear(seen, entry, no_room) for no_room in found]
    return found


def remedies(found: list[shapes.NoRoom], cause: view.Cause | None) -> Iterator[Remedy]:
    possible = [each for each in found if each.fits_when_empty]
    if cause is view.Cause.NO_PLACEMENT and possible:
        choices = [_wanted(each) for each in possible]
        yield Remedy(Action.WAIT, f"Wait for {', or for '.join(choices)}.")
    elif found and not possible:
        wider = ", or let them spread over a wider level" if any(each.level for each in found) else ""
        if rules := sorted({rule for no_room in found for rule in no_room.rules}):
            yield Remedy(Action.FIX, f"Ask for fewer pods, or do without {words.listed(rules)}.")
        elif any(no_room.best_domain or no_room.fit or no_room.ruled_out for no_room in found):
            yield Remedy(Action.FIX, f"Ask for fewer or smaller pods{wider}.")
        yield Remedy(Action.RAISE_QUOTA, f"An admin can add nodes to flavor {found[0].flavor}.")


def notes(seen: situation.Situation, entry: view.WorkloadState, found: list[shapes.NoRoom]) -> list[str]:
    """The nodes that it is kept off."""
    record = entry.record
    refusing = [node for node in record.status.avoided_nodes if times.seconds(node.until) > seen.now]
    lines = [
        f"It avoids {node.name} until {node.until}, where its Pods could not start: {node.message.removesuffix('.')}."
        for node in refusing[-rows.SHOWN :]
    ]
    failing = {node for no_room in found for node in view.failing_nodes(seen.world, no_room.flavor)}
    minded = sorted((node.name, node.until) for node in failing if node.namespace in (None, record.namespace))
    for name, until in minded[: rows.SHOWN]:
        lines.append(f"Node {name} is avoided until {until}, since several jobs failed on it in a row.")
    return lines


def _whole_paths(
    seen: situation.Situation, flavor: str, placement: placements.Placement
) -> tuple[tuple[str, ...], list[placements.Values]]:
    """An assignment names only the hosts. Where one of them is unknown or ambiguous, that is all there is to say."""
    stored, labels = [values for values, _ in placement.leaves], view.placed_flavors(seen.world).get(flavor, ())
    if len(labels) > len(placement.levels):
        by_host: dict[placements.Values, list[placements.Values]] = {}
        for domain in view.domains(seen.world, flavor):
            if len(domain.path) == len(labels):
                by_host.setdefault(domain.path[-1:], []).append(domain.path)
        if all(len(by_host.get(values, ())) == 1 for values in stored):
            return labels, [by_host[values][0] for values in stored]
    return placement.levels, stored


def _spread(label: str, paths: list[placements.Values]) -> shapes.Spread:
    domains = list(dict.fromkeys(paths))
    return shapes.Spread(label, len(domains), [path[-1] for path in domains[: rows.SHOWN]])


def _spread_text(spread: shapes.Spread) -> str:
    more = [f"{spread.count - 4} more"] if spread.count > 4 else []
    named = words.listed(spread.first[:4] + more)
    return f"{words.counted(spread.count, levels.short_name(spread.level))} ({named})"


def _no_room(seen: situation.Situation, unplaced: view.Unplaced) -> shapes.NoRoom:
    held = view.holders(seen.world, unplaced.flavor, unplaced.best)
    scarce = unplaced.lacking or unplaced.per_pod

    def part(amounts: Mapping[str, int]) -> float:
        return sum(amounts.get(resource, 0) / size for resource, size in scarce.items() if size)

    holding = [entry for entry, amounts in held.workloads.items() if part(amounts)]
    holding.sort(key=lambda entry: (-part(held.workloads[entry]), entry.order))
    return shapes.NoRoom(
        pod_set=unplaced.pod_set,
        flavor=unplaced.flavor,
        level=unplaced.level if unplaced.best else None,
        pods=unplaced.pods,
        fit=unplaced.fitting,
        fits_when_empty=unplaced.fits_when_empty,
        best_domain=list(unplaced.best),
        lacking=words.amounts(unplaced.lacking),
        holders=rows.some(seen, holding),
        other_pods=words.amounts({name: size for name, size in held.foreign.items() if name in scarce}),
        ruled_out=dict(unplaced.ruled_out),
        rules=list(unplaced.rules),
        summary=_summary(unplaced),
    )


def _with_nodes_to_clear(seen: situation.Situation, entry: view.WorkloadState, no_room: shapes.NoRoom) -> shapes.NoRoom:
    queue = seen.queue_of(entry)
    found = view.cheapest_to_clear(seen.world, queue, entry, no_room.flavor, seen.now) if queue else None
    if queue is None or found is None:
        return no_room
    summary = f"{no_room.summary} {making_room.to_clear(seen, queue, found)}"
    return msgspec.structs.replace(no_room, nodes_to_clear=found.nodes, summary=summary)


def _summary(unplaced: view.Unplaced) -> str:
    if not unplaced.nodes:
        return f"Flavor {unplaced.flavor} has no node that is Ready, schedulable, and has the labels of every level."
    pods, lacking = words.counted(unplaced.pods, "pod"), _amounts(words.amounts(unplaced.lacking))
    short = f", and lacks {lacking}" if lacking else ""
    if unplaced.best:
        kind = levels.short_name(unplaced.level)
        best = f"The best {kind}, {'/'.join(unplaced.best)}, has room for {unplaced.fitting}{short}."
        text = f"No {kind} of flavor {unplaced.flavor} has room for {pods}. {best}"
    else:
        text = f"Flavor {unplaced.flavor} has room for {unplaced.fitting} of {pods}{short}."
    if unplaced.rules:
        text += f" More would fit but for {words.listed(list(unplaced.rules))}."
    return text if unplaced.fits_when_empty else f"{text} They would not fit if no workload ran, either."


def _wanted(no_room: shapes.NoRoom) -> str:
    where = f"flavor {no_room.flavor}"
    if no_room.level:
        kind = levels.short_name(no_room.level)
        where = f"{'/'.join(no_room.best_domain)}, or as much room in another {kind} of {where}"
    return f"{_amounts(no_room.lacking)} to be freed in {where}" if no_room.lacking else f"room in {where}"


def _amounts(amounts: Mapping[str, shapes.Amount]) -> str:
    return words.listed([f"{amount.text} {resource}" for resource, amount in amounts.items()])
