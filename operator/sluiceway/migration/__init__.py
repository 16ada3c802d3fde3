"""The move from Kueue, the way back and restoring a backup, as steps that can be printed, run, and run again."""
