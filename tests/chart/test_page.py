import pytest
import typer
from typer.testing import CliRunner

from charts import generate
from sluiceway.api import placement_inputs, resources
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
    inputs += placement_inputs.ALL
    needed = {(each.group, each.plural, verb) for each in inputs for verb in ("list", "watch")}
    assert needed <= allowed
    others = {(resource, verb) for _, resource, verb in allowed if verb not in ("get", "list", "watch")}
    asked = "tokenreviews", "subjectaccessreviews", "explanations", "questions"
    assert others == {(question, "create") for question in asked} | {("questions", "delete")}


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


def served_by(objects):
    """The container's arguments, the scheme of its probes, and the protocol that the Service and the Ingress name."""
    (container,) = test_chart.one(objects, "Deployment", "sluiceway-page")["spec"]["template"]["spec"]["containers"]
    (port,) = test_chart.one(objects, "Service", "sluiceway-page")["spec"]["ports"]
    annotations = test_chart.one(objects, "Ingress", "sluiceway-page")["metadata"]["annotations"]
    schemes = {container[probe]["httpGet"]["scheme"] for probe in ("startupProbe", "livenessProbe")}
    schemes |= {port["appProtocol"].upper(), annotations["nginx.ingress.kubernetes.io/backend-protocol"]}
    return container["args"], schemes


def test_by_default_it_makes_a_certificate_that_the_ingress_verifies_and_may_write_only_that():
    objects = render({"enabled": True, "ingress": PAGE["ingress"]})
    arguments, schemes = served_by(objects)
    assert schemes == {"HTTPS"} and "--certificate-secret=sluiceway-page-certificate" in arguments
    annotations = test_chart.one(objects, "Ingress", "sluiceway-page")["metadata"]["annotations"]
    assert annotations["nginx.ingress.kubernetes.io/proxy-ssl-secret"] == "sluiceway-system/sluiceway-page-certificate"
    (rule,) = test_chart.one(objects, "Role", "sluiceway-page")["rules"]
    assert rule["resourceNames"] == ["sluiceway-page-certificate"] and "create" not in rule["verbs"]


def test_with_cert_manager_it_mounts_what_that_issues():
    page = {"enabled": True, "ingress": PAGE["ingress"]}
    objects = generate.render({"page": page, "certManager": {"enabled": True}, "crds": {"install": False}})
    secret = test_chart.one(objects, "Certificate", "sluiceway-page")["spec"]["secretName"]
    volumes = test_chart.one(objects, "Deployment", "sluiceway-page")["spec"]["template"]["spec"]["volumes"]
    assert {"name": "certificate", "secret": {"secretName": secret}} in volumes
    assert served_by(objects)[1] == {"HTTPS"}
    assert [role["metadata"]["name"] for role in test_chart.every(objects, "Role")] == ["sluiceway"]


def test_plain_http_must_be_asked_for():
    arguments, schemes = served_by(render({"enabled": True, "plainHTTP": True, "ingress": PAGE["ingress"]}))
    assert schemes == {"HTTP"} and "--plain-http" in arguments
    refused = CliRunner().invoke(main.app, ["serve-page", "--kubeconfig=/dev/null"])
    assert refused.exit_code == 1 and "--plain-http" in refused.output
