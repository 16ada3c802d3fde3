"""`sluiceway check` says what the real API server and kubectl say, and foresees what the operator does."""

import copy
import json
import random

import pytest
import yaml

from e2e import test_validation as cases
from e2e.support import commands, deployed, manifests, racks
from e2e.support.api import ApiError, holds
from e2e.support.waiting import wait_for
from sluiceway.api import crds
from sluiceway.api.models import spellings
from sluiceway.manifests import located
from sluiceway.manifests.checking import api_server

ODD_VALUES = (
    None,
    "",
    "A b",
    "a\n",
    "x" * 400,
    "1h",
    "2030-01-01T00:00:00Z",
    -1,
    0,
    0.5,
    2**31,
    True,
    [],
    [None],
    {},
    {"x": 1},
)


def refusal(request):
    try:
        request()
    except ApiError as error:
        if error.status not in (400, 422):
            raise
        return error.message
    return None


def disagreement(body, said, old=None):
    """Where a policy refuses, the words must be the same too."""
    ours = [refused.message for refused in api_server.answer(copy.deepcopy(body), old).refusals]
    denial = (
        said.partition("denied request: ")[2] if said and "resulted in error" not in said and "*" not in said else ""
    )
    if bool(ours) != bool(said) or (denial and denial != ours[0]):
        return {"object": json.dumps(body)[:1500], "server": said, "check": ours}
    return None


def on_creation(bare_cluster, body):
    client = bare_cluster.api
    path = client.path(f"{body['apiVersion']}/{body['kind']}")
    said = refusal(
        lambda: client.request("POST", path, json=body, params={"dryRun": "All", "fieldValidation": "Strict"})
    )
    return disagreement(body, said)


def test_it_agrees_on_every_object_of_the_validation_tests(bare_cluster):
    bodies = [body for body, _ in cases.CREATES.values()]
    bodies.append(cases.make("Workload") | {"apiVersion": cases.V1BETA1})
    bodies.append(cases.queue(*(cases.grid(number, 22, 23) for number in range(11))))  # the largest
    assert [found for body in bodies if (found := on_creation(bare_cluster, body))] == []


def test_it_agrees_on_every_edit_of_the_validation_tests(bare_cluster, unique):
    client, found = bare_cluster.api, []
    for number, (manifest, patch, _) in enumerate(cases.UPDATES.values()):
        if "status" not in patch:
            kind, name = manifest["kind"], unique(str(number))
            cases.put(client, manifest, name)
            old = client.get(kind, name)
            said = refusal(lambda kind=kind, name=name, patch=patch: client.patch(kind, name, patch, dryRun="All"))
            found.append(disagreement(spellings.merged(old, patch), said, old))
            client.delete(kind, name)
    assert len(found) > 20 and list(filter(None, found)) == []


def sample(schema, chance):
    """Roughly of the schema's shape, so that any kind and any new field is tried."""
    if "enum" in schema:
        return chance.choice(schema["enum"])
    if schema.get("format") == "date-time":
        return f"203{chance.randrange(3)}-01-01T00:00:00Z"
    match schema.get("type"):
        case "object" if "properties" in schema:
            wanted = (key for key in schema["properties"] if key in schema.get("required", ()) or chance.random() < 0.4)
            return {key: sample(schema["properties"][key], chance) for key in wanted}
        case "object":
            return {"cpu": sample(schema["additionalProperties"], chance)} if "additionalProperties" in schema else {}
        case "array":
            return [sample(schema["items"], chance) for _ in range(chance.choice((1, 1, 2)))]
        case "string":
            return chance.choice(("a", "a", "b", "1h"))
        case "boolean":
            return chance.random() < 0.5
    return chance.randrange(1, 4)


def spoil(value, chance):
    """Changes one thing, somewhere."""
    keys = list(value) if isinstance(value, dict) else range(len(value))
    if not keys:
        return
    key = chance.choice(keys)
    if isinstance(value[key], dict | list) and value[key] and chance.random() < 0.85:
        spoil(value[key], chance)
    elif chance.random() < 0.2:
        del value[key]
    else:
        value[key] = copy.deepcopy(chance.choice(ODD_VALUES))


@pytest.mark.parametrize("kind", sorted(crds.SERVED.keys() - {"Question"}))  # whose rule is about who asks
def test_it_agrees_on_generated_objects(bare_cluster, kind):
    (spec,) = (crd["spec"] for crd in crds.definitions() if crd["spec"]["names"]["kind"] == kind)
    version = spec["versions"][0]
    fields = {
        key: below
        for key, below in version["schema"]["openAPIV3Schema"]["properties"].items()
        if "description" in below
    }
    sound = [body for body, verdict in cases.CREATES.values() if body["kind"] == kind and not verdict]
    chance, found, refused = random.Random(kind), [], set()
    for _ in range(60):
        parts = {key: sample(below, chance) for key, below in fields.items() if key != "status"}
        if sound and chance.random() < 0.5:
            parts = {key: copy.deepcopy(part) for key, part in chance.choice(sound).items() if key in fields}
        if chance.random() < 0.6:
            spoil(parts, chance)
        body = {"apiVersion": f"{spec['group']}/{version['name']}", "kind": kind, "metadata": {"name": "a"}} | parts
        found.append(on_creation(bare_cluster, body))
        refused.add(bool(api_server.answer(body).refusals))
    assert not any(found), json.dumps(list(filter(None, found)), indent=1)
    assert True in refused


def test_it_agrees_on_metadata(bare_cluster):
    odd = [
        *({"name": name} for name in ("a.b", "A", "a_b", "a" * 253, "a" * 254, "a\n", 7, None)),
        {"name": None, "generateName": "a-"},
        {"lables": {}},
        *({part: {key: "x"}} for part in ("labels", "annotations") for key in ("a.io/B", "A.io/b", "a b", "a/b/c")),
        *({part: {"a": value}} for part in ("labels", "annotations") for value in ("", "b c", "x" * 64, 1, True)),
        {"annotations": {"a": "x" * 2**18}},
    ]
    bodies = [cases.flavor() | {"metadata": {"name": "a"} | metadata} for metadata in odd]
    assert [found for body in bodies if (found := on_creation(bare_cluster, body))] == []


def test_it_reads_yaml_as_kubectl_does(bare_cluster):
    words = "y N yes No oN ON off ~ null NULL nUll 007 08 0o17 0x1F 0b11 1_000 "
    words += "1e3 1E+3 1.0 .5 1. -0 +1 1:30 2030-01-01 1Gi 500m 1e 0.1.2 = _1"
    text = f"{yaml.safe_dump(cases.make('Cohort'))}words:\n" + "".join(f"  - {word}\n" for word in words.split())
    text += (
        "more:\n  - '1'\n  - !!str 2\n  - &a {y: 1, 007: 2, k: 3}\n  - {k: 4, <<: *a}\n  - {<<: [{k: 5}, *a], y: 6}\n"
    )
    read = bare_cluster.api.kubectl(
        "create", "--dry-run=client", "--validate=false", "-ojson", "-f-", stdin=text
    ).stdout
    ((ours, _),) = located.documents(text.encode())
    for part in ("words", "more"):
        assert json.dumps(ours[part], sort_keys=True) == json.dumps(json.loads(read)[part], sort_keys=True)


def test_the_guides_command_passes():
    (command,) = (
        line
        for line in (deployed.ROOT / "docs/guides/check.md").read_text().splitlines()
        if line.startswith("sluiceway")
    )
    words = [deployed.ROOT / word if "/" in word else word for word in command.split()[1:]]
    assert "0 errors, 0 warnings" in commands.run("no-such-kubeconfig", *words).stdout


def test_against_a_cluster_it_foresees_what_applying_does(api, unique):
    flavor, lender, drained = unique("flavor"), unique("lender"), unique("drained")

    def queues(quota, **spec):
        return yaml.safe_dump_all(
            [
                manifests.flavor(flavor, nodeLabels={"pool": unique("pool")}),
                manifests.cluster_queue(lender, {flavor: {racks.GPU: quota}}),
                manifests.cluster_queue(drained, {flavor: {racks.GPU: 2}}, **spec),
                manifests.local_queue("lender", lender),
                manifests.local_queue("drained", drained),
            ]
        )

    def check(text, status=0):
        report = commands.data(
            api.kubeconfig, "check", "--cluster", "-n", api.namespace, "-f-", stdin=text, status=status
        )
        return [
            (found["object"].replace(unique(""), ""), found["message"]) for found in report["items"] if found["file"]
        ]

    api.create_all(*yaml.safe_load_all(queues(4)), racks.node(unique("node"), {"pool": unique("pool")}, {racks.GPU: 6}))
    api.create_all(
        manifests.workload("runs", "lender", {racks.GPU: 3}), manifests.workload("victim", "drained", {racks.GPU: 2})
    )
    wait_for(lambda: all(holds(api.get("Workload", name), "Admitted") for name in ("runs", "victim")))
    api.create_all(
        manifests.workload("large", "lender", {racks.GPU: 4}), manifests.workload("small", "lender", {racks.GPU: 2})
    )
    assert check(queues(4)) == []

    (over,) = check(queues(6))
    assert over == (
        "ResourceFlavor flavor",
        f"its quota exceeds its nodes: 8 {racks.GPU} in all queues, and 6 on the nodes",
    )
    moved = yaml.safe_dump(manifests.local_queue("lender", drained))
    assert "cannot be changed" in check(moved, status=1)[0][1]

    edited = queues(2, stopPolicy="HoldAndDrain")
    said = "\n".join(": ".join(found) for found in check(edited))
    assert f"ClusterQueue drained: applying would evict 1 workload (workload/victim in {api.namespace})" in said
    assert f"ClusterQueue lender: applying would strand 1 workload (workload/large in {api.namespace})" in said
    assert f"ClusterQueue lender: its workloads hold 3 {racks.GPU} in flavor {flavor}, and it would allow 2" in said
    assert not holds(api.get("Workload", "victim"), "Evicted")

    api.kubectl("apply", "-f-", stdin=edited)
    wait_for(lambda: holds(api.get("Workload", "victim"), "Evicted"))
    wait_for(lambda: api.get("Workload", "large")["status"].get("pendingCause") == "NeverFits")
    assert not holds(api.get("Workload", "runs"), "Evicted")
