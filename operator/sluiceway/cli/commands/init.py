"""`sluiceway init`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from sluiceway.cli import options, output
from sluiceway.kube.blocking import connection

if TYPE_CHECKING:
    from sluiceway.manifests.first import pools


def init(
    teams_file: Annotated[
        Path,
        typer.Argument(metavar="TEAMS", allow_dash=True, help="A file with a line such as `vision: 3` for each team."),
    ],
    *,
    nodes_file: Annotated[
        Path | None,
        typer.Option(
            "--nodes", allow_dash=True, help="What `kubectl get nodes -o json` printed. Default: the cluster's nodes."
        ),
    ] = None,
    cohort: Annotated[str, typer.Option(help="The name of the cohort that the teams form.")] = "shared",
    flavor_label: Annotated[
        str, typer.Option(help="Make a flavor for each value of this node label. Default: one for each GPU model.")
    ] = "",
    levels: Annotated[
        list[str] | None,
        typer.Option(
            "--level", help="A node label such as a rack's. Repeat it, widest first. Default: the usual ones."
        ),
    ] = None,
    kubeconfig: options.Kubeconfig = None,
    context: options.Context = None,
) -> None:
    """Print manifests that share the nodes among some teams: flavors, queues, role bindings and a policy."""
    from sluiceway.api import nearest, nodes, resources
    from sluiceway.cli import manifest_files
    from sluiceway.manifests import node_lists
    from sluiceway.manifests.first import pools, teams, text
    from sluiceway.simulation import node_objects

    if why := teams.objection(cohort):
        raise typer.BadParameter(why, param_hint="--cohort")
    wishes = pools.Wishes(flavor_label, tuple(dict.fromkeys(levels or ())))
    with options.reporting_failures():
        with manifest_files.blaming(teams_file):
            all_teams = teams.read(manifest_files.content(teams_file))
        if nodes_file:
            with manifest_files.blaming(nodes_file):
                bodies = node_lists.read(manifest_files.content(nodes_file))
        else:
            bodies, _ = connection.Connection(kubeconfig, context).list(resources.NODES, trim=node_objects.slim)
        all_nodes = [nodes.read(body) for body in bodies]
        keys = {key for node in all_nodes for key in node.labels}
        for key in filter(None, (flavor_label, *wishes.levels)):
            if key not in keys:
                raise connection.Failure(f"no node has the label {key}{nearest.hint(key, keys)}")
        survey = pools.survey(all_nodes, wishes)
        output.notes(survey.notes)
        _refuse_what_cannot_work(survey)
    typer.echo(text.manifests(survey, all_teams, cohort), nl=False)


def _refuse_what_cannot_work(survey: "pools.Survey") -> None:
    """The sizes are the most that the API server takes."""
    if not any(pool.nodes and pool.capacity for pool in survey.pools):
        raise connection.Failure("no node can run jobs, so there is nothing to share")
    flavors = len(survey.pools)
    covered = len(survey.resources)
    if max(flavors, covered) > 64 or flavors * covered > 512:
        too_many = f"{flavors} flavors of {covered} resources are more than a ClusterQueue can hold"
        raise connection.Failure(f"{too_many}: name a label with fewer values in --flavor-label")
    if any(len(pool.levels) > 16 for pool in survey.pools):
        raise connection.Failure("a Topology has at most 16 levels: name fewer with --level")
