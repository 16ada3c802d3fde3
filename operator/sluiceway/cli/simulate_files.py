"""The files that `sluiceway simulate` is given."""

import contextlib
import dataclasses
import gzip
import io
import zlib
from collections.abc import Iterator, Mapping
from pathlib import Path

from sluiceway.api import limits
from sluiceway.kube.blocking import connection
from sluiceway.simulation import cells, csv_traces, sacct_traces, setups, snapshots, swf_traces, traces

_CHUNK_BYTES = 2**20
_MANIFESTS = (".yaml", ".yml", ".json")


@dataclasses.dataclass(frozen=True)
class Form:
    """What the user says about how the trace is written."""

    spelling: cells.Reader = cells.Reader()  # noqa: RUF009 (it is frozen)
    processor: str = "cpu"
    columns: Mapping[str, str] = dataclasses.field(default_factory=dict)


def read(
    trace: Path, files: list[Path], what_if: list[Path], against: list[Path], form: Form
) -> tuple[traces.Trace, list[setups.Setup]]:
    suffix, jobs, base = Path(trace.name.lower().removesuffix(".gz")).suffix, None, setups.Setup()
    if suffix in _MANIFESTS:
        with blaming(trace):
            jobs, base = snapshots.read(_content(trace))
    all_setups = setups_from(base, trace, files, what_if, against)
    with blaming(trace):
        if jobs is None:
            return _read_table(trace, suffix, all_setups, form), all_setups
        _refuse_columns(form)
    return jobs, all_setups


def setups_from(
    base: setups.Setup, origin: Path, files: list[Path], what_if: list[Path], against: list[Path]
) -> list[setups.Setup]:
    for path in files:
        base = _applied(base, path)
    first = files or [origin]
    all_setups = [
        dataclasses.replace(base, name=" + ".join(path.stem for path in first)),
        *(dataclasses.replace(_applied(base, path), name=f"with {path.stem}") for path in what_if),
        *(dataclasses.replace(_applied(base.without_queues(), path), name=path.stem) for path in against),
    ]
    sources = list(zip(all_setups, [first[-1], *what_if, *against], strict=True))
    if len({setup.name for setup in all_setups}) < len(all_setups):
        all_setups = [dataclasses.replace(setup, name=str(path)) for setup, path in sources]
    for setup, path in sources:
        if not setup.of_kind("ClusterQueue"):
            raise connection.Failure(f"{path}: has no ClusterQueue; give the queues' manifests with -f")
    return all_setups


def _read_table(trace: Path, suffix: str, all_setups: list[setups.Setup], form: Form) -> traces.Trace:
    if suffix in (".xlsx", ".xls", ".ods"):
        raise traces.InputError("is a workbook; save it as CSV")
    covered = {name for setup in all_setups for name in setup.covered_resources()}
    levels = {label for setup in all_setups for label in setup.topology_levels()}
    content = _content(trace)
    if suffix == ".swf":
        _refuse_columns(form)
        return swf_traces.read(content, form.processor)
    if sacct_traces.recognises(content) and not form.columns:
        return sacct_traces.read(content, covered, form.spelling)
    sizes = all_setups[0].node_sizes()
    return csv_traces.read(content, covered, form.spelling, levels, mapped=form.columns, node_sizes=sizes)


def _refuse_columns(form: Form) -> None:
    if form.columns or form.spelling.submit_unit:
        raise traces.InputError("is no CSV, so --column and --submit-unit do not apply")


@contextlib.contextmanager
def blaming(path: Path) -> Iterator[None]:
    try:
        yield
    except (traces.InputError, OSError, EOFError, zlib.error) as error:
        raise connection.Failure(f"{path}: {getattr(error, 'strerror', None) or error}") from error


def _applied(setup: setups.Setup, path: Path) -> setups.Setup:
    for file in sorted(each for each in path.iterdir() if each.suffix in _MANIFESTS) if path.is_dir() else [path]:
        with blaming(file):
            setup = setup.with_file(_content(file))
    return setup


def _content(path: Path) -> bytes:
    """A file that is too large is refused as soon as that shows, however little room it takes when packed."""
    content, lines = io.BytesIO(), 0
    with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as file:
        while chunk := file.read(_CHUNK_BYTES):
            content.write(chunk)
            lines += max(chunk.count(b"\n"), chunk.count(b"\r"))
            if content.tell() > limits.FILE_BYTES:
                raise traces.InputError(f"is larger than {limits.FILE_BYTES // 2**20} MiB")
            if lines > limits.FILE_LINES:
                raise traces.InputError(f"has more than {limits.FILE_LINES:,} lines")
    return content.getvalue()
