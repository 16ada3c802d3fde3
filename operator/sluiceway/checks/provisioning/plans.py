"""The writes that bring one Workload's requests, templates and check states up to date.

A plan follows from what is stored, so the operator can stop between any two writes. Only objects that the Workload
controls are believed, changed or deleted.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from sluiceway.api import conditions, models, records, resources, slices
from sluiceway.checks import states
from sluiceway.checks.provisioning import answers, requests, stored
from sluiceway.checks.provisioning.answers import Answer, State
from sluiceway.jobs.objects import Object, Unreadable

OBSTACLE_SECONDS = 5.0  # between tries to create a request, since nothing tells when what was in its way has gone


@dataclass(frozen=True, slots=True)
class Cluster:
    configs: Mapping[str, requests.Config | None]  # by provisioning check; None if its parameters lead to none
    flavors: Mapping[str, models.ResourceFlavor]
    requests: stored.Index[stored.Request]
    templates: stored.Index[stored.Template]
    choices: answers.Choices
    now: float
    replaced: records.Workload | None = None  # the running slice that this one is to replace
    heir: records.Workload | None = None  # of a replaced slice or a variant: the Workload that has taken it over


class Creation(NamedTuple):
    check: str
    resource: resources.Resource
    body: Object


@dataclass(slots=True)
class Plan:
    """Carry it out in the order of the fields, and stop at the first write that fails."""

    answers: list[Answer] = field(default_factory=list)  # those that change a state
    deletions: list[tuple[resources.Resource, stored.Template]] = field(default_factory=list)
    creations: list[Creation] = field(default_factory=list)
    hand_overs: list[tuple[stored.Template, stored.Request]] = field(default_factory=list)
    bequests: list[stored.Request] = field(default_factory=list)  # to the heir
    look_again_at: list[float] = field(default_factory=list)


def of(workload: records.Workload, cluster: Cluster) -> Plan:
    planner = _Planner(workload, cluster)
    if cluster.heir:
        planner.bequeath()
    if holds_quota(workload):
        inherited = planner.keep_inherited()
        for state in workload.status.admission_checks:
            if state.name in cluster.configs:
                answer = planner.follow(state)
                answer = planner.heed(state, inherited) or answer
                if answer:
                    _note(planner.plan, state, answer)
    for resource, owned in (
        (resources.PROVISIONING_REQUESTS, cluster.requests.owned_by(workload.namespace, workload.uid)),
        (resources.POD_TEMPLATES, cluster.templates.owned_by(workload.namespace, workload.uid)),
    ):
        planner.plan.deletions += [(resource, e) for e in owned if e.uid not in planner.kept and not e.deleting]
    return planner.plan


def after_refusal(
    workload: records.Workload, cluster: Cluster, check: str, message: str, *, invalid: bool = False
) -> Plan:
    """The API server refused to create something for this check."""
    plan, config = Plan(), cluster.configs.get(check)
    for state in workload.status.admission_checks:
        if state.name == check and config:
            wanted = requests.Wanted(workload, state, config, cluster.replaced)
            if invalid:
                _note(plan, state, answers.to_invalid(wanted, state, message, cluster.now))
            else:
                _note(plan, state, answers.to_obstacle(wanted, state, message, cluster.choices, cluster.now))
    return plan


def holds_quota(workload: records.Workload) -> bool:
    given_up = workload.is_true(conditions.EVICTED) or workload.is_true(conditions.FINISHED) or not workload.active
    return bool(workload.status.admission and workload.is_true(conditions.QUOTA_RESERVED) and not given_up)


def _note(plan: Plan, before: State, answer: Answer) -> None:
    if answer.state != before:
        plan.answers.append(answer)
    if answer.look_again_at:
        plan.look_again_at.append(answer.look_again_at)


class _Planner:
    def __init__(self, workload: records.Workload, cluster: Cluster) -> None:
        self.plan, self.kept = Plan(), set[str]()
        self._workload, self._cluster = workload, cluster
        self._owned = cluster.requests.owned_by(workload.namespace, workload.uid)

    def bequeath(self) -> None:
        """The Pods of a replaced slice run on, and deleting its requests could take their nodes."""
        self.plan.bequests = [request for request in self._owned if not request.deleting]
        self.kept.update(request.uid for request in self._owned)
        self.kept.update(
            made.uid for made in self._cluster.templates.owned_by(self._workload.namespace, self._workload.uid)
        )

    def keep_inherited(self) -> list[stored.Request]:
        mark = requests.inherited_by(self._workload)
        inherited = [request for request in self._owned if request.reservation == mark]
        newest = sorted(inherited, key=lambda request: (request.created, request.name))[-slices.GROWTHS_REMEMBERED :]
        self.kept.update(request.uid for request in newest)
        return newest

    def follow(self, state: State) -> Answer | None:
        workload, cluster, config = self._workload, self._cluster, self._cluster.configs[state.name]
        namesake = cluster.requests.named(workload.namespace, requests.request_name(workload, state))
        request = namesake if namesake and namesake.owner_uid == workload.uid and not namesake.deleting else None
        # Deleting the request could take the nodes from under running pods, so no edit of the config does that.
        started = state.state == "Ready" and workload.is_true(conditions.ADMITTED) is not None
        if started and request and request.reservation not in ("", requests.reservation_of(workload)):
            request = None  # it is for the flavor that the workload has just moved from
        if state.state in ("Retry", "Rejected") or (started and not (config and request)):
            self.kept.update([request.uid] if request else [])
            return None
        if config is None:
            return Answer(states.changed(state, "Pending", "The admission check is not active", cluster.now))
        wanted = requests.Wanted(workload, state, config, cluster.replaced)
        if request and (started or wanted.is_met_by(request)):
            return self._follow_request(wanted, state, request)
        if not wanted.needs:
            needless = states.changed(state, "Ready", "No pod set needs nodes", cluster.now, pod_set_updates=())
            return Answer(needless)
        if state.state == "Ready":  # for a request that is gone or out of date
            return Answer(states.changed(state, "Pending", "Its nodes must be asked for again", cluster.now))
        try:
            if namesake and not request:
                raise requests.Unbuildable(_taken(resources.PROVISIONING_REQUESTS, namesake))
            if not workload.deleting:
                self._ask(wanted, state.name)
        except (requests.Unbuildable, Unreadable) as error:
            self.plan.look_again_at.append(cluster.now + OBSTACLE_SECONDS)
            return answers.to_obstacle(wanted, state, str(error), cluster.choices, cluster.now)
        return None

    def heed(self, state: State, inherited: list[stored.Request]) -> Answer | None:
        """Losing the nodes of an earlier growth stops the job, as losing those of the latest does."""
        config = self._cluster.configs[state.name]
        lost = [request for request in inherited if not request.holds.isdisjoint(("Failed", "CapacityRevoked"))]
        if not (config and lost and state.state == "Ready"):
            return None
        wanted = requests.Wanted(self._workload, state, config)
        wanted.name = lost[0].name
        return answers.to_request(wanted, state, lost[0], self._cluster.choices, self._cluster.now)

    def _follow_request(self, wanted: requests.Wanted, state: State, request: stored.Request) -> Answer:
        self.kept.add(request.uid)
        for name in request.counts:
            template = self._cluster.templates.named(request.namespace, name)
            if template and template.owner_uid == self._workload.uid:
                self.kept.add(template.uid)
                self.plan.hand_overs.append((template, request))
        return answers.to_request(wanted, state, request, self._cluster.choices, self._cluster.now)

    def _ask(self, wanted: requests.Wanted, check: str) -> None:
        """The templates come first, since the autoscaler reads them as soon as it sees the request."""
        counts, creations = wanted.counts(), []
        for need in wanted.needs:
            if (name := wanted.template_name(need)) in counts and not self._has_template(wanted, name):
                body = wanted.template_body(need, self._cluster.flavors)
                creations.append(Creation(check, resources.POD_TEMPLATES, body))
        creations.append(Creation(check, resources.PROVISIONING_REQUESTS, wanted.request_body(counts)))
        self.plan.creations += creations

    def _has_template(self, wanted: requests.Wanted, name: str) -> bool:
        """One that is left from an earlier request of this name is deleted. Raises Unbuildable."""
        template = self._cluster.templates.named(self._workload.namespace, name)
        if template is None:
            return False
        left_over = (template.owner_kind, template.owner_name) == (resources.PROVISIONING_REQUESTS.kind, wanted.name)
        if template.deleting or not (left_over or template.owner_uid == self._workload.uid):
            raise requests.Unbuildable(_taken(resources.POD_TEMPLATES, template))
        if left_over:
            self.plan.deletions.append((resources.POD_TEMPLATES, template))
        elif template.reservation == wanted.reservation:
            self.kept.add(template.uid)
        return template.uid in self.kept


def _taken(resource: resources.Resource, other: stored.Template) -> str:
    why = "is still being deleted" if other.deleting else "exists, and is not this workload's"
    return f"a {resource.kind} named {other.name} {why}"
