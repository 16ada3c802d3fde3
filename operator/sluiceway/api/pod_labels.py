"""The labels that a pod set's Pods will have. Their controller adds some that the template does not show."""

import msgspec

from sluiceway.api import names, pod_rules, records

_JOB_NAME = ("job-name", "batch.kubernetes.io/job-name")
_JOB_UID = ("controller-uid", "batch.kubernetes.io/controller-uid")


class _Metadata(msgspec.Struct):
    labels: dict[str, str] | None = None


def expected(workload: records.Workload, pod_set: records.PodSet, rules: pod_rules.Rules) -> dict[str, str]:
    """A Job's are known. For other kinds, a rule that asks for the job's own name is taken to mean its own Pods."""
    labels = _of_template(pod_set) | {names.POD_SET: pod_set.name}
    own_names = {pod_set.name}
    for owner in workload.owners[:1]:
        if owner.kind == "Pod":
            return labels
        if owner.kind == "Job":
            return dict.fromkeys(_JOB_NAME, owner.name) | dict.fromkeys(_JOB_UID, owner.uid) | labels
        own_names |= {owner.name, owner.uid}
    for term in rules.terms if workload.owners else ():
        for rule in term.label_selector.requirements() if term.label_selector else ():
            meant = sorted(value for value in rule.values if value.lower() in own_names)
            if meant and rule.operator == "In" and ("/" in rule.key or rule.key in _JOB_NAME):
                labels.setdefault(rule.key, meant[0])
    return labels


def _of_template(pod_set: records.PodSet) -> dict[str, str]:
    try:
        return msgspec.json.decode(pod_set.metadata or b"{}", type=_Metadata).labels or {}
    except msgspec.ValidationError:
        return {}
