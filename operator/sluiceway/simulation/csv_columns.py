"""What the titles in a CSV trace's header mean."""

import re
from collections.abc import Collection, Mapping

from sluiceway.api import nearest
from sluiceway.simulation import traces

TOTAL_GPUS = "total-gpus"
REQUIRED = ("submit", "runtime")

_REPEATABLE = ("name", "user")
_SPELLINGS = {
    "name": ("job", "jobname", "id", "jobid"),
    "submit": ("submittime", "submitted", "arrival"),
    "runtime": ("duration", "elapsed"),
    "limit": ("timelimit",),
    "checkpoint": ("checkpointinterval", "sluiceway.dev/checkpoint"),
    "restart": ("restarttime", "sluiceway.dev/restart"),
    "queue": ("localqueue",),
    "namespace": (),
    "user": ("username", "submitter"),
    "priority": (),
    "after-success": ("aftersuccess", "afterok"),
    "after-failure": ("afterfailure", "afternotok"),
    "after-end": ("afterend", "afterany"),
    "not-before": ("notbefore",),
    "fails": (),
    "sweep": (),
    "sweep-limit": ("sweeplimit",),
    "pods": ("count",),
    "cpu": ("cpus",),
    "memory": ("mem",),
    TOTAL_GPUS: ("totalgpus",),
    "required-topology": ("requiredtopology", "podsetrequiredtopology", "kueue.xk8s.io/podsetrequiredtopology"),
    "preferred-topology": ("preferredtopology", "podsetpreferredtopology", "kueue.xk8s.io/podsetpreferredtopology"),
}
# Other schedulers' words, which count only where no column has one of ours.
_FOREIGN_SPELLINGS = {
    "submit": ("submissiontime", "submittedtime", "arrivaltime", "submittimes"),
    "runtime": ("durations", "runtimes", "executiontime", "elapsedtime"),
    "limit": ("walltimelimit", "walltimelimits", "timelimits"),
    TOTAL_GPUS: ("numgpu", "numgpus", "gpunum", "gpucount", "ngpus", "numchips"),
    "pods": ("numnodes", "nodenum", "nnodes"),
}
_OURS = {spelling: name for name, others in _SPELLINGS.items() for spelling in (name, *others)}
_FOREIGN = {spelling: name for name, others in _FOREIGN_SPELLINGS.items() for spelling in others}
_RESOURCE = re.compile(r"cpu|memory|ephemeral-storage|hugepages-\w+|[a-z0-9-]+(\.[a-z0-9-]+)+/[\w.-]+")


class Meanings:
    def __init__(self, resources: Collection[str], mapped: Mapping[str, str]) -> None:
        """`resources` are those that the queues cover. `mapped` gives the user's meaning of a title, or "" for none."""
        self._resources = {name.lower(): name for name in resources}
        gpus = [name for name in resources if name.endswith("/gpu")]
        self.gpu = gpus[0] if len(gpus) == 1 else None
        if self.gpu:
            self._resources = {"gpu": self.gpu, "gpus": self.gpu} | self._resources
        self._mapped_titles = list(mapped)
        self._mapped = {_squeezed(title): self._target(title, name) for title, name in mapped.items()}

    def is_resource(self, name: str) -> bool:
        return name != "pods" and (name in self._resources.values() or bool(_RESOURCE.fullmatch(name)))

    def missing_from(self, titles: list[str]) -> list[str]:
        """The required columns that this row does not name."""
        keys = map(_squeezed, titles)
        named = {self._mapped.get(key, _OURS.get(key) or _FOREIGN.get(key)) for key in keys}
        return [name for name in REQUIRED if name not in named]

    def check_mapped(self, titles: list[str]) -> None:
        present = set(map(_squeezed, titles))
        for title in self._mapped_titles:
            if _squeezed(title) not in present:
                hint = nearest.hint(title, [other[:40] for other in titles[:1000]])
                raise traces.InputError(f"--column: the header has no column {title[:40]!r}{hint}")

    def places(self, titles: list[str]) -> dict[str, int]:
        """The user's word goes first, then our own names, and then those of other schedulers."""
        self.check_mapped(titles)
        keys = list(map(_squeezed, titles))
        unmapped = ["" if key in self._mapped else title for key, title in zip(keys, titles, strict=True)]
        columns = _add({}, [self._mapped.get(key, "") for key in keys], titles)
        columns = _add(columns, list(map(self._ours, unmapped)), titles)
        foreign = [_FOREIGN.get(_squeezed(title), "") for title in unmapped]
        if self.gpu is None or self.gpu in columns:
            foreign = ["" if name == TOTAL_GPUS else name for name in foreign]
        if TOTAL_GPUS not in (*columns, *foreign):  # the other amounts may be the whole job's, and not each node's
            foreign = ["" if name == "pods" else name for name in foreign]
        columns = _add(columns, foreign, titles)
        if TOTAL_GPUS in columns and self.gpu is None:
            raise traces.InputError(f"{TOTAL_GPUS} needs queues that cover exactly one resource such as nvidia.com/gpu")
        if TOTAL_GPUS in columns and self.gpu in columns:
            raise traces.InputError(f"both {TOTAL_GPUS} and {self.gpu} give the GPUs; keep one")
        return columns

    def ignored(self, titles: list[str], columns: Mapping[str, int]) -> list[str]:
        """Leaves out those that the user has mapped to nothing, and a second name of a job or a user."""
        used = set(columns.values())
        unused = [title for place, title in enumerate(titles) if title and place not in used]
        return [
            title for title in unused if _squeezed(title) not in self._mapped and self._ours(title) not in _REPEATABLE
        ]

    def _ours(self, title: str) -> str:
        lower = title.lower()
        if name := _OURS.get(_squeezed(title)) or self._resources.get(lower):
            return name
        return lower if _RESOURCE.fullmatch(lower) else ""

    def _target(self, title: str, name: str) -> str:
        if name and not self._ours(name):
            known = ", ".join(dict.fromkeys([*_SPELLINGS, *self._resources.values()]))
            raise traces.InputError(f"--column {title[:40]}={name[:40]}: after the = comes one of {known}")
        return self._ours(name)


def _add(settled: dict[str, int], names: list[str], titles: list[str]) -> dict[str, int]:
    added: dict[str, int] = {}
    for place, name in enumerate(names):
        if not name or name in settled:
            continue
        if name in added and name not in _REPEATABLE:
            first, second = titles[added[name]], titles[place]
            raise traces.InputError(
                f"the columns {first!r} and {second!r} both give the {name}; choose one with --column '{first}={name}'"
            )
        added.setdefault(name, place)
    return settled | added


def _squeezed(title: str) -> str:
    return re.sub(r"[\s_-]+|\((s|seconds)\)|seconds$", "", title.lower())
