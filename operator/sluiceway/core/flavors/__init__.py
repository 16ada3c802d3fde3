"""Which ResourceFlavors a workload may use, and which it gets."""
