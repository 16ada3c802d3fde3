"""The manifests themselves, as YAML with comments for the person who will keep and edit them."""

import importlib.resources
import json
import re
import textwrap
from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction

from sluiceway.api import levels, printable, quantity, resources
from sluiceway.insight.text import words
from sluiceway.manifests import located
from sluiceway.manifests.first import pools, shares
from sluiceway.manifests.first.teams import Team

LOCAL_QUEUE = "default"
USER_ROLE = "sluiceway-batch-user"

_RBAC = "rbac.authorization.k8s.io"
_POLICY = "examples/policies/recommended.yaml"
_WIDTH = 110


def manifests(survey: pools.Survey, teams: Sequence[Team], cohort: str) -> str:
    """Each object comes after those that it names."""
    topologies = _topology_names(survey.pools)
    quotas = shares.divide(survey.pools, [Fraction(team.share) for team in teams])
    documents = [
        *(_topology(name, labels) for labels, name in topologies.items()),
        *(_flavor(pool, topologies[pool.levels]) for pool in survey.pools),
        _cohort(cohort),
    ]
    for team, own in zip(teams, quotas, strict=True):
        documents.append(_cluster_queue(team, cohort, survey, own))
        for namespace in team.namespaces:
            documents += _in_namespace(team, namespace)
    documents.append((importlib.resources.files("sluiceway") / _POLICY).read_text().rstrip())
    return _header(survey, teams) + "\n\n" + "\n---\n".join(documents) + "\n"


def _header(survey: pools.Survey, teams: Sequence[Team]) -> str:
    paragraphs = [
        f"Queues for {words.counted(len(teams), 'team')}, written by `sluiceway init`. The file is yours to edit.",
        "Check it with `sluiceway check -f FILE`, and apply it with `kubectl apply -f FILE`.",
        "It holds the teams' Namespaces, so `kubectl delete -f FILE` would delete all that is in them.",
        *survey.notes,
    ]
    return "\n".join(map(_comment, paragraphs))


def _topology_names(all_pools: Iterable[pools.Pool]) -> dict[tuple[str, ...], str]:
    """Named for their levels, as `block-rack-node` is, since other levels need another Topology."""
    found: dict[tuple[str, ...], str] = {}
    for pool in all_pools:
        name = "-".join(map(levels.short_name, pool.levels))[-200:].lstrip("-")
        found.setdefault(pool.levels, f"{name}-{len(found)}" if name in found.values() else name)
    return found


def _topology(name: str, labels: tuple[str, ...]) -> str:
    purpose = "A job starts only when its Pods fit on the nodes."
    if len(labels) > 1:
        purpose += f" To keep it together, annotate its Pods with kueue.x-k8s.io/podset-required-topology: {labels[-2]}"
    return _lines(
        _comment(purpose),
        _head(resources.TOPOLOGIES, name),
        "spec:",
        "  levels:  # Widest first. They cannot be edited later.",
        *(f"    - nodeLabel: {_word(label)}" for label in labels),
    )


def _flavor(pool: pools.Pool, topology: str) -> str:
    key, value = pool.label
    offered = [f"{words.amount(name, amount).text} {name}" for name, amount in sorted(pool.capacity.items())]
    tolerations = [
        _map(key=toleration.key, operator="Equal", value=toleration.value, effect=toleration.effect)
        for toleration in pool.tolerations
    ]
    return _lines(
        _comment(f"{words.counted(pool.nodes, 'node')}, with {words.listed(offered, len(offered))} in all."),
        _head(resources.RESOURCE_FLAVORS, pool.name),
        "spec:  # This cannot be edited later either.",
        f"  topologyName: {_word(topology)}",
        f"  nodeLabels: {_map(**{key: value})}",
        *(["  tolerations:  # Added to the Pods that get this flavor."] if tolerations else []),
        *(f"    - {toleration}" for toleration in tolerations),
    )


def _cohort(name: str) -> str:
    return _lines(
        _comment(
            "The teams lend each other what they do not use. Their quotas add up to what the flavors' nodes offer."
        ),
        _head(resources.COHORTS, name),
    )


def _cluster_queue(team: Team, cohort: str, survey: pools.Survey, quotas: shares.Quotas) -> str:
    weight = team.share if Fraction(team.share).denominator > 1 else int(Fraction(team.share))
    lines = [
        _comment(f"Team {team.name}, with a share of {team.share}."),
        _head(resources.CLUSTER_QUEUES, team.name),
        "spec:",
        f"  cohortName: {_word(cohort)}",
        "  namespaceSelector:",
        "    matchExpressions:",
        f"      - {{key: kubernetes.io/metadata.name, operator: In, values: {_list(team.namespaces)}}}",
        "  preemption:",
        "    reclaimWithinCohort: Any  # It takes back what it has lent.",
        "    withinClusterQueue: LowerPriority",
        f"  fairSharing: {{weight: {json.dumps(weight)}}}  # Its part of what is idle, if fair sharing is on.",
        "  resourceGroups:",
        f"    - coveredResources: {_list(survey.resources)}",
        "      flavors:  # Tried in this order.",
    ]
    for pool in survey.pools:
        lines += [f"        - name: {_word(pool.name)}", "          resources:"]
        for resource in survey.resources:
            amount = quantity.text(resource, quotas.get((pool.name, resource), 0))
            lines.append(f"            - {{name: {_word(resource)}, nominalQuota: {amount}}}")
    return _lines(*lines)


def _in_namespace(team: Team, namespace: str) -> Iterator[str]:
    yield _head(resources.NAMESPACES, namespace)
    yield _lines(
        _comment("Because of its name, every job in the namespace is queued here, with or without a queue-name label."),
        _head(resources.LOCAL_QUEUES, LOCAL_QUEUE, namespace),
        f"spec: {_map(clusterQueue=team.name)}",
    )
    subjects = [*(("Group", name) for name in team.groups), *(("User", name) for name in team.users)]
    if subjects:
        yield _lines(
            _comment(
                "Who may submit jobs here, and ask why they wait. Use the names that your identity provider gives."
            ),
            _head(resources.Resource(_RBAC, "v1", "rolebindings", "RoleBinding", True), USER_ROLE, namespace),
            f"roleRef: {_map(apiGroup=_RBAC, kind='ClusterRole', name=USER_ROLE)}",
            "subjects:",
            *(f"  - {_map(apiGroup=_RBAC, kind=kind, name=name)}" for kind, name in subjects),
        )


def _head(resource: resources.Resource, name: str, namespace: str | None = None) -> str:
    metadata = _map(name=name, namespace=namespace)
    return _lines(f"apiVersion: {resource.api_version}", f"kind: {resource.kind}", f"metadata: {metadata}")


def _lines(*lines: str) -> str:
    return "\n".join(lines)


def _comment(text: str) -> str:
    wrapped = textwrap.wrap(printable.plain(text), _WIDTH, break_on_hyphens=False, break_long_words=False)
    return _lines(*(f"# {line}" for line in wrapped))


def _map(**entries: str | None) -> str:
    return "{" + ", ".join(f"{_word(key)}: {_word(value)}" for key, value in entries.items() if value is not None) + "}"


def _list(items: Iterable[str]) -> str:
    return f"[{', '.join(map(_word, items))}]"


def _word(text: str) -> str:
    """In quotes wherever some reader of YAML could take it for anything but this text."""
    is_plain = re.fullmatch("[A-Za-z][-A-Za-z0-9_./]*", text) and located.scalar(text) == text
    return text if is_plain else json.dumps(text, ensure_ascii=False)
