"""How a job is named on the command line and in an annotation: `job/train`, as for kubectl."""

_SHORT_NAMES = {
    "aw": "appwrapper",
    "deploy": "deployment",
    "kwl": "workload",
    "lws": "leaderworkerset",
    "po": "pod",
    "sparkapp": "sparkapplication",
    "sts": "statefulset",
    "wl": "workload",
}


def kind_of(word: str) -> str:
    """`Jobs.batch` is `job`."""
    word = word.lower().partition(".")[0]
    return _SHORT_NAMES.get(word) or word.removesuffix("s")


def of(kind: str, name: str) -> str:
    return f"{kind_of(kind)}/{name}"
