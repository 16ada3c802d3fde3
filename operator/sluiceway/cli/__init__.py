"""The `sluiceway` command. `main` lists the subcommands."""
