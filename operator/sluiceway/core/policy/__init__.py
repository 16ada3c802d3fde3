"""What a QueuePolicy adds: backfill, limits and run times."""
