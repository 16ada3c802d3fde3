import re
from pathlib import Path

import pytest
from typer.testing import CliRunner

from sluiceway.api import config, selectors
from sluiceway.cli import main

HEADER = "apiVersion: config.kueue.x-k8s.io/v1beta2\nkind: Configuration\n"
V1BETA1 = HEADER.replace("v1beta2", "v1beta1")


@pytest.fixture
def load(tmp_path):
    def load(text, header=HEADER, encoding="utf-8"):
        path = tmp_path / "config.yaml"
        path.write_bytes((header + text).encode(encoding))
        return config.load(path)

    return load


def test_defaults(load):
    settings, warnings = load("")
    assert (settings, warnings) == (config.Configuration(), [])
    ready = settings.wait_for_pods_ready
    assert (ready.timeout, ready.recovery_timeout, ready.block_admission) == (1800, 1800, False)
    assert settings.fair_sharing is None and settings.admission_fair_sharing is None
    assert settings.integrations.frameworks == ("batch/job",)
    assert settings.client_connection.qps is None
    assert settings.metrics.local_queue_metrics.enable


@pytest.mark.parametrize("given", ["", "{}", "{matchExpressions: [{key: a, operator: DoesNotExist}]}"])
def test_every_selector_spares_the_system_namespaces(load, given):
    selector = load(f"namespace: ops\nmanagedJobsNamespaceSelector: {given}")[0].managed_jobs_namespace_selector
    names = ("kube-system", "ops", "team")
    assert [name for name in names if selectors.matches(selector, {"kubernetes.io/metadata.name": name})] == ["team"]


@pytest.mark.parametrize(
    ("text", "path", "value"),
    [
        ("waitForPodsReady: {timeout: 1h30m}", "wait_for_pods_ready.recovery_timeout", 5400),
        ("waitForPodsReady: {timeout: 1.5s500ms}", "wait_for_pods_ready.timeout", 2),
        ("waitForPodsReady: {timeout: 0s}", "wait_for_pods_ready.timeout", 1800),
        ("waitForPodsReady: {recoveryTimeout: 0}", "wait_for_pods_ready.recovery_timeout", None),
        ("waitForPodsReady: {maxTimeoutOnWorkload: 1h}", "wait_for_pods_ready.max_timeout_on_workload", 3600),
        ("featureGates: {TASPartialSlices: true, TASReplaceMultipleFailedNodes: true}", "fair_sharing", None),
        (
            "featureGates: {AdmissionFairSharing: false, AdmissionFairSharingAnchorAtQuotaReservation: false}",
            "admission_fair_sharing",
            None,
        ),
        ("featureGates: {HierarchicalCohorts: true}", "fair_sharing", None),
        ("waitForPodsReady:", "wait_for_pods_ready.timeout", 1800),
        ("featureGates: {DisableWaitForPodsReady: true}", "wait_for_pods_ready", None),
        ("featureGates: {AdmissionFairSharing: false}\nadmissionFairSharing: {}", "admission_fair_sharing", None),
        ("featureGates: {LocalQueueMetrics: false}", "metrics.local_queue_metrics.enable", False),
        (
            "featureGates: {QuotaCheckStrategy: false}\nresources: {quotaCheckStrategy: IgnoreUndeclared}",
            "resources.quota_check_strategy",
            "BlockUndeclared",
        ),
        ("featureGates: {PartialAdmission: true, MultiKueue: false}", "fair_sharing", None),
        ("admissionFairSharing: {usageHalfLifeTime: 168h}", "admission_fair_sharing.usage_sampling_interval", 300),
        (
            "objectRetentionPolicies: {workloads: {afterFinished: 0s}}",
            "object_retention_policies.workloads.after_finished",
            0,
        ),
        ("metrics: {localQueueMetrics: {}}", "metrics.local_queue_metrics.enable", False),
        ("leaderElection: {resourceLock: '', resourceName: ''}", "leader_election", config.LeaderElection()),
        ("leaderElection: {leaseDuration: 0s, retryPeriod: 0s}", "leader_election", config.LeaderElection()),
        ("metrics: {bindAddress: 0}", "metrics.bind_address", "0"),
        ("metrics: {bindAddress: '[::1]:80'}", "metrics.bind_address", "[::1]:80"),
        ("clientConnection: {qps: -1}", "client_connection.qps", None),
        ("clientConnection: {qps: 1e3}", "client_connection.qps", 1000),
        ("integrations: {frameworks: []}", "integrations.frameworks", ("batch/job",)),
        (
            "integrations: {frameworks: [a.io/run]}\nsluiceway: {jobKinds: [{group: a.io, kind: Run}]}",
            "integrations.frameworks",
            ("a.io/run",),
        ),
        ("sluiceway: {censusInterval: 90s}\n---\n", "sluiceway.census_interval", 90),
    ],
)
def test_values(load, text, path, value):
    found, warnings = load(text)
    for name in path.split("."):
        found = getattr(found, name)
    assert (found, warnings) == (value, [])


def test_v1beta1_blocks_are_off_until_enabled(load):
    for text in ("", "waitForPodsReady: {timeout: 1m}\nfairSharing: {enable: false}"):
        settings, _ = load(text, V1BETA1)
        assert settings.wait_for_pods_ready is None and settings.fair_sharing is None
    settings, _ = load("waitForPodsReady: {enable: true}\nfairSharing: {enable: true}", V1BETA1)
    assert (settings.wait_for_pods_ready.timeout, settings.wait_for_pods_ready.block_admission) == (300, True)
    assert settings.fair_sharing.preemption_strategies == ("LessThanOrEqualToFinalShare", "LessThanInitialShare")
    with pytest.raises(config.ConfigError, match=r"fairSharing\.enabled: unknown key; did you mean enable\?"):
        load("fairSharing: {enabled: true}", V1BETA1)


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ("pprofBindAddress: ':1'", "pprofBindAddress"),
        ("tls: {minVersion: VersionTLS13}", "tls"),
        ("controller: {groupKindConcurrency: {Pod: 5}}", "controller"),
        ("sluiceway: {queueUnlabelledPods: true}", "sluiceway.queueUnlabelledPods"),
        ("featureGates: {LWSImmutableGroupSize: false}", "featureGates.LWSImmutableGroupSize"),
        ("waitForPodsReady: {unscheduledTimeout: 5m}", "waitForPodsReady.unscheduledTimeout"),
        ("featureGates: {ConfigurablePreemptions: true}", "featureGates.ConfigurablePreemptions"),
        ("featureGates: {PriorityBoost: true}", "featureGates.PriorityBoost"),
        ("featureGates: {TopologyAwareScheduling: false}", "featureGates.TopologyAwareScheduling"),
    ],
)
def test_a_setting_with_no_effect_is_named(load, text, named):
    settings, (warning,) = load(text)
    assert named in warning
    assert settings.integrations.frameworks == ("batch/job",)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("fairsharing: {}", "fairsharing: unknown key; did you mean fairSharing?"),
        ("waitForPodsReady: {timout: 1m}", "waitForPodsReady.timout: unknown key; did you mean timeout?"),
        ("multiKueue: {orign: a}", "multiKueue.orign: unknown key; did you mean origin?"),
        ("resources: {transformations: [{input: a, output: {}}]}", "resources.transformations[0].output: unknown key"),
        ('"a\\nb": 1', "'a\\nb': unknown key"),
        ("fairSharing: {enable: true}", "fairSharing.enable: only v1beta1 has this key"),
        ("namespace: a\nnamespace: b", "line 4: 'namespace' is set twice"),
        ("webhook: {port: 1, port: 2}", "'port' is set twice"),
        ("webhook:\n\tport: 1", "line 4, column 1: not valid YAML"),
        ("---\n" + HEADER, "holds 2 YAML documents"),
        ("a: " + "[" * 5000, "nested too deeply"),
        ("#" * 2**20, "larger than 1 MiB"),
        ("namespace: A", "namespace: 'A' is not"),
        ("webhook: {port: many}", "webhook.port: Expected int"),
        ("webhook: [1]", "webhook: Expected object"),
        ("metrics: {bindAddress: 8080}", "metrics.bindAddress: must be :port or host:port"),
        *((f"waitForPodsReady: {{timeout: {bad}}}", "timeout: must be a duration") for bad in (300, "1d", "-1s", [])),
        ("waitForPodsReady: {requeuingStrategy: {timestamp: creation}}", "did you mean Creation?"),
        ("waitForPodsReady: {requeuingStrategy: {backoffLimitCount: -1}}", "backoffLimitCount: Expected int >= 0"),
        ("fairSharing: {}", "fairSharing: Object missing required field preemptionStrategies"),
        ("fairSharing: {preemptionStrategies: [LessThanInitialShare, LessThanOrEqualToFinalShare]}", "in that order"),
        ("admissionFairSharing: {resourceWeights: {cpu: -1}}", "admissionFairSharing.resourceWeights"),
        ("managedJobsNamespaceSelector: {matchExpressions: [{key: a, operator: In}]}", "In and NotIn need values"),
        ("managedJobsNamespaceSelector: {matchLabels: {a b: c}}", "'a b' is not a valid label key"),
        ("resources: {transformations: [{input: a}, {input: a}]}", "'a' is listed twice"),
        ("resources: {transformations: [{input: a, outputs: {b: 1GB}}]}", "outputs['b']: '1GB' is not a quantity"),
        ("resources: {quotaCheckStrategy: IgnoreUndeclared, excludeResourcePrefixes: [a]}", "cannot be used with"),
        ("integrations: {frameworks: [batch/jobs]}", "did you mean batch/job?"),
        ("integrations: {frameworks: [pod, pod]}", "'pod' is listed twice"),
        ("integrations: {externalFrameworks: [Foo]}", "must be written Kind.version.group"),
        ("resources: {transformations: [{input: pods}]}", "transformations[0]: pods is the name"),
        ("resources: {transformations: [{input: a, outputs: {pods: 1}}]}", "transformations[0]: pods is the name"),
        ("resources: {transformations: [{input: a, multiplyBy: pods}]}", "transformations[0]: pods is the name"),
        ("resources: {deviceClassMappings: [{name: pods, deviceClassNames: [a]}]}", "[0].name: pods is the name"),
        ("featureGates: {PartialAdmision: true}", "did you mean PartialAdmission?"),
        ("leaderElection: {leaseDuration: 5s}", "renewDeadline < leaseDuration"),
        ("sluiceway: {maxWritesInFlight: 0}", "sluiceway.maxWritesInFlight: Expected int >= 1"),
        ("sluiceway: {censusInterval: 0s}", "sluiceway.censusInterval: must be longer than 0s"),
    ],
    ids=lambda value: value[:40],
)
def test_mistakes(load, text, message):
    with pytest.raises(config.ConfigError, match=re.escape(message)) as caught:
        load(text)
    assert "config.yaml: " in str(caught.value) and "\n" not in str(caught.value)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "not a Configuration"),
        ("- a", "not a Configuration"),
        ("apiVersion: v1\nkind: ConfigMap", "this is a ConfigMap"),
        ("kind: Configuration", "apiVersion: must be"),
        (HEADER + "# caf\xe9", "not UTF-8"),
    ],
)
def test_other_files(load, text, message):
    with pytest.raises(config.ConfigError, match=message):
        load(text, header="", encoding="latin-1")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_files_saved_on_windows(load, encoding):
    text = HEADER + "namespace: ops\n"
    assert load(text.replace("\n", "\r\n"), "", encoding) == load(text, "")


def test_the_example_in_the_docs_loads(load):
    page = (Path(__file__).parents[2] / "docs/reference/configuration.md").read_text()
    settings, warnings = load(re.search(r"```yaml\n(.*?)```", page, re.DOTALL)[1], header="")
    assert settings.fair_sharing and not warnings


def test_check_config(tmp_path):
    path = tmp_path / "config.yaml"
    missing = CliRunner().invoke(main.app, ["check-config", str(path)])
    assert missing.exit_code == 1 and "No such file" in missing.stderr
    path.write_text(HEADER + "pprofBindAddress: ':1'")
    valid = CliRunner().invoke(main.app, ["check-config", str(path)])
    assert valid.exit_code == 0 and "warning: pprofBindAddress" in valid.output


@pytest.mark.parametrize(
    ("own", "named"),
    [("{metrics: {disabledFamilies: [kueue_pending]}}", "kueue_pending"), ("{jobKinds: [{knd: Task}]}", "jobKinds")],
)
def test_check_config_refuses_what_run_would(tmp_path, own, named):
    path = tmp_path / "config.yaml"
    path.write_text(f"{HEADER}sluiceway: {own}")
    checked = CliRunner().invoke(main.app, ["check-config", str(path)])
    assert checked.exit_code == 1 and named in checked.stderr
