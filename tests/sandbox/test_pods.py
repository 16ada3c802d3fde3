import math

import pytest

from sluiceway.sandbox import pods

READY, UNREADY, NEVER = pods.ContainerState(ready=True), pods.ContainerState(), math.inf


def pod(annotations):
    return {"metadata": {"annotations": annotations, "deletionGracePeriodSeconds": 30}}


@pytest.mark.parametrize(
    ("annotations", "running", "stopping", "state", "until_next"),
    [
        ({}, 1e6, None, READY, NEVER),
        ({pods.RUN_SECONDS: "2.5"}, 1, None, READY, 1.5),
        ({pods.RUN_SECONDS: "2"}, 2, None, pods.ContainerState(exit_code=0), NEVER),
        ({pods.RUN_SECONDS: "0", pods.EXIT_CODE: "3"}, 0, None, pods.ContainerState(exit_code=3), NEVER),
        ({pods.READY_SECONDS: "5"}, 1, None, UNREADY, 4),
        ({pods.READY_SECONDS: "never", pods.RUN_SECONDS: "9"}, 1, None, UNREADY, 8),
        ({}, 5, 0, pods.ContainerState(exit_code=143), NEVER),
        ({pods.STOP_SECONDS: "4"}, 5, 1, READY, 3),
        ({pods.STOP_SECONDS: "4", pods.RUN_SECONDS: "6"}, 6, 2, pods.ContainerState(exit_code=0), NEVER),
        ({pods.STOP_SECONDS: "never"}, 50, 29, READY, 1),
        ({pods.STOP_SECONDS: "never"}, 50, 30, pods.ContainerState(exit_code=137), NEVER),
    ],
)
def test_a_pod_follows_its_annotations(annotations, running, stopping, state, until_next):
    assert pods.state(pod(annotations), running, stopping, 30) == (state, until_next)


@pytest.mark.parametrize(("so_far", "asked", "heeded"), [(0, 600, 600), (600, 5, 600), (600, 0, 0)])
def test_a_second_deletion_does_not_shorten_the_grace_period(so_far, asked, heeded):
    assert pods.grace_period({"metadata": {"deletionGracePeriodSeconds": asked}}, so_far) == heeded


@pytest.mark.parametrize(
    ("delay", "now", "cpus", "until_next"),
    [("0", 10, "8", NEVER), ("3", 11, "1", 2), ("3", 13, "8", NEVER), ("never", 1e6, "1", NEVER)],
)
def test_a_resize_takes_effect_after_its_delay(delay, now, cpus, until_next):
    def sized(cpus):
        container = {"name": "main", "resources": {"requests": {"cpu": cpus}}}
        return pod({pods.RESIZE_SECONDS: delay}) | {"spec": {"containers": [container]}}

    sizes = pods.Sizes(sized("1"))
    sizes.advance(sized("8"), 10)
    assert sizes.advance(sized("8"), now) == until_next
    assert sizes.actual == {"main": {"requests": {"cpu": cpus}}}


@pytest.mark.parametrize(
    "key", [pods.RUN_SECONDS, pods.EXIT_CODE, pods.READY_SECONDS, pods.STOP_SECONDS, pods.RESIZE_SECONDS]
)
@pytest.mark.parametrize("text", ["", "soon", "-1", "nan", "5s"])
def test_an_unreadable_annotation_fails_the_pod_and_is_named(key, text):
    state, _ = pods.state(pod({key: text}), 0, None, 30)
    assert state.exit_code == 128
    assert key in state.message
