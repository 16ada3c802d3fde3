class SandboxError(Exception):
    """The sandbox cannot go on. The message names the cause, for a person to read."""
