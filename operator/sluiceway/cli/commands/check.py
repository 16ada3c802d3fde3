"""`sluiceway check`."""

import time
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from sluiceway.api import printable
from sluiceway.cli import options, output
from sluiceway.kube.blocking import connection

if TYPE_CHECKING:
    from sluiceway.api import config
    from sluiceway.cluster import loading
    from sluiceway.manifests.checking import findings


def check(
    *,
    paths: Annotated[
        list[Path],
        typer.Option("--filename", "-f", allow_dash=True, help="A file or a directory. - is standard input."),
    ],
    recursive: Annotated[bool, typer.Option("--recursive", "-R", help="Also the directories inside them.")] = False,
    with_cluster: Annotated[
        bool, typer.Option("--cluster", help="Also say what applying them to the cluster would do. Changes nothing.")
    ] = False,
    strict: Annotated[bool, typer.Option("--strict", help="Exit with 1 after a warning too.")] = False,
    namespace: options.Namespace = None,
    form: output.Output = None,
    kubeconfig: options.Kubeconfig = None,
    context: options.Context = None,
    config_file: options.ConfigFile = None,
) -> None:
    """Check manifests by the rules of the API server and the operator, with no cluster. Exits with 1 on an error."""
    from sluiceway.api import times
    from sluiceway.cli import manifest_files
    from sluiceway.insight import shapes
    from sluiceway.insight.text import words
    from sluiceway.manifests import located
    from sluiceway.manifests.checking import files, review

    with options.reporting_failures():
        cluster = connection.Connection(kubeconfig, context) if with_cluster or kubeconfig or context else None
        given = files.Files(namespace or (cluster.namespace if cluster else "default"))
        for path in manifest_files.expanded(paths, recursive=recursive):
            try:
                given.add(str(path), manifest_files.content(path))
            except located.Unreadable as error:
                given.add_unreadable(str(path), error)
        if not (given.objects or given.findings or given.settings):
            raise connection.Failure(f"found no manifests in {', '.join(map(str, paths))}")
        loaded = _load(cluster, config_file, {manifest.kind for manifest in given.objects}) if cluster else None
        settings = loaded.config if loaded and loaded.config_source else _settings(config_file)

    now = time.time()
    found = review.of(given, settings, review.Cluster(loaded.objects, loaded.hidden) if loaded else None, now)
    hidden = list(loaded.hidden.values()) if loaded else []
    notes = (
        [f"You may not read {words.listed(hidden, len(hidden))}, so what depends on that was not checked."]
        if hidden
        else []
    )
    if not given.whole:
        notes.append("Since a file could not be read, the objects were not compared with each other.")
    errors = sum(finding.severity == "error" for finding in found)
    if form:
        output.dump(
            shapes.Report(kind="FindingList", time=times.stamp(now), hidden=hidden, notes=notes, items=found), form
        )
    else:
        for finding in found:
            typer.echo(_line(finding))
        counts = f"{words.counted(errors, 'error')}, {words.counted(len(found) - errors, 'warning')}"
        where = f"against {cluster.server}" if cluster else "with no cluster"
        typer.echo(printable.plain(f"Checked {words.counted(len(given.objects), 'object')} {where}: {counts}."))
        output.notes(notes)
    if errors or (strict and found):
        raise typer.Exit(1)


def _line(finding: "findings.Finding") -> str:
    """As compilers write it, so that editors and CI systems link to the line."""
    where = ":".join(str(part) for part in (finding.file, finding.line) if part) or "in the cluster"
    return printable.plain(": ".join(filter(None, (where, finding.severity, finding.object, finding.message))))


def _settings(file: Path | None) -> "config.Configuration | None":
    from sluiceway.api import config

    try:
        return config.load(file)[0] if file else None
    except config.ConfigError as error:
        raise connection.Failure(str(error)) from error


def _load(cluster: connection.Connection, config_file: Path | None, kinds: set[str]) -> "loading.Loaded":
    """With the Nodes in any case, and with what manifests of these kinds can replace or name."""
    from sluiceway.api import resources
    from sluiceway.cluster import loading
    from sluiceway.manifests.checking import storing

    loaded = loading.load(cluster, None, config_file, with_usage=True)
    if "Node" not in loaded.hidden and all(listing.resource is not resources.NODES for listing in loaded.listings):
        loading.read_nodes(cluster, loaded)
    if kinds & {"AdmissionCheck", *storing.OF_CHECKS}:
        for resource in storing.OF_CHECKS.values():
            loading.read_if_allowed(cluster, resource, loaded)
    return loaded
