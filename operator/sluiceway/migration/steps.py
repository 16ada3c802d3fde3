"""A plan is made from what the cluster holds now, so a move that was cut short is finished by starting it again."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import typer

from sluiceway.api import printable, resources
from sluiceway.kube import client, errors
from sluiceway.kube.blocking import connection


class Wishes(NamedTuple):
    backup: Path
    release: str
    release_namespace: str
    timeout: int
    kueue_config: Path | None = None
    ignore_unsupported: bool = False
    skip_standby: bool = False


class Step(NamedTuple):
    text: str
    run: Callable[[], Awaitable[object]]


@dataclass
class Procedure:
    steps: list[Step]
    afterwards: list[str]
    warnings: list[str] = field(default_factory=list)
    obstacles: list[str] = field(default_factory=list)
    """Reasons to take no step at all."""
    consequences: list[str] = field(default_factory=list)
    question: str = ""
    """To be answered before the first step."""


Planner = Callable[[client.Client, Wishes], Awaitable[Procedure]]


async def carry_out(plan: Procedure, *, dry_run: bool, agreed: bool = False) -> None:
    for line in plan.consequences:
        typer.echo(printable.plain(line))
    for warning in plan.warnings:
        warn(warning)
    for obstacle in plan.obstacles if dry_run else ():
        warn(f"a real run would stop: {obstacle}")
    if plan.obstacles and not dry_run:
        for obstacle in plan.obstacles:
            typer.echo(f"error: {printable.plain(obstacle)}", err=True)
        raise connection.Failure("nothing in the cluster was changed")
    if plan.question and not (dry_run or agreed):
        for number, step in enumerate(plan.steps, 1):
            typer.echo(f"{number:2}. {printable.plain(step.text)}")
        typer.confirm(plan.question, abort=True)
    for number, step in enumerate(plan.steps, 1):
        typer.echo(f"{number:2}. {printable.plain(step.text)}")
        try:
            if not dry_run:
                await step.run()
        except (errors.ApiError, connection.Failure) as error:
            raise connection.Failure(f"step {number} failed: {error}. Mend that and run the command again.") from error
    typer.echo("\nNothing was changed. After a real run:" if dry_run else "\nNow:")
    for line in plan.afterwards:
        typer.echo(f"  {printable.plain(line)}")


def warn(text: str) -> None:
    typer.echo(f"warning: {printable.plain(text)}", err=True)


async def listed(api: client.Client, resource: resources.Resource, labels: str = "") -> list[client.Object]:
    header = {"apiVersion": resource.api_version, "kind": resource.kind}
    return [header | item async for page in api.pages(resource, label_selector=labels) for item in page]


def removal(api: client.Client, resource: resources.Resource, body: client.Object) -> Step:
    name = body["metadata"]["name"]
    return Step(f"Delete {resource.kind} {name}", lambda: api.delete(resource, "", name))


async def wait_out(obstacle: Callable[[], Awaitable[str]], seconds: float) -> None:
    deadline = time.monotonic() + seconds
    while found := await obstacle():
        if time.monotonic() >= deadline:
            raise connection.Failure(f"{found} after {seconds} s")
        await asyncio.sleep(0.5)


def named(body: client.Object) -> str:
    metadata = body["metadata"]
    return "/".join(filter(None, (metadata.get("namespace"), metadata["name"])))
