"""UsageRecord: one LocalQueue's month, or one Reservation's, in the usage ledger."""

from typing import Annotated, Literal

from sluiceway.api import limits
from sluiceway.api.models import schema
from sluiceway.api.models.common import ObjectMeta
from sluiceway.api.models.schema import Model, Name, ShortName, Time, doc

# Text, since a day's byte-seconds can exceed 64 bits.
_Days = Annotated[tuple[Annotated[str, schema.limits(pattern="^[0-9]{1,32}$")], ...], schema.limits(maxItems=31)]


class UsageEntry(Model, frozen=True, kw_only=True):
    cluster_queue: Annotated[str, doc("Whose quota was held.", maxLength=253)]
    user: Annotated[str, doc("Who submitted the jobs. Empty if unknown.", maxLength=limits.USER_CHARACTERS)] = ""
    reserved: Annotated[
        Literal["Used", "Idle"] | None, doc("In a Reservation's record: whether those whom it names used this part.")
    ] = None
    flavor: Annotated[str, doc("The ResourceFlavor.", maxLength=253)]
    resource: Annotated[str, doc("The resource.", maxLength=317)]
    used: Annotated[_Days, doc("For each day from the 1st: millicores, bytes or devices, times seconds.")] = ()
    preempted: Annotated[_Days, doc("The same for whole runs that ended in a preemption on that day.")] = ()


class UsageRecordSpec(Model, frozen=True, kw_only=True):
    namespace: Annotated[ShortName | None, doc("The LocalQueue's namespace.")] = None
    local_queue: Annotated[Name | None, doc("The LocalQueue.")] = None
    reservation: Annotated[Name | None, doc("In place of those two: the Reservation.")] = None
    month: Annotated[str, doc("In UTC, such as 2026-01.", pattern="^(19[7-9][0-9]|[2-8][0-9]{3})-(0[1-9]|1[0-2])$")]
    part: Annotated[
        int | None, doc("Numbers the further records of a month that has many users.", minimum=1, maximum=9999)
    ] = None
    counted_until: Annotated[Time, doc("All that was used before this time is in the entries, and nothing after it.")]
    rolled_up: Annotated[bool, doc("The entries hold one total for the month in place of its days.")] = False
    entries: Annotated[tuple[UsageEntry, ...], doc("What was used.")] = ()


class UsageRecord(Model, frozen=True, kw_only=True):
    """What one LocalQueue used in one month. The operator writes it, and `sluiceway usage` reads it."""

    metadata: ObjectMeta
    spec: Annotated[UsageRecordSpec | None, doc("The month's usage.")] = None
