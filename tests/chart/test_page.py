import pytest
import typer

from charts import generate
from sluiceway.api import resources
from sluiceway.cli import main
from tests.chart import test_chart

PAGE = {
    "enabled": True,
    "tlsSecret": "inner",
    "proxy": {"user": "system:serviceaccount:auth:proxy", "userPrefix": "oidc: #"},
    "ingress": {"enabled": True, "host": "queues.example.com", "className": "nginx", "tlsSecret": "outer"},
}
DEVICES = {"resources": {"deviceClassMappings": [{"name": "gpu", "deviceClassNames": ["gpu.example.com"]}]}}


def render(page):
    return generate.render({"page": page, "config": DEVICES, "crds": {"install": False}})


@pytest.fixture(scope="module")
def objects():
    return render(PAGE)


def test_it_is_off_unless_asked_for():
    assert "sluiceway-page" not in generate.MANIFEST.read_text()


def test_its_account_reads_what_a_decision_depends_on_and_writes_nothing(objects):
    bindings = test_chart.every(objects, "ClusterRoleBinding") + test_chart.every(objects, "RoleBinding")
    roles = [each["roleRef"] for each in bindings if each["subjects"][0]["name"] == "sluiceway-page"]
    allowed = test_chart.grants(
        rule for role in roles for rule in test_chart.one(objects, role["kind"], role["name"])["rules"]
    )
    inputs = *resources.DECISION_INPUTS, *resources.DEVICE_INPUTS, resources.NODES, resources.PODS
    needed = {(each.group, each.plural, verb) for each in inputs for verb in ("list", "watch")}
    assert needed <= allowed
    others = {(resource, verb) for _, resource, verb in allowed if verb not in ("get", "list", "watch")}
    assert others == {(question, "create") for question in ("tokenreviews", "subjectaccessreviews", "explanations")}


def test_the_command_takes_its_arguments_and_the_operators_service_passes_it_by(objects):
    pod = test_chart.one(objects, "Deployment", "sluiceway-page")["spec"]["template"]
    (container,) = pod["spec"]["containers"]
    command = typer.main.get_command(main.app).commands[container["command"][1]]
    given = command.make_context("serve-page", container["args"]).params
    assert (given["proxy_user"], given["user_prefix"]) == tuple(PAGE["proxy"].values())
    assert str(given["cert_dir"]) in [each["mountPath"] for each in container["volumeMounts"]]
    assert container["livenessProbe"]["httpGet"]["scheme"] == "HTTPS"
    assert not test_chart.one(objects, "Service")["spec"]["selector"].items() <= pod["metadata"]["labels"].items()


def test_the_ingress_leads_to_it_over_tls_and_needs_a_host(objects):
    spec = test_chart.one(objects, "Ingress", "sluiceway-page")["spec"]
    assert spec["tls"] == [{"hosts": ["queues.example.com"], "secretName": "outer"}]
    backend = spec["rules"][0]["http"]["paths"][0]["backend"]["service"]
    assert test_chart.one(objects, "Service", backend["name"])["spec"]["ports"][0]["name"] == backend["port"]["name"]
    with pytest.raises(ValueError, match=r"page\.ingress\.host"):
        render({"enabled": True, "ingress": {"enabled": True}})
