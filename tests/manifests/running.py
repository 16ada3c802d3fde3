"""`init` and `check` as a user runs them, on files."""

import json

import yaml
from typer.testing import CliRunner

from sluiceway.cli import main

GPU, MODEL, RACK = "nvidia.com/gpu", "nvidia.com/gpu.product", "example.com/rack"


def run(*arguments, status=0):
    result = CliRunner().invoke(main.app, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result


def node(name, labels=None, *, gpus=0, taints=(), ready="True", cordoned=False, **more):
    """A taint is written as kubectl takes it: key=value:effect."""
    allocatable = {"cpu": "95690m", "memory": "1056298404Ki", "pods": "110", "hugepages-2Mi": "0"}
    parts = (taint.replace(":", "=").split("=") for taint in taints)
    return {
        "apiVersion": "v1",
        "kind": "Node",
        "metadata": {
            "name": name,
            "labels": {"kubernetes.io/hostname": name, "kubernetes.io/os": "linux"} | (labels or {}),
        },
        "spec": {
            "unschedulable": cordoned,
            "taints": [{"key": key, "value": value, "effect": effect} for key, value, effect in parts],
        },
        "status": {
            "allocatable": allocatable | ({GPU: str(gpus)} if gpus else {}) | more,
            "conditions": [{"type": "Ready", "status": ready}],
        },
    }


def mixed_cluster():
    def h100(number, **options):
        labels = (
            {MODEL: "NVIDIA-H100-80GB-HBM3", RACK: f"r{number % 2}"}
            if number != 5
            else {MODEL: "NVIDIA-H100-80GB-HBM3"}
        )
        taints = [f"{GPU}=present:NoSchedule", *options.pop("taints", ())]
        return node(f"h{number}", labels, gpus=options.pop("gpus", 8), taints=taints, **options)

    control = "node-role.kubernetes.io/control-plane"
    return [
        *(h100(number) for number in range(6)),
        h100(6, cordoned=True, taints=["node.kubernetes.io/unschedulable=:NoSchedule"]),
        h100(7, ready="Unknown", taints=["node.kubernetes.io/unreachable=:NoExecute"]),
        h100(8, taints=["gpu-fault=xid79:NoSchedule"]),
        h100(9, gpus=0),
        *(node(f"t{number}", {MODEL: "Tesla-T4"}, gpus=1, taints=["sku=gpu:NoSchedule"]) for number in range(5)),
        *(node(f"c{number}", {"example.com/pool": "general"}, **{"rdma/hca": "1k"}) for number in range(2)),
        node("infra", {"example.com/pool": "infra"}, taints=["CriticalAddonsOnly=true:NoSchedule"]),
        node("windows", {"kubernetes.io/os": "windows"}),
        node("master", {control: ""}, taints=[f"{control}=:NoSchedule"]),
    ]


def init(directory, teams, nodes, *options, status=0):
    (directory / "teams.yaml").write_text(teams)
    (directory / "nodes.json").write_text(json.dumps({"apiVersion": "v1", "kind": "List", "items": nodes}))
    return run("init", directory / "teams.yaml", "--nodes", directory / "nodes.json", *options, status=status)


def by_name(text, kind):
    return {body["metadata"]["name"]: body for body in yaml.safe_load_all(text) if body["kind"] == kind}


def quotas(text, flavor, resource):
    """Each team's, as it is written."""
    return {
        team: quota["nominalQuota"]
        for team, queue in by_name(text, "ClusterQueue").items()
        for listed in queue["spec"]["resourceGroups"][0]["flavors"]
        for quota in listed["resources"]
        if (listed["name"], quota["name"]) == (flavor, resource)
    }
