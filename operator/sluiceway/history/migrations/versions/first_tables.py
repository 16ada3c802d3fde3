"""Jobs, their daily sums, and gaps."""

import sqlalchemy as sa
from alembic import op

revision = "1"
down_revision = None


def _texts(*names: str) -> list[sa.Column[str]]:
    return [sa.Column(name, sa.Text, nullable=False) for name in names]


def _numbers(*names: str, nullable: bool = False) -> list[sa.Column[int]]:
    return [sa.Column(name, sa.BigInteger, nullable=nullable) for name in names]


def upgrade() -> None:
    op.create_table(
        "jobs",
        sa.Column("id", sa.BigInteger().with_variant(sa.Integer, "sqlite"), primary_key=True),
        *_texts("uid", "namespace", "workload", "kind", "name", "submitter"),
        *_texts("local_queue", "cluster_queue", "labels", "state"),
        *_numbers("submitted"),
        *_numbers("started", "ended", nullable=True),
        sa.Column("lasting", sa.Boolean, nullable=False),
        *_texts("record"),
    )
    op.create_index("jobs_by_uid", "jobs", ["uid"], unique=True)
    op.create_index("jobs_by_time", "jobs", ["lasting", "submitted", "ended"])
    op.create_index("jobs_by_submitter", "jobs", ["submitter", "lasting", "submitted", "ended"])
    op.create_index("jobs_by_namespace", "jobs", ["namespace", "lasting", "submitted", "ended"])
    op.create_index("jobs_by_name", "jobs", ["namespace", "name", "submitted"])
    op.create_index("jobs_by_workload", "jobs", ["namespace", "workload", "submitted"])
    op.create_table(
        "accounts",
        sa.Column("id", sa.BigInteger, primary_key=True, autoincrement=False),
        *_texts("namespace", "local_queue", "cluster_queue", "submitter", "labels"),
    )
    op.create_table(
        "daily_use",
        sa.Column("day", sa.Integer, primary_key=True),
        sa.Column("account", sa.BigInteger, primary_key=True),
        sa.Column("flavor", sa.Text, primary_key=True),
        sa.Column("resource", sa.Text, primary_key=True),
        sa.Column("used", sa.Double, nullable=False),
        sa.Column("preempted", sa.Double, nullable=False),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "daily_waits",
        sa.Column("day", sa.Integer, primary_key=True),
        sa.Column("account", sa.BigInteger, primary_key=True),
        *_numbers("seconds", "starts", "seconds_to_start"),
        sqlite_with_rowid=False,
    )
    op.create_table("gaps", sa.Column("name", sa.Text, primary_key=True), *_numbers("began", "ended", "jobs"))
    recorder = op.create_table(
        "recorder",
        sa.Column("id", sa.Integer, primary_key=True, autoincrement=False),
        *_numbers("began", "current_at", nullable=True),
    )
    op.bulk_insert(recorder, [{"id": 1}])
