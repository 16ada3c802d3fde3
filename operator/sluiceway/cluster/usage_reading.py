"""Reading the usage ledger: directly if the user may, and otherwise one namespace's part of it from the operator."""

import msgspec

from sluiceway.api import models, names, resources, usage_records
from sluiceway.api.models import question
from sluiceway.cluster import stored_questions
from sluiceway.kube.blocking import connection
from sluiceway.kube.blocking.connection import Failure


def read(
    cluster: connection.Connection, namespace: str, *, everywhere: bool
) -> tuple[list[usage_records.UsageRecord], str | None]:
    """The records, and the one namespace that they are of. None means all."""
    try:
        selector = {"labelSelector": f"{names.USAGE_NAMESPACE}={namespace}"}
        items, _ = cluster.list(resources.USAGE_RECORDS, "", trim=lambda body: body, **{} if everywhere else selector)
    except Failure as failure:
        if failure.status == 404:
            raise Failure(f"{cluster.server} keeps no usage: install or upgrade Sluiceway, and its CRDs") from failure
        if failure.status != 403:
            raise
        items, everywhere = _from_operator(cluster, namespace), False
    try:
        found = map(usage_records.read, msgspec.convert(items, list[models.UsageRecord]))
    except msgspec.ValidationError as error:
        raise Failure(f"a UsageRecord is not one that this version can read ({error})") from error
    return [each for each in found if each], None if everywhere else namespace


def _from_operator(cluster: connection.Connection, namespace: str) -> list[connection.Body]:
    try:
        return list(stored_questions.ask(cluster, namespace, question.Inquiry(topic="Usage"))["items"])
    except Failure as failure:
        why = stored_questions.why_not(failure)
        raise Failure(f"You may not list usagerecords, and the operator could not be asked: {why}.") from failure
