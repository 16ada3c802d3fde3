"""The `sluiceway` command: one module for each subcommand, registered in `main`.

A subcommand imports what is heavy inside its function, so that `--help` answers at once.
"""
