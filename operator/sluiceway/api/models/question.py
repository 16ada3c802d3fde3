"""Question: how a command asks the operator for what its user may not read."""

from typing import Annotated, Literal

from sluiceway.api.models.common import ObjectMeta
from sluiceway.api.models.schema import Count, Model, doc

PROPOSAL_BYTES = 900_000  # with a part of the reply, that fits in one object of etcd

Topic = Literal["Explanation", "Proposal", "Workloads", "Queues", "Usage", "History"]


class Asker(Model, frozen=True, kw_only=True):
    username: Annotated[str, doc("The user's name.")]
    uid: Annotated[str, doc("The user's UID.")] = ""
    groups: Annotated[tuple[str, ...], doc("The user's groups.")] = ()
    extra: Annotated[dict[str, tuple[str, ...]], doc("What else the authenticator says of the user.")] = {}


class Inquiry(Model, frozen=True, kw_only=True):
    topic: Annotated[Topic, doc("What is asked for.")]
    kind: Annotated[str, doc("For an Explanation: the job's kind, as it was typed.", maxLength=1024)] = ""
    name: Annotated[str, doc("For an Explanation: the name of the job or Workload.", maxLength=1024)] = ""
    proposal: Annotated[str, doc("For a Proposal: the jobs, as JSON.", maxLength=PROPOSAL_BYTES)] = ""
    queue: Annotated[str, doc("For Workloads: only those of this queue.", maxLength=1024)] = ""
    finished: Annotated[bool, doc("For Workloads: also those that have finished.")] = False
    all_namespaces: Annotated[bool, doc("For Workloads and Queues: of all that the user may read.")] = False
    history: Annotated[str, doc("For History: what is asked, as JSON.", maxLength=PROPOSAL_BYTES)] = ""
    estimate: Annotated[bool, doc("Work out when jobs will start.")] = False


class QuestionSpec(Model, frozen=True, kw_only=True):
    user: Annotated[Asker, doc("Who asks. A policy refuses any other than the user who creates the Question.")]
    asks: Annotated[Inquiry, doc("What they ask.")]
    reply_key: Annotated[str, doc("The X25519 public key that the reply is encrypted to, in base64.", maxLength=44)]


class QuestionStatus(Model, frozen=True, kw_only=True):
    code: Annotated[Count, doc("As in HTTP. 102 while the operator works, and 200 for an answer.")] = 0
    parts: Annotated[Count, doc("In how many versions of this status the reply comes.")] = 0
    index: Annotated[Count, doc("Which of them this is, from 0.")] = 0
    data: Annotated[str, doc("That part of the compressed and encrypted reply, in base64.")] = ""


class Question(Model, frozen=True, kw_only=True):
    """What a `sluiceway` command asks the operator. The operator replies in its status, and then deletes it."""

    metadata: ObjectMeta
    spec: Annotated[QuestionSpec, doc("The question.")]
    status: Annotated[QuestionStatus | None, doc("The reply.")] = None
