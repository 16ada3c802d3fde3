"""`sluiceway run`."""

import enum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, TypeVar

import typer

from sluiceway.cli import sigterm

if TYPE_CHECKING:
    import msgspec

Section = TypeVar("Section", bound="msgspec.Struct")

Address = Annotated[str | None, typer.Option(metavar="HOST:PORT", help="Overrides the configuration file.")]


class LogLevel(enum.StrEnum):
    DEBUG = "debug"
    INFO = "info"
    WARNING = "warning"
    ERROR = "error"


@sigterm.heeded_from_the_start()
def run(
    *,
    config_file: Annotated[Path | None, typer.Option("--config", help="Kueue's Configuration file.")] = None,
    kubeconfig: Annotated[Path | None, typer.Option(help="Default: $KUBECONFIG, the Pod's, ~/.kube/config.")] = None,
    context: Annotated[str | None, typer.Option(help="The kubeconfig context.")] = None,
    metrics_address: Address = None,
    metrics_secure: Annotated[bool | None, typer.Option(help="Serve metrics over TLS, to authorised callers.")] = None,
    health_address: Address = None,
    webhook_address: Address = None,
    visibility_address: Address = None,
    cert_dir: Annotated[Path | None, typer.Option(help="Holds the webhook's tls.crt and tls.key.")] = None,
    leader_elect: Annotated[bool | None, typer.Option(help="Admit only while holding the Lease.")] = None,
    log_level: LogLevel = LogLevel.INFO,
) -> None:
    """Run the operator, in a cluster or from a kubeconfig."""
    from sluiceway.controller import gc_tuning

    gc_tuning.slow_down()  # which takes a sixth off the other imports

    import logging

    import uvloop

    from sluiceway.api import config
    from sluiceway.controller import configuration, logs, wiring
    from sluiceway.kube import credentials, errors

    host, port = _split(webhook_address, "--webhook-address")
    visibility_host, visibility_port = _split(visibility_address, "--visibility-address")
    visibility = config.VisibilityServer(bind_address=visibility_host, bind_port=visibility_port)
    logs.configure(log_level)
    gc_tuning.collect_seldom()
    try:
        settings, warnings = configuration.load(config_file) if config_file else (config.Configuration(), [])
        for warning in warnings:
            logging.getLogger(__name__).warning("A setting has no effect", extra={"setting": warning})
        webhook = _with(settings.webhook, host=host, port=port) if webhook_address else settings.webhook
        settings = _with(
            settings,
            metrics=_with(settings.metrics, bind_address=metrics_address),
            health=_with(settings.health, health_probe_bind_address=health_address),
            webhook=_with(webhook, cert_dir=cert_dir and str(cert_dir)),
            visibility_server=visibility if visibility_address else None,
            leader_election=_with(settings.leader_election, leader_elect=leader_elect),
            sluiceway=_with(settings.sluiceway, metrics=_with(settings.sluiceway.metrics, secure=metrics_secure)),
        )
        uvloop.run(wiring.operate(settings, credentials.load(kubeconfig, context)))
    except (config.ConfigError, errors.SetupError) as error:
        typer.echo(f"error: {error}", err=True)
        raise typer.Exit(1) from error


def _split(address: str | None, flag: str) -> tuple[str, int]:
    host, _, port = (":0" if address is None else address).rpartition(":")
    if not port.isdecimal():
        raise typer.BadParameter("expected HOST:PORT or :PORT", param_hint=flag)
    return host, int(port)


def _with(section: Section, **flags: Any) -> Section:
    import msgspec

    return msgspec.structs.replace(section, **{name: value for name, value in flags.items() if value is not None})
