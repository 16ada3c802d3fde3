"""Talking to the API server: credentials, conditional writes, the Lease and certificates. It knows nothing of quota."""
