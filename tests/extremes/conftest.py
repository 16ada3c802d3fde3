from tests.metrics.conftest import _every_manager_has_a_collector  # noqa: F401
