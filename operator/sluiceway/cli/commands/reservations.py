"""`sluiceway reservations`."""

import dataclasses
import time
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from sluiceway.cli import options, output
from sluiceway.kube.blocking import connection

if TYPE_CHECKING:
    from sluiceway.cluster import loading


def reservations(
    name: Annotated[str | None, typer.Argument(help="Default: all of them.")] = None,
    *,
    file: Annotated[
        Path | None,
        typer.Option(
            "--filename", "-f", allow_dash=True, help="Show what those in this file would do. It stores nothing."
        ),
    ] = None,
    form: output.Output = None,
    kubeconfig: options.Kubeconfig = None,
    context: options.Context = None,
    config_file: options.ConfigFile = None,
) -> None:
    """Show what Reservations set aside, and which running jobs are in their way."""
    from sluiceway.api import nearest
    from sluiceway.cli.render import reservation_text
    from sluiceway.cluster import loading
    from sluiceway.insight.reports import reservations as listing
    from sluiceway.insight.text import words

    with options.reporting_failures():
        cluster = connection.Connection(kubeconfig, context)
        loaded = loading.load(cluster, None, config_file)
        if "Reservation" in loaded.hidden:
            raise connection.Failure("You may not list reservations. `queues` shows those that bear on your queues.")
        names = [name] if name else []
        if file:
            loaded, proposed = _with_file(cluster, loaded, file)
            names = names or proposed
        seen = loaded.situation(estimates=False)
        if file and not seen.complete:
            hidden = words.listed(list(seen.hidden.values()))
            raise connection.Failure(
                f"You may not read {hidden}, so this cannot be worked out. The role sluiceway-viewer may."
            )
        known = seen.world.catalog.reservations
        if name and name not in known:
            raise connection.Failure(f"Found no Reservation {name}{nearest.hint(name, known)}.")
    report = listing.report(seen, names, ["Nothing was stored."] if file else [])
    if form:
        output.dump(report, form)
    elif report.items:
        output.show(reservation_text.page(report.items))
    else:
        typer.echo("There are no Reservations.", err=True)
    if not form:
        output.notes(report.notes)
    if file and any(row.phase == "Invalid" for row in report.items):
        raise typer.Exit(1)


def _with_file(
    cluster: connection.Connection, loaded: "loading.Loaded", file: Path
) -> tuple["loading.Loaded", list[str]]:
    """As if they had been applied. Returns their names, too."""
    import msgspec

    from sluiceway.api import models, strict, times
    from sluiceway.cli import subjects
    from sluiceway.cluster import loading

    stored = {body["metadata"]["name"]: body for body in loaded.objects if body["kind"] == "Reservation"}
    proposed = {}
    for document in (found for found in subjects.read(file) if found.manifest["kind"] == "Reservation"):
        given = {"metadata": {"name": document.manifest["metadata"].get("name")}, "spec": document.manifest.get("spec")}
        try:
            model = strict.decode(given, models.Reservation, [])
        except ValueError as error:
            raise connection.Failure(f"{document.where}: {error}") from error
        name = model.metadata.name
        new = {"name": name, "uid": f"~{name}", "creationTimestamp": times.stamp(time.time())}
        metadata = stored[name]["metadata"] if name in stored else new
        spec = msgspec.json.decode(msgspec.json.encode(model.spec))
        proposed[name] = {"kind": "Reservation", "metadata": metadata, "spec": spec}
    if not proposed:
        raise connection.Failure(f"{file}: it has no Reservation")
    others = [
        body for body in loaded.objects if body["kind"] != "Reservation" or body["metadata"]["name"] not in proposed
    ]
    changed = dataclasses.replace(loaded, objects=[*others, *proposed.values()])
    if changed.lacks_nodes():
        loading.read_nodes(cluster, changed)
    return changed, list(proposed)
