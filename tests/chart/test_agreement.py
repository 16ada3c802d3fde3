"""`check-config`, the chart and the operator judge a Configuration alike."""

import concurrent.futures

import msgspec
import pytest
import yaml
from typer.testing import CliRunner

from charts import generate
from sluiceway.api import config, models, selectors
from sluiceway.cli import main
from sluiceway.controller import configuration
from sluiceway.migration import chart_values
from sluiceway.sandbox import programs

HEADER = {"apiVersion": config.API_VERSION, "kind": "Configuration"}
V1BETA1 = f"apiVersion: {config.V1BETA1}\n"
STOCK_SELECTOR = """managedJobsNamespaceSelector:
  matchExpressions: [{key: kubernetes.io/metadata.name, operator: NotIn, values: [kube-system, kueue-system]}]"""
OPENSHIFT = """
leaderElection: {leaderElect: true, leaseDuration: 2m17s, renewDeadline: 1m47s, retryPeriod: 26s,
                 resourceLock: "", resourceName: "", resourceNamespace: ""}
"""
KIND = "group: a.io, version: v1, kind: Run, plural: runs, suspend: spec.suspend"


def own(more="podSets: [{at: spec}]"):
    return f"sluiceway: {{jobKinds: [{{{KIND}, {more}}}]}}"


VALID = [
    STOCK_SELECTOR,
    STOCK_SELECTOR.replace("kueue-system", "sluiceway-system"),
    "managedJobsNamespaceSelector: {}",
    "managedJobsNamespaceSelector: {matchLabels: {batch: 'true'}}\nmanageJobsWithoutQueueName: true",
    OPENSHIFT,
    "leaderElection: {leaseDuration: 0s, renewDeadline: 0s, retryPeriod: 500ms}",
    "namespace: ''\nmetrics: {bindAddress: ''}\nhealth: {healthProbeBindAddress: '', livenessEndpointName: ''}",
    "internalCertManagement: {webhookServiceName: '', webhookSecretName: ''}\nwebhook: {host: '', certDir: ''}",
    "resources: {deviceClassMappings: [{name: gpus, deviceClassNames: [a.io, b.io]}]}",
    """resources: {deviceClassMappings: [{name: m, deviceClassNames: [a.io], sources: [
        {counter: {name: memory, driver: a.io, deviceSelector: {cel: {expression: 'true'}}}}]}]}""",
    """resources: {deviceClassMappings: [{name: m, deviceClassNames: [a.io], sources: [
        {capacity: {name: a.io/memory, driver: a.io, deviceSelector: {cel: {expression: 'true'}}}}]}]}""",
    "resources: {quotaCheckStrategy: '', transformations: [{input: a, strategy: '', outputs: {b: 5Gi, c: 0.5}}]}",
    "metrics: {customLabels: [{name: team}, {name: kind, sourceKind: Workload, trackedValues: [a, b]}]}",
    V1BETA1,
    V1BETA1 + "waitForPodsReady: {enable: true}\nfairSharing: {enable: true, preemptionStrategies: []}",
    V1BETA1 + "waitForPodsReady: {enable: false}\nfairSharing: {}\nintegrations: {podOptions: {podSelector: {}}}",
    "waitForPodsReady: {recoveryTimeout: 0, timeout: 1h30m, requeuingStrategy: {backoffLimitCount: null}}",
    "fairSharing: {preemptionStrategies: [LessThanInitialShare]}\nadmissionFairSharing: {}",
    "clientConnection: {qps: -1, burst: '7'}\nwebhook: {port: 65535}\nmetrics: {bindAddress: '[::]:65535'}",
    "integrations: {frameworks: [batch/job, ray.io/rayservice], externalFrameworks: [Foo.v1.example.com]}",
    "featureGates: {DisableWaitForPodsReady: true, TopologyAwareScheduling: true}\ncontroller: {cacheSyncTimeout: 1}",
    "sluiceway: {censusInterval: 0.5s, metrics: {disabledFamilies: [process, kueue_pending_workloads]}}",
    "integrations: {frameworks: [pod]}\nsluiceway: {queueUnlabelledPods: true}\nmanageJobsWithoutQueueName: true",
    "integrations: {frameworks: [a.io/run]}\n" + own("podSets: [{at: spec, count: [n, {path: m, atMost: 2}]}]"),
]
# Fine for `sluiceway run`, but not in the chart's Pods.
NOT_IN_THE_CHART = [
    "namespace: kueue-system",
    "leaderElection: {resourceNamespace: ops}",
    "leaderElection: {leaderElect: false}",
    "internalCertManagement: {enable: false}",
    "metrics: {bindAddress: 0}",
    "health: {healthProbeBindAddress: '127.0.0.1:8081'}",
    "webhook: {host: localhost}",
    "sluiceway: {metrics: {secure: false}}",
    "sluiceway: {history: {enable: true}}",
    "manageJobsWithoutQueueName: 'false'",
]
INVALID = [
    own().replace("a.io", "ray.io").replace("Run", "RayService") + "\nintegrations: {frameworks: [ray.io/rayservice]}",
    "apiVersion: config.kueue.x-k8s.io/v1",
    "multiKueue: {orign: a}",
    "fairSharing: {enable: true, preemptionStrategies: [LessThanInitialShare]}",
    "fairSharing: {}",
    "fairSharing: {preemptionStrategies: []}",
    "fairSharing: {preemptionStrategies: [LessThanInitialShare, LessThanOrEqualToFinalShare]}",
    "webhook: {port: many}",
    "metrics: {bindAddress: ':65536'}",
    "waitForPodsReady: {timeout: 300}",
    "waitForPodsReady: {timeout: 1d}",
    "waitForPodsReady: {requeuingStrategy: {timestamp: creation}}",
    "waitForPodsReady: {requeuingStrategy: {backoffLimitCount: -1}}",
    "admissionFairSharing: {resourceWeights: {cpu: -1}}",
    "managedJobsNamespaceSelector: {matchExpressions: [{key: a, operator: In}]}",
    "managedJobsNamespaceSelector: {matchExpressions: [{key: a, operator: Exists, values: [b]}]}",
    "managedJobsNamespaceSelector: {matchLabels: {a b: c}}",
    "managedJobsNamespaceSelector: {matchLabels: {a: b c}}",
    "resources: {transformations: [{input: a}, {input: a, strategy: Replace}]}",
    "resources: {transformations: [{input: a, outputs: {b: 1GB}}]}",
    "resources: {deviceClassMappings: [{name: a, deviceClassNames: [a.io]}, {name: b, deviceClassNames: [a.io]}]}",
    "resources: {deviceClassMappings: [{name: a, deviceClassNames: []}]}",
    "resources: {deviceClassMappings: [{name: a, deviceClassNames: [a.io], sources: [{}]}]}",
    "resources: {quotaCheckStrategy: IgnoreUndeclared, excludeResourcePrefixes: [a]}",
    "integrations: {frameworks: [batch/job, pods]}",
    "metrics: {customLabels: [{name: team}, {name: team}]}",
    "metrics: {customLabels: [{name: kind, sourceKind: Workload}]}",
    "integrations: {frameworks: [pod, pod]}",
    "integrations: {externalFrameworks: [Foo]}",
    "featureGates: {PartialAdmision: true}",
    "leaderElection: {leaseDuration: 10s}",
    "leaderElection: {resourceLock: endpoints}",
    "sluiceway: {maxWritesInFlight: 0}",
    "sluiceway: {censusInterval: 0s}",
    "sluiceway: {metrics: {disabledFamilies: [kueue_pending]}}",
    own("podSets: []"),
    own("podSets: [{at: spec.*, name: main}]"),
    own("podSets: [{at: spec}], ready: [{condition: Ready, path: status.ready}]"),
    own().replace("a.io", "batch").replace("Run", "Job"),
]


def fields(text):
    return HEADER | yaml.safe_load(text)


def render(given, helm=programs.HELM_4):
    try:
        objects = generate.render({"config": given, "crds": {"install": False}}, helm)
    except ValueError as error:
        return error
    return {each["kind"]: each for each in objects if each["metadata"]["name"] == "sluiceway"}


@pytest.fixture(scope="module")
def rendered():
    texts = [*VALID, *NOT_IN_THE_CHART, *INVALID]
    with concurrent.futures.ThreadPoolExecutor(2) as pool:
        return dict(zip(texts, pool.map(render, map(fields, texts)), strict=True))


@pytest.fixture
def sluiceway(tmp_path):
    def invoke(command, text):
        path = tmp_path / "config.yaml"
        path.write_text(yaml.safe_dump(fields(text)))
        return CliRunner().invoke(main.app, [command, str(path)])

    return invoke


def as_the_operator_reads_it(objects):
    assert not isinstance(objects, ValueError), objects
    return configuration.parse(objects["ConfigMap"]["data"]["config.yaml"].encode())[0]


@pytest.mark.parametrize("text", VALID)
def test_what_check_config_passes_is_installed_and_means_the_same(text, rendered, sluiceway):
    checked = sluiceway("check-config", text)
    assert checked.exit_code == 0 and "the chart refuses" not in checked.output, checked.output
    installed = as_the_operator_reads_it(rendered[text])
    direct, _ = configuration.parse(yaml.safe_dump(fields(text) | {"namespace": generate.NAMESPACE}).encode())
    chosen_by_the_chart = {name: getattr(installed, name) for name in ("leader_election", "internal_cert_management")}
    history = msgspec.structs.replace(direct.sluiceway.history, enable=True)  # since the chart runs the recorder
    own = msgspec.structs.replace(direct.sluiceway, history=history)
    assert installed == msgspec.structs.replace(
        direct, visibility_server=installed.visibility_server, sluiceway=own, **chosen_by_the_chart
    )
    assert installed.leader_election.resource_name == "sluiceway"
    assert installed.internal_cert_management.webhook_service_name == "sluiceway"
    for webhook in rendered[text]["MutatingWebhookConfiguration"]["webhooks"]:
        selector = msgspec.convert(webhook["namespaceSelector"], models.LabelSelector)
        assert selector == installed.managed_jobs_namespace_selector
        for name in ("kube-system", generate.NAMESPACE):
            assert not selectors.matches(selector, {"kubernetes.io/metadata.name": name, "batch": "true"})


@pytest.mark.parametrize("text", NOT_IN_THE_CHART)
def test_check_config_names_what_only_the_chart_refuses(text, rendered, sluiceway):
    checked = sluiceway("check-config", text)
    assert checked.exit_code == 0 and f"the chart refuses {text.partition(':')[0]}" in checked.output
    assert isinstance(rendered[text], ValueError)


@pytest.mark.parametrize("text", INVALID)
def test_what_the_operator_refuses_never_leaves_helm(text, rendered, sluiceway):
    with pytest.raises(ValueError, match=text.partition(":")[0]):
        configuration.parse(yaml.safe_dump(fields(text)).encode())
    assert sluiceway("check-config", text).exit_code == 1
    assert isinstance(rendered[text], ValueError) and text.partition(":")[0] in str(rendered[text])


@pytest.mark.parametrize("helm", [programs.HELM_3, programs.HELM_4], ids=["helm-3", "helm-4"])
def test_kueues_configuration_becomes_values_that_install_without_a_warning(helm):
    kueues = fields(
        V1BETA1
        + OPENSHIFT
        + """
namespace: openshift-kueue-operator
metrics: {bindAddress: "127.0.0.1:8443", enableClusterQueueResources: true, customLabels: [{name: a}]}
internalCertManagement: {enable: false}
controller: {groupKindConcurrency: {Job.batch: 5}}
featureGates: {TopologyAwareScheduling: true, LendingLimit: true, VisibilityOnDemand: false}
fairSharing: {enable: true}
admissionFairSharing: {}
integrations: {frameworks: [batch/job, pod]}
"""
    )
    objects = render(chart_values.from_kueue(kueues, "openshift-kueue-operator"), helm)
    installed = as_the_operator_reads_it(objects)
    assert configuration.parse(objects["ConfigMap"]["data"]["config.yaml"].encode())[1] == []
    assert installed.fair_sharing and installed.admission_fair_sharing and not installed.wait_for_pods_ready
    assert installed.integrations.frameworks == ("batch/job", "pod")
    managed = [
        name
        for name in ("openshift-kueue-operator", generate.NAMESPACE, "team")
        if selectors.matches(installed.managed_jobs_namespace_selector, {"kubernetes.io/metadata.name": name})
    ]
    assert managed == ["team"]
