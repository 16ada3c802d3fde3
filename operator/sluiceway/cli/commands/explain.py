"""`sluiceway explain`."""

from pathlib import Path
from typing import Annotated

import typer

from sluiceway.cli import completion, options, output
from sluiceway.kube.blocking import connection

BLOCKED_STATUS = 3


def explain(
    target: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[TYPE/NAME | TYPE NAME | NAME | NAMESPACE/NAME]",
            help="Such as job/train or workload/job-train-1a2b3.",
            autocompletion=completion.jobs,
        ),
    ] = None,
    *,
    files: Annotated[
        list[Path] | None,
        typer.Option("--filename", "-f", allow_dash=True, help="Jobs that are not submitted yet. - is standard input."),
    ] = None,
    namespace: options.Namespace = None,
    estimates: output.Estimates = True,
    form: output.Output = None,
    kubeconfig: options.Kubeconfig = None,
    context: options.Context = None,
    config_file: options.ConfigFile = None,
) -> None:
    """Say why a job waits, when it will start, and what would help. Exits with 3 if waiting alone will not start it."""
    words = [part for word in target or () for part in word.split("/")]
    if bool(words) == bool(files) or len(words) > 3 or len(target or ()) > 2 or not all(words):
        raise typer.BadParameter("name one job, as in job/NAME, or give a file with -f")

    from sluiceway.api import times
    from sluiceway.cli import past_subjects, subjects
    from sluiceway.cli.render import explanation_text
    from sluiceway.cluster import asking, targets
    from sluiceway.insight import shapes

    with options.reporting_failures():
        documents = [document for file in files or () for document in subjects.read(file)]
        cluster = connection.Connection(kubeconfig, context)
        namespace, named = targets.read(cluster, ["/".join(words)] if words else [], namespace)
        source = asking.Source(cluster, namespace, config_file, estimates=estimates)
        report = past_subjects.named(source, *named[0]) if named else subjects.proposed(source, documents, namespace)
    found, now = report.items, times.seconds(report.time)
    if form:
        output.dump(report, form)
    else:
        for index, each in enumerate(found):
            output.show(*["\n"] * bool(index), explanation_text.page(each, now, proposed=bool(files)))
        output.notes(report.notes)
    if any(each.workload.state is shapes.State.BLOCKED for each in found):
        raise typer.Exit(BLOCKED_STATUS)
