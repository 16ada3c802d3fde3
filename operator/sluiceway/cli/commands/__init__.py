"""One module for each subcommand. It imports what is heavy inside its function, so that `--help` answers at once."""
