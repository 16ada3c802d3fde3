"""Alembic runs this. All revisions share the caller's transaction, so one that fails changes nothing."""

from alembic import context

context.configure(connection=context.config.attributes["connection"], transactional_ddl=True)
context.run_migrations()
