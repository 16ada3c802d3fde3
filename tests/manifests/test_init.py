"""`sluiceway init`."""

import random
from fractions import Fraction
from pathlib import Path

import pytest
import yaml

from sluiceway.api import quantity
from sluiceway.manifests import located
from sluiceway.manifests.first import pools, shares
from tests.manifests.running import GPU, MODEL, RACK, by_name, init, mixed_cluster, node, quotas, run

ROOT = Path(__file__).parents[2]
THREE = "vision: 1\nspeech: 1\nrobots: 1\n"
H100 = "h100-80gb-hbm3"


def flavors(text):
    return {name: body["spec"] for name, body in by_name(text, "ResourceFlavor").items()}


def test_a_mixed_cluster_gets_a_flavor_for_each_model_and_says_which_nodes_it_left_out(tmp_path):
    result = init(tmp_path, THREE, mixed_cluster())
    tolerated = {"key": "sku", "operator": "Equal", "value": "gpu", "effect": "NoSchedule"}
    assert list(flavors(result.stdout).items()) == [
        ("cpu", {"topologyName": "node", "nodeLabels": {"example.com/pool": "general"}}),
        (H100, {"topologyName": "rack-node", "nodeLabels": {MODEL: "NVIDIA-H100-80GB-HBM3"}}),
        ("tesla-t4", {"topologyName": "node", "nodeLabels": {MODEL: "Tesla-T4"}, "tolerations": [tolerated]}),
    ]
    assert result.stderr.replace("note: Not counted, ", "").splitlines() == [
        "cordoned: h6.",
        "in the control plane: master.",
        "not Linux: windows.",
        "not ready: h7.",
        "offering no GPU: h9.",
        "tainted CriticalAddonsOnly: infra.",
        "tainted gpu-fault: h8.",
        f"without the label {RACK}: h5.",
    ]
    assert "# Not counted, cordoned: h6." in result.stdout
    assert quotas(result.stdout, H100, GPU) == {"vision": 14, "speech": 13, "robots": 13}
    assert quotas(result.stdout, "tesla-t4", GPU) == {"vision": 1, "speech": 2, "robots": 2}
    assert sum(quantity.amount("cpu", size) for size in quotas(result.stdout, H100, "cpu").values()) == 5 * 95690
    assert set(quotas(result.stdout, "cpu", GPU).values()) == {0}


def test_twelve_teams_take_twelve_lines_and_the_result_passes_check(tmp_path):
    teams = "".join(f"team-{number}: {number % 5}.5\n" for number in range(12))
    text = init(tmp_path, teams, mixed_cluster()).stdout
    (tmp_path / "queues.yaml").write_text(text)
    assert (
        "0 errors, 0 warnings"
        in run("check", "--strict", "-f", tmp_path / "queues.yaml", "-f", tmp_path / "nodes.json").stdout
    )
    assert len(by_name(text, "ClusterQueue")) == len(by_name(text, "Namespace")) == 12
    assert text.endswith((ROOT / "examples/policies/recommended.yaml").read_text())


def test_names_that_yaml_would_misread_stay_text_for_kubectl_and_for_python(tmp_path):
    names = ["no", "y", "null", "007", "1e3", "0x1f", "2024", "2024-01-01", "true", "0o17"]
    nodes = [node("a", {"gpu-model": "4090", RACK: "1"}, gpus=8, taints=["gpu=true:NoSchedule"])]
    text = init(tmp_path, "".join(f"{name}: 1\n" for name in names), nodes, "--cohort", "on").stdout
    assert list(by_name(text, "ClusterQueue")) == names
    assert [document.value for document in located.documents(text.encode())] == list(yaml.safe_load_all(text))
    assert flavors(text)["4090"]["tolerations"][0]["value"] == "true"


def test_a_team_can_name_its_namespaces_and_people(tmp_path):
    teams = "a: {share: 75%, namespaces: [one, two], users: 'Ada: #1 ü'}\nb: 25 %\nc: {share: 0%, groups: []}\n"
    text = init(tmp_path, teams, [node("n", gpus=8)]).stdout
    bindings = [body for body in yaml.safe_load_all(text) if body["kind"] == "RoleBinding"]
    subjects = {
        body["metadata"]["namespace"]: [(who["kind"], who["name"]) for who in body["subjects"]] for body in bindings
    }
    assert subjects == {"one": [("User", "Ada: #1 ü")], "two": [("User", "Ada: #1 ü")], "b": [("Group", "b")]}
    assert quotas(text, "gpu", GPU) == {"a": 6, "b": 2, "c": 0}


GKE, TYPE, OS = "cloud.google.com/gke-accelerator", "node.kubernetes.io/instance-type", "kubernetes.io/os"


@pytest.mark.parametrize(
    ("nodes", "expected", "note"),
    [
        ([node("a"), node("b")], {"cpu": {OS: "linux"}}, ""),
        ([node("a", {"node-role.kubernetes.io/control-plane": ""})], {"cpu": {OS: "linux"}}, ""),
        ([node("a", {GKE: "nvidia-l4"}, gpus=1)], {"l4": {GKE: "nvidia-l4"}}, ""),
        (
            [node("a", {TYPE: "p5.48xlarge"}, gpus=8), node("b", {TYPE: "g5.xlarge"}, gpus=1), node("c", {TYPE: "m5"})],
            {"cpu": {TYPE: "m5"}, "g5-xlarge": {TYPE: "g5.xlarge"}, "p5-48xlarge": {TYPE: "p5.48xlarge"}},
            "",
        ),
        (
            [node("a", {MODEL: "A100", RACK: "r1"}, gpus=8), node("b", {RACK: "r2"})],
            {"cpu": {OS: "linux"}, "a100": {MODEL: "A100"}},
            "flavor cpu can also place Pods on untainted GPU nodes",
        ),
        (
            [node("a", {MODEL: "A100", TYPE: "k3s"}, gpus=8), node("b", {TYPE: "k3s"}, gpus=8)],
            {"a100": {MODEL: "A100"}},
            "no label tells their GPUs from the others: b.",
        ),
        (
            [node("a", {MODEL: "A100"}, gpus=8), node("b", {MODEL: "a100"}, gpus=8)],
            {"a100": {MODEL: "A100"}, "a100-2": {MODEL: "a100"}},
            "",
        ),
        (
            [node("a", {MODEL: "A", RACK: "r1"}, gpus=8), node("b", {MODEL: "A"}, gpus=8)],
            {"a": {MODEL: "A"}},
            f"no level {RACK}: only 1 of its 2 nodes",
        ),
        (
            [node("a", {MODEL: "A"}, gpus=8, taints=["dedicated=ml:NoSchedule"])],
            {"a": {MODEL: "A"}},
            "every team's jobs get its toleration",
        ),
        (
            [node(size, {"accelerator": "nvidia", TYPE: size}, gpus=1) for size in ("nc24", "nd96")],
            {"nc24": {TYPE: "nc24"}, "nd96": {TYPE: "nd96"}},
            "",
        ),
        ([node("a", {MODEL: "A"})], {"a": {MODEL: "A"}}, "Is the device plug-in running?"),
    ],
)
def test_flavors(tmp_path, nodes, expected, note):
    result = init(tmp_path, THREE, nodes)
    assert {name: spec["nodeLabels"] for name, spec in flavors(result.stdout).items()} == expected
    assert note in result.stderr and bool(note) == bool(result.stderr)


def test_levels_are_found_widest_first_or_named(tmp_path):
    usual = [
        "topology.kubernetes.io/zone",
        "cloud.google.com/gce-topology-block",
        "cloud.google.com/gce-topology-subblock",
        RACK,
    ]
    nodes = [node("a", dict.fromkeys([*reversed(usual), "hall", "vendor"], "x") | {"has-switch": "true"}, gpus=8)]

    def levels(*options):
        (topology,) = by_name(init(tmp_path, THREE, nodes, *options).stdout, "Topology").values()
        return [level["nodeLabel"] for level in topology["spec"]["levels"]]

    assert levels() == [*usual, "kubernetes.io/hostname"]
    assert levels("--level", "hall", "--level", RACK) == ["hall", RACK, "kubernetes.io/hostname"]
    assert list(flavors(init(tmp_path, THREE, nodes, "--flavor-label", "vendor").stdout)) == ["x"]
    assert f"did you mean {RACK}?" in init(tmp_path, THREE, nodes, "--level", "rack", status=1).stderr


@pytest.mark.parametrize(
    ("teams", "error"),
    [
        ("", "teams.yaml: not a list of teams"),
        ("- a\n- b\n", "teams.yaml:1: not a list of teams"),
        ("a: 1\nComputer Vision: 2\n", "teams.yaml:2: 'Computer Vision' cannot be a name"),
        ("a: 1\na: 2\n", "teams.yaml:2: 'a' is set twice"),
        ("a: 1,5\n", "teams.yaml:1: a needs a share"),
        ("a: -1\n", "a needs a share"),
        ("a:\n", "a needs a share"),
        ("a:\n  share: 1\n  group: x\n", "teams.yaml:3: a.group: unknown key; did you mean groups?"),
        ("teams:\n  a: 1\n", "teams.yaml:1: leave this line out"),
        ("a: 0\n", "every share is 0"),
        ("a: 30%\nb: 20%\n", "add up to 50%"),
        ("a: 30%\nb: 70\n", "teams.yaml:2: write every share with %, or none"),
        ("a: 1\nb: {share: 1, namespaces: a}\n", "teams.yaml:2: namespace a belongs to a already"),
        ("kube-system: 1\n", "is the system's"),
        ("a: {share: 1, users: [{b: c}]}\n", "a.users must be a list of names"),
    ],
)
def test_a_bad_list_of_teams_is_refused_with_its_line(tmp_path, teams, error):
    result = init(tmp_path, teams, [node("a")], status=1)
    assert error in result.stderr and not result.stdout


def test_nodes_that_cannot_be_shared_are_refused(tmp_path):
    assert "no node can run jobs" in init(tmp_path, THREE, [node("a", cordoned=True)], status=1).stderr
    assert "nodes.json:1: not a Node" in init(tmp_path, THREE, [{"kind": "Pod"}], status=1).stderr
    many = [node(f"n{number}", {MODEL: f"m{number}"}, gpus=1) for number in range(65)]
    assert "65 flavors" in init(tmp_path, THREE, many, status=1).stderr


@pytest.mark.parametrize("seed", range(30))
def test_quotas_add_up_exactly_and_each_is_within_one_gpu_of_its_share(seed):
    chance = random.Random(seed)
    weights = [Fraction(chance.randrange(0, 40), chance.choice([1, 3, 10])) for _ in range(chance.randrange(12))] + [
        Fraction(1)
    ]
    sizes = (
        {GPU: chance.randrange(1, 90), "cpu": chance.randrange(10**6), "memory": chance.randrange(2**44)}
        for _ in range(4)
    )
    all_pools = [pools.Pool(f"f{number}", ("a", "b"), (), (), 1, size) for number, size in enumerate(sizes)]
    divided = shares.divide(all_pools, weights)
    for pool in all_pools:
        for resource, total in pool.capacity.items():
            assert sum(own[pool.name, resource] for own in divided) == total
        for own, weight in zip(divided, weights, strict=True):
            assert abs(own[pool.name, GPU] - pool.capacity[GPU] * weight / sum(weights)) < 1
            assert bool(own[pool.name, "memory"]) == bool(own[pool.name, GPU])


def test_several_people_without_brackets_are_not_taken_for_one(tmp_path):
    refusal = init(tmp_path, "a:\n  share: 1\n  users: ada, bob\n", mixed_cluster(), status=1)
    assert "teams.yaml:3: a.users must be a list" in refusal.stderr
    written = init(tmp_path, 'a: {share: 1, groups: ["cn=lab,dc=example"]}\n', mixed_cluster()).stdout
    assert by_name(written, "RoleBinding")["sluiceway-batch-user"]["subjects"][0]["name"] == "cn=lab,dc=example"
