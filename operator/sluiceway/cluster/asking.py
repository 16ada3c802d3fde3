"""Who answers a command: the command itself if its user may read the cluster, and otherwise the operator."""

import itertools
from pathlib import Path
from typing import Any

import msgspec

from sluiceway.api import resources
from sluiceway.cluster import loading, stored_questions
from sluiceway.insight import questions, shapes
from sluiceway.insight.explain import readiness
from sluiceway.kube.blocking import connection
from sluiceway.kube.blocking.connection import Failure

_STATUSES = {questions.NotFound: 404, questions.Unanswerable: 400}


class Source:
    def __init__(
        self, cluster: connection.Connection, namespace: str | None, config_file: Path | None, *, estimates: bool
    ) -> None:
        self.cluster = cluster
        self.namespace = namespace or cluster.namespace
        self.loaded = loading.load(cluster, namespace, config_file)
        self.seen = self.loaded.situation(estimates=estimates)
        self._estimator, self._refusal = self.seen.estimator, ""

    def answer(
        self, namespace: str | None, question: questions.Question, *, estimates: bool = True
    ) -> shapes.Report[Any]:
        """No namespace means all that the user may read. Raises Failure, with 404 for a job that is not found."""
        self.seen.estimator = self._estimator if estimates else None
        if self.needs_operator(question) and (report := self._ask(namespace, question)):
            return report
        if isinstance(question, questions.Proposed) and self.seen.world.ledger and not question.stored:
            question = msgspec.structs.replace(question, user=self.cluster.user())
        try:
            report = questions.answer(self.seen, namespace, question)
        except questions.Unanswerable as error:
            raise Failure(str(error), _STATUSES[type(error)]) from error
        if isinstance(question, questions.Named):
            try:
                report = msgspec.structs.replace(report, items=[self._with_pods(each) for each in report.items])
            except Failure as failure:
                if failure.status != 403:
                    raise
                report = (not self._refusal and self._ask(namespace, question)) or report
        return msgspec.structs.replace(report, notes=[*report.notes, *filter(None, [self._refusal])])

    def needs_operator(self, question: questions.Question) -> bool:
        hidden = self.seen.hidden
        if self._refusal:
            return False
        if isinstance(question, questions.Queues):
            return "ClusterQueue" in hidden
        return bool(hidden) if isinstance(question, questions.Proposed) else not self.seen.complete

    def ask_operator(self, namespace: str | None, question: questions.Question) -> shapes.Report[Any]:
        inquiry = msgspec.structs.replace(
            questions.inquiry_of(question),
            estimate=self.seen.estimator is not None,
            all_namespaces=namespace is None and "Workload" not in self.seen.hidden,
        )
        reply = stored_questions.ask(self.cluster, namespace or self.namespace, inquiry)
        try:
            report: shapes.Report[Any] = msgspec.convert(reply, questions.VIEWS[type(question)].report)
        except msgspec.ValidationError as error:
            raise Failure(f"its answer is not one that this version can read ({error})") from error
        return report

    def _with_pods(self, explained: shapes.Explanation) -> shapes.Explanation:
        path = resources.PODS.path(explained.workload.namespace)
        lists = [self.cluster.read(path, **each)["items"] for each in readiness.selectors(explained.workload)]
        return readiness.with_pods(explained, itertools.chain(*lists)) if lists else explained

    def _ask(self, namespace: str | None, question: questions.Question) -> shapes.Report[Any] | None:
        try:
            return self.ask_operator(namespace, question)
        except stored_questions.Unanswerable:
            raise
        except Failure as failure:
            self._refusal = f"The operator could not be asked for the rest: {stored_questions.why_not(failure)}."
            return None
