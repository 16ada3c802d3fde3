from pathlib import Path

import pytest

from sluiceway.api import admission_policies, crds

ROOT = Path(__file__).parents[2]


def test_the_committed_crds_are_current():
    committed = {path.name: path.read_text() for path in (ROOT / "crds").iterdir()}
    assert committed == crds.files(), "run `make generate`"


def test_the_committed_policies_are_current():
    assert (ROOT / "manifests/policies.yaml").read_text() == crds.as_yaml(*admission_policies.objects()), (
        "run `make generate`"
    )


def nodes(schema, path=""):
    yield path, schema
    for name, child in schema.get("properties", {}).items():
        yield from nodes(child, f"{path}.{name}")
    for key in ("items", "additionalProperties"):
        if key in schema:
            yield from nodes(schema[key], f"{path}[]")


SCHEMAS = {
    crd["spec"]["names"]["kind"]: crd["spec"]["versions"][0]["schema"]["openAPIV3Schema"] for crd in crds.definitions()
}


@pytest.mark.parametrize("kind", SCHEMAS)
def test_every_field_is_described(kind):
    bare = [path for path, node in nodes(SCHEMAS[kind]) if not path.endswith("[]") and not node.get("description")]
    assert bare == [".apiVersion", ".kind", ".metadata"]


def test_a_workload_status_write_runs_no_crd_rule():
    assert [path for path, node in nodes(SCHEMAS["Workload"]) if "x-kubernetes-validations" in node] == []
