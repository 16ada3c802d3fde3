"""The labels that anti-affinity terms have asked about. Waiting workloads that differ only in others are alike."""

from sluiceway.api import pod_rules

_MOST_KEYS = 32  # beyond which all labels count, so that new terms stop causing work


class MindedLabels:
    def __init__(self) -> None:
        self.grown: set[str] = set()  # the namespaces whose waiting workloads have yet to hear of it
        self._keys: dict[str, set[str]] = {}  # by the namespace of the pods that the terms can mean

    def note(self, pod: pod_rules.Traits) -> None:
        for term in pod.rules.anti_affinity:
            keys = term.label_keys
            for namespace in term.selector(pod).reach:
                known = self._keys.get(namespace)
                if known is None or (len(known) <= _MOST_KEYS and not keys <= known):
                    self._keys[namespace] = keys.union(known or ())
                    self.grown.add(namespace)

    def any_in(self, namespace: str) -> bool:
        return namespace in self._keys or pod_rules.ANY_NAMESPACE in self._keys

    def among(self, pod: pod_rules.Traits) -> dict[str, str]:
        keys = self._keys.get(pod.namespace, set()) | self._keys.get(pod_rules.ANY_NAMESPACE, set())
        return {key: value for key, value in pod.labels.items() if key in keys or len(keys) > _MOST_KEYS}
