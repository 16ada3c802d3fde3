"""Alembic's revisions. One that was released is never edited."""
