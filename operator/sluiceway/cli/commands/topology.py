"""`sluiceway topology`."""

from collections.abc import Collection
from typing import Annotated

import typer

from sluiceway.cli import options, output
from sluiceway.kube.blocking import connection


def topology(
    flavor: Annotated[str | None, typer.Argument(help="Default: every flavor that has a Topology.")] = None,
    *,
    level: Annotated[
        str | None, typer.Option(help="List the domains down to this level, such as rack or node.")
    ] = None,
    resource: Annotated[str | None, typer.Option(help="The resource to show. Default: a device, else cpu.")] = None,
    pod: Annotated[
        str | None, typer.Option(help="Count the pods that fit with these requests, such as gpu=8,cpu=16.")
    ] = None,
    form: output.Output = None,
    kubeconfig: options.Kubeconfig = None,
    context: options.Context = None,
    config_file: options.ConfigFile = None,
) -> None:
    """Show what is free in each block, rack and node, and how large a job still fits at each level."""
    from sluiceway.api import levels
    from sluiceway.cli.render import topology_text
    from sluiceway.cluster import loading
    from sluiceway.core import view
    from sluiceway.insight.reports import domains
    from sluiceway.insight.text import words

    with options.reporting_failures():
        seen = loading.load(connection.Connection(kubeconfig, context), None, config_file).situation(estimates=False)
        if hidden := [seen.hidden[kind] for kind in seen.hidden if kind in domains.KINDS_READ]:
            raise connection.Failure(f"You may not read {words.listed(hidden)}, so what is free cannot be worked out.")
        known = domains.flavors(seen)
        if flavor and flavor not in known:
            others = f" These have one: {words.listed(list(known), 10)}." if known else ""
            raise connection.Failure(f"Found no flavor {flavor} that has a Topology.{others}")
    chosen = [flavor] if flavor else list(known)
    covered = {name for each, room in view.headroom(seen.world).items() if each in chosen for name in room.resources}
    try:
        label = levels.find(level, {label for each in chosen for label in known[each]}) if level and chosen else None
    except ValueError as error:
        raise typer.BadParameter(f"{level!r} {error}", param_hint="--level") from error
    shown = resource and _whole_name(resource, covered)
    if shown and chosen and shown not in covered:
        raise typer.BadParameter(f"must be one that has quota: {', '.join(sorted(covered))}", param_hint="--resource")
    report = domains.report(seen, flavor, label, _requests(pod, covered) if pod and chosen else None)
    if form:
        output.dump(report, form)
        return
    having = [each for each in report.items if not shown or shown in (has.resource for has in each.resources)]
    for index, each in enumerate(having):
        output.show(*["\n"] * bool(index), topology_text.page(each, shown or each.resource))
    if not report.items:
        typer.echo("No flavor has a Topology.", err=True)


def _whole_name(word: str, known: Collection[str]) -> str:
    """gpu stands for the one resource whose name ends so."""
    found = [name for name in known if word.lower() in (name.lower(), name.rpartition("/")[2].lower())]
    return found[0] if len(found) == 1 else word


def _requests(text: str, known: Collection[str]) -> dict[str, int]:
    from sluiceway.api import quantity

    requests = {}
    for word, _, size in (part.partition("=") for part in text.split(",")):
        name = _whole_name(word.strip(), known)
        if "/" not in name and name not in ("cpu", "memory", "ephemeral-storage") and not name.startswith("hugepages-"):
            raise typer.BadParameter(f"{name!r} is no resource; write its whole name", param_hint="--pod")
        try:
            requests[name] = quantity.amount(name, size)
        except quantity.QuantityError as error:
            raise typer.BadParameter(f"write {name}=AMOUNT: {error}", param_hint="--pod") from error
        if requests[name] <= 0:
            raise typer.BadParameter(f"{name} must be above 0", param_hint="--pod")
    return requests
