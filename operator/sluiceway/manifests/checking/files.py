"""From the text of some files to the objects in them."""

import dataclasses
import json

from sluiceway.api import config, crds, placement_inputs, resources
from sluiceway.manifests import located, node_lists
from sluiceway.manifests.checking.findings import Body, Finding, Given, steps

_WITHOUT_NAMESPACE = {
    *(kind for kind, served in crds.SERVED.items() if served.scope == "Cluster"),
    *(
        known.kind
        for known in (*resources.DECISION_INPUTS, *resources.DEVICE_INPUTS, *placement_inputs.ALL)
        if not known.namespaced
    ),
    "ClusterRole",
    "ClusterRoleBinding",
}


@dataclasses.dataclass
class Files:
    default_namespace: str
    objects: list[Given] = dataclasses.field(default_factory=list)
    nodes: list[Body] = dataclasses.field(default_factory=list)
    settings: config.Configuration | None = None
    findings: list[Finding] = dataclasses.field(default_factory=list)
    whole: bool = True  # every file could be read, so what is not among the objects is missing

    def add(self, file: str, content: bytes) -> None:
        try:
            documents = located.documents(content)
        except located.Unreadable as error:
            self.add_unreadable(file, error)
            return
        for document in located.without_lists(documents):
            try:
                self._add_document(file, document)
            except located.Unreadable as error:
                self.findings.append(Finding("error", file, error.line, None, str(error)))

    def add_unreadable(self, file: str, error: located.Unreadable) -> None:
        self.findings.append(Finding("error", file, error.line or None, None, str(error)))
        self.whole = False

    def _add_document(self, file: str, document: located.Document) -> None:
        body, place = document
        if not isinstance(body, dict) or not isinstance(body.get("kind"), str):
            if file.endswith(("kustomization.yaml", "kustomization.yml")):
                return
            raise located.Unreadable(place.line, "not a Kubernetes object: it has no kind")
        kind = body["kind"]
        if kind in node_lists.KINDS:
            self.nodes += node_lists.bodies(document)
        elif kind == "Configuration" and "kueue" in str(body.get("apiVersion")):
            self._add_configuration(file, document)
        elif not isinstance(body.get("apiVersion"), str):
            raise located.Unreadable(place.line, f"the {kind[:80]} has no apiVersion")
        elif not body["apiVersion"].startswith("kustomize.config.k8s.io/"):
            if not isinstance(body.get("metadata"), dict):
                raise located.Unreadable(place.line, f"the {kind[:80]} has no metadata.name")
            namespace = (
                "" if kind in _WITHOUT_NAMESPACE else body["metadata"].get("namespace") or self.default_namespace
            )
            self.objects.append(Given(file, place, body, str(namespace)))

    def _add_configuration(self, file: str, document: located.Document) -> None:
        given = Given(file, document.place, document.value | {"metadata": {}}, "")
        try:
            self.settings, warnings = config.parse(json.dumps(document.value).encode())
        except ValueError as error:
            self.findings.append(given.finding("error", str(error), steps(str(error).partition(":")[0])))
        else:
            self.findings += (given.finding("warning", warning, steps(warning.split()[0])) for warning in warnings)
