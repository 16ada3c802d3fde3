"""From stored objects to state."""
