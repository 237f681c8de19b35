"""Alembic's entry point. The store passes in its own connection."""

from alembic import context

from engine.runtime.store.models import Base

context.configure(context.config.attributes["connection"], target_metadata=Base.metadata, render_as_batch=True)
with context.begin_transaction():
    context.run_migrations()
