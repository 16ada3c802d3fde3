"""A manager and two workers, for MultiKueue's tests and its soak."""
