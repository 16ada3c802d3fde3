"""What Spark requests for a driver or an executor, from a SparkApplication's fields and its `sparkConf`."""

import math
import re

from sluiceway.jobs import objects
from sluiceway.jobs.kinds import kind
from sluiceway.jobs.objects import Object, Unreadable

_MIB = 2**20
_SIZE = re.compile(r"([0-9]{1,19})(b|[kmgtp]b?)?")
_LEAST_OVERHEAD = "384m"
_JVM_OVERHEAD, _OTHER_OVERHEAD = "0.1", "0.4"


def conf(app: Object) -> dict[str, str]:
    return objects.get(app, ("spec", "sparkConf")) or {}


def switched_on(app: Object, key: str) -> bool:
    return str(conf(app).get(key)).strip().lower() == "true"


def executors(app: Object) -> int:
    text = conf(app).get("spark.executor.instances")
    if objects.get(app, ("spec", "executor", "instances")) is None and text:
        return objects.positive(str(text).strip(), "spark.executor.instances")
    return kind.factor(app, ("spec", "executor"), "instances")


def resources(app: Object, role: str) -> Object:
    """Those of the role's main container. Raises Unreadable."""
    given = objects.get(app, ("spec", role)) or {}
    cores = _setting(app, role, "cores", f"spark.{role}.cores") or "1"
    memory = f"{_memory(app, role)}Mi"
    cpu = _setting(app, role, "coreRequest", f"spark.kubernetes.{role}.request.cores") or cores
    limits = {"memory": memory}
    if core_limit := _setting(app, role, "coreLimit", f"spark.kubernetes.{role}.limit.cores"):
        limits["cpu"] = core_limit
    if memory_limit := given.get("memoryLimit"):
        limits["memory"] = f"{_mebibytes(memory_limit)}Mi" if _SIZE.fullmatch(memory_limit.lower()) else memory_limit
    for key, amount in conf(app).items():
        if key.startswith(prefix := f"spark.{role}.resource.") and key.endswith(".amount"):
            name = key.removeprefix(prefix).removesuffix(".amount")
            if vendor := conf(app).get(f"{prefix}{name}.vendor"):
                limits[f"{vendor}/{name}"] = str(amount).strip()
    gpu = given.get("gpu") or {}
    if gpu.get("name") and gpu.get("quantity", 0) > 0:
        limits[gpu["name"]] = str(gpu["quantity"])
    return {"requests": {"cpu": cpu, "memory": memory}, "limits": limits}


def _memory(app: Object, role: str) -> int:
    """In MiB."""
    heap = _mebibytes(_setting(app, role, "memory", f"spark.{role}.memory") or "1g")
    if overhead := _setting(app, role, "memoryOverhead", f"spark.{role}.memoryOverhead"):
        total = heap + _mebibytes(overhead)
    else:
        least = _mebibytes(conf(app).get(f"spark.{role}.minMemoryOverhead") or _LEAST_OVERHEAD)
        total = heap + max(int(_overhead_factor(app, role) * heap), least)  # in floating point, as Spark does it
    if role == "executor" and app["spec"].get("type") == "Python":
        total += _mebibytes(conf(app).get("spark.executor.pyspark.memory") or "0")
    if role == "executor" and switched_on(app, "spark.memory.offHeap.enabled"):
        total += _mebibytes(conf(app).get("spark.memory.offHeap.size") or "0", bare="b")
    return total


def _overhead_factor(app: Object, role: str) -> float:
    text = (
        conf(app).get(f"spark.{role}.memoryOverheadFactor")
        or conf(app).get("spark.kubernetes.memoryOverheadFactor")
        or app["spec"].get("memoryOverheadFactor")
        or (_OTHER_OVERHEAD if app["spec"].get("type") in ("Python", "R") else _JVM_OVERHEAD)
    )
    try:
        factor = float(text)
    except ValueError:
        factor = math.nan
    if not 0 <= factor < 10**6:
        raise Unreadable(f"a memory overhead factor is a number such as 0.1, not {str(text)[:40]!r}")
    return factor


def _setting(app: Object, role: str, field: str, key: str) -> str:
    """The operator passes the field after `sparkConf`, so the field wins."""
    value = objects.get(app, ("spec", role, field))
    return str(conf(app).get(key, "") if value is None else value).strip()


def _mebibytes(text: str, bare: str = "m") -> int:
    """`bare` is the unit of a number that has none."""
    if not (size := _SIZE.fullmatch(str(text).strip().lower())):
        raise Unreadable(f"Spark's memory is written like 512m or 2g, not {str(text)[:40]!r}")
    return int(size[1]) * int(1024 ** "bkmgtp".index((size[2] or bare)[0])) // _MIB
