import aiohttp
import pytest

from sluiceway.kube import errors
from sluiceway.kube.internals import of_aiohttp, of_kopf, of_kubernetes


@pytest.mark.parametrize("adapter", [of_aiohttp, of_kopf, of_kubernetes])
def test_the_installed_libraries_pass(adapter):
    adapter.check()


@pytest.mark.parametrize(
    ("adapter", "function"),
    [(adapter, function) for adapter in (of_aiohttp, of_kopf, of_kubernetes) for function in adapter.USES],
)
def test_a_library_that_no_longer_calls_an_override_is_refused(adapter, function, monkeypatch):
    monkeypatch.setattr(function.replace(":", "."), lambda: None)
    with pytest.raises(
        errors.SetupError, match=rf"^\w+ [\d.]+ does not work .*{function} no longer uses .*constraints"
    ):
        adapter.check()


def test_a_renamed_method_is_refused(monkeypatch):
    monkeypatch.delattr(aiohttp.ClientRequest, "send")
    with pytest.raises(errors.SetupError, match=r"ClientRequest\.send is gone"):
        of_aiohttp.check()
