"""A SparkApplication's two pod templates are put together from its fields, as Spark and its operator do."""

from collections.abc import Iterator

from sluiceway.jobs import objects
from sluiceway.jobs.kinds import kind, overlays, spark_requests
from sluiceway.jobs.objects import Object, Unreadable

_CONTAINERS = {"driver": "spark-kubernetes-driver", "executor": "spark-kubernetes-executor"}
# Kueue puts these in its Workloads, and Spark refuses an application that sets them.
_RESERVED_LABELS = ("spark-app-selector", "spark-role")


class SparkApplication(kind.Kind):
    derived = True

    def _slots(self, job: Object) -> Iterator[kind.Slot]:
        yield kind.Slot("driver", 1, _template(job, "driver"), ("spec", "driver"))
        yield kind.Slot("executor", spark_requests.executors(job), _template(job, "executor"), ("spec", "executor"))

    def check(self, job: Object) -> None:
        super().check(job)
        if spark_requests.switched_on(job, key := "spark.dynamicAllocation.enabled"):
            raise Unreadable(f"{key} would add executors beyond the quota that the application was given")

    def ready(self, job: Object) -> bool:
        states = (objects.get(job, ("status", "executorState")) or {}).values()
        up = sum(state in ("RUNNING", "COMPLETED") for state in states)
        return super().ready(job) and up >= spark_requests.executors(job)

    def stored(self, job: Object, slot: kind.Slot) -> Object | None:
        return slot.template

    def store(self, job: Object, slot: kind.Slot, template: Object) -> None:
        role = job["spec"].setdefault(slot.name, {})
        for name, at in overlays.FIELDS.items():
            wanted = objects.get(template, at)
            if name == "labels":
                wanted = {key: value for key, value in (wanted or {}).items() if key not in _RESERVED_LABELS}
            in_role, in_template = (name,), ("template", *at)
            for place in (in_role, in_template):
                present = objects.get(role, place)
                objects.put_or_drop(role, place, overlays.lacking(overlays.lacking(wanted, present), present))
            if added := overlays.lacking(objects.get(_template(job, slot.name), at), wanted):
                # A role has no gates, and the operator refuses a role's selector beside the application's.
                templated = name == "schedulingGates" or (name == "nodeSelector" and name in job["spec"])
                if templated:
                    role.setdefault("template", _stub(slot.name))
                place = in_template if templated else in_role
                objects.put(role, place, overlays.joined(objects.get(role, place), added))
        if role.get("template") == _stub(slot.name):
            del role["template"]


def _stub(role: str) -> Object:
    return {"spec": {"containers": [{"name": _CONTAINERS[role]}]}}


@objects.unvalidated("a role's template")
def _template(app: Object, role: str) -> Object:
    spec = app["spec"]
    given = objects.copy(spec.get(role) or {})
    selector = {
        key.removeprefix(prefix): value
        for prefix in ("spark.kubernetes.node.selector.", f"spark.kubernetes.{role}.node.selector.")
        for key, value in spark_requests.conf(app).items()
        if key.startswith(prefix)
    }
    selector |= (spec.get("nodeSelector") or {}) | (given.get("nodeSelector") or {})
    template = overlays.applied(given.get("template") or {}, given | {"nodeSelector": selector})
    pod = template.setdefault("spec", {})

    # Spark builds on the container of this name, or else on the first.
    containers = list(pod.get("containers") or [{"name": _CONTAINERS[role]}])
    main = containers.pop(next((n for n, each in enumerate(containers) if each.get("name") == _CONTAINERS[role]), 0))
    for section, amounts in spark_requests.resources(app, role).items():
        objects.put(main, ("resources", section), (objects.get(main, ("resources", section)) or {}) | amounts)
    objects.put_or_drop(main, ("image",), given.get("image") or spec.get("image") or main.get("image"))
    pod["containers"] = _with([main, *containers], given.get("sidecars"))
    objects.put_or_drop(pod, ("initContainers",), _with(pod.get("initContainers") or [], given.get("initContainers")))
    pod |= {field: given[field] for field in ("affinity", "priorityClassName") if given.get(field)}
    return template


def _with(containers: list[Object], more: list[Object] | None) -> list[Object]:
    present = {each.get("name") for each in containers}
    return containers + [each for each in more or () if each.get("name") not in present]
