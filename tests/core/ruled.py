"""Pods with rules about other pods. Each has the label `app`, with its own name or its job's."""

from tests.core import driver, racked
from tests.core.racked import HOST

REQUIRED = "requiredDuringSchedulingIgnoredDuringExecution"


def term(key=HOST, **labels):
    return {"topologyKey": key, "labelSelector": {"matchLabels": labels}}


def anti(*terms):
    return {"affinity": {"podAntiAffinity": {REQUIRED: list(terms)}}}


def apart(key=HOST, app="w"):
    return anti(term(key, app=app))


def beside(*terms):
    return {"affinity": {"podAffinity": {REQUIRED: list(terms)}}}


def spread(key, app="w", **fields):
    rule = term(key, app=app) | {"maxSkew": 1, "whenUnsatisfiable": "DoNotSchedule"} | fields
    return {"topologySpreadConstraints": [rule]}


def on_port(number, **fields):
    return {"ports": [{"containerPort": number, "hostPort": number} | fields]}


def add(template, app, rules):
    """`ports` among the rules are those of the container."""
    rules = dict(rules or {})
    if ports := rules.pop("ports", None):
        template["spec"]["containers"][0]["ports"] = ports
    return driver.merged(template, {"metadata": {"labels": {"app": app}}, "spec": rules})


def job(name, count, rules=None, *, gpus=1, **more):
    made = racked.job(name, count, gpus, **more)
    (pod_set,) = made["spec"]["podSets"]
    pod_set["template"] = add(pod_set["template"], name, rules)
    return made


def stranger(name, host, rules=None, *, gpus=0):
    return add(racked.pod(name, host, gpus), name, rules)
