"""Objects that follow their schema and hold extreme values.

Each starts as a sound object of a small cluster. A few places in it, chosen by walking the CRD's own schema, then get
generated values, so a field that is added to a CRD is tried without a change here.
"""

import json
import os
import random
import re

from sluiceway.api import conditions, crds, names
from sluiceway.api.models import schema as patterns
from sluiceway.jobs import keys
from tests.api import test_times
from tests.core import builders, driver

SEEDS = int(os.environ.get("SLUICEWAY_EXTREME_SEEDS", "40"))
SCHEMAS = {
    crd["spec"]["names"]["kind"]: crd["spec"]["versions"][0]["schema"]["openAPIV3Schema"] for crd in crds.definitions()
}

QUANTITIES = (
    *(0, 1, 2, 2**31, 2**63 - 1, "0", "-0", "-1", "1n", "2n", "1m", "0.5", "+3.", ".5Ki", "8Ei", "9" * 64),
    *("1e999", "1e-999", "1E+18", "9223372036854775807", "0." + "0" * 60 + "1"),
)
WORDS = (
    "",
    "a",
    "0",
    "-1",
    "1s",
    "9" * 63 + "h",
    "9" * 63,
    "a" * 253,
    "é\U0001f600",
    '"\\\n{x}%s',
    "\x1b[2J\x00",
    "a/b",
    "a.b",
    "root",
    "True",
)
RESOURCES = ("cpu", "memory", "pods", "vcore", "example.com/gpu", "hugepages-2Mi")
CONDITIONS = [value for name, value in vars(conditions).items() if name.isupper() and isinstance(value, str)]
REASONS = (
    *("Preempted", "AdmissionCheck", "PodsReadyTimeout", "Deactivated", "DeactivatedDueTo", "OnHold", "Succeeded"),
    *("DeactivatedDueToMaximumExecutionTimeExceeded", "ClusterQueueStopped", "WaitForRecovery", "Started", "A" * 1024),
)
QUEUES, COHORTS, FLAVORS = ("one", "two"), ("low", "high", "one"), ("cheap", "dear")
# What a field is mostly given, by its name or its parent's, so that objects refer to each other.
REFERENCES = {
    **dict.fromkeys(("queueName", "clusterQueue"), QUEUES),
    **dict.fromkeys(("cohort", "cohortName", "parentName"), COHORTS),
    **dict.fromkeys(("flavors", "onFlavors"), FLAVORS),
    **dict.fromkeys(("coveredResources", "resources"), RESOURCES),
    **dict.fromkeys(("podSetAssignments", "reclaimablePods", "podSetUpdates", "podSets"), ("main",)),
    **dict.fromkeys(("priorityClassName", "priorityClassRef", "runtimeClassName"), ("special",)),
    "admissionChecks": ("check",),
    "conditions": CONDITIONS,
    "reason": REASONS,
}


def _map(values):
    return {"type": "object", "additionalProperties": values}


def _list(items, **keywords):
    return {"type": "array", "items": items, **keywords}


def _object(*required, **properties):
    return {"type": "object", "properties": properties, "required": required}


_TEXT = {"type": "string"}
_AMOUNTS = _map({"pattern": patterns.QUANTITY})
_RESOURCES = _object(requests=_AMOUNTS, limits=_AMOUNTS)
_CONTAINERS = _list(_object(resources=_RESOURCES, restartPolicy={"enum": ["Always"]}))
_FLAVOR = SCHEMAS["ResourceFlavor"]["properties"]["spec"]["properties"]
_OPERATORS = {"enum": ["In", "NotIn", "Exists", "Gt", "Lt", "Near"]}
_TERM = _object(matchExpressions=_list(_object("key", "operator", key=_TEXT, operator=_OPERATORS, values=_list(_TEXT))))
_REQUIRED = _object(requiredDuringSchedulingIgnoredDuringExecution=_object(nodeSelectorTerms=_list(_TERM)))
# A template has no schema, so any part of it may also be of another type.
_POD = _object(
    containers=_CONTAINERS,
    initContainers=_CONTAINERS,
    resources=_RESOURCES,
    overhead=_AMOUNTS,
    runtimeClassName=_TEXT,
    nodeSelector=_map(_TEXT),
    tolerations=_FLAVOR["tolerations"],
    affinity=_object(nodeAffinity=_REQUIRED),
    unknown={"x-kubernetes-preserve-unknown-fields": True},
)
_BOUNDS = dict.fromkeys(("default", "defaultRequest", "min", "max", "maxLimitRequestRatio"), _AMOUNTS)
SCHEMAS |= {
    "LimitRange": _object(spec=_object(limits=_list(_object("type", type={"enum": ["Container", "Pod"]}, **_BOUNDS)))),
    "RuntimeClass": _object(
        overhead=_object(podFixed=_AMOUNTS),
        scheduling=_object(nodeSelector=_FLAVOR["nodeLabels"], tolerations=_FLAVOR["tolerations"]),
    ),
}


def nested(levels):
    """Stands for lists inside one another, which Python could not encode. `encoded` spells them out."""
    return f"<{levels} levels>"


def encoded(body):
    return re.sub(
        r'"<(\d+) levels>"', lambda found: "[" * int(found[1]) + "]" * int(found[1]), json.dumps(body)
    ).encode()


def sound_objects():
    """Two queues that borrow from and preempt each other, and more workloads than fit."""
    quotas = {flavor: {"cpu": 2, "memory": "2Gi"} for flavor in FLAVORS}
    preempting = {"preemption": {"reclaimWithinCohort": "Any", "withinClusterQueue": "LowerPriority"}}
    by_usage = {"admissionScope": {"admissionMode": "UsageBasedAdmissionFairSharing"}}
    pod = {"runtimeClassName": "special"}
    return [
        *(builders.flavor(name, nodeLabels={"a": "0"}) for name in FLAVORS),
        builders.manifest("RuntimeClass", "special", handler="special"),
        builders.manifest("LimitRange", "limits", namespaced=True, spec={"limits": [{"type": "Container"}]}),
        builders.manifest("WorkloadPriorityClass", "special", value=1),
        builders.manifest("AdmissionCheck", "check", spec={"controllerName": "example.com/check"}),
        builders.cohort("high", {"cheap": {"cpu": 1}}),
        builders.cohort("low", parentName="high"),
        builders.policy("one", backfill={"reserveAfterSeconds": 0}, runTime={"defaultSeconds": 400}),
        *builders.queue("one", quotas, cohortName="low", **preempting),
        *builders.queue("two", quotas, cohortName="high", **preempting, **by_usage),
        *(
            builders.workload(
                f"w{n}", QUEUES[n % 2], priority=n // 3, podSets=[builders.pod_set({"cpu": 1}, 2, pod=pod)]
            )
            for n in range(7)
        ),
    ]


class Generator:
    def __init__(self, seed):
        self.random = random.Random(seed)

    def distorted(self, body, part=None):
        """A copy in which one place holds an extreme value. `part` is a field at the top, such as `status`."""
        fields = SCHEMAS[body["kind"]]["properties"]
        part = part or self.random.choice(sorted(fields.keys() - {"apiVersion", "kind", "metadata", "status"}))
        return body | {part: self._edited(body.get(part), fields[part], (part,))} if part in fields else body

    def _edited(self, value, schema, path):
        if path[-1] == "template":
            schema = _object(spec=_POD)
        # A template's schema is only ours, so a part of it may be of any type by now.
        if isinstance(value, list) and value and "items" in schema and self.random.random() < 0.85:
            index = self.random.randrange(len(value))
            items = [*value[:index], self._edited(value[index], schema["items"], (*path, "")), *value[index + 1 :]]
            return _unique(items, schema)
        if isinstance(value, dict) and "properties" in schema and self.random.random() < 0.95:
            fields = schema["properties"]
            name = self.random.choice([*fields, *[name for name in value if name in fields] * 3])
            return value | {name: self._edited(value.get(name), fields[name], (*path, name))}
        return self._value(schema, path, many=True)

    def _value(self, schema, path, *, many):
        """`many` lets one list or map on each path be long."""
        chance, kind = self.random, schema.get("type")
        if path[-1] == "template":
            return {"spec": self._value(_POD, (*path, "spec"), many=many)}
        if "template" in path and chance.random() < 0.03:
            return self._anything()
        if "enum" in schema:
            return chance.choice(schema["enum"])
        if schema.get("pattern") == patterns.QUANTITY:
            return chance.choice(QUANTITIES)
        if kind == "string":
            return self._text(schema, path)
        if kind == "integer":
            least, most = schema.get("minimum", -(2**63)), schema.get("maximum", 2**63 - 1)
            return chance.choice((least, most, most, max(least, 0), 1, 2))
        if kind == "boolean":
            return chance.random() < 0.5
        return self._collection(schema, path, many=many) if kind in ("array", "object") else self._anything()

    def _collection(self, schema, path, *, many):
        chance = self.random
        if fields := schema.get("properties"):
            given = [name for name in fields if name in schema.get("required", ()) or chance.random() < 0.5]
            return {name: self._value(fields[name], (*path, name), many=many) for name in given}
        most = schema.get("maxItems", schema.get("maxProperties", 300))
        long = many and chance.random() < 0.15
        size = most if long else chance.randint(schema.get("minItems", 0), min(most, 3))
        if "items" in schema:
            items = [self._value(schema["items"], (*path, ""), many=many and not long) for _ in range(size)]
            return _unique(items, schema)
        if "additionalProperties" not in schema:
            return {chance.choice(("domains", "levels")): self._anything()}
        keys = [f"example.com/r{n}" for n in range(size)] if long else chance.choices((*RESOURCES * 4, *WORDS), k=size)
        return {key: self._value(schema["additionalProperties"], (*path, ""), many=False) for key in keys}

    def _text(self, schema, path):
        if schema.get("format") == "date-time":
            return self.random.choice(list(test_times.STORED))
        usual = next((REFERENCES[step] for step in reversed(path[-3:]) if step in REFERENCES), ())
        for words in ([usual] if self.random.random() < 0.85 else []) + [(*WORDS, f"n{self.random.randrange(999)}")]:
            if valid := [word for word in words if _valid(word, schema)]:
                return self.random.choice(valid)
        raise AssertionError(f"no word follows {schema}")

    def _anything(self):
        scalars = (None, True, 1e308, -(2**63), *WORDS[:8])
        shapes = ([], {}, [None], [{"values": 1}], nested(90), nested(400), nested(1100))
        return self.random.choice(self.random.choice((scalars, shapes)))


def _valid(word, schema):
    pattern = schema.get("pattern", "").replace("(?i)", "")
    return schema.get("minLength", 0) <= len(word) <= schema.get("maxLength", 999) and re.search(pattern, word)


def _unique(items, schema):
    if keys := schema.get("x-kubernetes-list-map-keys"):
        defaults = [schema["items"]["properties"][key].get("default") for key in keys]
        return list({tuple(map(item.get, keys, defaults)): item for item in items}.values())
    return list(dict.fromkeys(items)) if schema.get("x-kubernetes-list-type") == "set" else items


JOB_KEYS = [value for module in (names, keys) for value in vars(module).values() if str(value).startswith(names.PREFIX)]
COUNTS = (0, -1, 2**31 - 1, 2**31, 2**63 - 1, 0.5)


def distorted_job(chance, job):
    """Job kinds have no schema here, so one value is replaced by any other, or one of Kueue's keys is set."""
    if chance.random() < 0.3:
        marks = {chance.choice(JOB_KEYS): str(chance.choice((*COUNTS, "true", *WORDS[:5])))}
        return driver.merged(job, {"metadata": {chance.choice(("labels", "annotations")): marks}})
    return job | {"spec": _replaced(chance, job["spec"])}


def _replaced(chance, value):
    if isinstance(value, dict | list) and value and chance.random() < 0.92:
        step = chance.choice(list(value) if isinstance(value, dict) else range(len(value)))
        edited = value.copy()
        edited[step] = _replaced(chance, value[step])
        return edited
    alike = COUNTS if isinstance(value, int) else QUANTITIES if isinstance(value, str) else ([value] * 300,)
    return chance.choice(chance.choice((alike, alike, (None, True, [], {}, nested(1100), *WORDS))))
