import pytest

from charts import generate
from tests.chart.test_chart import configuration, every, grants, one

NAME = "sluiceway-history"


def render(**values):
    return generate.render({"crds": {"install": False}} | values)


def test_by_default_sqlite_is_on_a_volume_that_outlives_the_release():
    objects = render(config={"sluiceway": {"history": {"keepDays": 30}}})
    history = configuration(objects).sluiceway.history
    assert (history.enable, history.keep_days) == (True, 30)
    assert one(objects, "PersistentVolumeClaim", NAME)["metadata"]["annotations"]["helm.sh/resource-policy"] == "keep"
    deployment = one(objects, "Deployment", NAME)["spec"]
    assert (deployment["replicas"], deployment["strategy"]["type"]) == (1, "Recreate")
    assert deployment["template"]["spec"]["securityContext"]["fsGroup"] == 65532
    assert "persistentVolumeClaim" not in str(one(objects, "Deployment"))
    allowed = grants(one(objects, "ClusterRole", NAME)["rules"])
    assert {verb for group, _, verb in allowed if group == "kueue.x-k8s.io"} == {"list", "watch"}


def test_when_it_is_off_nothing_of_it_is_left():
    objects = render(history={"enabled": False})
    assert not configuration(objects).sluiceway.history.enable
    assert "history" not in str(objects).lower()


def test_with_postgresql_there_is_no_volume_and_the_url_stays_in_its_secret():
    objects = render(history={"databaseSecret": "database", "databaseSecretKey": "uri", "replicas": 2})
    assert not every(objects, "PersistentVolumeClaim")
    (container,) = one(objects, "Deployment", NAME)["spec"]["template"]["spec"]["containers"]
    assert container["env"][0]["valueFrom"] == {"secretKeyRef": {"name": "database", "key": "uri"}}
    assert f"--lease={NAME}" in container["args"]


def test_an_owner_kind_gives_no_right_on_the_ledger_while_that_is_off():
    owner = {"group": "example.com", "version": "v1", "plural": "flows", "kind": "Flow"}
    objects = render(config={"sluiceway": {"usage": {"ownerKinds": [owner]}}})
    resources = {resource for _, resource, _ in grants(one(objects, "ClusterRole", "sluiceway-job-kinds")["rules"])}
    assert "flows" in resources and "usagerecords" not in resources


@pytest.mark.parametrize(
    ("values", "named"),
    [
        ({"history": {"replicas": 2}}, "history.databaseSecret"),
        ({"history": {"volume": {"size": "lots"}}}, "size"),
        ({"config": {"sluiceway": {"history": {"enable": False}}}}, "set history.enabled"),
        ({"config": {"sluiceway": {"history": {"labels": ["no spaces"]}}}}, "labels"),
    ],
)
def test_bad_values_are_refused_by_name(values, named):
    with pytest.raises(ValueError, match=named):
        render(**values)
