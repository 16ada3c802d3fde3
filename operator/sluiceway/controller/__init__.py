"""The running operator: Kopf's watches feed the manager, and its decisions go back to the API server.

`wiring` puts the process together, and `runtime` is what its parts share.
"""
