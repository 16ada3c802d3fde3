"""Every use of what Kopf, aiohttp and the Kubernetes client do not promise to keep.

Each module has a `check` that runs at start-up, so that a library which has changed stops the program with a message
instead of switching an override off. pyproject.toml caps the three at the versions tested.
"""
