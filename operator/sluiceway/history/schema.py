"""The tables as they are now. A change here needs a revision in `migrations`, and a test compares the two."""

import sqlalchemy as sa

from sluiceway.api import days, limits

LASTING_SECONDS = 2 * days.SECONDS

metadata = sa.MetaData()

# A job is its `record`. The other columns repeat what is searched for.
jobs = sa.Table(
    "jobs",
    metadata,
    sa.Column("id", sa.BigInteger().with_variant(sa.Integer, "sqlite"), primary_key=True),
    sa.Column("uid", sa.Text, nullable=False),
    sa.Column("namespace", sa.Text, nullable=False),
    sa.Column("workload", sa.Text, nullable=False),
    sa.Column("kind", sa.Text, nullable=False),
    sa.Column("name", sa.Text, nullable=False),
    sa.Column("submitter", sa.Text, nullable=False),
    sa.Column("local_queue", sa.Text, nullable=False),
    sa.Column("cluster_queue", sa.Text, nullable=False),
    sa.Column("labels", sa.Text, nullable=False),  # as ,key=value,key=value,
    sa.Column("state", sa.Text, nullable=False),
    sa.Column("submitted", sa.BigInteger, nullable=False),
    sa.Column("started", sa.BigInteger),
    sa.Column("ended", sa.BigInteger),
    # It has not ended, or took more than LASTING_SECONDS. So the others of a period lie in one range of an index.
    sa.Column("lasting", sa.Boolean, nullable=False),
    sa.Column("record", sa.Text, nullable=False),
    sa.Index("jobs_by_uid", "uid", unique=True),
    sa.Index("jobs_by_time", "lasting", "submitted", "ended"),
    sa.Index("jobs_by_submitter", "submitter", "lasting", "submitted", "ended"),
    sa.Index("jobs_by_namespace", "namespace", "lasting", "submitted", "ended"),
    sa.Index("jobs_by_name", "namespace", "name", "submitted"),
    sa.Index("jobs_by_workload", "namespace", "workload", "submitted"),
)

# The daily sums are of ended jobs, and change in the transaction that stores a job.
accounts = sa.Table(
    "accounts",
    metadata,
    sa.Column("id", sa.BigInteger, primary_key=True, autoincrement=False),  # a digest of the rest
    sa.Column("namespace", sa.Text, nullable=False),
    sa.Column("local_queue", sa.Text, nullable=False),
    sa.Column("cluster_queue", sa.Text, nullable=False),
    sa.Column("submitter", sa.Text, nullable=False),
    sa.Column("labels", sa.Text, nullable=False),
)

daily_use = sa.Table(
    "daily_use",
    metadata,
    sa.Column("day", sa.Integer, primary_key=True),
    sa.Column("account", sa.BigInteger, primary_key=True),
    sa.Column("flavor", sa.Text, primary_key=True),
    sa.Column("resource", sa.Text, primary_key=True),
    sa.Column("used", sa.Double, nullable=False),  # a day's byte-seconds can exceed 64 bits
    sa.Column("preempted", sa.Double, nullable=False),
    sqlite_with_rowid=False,
)

daily_waits = sa.Table(
    "daily_waits",
    metadata,
    sa.Column("day", sa.Integer, primary_key=True),
    sa.Column("account", sa.BigInteger, primary_key=True),
    sa.Column("seconds", sa.BigInteger, nullable=False),
    sa.Column("starts", sa.BigInteger, nullable=False),
    sa.Column("seconds_to_start", sa.BigInteger, nullable=False),
    sqlite_with_rowid=False,
)

gaps = sa.Table(
    "gaps",
    metadata,
    sa.Column("name", sa.Text, primary_key=True),
    sa.Column("began", sa.BigInteger, nullable=False),
    sa.Column("ended", sa.BigInteger, nullable=False),
    sa.Column("jobs", sa.BigInteger, nullable=False),
)

# One row. Each transaction that writes locks it first.
recorder = sa.Table(
    "recorder",
    metadata,
    sa.Column("id", sa.Integer, primary_key=True, autoincrement=False),
    sa.Column("began", sa.BigInteger),
    sa.Column("current_at", sa.BigInteger),  # when it last had every Workload
)


def name_text(name: str) -> str:
    """A Workload's status can hold any text. PostgreSQL takes no NUL, and no long key."""
    return name[: limits.RESOURCE_CHARACTERS].replace("\0", "\N{REPLACEMENT CHARACTER}")


def labels_text(labels: dict[str, str]) -> str:
    """Kubernetes allows neither a comma nor an equals sign in a label."""
    return "," + "".join(f"{key}={labels[key]}," for key in sorted(labels))


def label_in(text: str, key: str) -> str:
    return text.partition(f",{key}=")[2].partition(",")[0]
