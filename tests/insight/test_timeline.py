"""The sentences of a timeline."""

import pytest

from sluiceway.api import models
from sluiceway.core import view
from sluiceway.insight.explain import timeline


def text(cause):
    (entry,) = timeline.of_spans([models.Span(start=0, end=60, cause=cause)], 60)
    return entry.text


@pytest.mark.parametrize("cause", view.Cause)
def test_every_cause_has_words(cause):
    assert "with the cause" not in text(cause.value)


def test_a_cause_from_a_later_release_is_named():
    assert text("Weather") == "Waited 1m with the cause Weather."
