"""The groups that the operator serves itself, behind the API server."""

from sluiceway.api import names, resources

VISIBILITY = f"visibility.{names.GROUP}"
ANSWERS = "answers.sluiceway.dev"
ANSWERS_VERSION = "v1alpha1"
ANSWERS_PATH = f"/apis/{ANSWERS}/{ANSWERS_VERSION}"

VERSIONS = {VISIBILITY: ("v1beta2", "v1beta1"), ANSWERS: (ANSWERS_VERSION,)}  # the preferred one first

API_SERVICES = resources.Resource("apiregistration.k8s.io", "v1", "apiservices", "APIService", namespaced=False)
API_SERVICE_NAMES = tuple(f"{version}.{group}" for group, versions in VERSIONS.items() for version in versions)
