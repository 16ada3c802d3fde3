import json
import subprocess

import msgspec
import pytest
import yaml

import sluiceway
from charts import generate
from sluiceway.api import aggregated, config, crds
from sluiceway.jobs.webhooks import default_queue, registration, unqueued_kinds
from sluiceway.sandbox import programs

WIDGETS = {
    "group": "example.com",
    "version": "v2",
    "kind": "Widget",
    "plural": "widgets",
    "suspend": "spec.paused",
    "podSets": [{"name": "main", "at": "spec"}],
}
EVERYTHING = {
    "certManager": {"enabled": True},
    "metrics": {
        "readers": [{"kind": "ServiceAccount", "name": "prometheus", "namespace": "monitoring"}],
        "serviceMonitor": {"enabled": True, "labels": {"release": "monitoring"}},
        "prometheusRule": {"enabled": True},
        "dashboards": {"enabled": True},
    },
    "config": {"integrations": {"frameworks": list(config.FRAMEWORKS)}, "sluiceway": {"jobKinds": [WIDGETS]}},
    "tolerations": [{"operator": "Exists"}],
    "webhookAnnotations": {"example.com/owner": "platform"},
    "podLabels": {"team": "platform"},
}


@pytest.fixture(scope="module")
def everything():
    return generate.render(EVERYTHING)


def every(objects, kind):
    return [each for each in objects if each["kind"] == kind]


def one(objects, kind, name="sluiceway"):
    (found,) = (each for each in every(objects, kind) if each["metadata"]["name"] == name)
    return found


def configuration(objects):
    loaded, _ = config.parse(one(objects, "ConfigMap")["data"]["config.yaml"].encode())
    return loaded


def pod(objects):
    return one(objects, "Deployment")["spec"]["template"]


def grants(rules):
    return {
        (group, resource, verb)
        for rule in rules
        for group in rule["apiGroups"]
        for resource in rule["resources"]
        for verb in rule["verbs"]
    }


def test_generated_files_are_current():
    wanted = generate.chart_files() | {generate.MANIFEST: generate.manifest()}
    wanted[generate.installation.ROLES] = generate.sandbox_roles()
    stale = [path.name for path, text in wanted.items() if path.read_text() != text]
    assert not stale, "run `make generate`"
    assert set((generate.CHART / "files/crds").iterdir()) <= set(wanted)


def test_the_chart_has_the_version_of_the_package():
    chart = yaml.safe_load((generate.CHART / "Chart.yaml").read_text())
    assert chart["version"] == chart["appVersion"] == sluiceway.__version__


@pytest.mark.parametrize("helm", [programs.HELM_3, programs.HELM_4], ids=["helm-3", "helm-4"])
def test_both_helms_lint_it_and_render_the_same(helm, everything):
    command = [programs.fetch(helm) / "helm", "lint", "--strict", "--kube-version=1.30.0", generate.CHART]
    linted = subprocess.run(command, capture_output=True, text=True, check=False)
    assert linted.returncode == 0, linted.stdout
    assert sorted(map(json.dumps, generate.render(EVERYTHING, helm))) == sorted(map(json.dumps, everything))


@pytest.mark.parametrize(
    "fields",
    [
        {},
        {"integrations": {"frameworks": []}},
        {"integrations": {"frameworks": ["deployment"]}},
        {"integrations": {"frameworks": ["pod", "statefulset", "ray.io/rayjob", "ray.io/rayservice"]}},
        {"sluiceway": {"jobKinds": [WIDGETS, WIDGETS | {"kind": "Gadget", "plural": "gadgets"}]}},
        {"sluiceway": {"jobKinds": [WIDGETS | {"children": ["batch/job", "ray.io/raycluster"]}]}},
        {"manageJobsWithoutQueueName": True, "managedJobsNamespaceSelector": {"matchLabels": {"batch": "yes"}}},
        {"integrations": {"frameworks": ["trainer.kubeflow.org/trainjob"], "externalFrameworks": ["RayJob.v1.ray.io"]}},
        {"integrations": {"frameworks": ["pod"]}, "sluiceway": {"queueUnlabelledPods": True}},
        {"integrations": {"frameworks": ["deployment"]}, "sluiceway": {"queueUnlabelledPods": True}},
        {"resources": {"deviceClassMappings": [{"name": "gpus", "deviceClassNames": ["gpu.example.com"]}]}},
        EVERYTHING["config"],
        EVERYTHING["config"] | {"manageJobsWithoutQueueName": True},
    ],
)
def test_the_webhook_and_the_rbac_rules_are_those_that_the_operator_needs(fields):
    objects = generate.render({"config": fields, "crds": {"install": False}})
    loaded = configuration(objects)
    service = {"namespace": generate.NAMESPACE, "name": "sluiceway", "port": 9443}
    (wanted,) = registration.webhook_configurations(loaded, lambda path: {"service": service | {"path": path}})

    def comparable(webhooks):
        return [
            entry
            | {
                "rules": sorted(json.dumps(rule, sort_keys=True) for rule in entry["rules"]),
                "namespaceSelector": msgspec.convert(
                    entry["namespaceSelector"], type(loaded.managed_jobs_namespace_selector)
                ),
            }
            for entry in webhooks["webhooks"]
        ]

    assert comparable(one(objects, wanted["kind"])) == comparable(wanted)
    assert grants(one(objects, "ClusterRole", "sluiceway-job-kinds")["rules"]) == grants(
        registration.rbac_rules(loaded)
    )
    for source in (unqueued_kinds, default_queue):
        rendered = [body["spec"] for body in objects if body["metadata"]["name"] == source.NAME]
        expected = [body["spec"] for body in source.objects(loaded)]
        for policy in (*rendered[:1], *expected[:1]):
            del policy["matchConstraints"]["namespaceSelector"]
            policy["matchConstraints"]["resourceRules"].sort(key=lambda rule: json.dumps(rule, sort_keys=True))
        assert rendered == expected


def test_submitters_write_jobs_of_the_enabled_kinds_and_no_status(everything):
    allowed = grants(one(everything, "ClusterRole", "sluiceway-submit-jobs")["rules"])
    assert {("batch", "jobs", "create"), ("example.com", "widgets", "create")} <= allowed
    assert not [each for each in allowed if "/" in each[1]]
    assert {verb for group, _, verb in allowed if group == "kueue.x-k8s.io"} == {"get", "list", "watch"}


def test_the_crds_are_kept_and_otherwise_unchanged(everything):
    rendered = {each["metadata"]["name"]: each for each in every(everything, "CustomResourceDefinition")}
    assert len(rendered) == len(crds.files())
    for text in crds.files().values():
        original = yaml.load(text, yaml.CSafeLoader)
        ours = rendered[original["metadata"]["name"]]
        assert ours["metadata"]["annotations"]["helm.sh/resource-policy"] == "keep"
        assert ours["spec"] == original["spec"]


def test_with_cert_manager_the_operator_serves_its_certificate_and_cannot_touch_secrets_or_webhooks(everything):
    secret = one(everything, "Certificate")["spec"]["secretName"]
    assert {"name": "certificate", "secret": {"secretName": secret}} in pod(everything)["spec"]["volumes"]
    assert one(everything, "Certificate")["spec"]["dnsNames"] == ["sluiceway.sluiceway-system.svc"]
    assert one(everything, "MutatingWebhookConfiguration")["metadata"]["annotations"] == {
        "cert-manager.io/inject-ca-from": "sluiceway-system/sluiceway",
        "admissions.enforcer/disabled": "true",
        "example.com/owner": "platform",
    }
    assert not configuration(everything).internal_cert_management.enable
    allowed = grants(one(everything, "ClusterRole")["rules"] + one(everything, "Role")["rules"])
    assert {verb for _, resource, verb in allowed if resource == "secrets" or "webhook" in resource} <= {"get", "list"}


def test_the_service_monitor_verifies_the_certificate(everything):
    (endpoint,) = one(everything, "ServiceMonitor")["spec"]["endpoints"]
    certificate = one(everything, "Certificate")["spec"]
    assert endpoint["scheme"] == "https"
    assert endpoint["tlsConfig"]["serverName"] in certificate["dnsNames"]
    assert endpoint["tlsConfig"]["ca"]["secret"]["name"] == certificate["secretName"]


def test_the_service_monitor_names_no_file_and_its_token_reads_only_metrics(everything):
    (endpoint,) = one(everything, "ServiceMonitor")["spec"]["endpoints"]
    assert "File" not in json.dumps(endpoint)
    secret = one(everything, "Secret", endpoint["authorization"]["credentials"]["name"])
    account = one(everything, "ServiceAccount", secret["metadata"]["annotations"]["kubernetes.io/service-account.name"])
    bindings = every(everything, "ClusterRoleBinding") + every(everything, "RoleBinding")
    (role,) = (each["roleRef"] for each in bindings if each["subjects"][0]["name"] == account["metadata"]["name"])
    assert one(everything, role["kind"], role["name"])["rules"] == [{"nonResourceURLs": ["/metrics"], "verbs": ["get"]}]


def test_on_standby_the_pods_are_the_same_and_nothing_touches_kueues_objects_or_a_job(everything):
    objects = generate.render(EVERYTHING | {"standby": True})
    assert pod(objects) == pod(everything)
    assert [each["spec"]["group"] for each in every(objects, "CustomResourceDefinition")] == ["sluiceway.dev"] * 6
    assert [policy["metadata"]["name"] for policy in every(objects, "ValidatingAdmissionPolicy")] == [
        "questions.sluiceway.dev"
    ]
    (webhook,) = one(objects, "MutatingWebhookConfiguration")["webhooks"]
    assert webhook["objectSelector"] == {"matchLabels": {"sluiceway.dev/probe": "true"}}


@pytest.mark.parametrize(
    ("values", "port", "registered"),
    [
        ({}, 8082, 3),
        ({"standby": True}, 8082, 0),
        ({"config": {"visibilityServer": {"bindAddress": "127.0.0.1", "bindPort": 10250}}}, 10250, 3),
        ({"config": {"metrics": {"bindAddress": ":8082"}}}, 8083, 3),
        ({"config": {"featureGates": {"VisibilityOnDemand": False}}}, None, 0),
        ({"visibility": {"enabled": False}, "config": {"visibilityServer": {"bindPort": 1}}}, None, 0),
    ],
)
def test_the_aggregated_api_is_registered_only_where_it_is_served(values, port, registered):
    objects = generate.render({"visibility": {"enabled": True}, "crds": {"install": False}} | values)
    ports = {each["name"]: each["containerPort"] for each in pod(objects)["spec"]["containers"][0]["ports"]}
    assert ports.get("visibility") == port
    assert configuration(objects).visibility_server == (port and config.VisibilityServer(bind_port=port))
    names = [each["metadata"]["name"] for each in every(objects, "APIService")]
    assert names == list(aggregated.API_SERVICE_NAMES[:registered])


def test_by_default_there_is_no_api_service_to_hold_up_the_deletion_of_namespaces(everything):
    assert not every(everything, "APIService")


def test_the_links_between_dashboards_are_above_the_panels():
    for path in generate.CHART.glob("files/dashboards/*.json"):
        (link,) = json.loads(path.read_text())["links"]
        assert "placement" not in link


def test_the_alerts_and_every_dashboard_arrive_unchanged(everything):
    files = generate.CHART / "files"
    assert one(everything, "PrometheusRule")["spec"] == yaml.safe_load((files / "alerts.yaml").read_text())
    labelled = [each for each in every(everything, "ConfigMap") if "grafana_dashboard" in each["metadata"]["labels"]]
    shipped = sorted(text for each in labelled for text in each["data"].values())
    assert shipped and shipped == sorted(path.read_text() for path in files.glob("dashboards/*.json"))


def test_kueues_own_configuration_can_be_pasted_in_and_the_ports_follow_it():
    pasted = {
        "apiVersion": "config.kueue.x-k8s.io/v1beta2",
        "kind": "Configuration",
        "health": {"healthProbeBindAddress": ":7001", "readinessEndpointName": "ready"},
        "metrics": {"bindAddress": ":7002"},
        "webhook": {"port": 7003},
        "leaderElection": {"leaderElect": True, "resourceName": "other"},
        "controller": {"groupKindConcurrency": {"Job.batch": 5}},
        "waitForPodsReady": {"requeuingStrategy": {"backoffLimitCount": None, "backoffMaxSeconds": 10_000_000}},
    }
    objects = generate.render({"config": pasted})
    (container,) = pod(objects)["spec"]["containers"]
    assert {port["name"]: port["containerPort"] for port in container["ports"]} == {
        "health": 7001,
        "metrics": 7002,
        "webhook": 7003,
    }
    assert container["readinessProbe"]["httpGet"]["path"] == "/ready"
    assert ["other"] in [rule.get("resourceNames") for rule in one(objects, "Role")["rules"]]
    assert configuration(objects).wait_for_pods_ready.requeuing_strategy.backoff_max_seconds == 10_000_000


@pytest.mark.parametrize(
    ("values", "named"),
    [
        ({"replica": 3}, "replica"),
        ({"config": {"waitForPodsReady": {"timout": "1m"}}}, "timout"),
        ({"config": {"manageJobsWithoutQueueName": "false"}}, "manageJobsWithoutQueueName"),
        ({"config": {"metrics": {"bindAddress": "127.0.0.1:8080"}}}, "bindAddress"),
        ({"config": {"sluiceway": {"jobKinds": [{"group": "example.com", "version": "v1"}]}}}, "plural"),
        ({"config": {"integrations": {"frameworks": ["batch/jobs"]}}}, "frameworks"),
        ({"config": {"namespace": "kueue-system"}}, "config.namespace is kueue-system"),
        ({"config": {"leaderElection": {"leaderElect": False}}}, "set replicas to 1"),
        ({"config": {"internalCertManagement": {"enable": False}}}, "certManager.enabled"),
        ({"config": {"sluiceway": {"metrics": {"secure": False}}}}, "set metrics.secure"),
    ],
)
def test_bad_values_are_refused_by_name(values, named):
    with pytest.raises(ValueError, match=named):
        generate.render(values)
