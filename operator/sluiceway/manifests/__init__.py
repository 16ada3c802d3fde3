"""The manifests that an administrator keeps in git: `first` writes a set of them, and `checking` finds their faults."""
