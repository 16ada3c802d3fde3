"""The scheduling cycle: who gets quota next."""
